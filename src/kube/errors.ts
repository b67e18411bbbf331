/** The cluster cannot be read. The message holds no credential. */
export class ClusterError extends Error {
  constructor(
    message: string,
    /** Whether another attempt might succeed. */
    readonly passing = false,
    /** What the API server said, where it has answered. */
    readonly answer?: { statusCode: number; message: string },
  ) {
    super(message);
  }
}

/** For `catch`: returns a ClusterError as a value, and throws any other error again. */
export function asClusterError(error: unknown): ClusterError {
  if (error instanceof ClusterError) return error;
  throw error;
}

export const FORBIDDEN = Symbol("forbidden");

/**
 * For `catch`, after a read that the user may lack the right to make: turns a 403 into `FORBIDDEN`, and throws any
 * other error again.
 */
export function asForbidden(error: unknown): typeof FORBIDDEN {
  if (asClusterError(error).answer?.statusCode === 403) return FORBIDDEN;
  throw error;
}

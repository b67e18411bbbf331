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

/** For `catch`: hands on a failure to read the cluster as a value, and throws any other error again. */
export function asClusterError(error: unknown): ClusterError {
  if (error instanceof ClusterError) return error;
  throw error;
}

export const FORBIDDEN = Symbol("forbidden");

/** For `catch`, after a read that whoever deploys need not have the right to. Any other failure is thrown again. */
export function asForbidden(error: unknown): typeof FORBIDDEN {
  if (asClusterError(error).answer?.statusCode === 403) return FORBIDDEN;
  throw error;
}

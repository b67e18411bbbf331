/** The cluster cannot be read. The message holds no credential. */
export class ClusterError extends Error {
  constructor(
    message: string,
    /** Whether another attempt might succeed. */
    readonly passing = false,
  ) {
    super(message);
  }
}

/** For `catch`: hands on a failure to read the cluster as a value, and throws any other error again. */
export function asClusterError(error: unknown): ClusterError {
  if (error instanceof ClusterError) return error;
  throw error;
}

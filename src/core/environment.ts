// The environment variables that the package reads. The reference lists them.
export const ENVIRONMENT = {
  KNATIVE_STACK_RELEASE_URL: "The default of `operator.release.baseUrl`",
  KNATIVE_STACK_KAFKA_RELEASE_URL: "The default of `eventing.kafka.release.baseUrl`",
  KNATIVE_STACK_CACHE_DIR: "Where releases are cached. Default: `knative-stack` in your cache folder",
  KNATIVE_STACK_SKIP_CHECKS: "More entries for `skipChecks`, separated by commas",
};

export type Variable = keyof typeof ENVIRONMENT;

/** The entries of KNATIVE_STACK_SKIP_CHECKS. */
export function waiversFromEnvironment(): string[] {
  return (fromEnvironment("KNATIVE_STACK_SKIP_CHECKS") ?? "").split(/[\s,]+/).filter(Boolean);
}

/** Undefined if the variable is unset or empty. */
export function fromEnvironment(name: Variable): string | undefined {
  return process.env[name] || undefined;
}

// A release's files are at <base URL>/<tag>/<name>, upstream and on a mirror.
export const DEFAULT_BASE_URL = "https://github.com/knative/operator/releases/download";
export const MANIFEST = "operator.yaml";
export const CHECKSUMS = "checksums.txt";

export function releaseTag(version: string): string {
  return `knative-v${version}`;
}

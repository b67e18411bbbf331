// Additional manifests: URLs that the Operator downloads, and local files that are mounted into its pod.
import type { Bundle } from "../catalog/types";

/** The most that a ConfigMap holds, less room for its metadata. */
export const MAX_MANIFEST_BYTES = 1_000_000;

const MOUNT_ROOT = "/knative-stack";
export const MANIFEST_KEY = "manifest.yaml";

/** A local file's text, or why it could not be read. */
export type FileContent = { text: string } | { error: string };

export interface LocalManifest {
  /** The entry of `additionalManifests`. */
  entry: string;
  /** A hash of the text. A changed file is a new path, so the Operator sees a change and can prune the old one. */
  id: string;
  text: string;
  bundle: Bundle;
  /** Whether an object has a version label, which ties the file to one minor. */
  versioned: boolean;
  holdsSecret: boolean;
}

export function isUrl(entry: string): boolean {
  return /^https?:\/\//i.test(entry);
}

export function manifestConfigMap(id: string): string {
  return `knative-stack-manifest-${id}`;
}

export function manifestFolder(id: string): string {
  return `${MOUNT_ROOT}/${id}`;
}

export function manifestPath(id: string): string {
  return `${manifestFolder(id)}/${MANIFEST_KEY}`;
}

/** The local manifests that paths from a custom resource refer to. */
export function manifestIdsIn(paths: string[]): string[] {
  return [...paths.join(",").matchAll(new RegExp(`(?:^|,)${MOUNT_ROOT}/(\\w+)/`, "g"))].map((match) =>
    String(match[1]),
  );
}

// Additional manifests: URLs that the Operator downloads, and local files that are mounted into its pod.
import type { Variable } from "../../core/environment";
import { createHash } from "node:crypto";
import { LIMITS } from "../../core/limits";
import type { Bundle } from "../../catalog/types";

export const MAX_MANIFEST_BYTES = LIMITS.localManifest.bytes;

const MOUNT_ROOT = "/knative-stack";
export const MANIFEST_KEY = "manifest.yaml";

/** A local file's text, or why it could not be read. */
export type FileContent = { text: string } | { error: string };

/** A file in the Operator's pod. */
export interface MountedManifest {
  /**
   * A changed file gets a new id, and so a new path. The Operator then sees a change, and can prune the old file's
   * objects.
   */
  id: string;
  text: string;
  holdsSecret?: boolean;
}

export interface Mount {
  id: string;
  /** Whether a Secret holds the file, and not a ConfigMap. Undefined where it may be either. */
  inSecret: boolean | undefined;
}

export interface LocalManifest extends MountedManifest {
  /** The entry of `additionalManifests`. */
  entry: string;
  bundle: Bundle;
  /** Whether an object has a version label, which ties the file to one minor. */
  versioned: boolean;
}

/** The manifest of a data plane: an add-on that the Operator does not bundle. */
export interface DataPlaneFile {
  /** Its id in the Operator's pod. */
  id: string;
  name: string;
  release: string;
  /** The Deployment by which a whole file is known. */
  deployment: string;
  /** The arg that says where the file is downloaded from. `baseUrl` is that arg's value. */
  arg: string;
  baseUrl: string | undefined;
  origin: DataPlaneOrigin;
}

export interface DataPlaneOrigin {
  baseUrl: string;
  /** The environment variable that replaces that URL. */
  variable: Variable;
  /** The folder that `images` gives its files on a mirror, as the Operator's releases have the same tags. */
  folder: string;
}

export function manifestText(objects: object[]): string {
  return objects.map((object) => `---\n${JSON.stringify(object)}\n`).join("");
}

export function contentId(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}

/** The id of a data plane's file. It becomes part of a volume's name, which cannot have a dot. */
export function dataPlaneId(addon: string, release: string): string {
  return `${addon}-${release.replaceAll(".", "-")}`;
}

export function isUrl(entry: string): boolean {
  return /^https?:\/\//i.test(entry);
}

/** The name of the ConfigMap or the Secret that holds a file. */
export function manifestObjectName(id: string): string {
  return `knative-stack-manifest-${id}`;
}

export function manifestFolder(id: string): string {
  return `${MOUNT_ROOT}/${id}`;
}

export function manifestPath(id: string): string {
  return `${manifestFolder(id)}/${MANIFEST_KEY}`;
}

/** The ids of the mounted files among the manifest paths of a KnativeServing or KnativeEventing. */
export function manifestIdsIn(paths: string[]): string[] {
  return [...paths.join(",").matchAll(new RegExp(`(?:^|,)${MOUNT_ROOT}/([\\w-]+)/`, "g"))].map((match) =>
    String(match[1]),
  );
}

/**
 * Whether a path is that of a file which we mount because of an arg, such as a data plane's. The id of such a file has
 * a dash, and the id of a user's file is a bare hash.
 */
export function isOwnManifest(path: string): boolean {
  return manifestIdsIn([path]).some((id) => id.includes("-"));
}

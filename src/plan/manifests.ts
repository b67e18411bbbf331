// Additional manifests: URLs that the Operator downloads, and local files that are mounted into its pod.
import { createHash } from "node:crypto";
import { loadAll, type YAMLException } from "js-yaml";
import { extractBundle } from "../catalog/extract";
import { minorOf } from "../catalog/releases";
import type { Bundle, Manifest, Part } from "../catalog/types";
import { type Data, isData } from "./data";
import { problem, type Problem, quote } from "./problems";

/** The most that a ConfigMap holds, less room for its metadata. */
export const MAX_MANIFEST_BYTES = 1_000_000;

const VERSION_LABEL = "app.kubernetes.io/version";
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

export interface ManifestContext {
  part: Part;
  version: string | undefined;
  ownOperator: boolean;
  readFile: (path: string) => FileContent;
}

export function planManifests(
  entries: string[],
  context: ManifestContext,
): { local: LocalManifest[]; problems: Problem[] } {
  const local: LocalManifest[] = [];
  const problems = entries.flatMap((entry, index): Problem[] => {
    const path = `${context.part}.additionalManifests[${index}]`;
    const refuse = (cause: string, fix: string): Problem[] => [problem("additional-manifest", path, cause, fix)];
    if (isUrl(entry))
      return entry.includes(",") ? refuse("the Operator splits a URL at a comma", "Write it as %2C.") : [];
    if (/^\w+:\/\//.test(entry))
      return refuse("the Operator downloads only http and https", "Use such a URL, or a local file.");
    if (!context.ownOperator) {
      return refuse("a local file cannot reach an Operator that someone else runs", "Serve the file, and use its URL.");
    }
    const file = context.readFile(entry);
    if ("error" in file) {
      return refuse(`${quote(entry)} ${file.error}`, "Name a YAML file, by a path from the project's folder.");
    }
    try {
      const objects = parseObjects(file.text);
      const id = createHash("sha256").update(file.text).digest("hex").slice(0, 12);
      const versioned = objects.some(({ metadata }) => metadata.labels?.[VERSION_LABEL]);
      local.push({
        entry,
        id,
        text: file.text,
        bundle: extractBundle(objects),
        versioned,
        holdsSecret: objects.some(holdsSecret),
      });
      return objects.flatMap((object) => checkObject(object, path, context.version));
    } catch (error) {
      const { reason, mark, message } = error as YAMLException;
      const cause = mark ? `is not valid YAML at line ${mark.line + 1}: ${reason}` : `is no manifest: ${message}`;
      return refuse(
        `${quote(entry)} ${cause}`,
        "Mend the file. It must hold Kubernetes objects, with no template syntax.",
      );
    }
  });
  return { local, problems };
}

function parseObjects(text: string): Manifest[] {
  const documents = loadAll(text, null, { json: true }).filter((document) => document != null);
  if (documents.length === 0) throw new Error("it is empty");
  return documents.map((document, index) => {
    const metadata = isData(document) && isData(document.metadata) ? document.metadata : {};
    const named = typeof (metadata.name ?? metadata.generateName) === "string";
    if (isData(document) && document.kind && document.apiVersion && named) return document as Manifest;
    throw new Error(`document ${index + 1} lacks apiVersion, kind or metadata.name`);
  });
}

/** A `List` or a `SecretList` has its objects under `items`. */
function holdsSecret({ kind, items }: Data): boolean {
  return /^Secret(List)?$/.test(String(kind)) || (Array.isArray(items) && items.filter(isData).some(holdsSecret));
}

function checkObject({ kind, metadata: { name, labels } }: Manifest, path: string, version?: string): Problem[] {
  if (kind === "ConfigMap" && name.length < "config-".length) {
    const cause = `the ConfigMap ${quote(name)} has a name of under 7 characters, which crashes the Operator`;
    return [problem("operator-crash", path, cause, "Give it a longer name.", name)];
  }
  const label = labels?.[VERSION_LABEL];
  if (label && version && minorOf(String(label).replace(/^v/, "")) !== minorOf(version)) {
    const cause = `${kind} ${quote(name)} is labelled as version ${quote(label)}, which the Operator refuses under ${minorOf(version)}`;
    return [
      problem(
        "additional-manifest",
        path,
        cause,
        "Use the file for this minor, or remove its app.kubernetes.io/version label.",
      ),
    ];
  }
  return [];
}

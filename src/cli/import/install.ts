// Sorts the input's objects into the install and those that are skipped.
import { type Part, PARTS } from "../../catalog/types";
import { UserError } from "../../core/problems";
import { listed, pathTo, quote } from "../../core/text";
import { isMapping, UNRENDERED, writtenKeys } from "../../core/yaml";
import { KINDS, OPERATOR, OPERATOR_WEBHOOK } from "../../stack/model/spec";
import type { Found } from "./found";

export interface Resource {
  part: Part;
  found: Found;
  name: string;
  namespace: string;
  /** Undefined where the Operator chooses. */
  version: string | undefined;
}

const OBJECT_FIELDS = ["apiVersion", "kind", "metadata", "spec", "status"];
const METADATA_FIELDS =
  /^(name|namespace|labels|annotations|uid|generation|finalizers|selfLink|clusterName|\w+(Name|Version|Timestamp|Seconds|References|Fields))$/;

/**
 * The paths where `{{ }}` may be meant: Knative's own templates have keys that say so, and other programs read
 * annotations and variables.
 */
const MAY_HOLD_TEMPLATES = /template|annotations|envVars/i;
const TAG = /(?<!\$)\{\{-?\s*[.\w]|\{%[-+]?\s*\w[^%]{0,200}%\}/;
const CHART_VALUE = /\{\{[^}]{0,200}\.(Values|Release|Chart)\b/;

/** The input's objects. Each reader takes those that it understands, and the rest are reported as skipped. */
export class Objects {
  private readonly taken = new Set<Found>();

  constructor(private readonly all: Found[]) {}

  /** Takes the objects of a kind that `wanted` accepts by their name and namespace. */
  take(kind: string, wanted: (name: string, namespace: string | undefined, found: Found) => boolean): Found[] {
    return this.takeEach((found) => {
      const namespace = found.get("metadata", "namespace");
      return (
        found.data.kind === kind &&
        wanted(String(found.get("metadata", "name")), namespace ? String(namespace) : undefined, found)
      );
    });
  }

  takeEach(wanted: (found: Found) => boolean): Found[] {
    const matches = this.all.filter(wanted);
    for (const found of matches) this.taken.add(found);
    return matches;
  }

  skipped(): Found[] {
    return this.all.filter((found) => !this.taken.has(found));
  }
}

export function describe(found: Found): string {
  const name = found.get("metadata", "name");
  return `${found.data.kind}${typeof name === "string" ? ` ${name}` : ""}`;
}

export function refuseRepeat([first, second]: Found[]): void {
  if (!first || !second) return;
  const fix = "Keep one. If one is a patch, import what kustomize builds from them.";
  throw new UserError({
    path: second.where(),
    cause: `${describe(second)} is there twice: the first is at ${first.where()}`,
    fix,
  });
}

export function hasInstall(all: Found[]): boolean {
  return all.some(({ data }) => Object.values<unknown>(KINDS).includes(data.kind));
}

export function takeResources(objects: Objects, notes: string[]): Resource[] {
  return PARTS.flatMap((part) => {
    const all = objects.take(KINDS[part], () => true).map((found) => readResource(part, found, notes));
    const [first, second] = all;
    if (first && second && (first.name !== second.name || first.namespace !== second.namespace)) {
      const cause = `this is a second ${KINDS[part]}, after the one at ${first.found.where()}, and a cluster can run only one`;
      throw new UserError({ path: second.found.where(), cause, fix: "Import one of them." });
    }
    refuseRepeat(all.map(({ found }) => found));
    return all;
  });
}

/** The Operator's own Deployment, and then that of its webhook. Empty where the input lacks the first. */
export function takeOperator(objects: Objects): Found[] {
  const main = objects.take("Deployment", (name) => name === OPERATOR);
  refuseRepeat(main);
  const home = main[0]?.text("metadata", "namespace");
  const beside = (name: string, namespace?: string): boolean => name === OPERATOR_WEBHOOK && namespace === home;
  return main.length > 0 ? [...main, ...objects.take("Deployment", beside).slice(0, 1)] : [];
}

export function nothingToImport(objects: Objects, sources: string[]): UserError {
  const kinds = [...new Set(objects.skipped().map(({ data }) => String(data.kind)))];
  const held = kinds.length > 0 ? `only ${listed(kinds, 6)}` : "nor any other Kubernetes object";
  const fix = "Name the files that hold those resources, rendered if they come from Helm or kustomize.";
  return new UserError({
    path: listed(sources, 3),
    cause: `there is no KnativeServing or KnativeEventing and no application, ${held}`,
    fix,
  });
}

function readResource(part: Part, found: Found, notes: string[]): Resource {
  for (const field of ["metadata", "spec"]) inspect(found, found.get(field), field, notes);
  const apiVersion = found.text("apiVersion") ?? "";
  if (!/^(operator|serving|eventing)\.knative\.dev\/v1(alpha|beta)1$/.test(apiVersion)) {
    const cause = apiVersion ? `${quote(apiVersion)} is no API of the Knative Operator` : "this field is required";
    found.refuse("apiVersion", cause, "Use operator.knative.dev/v1beta1.");
  }
  for (const field of ["metadata", "spec"].filter((name) => !isMapping(found.get(name) ?? {}))) {
    found.refuse(field, "the value has the wrong type", "Use an object.");
  }
  noteStrays(found, notes);
  return {
    part,
    found,
    name: found.text("metadata", "name") || `knative-${part}`,
    namespace: found.text("metadata", "namespace") || `knative-${part}`,
    version: readVersion(found),
  };
}

export function noteStrays(found: Found, notes: string[]): void {
  noteRepeatedKeys(found, found.data, "", notes);
  const strays = [
    ...Object.keys(found.data).flatMap((key) => (OBJECT_FIELDS.includes(key) ? [] : pathTo("", key))),
    ...Object.keys(found.get("metadata") ?? {}).flatMap((key) =>
      METADATA_FIELDS.test(key) ? [] : pathTo("metadata", key),
    ),
  ];
  for (const path of strays) {
    notes.push(
      found.remark(path, "there is no such field, so it never had an effect. Left out. Check its indentation."),
    );
  }
}

function readVersion(found: Found): string | undefined {
  const version = found.text("spec", "version")?.replace(/^v/, "");
  if (!version || version.toLowerCase() === "latest") return undefined;
  if (/^1\.\d+(\.\d+)?$/.test(version)) return version;
  if (/^0\.\d/.test(version)) {
    found.refuse("spec.version", `Knative ${version} is from before 1.0`, "Upgrade it first, or remove the version.");
  }
  if (version.includes("$")) {
    found.refuse("spec.version", `${quote(version)} is a placeholder`, "Fill it in first, as with envsubst.");
  }
  return found.refuse("spec.version", `${quote(version)} is not a version`, 'Write it like "1.23" or "1.23.0".');
}

/**
 * Looks through the settings for unrendered templates and repeated keys. An application may hold templates of its own
 * anywhere.
 */
export function inspect(found: Found, value: unknown, path: string, notes: string[], isApp = false): void {
  if (typeof value === "string") {
    const tag = isApp || MAY_HOLD_TEMPLATES.test(path) ? CHART_VALUE : TAG;
    if (found.written && !path.includes("last-applied") && tag.test(value))
      throw new UserError({
        path: found.where(path),
        cause: `this ${UNRENDERED.what}`,
        fix: "Render it first, or import from the cluster.",
      });
  } else if (Array.isArray(value)) {
    value.forEach((entry, index) => inspect(found, entry, pathTo(path, index), notes, isApp));
  } else if (isMapping(value) && path !== "metadata.managedFields") {
    noteRepeatedKeys(found, value, path, notes);
    for (const [key, inner] of Object.entries(value)) {
      for (const each of [key, inner]) inspect(found, each, pathTo(path, key), notes, isApp);
    }
  }
}

function noteRepeatedKeys(found: Found, mapping: object, path: string, notes: string[]): void {
  const keys = writtenKeys(mapping);
  const last = new Map(keys.map((entry) => [entry.key, entry]));
  for (const { key, line } of keys.filter((entry) => last.get(entry.key) !== entry)) {
    const cause = `this key is there again on line ${last.get(key)?.line}, and only the last one has an effect`;
    notes.push(`${found.source}:${line}: ${pathTo(path, key)}: ${cause}. Left out.`);
  }
}

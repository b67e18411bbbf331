// From files, folders and standard input to the Kubernetes objects in them.
import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Data } from "../../plan/data";
import { UserError } from "../../plan/problems";
import { KINDS } from "../../plan/spec";
import { readText } from "../input";
import { Found } from "./found";
import { refuseYtt } from "./templates";
import { isMapping, MAX_MIB, parseDocuments } from "./yaml";

const RESOURCE_KINDS = /Knative(Serving|Eventing)/;

export async function readObjects(paths: string[], notes: string[]): Promise<Found[]> {
  const files = paths.flatMap((path) => (isFolder(path) ? filesIn(path) : [path]));
  const found: Found[][] = [];
  let size = 0;
  for (const file of new Map(files.map((path) => [resolve(path), path])).values()) {
    const name = file === "-" ? "standard input" : file;
    const text = await readText(file, MAX_MIB);
    size += Buffer.byteLength(text);
    if (size > MAX_MIB * 1024 * 1024) {
      throw new UserError(`${name}: with this the input is larger than ${MAX_MIB} MiB.\n  Name only Knative's files.`);
    }
    try {
      found.push(objectsInText(text, name, notes));
    } catch (error) {
      // A folder may hold anything. A file that was named, or that may hold the install, must be sound.
      if (!(error instanceof UserError) || paths.includes(file) || RESOURCE_KINDS.test(text)) throw error;
      notes.push(`${error.message.split("\n")[0]} Skipped.`);
    }
  }
  return found.flat();
}

function isFolder(path: string): boolean {
  try {
    return path !== "-" && statSync(path).isDirectory();
  } catch {
    // Reading it says what is wrong.
    return false;
  }
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap((entry) => {
        const path = join(folder, entry.name);
        return entry.isDirectory() ? filesIn(path) : /\.(ya?ml|json)$/i.test(entry.name) ? [path] : [];
      });
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`${folder}: cannot be read (${(error as NodeJS.ErrnoException).code}).\n  Check its rights.`);
  }
}

export function objectsInText(text: string, name: string, notes: string[]): Found[] {
  if (RESOURCE_KINDS.test(text)) refuseYtt(text, name);
  const unwrap = (value: unknown, index: number): Found[] => {
    if (value === null || value === undefined) return [];
    if (Array.isArray(value)) return value.flatMap((item) => unwrap(item, index));
    const kind = isMapping(value) ? value.kind : undefined;
    if (isMapping(value) && typeof kind === "string") {
      // An OpenShift Template wraps its objects as a List does.
      const items = kind.endsWith("List") ? value.items : kind === "Template" ? value.objects : undefined;
      if (Array.isArray(items)) return unwrap(items, index);
      return [value, ...(RESOURCE_KINDS.test(kind) ? [] : nestedResources(value))].map((data) => new Found(data, name));
    }
    const nested = nestedResources(value);
    if (nested.length === 0) notes.push(`${name}: document ${index + 1} is no Kubernetes object. Skipped.`);
    return nested.map((data) => new Found(data, name));
  };
  return parseDocuments(text, name).flatMap(unwrap);
}

/** Policies, playbooks and Helm values carry whole resources inside them. A mere reference has no `metadata`. */
function nestedResources(value: unknown): Data[] {
  if (!Array.isArray(value) && !isMapping(value)) return [];
  const whole = isMapping(value) && Object.values<unknown>(KINDS).includes(value.kind) && isMapping(value.metadata);
  return whole ? [value] : Object.values(value).flatMap(nestedResources);
}

// From files, folders and standard input to the Kubernetes objects in them.
import type { Data } from "../../core/data";
import { inMiB } from "../../core/limits";
import { UserError } from "../../core/problems";
import { isMapping, parseDocuments, UNRENDERED, unwrapLists, YamlError } from "../../core/yaml";
import { KINDS } from "../../stack/model/spec";
import { readBytes, sourceName, textOf } from "../input";
import { filesAt } from "./folders";
import { Found } from "./found";

const MAX_MIB = inMiB("importInput");

/** The directives of ytt are comments, so its templates are valid YAML with the values missing. */
const DIRECTIVE = /(^|\s)#@(overlay\/|data\/values| (load\(|if |for |def |data\.values))/;

const RESOURCE_KINDS = /Knative(Serving|Eventing)/;
const KNATIVE_API = /\.knative\.dev\/v\d/;

const FUNCTION = {
  cause:
    "this is the func.yaml of a Knative Function, which tells the func command how to build and deploy it, and is no Kubernetes manifest",
  fix: 'If "func deploy" has run, import its Service from the cluster with --namespace. Or run "func build --push", and give that image to a KnativeService.',
};

export async function readObjects(paths: string[], notes: string[]): Promise<Found[]> {
  const found: Found[][] = [];
  const unsound: UserError[] = [];
  let size = 0;
  for (const file of filesAt(paths, notes)) {
    const name = sourceName(file);
    const bytes = await readBytes(file, MAX_MIB);
    size += bytes.length;
    if (size > MAX_MIB * 1024 * 1024) {
      throw new UserError({
        path: name,
        cause: `with this the input is larger than ${MAX_MIB} MiB`,
        fix: "Name only Knative's files.",
      });
    }
    try {
      found.push(objectsInText(textOf(bytes, name), name, notes, unsound));
    } catch (error) {
      // A folder may hold anything. A file that was named, or that may hold the install, must be sound.
      if (!(error instanceof UserError) || paths.includes(file) || names(RESOURCE_KINDS, bytes)) throw error;
      if (names(KNATIVE_API, bytes)) unsound.push(error);
      notes.push(...error.faults.map(({ path, cause }) => `${path}: ${cause}. Skipped.`));
    }
  }
  // If no other file has a Knative object, the user meant one of the files that could not be read, so its error is shown.
  if (unsound[0] && !found.flat().some(({ data }) => KNATIVE_API.test(String(data.apiVersion)))) throw unsound[0];
  return found.flat();
}

/**
 * Whether a file mentions the pattern, in whatever encoding. Without their null bytes, UTF-16 and UTF-32 look like
 * ASCII.
 */
function names(pattern: RegExp, bytes: Buffer): boolean {
  return pattern.test(bytes.toString("latin1").replaceAll("\0", ""));
}

/** `unsound` gets the errors that count only if the input has nothing else to import. */
export function objectsInText(text: string, name: string, notes: string[], unsound: UserError[] = []): Found[] {
  return documentsIn(text, name).flatMap((document, index) =>
    unwrapLists(document)
      .flatMap(unwrapTemplate)
      .flatMap((value) => {
        const kind = isMapping(value) && typeof value.kind === "string" ? value.kind : undefined;
        const objects = [
          ...(kind ? [value as Data] : []),
          ...(RESOURCE_KINDS.test(kind ?? "") ? [] : nestedResources(value)),
        ];
        if (isFunction(value, name)) {
          unsound.push(new UserError({ path: name, ...FUNCTION }));
          notes.push(`${name}: ${FUNCTION.cause}. Skipped. ${FUNCTION.fix}`);
        } else if (objects.length === 0) notes.push(`${name}: document ${index + 1} is no Kubernetes object. Skipped.`);
        return objects.map((data) => new Found(data, name));
      }),
  );
}

/** Other tools' files have a `runtime` too, so a file of another name must have a field that is particular to `func`. */
function isFunction(value: unknown, name: string): boolean {
  if (!isMapping(value) || value.kind !== undefined || typeof value.runtime !== "string") return false;
  return /(^|[\\/])func\.ya?ml$/.test(name) || ["specVersion", "created", "builder"].some((key) => key in value);
}

/** An OpenShift Template wraps its objects as a List does. */
function unwrapTemplate(value: unknown): unknown[] {
  return isMapping(value) && value.kind === "Template" && value.objects ? unwrapLists(value.objects) : [value];
}

function documentsIn(text: string, name: string): unknown[] {
  try {
    const directive =
      RESOURCE_KINDS.test(text) || KNATIVE_API.test(text)
        ? text.split("\n").findIndex((line) => DIRECTIVE.test(line))
        : -1;
    if (directive >= 0) throw new YamlError({ ...UNRENDERED, line: directive + 1 });
    return parseDocuments(text, { numerals: true });
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const { what, line, reason, fix } = error.fault;
    const cause = `this ${what}${reason ? `: ${reason}` : ""}`;
    throw new UserError({ path: line ? `${name}:${line}` : name, cause, fix });
  }
}

/** Policies, playbooks and Helm values carry whole resources inside them. A mere reference has no `metadata`. */
function nestedResources(value: unknown): Data[] {
  if (!Array.isArray(value) && !isMapping(value)) return [];
  const whole = isMapping(value) && Object.values<unknown>(KINDS).includes(value.kind) && isMapping(value.metadata);
  return whole ? [value] : Object.values(value).flatMap(nestedResources);
}

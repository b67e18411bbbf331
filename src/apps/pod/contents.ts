// A pod's contents: its files, and the secret values of its environment. They are kept in a ConfigMap and a Secret.
import { at, type Data, isData, mapValues, sortedEntries } from "../../core/data";
import { LIMITS } from "../../core/limits";
import { problem, type Problems } from "../../core/problems";
import { keysOf } from "../../core/shapes";
import { pathTo, unusedName } from "../../core/text";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import type { ContentKind, ContentNames, Contents } from "../shared/app";
import type { AppSettings } from "../shared/args";
import type { ContainerSettings, PodSettings } from "./args";

const MOST_BYTES = LIMITS.contents.bytes;

/** Kubernetes allows a key 253 characters. This leaves room for the suffix that makes a key unique. */
const LONGEST_KEY = 240;

/**
 * What a spec has in place of the names of the ConfigMap and the Secret. Only Pulumi can tell whether the contents have
 * changed and so get a new name, so the names count as unknown until `apply` has registered both objects.
 */
export const CONTENT_PLACEHOLDERS: Record<ContentKind, string> = {
  ConfigMap: `${UNKNOWN}-files`,
  Secret: `${UNKNOWN}-secrets`,
};

function kindOfPlaceholder(value: unknown): ContentKind | undefined {
  return keysOf(CONTENT_PLACEHOLDERS).find((kind) => CONTENT_PLACEHOLDERS[kind] === value);
}

/** A copy of the spec with the names in place of their placeholders. */
export function withContentNames<Spec>(spec: Spec, names: ContentNames): Spec {
  const fill = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(fill);
    if (isData(value)) return mapValues(value, fill);
    const kind = kindOfPlaceholder(value);
    return (kind && names[kind]) ?? value;
  };
  return fill(spec) as Spec;
}

/**
 * The names of the ConfigMap and the Secret that a running template uses: whatever `stored` has at the places where `planned`
 * has a placeholder. A name is empty if `stored` has nothing at that place.
 */
export function contentNamesIn(stored: unknown, planned: unknown): ContentNames {
  const kind = kindOfPlaceholder(planned);
  if (kind) return { [kind]: typeof stored === "string" ? stored : "" };
  if (typeof planned !== "object" || planned === null) return {};
  const found = Object.entries(planned).map(([key, inner]) =>
    contentNamesIn((stored as Data | undefined)?.[key], inner),
  );
  return Object.assign({}, ...found);
}

/** Adds a text to the contents, and gives its key there. That is `wanted`, changed as far as needed to be valid and unique. */
export function addContent(contents: Contents, kind: ContentKind, wanted: string, text: string): string {
  const data = (contents[kind] ??= {});
  const validKey = wanted.slice(-LONGEST_KEY).replace(/[^-\w.]|^\.|^__proto__$/g, "_") || "_";
  const key = unusedName(validKey, Object.keys(data));
  data[key] = text;
  return key;
}

/** The id of a file or a variable. It is not made with `pathTo`, which shortens long keys, so that two could get the same id. */
export function textId(parentPath: string, key: string): string {
  return `${parentPath} ${key}`;
}

/** The text of each file of each container, by an id that is the same in the real and in the masked args. */
export function filesOf(settings: AppSettings & PodSettings): Map<string, string> {
  const containers: (readonly [arg: string, ContainerSettings])[] = [
    ["", settings],
    ...sortedEntries(settings.sidecars).map(([name, each]) => [pathTo("sidecars", name), each] as const),
    ...(settings.initContainers ?? []).map((each, index) => [pathTo("initContainers", index), each] as const),
  ];
  return new Map(
    containers.flatMap(([arg, { files }]) =>
      sortedEntries(files).map(([path, text]) => [textId(pathTo(arg, "files"), path), text]),
    ),
  );
}

export function* checkContentsSize(contents: Contents): Problems {
  for (const [kind, data] of Object.entries(contents)) {
    if (Buffer.byteLength(Object.values(data).join("")) <= MOST_BYTES) continue;
    const what = kind === "Secret" ? "secret files and variables" : "files";
    const cause = `the ${what} are more than the 1 MiB that a ${kind} holds`;
    yield problem("too-large", {
      path: "files",
      cause,
      fix: "Put the large files into the image, or mount a PersistentVolumeClaim.",
    });
  }
}

/** The `template.metadata.name` of any kind's spec. In a Service, that is the name of a revision that is named by hand. */
export function nameOfTemplate(spec: unknown): string | undefined {
  const template = at(spec, "template");
  return isUnknown(template) ? UNKNOWN : (at(template, "metadata", "name") as string | undefined);
}

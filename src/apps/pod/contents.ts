// What belongs to a pod beside its spec: its files, and the secret values of its environment.
import { at, type Data, sortedEntries } from "../../core/data";
import { LIMITS } from "../../core/limits";
import { overlay } from "../../core/merge";
import { problem, type Problems } from "../../core/problems";
import { pathTo, unusedName } from "../../core/text";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import type { AppContext, ContentKind, Contents, PlannedObject } from "../shared/kind";
import type { ContainerSettings, PodSettings } from "./args";

const MOST_BYTES = LIMITS.contents.bytes;

const LONGEST_KEY = 240;

/** The name of the object that holds the contents of one kind. It is known once that is registered. */
export function contentName({ contentNames }: AppContext, kind: ContentKind): string {
  return contentNames?.[kind] ?? UNKNOWN;
}

/** Gives the key that the text got, which is as near to `wanted` as a key can be. */
export function addContent(contents: Contents, kind: ContentKind, wanted: string, text: string): string {
  const data = (contents[kind] ??= {});
  const valid = wanted.slice(-LONGEST_KEY).replace(/[^-\w.]|^\.|^__proto__$/g, "_") || "_";
  const key = unusedName(valid, Object.keys(data));
  data[key] = text;
  return key;
}

interface Variable {
  name?: string;
  value?: string;
  valueFrom?: Data;
}

const CONTAINER_LISTS = ["containers", "initContainers"];

/** The id of a file or a variable. It has the whole key, which `pathTo` would shorten until two long keys look the same. */
export function textId(parentPath: string, key: string): string {
  return `${parentPath} ${key}`;
}

/** Each text that could be a secret, by an id that is the same whichever other values are known. */
export function textsOf(settings: PodSettings, spec: Data): Map<string, string> {
  const containers: [string, ContainerSettings][] = [
    ["", settings],
    ...sortedEntries(settings.sidecars).map(([name, each]): [string, ContainerSettings] => [
      pathTo("sidecars", name),
      each,
    ]),
    ...(settings.initContainers ?? []).map((each, index): [string, ContainerSettings] => [
      pathTo("initContainers", index),
      each,
    ]),
  ];
  const texts = new Map<string, string>();
  for (const [arg, { files }] of containers)
    for (const [path, text] of sortedEntries(files)) texts.set(textId(pathTo(arg, "files"), path), text);
  mapVariables(spec, (variable, id) => {
    if (variable.value && !variable.valueFrom) texts.set(id, variable.value);
    return [variable];
  });
  return texts;
}

type Replace = (variable: Variable, id: string, container: Data) => Variable[];

function mapVariables(spec: Data, replace: Replace): Data {
  const lists = CONTAINER_LISTS.map((list) => {
    const containers = at(spec, "template", "spec", list) as Data[] | undefined;
    const replaced = containers?.map((container, index) => {
      const env = (container.env as Variable[] | undefined)?.flatMap((variable) =>
        replace(variable, textId(pathTo(list, index, "env"), String(variable.name)), container),
      );
      return env ? { ...container, env } : container;
    });
    return [list, replaced];
  });
  return overlay(spec, { template: { spec: Object.fromEntries(lists.filter(([, containers]) => containers)) } });
}

/** The object with each secret value of `env` in its contents, and a reference in that value's place. */
export function withSecretEnv(own: PlannedObject, context: AppContext): PlannedObject {
  if (!context.secrets?.length) return own;
  const kept = keptPlain(own, context);
  const contents = structuredClone(own.contents ?? {});
  const spec = mapVariables(own.spec, (variable, id, container) => {
    if (!context.secrets?.includes(id) || kept.includes(id)) return [variable];
    const fromSecret = (name: string, text: string): Variable => {
      const key = addContent(contents, "Secret", [container.name, name].filter(Boolean).join("."), text);
      return { name, valueFrom: { secretKeyRef: { key, name: contentName(context, "Secret") } } };
    };
    const name = String(variable.name);
    const { texts, references } = splitAtReferences(String(variable.value), variable, container);
    if (references.length === 0) return [fromSecret(name, String(texts[0]))];
    // Kubernetes fills in no reference in a Secret's value, so the text between them becomes variables of its own.
    const partName = (index: number): string => `${name}_PART_${index + 1}`;
    const value = texts.map((text, index) => `${text && `$(${partName(index)})`}${references[index] ?? ""}`).join("");
    return [...texts.flatMap((text, index) => (text ? fromSecret(partName(index), text) : [])), { name, value }];
  });
  return { ...own, spec, contents };
}

/** A secret that runs as plain text stays so during an adoption, which restarts nothing, and in a revision that keeps its name. */
function keptPlain({ spec }: PlannedObject, { live, secrets = [], adopts }: AppContext): string[] {
  const name = nameOfTemplate(spec);
  const stays = live?.spec && (adopts || (name && name === nameOfTemplate(live.spec)));
  const stored = stays ? textsOf({}, live.spec as Data) : undefined;
  return secrets.filter((id) => stored?.has(id));
}

/** The name of a revision that is named by hand. */
export function nameOfTemplate(spec: Data | undefined): string | undefined {
  return (isUnknown(spec?.template) ? UNKNOWN : at(spec, "template", "metadata", "name")) as string | undefined;
}

/** Reads a value as Kubernetes does. What looks like a reference to no variable is text, and so a part of the secret. */
function splitAtReferences(
  value: string,
  variable: Variable,
  container: Data,
): { texts: string[]; references: string[] } {
  const env = container.env as Variable[];
  const earlier = env.slice(0, env.indexOf(variable)).map(({ name }) => name);
  // Which variables `envFrom` and Kubernetes bring is not known here, so their usual spelling decides.
  const mayBeBrought = container.envFrom ? /^[A-Z][A-Z0-9_]+$/ : /^[A-Z0-9_]+_SERVICE_(HOST|PORT)$/;
  const [texts, references] = [[""], [] as string[]];
  for (const [piece, name] of value.matchAll(/\$\$|\$\(([^)]*)\)|\$|[^$]+/g)) {
    if (name !== undefined && (earlier.includes(name) || mayBeBrought.test(name))) {
      references.push(piece);
      texts.push("");
    } else texts[texts.length - 1] += piece === "$$" ? "$" : piece;
  }
  return { texts, references };
}

export function* checkContents(own: PlannedObject, context: AppContext): Problems {
  if (keptPlain(own, context).length > 0) {
    const [path, fix] = context.adopts
      ? ["adopt", "Remove adopt after this update. The secret then moves into a Secret, which makes new pods."]
      : ["spec.template.metadata.name", "Give the revision a new name, or none."];
    yield problem("plain-secret", {
      path,
      cause: "what runs has a secret of env as plain text, and is left as it is",
      fix,
    });
  }
  for (const [kind, data] of Object.entries(own.contents ?? {})) {
    if (Buffer.byteLength(Object.values(data).join("")) <= MOST_BYTES) continue;
    const cause = `the ${kind === "Secret" ? "secret files and variables" : "files"} are more than the 1 MiB that a ${kind} holds`;
    yield problem("too-large", { path: "files", cause, fix: "Put the large ones into the image, or mount a claim." });
  }
}

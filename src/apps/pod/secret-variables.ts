// Moves the secret values of a pod's `env` into its Secret, so that whoever may read the pod's spec does not see them.
import { at, type Data, nested } from "../../core/data";
import { overlay } from "../../core/merge";
import { problem, type Problem } from "../../core/problems";
import { pathTo } from "../../core/text";
import type { AppObject, Contents, RenderedApp } from "../shared/app";
import type { Container, EnvVar, Pod } from "../shared/specs";
import { addContent, checkContentsSize, CONTENT_PLACEHOLDERS, nameOfTemplate, textId } from "./contents";

const CONTAINER_LISTS = ["containers", "initContainers"] as const;

/** One entry of a container's `env`. */
interface Variable {
  /** It is the same in the real and in the masked args. */
  id: string;
  entry: EnvVar;
  container: Container;
  list: (typeof CONTAINER_LISTS)[number];
  /** The container's place in that list. */
  index: number;
}

/** `podAt` is as in the kind's record. */
function podIn(spec: unknown, podAt: string[]): Pod {
  return (at(spec, ...podAt, "template", "spec") ?? {}) as Pod;
}

/** The pod's lists of containers, with each variable replaced by the entries that `replace` gives. */
function mapVariables(pod: Pod, replace: (variable: Variable) => EnvVar[]): Pod {
  const lists = CONTAINER_LISTS.filter((list) => pod[list]).map((list) => {
    const containers = pod[list]?.map((container, index) => {
      const env = container.env?.flatMap((entry) => {
        const id = textId(pathTo(list, index, "env"), String(entry.name));
        return replace({ id, entry, container, list, index });
      });
      return env ? { ...container, env } : container;
    });
    return [list, containers];
  });
  return Object.fromEntries(lists);
}

function hasPlainValue({ value, valueFrom }: EnvVar): boolean {
  return Boolean(value) && !valueFrom;
}

/** The value of each variable that could be a secret, by the variable's id. */
export function variablesOf(spec: Data, podAt: string[]): Map<string, string> {
  const values = new Map<string, string>();
  mapVariables(podIn(spec, podAt), ({ id, entry }) => {
    if (hasPlainValue(entry)) values.set(id, String(entry.value));
    return [entry];
  });
  return values;
}

/**
 * Gives the main object with a reference in place of each secret value, and the contents with those values added.
 *
 * A secret that the running pod has as plain text stays plain text in two cases. An adoption must not make new pods, as
 * moving the secret would. And Serving refuses any change of a revision that keeps its name.
 */
export function moveSecretVariables(
  { main, contents: files, secretVariables, settings }: RenderedApp,
  podAt: string[] = [],
): { main: AppObject; contents: Contents; problems: Problem[] } {
  if (secretVariables.length === 0) return { main, contents: files, problems: [] };
  const revisionName = nameOfTemplate(at(main.spec, ...podAt));
  const keepsName = Boolean(revisionName) && revisionName === nameOfTemplate(at(main.live?.spec, ...podAt));
  const podToKeep = settings.adopt || keepsName ? podIn(main.live?.spec, podAt) : {};

  const contents = structuredClone(files);
  let keepsPlainText = false;
  const containerLists = mapVariables(podIn(main.spec, podAt), (variable) => {
    if (!secretVariables.includes(variable.id)) return [variable.entry];
    if (!runsAsPlainText(variable, podToKeep)) return movedInto(contents, variable);
    keepsPlainText = true;
    return [variable.entry];
  });
  // In the masked args the whole pod may be unknown, and then there is nothing to move.
  const spec =
    Object.keys(containerLists).length > 0
      ? overlay(main.spec, nested([...podAt, "template", "spec"], containerLists))
      : main.spec;
  const problems = [...(keepsPlainText ? [plainSecret(settings.adopt)] : []), ...checkContentsSize(contents)];
  return { main: { ...main, spec }, contents, problems };
}

/** The sidecars that run may be in another order than the args give them, so a container is found by its name first. */
function runsAsPlainText({ entry, container, list, index }: Variable, running: Pod): boolean {
  const containers = running[list] ?? [];
  const runningContainer =
    containers.find(({ name }) => name !== undefined && name === container.name) ?? containers[index];
  return runningContainer?.env?.some((each) => each.name === entry.name && hasPlainValue(each)) ?? false;
}

/** Adds the variable's value to the Secret, and gives the entries of `env` that take its place. */
function movedInto(contents: Contents, variable: Variable): EnvVar[] {
  const fromSecret = (name: string, text: string): EnvVar => {
    const key = addContent(contents, "Secret", [variable.container.name, name].filter(Boolean).join("."), text);
    return { name, valueFrom: { secretKeyRef: { key, name: CONTENT_PLACEHOLDERS.Secret } } };
  };
  const name = String(variable.entry.name);
  const { texts, references } = splitAtReferences(variable);
  if (references.length === 0) return [fromSecret(name, String(texts[0]))];
  // Kubernetes does not expand `$(HOST)` in a value that comes from a Secret. So the texts around the references become
  // variables of their own, and `URL=a$(HOST)b` becomes `URL=$(URL_PART_1)$(HOST)$(URL_PART_2)`.
  const partName = (index: number): string => `${name}_PART_${index + 1}`;
  const value = texts.map((text, index) => `${text && `$(${partName(index)})`}${references[index] ?? ""}`).join("");
  const parts = texts.flatMap((text, index) => (text ? fromSecret(partName(index), text) : []));
  return [...parts, { name, value }];
}

/**
 * Reads a value as Kubernetes does: `a$(HOST)b` has the texts `a` and `b` around the reference `$(HOST)`. Something that
 * looks like a reference and names no variable is text, and so a part of the secret. `$$` stands for one `$`.
 */
function splitAtReferences({ entry, container }: Variable): { texts: string[]; references: string[] } {
  const { env = [], envFrom } = container;
  const earlierNames = env.slice(0, env.indexOf(entry)).map(({ name }) => name);
  // We do not know which variables `envFrom` and Kubernetes itself will add, so a name counts if it is spelt as theirs usually are.
  const namesAddedLater = envFrom ? /^[A-Z][A-Z0-9_]+$/ : /^[A-Z0-9_]+_SERVICE_(HOST|PORT)$/;
  const texts = [""];
  const references: string[] = [];
  for (const [piece, name] of String(entry.value).matchAll(/\$\$|\$\(([^)]*)\)|\$|[^$]+/g)) {
    if (name !== undefined && (earlierNames.includes(name) || namesAddedLater.test(name))) {
      references.push(piece);
      texts.push("");
    } else texts[texts.length - 1] += piece === "$$" ? "$" : piece;
  }
  return { texts, references };
}

function plainSecret(adopts: boolean | undefined): Problem {
  const cause = "the running pods have a secret value of env as plain text, and this update leaves it so";
  if (adopts) {
    const fix = "Remove adopt after this update. The secret then moves into a Secret, which makes new pods.";
    return problem("plain-secret", { path: "adopt", cause, fix });
  }
  const fix = "Give the revision a new name, or none.";
  return problem("plain-secret", { path: "spec.template.metadata.name", cause, fix });
}

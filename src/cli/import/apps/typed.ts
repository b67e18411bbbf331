// Moves an application's raw fields to typed args, wherever the rendered object stays the same.
import type { Adapted } from "../../../apps/pipeline/adapt";
import { planOffline } from "../../../apps/pipeline/offline";
import { nameOfTemplate } from "../../../apps/pod/contents";
import { RESOURCE_CLASS } from "../../../apps/resource";
import type { ArgMove } from "../../../apps/shared/kind";
import { CHECKS } from "../../../core/checks";
import { type Data, isData, mapValues, pick, replacedAt, sameData, tidy } from "../../../core/data";
import { overlay } from "../../../core/merge";
import { ANNOTATIONS } from "../../../core/ownership";
import { pathTo } from "../../../core/text";
import type { App } from "./read";

export function typedArgsOf(app: App): Data {
  const { kind, namespace, labels, annotations, spec } = app;
  const identity = kind.className === RESOURCE_CLASS ? pick(kind, ["apiVersion", "kind"]) : {};
  const movesIn = (args: Data): ArgMove[] =>
    kind.moves?.({ ...app, ...pick(args, ["labels", "annotations", "spec"]) } as App) ?? [];
  const first = movesIn({ labels, annotations, spec }).filter(({ always }) => always);
  let args = first.reduce(moved, { ...identity, namespace, labels, annotations, spec } as Data);

  const goal = meaningOf(app, args);
  // The moves are worked out anew after each one, because a move may take all that remains of a map, as `podAnnotations` does.
  const tried = new Set<string>();
  for (let move; (move = movesIn(args).find(({ from }) => !tried.has(String(from)))); tried.add(String(move.from))) {
    const next = moved(args, move);
    if (meaningOf(app, next) === goal) args = next;
  }
  const { spec: rest, ...typed } = args;
  const raw = withoutEmptied(rest, spec);
  // The moves may have emptied a map of labels or annotations.
  const filled = mapValues(typed, (value, arg) => (/(labels|annotations)$/i.test(arg) ? nonEmpty(value) : value));
  return { ...filled, spec: nonEmpty(raw) && raw };
}

function nonEmpty(map: unknown): unknown {
  return sameData(map, undefined) ? undefined : map;
}

/** Plans these args as if the object ran already, so that the plan keeps the object's own spellings. */
export function planOf(app: App, args: Data): Adapted {
  const { kind, name, namespace = "default", labels, annotations, spec } = app;
  const live = {
    metadata: { name, uid: "", labels, annotations: { ...annotations, [ANNOTATIONS.owner]: "import" } },
    // A plan that keeps a revision's name repeats the running containers, and so would hide what the args render.
    spec: nameOfTemplate(spec) ? (replacedAt(spec, ["template", "metadata", "name"], undefined) as Data) : spec,
  };
  return planOffline(kind, args, { resourceName: name, defaultNamespace: namespace, inheritedRetries: {} }, live);
}

/**
 * The first path at which the rendered object differs from the object that was read. Only an object that Knative cannot
 * run has such a path.
 */
export function differenceOf(app: App, args: Data): string | undefined {
  const first = (ours: unknown, theirs: unknown, path: string): string | undefined => {
    if (sameData(ours, theirs)) return undefined;
    if (typeof ours !== "object" || typeof theirs !== "object") return path;
    const keys = Object.keys({ ...ours, ...theirs });
    const inner = keys.map((key) =>
      first((ours as Data)[key], (theirs as Data)[key], pathTo(path, Array.isArray(ours) ? Number(key) : key)),
    );
    return inner.find(Boolean) ?? path;
  };
  return first(contentOf(app, planOf(app, args)), contentOf(app), "");
}

/**
 * The object that `plan` renders, or without a plan the object that was read, in a form in which the two can be
 * compared.
 */
function contentOf(app: App, plan?: Adapted): unknown {
  const own = plan?.main;
  // Our own annotations are notes for the next update, and no part of what the user asked for.
  const annotations = Object.fromEntries(
    Object.entries(own?.metadata.annotations ?? {}).filter(([key]) => !key.startsWith("knative-stack/")),
  );
  const object = own ? { ...app, labels: own.metadata.labels ?? {}, annotations, spec: own.spec } : app;
  return tidy(pick(app.kind.withoutDefaults?.(object, () => true) ?? object, ["labels", "annotations", "spec"]));
}

/** Args with the same meaning render the same object, and have equally many errors. */
function meaningOf(app: App, args: Data): string {
  const plan = planOf(app, args);
  return JSON.stringify([contentOf(app, plan), plan.problems.filter(({ id }) => CHECKS[id].level === "error").length]);
}

function moved(args: Data, move: ArgMove): Data {
  const copy = structuredClone(args);
  // Backwards, as removing from a list moves the entries after it.
  for (const keys of move.from.toReversed()) {
    const parent = keys.slice(0, -1).reduce<unknown>((inner, key) => (inner as Data | undefined)?.[key], copy);
    if (Array.isArray(parent)) parent.splice(Number(keys.at(-1)), 1);
    else if (isData(parent)) delete parent[String(keys.at(-1))];
  }
  return overlay(copy, move.args);
}

/** What is left of the raw spec, without the objects and lists that only held what has moved. */
function withoutEmptied(rest: unknown, original: unknown): unknown {
  if (typeof rest !== "object" || rest === null) return rest;
  const entries = Object.entries(rest)
    .map(([key, inner]) => [key, withoutEmptied(inner, (original as Data | undefined)?.[key])] as const)
    .filter(([, inner]) => inner !== undefined);
  if (entries.length === 0 && (original === undefined || Object.keys(original ?? {}).length > 0)) return undefined;
  return Array.isArray(rest) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

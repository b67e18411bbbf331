// Merges the raw `spec` arg into the pod template that the other args have rendered.
// The raw spec has not been checked against the pod's fields yet, so any of its values may have any type.
import { at, type Data, entriesOf, isData } from "../../core/data";
import { overlay } from "../../core/merge";
import { type Problem, problem, type Problems } from "../../core/problems";
import { pathTo } from "../../core/text";
import { hasUnknown, isUnknown, UNKNOWN, UNKNOWN_OBJECT } from "../../core/unknown";
import type { Origins } from "../shared/origins";
import { POD } from "./containers";

/** The lists that are merged by a key. A raw entry replaces the rendered entry with the same key, or else is added. */
const MERGE_KEYS: Record<string, string> = { volumes: "name", env: "name", volumeMounts: "mountPath" };

const CONTAINER_LISTS = ["containers", "initContainers"] as const;

export function mergeRawSpec(typed: Data, raw: Data | undefined, origins: Origins, problems: Problem[]): Data {
  const pod = at(typed, "template", "spec") as Data;
  const rawPod = at(raw, "template", "spec");
  if (!isData(rawPod)) {
    origins.copied("spec", "spec", raw);
    return overlay(typed, raw);
  }
  const lists = CONTAINER_LISTS.filter((list) => Array.isArray(rawPod[list]));
  const rest = Object.fromEntries(Object.entries(rawPod).filter(([key]) => !lists.some((list) => list === key)));
  // The pod is blanked out here, as the origins of its fields are noted one by one below.
  origins.copied("spec", "spec", overlay(raw, { template: { spec: UNKNOWN } }));
  const merged = mergeEntry(pod, rest, POD, POD, origins);
  for (const list of lists)
    merged[list] = mergeContainers(list, entriesOf(pod[list]), rawPod[list] as unknown[], origins, problems);
  const spec = overlay(typed, raw);
  return { ...spec, template: { ...(spec.template as Data), spec: merged } };
}

/**
 * A raw entry is merged into the rendered container of the same name. Where there is none, an init container is added, and so is
 * a container that has both a name and an image. Any other entry, such as `{ workingDir: "/app" }`, is merged into the app's own.
 */
function mergeContainers(
  list: string,
  typed: Data[],
  raw: unknown[],
  origins: Origins,
  problems: Problem[],
): unknown[] {
  const merged: unknown[] = [...typed];
  for (const [rawIndex, entry] of raw.entries()) {
    const name = at(entry, "name");
    const image = at(entry, "image");
    const arg = pathTo(POD, list, rawIndex);
    const namesake = typed.findIndex((each) => name && each.name === name);
    const addsToOwn = list === "containers" && isData(entry) && !(name && image);
    const index = namesake >= 0 ? namesake : addsToOwn ? 0 : merged.length;
    const place = pathTo(POD, list, index);
    const base = merged[index];
    if (isData(base) && isData(entry)) {
      if (namesake < 0) problems.push(...checkKeepsOwnContainer(base, entry, arg));
      merged[index] = mergeEntry(base, entry, place, arg, origins);
    } else {
      origins.copied(place, arg, entry);
      merged.push(entry);
    }
  }
  // An entry that is not known yet may be merged into any container, so all of them become unknown.
  return raw.some(isUnknown) ? merged.map((each) => (isData(each) ? { ...each, ...UNKNOWN_OBJECT } : each)) : merged;
}

/** Manifests often leave out a sidecar's name, as Serving gives it one. Such an entry must not replace the app's container. */
function* checkKeepsOwnContainer(own: Data, entry: Data, path: string): Problems {
  const differs = (field: string): boolean =>
    Boolean(own[field] && entry[field]) && own[field] !== entry[field] && !hasUnknown([own[field], entry[field]]);
  if (differs("image")) {
    const cause = "this has an image and no name, so it would replace the app's own image";
    yield problem("replaced-container", {
      path,
      cause,
      fix: "To make it a sidecar, give it a name, or move it to sidecars.",
    });
  }
  if (differs("name")) {
    const cause = "this has no image, so it would be merged into the app's own container, which has another name";
    yield problem("replaced-container", { path, cause, fix: "To make it a sidecar, give it an image." });
  }
}

/** Merges a pod or a container. `place` is its path in the rendered object, and `arg` the path of `raw` in the args. */
function mergeEntry(typed: Data, raw: Data, place: string, arg: string, origins: Origins): Data {
  const joined = Object.keys(MERGE_KEYS).filter((list) => Array.isArray(typed[list]) && Array.isArray(raw[list]));
  origins.copied(place, arg, { ...raw, ...Object.fromEntries(joined.map((list) => [list, undefined])) });
  // Serving allows one port. A raw port is merged into the rendered port, so `ports: [{ name: "h2c" }]` keeps the number.
  const merged = overlay(typed, raw, (own, over, key) =>
    key === "ports" ? over.map((port) => overlay(own[0], port)) : over,
  );
  for (const list of joined) {
    const own = typed[list] as unknown[];
    const over = raw[list] as unknown[];
    const key = String(MERGE_KEYS[list]);
    const isReplaced = (entry: unknown): boolean => over.some((other) => at(other, key) === at(entry, key));
    const kept = own.filter((entry) => !isReplaced(entry));
    const args = [
      ...kept.map((entry) => origins.argAt(pathTo(place, list, own.indexOf(entry)))),
      ...over.map((_, index) => pathTo(arg, list, index)),
    ];
    merged[list] = [...kept, ...over];
    for (const [index, entry] of [...kept, ...over].entries()) {
      if (entry !== own[index]) origins.copied(pathTo(place, list, index), String(args[index]), entry);
    }
  }
  return merged;
}

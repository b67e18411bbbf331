// Finds the args that have no effect, as a raw field is merged over them: `scale: { min: 1 }` beside a `min-scale` of "2" in
// `podAnnotations`. It renders the application once more without the raw fields, and compares the two objects.
import { at, isData, sameData } from "../../core/data";
import { type Problem, problem } from "../../core/problems";
import { pathTo } from "../../core/text";
import { hasUnknown, isUnknown } from "../../core/unknown";
import type { AppToValidate, Kind } from "../shared/kind";
import { Origins } from "../shared/origins";

const RAW_ARGS = ["spec", "labels", "annotations", "podAnnotations"];

/** `origins` are those of `main`. No message has a value, as either may be a secret. */
export function checkOverriddenArgs(kind: Kind, { settings, main, facts }: AppToValidate, origins: Origins): Problem[] {
  if (RAW_ARGS.every((arg) => at(settings, arg) === undefined)) return [];
  const typedArgs = Object.fromEntries(Object.entries(settings).filter(([arg]) => !RAW_ARGS.includes(arg)));
  const typedOrigins = new Origins();
  const { labels, annotations, spec } = kind.render(typedArgs, facts, typedOrigins);
  const winners = new Map<string, string>();
  for (const [typedPath, path] of differences({ metadata: { labels, annotations }, spec }, main, "", "")) {
    const arg = typedOrigins.argAt(typedPath);
    const winner = origins.argAt(path);
    const isRaw = RAW_ARGS.some((raw) => winner.startsWith(`${raw}.`) || winner.startsWith(`${raw}[`));
    // A default of ours, such as a container's name, is there to be overridden.
    if (isRaw && arg !== "name" && hasValueAt(typedArgs, "", arg)) winners.set(arg, winner);
  }
  return [...winners].map(([path, winner]) =>
    problem("overridden-arg", { path, cause: `${winner} has another value, and wins`, fix: "Keep one of the two." }),
  );
}

/** The values of `typed` that `merged` has otherwise, each by its path in the one and in the other. */
function differences(typed: unknown, merged: unknown, from: string, to: string): [string, string][] {
  if (typed === undefined || merged === undefined || isUnknown(typed) || isUnknown(merged)) return [];
  if (isData(typed) && isData(merged))
    return Object.keys(typed).flatMap((key) =>
      differences(typed[key], merged[key], pathTo(from, key), pathTo(to, key)),
    );
  if (Array.isArray(typed) && Array.isArray(merged) && /\.(env|containers|initContainers|ports)$/.test(from))
    return typed.flatMap((entry, index) => {
      // A variable may move within its list.
      const place = from.endsWith(".env") ? merged.findIndex((each) => at(each, "name") === at(entry, "name")) : index;
      return differences(entry, merged[place], pathTo(from, index), pathTo(to, place));
    });
  const isJoined = /\.(volumes|volumeMounts)$/.test(from);
  return isJoined || hasUnknown([typed, merged]) || sameData(typed, merged) ? [] : [[from, to]];
}

/** Whether the user has given the arg at `path`, and it is no object in which only other fields may be set. */
function hasValueAt(value: unknown, place: string, path: string): boolean {
  if (place === path) return value !== undefined && !isData(value);
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(isData(value) ? value : {});
  return path.startsWith(place) && entries.some(([key, inner]) => hasValueAt(inner, pathTo(place, key), path));
}

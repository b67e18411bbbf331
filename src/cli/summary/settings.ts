// One line for each changed setting, with nothing in it that may be a credential.
import { mayBeCredential } from "../../core/credentials";
import { type Data, isData, mapValues, sameData } from "../../core/data";
import { ANNOTATIONS } from "../../core/ownership";
import { counted, pathTo, quote } from "../../core/text";
import { type Difference, specDifferences } from "../../stack/model/differences";
import type { Spec } from "../../stack/model/spec";
import type { Child } from "./children";
import { code, type Entry, item } from "./markdown";
import { at, COMPUTED, holds, isHidden, isSecret, NEW_SECRET, SECRET } from "./preview";

/** The paths start at the data's own keys. Either side may be a secret or a computed value, in part or whole. */
export function differencesOf(before: unknown = {}, after: unknown = {}): Difference[] {
  const whole = (path: string, from: unknown, to: unknown): Difference[] =>
    sameData(from, to) ? [] : [{ path, from, to }];
  if (!isData(before) || !isData(after)) return whole("spec", before, after);
  const fields = Object.keys({ ...before, ...after });
  const hidden = fields.filter((field) => isHidden(before[field]) || isHidden(after[field]));
  const readable = (data: Data): Spec =>
    mapValues(data, (value, field) => (hidden.includes(field) ? undefined : value));
  return [
    ...specDifferences(readable(before), readable(after)).map((found) => ({
      ...found,
      path: found.path.replace(/^spec\.?/, ""),
    })),
    ...hidden.flatMap((field) => whole(pathTo("", field), before[field], after[field])),
  ];
}

/** A difference, with the workload that it belongs to if it does. `field` is the rest of its path. */
export interface Setting extends Difference {
  workload?: { name: string; field: string };
}

/** A difference whose path starts inside a workload. */
export function inWorkload(name: string, difference: Difference): Setting {
  return { ...difference, path: `${pathTo("", name)}.${difference.path}`, workload: { name, field: difference.path } };
}

/** `fresh` is for a first install, where nothing was set before. */
export function settingEntries(settings: Setting[], fresh: boolean): Entry[] {
  const digests = settings.filter(isNewDigest);
  const entries = settings
    .filter((setting) => !isNewDigest(setting))
    .map(({ workload, ...difference }): Entry => {
      const line = (path: string): string =>
        `${code(path.replaceAll(COMPUTED, "(unknown)"))}: ${describeValues(difference, fresh)}`;
      return {
        ...item("setting", line(difference.path)),
        workload: workload && { name: workload.name, change: line(workload.field) },
      };
    });
  return digests.length > 0
    ? [...entries, item("setting", `New digests for ${counted(digests.length, "image")}`)]
    : entries;
}

/** With a mirror, every upgrade changes a dozen digests, so they are counted and not listed. */
function isNewDigest({ from, to }: Difference): boolean {
  const beforeDigest = (image: unknown): string | undefined => /^(\S+)@sha256:\w+$/.exec(String(image))?.[1];
  const before = beforeDigest(from);
  const after = beforeDigest(to);
  return before !== undefined && before === after;
}

function describeValues({ path, from, to }: Difference, fresh: boolean): string {
  // Neither side is shown if one is marked as a secret, because the unmarked side may be the same secret.
  if ([from, to].some((value) => holds(value, SECRET) || holds(value, NEW_SECRET))) {
    if (to === undefined) return "secret, removed";
    if (from === undefined) return "secret";
    return isSecret(from) && isSecret(to) ? "secret, changed" : "secret, may change";
  }
  const shown = (value: unknown): string => {
    if (value === undefined) return "unset";
    if (holds(value, COMPUTED)) return "unknown until the update";
    // The Operator's own Deployments say `env` where a custom resource says `envVars`.
    return mayBeCredential(path.replace(/\.env\b/, ".envVars"), value) ? "hidden" : code(quote(value));
  };
  // Where the new side is not known yet, the old one may be a whole list with env values in it, so it is left out.
  return fresh || (typeof from === "object" && holds(to, COMPUTED)) ? shown(to) : `${shown(from)} → ${shown(to)}`;
}

/** The labels and annotations that the user set on a child, under `path`. */
export function metadataDifferences({ before, after }: Child, path: string): Difference[] {
  const isOurs = (key: string): boolean =>
    key.startsWith("pulumi.com/") || Object.values<string>(ANNOTATIONS).includes(key);
  const usersOwn = (inputs: Data): Data =>
    mapValues(
      { labels: at(inputs, "metadata", "labels"), annotations: at(inputs, "metadata", "annotations") },
      (map) => (isData(map) ? Object.fromEntries(Object.entries(map).filter(([key]) => !isOurs(key))) : map),
    );
  return differencesOf(usersOwn(before), usersOwn(after)).map((found) => ({ ...found, path: `${path}.${found.path}` }));
}

// One thing that a reviewer should know of an application's change, and the ways to word it.
import { type Data, isData, sameData } from "../../core/data";
import { ANNOTATIONS } from "../../core/ownership";
import { listed } from "../../core/text";
import { code } from "./markdown";
import { at, type Change, COMPUTED, holds, isSecret, NEW_SECRET } from "./preview";

/** The riskiest first. */
export const RISKS = [
  "exposed",
  "cut-off",
  "all-traffic",
  "rerouted",
  "traffic",
  "revision",
  "image",
  "scale",
  "other",
  "new",
] as const;

export interface Fact {
  risk: (typeof RISKS)[number];
  /** In Markdown. */
  text: string;
}

const MOST_NAMED = 6;

/** What to call the text that the engine writes in a value's place. */
export function hiddenName(text: unknown): string | undefined {
  return text === NEW_SECRET
    ? "a new secret"
    : isSecret(text)
      ? "a secret"
      : text === COMPUTED
        ? "not known yet"
        : undefined;
}

export function shown(value: unknown): string {
  if (value === undefined) return "unset";
  return hiddenName(value) ?? (Array.isArray(value) ? value.map(shown).join(", ") : code(String(value)));
}

/**
 * A fact such as `image a → b`, or none where the value stays. If one side is a secret, neither is shown, as the other
 * may be the same secret.
 */
export function fromTo(risk: Fact["risk"], what: string, from: unknown, to: unknown): Fact[] {
  if (sameData(from, to)) return [];
  const text = [from, to].flat().some(isSecret) ? "secret, changed" : `${shown(from)} → ${shown(to)}`;
  return [{ risk, text: `${what} ${text}` }];
}

/** The keys whose values differ. Undefined where one side is hidden as a whole, so that they cannot be told. */
export function changedKeys(before: unknown = {}, after: unknown = {}): string[] | undefined {
  if (!isData(before) || !isData(after)) return sameData(before, after) ? [] : undefined;
  return Object.keys({ ...before, ...after }).filter((key) => !sameData(before[key], after[key]));
}

export function named(names: string[]): string {
  return listed([...new Set(names)].map(code), MOST_NAMED);
}

/**
 * The rest of a change, by the names of its fields alone, as their values may be credentials. The fields in `told` are
 * left out, as other facts cover them.
 */
export function otherFacts({ before, after }: Change, told: string[]): Fact[] {
  const inside = (...keys: string[]): string[] | undefined => changedKeys(at(before, ...keys), at(after, ...keys));
  const isOurs = (key: string): boolean =>
    key.startsWith("pulumi.com/") || Object.values<string>(ANNOTATIONS).includes(key);
  const body = (inputs: Data): Data => ({ ...inputs, metadata: undefined, spec: undefined });
  const ofMetadata = ["labels", "annotations"].filter(
    (field) => inside("metadata", field)?.some((key) => !isOurs(key) && !told.includes(key)) ?? true,
  );
  const fields = [...(inside("spec") ?? ["spec"]), ...(changedKeys(body(before), body(after)) ?? []), ...ofMetadata];
  const rest = fields.filter((field) => !told.includes(field));
  const verb = holds(after.spec, COMPUTED) ? "may change" : "changes";
  return rest.length > 0 ? [{ risk: "other", text: `${verb} ${named(rest)}` }] : [];
}

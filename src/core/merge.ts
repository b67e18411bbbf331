// The one deep merge, and its rules for lists.
import { isData } from "./data";
import { hasUnknown, isUnknown, UNKNOWN_OBJECT } from "./unknown";

/** Makes one list of two. `key` is the field that holds them, and `base` is empty where the earlier layer has no list. */
export type ListRule = (base: unknown[], over: unknown[], key: string) => unknown[];

const replaceList: ListRule = (_, over) => over;

/** Merges objects deeply. The later value wins, `undefined` changes nothing, and a list is replaced unless a rule says otherwise. */
export function overlay<T>(base: T | undefined, over: T | undefined, lists = replaceList, key = ""): T {
  if (over === undefined) return base as T;
  if (Array.isArray(over)) return lists(Array.isArray(base) ? base : [], over, key) as T;
  if (!isData(base) || !isData(over)) return over;
  const merged = new Map(Object.entries(base));
  for (const [name, value] of Object.entries(over)) merged.set(name, overlay(merged.get(name), value, lists, name));
  return Object.fromEntries(merged) as T;
}

/** What identifies an entry of a list that merges by name. */
export function entryName(entry: unknown): string | undefined {
  const name = isData(entry) ? (entry.name ?? entry.container ?? entry.URL) : undefined;
  return typeof name === "string" ? name : undefined;
}

/** Lists that the Operator applies whole, although their entries may have names. */
const REPLACED_LISTS = ["servers"];

/** Lists whose entries have fields that exclude each other, so that one entry replaces its namesake. */
const REPLACED_ENTRIES = ["envVars", "podDisruptionBudgets"];

const joinNamesakes: ListRule = (base, over, key) => {
  const entries = [...base, ...over];
  const hasNameless = entries.some((entry) => entryName(entry) === undefined && !isUnknown(entry));
  if (hasNameless || REPLACED_LISTS.includes(key)) return over;
  const byName = new Map<unknown, unknown>();
  for (const entry of entries) {
    const name = hasUnknown(entryName(entry)) ? entry : (entryName(entry) ?? UNKNOWN_OBJECT);
    byName.set(name, REPLACED_ENTRIES.includes(key) ? entry : overlay(byName.get(name), entry, joinNamesakes, key));
  }
  return [...byName.values()];
};

/**
 * Overlays several layers, and joins those entries of a list that share a name, as the Operator's overrides need. That does
 * not fit a pod, in which two mounts of one volume share a name.
 */
export function merge<T>(...layers: (T | undefined)[]): T {
  return layers.reduce<T | undefined>((base, over) => overlay(base, over, joinNamesakes), undefined) as T;
}

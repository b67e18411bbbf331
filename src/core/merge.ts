// Deep merging of plain data, with a choice of rules for lists.
import { isData } from "./data";
import { hasUnknown, isUnknown, UNKNOWN_OBJECT } from "./unknown";

/** Combines two lists. `key` is the name of their field, and `base` is empty if the earlier layer has no list there. */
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

/** The name of a list's entry, by which `merge` finds the matching entry of another layer. */
export function entryName(entry: unknown): string | undefined {
  const name = isData(entry) ? (entry.name ?? entry.container ?? entry.URL) : undefined;
  return typeof name === "string" ? name : undefined;
}

/** Lists that the Operator applies whole, although their entries may have names. */
const REPLACED_LISTS = ["servers"];

/**
 * Lists in which an entry replaces the earlier entry of its name, as the fields of the two may exclude each other:
 * `value` and `valueFrom`, or `minAvailable` and `maxUnavailable`.
 */
const REPLACED_ENTRIES = ["envVars", "podDisruptionBudgets"];

const mergeByName: ListRule = (base, over, key) => {
  const entries = [...base, ...over];
  const hasNameless = entries.some((entry) => entryName(entry) === undefined && !isUnknown(entry));
  if (hasNameless || REPLACED_LISTS.includes(key)) return over;
  const byName = new Map<unknown, unknown>();
  for (const entry of entries) {
    const name = hasUnknown(entryName(entry)) ? entry : (entryName(entry) ?? UNKNOWN_OBJECT);
    byName.set(name, REPLACED_ENTRIES.includes(key) ? entry : overlay(byName.get(name), entry, mergeByName, key));
  }
  return [...byName.values()];
};

/**
 * Merges several layers deeply, and also merges the entries of a list that have the same name, as the Operator's
 * overrides need. Do not use it for a pod, where two mounts of one volume have the same name and must stay apart.
 */
export function merge<T>(...layers: (T | undefined)[]): T {
  return layers.reduce<T | undefined>((base, over) => overlay(base, over, mergeByName), undefined) as T;
}

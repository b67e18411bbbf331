// Compares two specs of a KnativeServing or KnativeEventing, and shows the differences without their credentials.
import { mayBeCredential } from "../../core/credentials";
import { type Data, isData, sameData } from "../../core/data";
import { entryName } from "../../core/merge";
import { pathTo, quote } from "../../core/text";
import { hasUnknown, isUnknown, UNKNOWN } from "../../core/unknown";
import { canonicalSpec, type Spec } from "./spec";

const MOST_DIFFERENCES = 30;

const ZERO_VALUES: unknown[] = [false, "", 0];

export interface Difference {
  path: string;
  /** Undefined where that side lacks the setting. */
  from: unknown;
  to: unknown;
}

/** The settings in which two specs differ in meaning. What is not known yet counts as equal. */
export function specDifferences(from: Spec, to: Spec): Difference[] {
  const meaning = (spec: Spec): Spec => {
    const { workloads, services, ...rest } = canonicalSpec(spec);
    const setsSomething = (entry: object): boolean => Object.keys(entry).length > 1 || isUnknown(entry);
    return { ...rest, workloads: workloads?.filter(setsSomething), services: services?.filter(setsSomething) };
  };
  return differences(meaning(from), meaning(to), "spec");
}

function differences(from: unknown, to: unknown, path: string): Difference[] {
  if (isUnknown(to) || (Array.isArray(to) && to.some(isUnknown))) return [];
  const before = byKey(from);
  const after = byKey(to);
  if (before && after && (from !== undefined || to !== undefined)) {
    const keys = new Set([...before.keys(), ...after.keys()]);
    return [...keys].flatMap((key) => differences(before.get(key), after.get(key), pathTo(path, key)));
  }
  // Clients written in Go spell an absent field as its zero value. An empty config value is a setting.
  const blank = (value: unknown): boolean =>
    value === undefined ||
    (!path.startsWith("spec.config") && !path.endsWith(".replicas") && ZERO_VALUES.includes(value));
  if (sameData(from, to) || hasUnknown(to) || (blank(from) && blank(to))) return [];
  return [{ path, from, to }];
}

/** An object's fields, or a list's entries by their names. Undefined for a value that is compared as a whole. */
function byKey(value: unknown): Map<string, unknown> | undefined {
  if (value === undefined) return new Map();
  if (isData(value)) return new Map(Object.entries(value));
  if (!Array.isArray(value) || value.some((entry) => entryName(entry) === undefined)) return undefined;
  return new Map(value.map(namedEntry));
}

/**
 * A list entry's name and its other fields. For an entry that has only a name, such as a pull Secret, the name is the
 * value too.
 */
function namedEntry(entry: Data): [string, unknown] {
  const { name, container, URL, ...settings } = entry;
  const key = String(entryName(entry));
  // The path is shown in messages, and a URL may hold a credential.
  return [key.replace(/\/\/[^/]*@/, "//").replace(/\?.*/, ""), Object.keys(settings).length > 0 ? settings : key];
}

/** The paths at which a spec has an unknown value. Where a key is unknown, the path ends before that key. */
export function unknownPaths(spec: Spec): string[] {
  const paths = specDifferences(spec, {})
    .filter(({ path, from }) => hasUnknown([path, from]))
    .map(({ path }) => path.replace(new RegExp(`(\\.|\\[")[^.[]*${UNKNOWN}.*`, "s"), ""));
  return [...new Set(paths)];
}

function shownValue(path: string, value: unknown): string {
  if (value === undefined) return "(unset)";
  return mayBeCredential(path, value) ? "(hidden)" : quote(value);
}

export function describeDifferences(differences: Difference[]): string {
  const more = differences.length - MOST_DIFFERENCES;
  const lines = differences
    .slice(0, MOST_DIFFERENCES)
    .map(({ path, from, to }) => `${path}: ${shownValue(path, from)} -> ${shownValue(path, to)}`);
  return [...lines, ...(more > 0 ? [`and ${more} more`] : [])].join("\n");
}

// Operations on plain JSON data.
import { isUnknown } from "./unknown";

export type Data = Record<string, unknown>;

export function isData(value: unknown): value is Data {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The objects in a list of raw data of any shape. */
export function entriesOf(value: unknown): Data[] {
  return Array.isArray(value) ? value.filter(isData) : [];
}

export function mapValues<From, To>(
  object: Record<string, From> | undefined,
  convert: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(object ?? {}).map(([key, value]) => [key, convert(value, key)]));
}

/** The entries of a map whose keys are known. */
export function knownEntries<T>(object: Record<string, T> | undefined): [string, T][] {
  return Object.entries(object ?? {}).filter(([key, value]) => !isUnknown(key) && value !== undefined);
}

/** Sorts keys and drops what is absent or empty, so that equal settings give equal bytes. */
export function tidy<T>(value: T): T {
  if (Array.isArray(value)) return value.map(tidy) as T;
  if (!isData(value)) return value;
  const entries = Object.keys(value)
    .sort()
    .map((key): [string, unknown] => [key, tidy(value[key])])
    .filter(([key, inner]) => inner !== undefined && (!isEmpty(inner) || MEANINGFUL_WHEN_EMPTY.includes(key)));
  return Object.fromEntries(entries) as T;
}

/**
 * An empty selector selects everything; an empty affinity removes the shipped one; an empty ingress is none. The others say
 * which kind of volume or probe it is.
 */
const MEANINGFUL_WHEN_EMPTY = [
  "labelSelector",
  "namespaceSelector",
  "affinity",
  "ingress",
  "emptyDir",
  "httpGet",
  "tcpSocket",
  "grpc",
];

function isEmpty(value: unknown): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length === 0;
}

export function sameData(a: unknown, b: unknown): boolean {
  return JSON.stringify(tidy({ value: a })) === JSON.stringify(tidy({ value: b }));
}

/** Whether all that `part` sets has the same value in `whole`. */
export function isPartOf(part: unknown, whole: unknown): boolean {
  if (!isData(part)) return part === undefined || sameData(part, whole);
  return Object.entries(part).every(([key, value]) => isPartOf(value, at(whole, key)));
}

export function pick<T extends object, Key extends keyof T>(object: T, keys: readonly Key[]): Pick<T, Key> {
  return Object.fromEntries(Object.entries(object).filter(([key]) => keys.includes(key as Key))) as Pick<T, Key>;
}

/** The items that have the same key, in the order in which each key first occurs. */
export function groupsOf<T>(items: T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const groups = new Map<unknown, [T, ...T[]]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups.values()];
}

/** A map's entries, sorted so that the order in which the user wrote them changes no rendered byte. */
export function sortedEntries<T>(object: Record<string, T> = {}): [string, T][] {
  return Object.entries(object).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Empty for a text that is no JSON object. */
export function jsonObject(text: string): Data {
  try {
    const record: unknown = JSON.parse(text);
    return isData(record) ? record : {};
  } catch {
    return {};
  }
}

/** The value at a path in raw data of any shape. */
export function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isData(inner) ? inner[key] : undefined), value);
}

/** An object that has the value at a path, and nothing else. */
export function nested(keys: string[], value: unknown): Data {
  return keys.reduceRight((inner, key) => ({ [key]: inner }), value) as Data;
}

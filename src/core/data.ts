// Operations on plain JSON data.
import { isUnknown } from "./unknown";

export type Data = Record<string, unknown>;

export function isData(value: unknown): value is Data {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The entries of a list that are objects. Empty if the value is not a list. */
export function entriesOf(value: unknown): Data[] {
  return Array.isArray(value) ? value.filter(isData) : [];
}

export function mapValues<From, To>(
  object: Record<string, From> | undefined,
  convert: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(object ?? {}).map(([key, value]) => [key, convert(value, key)]));
}

/** The entries of a map, without those whose key is unknown or whose value is undefined. */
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
 * The fields that `tidy` keeps even when they are empty. An empty selector selects everything, an empty `affinity`
 * removes the one that Knative ships, and an empty `ingress` means no ingress. The other fields say which kind a volume
 * or a probe is, as in `emptyDir: {}`.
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

/** Whether two values are equal, apart from the order of keys and from what `tidy` drops. */
export function sameData(a: unknown, b: unknown): boolean {
  return JSON.stringify(tidy({ value: a })) === JSON.stringify(tidy({ value: b }));
}

/**
 * Whether every field that `part` sets has the same value in `whole`. For example, `{ a: 1 }` is part of `{ a: 1, b: 2
 * }`.
 */
export function isPartOf(part: unknown, whole: unknown): boolean {
  if (!isData(part)) return part === undefined || sameData(part, whole);
  return Object.entries(part).every(([key, value]) => isPartOf(value, at(whole, key)));
}

export function pick<T extends object, Key extends keyof T>(object: T, keys: readonly Key[]): Pick<T, Key> {
  return Object.fromEntries(Object.entries(object).filter(([key]) => keys.includes(key as Key))) as Pick<T, Key>;
}

/** Groups the items by a key. The groups are in the order in which each key first occurs. */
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

/** Parses a JSON object. Any other text gives an empty object. */
export function jsonObject(text: string): Data {
  try {
    const record: unknown = JSON.parse(text);
    return isData(record) ? record : {};
  } catch {
    return {};
  }
}

/** `value.a.b` for the keys `a` and `b`, or undefined where that path does not exist. For data that has no type. */
export function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isData(inner) ? inner[key] : undefined), value);
}

/** Builds `{ a: { b: value } }` from the keys `a` and `b`. */
export function nested(keys: string[], value: unknown): Data {
  return keys.reduceRight((inner, key) => ({ [key]: inner }), value) as Data;
}

/** A copy of `value` with `replacement` at the keys. Anything on the way that is not an object stays, so that it is refused later. */
export function replacedAt(value: unknown, [key, ...rest]: string[], replacement: unknown): unknown {
  if (key === undefined) return replacement;
  if (value !== undefined && !isData(value)) return value;
  return { ...value, [key]: replacedAt(at(value, key), rest, replacement) };
}

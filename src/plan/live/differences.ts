import { hasUnknown, isUnknown } from "../../args/unknown";
import { entryName, isData, sameData } from "../data";
import { pathTo, quote } from "../problems";
import { canonicalSpec, type Spec } from "../spec";

export interface Difference {
  path: string;
  /** Undefined where that side lacks the setting. */
  from: unknown;
  to: unknown;
}

/** The settings in which two specs differ in meaning. What is not known yet counts as equal. */
export function specDifferences(from: Spec, to: Spec): Difference[] {
  return differences(canonicalSpec(from), canonicalSpec(to), "spec");
}

function differences(from: unknown, to: unknown, path: string): Difference[] {
  if (isUnknown(to) || (Array.isArray(to) && to.some(isUnknown))) return [];
  const [before, after] = [byKey(from), byKey(to)];
  if (before && after && (from !== undefined || to !== undefined)) {
    const keys = new Set([...before.keys(), ...after.keys()]);
    const inner = [...keys].flatMap((key) => differences(before.get(key), after.get(key), pathTo(path, key)));
    return inner.filter((found) => !(Array.isArray(from ?? to) && /\.(name|container)$/.test(found.path)));
  }
  // Clients written in Go spell an absent field as its zero value. An empty config value is a setting.
  const blank = (value: unknown): boolean =>
    value === undefined ||
    (!path.startsWith("spec.config") && !path.endsWith(".replicas") && [false, "", 0].includes(value as never));
  if (sameData(from, to) || hasUnknown(to) || (blank(from) && blank(to))) return [];
  return [{ path, from, to }];
}

/** An object's fields or a list's named entries; undefined for what is compared whole. */
function byKey(value: unknown): Map<string, unknown> | undefined {
  if (value === undefined) return new Map();
  if (isData(value)) return new Map(Object.entries(value));
  if (!Array.isArray(value) || value.some((entry) => entryName(entry) === undefined)) return undefined;
  return new Map(value.map((entry) => [String(entryName(entry)), entry]));
}

/** A live value may be a credential that no program marked as secret. */
export function shownValue(path: string, value: unknown): string {
  const sensitive = /envVars|secret|passw|token|credential|auth/i.test(path) || /\/\/[^/]*@/.test(String(value));
  return value !== undefined && sensitive ? "(hidden)" : value === undefined ? "(unset)" : quote(value);
}

export function describeDifference({ path, from, to }: Difference): string {
  return `${path}: ${shownValue(path, from)} -> ${shownValue(path, to)}`;
}

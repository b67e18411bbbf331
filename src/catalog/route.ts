// The way between two versions of Knative. Small and free of dependencies: the command loads it alone.
import { bundledVersions, minorNumber, nearestPatch, newestMatch, OLDER_MINORS_BUNDLED } from "./releases";
import type { Part } from "./types";

/** The minors strictly between two versions, in the order of travel. */
function minorsBetween(from: string, to: string): string[] {
  const distance = minorNumber(to) - minorNumber(from);
  const count = Math.max(0, Math.abs(distance) - 1);
  return Array.from({ length: count }, (_, index) => `1.${minorNumber(from) + Math.sign(distance) * (index + 1)}`);
}

/** The newest patch of each minor on the way, or the bare minor where the catalog lacks the Operator's minor. */
export function versionsBetween(operator: string | undefined, part: Part, from: string, to: string): string[] {
  return minorsBetween(from, to).map(
    (minor) => newestMatch(bundledVersions(nearestPatch(operator ?? "") ?? "", part), minor) ?? minor,
  );
}

export function bundlesMinor(operator: string, version: string): boolean {
  const behind = minorNumber(operator) - minorNumber(version);
  return behind >= 0 && behind <= OLDER_MINORS_BUNDLED;
}

/** One `pulumi up` of an upgrade or rollback that needs several: the minors to ask for. */
export interface Leg {
  operator: string;
  knative: string;
}

/**
 * The updates that take Knative from one minor to another. Each leg's Operator bundles where the leg
 * starts and where it ends, so that it can remove what the start leaves behind.
 */
export function legsBetween(from: string, to: string): Leg[] {
  const legs: Leg[] = [];
  const target = minorNumber(to);
  for (let at = minorNumber(from); at !== target;) {
    const next = at + Math.sign(target - at) * Math.min(Math.abs(target - at), OLDER_MINORS_BUNDLED);
    legs.push({ operator: `1.${Math.max(at, next)}`, knative: `1.${next}` });
    at = next;
  }
  return legs;
}

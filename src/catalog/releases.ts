// The Operator releases that the catalog has, and arithmetic on Knative's versions.
import data from "./data/releases.json";
import type { Part, ReleaseRecord } from "./types";

const releases: Record<string, ReleaseRecord> = data;

/** Every Operator release in the catalog, oldest first. */
export const OPERATOR_VERSIONS: readonly string[] = Object.keys(releases);

export const NEWEST_OPERATOR = String(OPERATOR_VERSIONS.at(-1));

/** Every minor of Knative that one of those releases bundles, oldest first. */
export const CATALOG_MINORS = [
  ...new Set(OPERATOR_VERSIONS.flatMap((each) => bundledVersions(each, "serving").map(minorOf))),
];

/** An Operator bundles its own minor and this many before it. */
export const OLDER_MINORS_BUNDLED = 3;

export function releaseRecord(operator: string): ReleaseRecord | undefined {
  return releases[operator];
}

/** The release itself where the catalog has it, else the newest patch of its minor. A patch changes no name or field. */
export function nearestPatch(operator: string): string | undefined {
  return newestMatch(OPERATOR_VERSIONS, operator) ?? newestMatch(OPERATOR_VERSIONS, minorOf(operator));
}

/** The minimum Kubernetes that Knative has announced for minors whose Operator the catalog lacks. */
const ANNOUNCED_MIN_KUBERNETES: [minor: string, kubernetes: string][] = [["1.24", "1.35.0"]];

/** The oldest Kubernetes that a Knative runs on. The minimum never falls, so a minor that the catalog lacks gets the last known one. */
export function minimumKubernetes(version: string): string | undefined {
  const known = [
    ...OPERATOR_VERSIONS.map((operator) => [operator, releases[operator]?.minKubernetes] as const),
    ...ANNOUNCED_MIN_KUBERNETES,
  ];
  return known.findLast(([since]) => minorNumber(since) <= minorNumber(version))?.[1];
}

/** The versions of Serving or Eventing that an Operator bundles, oldest first. Empty for a release that the catalog lacks. */
export function bundledVersions(operator: string, part: Part): string[] {
  return Object.keys(releases[operator]?.[part] ?? {});
}

/** `1.22` for `1.22.3`. */
export function minorOf(version: string): string {
  return version.split(".", 2).join(".");
}

/** `22` for `1.22.3`. Every supported release has major 1. */
export function minorNumber(version: string): number {
  return Number(version.split(".")[1]);
}

export function isExact(version: string): boolean {
  return version !== minorOf(version);
}

/** Picks from a list, oldest first: an exact version as it is, or the newest patch of a minor. */
export function newestMatch(versions: readonly string[], wanted: string): string | undefined {
  return versions.findLast((version) => version === wanted || minorOf(version) === wanted);
}

/** Before this minor, the keys for metrics and traces had other names, and were watched. */
export const FIRST_WITH_OPENTELEMETRY = 19;

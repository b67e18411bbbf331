// `versions`: look-ups in the catalog. It imports only what is light, to start at once.
import {
  bundledVersions,
  minorOf,
  NEWEST_OPERATOR,
  newestMatch,
  OPERATOR_VERSIONS,
  releaseRecord,
} from "../catalog/releases";
import { legsBetween, versionsBetween } from "../catalog/route";
import { PARTS } from "../catalog/types";
import { UserError } from "../core/problems";
import { quote } from "../core/text";
import { type Format, print, table } from "./output";

interface Release {
  operator: string;
  minKubernetes: string;
  serving: string[];
  eventing: string[];
}

/** One `pulumi up`, with the versions that it takes Serving and Eventing through. */
interface Update extends Release {
  version: string;
}

export async function runVersions(
  first: string | undefined,
  second: string | undefined,
  { output, all }: { output: Format; all?: boolean },
): Promise<void> {
  if (first !== undefined && second !== undefined) {
    const updates = updatesBetween(knownKnative(first), knownKnative(second));
    return print(output, updates, () => [pathTable(updates) || "Both are of one minor: there is no step between."]);
  }
  if (first !== undefined) {
    const release = releaseOf(knownOperator(first));
    return print(output, release, () => [releaseTable([release], (versions) => versions.join(" "))]);
  }
  const newest = (operator: string): boolean => newestMatch(OPERATOR_VERSIONS, minorOf(operator)) === operator;
  const releases = OPERATOR_VERSIONS.filter((operator) => all || newest(operator))
    .reverse()
    .map(releaseOf);
  return print(output, releases, () => [releaseTable(releases, (versions) => `${versions[0]} to ${versions.at(-1)}`)]);
}

function bare(version: string): string {
  return version.replace(/^(knative-)?v/, "");
}

function knownOperator(wanted: string): string {
  const operator = newestMatch(OPERATOR_VERSIONS, bare(wanted));
  if (operator) return operator;
  throw new UserError({
    cause: `the catalog has no Operator ${quote(wanted)}`,
    fix: '"knative-stack versions --all" lists them.',
  });
}

/** A version as it was typed, without its prefix. Refused where no Operator bundles its minor. */
export function knownKnative(wanted: string): string {
  const version = bare(wanted);
  const bundled = OPERATOR_VERSIONS.flatMap((operator) => bundledVersions(operator, "serving"));
  if (/^1\.\d+(\.\d+)?$/.test(version) && newestMatch(bundled, minorOf(version))) return version;
  const range = `${minorOf(String(bundled[0]))} to ${minorOf(NEWEST_OPERATOR)}`;
  throw new UserError({ cause: `the catalog has no Knative ${quote(wanted)}`, fix: `Use a version from ${range}.` });
}

function releaseOf(operator: string): Release {
  return {
    operator,
    minKubernetes: minorOf(releaseRecord(operator)?.minKubernetes ?? ""),
    serving: bundledVersions(operator, "serving"),
    eventing: bundledVersions(operator, "eventing"),
  };
}

/**
 * The newest Operator of a minor. A minor that is older than every Operator in the catalog gets the oldest Operator's
 * minor.
 */
export function operatorOfMinor(minor: string): string {
  return newestMatch(OPERATOR_VERSIONS, minor) ?? operatorOfMinor(minorOf(String(OPERATOR_VERSIONS[0])));
}

function updatesBetween(from: string, to: string): Update[] {
  return legsBetween(from, to).map((leg, index, legs) => {
    const operator = operatorOfMinor(leg.operator);
    const [serving = [], eventing = []] = PARTS.map((part) => [
      ...versionsBetween(operator, part, legs[index - 1]?.knative ?? from, leg.knative),
      newestMatch(bundledVersions(operator, part), leg.knative) ?? leg.knative,
    ]);
    return { version: leg.knative, ...releaseOf(operator), serving, eventing };
  });
}

function releaseTable(releases: Release[], shown: (versions: string[]) => string): string {
  return table(
    ["OPERATOR", "MIN KUBERNETES", "SERVING", "EVENTING"],
    releases.map((each) => [each.operator, each.minKubernetes, shown(each.serving), shown(each.eventing)]),
  );
}

function pathTable(updates: Update[]): string {
  return table(
    ["UPDATE", "VERSION", "OPERATOR", "MIN KUBERNETES", "SERVING STEPS", "EVENTING STEPS"],
    updates.map(({ version, operator, minKubernetes, serving, eventing }, index) => [
      String(index + 1),
      version,
      operator,
      minKubernetes,
      serving.join(" > "),
      eventing.join(" > "),
    ]),
  );
}

// Pins the version of each part from the args and the catalog.
import { patch } from "semver";
import {
  bundledVersions,
  isExact,
  minorNumber,
  minorOf,
  nearestPatch,
  NEWEST_OPERATOR,
  newestMatch,
  OPERATOR_VERSIONS,
  releaseRecord,
} from "../../catalog/releases";
import { bundlesMinor } from "../../catalog/route";
import { type Part, PARTS } from "../../catalog/types";
import { type Problem, problem } from "../../core/problems";
import { listed } from "../../core/text";
import type { Settings } from "../args/shape";
import { TITLES } from "../model/spec";
import { mirrors } from "./render/registry";

export interface Pinned {
  /** Exact where the catalog knows it. Undefined where someone else's Operator chooses. */
  version: string | undefined;
  /** Whether no arg names it, so that a newer release of this package could move it. */
  implicit: boolean;
  /** Whether its minor is newer than every one in the catalog. */
  unknownMinor?: boolean;
}

export function pinOperator(settings: Settings, problems: Problem[]): Pinned {
  const { version: shared, operator = {} } = settings;
  const named = operator.enabled === false ? operator.version : (operator.version ?? shared);
  const wanted = (operator.enabled !== false && operatorForNewPatch(settings, named)) || named;
  if (wanted === undefined)
    return { version: operator.enabled === false ? undefined : NEWEST_OPERATOR, implicit: true };
  const known = newestMatch(OPERATOR_VERSIONS, wanted);
  if (known) return { version: known, implicit: false };

  const path = operator.version ? "operator.version" : "version";
  const version = isExact(wanted) ? wanted : `${wanted}.0`;
  const oldest = minorOf(String(OPERATOR_VERSIONS[0]));
  if (minorNumber(wanted) < minorNumber(oldest)) {
    const fix = `Use ${oldest} to ${minorOf(NEWEST_OPERATOR)}. For an older Knative, also set operator.version: each Operator bundles the three minors before its own.`;
    problems.push(
      problem("version-not-bundled", { path, cause: `Operator ${wanted} is not supported`, fix, subject: wanted }),
    );
    return { version, implicit: false };
  }
  const nearest = nearestPatch(version);
  const consequence = nearest ? `it is checked as ${nearest} is` : "names and versions are not checked";
  const cause = `Operator ${version} is newer than this package's catalog, so ${consequence}`;
  const guessed =
    wanted === named
      ? ""
      : ` It was chosen for a newer patch of a part. If it does not bundle that, set operator.version to one that does.`;
  problems.push(
    problem("beyond-catalog", { path, cause, fix: `Update knative-stack to have it in the catalog.${guessed}` }),
  );
  return { version, implicit: named === undefined, unknownMinor: !nearest };
}

/**
 * The Operator for a part whose patch came out after the catalog, unless the args name an exact one. An Operator bundles the
 * patches that there were at its release, and their numbers mostly keep step with its own.
 */
function operatorForNewPatch(settings: Settings, named: string | undefined): string | undefined {
  const known = named && isExact(named) ? undefined : newestMatch(OPERATOR_VERSIONS, named ?? NEWEST_OPERATOR);
  if (!known) return undefined;
  const patches = PARTS.flatMap((part) => {
    const { version = "", enabled } = settings[part] ?? {};
    const newest = newestMatch(bundledVersions(known, part), minorOf(version));
    const isCatalogued = OPERATOR_VERSIONS.some((each) => bundledVersions(each, part).includes(version));
    if (enabled === false || !isExact(version) || !newest || isCatalogued || patch(version) < patch(newest)) return [];
    return Math.max(patch(known) + 1, minorOf(version) === minorOf(known) ? patch(version) : 0);
  });
  return patches.length > 0 ? `${minorOf(known)}.${Math.max(...patches)}` : undefined;
}

export function pinPart(settings: Settings, part: Part, operator: Pinned, problems: Problem[]): Pinned {
  const own = settings[part]?.version;
  const ours = settings.operator?.enabled !== false;
  const wanted = own ?? settings.version ?? (ours ? operator.version && minorOf(operator.version) : undefined);
  const implicit = ours && operator.implicit && (own ?? settings.version) === undefined;
  if (wanted === undefined || operator.version === undefined) return { version: wanted, implicit };

  // A new patch of the Operator may pick a new patch of a minor, and a mirror must know which images that takes.
  const source = mirrors(settings.registry) ? nearestPatch(operator.version) : undefined;
  const bundled = bundledVersions(source ?? operator.version, part);
  const version = newestMatch(bundled, wanted);
  const plausible = !releaseRecord(operator.version) && bundlesMinor(operator.version, wanted);
  if (version || plausible) return { version: version ?? wanted, implicit };

  const cause = `Operator ${operator.version} does not bundle ${TITLES[part]} ${wanted}`;
  const carrier = OPERATOR_VERSIONS.findLast((other) => newestMatch(bundledVersions(other, part), wanted));
  const fix = [
    bundled.length > 0 ? `It bundles ${listed(bundled, 40)}.` : "It bundles its own minor and the three before it.",
    carrier && `To keep ${wanted}, set operator.version to "${carrier}".`,
  ];
  const path = own ? `${part}.version` : "version";
  problems.push(problem("version-not-bundled", { path, cause, fix: fix.filter(Boolean).join(" "), subject: wanted }));
  return { version: wanted, implicit };
}

// Pins the version of each part from the args and the catalog.
import type { Settings } from "../args/shape";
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
} from "../catalog/releases";
import type { Part } from "../catalog/types";
import { listed, problem, type Problem } from "./problems";
import { mirrors } from "./render/registry";
import { bundlesMinor } from "./route";
import { TITLES } from "./spec";

export interface Pinned {
  /** Exact where the catalog knows it. Undefined where someone else's Operator chooses. */
  version: string | undefined;
  /** Whether no arg names it, so that a newer release of this package could move it. */
  implicit: boolean;
  problems: Problem[];
}

export function pinOperator({ version: shared, operator = {} }: Settings): Pinned {
  const wanted = operator.enabled === false ? operator.version : (operator.version ?? shared);
  const pinned = (version: string | undefined, ...problems: Problem[]): Pinned => ({
    version,
    implicit: wanted === undefined,
    problems,
  });
  if (wanted === undefined) return pinned(operator.enabled === false ? undefined : NEWEST_OPERATOR);
  const known = newestMatch(OPERATOR_VERSIONS, wanted);
  if (known) return pinned(known);

  const path = operator.version ? "operator.version" : "version";
  const version = isExact(wanted) ? wanted : `${wanted}.0`;
  const oldest = minorOf(String(OPERATOR_VERSIONS[0]));
  if (minorNumber(wanted) < minorNumber(oldest)) {
    const fix = `Use ${oldest} to ${minorOf(NEWEST_OPERATOR)}. For an older Knative, also set operator.version: each Operator bundles the three minors before its own.`;
    return pinned(version, problem("version-not-bundled", path, `Operator ${wanted} is not supported`, fix, wanted));
  }
  const patch = nearestPatch(version);
  const consequence = patch ? `it is checked as ${patch} is` : "names and versions are not checked";
  const cause = `Operator ${version} is newer than this package's catalog, so ${consequence}`;
  return pinned(version, problem("beyond-catalog", path, cause, "Update knative-stack to have it in the catalog."));
}

export function pinComponent(settings: Settings, part: Part, operator: Pinned): Pinned {
  const own = settings[part]?.version;
  const ours = settings.operator?.enabled !== false;
  const wanted = own ?? settings.version ?? (ours ? operator.version && minorOf(operator.version) : undefined);
  const implicit = ours && operator.implicit && (own ?? settings.version) === undefined;
  if (wanted === undefined || operator.version === undefined) return { version: wanted, implicit, problems: [] };

  // A new patch of the Operator may pick a new patch of a minor, and a mirror must know which images that takes.
  const source = mirrors(settings.registry) ? nearestPatch(operator.version) : undefined;
  const bundled = bundledVersions(source ?? operator.version, part);
  const version = newestMatch(bundled, wanted);
  const plausible = !releaseRecord(operator.version) && bundlesMinor(operator.version, wanted);
  if (version || plausible) return { version: version ?? wanted, implicit, problems: [] };

  const cause = `Operator ${operator.version} does not bundle ${TITLES[part]} ${wanted}`;
  const carrier = OPERATOR_VERSIONS.findLast((other) => newestMatch(bundledVersions(other, part), wanted));
  const fix = [
    bundled.length > 0 ? `It bundles ${listed(bundled, 40)}.` : "It bundles its own minor and the three before it.",
    carrier && `To keep ${wanted}, set operator.version to "${carrier}".`,
  ];
  const path = own ? `${part}.version` : "version";
  const refusal = problem("version-not-bundled", path, cause, fix.filter(Boolean).join(" "), wanted);
  return { version: wanted, implicit, problems: [refusal] };
}

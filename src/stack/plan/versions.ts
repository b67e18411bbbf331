// Pins the version of each part from the args and the catalog.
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
import type { Part } from "../../catalog/types";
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

export function pinOperator({ version: shared, operator = {} }: Settings, problems: Problem[]): Pinned {
  const wanted = operator.enabled === false ? operator.version : (operator.version ?? shared);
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
  const patch = nearestPatch(version);
  const consequence = patch ? `it is checked as ${patch} is` : "names and versions are not checked";
  const cause = `Operator ${version} is newer than this package's catalog, so ${consequence}`;
  problems.push(problem("beyond-catalog", { path, cause, fix: "Update knative-stack to have it in the catalog." }));
  return { version, implicit: false, unknownMinor: !patch };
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

// The traffic of a Service whose program names no revision. It follows from `canary` and from what the Service serves now.
import { type Data, entriesOf, tidy } from "../../core/data";
import { isOurField } from "../../core/managed-fields";
import { ANNOTATIONS } from "../../core/ownership";
import { checkRequired, problem, type Problem, type Problems } from "../../core/problems";
import { isUnknown, type Unknown, UNKNOWN } from "../../core/unknown";
import { hasCondition } from "../../kube/objects";
import type { AppObject } from "../shared/app";
import type { LiveApp } from "../shared/readiness";
import type { ServiceSettings } from "./args";
import { nextRevision, outlineOf } from "./template";

type Canary = NonNullable<ServiceSettings["canary"]>;

/** The object with its traffic, where that is not simply all to the newest revision. */
export function withCanaryTraffic(
  own: AppObject,
  canary: Canary | undefined,
  { makesRevision, isStableUnknown }: { makesRevision: boolean | undefined; isStableUnknown: boolean },
): AppObject {
  if (own.spec.traffic !== undefined || isUnknown(own.spec)) return own;
  const traffic = canary && (isUnknown(canary) || isStableUnknown) ? UNKNOWN : trafficOf(own, canary, makesRevision);
  if (!traffic) return own;
  const annotations = { ...own.metadata.annotations, [ANNOTATIONS.template]: outlineOf(own.spec.template) };
  return { ...own, metadata: { ...own.metadata, annotations }, spec: { ...own.spec, traffic } };
}

function trafficOf(
  own: AppObject,
  canary: Canary | undefined,
  changes: boolean | undefined,
): Data[] | Unknown | undefined {
  const { live } = own;
  const { percent = 100, tag } = canary ?? {};
  const stable = live && stableRevision(live);
  const toLatest = canary && [tidy({ latestRevision: true, percent: 100, tag })];
  // A split that another tool has made is left to it.
  const endsOurSplit = live && isSplit(live) && (isStamped(live) || isOurField(live.metadata, ["spec", "traffic"]));
  if (!live || !stable || !(canary || endsOurSplit)) return toLatest;
  // A first revision has none before it, so it keeps all requests until there is a second.
  if (canary && isStamped(live) && !isSplit(live) && !changes) return changes === undefined ? UNKNOWN : toLatest;
  if (isUnknown(percent)) return UNKNOWN;

  const newest = newestTarget(own, live, percent, changes);
  if (newest === UNKNOWN) return UNKNOWN;
  if (!canary) return newest.latestRevision ? undefined : [{ ...newest, percent }];
  const rest = { latestRevision: false, revisionName: stable, percent: 100 - percent };
  // Serving changes no route while one of its targets is not ready, so a canary that has failed must not stay in it.
  const hasFailed = changes === false && hasCondition(live.status, "ConfigurationsReady", "False");
  return percent === 0 && (!tag || hasFailed) ? [rest] : [rest, tidy({ ...newest, percent, tag })];
}

/**
 * To Serving, "latest" is the newest revision that is ready. While a new one starts, that is the one before, which may be
 * a canary that this very edit takes back. Where that one would gain requests, the new one is named, and Serving leaves the
 * route as it is until it is ready. The name then stays until the template changes, so that the next preview is empty.
 */
function newestTarget(own: AppObject, live: LiveApp, percent: number, changes: boolean | undefined): Data | Unknown {
  const { latestCreatedRevisionName: created, latestReadyRevisionName: ready, traffic = [] } = live.status ?? {};
  const served = traffic.filter(({ revisionName }) => revisionName === ready);
  const wouldGain = percent > served.reduce((sum, target) => sum + (target.percent ?? 0), 0);
  const last = entriesOf(live.spec?.traffic).at(-1);
  const isNamed = isStamped(live) && last?.revisionName === created && last?.percent === percent;
  if (changes === undefined && (wouldGain || isNamed)) return UNKNOWN;
  const revisionName = changes
    ? wouldGain && nextRevision(own, live)
    : (isNamed || (wouldGain && created !== ready)) && created;
  return revisionName ? { latestRevision: false, revisionName } : { latestRevision: true };
}

/** Whether the Service's traffic was made here, and not written in the program. */
export function isStamped({ metadata }: LiveApp): boolean {
  return metadata.annotations?.[ANNOTATIONS.template] !== undefined;
}

function isSplit({ spec }: LiveApp): boolean {
  return entriesOf(spec?.traffic).some(({ revisionName }) => revisionName);
}

/** The revision that served before the canary. It goes by the status, which a revision that never started does not reach. */
export function stableRevision(live: LiveApp): string | undefined {
  const targets = live.status?.traffic ?? [];
  // Ours has the stable one first. Of any other split, a revision that is only tagged is none.
  const byShare = targets.toSorted((a, b) => (b.percent ?? 0) - (a.percent ?? 0));
  const named = (isStamped(live) ? targets : byShare).find(
    ({ latestRevision, percent, tag }) => !latestRevision && (percent || !tag),
  );
  return (named ?? byShare[0])?.revisionName;
}

export function* checkCanary({ canary, traffic, spec }: ServiceSettings, found: Problem[]): Problems {
  if (!canary || isUnknown(canary)) return;
  yield* checkRequired("canary.percent", canary.percent, "Set the newest revision's share, from 0 to 100.", found);
  if ([traffic, spec?.traffic].some((given) => entriesOf(given).some((target) => !isUnknown(target)))) {
    const cause = "this splits the requests, and so does traffic";
    yield problem("traffic-split", { path: "canary", cause, fix: "Keep one of the two." });
  }
}

export function* checkCanaryWithoutCluster({ canary }: ServiceSettings): Problems {
  if (!canary || isUnknown(canary)) return;
  const cause = "the cluster is not read, so the revision that serves now is not known";
  yield problem("traffic-split", { path: "canary", cause, fix: "Let the update read the cluster, or use traffic." });
}

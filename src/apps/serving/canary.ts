// Plans `spec.traffic` for a Service whose program has no `traffic`, from the arg `canary` and from what the Service serves now.
//
// A release of the Service `hello`, with one update in each line:
//
//   The program has                 New revision   spec.traffic
//   image v1                        hello-00001    none, so all requests go to "latest"
//   image v2, canary: 10 percent    hello-00002    90 to hello-00001, 10 to "latest"
//   image v2, canary: 60 percent                   40 to hello-00001, 60 to "latest"
//
// The release then ends in one of three ways:
//
//   image v2, no canary (promote)                  none, so all requests go to "latest"
//   image v2, canary: 0 (abort)                    100 to hello-00001
//   image v1, no canary (revert)    hello-00003    100 to hello-00003; `newestTarget` says why that is not "latest"
//
// hello-00001 is the stable revision: it served before the canary, and keeps the requests that the canary does not get.
// The program never names it, and Pulumi's state does not record it. Each update reads it from the Service's status.
import { entriesOf, tidy } from "../../core/data";
import { ANNOTATIONS } from "../../core/ownership";
import { problem, type Problem, type Problems } from "../../core/problems";
import { isUnknown, type Unknown, UNKNOWN } from "../../core/unknown";
import { hasCondition } from "../../kube/objects";
import { isBound } from "../pod/binding";
import type { ServiceSpec, TrafficTarget } from "../shared/specs";
import type { ServiceSettings } from "./args";
import { isHeld, lastWritten } from "./held";
import { type Canary, checkCanarySteps } from "./release/args";
import { digestOfFields, type MakesRevision, nextRevisionName } from "./template";
import type { LiveService, Service } from "./types";

/** Undefined stands for no `spec.traffic`, with which Serving sends all requests to "latest". */
type PlannedTraffic = TrafficTarget[] | Unknown | undefined;

interface Update {
  makesRevision: MakesRevision;
  /** Whether the Service may have a stable revision that cannot be looked up, as the cluster is not read. */
  isStableUnknown: boolean;
}

/**
 * Adds the planned traffic to the Service, and with it the template annotation. The next update learns from that
 * annotation that the traffic was planned here, and whether a field has been removed from the template since.
 */
export function withCanaryTraffic(service: Service, canary: Canary | undefined, update: Update): Service {
  const { metadata, spec } = service;
  const mayHaveOwnTraffic = spec.traffic !== undefined || isUnknown(spec);
  const traffic = mayHaveOwnTraffic ? undefined : planTraffic(service, canary, update);
  if (!traffic) return service;
  const annotations = { ...metadata.annotations, [ANNOTATIONS.template]: digestOfFields(spec.template) };
  // `ServiceSpec` has no type for a list that is unknown as a whole. Its readers allow for one by using `targetsOf`.
  return { ...service, metadata: { ...metadata, annotations }, spec: { ...spec, traffic } as ServiceSpec };
}

export function planTraffic(service: Service, canary: Canary | undefined, update: Update): PlannedTraffic {
  if (canary && isUnknown(canary)) return UNKNOWN;
  if (canary?.steps) {
    // This is the traffic at the end of the steps. release/plan.ts plans the way there.
    const atEnd = planTraffic(service, undefined, update);
    const { tag } = canary;
    return tag && atEnd !== UNKNOWN ? (atEnd?.map((each) => ({ ...each, tag })) ?? allToLatest(canary)) : atEnd;
  }
  if (canary && update.isStableUnknown) return UNKNOWN;
  const { live } = service;
  const stable = live && stableRevision(live);
  // No revision serves yet, so there is none to share the requests with.
  if (!live || !stable) return canary && allToLatest(canary);
  const release = { service, live, stable, makesRevision: update.makesRevision };
  return canary ? trafficWithCanary(release, canary) : trafficWithoutCanary(release);
}

/** An update of a Service that serves requests already. */
interface Release {
  service: Service;
  live: LiveService;
  /** The name of the stable revision. */
  stable: string;
  makesRevision: MakesRevision;
}

function trafficWithCanary(release: Release, canary: Canary): PlannedTraffic {
  const { live, stable, makesRevision } = release;
  const { percent = 100, tag } = canary;
  // A Service that had `canary` from its first deploy gives its first revision all requests, until there is a second.
  const servesFirstRevision = hasCanaryTraffic(live) && !namesRevision(live);
  if (servesFirstRevision && !makesRevision) return makesRevision === undefined ? UNKNOWN : allToLatest(canary);
  if (isUnknown(percent)) return UNKNOWN;

  const newest = newestTarget(release, percent);
  if (newest === UNKNOWN) return UNKNOWN;
  const toStable = { latestRevision: false, revisionName: stable, percent: 100 - percent };
  // At 0 percent the newest revision stays in the list only for the URL of its tag. A revision that has failed must
  // leave even so, as Serving changes no route while any of the route's targets is not ready.
  const hasFailed = makesRevision === false && hasCondition(live.status, "ConfigurationsReady", "False");
  if (percent === 0 && (!tag || hasFailed)) return [toStable];
  return [toStable, tidy({ ...newest, percent, tag })];
}

/** Ends a split that we have written, by giving the newest revision all requests. hold-plan.ts sees to anyone else's split. */
function trafficWithoutCanary(release: Release): PlannedTraffic {
  const { live } = release;
  if (isHeld(live) || !namesRevision(live)) return undefined;
  const newest = newestTarget(release, 100);
  if (newest === UNKNOWN) return UNKNOWN;
  return newest.latestRevision ? undefined : [{ ...newest, percent: 100 }];
}

function allToLatest({ tag }: Canary): TrafficTarget[] {
  return [tidy({ latestRevision: true, percent: 100, tag })];
}

/**
 * The target that gives `percent` of the requests to the newest revision: "latest" where that is safe, or else its name.
 *
 * To Serving, "latest" is the newest revision that is ready. Take the revert in the example above. While hello-00003
 * starts, "latest" is still hello-00002, so "100 to latest" would give all requests to the very canary that is being taken
 * back. Wherever the previous "latest" would gain requests like this, the target names the new revision instead, and
 * Serving leaves the route as it is until that revision is ready.
 */
function newestTarget({ service, live, makesRevision }: Release, percent: number): TrafficTarget | Unknown {
  const { latestCreatedRevisionName: created, latestReadyRevisionName: ready } = live.status ?? {};
  const latestWouldGain = percent > servedPercent(live, ready);
  if (makesRevision) return targetFor(latestWouldGain ? nextRevisionName(service, live) : undefined);

  // A name that the previous update wrote stays until the template or the share changes, so that a rerun changes nothing.
  // In a bound Service it does not stay, as it would keep the requests from the next revision that the SinkBinding makes.
  const lastTarget = isHeld(live) ? undefined : lastWritten(live)?.at(-1);
  const isNamedAlready =
    hasCanaryTraffic(live) &&
    !isBound(live.spec?.template) &&
    lastTarget?.revisionName === created &&
    lastTarget?.percent === percent;
  if (makesRevision === undefined && (latestWouldGain || isNamedAlready)) return UNKNOWN;
  const isNewestUnready = created !== ready;
  return targetFor(isNamedAlready || (latestWouldGain && isNewestUnready) ? created : undefined);
}

/** Without a name, the target is "latest". */
function targetFor(revisionName: string | undefined): TrafficTarget {
  return revisionName ? { latestRevision: false, revisionName } : { latestRevision: true };
}

/** The share of the requests that a revision gets now. */
function servedPercent({ status }: LiveService, revision: string | undefined): number {
  const targets = status?.traffic?.filter(({ revisionName }) => revisionName === revision) ?? [];
  return targets.reduce((sum, { percent = 0 }) => sum + percent, 0);
}

/** Whether the running Service's traffic was planned in this file, and not written in the program or by another tool. */
export function hasCanaryTraffic({ metadata }: LiveService): boolean {
  return metadata.annotations?.[ANNOTATIONS.template] !== undefined;
}

/** Whether any target that we last wrote has a revision by name, and not "latest". */
function namesRevision(live: LiveService): boolean {
  return lastWritten(live)?.some(({ revisionName }) => revisionName) ?? true;
}

/**
 * The name of the stable revision: a revision that is served by name, or else the revision with the largest share.
 * It is read from the status and not from the spec, as a revision that never started does not get into `status.traffic`.
 */
export function stableRevision(live: LiveService): string | undefined {
  const served = live.status?.traffic ?? [];
  const largestFirst = served.toSorted((a, b) => (b.percent ?? 0) - (a.percent ?? 0));
  // Traffic that was planned here lists the stable revision first, however small its share has become.
  const inOrder = hasCanaryTraffic(live) ? served : largestFirst;
  const candidates = isHeld(live) ? largestFirst.filter(({ percent }) => percent) : inOrder;
  const servedByName = candidates.find(({ latestRevision, percent, tag }) => {
    const hasOnlyTag = !percent && Boolean(tag);
    return !latestRevision && !hasOnlyTag;
  });
  return (servedByName ?? largestFirst[0])?.revisionName;
}

export function* checkCanary({ canary, traffic, spec: rawSpec }: ServiceSettings, found: Problem[]): Problems {
  if (!canary || isUnknown(canary)) return;
  yield* checkCanarySteps(canary, found);
  const ownTargets = [...entriesOf(traffic), ...entriesOf(rawSpec?.traffic)];
  if (ownTargets.some((target) => !isUnknown(target))) {
    const cause = "this splits the requests, and so does traffic";
    yield problem("traffic-split", { path: "canary", cause, fix: "Keep one of the two." });
  }
}

/** For an `up` of an existing Service that does not read the cluster, and so cannot find the stable revision. */
export function* checkCanaryWithoutCluster({ canary }: ServiceSettings): Problems {
  if (!canary || isUnknown(canary) || canary.steps) return;
  const cause = "the cluster is not read, so the revision that serves now is not known";
  yield problem("traffic-split", { path: "canary", cause, fix: "Let the update read the cluster, or use traffic." });
}

// Which traffic `rollback` and `resume` write. It is pure.
import { hasCanaryTraffic } from "../../apps/serving/canary";
import {
  addedTags,
  ALL_TO_LATEST,
  fulfils,
  isHeld,
  lastWritten,
  noteBeforeRelease,
  noteIn,
  type Target,
  trafficIn,
} from "../../apps/serving/held";
import { recordsOf } from "../../apps/serving/release/record";
import type { LiveService, Revision } from "../../apps/serving/types";
import { isOurField } from "../../core/managed-fields";
import { ANNOTATIONS } from "../../core/ownership";
import { UserError } from "../../core/problems";
import { didYouMean, quote } from "../../core/text";
import { hasCondition } from "../../kube/objects";
import { type ClusterOptions, serviceCommand } from "../live";
import type { TrafficWrite } from "./write";

const GENERATION = "serving.knative.dev/configurationGeneration";
/** `pending` until a route lists the revision, `active` while one does, and `reserve` afterwards. */
const ROUTING_STATE = "serving.knative.dev/routingState";
const ROUTING_STATE_SINCE = "serving.knative.dev/routingStateModified";

/** Serving notes whole seconds, so revisions that leave a route together may have times that are one second apart. */
const SAME_TIME_MS = 1_000;

/** A Service with its revisions. */
export interface History {
  live: LiveService;
  revisions: Revision[];
}

export function failureOf(live: LiveService, name: string | undefined): string | undefined {
  return recordsOf(live).find(({ revision, verdict }) => revision === name && verdict === "failed")?.reason;
}

/** The revision that a target sends its requests to. */
export function revisionNameOf({ revisionName }: Target, { status }: LiveService): string | undefined {
  return revisionName ?? status?.latestReadyRevisionName;
}

/** All requests go to the revision `to`, or else to the revision that served before. */
export function rollbackOf(history: History, { to, ...cluster }: ClusterOptions & { to?: string } = {}): TrafficWrite {
  const { live, revisions } = history;
  const names = revisions.map(({ metadata }) => metadata.name);
  if (to !== undefined && !names.includes(to)) {
    const cause = `${live.metadata.name} has no revision ${quote(to)}`;
    throw new UserError({ path: "--to", cause, fix: didYouMean(to, names).fix });
  }
  const stable = to === undefined ? stableOfRelease(history) : undefined;
  const pin = { revisionName: to ?? stable ?? servedBefore(history, cluster), percent: 100 };

  // Serving changes no route while one of its targets is not ready.
  const isReady = (target: Target): boolean =>
    revisions.some(
      ({ metadata, status }) => metadata.name === revisionNameOf(target, live) && hasCondition(status, "Ready"),
    );
  const tags = trafficIn(live.spec).flatMap((target) =>
    target.tag && isReady(target) ? { ...target, percent: 0 } : [],
  );
  const written = lastWritten(live) ?? [];
  // A canary that has only its tag so far must lose that, or the traffic would not differ and the release would go on.
  const keepsCanary = hasCanaryTraffic(live) && written.length > 1 && fulfils([pin, ...tags], written);
  const traffic = [pin, ...(keepsCanary ? addedTags(live).filter(isReady) : tags)];
  if (noteIn(live) || isHeld(live)) return { traffic };
  return { traffic, note: isOurField(live.metadata, ["spec", "traffic"]) ? written : [] };
}

function generationOf({ revisions }: History, name: string | undefined): number {
  return Number(revisions.find(({ metadata }) => metadata.name === name)?.metadata.labels?.[GENERATION]);
}

/** The names of the revisions that have a share of the requests now, oldest first. */
function servingNow(history: History): string[] {
  const names = history.live.status?.traffic?.flatMap(({ revisionName, percent }) => (percent ? revisionName : []));
  return [...new Set(names)].sort((a, b) => generationOf(history, a) - generationOf(history, b));
}

/** While the requests are split, or a newer revision is on its way into the traffic: the revision from before that. */
function stableOfRelease(history: History): string | undefined {
  const { live } = history;
  const [oldest, ...newer] = servingNow(history);
  if (isHeld(live)) return newer.length > 0 ? oldest : undefined;
  const written = lastWritten(live) ?? [];
  if (hasCanaryTraffic(live) && written.length > 1) return written[0]?.revisionName;
  const isOnItsWay = ({ revisionName = live.status?.latestCreatedRevisionName, percent, tag }: Target): boolean =>
    (percent > 0 || !tag) && generationOf(history, revisionName) > generationOf(history, oldest);
  return newer.length > 0 || written.some(isOnItsWay) ? oldest : undefined;
}

/**
 * The newest revision that has served, and is older than the one that serves now.
 *
 * Serving records only when a revision has left the route. Say that hello-00002 was a canary beside hello-00001, and was
 * aborted or reverted. It then left no later than hello-00001 did, whereas a promoted revision outlasts all older ones.
 */
function servedBefore(history: History, cluster: ClusterOptions): string {
  const { live, revisions } = history;
  const [current] = servingNow(history);
  const older = revisions
    .filter(({ metadata }) => generationOf(history, metadata.name) < generationOf(history, current))
    .sort((a, b) => generationOf(history, b.metadata.name) - generationOf(history, a.metadata.name));
  const found = older.find((revision, index) => {
    const { name, labels } = revision.metadata;
    const wasOutlasted = older.slice(index + 1).some((other) => leftAt(other) >= leftAt(revision) - SAME_TIME_MS);
    const wasRouted = ["active", "reserve"].includes(String(labels?.[ROUTING_STATE]));
    return wasRouted && !wasOutlasted && failureOf(live, name) === undefined;
  });
  if (found) return found.metadata.name;
  const cause = current
    ? `${current} serves now, and no older revision that has served is left`
    : `no revision of ${live.metadata.name} has served yet`;
  const fix = `Name a revision with --to. To list them: ${serviceCommand("status", live.metadata, cluster)}`;
  throw new UserError({ cause, fix });
}

/** When the revision left the route. NaN for one that is in the route, or never was. */
function leftAt({ metadata: { labels, annotations } }: Revision): number {
  return labels?.[ROUTING_STATE] === "reserve" ? Date.parse(String(annotations?.[ROUTING_STATE_SINCE])) : NaN;
}

/** The traffic that the program last wrote. `assumesLatest` is for a Service without a note of that. */
export function resumptionOf(live: LiveService, assumesLatest = false): TrafficWrite {
  if (!isHeld(live)) return { traffic: trafficIn(live.spec) };
  // The steps of a release that was stopped lead to a revision without a verdict. The next update begins that release again.
  const lastId = live.metadata.annotations?.[ANNOTATIONS.release];
  const beforeStopped = recordsOf(live).some(({ release }) => release === lastId) ? undefined : noteBeforeRelease(live);
  const noted = beforeStopped ?? (noteIn(live) && lastWritten(live));
  if (!noted && !assumesLatest) {
    const cause = `${live.metadata.name} has no note of the program's traffic, as this version of the package has not written it yet`;
    const fix =
      "If the program has neither traffic nor canary, add --latest. Otherwise run pulumi up first, which makes the note and leaves the traffic alone.";
    throw new UserError({ cause, fix });
  }
  const traffic = noted ?? ALL_TO_LATEST;
  for (const target of traffic) {
    const name = revisionNameOf(target, live);
    const failure = target.percent > 0 ? failureOf(live, name) : undefined;
    if (failure === undefined) continue;
    const cause = `the program's traffic leads to ${name}, whose release has failed: ${failure}`;
    throw new UserError({ cause, fix: RELEASE_A_FIX });
  }
  return { traffic: [...traffic, ...addedTags(live)], note: beforeStopped ?? (noted ? undefined : []) };
}

export const RELEASE_A_FIX = "Release a mended version with canary, which ends the hold too.";

// Decides whether an update releases a revision, and plans the Service's own write for that. It is pure.
//
//   The write of the Service's own resource    has the new template, and keeps the traffic where it is. The new revision is listed at 0%
//   The checks (run.ts)                        ask the new revision its liveness probes and the smoke tests
//   A patch for each step                      moves the traffic
//   The last patch                             writes the program's traffic, or after a failure the traffic from before
//
// The template is thus always written by the Service's own resource, with Pulumi's transforms and its removal of fields. Pulumi's
// state keeps the traffic of that first write, so later updates ignore `spec.traffic` until the program asks for another,
// or has no check left.
import { pick, sameData } from "../../../core/data";
import { isWaived } from "../../../core/judge";
import type { Labels } from "../../../core/objects";
import { ANNOTATIONS } from "../../../core/ownership";
import { problem, type Problem } from "../../../core/problems";
import { hasUnknown, UNKNOWN } from "../../../core/unknown";
import { withContentNames } from "../../pod/contents";
import { stableRevision } from "../canary";
import {
  addedTags,
  asSpecTraffic,
  BEFORE_RELEASE,
  isHeld,
  isSameTraffic,
  lastWritten,
  noteBeforeRelease,
  noteIn,
  shareOf,
  type Target,
  trafficIn,
  withTrafficNoted,
} from "../held";
import { digestOfFields, type MakesRevision } from "../template";
import type { LiveService, Service, ServiceOnCluster } from "../types";
import { askingArg, checkProxy, type SeenForRelease } from "./access";
import { type Digests, digestsIn, digestsOf, NO_CHECK, releaseId, WITHOUT_SHARE } from "./id";
import { hasLivenessProbe } from "./liveness";
import { recordsOf, type ReleaseRecord } from "./record";
import { releaseOf } from "./run";
import { scheduleOf } from "./schedule";

interface Update {
  app: ServiceOnCluster;
  /** The Service as the program has it. */
  service: Service;
  /** The same with the traffic that it is to have in the end. */
  atEnd: Service;
  makesRevision: MakesRevision;
  /** Undefined where the cluster is not read. */
  seen: SeenForRelease | undefined;
}

interface Planned {
  main: Service;
  problems: Problem[];
  /** Whether the traffic is still as the last release left it, which is also what the program asks for. */
  isSettled?: boolean;
}

function hasChecks({ settings, main }: ServiceOnCluster): boolean {
  return askingArg(settings) !== undefined || hasLivenessProbe(main.spec);
}

export function planRelease(update: Update): Planned {
  const { app, service, atEnd, makesRevision, seen } = update;
  const { live } = service;
  // With this waiver, `up` has no readiness wait of ours, even where the cluster can be read.
  const isUnread = !seen || isWaived(app.waivers, "cluster-unreadable", "provider");
  if (isUnread) return { main: atEnd, problems: [...checkWithoutCluster(app)] };
  const digests = digestsOf(app);
  const lastId = live?.metadata.annotations?.[ANNOTATIONS.release];
  const last = hasChecks(app) ? digestsIn(lastId) : undefined;
  const isNew = !live || makesRevision !== false || (last !== undefined && last.template !== digests.template);
  const isFinished = recordsOf(live).some(({ release }) => release === lastId);
  const isLeftAlone = live !== undefined && isHeld(live) && atEnd.ignoreChanges !== undefined;
  const failure = live && !isNew ? failureOf(live) : undefined;
  const withoutRelease = (problems: Problem[] = []): Planned => {
    // `resume` writes the noted traffic, so the note must not come to lead to a revision that has not passed.
    const keepsNote = isLeftAlone && (!isFinished || failure !== undefined);
    return { ...keptAsReleased(atEnd, last && lastId, { isNew, keepsNote }), problems };
  };

  // The newest revision needs no verdict once the program has taken its requests away, as by `canary: { percent: 0 }`.
  const newest = live?.status?.latestCreatedRevisionName;
  const getsNone = !hasUnknown(atEnd.spec.traffic) && shareOf(trafficIn(atEnd.spec), newest) === 0;
  const isAborted = getsNone && last?.canary !== WITHOUT_SHARE;
  if (!isNew && (isLeftAlone || isAborted)) return withoutRelease();

  const refusal = live && failure && refusalOf(failure, live, digests);
  if (refusal && !isWaived(app.waivers, refusal.id, refusal.path, refusal.subject)) return withoutRelease([refusal]);

  const isDue = last ? !isFinished || !sameData(last, digests) : askingArg(app.settings) !== undefined;
  // An edit may take out the last check together with a broken version. Until the new revision is ready, "latest" in the
  // program's own `traffic` would be the broken one. So that edit is a release too, with nothing to check.
  const leavesBrokenLatest = isNew && lastId && service.spec.traffic && (!isFinished || (live && failureOf(live)));
  if (hasChecks(app) ? !(isNew || failure || isDue) : !leavesBrokenLatest) return withoutRelease();

  const before = live && !isLeftAlone ? trafficBefore(live, isFinished) : undefined;
  const isKnown =
    app.facts.isMasked ||
    !hasUnknown([withoutPlaceholders(app.main.spec.template), app.settings.smokeTests, app.settings.canary]);
  const id = isKnown ? releaseId(digests, live?.metadata.generation) : UNKNOWN;
  const first = before ? withTrafficKept(service, before) : atEnd;
  const release = releaseOf({ id, service, schedule: scheduleOf(app, before && { before, atEnd, isNew, seen }) });
  return {
    main: { ...annotated(first, { [ANNOTATIONS.release]: id }), release },
    problems: [...checkProxy(app.settings, seen)],
  };
}

/**
 * Whether the program is known to have the template of the last release. The Service's own template may differ even so, by a
 * hand edit or a transform, and that is no reason to release or to plan for a new revision.
 */
export function keepsReleasedTemplate(app: ServiceOnCluster): boolean {
  const last = digestsIn(app.main.live?.metadata.annotations?.[ANNOTATIONS.release]);
  if (!last || !hasChecks(app) || last.template !== digestsOf(app).template) return false;
  // A secret in `env` goes into the contents. The digest shows no change of any other secret, or of the address of a sink.
  const { settings, spec } = app.withoutSecrets;
  const isEnv = (key: string): boolean => key === "env" && settings.adopt !== true;
  const withoutEnv = JSON.stringify(withoutPlaceholders(spec.template ?? spec), (key, value: unknown) =>
    isEnv(key) ? undefined : value,
  );
  return !hasUnknown(withoutEnv) && settings.sink === undefined;
}

/** For the Service once it is ready. The plan cannot see what a transform does, or that a write undoes a hand edit. */
export function checkWasReleased(app: ServiceOnCluster, ready: LiveService): Problem[] {
  const [idBefore, idNow] = [app.main.live, ready].map((each) => each?.metadata.annotations?.[ANNOTATIONS.release]);
  const newest = ready.status?.latestCreatedRevisionName;
  if (!idNow || idNow !== idBefore || newest === app.main.live?.status?.latestCreatedRevisionName) return [];
  const cause = `the revision ${newest} was made although the args of its template have not changed, so it has passed no check`;
  const fix =
    "To release a change that a transform makes, edit an arg of the template along with it, such as podAnnotations.";
  return [problem("unverified-revision", { path: askingArg(app.settings) ?? "livenessProbe", cause, fix })];
}

/** The placeholders for the names of the contents count as unknown values. */
function withoutPlaceholders(template: unknown): unknown {
  return withContentNames(template, { ConfigMap: "files", Secret: "secrets" });
}

/** The record of the newest revision or of the last release, where that has failed. */
function failureOf(live: LiveService): ReleaseRecord | undefined {
  const lastId = live.metadata.annotations?.[ANNOTATIONS.release];
  const newest = live.status?.latestCreatedRevisionName;
  const record = recordsOf(live).find(({ revision, release }) => revision === newest || (lastId && release === lastId));
  return record?.verdict === "failed" ? record : undefined;
}

/** A revision is tried again where the check that it failed has been edited, and where it serves anyway, as after a first deploy. */
function refusalOf(failure: ReleaseRecord, live: LiveService, digests: Digests): Problem | undefined {
  const { revision, reason, failedCheck: check = "canary", release } = failure;
  const isEdited = check !== "livenessProbe" && ![NO_CHECK, digestsIn(release)?.[check]].includes(digests[check]);
  const serves = live.status?.traffic?.some(({ revisionName, percent }) => revisionName === revision && percent);
  if (isEdited || (serves && stableRevision(live) === revision)) return undefined;
  const cause = `the revision ${revision} failed its release (${reason}), and the program still asks for it`;
  const fix = `Mend the app, or revert the edit. To try this revision again, run one update with KNATIVE_STACK_SKIP_CHECKS=failed-release:${revision}.`;
  return problem("failed-release", { path: check, cause, fix, subject: revision });
}

/** Where the requests go until the new revision has passed, with every revision by name. Undefined where none serves yet. */
function trafficBefore(live: LiveService, isLastFinished: boolean): Target[] | undefined {
  const stable = stableRevision(live);
  if (!stable) return undefined;
  // A release that was killed in its steps begins again.
  const interrupted = !isLastFinished && !isHeld(live) ? noteBeforeRelease(live) : undefined;
  const targets = interrupted ?? (isHeld(live) ? trafficIn(live.spec) : (lastWritten(live) ?? []));
  const servedLatest = live.status?.traffic?.find(({ latestRevision }) => latestRevision)?.revisionName;
  // Each write keeps the tags that a person has added. In this list they would count as ours, and go with the release.
  const added = addedTags(live).map(({ tag }) => tag);
  const named = targets
    .map(({ tag, ...target }): Target => (tag && !added.includes(tag) ? { ...target, tag } : target))
    .filter(({ revisionName, percent, tag }) => revisionName || percent || tag)
    .map((target) => ({ ...target, revisionName: target.revisionName ?? servedLatest ?? stable }));
  // The last write may name a revision that never turned ready. Serving has then kept the route from before that write.
  const isServed = named.every(({ revisionName }) =>
    live.status?.traffic?.some((each) => each.revisionName === revisionName),
  );
  const served = (live.status?.traffic ?? []).map((each) => ({
    percent: 0,
    ...pick(each, ["revisionName", "percent", "tag"]),
  }));
  return (isServed ? named : served).toSorted(
    (a, b) => Number(b.revisionName === stable) - Number(a.revisionName === stable),
  );
}

/** A revision that the traffic does not list cannot be woken, so "latest" is listed without a share. */
function withTrafficKept(service: Service, before: Target[]): Service {
  const traffic = asSpecTraffic([...before, { percent: 0 }]);
  const noted = withTrafficNoted({ ...service, spec: { ...service.spec, traffic } });
  return annotated(noted, {
    [ANNOTATIONS.traffic]: BEFORE_RELEASE + noted.metadata.annotations?.[ANNOTATIONS.traffic],
    // canary.ts learns from this annotation that the stable revision is listed first.
    ...(service.spec.traffic === undefined && { [ANNOTATIONS.template]: digestOfFields(service.spec.template) }),
  });
}

/**
 * For an update without a release. Say that the last release began with 100% on shop-00001, and has ended with 100% on "latest",
 * which is what the program asks for. The traffic is then settled, and the plan has the annotations of the release's first write,
 * as Pulumi's state has those.
 */
function keptAsReleased(
  atEnd: Service,
  lastId: string | undefined,
  { isNew, keepsNote }: { isNew: boolean; keepsNote: boolean },
): Omit<Planned, "problems"> {
  const { live } = atEnd;
  if (!live || !lastId) return { main: atEnd };
  const planned = noteIn(atEnd);
  const asked = planned?.length ? planned : trafficIn(atEnd.spec);
  const isSettled =
    !isNew && noteBeforeRelease(live) !== undefined && (keepsNote || isSameTraffic(asked, noteIn(live) ?? []));
  const kept = pick(live.metadata.annotations ?? {}, [
    ANNOTATIONS.release,
    ...(isSettled ? [ANNOTATIONS.traffic, ANNOTATIONS.template] : []),
  ]);
  return { main: annotated({ ...atEnd, ...(isSettled && { ignoreChanges: undefined }) }, kept), isSettled };
}

function annotated(service: Service, annotations: Labels): Service {
  return {
    ...service,
    metadata: { ...service.metadata, annotations: { ...service.metadata.annotations, ...annotations } },
  };
}

function* checkWithoutCluster({
  settings,
  isUpWithoutCluster,
  waivers,
  writesNothing,
}: ServiceOnCluster): Iterable<Problem> {
  const path = askingArg(settings);
  const isWaivedInUp = !writesNothing && isWaived(waivers, "cluster-unreadable", "provider");
  if (!path || !(isUpWithoutCluster || isWaivedInUp)) return;
  const cause = "with cluster-unreadable waived, no new revision can be asked or counted";
  yield problem("cannot-verify", { path, cause, fix: `Let the update read the cluster, or remove ${path}.` });
}

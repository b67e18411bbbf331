// Carries out a release, once the Service has its new template and is ready. plan.ts has the outline.
import { setTimeout as sleep } from "node:timers/promises";
import { type ObjectRef, refOf } from "../../../core/objects";
import { ANNOTATIONS, REPAIR_MANAGER } from "../../../core/ownership";
import { counted } from "../../../core/text";
import { isUnknown, UNKNOWN } from "../../../core/unknown";
import { ClusterError } from "../../../kube/errors";
import type { Release, ReleasePatch, ReleaseTools } from "../../shared/release";
import type { TrafficTarget } from "../../shared/specs";
import { planTraffic } from "../canary";
import { ALL_TO_LATEST, asSpecTraffic, describeTraffic, type Target } from "../held";
import { type LiveService, type Service, targetsOf } from "../types";
import { askingArg } from "./access";
import { Candidate } from "./candidate";
import { checkLiveness } from "./liveness";
import { Failed, NotJudged, Overtaken } from "./outcome";
import { recordsOf, type ReleaseRecord, withRecord } from "./record";
import { announcementOf, type Schedule } from "./schedule";
import { runSmokeTests } from "./smoke-tests";
import { watchStep } from "./steps";
import { Traffic, trafficPatch } from "./traffic";
import { describeCounts, requestsNeeded, type StepCounts, totalOf, verdictAtEnd } from "./verdict";

interface PlannedRelease {
  id: string;
  /** As the program has it. */
  service: Service;
  schedule: Schedule;
}

interface Run extends PlannedRelease {
  candidate: Candidate;
  traffic: Traffic;
  tools: ReleaseTools;
}

/** What one check has shown. `isJudged` is false where it could show nothing. */
interface Finding {
  text: string;
  isJudged: boolean;
}

export function releaseOf(planned: PlannedRelease): Release {
  const { service, schedule } = planned;
  const ref = refOf(service);
  const steps = schedule.traffic?.steps.filter((step) => !isUnknown(step)) ?? [];
  const hasChecks = schedule.asksLiveness || askingArg(schedule) !== undefined;
  return {
    announcement: announcementOf(service, schedule),
    patches: [
      ...steps.map((percent) => trafficPatch(stepName(percent), ref)),
      ...(hasChecks ? [recordPatch(ref, UNKNOWN)] : []),
      ...(schedule.traffic ? [trafficPatch("end", ref)] : []),
    ],
    run: (ready, tools) => run(planned, ready as LiveService, tools),
  };
}

function stepName(percent: number): string {
  return `${percent}-percent`;
}

function recordPatch(ref: ObjectRef, records: string): ReleasePatch {
  return { name: "verdict", ref, fieldManager: REPAIR_MANAGER, annotations: { [ANNOTATIONS.releases]: records } };
}

async function run(planned: PlannedRelease, ready: LiveService, tools: ReleaseTools): Promise<string | undefined> {
  const { latestCreatedRevisionName: name, latestReadyRevisionName } = ready.status ?? {};
  const isWritten = ready.metadata.annotations?.[ANNOTATIONS.release] === planned.id;
  const isSkipped = !isWritten && ready.metadata.generation === planned.service.live?.metadata.generation;
  // Pulumi has skipped the Service, as under `--target`, or the check `not-ready` is waived. The next update releases.
  if (isSkipped || !name || name !== latestReadyRevisionName) return undefined;
  if (!isWritten)
    return `The release of ${name} cannot begin, as a transform or another update has changed the annotation ${ANNOTATIONS.release}.`;
  const candidate = new Candidate(name, ready, tools);
  const current = { ...planned, tools, candidate, traffic: new Traffic(planned.service, ready, planned.id, tools) };
  try {
    return await checkAndEnd(current);
  } catch (error) {
    if (!(error instanceof Overtaken)) throw error;
    return `The release of ${name} has stopped, as ${error.message}.`;
  }
}

async function checkAndEnd(current: Run): Promise<string | undefined> {
  const { candidate, schedule, traffic, tools } = current;
  let findings: Finding[];
  try {
    findings = [...(await askRevision(current).finally(() => candidate.letSleep())), ...(await takeSteps(current))];
  } catch (error) {
    if (error instanceof Overtaken) throw error;
    const message = await goBack(current, error as Error);
    if (error instanceof Failed || error instanceof NotJudged || error instanceof ClusterError) return message;
    throw error;
  }

  const verdict = findings.every(({ isJudged }) => isJudged) ? "verified" : "unverified";
  const reason = findings.map(({ text }) => text).join("; ");
  // The verdict comes first. If the update is killed just after it, the next one has only the traffic left to write.
  if (findings.length > 0) await record(current, { verdict, reason });
  if (schedule.traffic) await traffic.write("end", trafficAtEnd(current));
  if (findings.length > 0)
    tools.note(`${candidate.name} is ${verdict === "verified" ? "verified" : "not verified"}: ${reason}.`);
  return undefined;
}

async function askRevision({ candidate, schedule }: Run): Promise<Finding[]> {
  const { asksLiveness, smokeTests } = schedule;
  const findings: Finding[] = [];
  if (asksLiveness) {
    const isJudged = await checkLiveness(candidate);
    findings.push({ isJudged, text: isJudged ? "it passed its liveness probe" : "its liveness probe was not checked" });
  }
  await runSmokeTests(candidate, smokeTests);
  if (smokeTests.length > 0)
    findings.push({ isJudged: true, text: `it passed ${counted(smokeTests.length, "smoke test")}` });
  return findings;
}

async function takeSteps(current: Run): Promise<Finding[]> {
  const { candidate, schedule, traffic, tools } = current;
  const { before = [], stable, steps = [], stepSeconds: seconds = 0, maxErrorPercent } = schedule.traffic ?? {};
  if (!stable || stable === candidate.name || steps.length === 0)
    return schedule.canary?.steps ? [withoutSteps(current)] : [];

  const tagged = before.flatMap((target) => (target.tag ? { ...target, percent: 0 } : []));
  const move = (percent: number): Promise<void> =>
    traffic.write(
      stepName(percent),
      asSpecTraffic([
        { revisionName: stable, percent: 100 - percent },
        ...tagged,
        { revisionName: candidate.name, percent },
      ]),
    );
  if (maxErrorPercent === undefined) {
    for (const percent of steps) {
      tools.progress(`Rolling out ${candidate.name}: ${percent}%`);
      await Promise.all([move(percent), sleep(1000 * seconds)]);
    }
    return [];
  }

  const revisions = { canary: candidate.name, stable, namespace: candidate.ref.namespace };
  const counts: StepCounts[] = [];
  for (const percent of steps) {
    const step = { revisions, percent, seconds, maxErrorPercent };
    counts.push(await watchStep(tools, { ...step, move: () => move(percent), hasMoved: () => traffic.isServed() }));
  }
  const verdict = verdictAtEnd(counts, maxErrorPercent);
  const text = `in the steps it ${describeCounts(totalOf(counts, "canary"))}, and ${stable} ${describeCounts(totalOf(counts, "stable"))}`;
  if (verdict === "failed") throw new Failed("canary", text);
  if (verdict === "verified") return [{ text, isJudged: true }];
  const needed = requestsNeeded(maxErrorPercent);
  const why =
    totalOf(counts, "canary").requests < needed
      ? `A verdict takes at least ${needed} requests`
      : "That difference may be chance";
  tools.warn(
    `${candidate.name} is not verified: ${text}. ${why}. It now gets all requests. For a verdict, raise canary.stepSeconds, or send it more requests.`,
  );
  return [{ text: `${text}, which allows no verdict`, isJudged: false }];
}

/** For a revision that has all requests already. An earlier release may have judged it, before its smoke tests were edited. */
function withoutSteps({ candidate, traffic }: Run): Finding {
  const isJudged = recordsOf(traffic.live).some(
    ({ revision, verdict }) => revision === candidate.name && verdict === "verified",
  );
  return {
    isJudged,
    text: isJudged ? "it passed an earlier release" : "no other revision served, so there were no steps",
  };
}

/** The traffic that the next update will plan too, so that its preview is empty. */
function trafficAtEnd({ service, schedule, traffic: { live }, candidate }: Run): TrafficTarget[] {
  const planned =
    service.spec.traffic ??
    planTraffic({ ...service, live }, schedule.canary, { makesRevision: false, isStableUnknown: false });
  const targets = Array.isArray(planned) ? targetsOf({ traffic: planned }) : asSpecTraffic(ALL_TO_LATEST);
  if (live.status?.latestCreatedRevisionName === candidate.name) return targets;
  // Someone has made a further revision meanwhile, which has passed nothing.
  return targets.map((target) =>
    target.revisionName ? target : { ...target, latestRevision: false, revisionName: candidate.name },
  );
}

/** Gives the message for `up`. */
async function goBack(current: Run, error: Error): Promise<string> {
  const { candidate, schedule, traffic } = current;
  const { before: atStart, stable } = schedule.traffic ?? {};
  const failure = error instanceof Failed ? error : undefined;
  const isShared = ({ revisionName, percent }: Target): boolean => revisionName === candidate.name && percent > 0;
  const hadShare = atStart?.some(isShared) ?? false;
  // A canary that had its share already loses that share if it fails requests. If it only fails a test that is new, the test
  // may be at fault. The share then stays, and without a verdict the next update asks the tests again.
  const losesShare = hadShare && failure?.check === "canary";
  const before = losesShare ? [{ revisionName: stable, percent: 100 }] : atStart;
  try {
    if (before) await traffic.write("end", asSpecTraffic(before));
  } finally {
    if (failure && (!hadShare || losesShare))
      await record(current, { verdict: "failed", reason: failure.reason, failedCheck: failure.check });
  }
  const isBack = !before || (await traffic.untilServed());

  const where = !before
    ? "No other revision takes its place."
    : `The traffic ${isBack ? "is" : "is on its way back to"} ${describeTraffic(before)}${isBack && !losesShare ? ", as before" : ""}.`;
  if (error instanceof Failed) {
    const details = error.details.map((line) => `  ${line}`);
    return [
      `${candidate.name} failed its release: ${error.reason}.`,
      ...details,
      `${where} Mend the app, or revert the edit.`,
    ].join("\n");
  }
  return `${candidate.name} could not be judged: ${error.message}.\n${where} Mend the cause and run the update again.`;
}

function record(
  { id, service, candidate, traffic, tools }: Run,
  outcome: Pick<ReleaseRecord, "verdict" | "reason" | "failedCheck">,
): Promise<void> {
  const entry = { revision: candidate.name, ...outcome, at: new Date().toISOString(), release: id };
  return tools.patch(recordPatch(refOf(service), withRecord(traffic.live, entry)));
}

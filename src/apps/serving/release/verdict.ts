// Judges a new revision by how many of its requests fail, beside the stable revision's in the same time. It is pure.
import { counted } from "../../../core/text";

export interface Counts {
  requests: number;
  /** Those that were answered with a status of 500 or above. */
  failed: number;
}

/** The counts of one step so far. Each step is judged by itself, as the shares and the failure rates differ between steps. */
export interface StepCounts {
  percent: number;
  canary: Counts;
  stable: Counts;
}

/**
 * How unlikely the counts must be, for two revisions that are equally good, to count against the canary. The bound is
 * stricter during a step, as the counts are then judged every second.
 */
const CHANCE_DURING_STEP = 1e-5;
const CHANCE_AT_END = 1e-3;

/** With this many requests due, a canary that has answered none is hanging or cannot be reached. */
const SURELY_SOME = 30;

/** A canary is verified only with enough requests for one failure to matter, within these bounds. */
const FEWEST_REQUESTS = 20;
const MOST_REQUESTS_NEEDED = 1_000;

/** A canary with too few requests for a verdict still goes back if it has failed this much more, and more than once. */
const PLAINLY_WORSE_PERCENT = 25;

export function isWorse(step: StepCounts, maxErrorPercent: number, isOver: boolean): boolean {
  const chance = isOver ? CHANCE_AT_END : CHANCE_DURING_STEP;
  return excessPercent([step]) > maxErrorPercent && chanceIfEqual(step) < chance;
}

/** For a step that is over. A request that hangs is counted only once it ends, which may be minutes later. */
export function isSilent({ percent, canary, stable }: StepCounts): boolean {
  return canary.requests === 0 && (stable.requests * percent) / (100 - percent) >= SURELY_SOME;
}

/** The verdict once every step is over, and none was worse or silent. */
export function verdictAtEnd(steps: StepCounts[], maxErrorPercent: number): "verified" | "unverified" | "failed" {
  const { requests, failed } = totalOf(steps, "canary");
  const excess = excessPercent(steps);
  if (excess <= maxErrorPercent) return requests >= requestsNeeded(maxErrorPercent) ? "verified" : "unverified";
  return failed > 1 && excess > maxErrorPercent + PLAINLY_WORSE_PERCENT ? "failed" : "unverified";
}

export function requestsNeeded(maxErrorPercent: number): number {
  return Math.min(Math.max(Math.ceil(100 / maxErrorPercent), FEWEST_REQUESTS), MOST_REQUESTS_NEEDED);
}

export function totalOf(steps: StepCounts[], revision: "canary" | "stable"): Counts {
  const sum = (field: keyof Counts): number => steps.reduce((total, step) => total + step[revision][field], 0);
  return { requests: sum("requests"), failed: sum("failed") };
}

/** Such as `failed 7 of 212 requests`. */
export function describeCounts({ requests, failed }: Counts): string {
  return `failed ${failed} of ${counted(requests, "request")}`;
}

/** The percentage of the canary's requests that failed beyond those which would have failed at the stable revision's rate. */
function excessPercent(steps: StepCounts[]): number {
  const beyond = steps.map(
    ({ canary, stable }) => canary.failed - (canary.requests * stable.failed) / (stable.requests || 1),
  );
  return (100 * beyond.reduce((sum, each) => sum + each, 0)) / (totalOf(steps, "canary").requests || 1);
}

/**
 * If both revisions were equally good, each failure would be the canary's as often as each request is. This is Chernoff's
 * upper bound on the chance that so many of the failures are the canary's all the same. Take 5 of 100 requests, of which
 * all 5 failed and no other: the chance is 0.05 to the fifth.
 */
function chanceIfEqual({ percent, canary, stable }: StepCounts): number {
  // The counts begin before the ingress has taken the step. An outage after that meets the canary with its whole share.
  const ofRequests = Math.max(canary.requests / (canary.requests + stable.requests), percent / 100);
  const ofFailures = canary.failed / (canary.failed + stable.failed);
  if (ofFailures <= ofRequests) return 1;
  const ofCanary = canary.failed * Math.log(ofRequests / ofFailures);
  const ofStable = stable.failed === 0 ? 0 : stable.failed * Math.log((1 - ofRequests) / (1 - ofFailures));
  return Math.exp(ofCanary + ofStable);
}

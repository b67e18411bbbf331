// A whole release on seeded counts, judged at the moments at which src/apps/serving/release/steps.ts judges it.
import { isSilent, isWorse, type StepCounts, verdictAtEnd } from "../../../src/apps/serving/release/verdict";

const STEPS = [5, 25, 50];
const STEP_SECONDS = 60;
const MAX_ERROR_PERCENT = 1;

type Random = () => number;

/** The share of its requests that a revision fails in a second of the release. */
type FailureRate = (revision: "canary" | "stable", second: number) => number;

export interface Conditions {
  failures: (random: Random) => FailureRate;
  perSecond?: number;
  /** How long the ingress keeps the last step's traffic after a step is written. The counting has begun by then. */
  lagSeconds?: number;
}

export const failing = (canary: number, stable: number) => (): FailureRate => (revision) =>
  revision === "canary" ? canary : stable;

/** Both revisions fail `share` of their requests, from one random moment to another. */
export const outage =
  (share: number) =>
  (random: Random): FailureRate => {
    const [from, to] = [random(), random()].sort().map((part) => part * STEPS.length * STEP_SECONDS);
    return (_, second) => (second >= from && second < to ? share : 0);
  };

/** Numbers from 0 to 1, from a counter that is scrambled. */
function randomFrom(seed: number): Random {
  let counter = Math.imul(seed + 1, 0x2c9277b5);
  const scramble = (value: number, factor: number) => Math.imul(value ^ (value >>> 16), factor);
  return () =>
    (scramble(scramble(scramble((counter = (counter + 0x9e3779b9) | 0), 0x85ebca6b), 0xc2b2ae35), 1) >>> 0) / 2 ** 32;
}

/** Gives the verdict, and how many requests the new revision got. */
function release(seed: number, { failures, perSecond = 100, lagSeconds = 0 }: Conditions) {
  const random = randomFrom(seed);
  const rateOf = failures(random);
  const steps: StepCounts[] = [];
  const ended = (verdict: string) => ({
    verdict,
    requests: steps.reduce((sum, { canary }) => sum + canary.requests, 0),
  });
  let second = 0;
  for (const [index, percent] of STEPS.entries()) {
    const step = { percent, canary: { requests: 0, failed: 0 }, stable: { requests: 0, failed: 0 } };
    steps.push(step);
    for (let left = lagSeconds + STEP_SECONDS; left > 0; left--, second++) {
      const share = left > STEP_SECONDS ? (STEPS[index - 1] ?? 0) : percent;
      for (let count = Math.floor(perSecond + random()); count > 0; count--) {
        const revision = 100 * random() < share ? "canary" : "stable";
        step[revision].requests++;
        if (random() < rateOf(revision, second)) step[revision].failed++;
      }
      if (isWorse(step, MAX_ERROR_PERCENT, left === 1)) return ended("failed");
    }
    if (isSilent(step)) return ended("failed");
  }
  return ended(verdictAtEnd(steps, MAX_ERROR_PERCENT));
}

/** How many of `count` releases end in each verdict, and the most requests that a new revision got. */
export function releases(count: number, conditions: Conditions) {
  const totals = { verified: 0, unverified: 0, failed: 0, mostRequests: 0 };
  for (let seed = 0; seed < count; seed++) {
    const { verdict, requests } = release(seed, conditions);
    totals[verdict]++;
    totals.mostRequests = Math.max(totals.mostRequests, requests);
  }
  return totals;
}

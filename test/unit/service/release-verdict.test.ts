// The verdict on 100 seeded releases for each case, with steps of 5, 25 and 50 percent, at 100 requests a second.
import { expect, it } from "vitest";
import { isSilent, isWorse, verdictAtEnd } from "../../../src/apps/serving/release/verdict";
import { failing, outage, releases } from "./simulated-release";

const step = (percent: number, [failed, requests]: number[], [stableFailed, stableRequests]: number[]) => ({
  percent,
  canary: { failed, requests },
  stable: { failed: stableFailed, requests: stableRequests },
});

it.each([
  ["fail 0.5% of their requests", failing(0.005, 0.005)],
  ["share a total outage", outage(1)],
  ["share a partial outage", outage(0.3)],
])("rolls no release back where both revisions %s", (_, failures) => {
  for (const lagSeconds of [0, 2]) expect(releases(100, { failures, lagSeconds }).failed).toBe(0);
});

it("does not blame the canary for an outage that begins just after a slow ingress has taken the step", () => {
  const failures = () => (_, second) => (second >= 70 + 10 ? 1 : 0);

  expect(releases(100, { failures, lagSeconds: 10 }).failed).toBe(0);
});

it("verifies a good revision", () => {
  expect(releases(100, { failures: failing(0.005, 0.005) }).verified).toBe(100);
});

it.each([0, 0.005])("catches a revision that fails a tenth of its requests, beside a stable one's %s", (stable) => {
  expect(releases(100, { failures: failing(0.1, stable), lagSeconds: 2 }).failed).toBeGreaterThanOrEqual(99);
});

it("catches a revision that fails everything within a few requests", () => {
  const { failed, mostRequests } = releases(100, { failures: failing(1, 0.005), lagSeconds: 2 });

  expect(failed).toBe(100);
  expect(mostRequests).toBeLessThanOrEqual(20);
});

it.each([0, 0.1, 1])("never calls a release verified at %s requests a second", (perSecond) => {
  expect(releases(100, { failures: failing(0, 0), perSecond }).unverified).toBe(100);
});

it("goes back from a revision that fails most of few requests, and not for one failure", () => {
  expect(verdictAtEnd([step(50, [3, 4], [0, 4])], 1)).toBe("failed");
  expect(verdictAtEnd([step(50, [1, 1], [0, 1])], 1)).toBe("unverified");
});

it("allows the difference that maxErrorPercent allows, however sure that difference is", () => {
  const counts = step(50, [4_000, 100_000], [0, 100_000]);

  expect([3, 5].map((allowed) => isWorse(counts, allowed, true))).toEqual([true, false]);
});

it("takes a canary for silent only where it was due many requests", () => {
  const steps = [step(5, [0, 0], [0, 5_700]), step(5, [0, 0], [0, 57]), step(5, [0, 1], [0, 5_700])];

  expect(steps.map(isSilent)).toEqual([true, false, false]);
});

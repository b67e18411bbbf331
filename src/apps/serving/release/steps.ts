// Watches one step of a canary: counts the requests of both revisions every second, and judges them.
import { setTimeout as sleep } from "node:timers/promises";
import { asClusterError } from "../../../kube/errors";
import type { ReleaseTools } from "../../shared/release";
import { Meter } from "./meter";
import { Failed, NotJudged } from "./outcome";
import { describeCounts, isSilent, isWorse, type StepCounts } from "./verdict";

const ROUND_MS = 1_000;
const PROGRESS_MS = 5_000;

/** How long the counts may lag behind before the release gives up, as nobody would notice failing requests meanwhile. */
const LONGEST_BLIND_MS = 15_000;

/** Requests wait for a container that restarts and are not counted, so restarts count by themselves. One may be chance. */
const CRASH_LOOP_RESTARTS = 2;

export interface WatchedStep {
  revisions: { canary: string; stable: string; namespace: string | undefined };
  percent: number;
  seconds: number;
  maxErrorPercent: number;
  /** Writes the step's traffic. */
  move(): Promise<void>;
  /** Whether the ingress has that traffic. It throws where someone else has changed the Service. */
  hasMoved(): Promise<boolean>;
}

export async function watchStep(tools: ReleaseTools, step: WatchedStep): Promise<StepCounts> {
  const { revisions, percent, seconds, maxErrorPercent } = step;
  const canary = new Meter(tools.client, { name: revisions.canary, namespace: revisions.namespace });
  const stable = new Meter(tools.client, { name: revisions.stable, namespace: revisions.namespace });
  const counts = { percent, canary: canary.counts, stable: stable.counts };
  const figures = (): string =>
    `${describeCounts(canary.counts)}, and ${revisions.stable} ${describeCounts(stable.counts)}`;
  const read = (meter: Meter): Promise<string | undefined> =>
    meter.read().catch((error: unknown) => asClusterError(error).message);

  // The stable revision is read first at the start and last in each round. So the time that its counts cover includes the
  // canary's, and an outage of both never shows in the canary's counts alone.
  const unreadableAtStart = (await read(stable)) ?? (await read(canary));
  if (unreadableAtStart) await sleep(ROUND_MS).then(() => Promise.all([read(stable), read(canary)]));
  await step.move();

  const written = Date.now();
  let movedAt: number | undefined;
  let judgedAt = written;
  let shownAt = 0;
  for (;;) {
    const pause = sleep(ROUND_MS);
    const ofCanary = await read(canary);
    const unreadable = (await read(stable)) ?? ofCanary;
    const now = Date.now();
    const isOver = movedAt !== undefined && now - movedAt >= 1000 * seconds;
    if (unreadable && now - judgedAt > LONGEST_BLIND_MS)
      throw new NotJudged(`the requests could not be counted (${unreadable})`);
    if (!unreadable) {
      judgedAt = now;
      if (isWorse(counts, maxErrorPercent, isOver)) throw new Failed("canary", `at ${percent}% it ${figures()}`);
      if (canary.restarts >= stable.restarts + CRASH_LOOP_RESTARTS)
        throw new Failed("canary", `at ${percent}% it restarted ${canary.restarts} times`);
      if (isOver && isSilent(counts)) {
        const advice = "If its requests take longer than a step, raise canary.stepSeconds.";
        throw new Failed(
          "canary",
          `at ${percent}% it answered no request, while ${revisions.stable} answered ${stable.counts.requests}`,
          [advice],
        );
      }
    }
    if (await step.hasMoved()) movedAt ??= Date.now();
    if (isOver && !unreadable) {
      tools.note(`At ${percent}%, ${revisions.canary} ${figures()}.`);
      return counts;
    }
    if (movedAt === undefined && now - written > 1000 * tools.timeoutSeconds)
      throw new NotJudged(`the ingress did not take the step to ${percent}% within ${tools.timeoutSeconds} s`);
    if (now - shownAt >= PROGRESS_MS) {
      shownAt = now;
      const left = Math.max(Math.round(seconds - (now - (movedAt ?? now)) / 1000), 0);
      tools.progress(`At ${percent}% for ${left} s more: ${revisions.canary} ${figures()}`);
    }
    await pause;
  }
}

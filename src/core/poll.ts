// Asking again: `poll` waits for a condition until a deadline, and `retry` repeats an attempt that has failed.
import { setTimeout as sleep } from "node:timers/promises";

const USUAL_PAUSE_MS = 1_000;

/** Repeats `attempt` for as long as `pauseAfter` gives a pause in milliseconds, and gives the last result. */
async function repeat<T>(
  attempt: () => Promise<T>,
  pauseAfter: (result: T, round: number) => number | undefined,
): Promise<T> {
  for (let round = 0; ; round++) {
    const result = await attempt();
    const pause = pauseAfter(result, round);
    if (pause === undefined) return result;
    await sleep(pause);
  }
}

export interface Polling<T> {
  until(value: T): boolean;
  /** With 0, there is one read. */
  timeoutMs: number;
  /** The pause after a read. `round` is 0 for the first read. Left out, the pause is one second. */
  pauseMs?(round: number): number;
  /** Called with each value that is followed by another read. */
  meanwhile?(value: T): void;
}

/**
 * Reads until `until` accepts a value, and gives that value. At the deadline it gives the last value read, and does not
 * throw.
 */
export function poll<T>(read: () => Promise<T>, { until, timeoutMs, pauseMs, meanwhile }: Polling<T>): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  return repeat(read, (value, round) => {
    const remainingMs = deadline - Date.now();
    if (until(value) || remainingMs <= 0) return undefined;
    meanwhile?.(value);
    return Math.min(pauseMs?.(round) ?? USUAL_PAUSE_MS, remainingMs);
  });
}

/** Tries again for as long as `pauseAfter` gives a pause for the error, and then throws that error. */
export async function retry<T>(
  attempt: () => Promise<T>,
  pauseAfter: (error: unknown, round: number) => number | undefined,
): Promise<T> {
  const [last] = await repeat(
    () => Promise.allSettled([attempt()]),
    ([result], round) => (result.status === "rejected" ? pauseAfter(result.reason, round) : undefined),
  );
  if (last.status === "rejected") throw last.reason;
  return last.value;
}

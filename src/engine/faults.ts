// Tells a fault that waiting cannot heal from the passing errors of a healthy install.
import type { Pending } from "../kube/health";

/**
 * How long a fault must last to count. Kubernetes refuses the pods of a healthy install for a moment too, for example
 * while their ServiceAccount or a role's rules are still to come.
 */
const LASTING_MS = 20_000;

/** The kubelet restarts a container for the third time about 30 s after its first crash. */
const CRASH_LOOP_RESTARTS = 3;

/** Remembers, across the polls of one wait, how long each fault has lasted. */
export class FaultWatch {
  private readonly refusedSince = new Map<string, number>();
  /** Each workload's count of restarts when something last happened that might heal it. Those restarts do not count. */
  private excusedRestarts = new Map<string, number>();
  private readonly recovered = new Set<string>();
  private previous: Pending[] = [];

  constructor(private readonly startedAt: number) {}

  /**
   * Call it for each poll. Gives the entries of `pending` that will not heal. `written` says whether this update
   * changed the install.
   */
  hopeless(pending: Pending[], now: number, written: boolean): Pending[] {
    const refused = pending.filter((each) => each.refused).map(({ what }) => what);
    for (const what of this.refusedSince.keys()) if (!refused.includes(what)) this.refusedSince.delete(what);
    for (const what of refused) this.refusedSince.set(what, this.refusedSince.get(what) ?? now);

    // Knative's programs crash while something that they need is still starting, and a fix takes effect only at the
    // next restart. So a crash counts only if the container started after the write, and after all else had come up.
    const isFirstPoll = this.previous.length === 0;
    if ((isFirstPoll && written) || this.sawRecovery(pending) || pending.some(({ starting }) => starting))
      this.excusedRestarts = new Map(pending.map(({ what, restarts = 0 }) => [what, restarts]));
    this.previous = pending;

    return pending.filter(({ what, crashing, restarts = 0, patienceMs = LASTING_MS }) => {
      const refusedForMs = now - (this.refusedSince.get(what) ?? now);
      if (refusedForMs >= patienceMs) return true;
      const looping = crashing && restarts >= CRASH_LOOP_RESTARTS && restarts > (this.excusedRestarts.get(what) ?? 0);
      return looping && now - this.startedAt >= LASTING_MS;
    });
  }

  /**
   * Whether something became ready for the first time. Later times do not count, as a container without a probe is
   * ready before each crash.
   */
  private sawRecovery(pending: Pending[]): boolean {
    const done = this.previous.filter(({ what }) => !pending.some((each) => each.what === what));
    const firstTime = done.filter(({ what }) => !this.recovered.has(what));
    for (const { what } of firstTime) this.recovered.add(what);
    return firstTime.length > 0;
  }
}

// The rollout gate: waits until an install runs with its new spec, and says what it is waiting for.
import { setTimeout as sleep } from "node:timers/promises";
import type { ClusterClient } from "../cluster/client";
import { readResource } from "../cluster/installs";
import { ClusterError } from "../cluster/kubeconfig";
import { readOwnedWorkloads } from "../cluster/workloads";
import type { ComponentPlan } from "../plan/component";
import type { LiveResource } from "../plan/live/facts";
import { type Goal, type Pending, pendingFor } from "../plan/live/rollout";
import { problem } from "../plan/problems";
import { TITLES } from "../plan/spec";
import type { Reporter } from "./report";

/** While the provider waits, we only look for stuck pods. */
const WATCH_MS = 3_000;
const FIRST_POLL_MS = 200;
const SLOWEST_POLL_MS = 2_000;

/** How long a rollout that an interrupted update started may take, in an update that writes nothing. */
const GRACE_MS = 20_000;

interface Look {
  live?: LiveResource;
  pending: Pending[];
}

/** One wait, from just before a write until its pods run, within one deadline. */
export class Gate {
  private readonly deadline: number;
  private readonly warned = new Set<string>();
  private shown = "";

  constructor(
    private readonly client: ClusterClient,
    private readonly component: ComponentPlan,
    private readonly goal: Goal,
    private readonly report: Reporter,
    private readonly timeoutSeconds: number,
  ) {
    this.deadline = Date.now() + 1000 * timeoutSeconds;
  }

  /** Reports stuck pods while the provider writes and waits for Ready. */
  async during(write: Promise<unknown>): Promise<void> {
    const written = write.then(() => true);
    // The write keeps the process alive. If the engine gives up on it, this loop must not.
    while (!(await Promise.race([written, sleep(WATCH_MS, false, { ref: false })]))) {
      const { live, pending } = await this.look();
      if (live && pending.length > 0) this.showOrFail(pending);
    }
  }

  /**
   * Waits for the goal. Where the update did not write the resource, as under `--target` or in a
   * `destroy --run-program`, an unhealthy install is a warning.
   */
  async until(wasWritten: (live: LiveResource) => boolean): Promise<LiveResource | undefined> {
    const graceEnds = Math.min(this.deadline - SLOWEST_POLL_MS, Date.now() + GRACE_MS);
    for (let pause = FIRST_POLL_MS; ; pause = Math.min(1.3 * pause, SLOWEST_POLL_MS)) {
      const { live, pending } = await this.look();
      if (pending.length === 0) return live;
      if (live && !wasWritten(live)) {
        const elsewhere = this.goal.version !== undefined && live.spec.version !== this.goal.version;
        if (elsewhere || pending.some(({ stuck }) => stuck) || Date.now() > graceEnds) {
          const cause = `${this.title()} is not running as the program says, and this update did not change it`;
          this.report.problems([problem("not-ready", this.component.part, cause, this.diagnosis(pending))]);
          return live;
        }
      }
      this.showOrFail(pending);
      await sleep(pause);
    }
  }

  /** Nothing is pending for a resource that does not exist: its write was skipped. */
  private async look(): Promise<Look> {
    const { part, namespace, name } = this.component;
    try {
      const live = await readResource(this.client, part, namespace.name, name);
      const workloads = live ? await readOwnedWorkloads(this.client, live) : [];
      return { live, pending: live ? pendingFor({ resource: live, workloads }, this.goal) : [] };
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      return { pending: [{ what: "the API server", detail: error.message, stuck: true }] };
    }
  }

  private showOrFail(pending: Pending[]): void {
    if (Date.now() > this.deadline) {
      const advice =
        "Mend the cause and run the update again: it goes on from here. If it is only slow, raise timeoutSeconds.";
      throw this.report.error(
        `${this.title()} did not roll out within ${this.timeoutSeconds} s.\n${this.diagnosis(pending).replace(/^/gm, "  ")}\n${advice}`,
      );
    }
    for (const { what, detail } of pending.filter(({ stuck }) => stuck)) {
      const key = `${what} ${detail.split(":")[0]}`;
      if (!this.warned.has(key)) this.report.warn(`${this.title()}: ${what} is stuck: ${detail}`);
      this.warned.add(key);
    }
    const status = `${this.title()}: waiting for ${pending.map(({ what }) => what).join(", ")}`;
    if (status !== this.shown) this.report.progress(status);
    this.shown = status;
  }

  private diagnosis(pending: Pending[]): string {
    const lines = pending.map(({ what, detail }) => `${what.replace(/^the/, "The")}: ${detail}`);
    if (pending.every(({ what }) => !what.startsWith("the ")))
      lines.push("The Operator: Ready, as it does not check rollouts");
    if (pending.some(({ what, stuck }) => stuck && what.startsWith("StatefulSet"))) {
      lines.push("A StatefulSet does not replace a stuck pod: delete that pod once the cause is mended.");
    }
    return lines.join("\n");
  }

  private title(): string {
    return [TITLES[this.component.part], this.goal.version].filter(Boolean).join(" ");
  }
}

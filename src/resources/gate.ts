// The rollout gate: waits until an install runs with its new spec, and says what it is waiting for.
import { setTimeout as sleep } from "node:timers/promises";
import { ClusterError } from "../cluster/kubeconfig";
import { FaultWatch } from "../plan/live/faults";
import type { Pending } from "../plan/live/rollout";
import { isWaived, problem, type Problem } from "../plan/problems";
import type { Scope } from "./scope";

const FIRST_POLL_MS = 200;
const SLOWEST_POLL_MS = 1_000;

/** How long an install that is unwell may take to recover, in an update that writes nothing. */
const GRACE_MS = 20_000;

export interface Look {
  pending: Pending[];
  /** Whether this update changed it. Under `--target` or in a `destroy --run-program` it may not have. */
  written: boolean;
  /** Whether it was never asked for the version that the program names. */
  elsewhere?: boolean;
}

/** The Operator's Deployments, or what the Operator runs for a custom resource. */
export interface Rollout<Seen extends Look> {
  /** Such as `Serving 1.23.0`. */
  title: string;
  /** The arg that configures it. */
  path: string;
  look(): Promise<Seen>;
}

/**
 * Gives the last look once nothing is pending. It fails at the timeout, and before that on a fault that cannot heal.
 * An install that did roll out, and that this update did not change, is only warned of.
 */
export async function awaitRollout<Seen extends Look>(scope: Scope, rollout: Rollout<Seen>): Promise<Seen> {
  const { report, outline } = scope;
  const { title, path } = rollout;
  const started = Date.now();
  const deadline = started + 1000 * outline.timeoutSeconds;
  const graceEnds = Math.min(deadline - SLOWEST_POLL_MS, started + GRACE_MS);
  const faults = new FaultWatch(started);
  const show = progressOf(scope, title);
  const notReady = (pending: Pending[]): Problem =>
    problem(
      "not-ready",
      path,
      `${title} is not running as the program says, and this update did not change it`,
      diagnosis(pending),
    );
  const waived = isWaived(outline.skipChecks, "not-ready", path);

  for (let pause = FIRST_POLL_MS; ; pause = Math.min(1.3 * pause, SLOWEST_POLL_MS)) {
    // Where the other part has failed, the update is over, and should not last until this one's timeout.
    report.throwIfFailed();
    const seen = await rollout.look().catch((error: unknown) => {
      if (error instanceof ClusterError) return error;
      throw error;
    });
    const unreadable = seen instanceof ClusterError;
    const { pending, written } = unreadable ? unreadableLook(seen) : seen;
    if (!unreadable) {
      if (pending.length === 0) return seen;
      const owed = written || (!waived && !seen.elsewhere && pending.some(({ unfinished }) => unfinished));
      if (!owed && (seen.elsewhere || pending.some(({ stuck }) => stuck) || Date.now() > graceEnds)) {
        report.problems([notReady(pending)]);
        return seen;
      }
    }
    const hopeless = faults.hopeless(pending, Date.now(), written);
    if (hopeless.length > 0 || Date.now() > deadline) {
      const headline = hopeless.length > 0 ? "cannot roll out" : `did not roll out within ${outline.timeoutSeconds} s`;
      const causesFirst = [...hopeless, ...pending.filter((each) => !hopeless.includes(each))];
      const advice = [
        "Mend the cause and run the update again: it goes on from here.",
        ...(hopeless.length > 0 ? [] : ["If it is only slow, raise timeoutSeconds."]),
        ...(written ? [] : EARLIER_UPDATE),
      ];
      throw report.fail(`${title} ${headline}.\n${diagnosis(causesFirst).replace(/^/gm, "  ")}\n${advice.join(" ")}`);
    }
    show(pending);
    await sleep(pause);
  }
}

const EARLIER_UPDATE = [
  "An earlier update made this change.",
  "If the cause is mended already, Kubernetes may be backing off: `kubectl rollout restart` makes a workload try again now.",
  'To go on without it, as for a --target run, add "not-ready" to skipChecks.',
];

function unreadableLook({ message }: ClusterError): Look {
  const pending = { what: "the API server", detail: message, stuck: true, unfinished: true, starting: true };
  return { pending: [pending], written: true };
}

/** Keeps the status line current, and warns once of each reason why something is stuck. */
function progressOf({ report }: Scope, title: string): (pending: Pending[]) => void {
  const warned = new Set<string>();
  let shown = "";
  return (pending) => {
    // A healthy install has refusals and crashes that pass, so those are reported when they have lasted.
    for (const { what, detail } of pending.filter(({ stuck, refused, crashing }) => stuck && !refused && !crashing)) {
      const key = `${what} ${detail.split(":")[0]}`;
      if (!warned.has(key)) report.warn(`${title}: ${what} is stuck: ${detail}`);
      warned.add(key);
    }
    const status = `${title}: waiting for ${pending.map(({ what }) => what).join(", ")}`;
    if (status !== shown) report.progress(status);
    shown = status;
  };
}

function diagnosis(pending: Pending[]): string {
  const lines = pending.map(({ what, detail }) => `${what.replace(/^the/, "The")}: ${detail}`);
  if (pending.some(({ what, stuck }) => stuck && what.startsWith("StatefulSet"))) {
    lines.push("A StatefulSet does not replace a stuck pod: delete that pod once the cause is mended.");
  }
  return lines.join("\n");
}

// The rollout gate: waits until an install runs with its new spec, and says what it is waiting for.
import { setTimeout as sleep } from "node:timers/promises";
import { asClusterError, ClusterError } from "../cluster/kubeconfig";
import { isWaived } from "../model/judge";
import { problem } from "../model/problems";
import type { Plan } from "../plan";
import { FaultWatch } from "../plan/live/faults";
import type { Pending } from "../plan/live/rollout";
import type { Reporter } from "./report";

const FIRST_POLL_MS = 200;
const SLOWEST_POLL_MS = 1_000;

/** How long an install that is unwell may take to recover, in an update that writes nothing. */
const GRACE_MS = 20_000;

interface Waiter {
  report: Reporter;
  plan: Pick<Plan, "timeoutSeconds" | "waivers">;
  /** The arg that sets the timeout. */
  timeoutArg?: string;
}

/** The result of one poll. */
export interface Look {
  pending: Pending[];
  /** Whether this update changed it. Under `--target` or in a `destroy --run-program` it may not have. */
  written: boolean;
  /** Whether the write that asks for the awaited version was skipped, so that waiting is pointless. */
  skipped?: boolean;
}

/**
 * Gives the last look once nothing is pending. It fails at the timeout, and before that on a fault that cannot heal.
 * An install that did roll out, and that this update did not change, is only warned of.
 * `title` is such as `Serving 1.23.0`, and `path` is the arg that configures it.
 */
export async function awaitRollout<Seen extends Look>(
  { report, plan, timeoutArg = "timeoutSeconds" }: Waiter,
  title: string,
  path: string,
  look: () => Promise<Seen>,
): Promise<Seen> {
  const started = Date.now();
  const deadline = started + 1000 * plan.timeoutSeconds;
  const graceEnds = Math.min(deadline - SLOWEST_POLL_MS, started + GRACE_MS);
  const faults = new FaultWatch(started);
  const show = progressOf(report, title);

  const waived = isWaived(plan.waivers, "not-ready", path);

  for (let pause = FIRST_POLL_MS; ; pause = Math.min(1.3 * pause, SLOWEST_POLL_MS)) {
    // Where the other part has failed, the update is over, and should not last until this one's timeout.
    report.throwIfFailed();
    const seen = await look().catch(asClusterError);
    const unreadable = seen instanceof ClusterError;
    const { pending, written } = unreadable ? unreadableLook(seen) : seen;
    if (!unreadable) {
      if (pending.length === 0) return seen;
      const mustRollOut = written || (!waived && !seen.skipped && pending.some(({ unfinished }) => unfinished));
      if (!mustRollOut && (seen.skipped || pending.some(({ stuck }) => stuck) || Date.now() > graceEnds)) {
        const cause = `${title} is not running as the program says, and this update did not change it`;
        report.problems([problem("not-ready", { path, cause, fix: diagnosis(pending) })]);
        return seen;
      }
    }
    const hopeless = faults.hopeless(pending, Date.now(), written);
    if (hopeless.length > 0 || Date.now() > deadline) {
      const headline = hopeless.length > 0 ? "cannot roll out" : `did not roll out within ${plan.timeoutSeconds} s`;
      const causesFirst = [...hopeless, ...pending.filter((each) => !hopeless.includes(each))];
      const advice = [
        "Mend the cause and run the update again: it goes on from here.",
        ...(hopeless.length > 0 ? [] : [`If it is only slow, raise ${timeoutArg}.`]),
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
function progressOf(report: Reporter, title: string): (pending: Pending[]) => void {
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
  const lines = pending.map(({ what, detail }) => `${what.charAt(0).toUpperCase()}${what.slice(1)}: ${detail}`);
  if (pending.some(({ kind, stuck }) => stuck && kind === "StatefulSet")) {
    lines.push("A StatefulSet does not replace a stuck pod: delete that pod once the cause is mended.");
  }
  return lines.join("\n");
}

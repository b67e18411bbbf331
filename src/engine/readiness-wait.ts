// The readiness wait: waits until something runs with its new spec, and says what it is waiting for.
import { isWaived } from "../core/judge";
import { poll } from "../core/poll";
import { problem } from "../core/problems";
import { asClusterError, type ClusterError } from "../kube/errors";
import type { Pending } from "../kube/health";
import { FaultWatch } from "./faults";
import type { Reporter } from "./report";
import type { Update } from "./update";

const FIRST_POLL_MS = 200;
const SLOWEST_POLL_MS = 1_000;

/**
 * In an update that writes nothing, how long something unhealthy gets to recover before the wait ends with a warning.
 */
const GRACE_MS = 20_000;

/**
 * Reasons that a healthy install has until another of its workloads runs. An add-on's dispatchers may wait for a webhook to admit
 * their pods, and then for a controller to make their ConfigMaps.
 */
const WAITS_FOR_OTHER = /^FailedCreate: .*failed calling webhook|^FailedMount: .*configmap ".*" not found/;

/** How long that other workload may take to start, with the pull of its image. */
const OTHER_STARTS_MS = 180_000;

/** The result of one poll. */
export interface Progress {
  pending: Pending[];
  /** Whether this update changed what is awaited. Under `--target` or in a `destroy --run-program` it may not have. */
  written: boolean;
  /** Whether the write that asks for the awaited version was skipped, so that waiting is pointless. */
  skipped?: boolean;
}

/**
 * Polls `read` until nothing is pending, and gives its last result. Fails at the timeout, or sooner on a fault that
 * cannot heal. A workload that once rolled out, broke later and was not changed by this update only gets a warning.
 *
 * `title` names what is awaited, such as `Serving 1.23.0`. `path` is the arg that configures it.
 */
export async function waitUntilReady<Seen extends Progress>(
  { report, plan, type }: Pick<Update, "report" | "plan" | "type">,
  title: string,
  path: string,
  read: () => Promise<Seen>,
): Promise<Seen> {
  const started = Date.now();
  const timeoutMs = 1000 * plan.timeoutSeconds;
  const graceEnds = started + Math.min(timeoutMs - SLOWEST_POLL_MS, GRACE_MS);
  const waived = isWaived(plan.waivers, "not-ready", path);
  const faults = new FaultWatch(started);

  const endsWithWarning = ({ pending, written, skipped }: Progress): boolean => {
    const mustRollOut = written || (!waived && !skipped && pending.some(({ neverRolledOut }) => neverRolledOut));
    return !mustRollOut && (skipped || pending.some(({ stuck }) => stuck) || Date.now() > graceEnds);
  };
  const assess = async (): Promise<{ progress: Progress; isOver: boolean; hopeless: Pending[] }> => {
    // Once another wait of the component has failed, the update has failed, and should not last until this wait's
    // timeout.
    report.throwIfFailed();
    const progress = await read().catch((error: unknown) => unreadableProgress(asClusterError(error)));
    const { pending, written } = progress;
    const isOver = pending.length === 0 || endsWithWarning(progress);
    return { progress, isOver, hopeless: isOver ? [] : faults.hopeless(pending, Date.now(), written) };
  };
  const show = statusLine(report, title);
  const { progress, isOver, hopeless } = await poll(assess, {
    until: (each) => each.isOver || each.hopeless.length > 0,
    timeoutMs,
    pauseMs: (round) => Math.min(FIRST_POLL_MS * 1.3 ** round, SLOWEST_POLL_MS),
    meanwhile: (each) => show(each.progress.pending),
  });

  const { pending, written } = progress;
  if (isOver) {
    const cause = `${title} is not running as the program says, and this update did not change it`;
    if (pending.length > 0) report.problems([problem("not-ready", { path, cause, fix: diagnosis(pending) })]);
    // A read that failed counts as pending and written, so it is never what ends the wait.
    return progress as Seen;
  }
  const headline = hopeless.length > 0 ? "cannot roll out" : `did not roll out within ${plan.timeoutSeconds} s`;
  const causesFirst = [...hopeless, ...pending.filter((each) => !hopeless.includes(each))];
  const usualAdvice = [
    "Mend the cause and run the update again: it goes on from here.",
    ...(hopeless.length > 0 ? [] : [`If it is only slow, raise ${type.timeoutArg}.`]),
    ...(written ? [] : ADVICE_IF_UNCHANGED),
  ];
  const advice = causesFirst[0]?.advice ?? usualAdvice.join(" ");
  throw report.fail(`${title} ${headline}.\n${diagnosis(causesFirst).replace(/^/gm, "  ")}\n${advice}`);
}

/** For a change that a previous update wrote, and that has never rolled out. */
const ADVICE_IF_UNCHANGED = [
  "An earlier update made this change.",
  "If the cause is mended already, a controller may be backing off, so run the update again in a minute. `kubectl rollout restart` makes a Deployment try again now.",
  'To go on without it, as for a --target run, add "not-ready" to skipChecks.',
];

/** A read that fails is tried again until the timeout, and never passes for ready. */
function unreadableProgress({ message }: ClusterError): Progress {
  const pending = { what: "the API server", detail: message, stuck: true, neverRolledOut: true, starting: true };
  return { pending: [pending], written: true };
}

/** Keeps the status line current, and warns once of each reason why something is stuck. */
function statusLine(report: Reporter, title: string): (pending: Pending[]) => void {
  const warned = new Set<string>();
  const started = Date.now();
  let shown = "";
  return (pending) => {
    // A healthy install has refusals, crashes and waits that pass, so those are reported only once they have lasted.
    const isPassing = ({ refused, crashing, detail }: Pending): boolean =>
      Boolean(refused || crashing) || (WAITS_FOR_OTHER.test(detail) && Date.now() - started < OTHER_STARTS_MS);
    for (const { what, detail } of pending.filter((each) => each.stuck && !isPassing(each))) {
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

// Why a Knative object is not yet Ready at its present generation, and whether waiting can help.
// A fault is a reason that waiting cannot mend, so the readiness wait gives up on it before its timeout.
import type { Data } from "../../core/data";
import type { ObjectRef } from "../../core/objects";
import type { ClusterClient } from "../../kube/client";
import type { Pending } from "../../kube/health";
import type { Condition, KubeObject } from "../../kube/objects";

/** The fields that the status of any kind may have. A Service has more: see `ServiceStatus`. */
export interface AppStatus {
  observedGeneration?: number;
  conditions?: Condition[];
  url?: string;
  address?: { url?: string };
}

/** An application's object as it is on the cluster. */
export type LiveApp<Spec = Data> = KubeObject<Spec, AppStatus>;

/** One look at an object during its readiness wait. */
export interface ReadinessPoll<Spec = Data> {
  client: ClusterClient;
  ref: ObjectRef;
  /** The object as it is now. */
  live: LiveApp<Spec>;
  /** The object as it was before this update wrote it. Undefined for a new object. */
  before?: LiveApp<Spec>;
  /** How long the wait has lasted. */
  waitedMs?: number;
  /** The name of the Secret that we wrote for the pod's secret files and variables. */
  ownSecret?: string;
}

/** How the readiness wait judges the objects of one kind. */
export interface Readiness {
  /** The reasons of Ready=False that waiting cannot mend. */
  faults: RegExp;
  /** The reasons of Ready=False that a healthy object shows too, but not for long. See `doubtful`. */
  doubts?: RegExp;
  /** Asked while no controller has seen the object's present generation, for a kind that can find out why. */
  whyUnobserved?(poll: ReadinessPoll): Promise<Pending | undefined>;
  /** Asked before the Ready condition is looked at. It finds what that condition does not tell, or tells less exactly. */
  beyondReady?(poll: ReadinessPoll): Promise<Pending | undefined>;
}

/** Knative reports these faults of a pod only at its progress deadline, which is ten minutes away. */
export const POD_FAULTS = /^(ErrImage|ImagePullBackOff|InvalidImageName|\w+Container\w*Error|FailedMount.*not found)/;

/** Finds a container's own output in a message of Serving's or of `diagnose`. Group 1 is the words that introduce the output. */
export const OUTPUT = /(Container failed with|exited with \d+(?: \(\w+\))?): [^]*/;

/** How long a doubtful reason may last. A controller restarts, and a channel starts, in much less time. */
const DOUBT_MS = 45_000;

/** What the object still waits for. The list is empty once the object is ready. */
export async function pendingApp(readiness: Readiness, poll: ReadinessPoll): Promise<Pending[]> {
  const { ref, live } = poll;
  if (live.status?.observedGeneration !== live.metadata.generation) {
    const reason = await readiness.whyUnobserved?.(poll);
    return [reason ?? pending(`${ref.kind} ${ref.name}`, "no controller has seen this change yet")];
  }
  const beyondReady = await readiness.beyondReady?.(poll);
  if (beyondReady) return [beyondReady];
  return readyOf(live)?.status === "True" ? [] : [notReady(poll, readiness)];
}

/** Why the object is not ready, in the words of its own Ready condition. */
export function notReady({ ref, live }: ReadinessPoll, { faults, doubts }: Readiness): Pending {
  const what = `${ref.kind} ${ref.name}`;
  const ready = readyOf(live);
  const detail = describeCondition(ready);
  if (ready?.status !== "False") return pending(what, detail);
  const reason = ready.reason ?? "";
  if (faults.test(reason)) return pending(what, detail, true);
  return doubts?.test(reason) ? doubtful(what, detail) : pending(what, detail);
}

/** A reason that may pass by itself. It counts as a fault only once it has lasted for `DOUBT_MS`. */
export function doubtful(what: string, detail: string): Pending {
  return { ...pending(what, detail, true), stuck: false, patienceMs: DOUBT_MS };
}

/** An object that is not ready always counts as never rolled out, so that a rerun without the fix fails again. */
export function pending(what: string, detail: string, isFault = false): Pending {
  return { what, detail, stuck: isFault, refused: isFault, neverRolledOut: true };
}

export function readyOf({ status }: KubeObject<unknown, AppStatus>): Condition | undefined {
  return status?.conditions?.find(({ type }) => type === "Ready");
}

/**
 * A condition's reason and message, fit to be printed. The message may end in a container's last lines of output. Their line
 * breaks are kept, and every other control character becomes a space.
 */
export function describeCondition(condition: Condition | undefined): string {
  const words = [condition?.reason, condition?.message?.trim()].filter(Boolean).join(": ");
  return words.replace(/(?!\n)\p{Cc}/gu, " ").replaceAll("\n", "\n  ") || "it is not ready yet";
}

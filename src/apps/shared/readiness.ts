// What stands between an object of Knative's and Ready at its present generation, and whether waiting can help.
import type { Data } from "../../core/data";
import type { ObjectRef } from "../../core/objects";
import type { ClusterClient } from "../../kube/client";
import type { Pending } from "../../kube/health";
import type { Condition, KubeObject } from "../../kube/objects";

export interface AppStatus {
  observedGeneration?: number;
  conditions?: Condition[];
  url?: string;
  address?: { url?: string };
  latestCreatedRevisionName?: string;
  latestReadyRevisionName?: string;
  traffic?: { revisionName: string; latestRevision?: boolean; percent?: number; tag?: string; url?: string }[];
}

/** An application's object as it is on the cluster. */
export type LiveApp<Spec = Data> = KubeObject<Spec, AppStatus>;

/** One poll of an object. */
export interface ReadinessPoll<Spec = Data> {
  client: ClusterClient;
  ref: ObjectRef;
  live: LiveApp<Spec>;
  /** The object as this update found it. */
  before?: LiveApp<Spec>;
  /** How long the wait has lasted. */
  waitedMs?: number;
  /** The name of the Secret that holds the object's contents. */
  ownSecret?: string;
}

/** What is particular to the wait for one kind. */
export interface Readiness {
  /** The reasons of Ready=False that waiting cannot mend. */
  faults: RegExp;
  /** Those that a healthy object shows too, but not for long. */
  doubts?: RegExp;
  /** Why no controller has seen the present generation, where more can be said than that. */
  whyUnobserved?(reading: ReadinessPoll): Promise<Pending | undefined>;
  /** What the object waits for that its Ready does not tell. */
  beyondReady?(reading: ReadinessPoll): Promise<Pending | undefined>;
}

/** Serving says Unknown while it works, so whatever it says with False is a fault. */
export const SERVING_FAULTS = /^/;

/** The reasons of Eventing's that are faults for certain. The last two lines are Kafka's. */
export const EVENTING_FAULTS = new RegExp(
  [
    "^(BrokerDoesNotExist|DependencyDoesNotExist|ChannelTemplateFailed|ChannelFailure|Unable to get the .* URI)$",
    "^Failed to (get broker auth secret|obtain Kafka cluster admin|create topic|resolve trigger config)",
    "^Topic is not present or invalid$",
  ].join("|"),
);

/** Knative reports these faults of a pod only at its progress deadline, which is ten minutes away. */
export const POD_FAULTS = /^(ErrImage|ImagePullBackOff|InvalidImageName|\w+Container\w*Error|FailedMount.*not found)/;

/** What leads up to a container's own output, in Serving's words and in those of `diagnose`. */
export const OUTPUT = /(Container failed with|exited with \d+(?: \(\w+\))?): [^]*/;

/** A controller that restarts, or a channel that starts, is back well within this time. */
const DOUBT_MS = 45_000;

/** Empty once the object is ready. */
export async function pendingApp(readiness: Readiness, reading: ReadinessPoll): Promise<Pending[]> {
  const { ref, live } = reading;
  if (live.status?.observedGeneration !== live.metadata.generation) {
    const reason = await readiness.whyUnobserved?.(reading);
    return [reason ?? pending(`${ref.kind} ${ref.name}`, "no controller has seen this change yet")];
  }
  const beyond = await readiness.beyondReady?.(reading);
  if (beyond) return [beyond];
  return readyOf(live)?.status === "True" ? [] : [notReady(reading, readiness)];
}

/** The object's own words for why it is not ready. */
export function notReady({ ref, live }: ReadinessPoll, { faults, doubts }: Readiness): Pending {
  const [what, ready] = [`${ref.kind} ${ref.name}`, readyOf(live)];
  const isAmong = (reasons?: RegExp): boolean =>
    ready?.status === "False" && reasons?.test(ready.reason ?? "") === true;
  const detail = describeCondition(ready);
  return !isAmong(faults) && isAmong(doubts) ? doubtful(what, detail) : pending(what, detail, isAmong(faults));
}

/** What counts as a fault only once it has lasted longer than the others must. */
export function doubtful(what: string, detail: string): Pending {
  return { ...pending(what, detail, true), stuck: false, patienceMs: DOUBT_MS };
}

/** An object that is not ready always counts as unfinished, so that a rerun without the fix fails again. */
export function pending(what: string, detail: string, failed = false): Pending {
  return { what, detail, stuck: failed, refused: failed, neverRolledOut: true };
}

export function readyOf({ status }: KubeObject<unknown, AppStatus>): Condition | undefined {
  return status?.conditions?.find(({ type }) => type === "Ready");
}

/** A message may end in a container's last lines, which keep their breaks and lose their other control characters. */
export function describeCondition(condition: Condition | undefined): string {
  const words = [condition?.reason, condition?.message?.trim()].filter(Boolean).join(": ");
  return words.replace(/(?!\n)\p{Cc}/gu, " ").replaceAll("\n", "\n  ") || "it is not ready yet";
}

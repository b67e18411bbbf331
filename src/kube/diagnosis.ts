// Why a workload has not rolled out, from its pods, its events and the log of a container that crashed.
import { jsonObject } from "../core/data";
import { apiPath, type ClusterClient } from "./client";
import { asClusterError } from "./errors";
import { isRefusal, type WorkloadHealth } from "./health";
import { hasCondition } from "./objects";
import type { ContainerStatus, Event, Pod, Workload } from "./types";

export type { Event, Pod };

export type Diagnosis = Pick<WorkloadHealth, "stuck" | "refused" | "starting" | "restarts" | "crashing">;

/** The reasons for which even a healthy pod's containers wait for a moment. */
const STARTING = ["ContainerCreating", "PodInitializing"];

/** Faults that show only as events, and not in a status. */
const STUCK_EVENTS = ["FailedMount", "FailedCreatePodSandBox", "FailedCreate"];

/** Enough to reach back over a Go stack trace. */
const LOG_LINES = 100;
const LOG_TIMEOUT_MS = 3_000;
const LONGEST_QUOTE = 600;

export async function diagnose(
  client: ClusterClient,
  workload: Workload,
  pods: Pod[],
  events: Event[],
): Promise<Diagnosis> {
  const { metadata, spec, status } = workload;
  const selector = Object.entries(spec?.selector?.matchLabels ?? {});
  const own = pods.filter(
    (pod) => !pod.metadata.deletionTimestamp && selector.every(([key, value]) => pod.metadata.labels?.[key] === value),
  );
  const unready = own.filter((pod) => !hasCondition(pod.status, "Ready"));
  const containers = unready.flatMap((pod) => containersOf(pod).map((container) => ({ pod, ...container })));
  const starting = unready.some((pod) => !containersOf(pod).some(hasRun));
  const restarts = Math.max(0, ...containers.map(({ restartCount = 0 }) => restartCount));
  const crashed = containers.find(isBetweenCrashes);
  if (crashed) return { starting, restarts, crashing: true, stuck: await describeCrash(client, crashed.pod, crashed) };

  const uids = [...(own.length === 0 ? [metadata.uid] : []), ...unready.map((pod) => pod.metadata.uid)];
  const [fault] = [
    ...containers
      .flatMap(({ state }) => state?.waiting ?? [])
      .filter(({ reason }) => reason && !STARTING.includes(reason)),
    ...unready
      .flatMap((pod) => pod.status?.conditions ?? [])
      .filter(({ type, status: value }) => type === "PodScheduled" && value === "False"),
    // A Deployment still reports the ReplicaFailure of its old ReplicaSet while the pod of a corrected one starts.
    ...(status?.conditions ?? []).filter(
      ({ type, status: value }) =>
        value === "True" && (type === "Failed" || (type === "ReplicaFailure" && unready.length === 0)),
    ),
    ...events.filter(
      ({ involvedObject, reason = "" }) => STUCK_EVENTS.includes(reason) && uids.includes(involvedObject?.uid ?? ""),
    ),
  ];
  const stuck = fault && [fault.reason, fault.message].filter(Boolean).join(": ");
  return { starting, restarts, stuck, refused: fault?.reason === "FailedCreate" && isRefusal(fault.message) };
}

/** Looks for `pattern` in the messages of the events of the objects with these `uids`, and gives the last match. */
export function matchInEvents(pattern: RegExp, uids: (string | undefined)[], events: Event[]): string[] | undefined {
  return events
    .filter(({ involvedObject }) => uids.includes(involvedObject?.uid))
    .map(({ message = "" }) => pattern.exec(message) ?? undefined)
    .findLast(Boolean);
}

function hasRun({ state, lastState }: ContainerStatus): boolean {
  return Boolean(state?.running ?? state?.terminated ?? lastState?.terminated);
}

function containersOf({ status = {} }: Pod): ContainerStatus[] {
  return [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
}

/**
 * Whether a container is in a crash loop. A kubelet may show the latest exit for a while before it says
 * CrashLoopBackOff.
 */
function isBetweenCrashes({ state = {}, restartCount = 0 }: ContainerStatus): boolean {
  return state.waiting?.reason === "CrashLoopBackOff" || (restartCount > 0 && Boolean(state.terminated?.exitCode));
}

async function describeCrash(client: ClusterClient, { metadata }: Pod, container: ContainerStatus): Promise<string> {
  const { exitCode, reason, message } = container.state?.terminated ?? container.lastState?.terminated ?? {};
  const pod = apiPath("v1", "pods", metadata.namespace, metadata.name);
  const query = `container=${container.name}&previous=true&tailLines=${LOG_LINES}`;
  const log = message ?? (await client.text(`${pod}/log?${query}`, LOG_TIMEOUT_MS).catch(asClusterError));
  const words = typeof log === "string" ? lastMessage(log) : "";
  const ending = words
    ? `: ${words}`
    : `. See: kubectl logs -n ${metadata.namespace} ${metadata.name} -c ${container.name} --previous`;
  return `CrashLoopBackOff: ${container.name} exited with ${exitCode}${reason === "OOMKilled" ? " (OOMKilled)" : ""}${ending}`;
}

/**
 * A program's last words in its log: its panic without the stack trace, or else its last line. Of a line in JSON, only
 * the message and the error are kept.
 */
export function lastMessage(log: string): string {
  const lines = log.split("\n").filter((line) => line.trim());
  const line = lines.findLast((each) => /^(panic|fatal error): /.test(each)) ?? lines.at(-1) ?? "";
  const { message, msg, error } = jsonObject(line);
  const text = [message ?? msg, error].filter(Boolean).join(": ") || line;
  const plain = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  // A long text is cut between words. Part of a secret could be too short for the redaction to recognise.
  return plain.length > LONGEST_QUOTE ? `${plain.slice(0, LONGEST_QUOTE).replace(/(?<= )\S*$/, "")}...` : plain;
}

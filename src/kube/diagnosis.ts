// Why a workload has not rolled out, from its pods, its events and the log of a container that crashed.
import { jsonObject } from "../core/data";
import { apiPath, type ClusterClient } from "./client";
import { asClusterError } from "./errors";
import { isRefusal, type WorkloadHealth } from "./health";
import { hasCondition } from "./objects";
import type { ContainerStatus, Event, Pod, Workload } from "./types";

export type { Event, Pod };

export type Diagnosis = Pick<WorkloadHealth, "stuck" | "refused" | "starting" | "restarts" | "crashing">;

/** What every healthy pod waits in for a moment. */
const STARTING = ["ContainerCreating", "PodInitializing"];

/** Faults that show as events alone. */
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
  const starting = unready.some(
    (pod) =>
      !containersOf(pod).some(({ state, lastState }) => state?.running ?? state?.terminated ?? lastState?.terminated),
  );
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
    // A Deployment keeps the failure of its old ReplicaSet while the pod of a mended one starts.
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

/** The match in the latest of these objects' events that has one. */
export function matchInEvents(pattern: RegExp, uids: (string | undefined)[], events: Event[]): string[] | undefined {
  return events
    .filter(({ involvedObject }) => uids.includes(involvedObject?.uid))
    .map(({ message = "" }) => pattern.exec(message) ?? undefined)
    .findLast(Boolean);
}

function containersOf({ status = {} }: Pod): ContainerStatus[] {
  return [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
}

/** A kubelet may show the latest exit for a while before it names the back-off. */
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

/** What a program said last: its panic without the stack trace, or its last line, read as a record if it is JSON. */
export function lastMessage(log: string): string {
  const lines = log.split("\n").filter((line) => line.trim());
  const line = lines.findLast((each) => /^(panic|fatal error): /.test(each)) ?? lines.at(-1) ?? "";
  const { message, msg, error } = jsonObject(line);
  const text = [message ?? msg, error].filter(Boolean).join(": ") || line;
  const plain = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  // The cut takes the whole of its last word, as the stump of a secret could be too short to be recognised.
  return plain.length > LONGEST_QUOTE ? `${plain.slice(0, LONGEST_QUOTE).replace(/(?<= )\S*$/, "")}...` : plain;
}

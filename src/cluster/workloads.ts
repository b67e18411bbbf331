// How far each workload has rolled out, and why it is stuck.
import type { Labels } from "../catalog/types";
import type { LiveResource, WorkloadHealth } from "../plan/live/facts";
import { type ClusterClient, collectionPath, type Condition, type KubeObject } from "./client";

export type Workload = KubeObject<
  { replicas?: number; selector?: { matchLabels?: Labels } },
  {
    observedGeneration?: number;
    replicas?: number;
    updatedReplicas?: number;
    availableReplicas?: number;
    conditions?: Condition[];
  }
>;

interface ContainerStatus {
  state?: { waiting?: { reason?: string; message?: string } };
}

type Pod = KubeObject<
  unknown,
  { conditions?: Condition[]; containerStatuses?: ContainerStatus[]; initContainerStatuses?: ContainerStatus[] }
>;

interface Event {
  involvedObject: { uid?: string };
  reason?: string;
  message?: string;
}

const KINDS = [
  ["apps/v1", "Deployment"],
  ["apps/v1", "StatefulSet"],
  ["batch/v1", "Job"],
] as const;

/** What every healthy pod waits in for a moment. */
const STARTING = ["ContainerCreating", "PodInitializing"];

/** Faults that show as events alone. */
const STUCK_EVENTS = ["FailedMount", "FailedCreatePodSandBox", "FailedCreate"];

/** The workloads that the Operator made for a custom resource. */
export function readOwnedWorkloads(client: ClusterClient, { namespace, uid }: LiveResource): Promise<WorkloadHealth[]> {
  return readWorkloads(
    client,
    namespace,
    ({ metadata }) => metadata.ownerReferences?.some((owner) => owner.uid === uid) ?? false,
  );
}

export async function readWorkloads(
  client: ClusterClient,
  namespace: string,
  wanted: (workload: Workload) => boolean,
): Promise<WorkloadHealth[]> {
  const lists = KINDS.map(async ([apiVersion, kind]) =>
    (await client.list<Workload>(collectionPath(apiVersion, kind, namespace)))
      .filter((workload) => wanted(workload) && !workload.metadata.deletionTimestamp)
      .map((workload) => ({ workload, health: healthOf(kind, workload) })),
  );
  const all = (await Promise.all(lists)).flat();
  if (all.every(({ health }) => health.done)) return all.map(({ health }) => health);
  const [pods, events] = await Promise.all([
    client.list<Pod>(collectionPath("v1", "Pod", namespace)),
    client.list<Event>(`${collectionPath("v1", "Event", namespace)}?fieldSelector=type%3DWarning`),
  ]);
  return all.map(({ workload, health }) =>
    health.done ? health : { ...health, stuck: diagnose(workload, pods, events) },
  );
}

function healthOf(kind: WorkloadHealth["kind"], { metadata, spec = {}, status = {} }: Workload): WorkloadHealth {
  const { name, generateName, generation = 0 } = metadata;
  if (kind === "Job") {
    const done = status.conditions?.some(({ type, status: value }) => type === "Complete" && value === "True") ?? false;
    return { kind, name, generateName, done, progress: done ? "succeeded" : "not finished" };
  }
  const { observedGeneration = 0, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status;
  const wanted = spec.replicas ?? 1;
  const old = replicas - updatedReplicas;
  const done = observedGeneration >= generation && updatedReplicas >= wanted && old <= 0 && availableReplicas >= wanted;
  const ready = Math.max(0, Math.min(updatedReplicas, availableReplicas - old));
  return { kind, name, done, progress: `${ready}/${wanted} ready${old > 0 ? `, ${old} old` : ""}` };
}

function diagnose({ metadata, spec, status }: Workload, pods: Pod[], events: Event[]): string | undefined {
  const selector = Object.entries(spec?.selector?.matchLabels ?? {});
  const own = pods.filter(
    (pod) => !pod.metadata.deletionTimestamp && selector.every(([key, value]) => pod.metadata.labels?.[key] === value),
  );
  const unready = own.filter(
    (pod) => !pod.status?.conditions?.some(({ type, status: value }) => type === "Ready" && value === "True"),
  );
  const uids = [...(own.length === 0 ? [metadata.uid] : []), ...unready.map((pod) => pod.metadata.uid)];
  const [fault] = [
    ...unready.flatMap(({ status: pod = {} }) => [
      ...[...(pod.initContainerStatuses ?? []), ...(pod.containerStatuses ?? [])]
        .flatMap(({ state }) => state?.waiting ?? [])
        .filter(({ reason = "" }) => reason && !STARTING.includes(reason)),
      ...(pod.conditions ?? []).filter(({ type, status: value }) => type === "PodScheduled" && value === "False"),
    ]),
    ...(status?.conditions ?? []).filter(
      ({ type, status: value }) => ["ReplicaFailure", "Failed"].includes(type) && value === "True",
    ),
    ...events.filter(
      ({ involvedObject, reason = "" }) => STUCK_EVENTS.includes(reason) && uids.includes(involvedObject.uid ?? ""),
    ),
  ];
  return fault && [fault.reason, fault.message].filter(Boolean).join(": ");
}

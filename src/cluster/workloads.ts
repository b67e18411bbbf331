// How far each workload has rolled out.
import type { Labels } from "../catalog/types";
import type { LiveResource, WorkloadHealth } from "../model/facts";
import { apiPath, type ClusterClient, type Condition, hasCondition, isOwnedBy, type KubeObject } from "./client";
import { diagnose, type Event, type Pod } from "./diagnosis";

export type Workload = KubeObject<
  { replicas?: number; selector?: { matchLabels?: Labels } },
  {
    observedGeneration?: number;
    replicas?: number;
    updatedReplicas?: number;
    availableReplicas?: number;
    currentRevision?: string;
    updateRevision?: string;
    conditions?: Condition[];
  }
>;

const KINDS = [
  ["apps/v1", "deployments", "Deployment"],
  ["apps/v1", "statefulsets", "StatefulSet"],
  ["batch/v1", "jobs", "Job"],
] as const;

/** The workloads that the Operator made for a custom resource. */
export function readOwnedWorkloads(client: ClusterClient, resource: LiveResource): Promise<WorkloadHealth[]> {
  return readWorkloads(client, resource.namespace, isOwnedBy(resource));
}

export async function readWorkloads(
  client: ClusterClient,
  namespace: string,
  wanted: (workload: Workload) => boolean,
): Promise<WorkloadHealth[]> {
  const lists = KINDS.map(async ([apiVersion, resource, kind]) =>
    (await client.list<Workload>(apiPath(apiVersion, resource, namespace)))
      .filter((workload) => wanted(workload) && !(kind === "Job" && workload.metadata.deletionTimestamp))
      .map((workload) => ({ workload, health: healthOf(kind, workload) })),
  );
  const all = (await Promise.all(lists)).flat();
  if (all.every(({ health }) => health.done)) return all.map(({ health }) => health);
  const [pods, events] = await Promise.all([
    client.list<Pod>(apiPath("v1", "pods", namespace)),
    client.list<Event>(`${apiPath("v1", "events", namespace)}?fieldSelector=type%3DWarning`),
  ]);
  return Promise.all(
    all.map(async ({ workload, health }) =>
      health.done ? health : { ...health, ...(await diagnose(client, workload, pods, events)) },
    ),
  );
}

export function healthOf(kind: WorkloadHealth["kind"], { metadata, spec = {}, status = {} }: Workload): WorkloadHealth {
  const { name, generateName, uid, generation = 0 } = metadata;
  if (kind === "Job") {
    const done = hasCondition(status, "Complete");
    return { kind, name, generateName, uid, done, progress: done ? "succeeded" : "not finished" };
  }
  // It looks available for as long as its pods drain, and its successor cannot be created until then.
  if (metadata.deletionTimestamp) return { kind, name, generation, done: false, progress: "being deleted" };
  const { observedGeneration = 0, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status;
  const wanted = spec.replicas ?? 1;
  const old = replicas - updatedReplicas;
  const unobserved = observedGeneration < generation;
  const done = !unobserved && updatedReplicas >= wanted && old <= 0 && availableReplicas >= wanted;
  const ready = Math.max(0, Math.min(updatedReplicas, availableReplicas - old));
  // Kubernetes leaves this reason on a Deployment once its newest pods were all available, whatever becomes of them.
  const completed =
    kind === "Deployment"
      ? status.conditions?.some(({ reason }) => reason === "NewReplicaSetAvailable")
      : status.currentRevision === status.updateRevision;
  const rolledOut = done || (!unobserved && completed);
  const counts = `${ready}/${wanted} ready${old > 0 ? `, ${old} old` : ""}`;
  const health = { kind, name, generation, replicas: wanted, done, rolledOut, progress: counts };
  return unobserved
    ? { ...health, unobserved, progress: `${counts}, and Kubernetes has not seen its last change` }
    : health;
}

/** The fewest pods that the autoscalers of a namespace allow, by the name of the workload that each one scales. */
export async function readMinReplicas(client: ClusterClient, namespace: string): Promise<Map<string, number>> {
  type Autoscaler = { spec: { scaleTargetRef: { name: string }; minReplicas: number } };
  const autoscalers = await client.list<Autoscaler>(apiPath("autoscaling/v2", "horizontalpodautoscalers", namespace));
  return new Map(autoscalers.map(({ spec }) => [spec.scaleTargetRef.name, spec.minReplicas]));
}

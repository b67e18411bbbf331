// Reads the workloads of a namespace, with the reason why one is stuck.
import { apiPath, type ClusterClient } from "./client";
import { diagnose } from "./diagnosis";
import { healthOf, type WorkloadHealth } from "./health";
import type { Event, HorizontalPodAutoscaler, Pod, Workload } from "./types";

const KINDS = [
  ["apps/v1", "deployments", "Deployment"],
  ["apps/v1", "statefulsets", "StatefulSet"],
  ["batch/v1", "jobs", "Job"],
] as const;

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

/** The fewest pods that the autoscalers of a namespace allow, by the name of the workload that each one scales. */
export async function readMinReplicas(client: ClusterClient, namespace: string): Promise<Map<string, number>> {
  const path = apiPath("autoscaling/v2", "horizontalpodautoscalers", namespace);
  const autoscalers = await client.list<HorizontalPodAutoscaler>(path);
  return new Map(autoscalers.map(({ spec }) => [spec?.scaleTargetRef?.name ?? "", spec?.minReplicas ?? 1]));
}

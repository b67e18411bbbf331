import type { ShippedWorkload } from "../../catalog/types";
import { ANNOTATIONS } from "../../core/ownership";
import { apiPath, type ClusterClient } from "../../kube/client";
import { selects } from "../../kube/objects";
import type { Deployment, PodDisruptionBudget } from "../../kube/types";

/** The workloads whose pods are selected by no PodDisruptionBudget of someone else's. */
export async function withoutOtherBudget(
  client: ClusterClient,
  namespace: string,
  workloads: ShippedWorkload[],
): Promise<ShippedWorkload[]> {
  const [budgets, deployments] = await Promise.all([
    client.list<PodDisruptionBudget>(apiPath("policy/v1", "poddisruptionbudgets", namespace)),
    client.list<Deployment>(apiPath("apps/v1", "deployments", namespace)),
  ]);
  const others = budgets.filter(({ metadata }) => !metadata.annotations?.[ANNOTATIONS.owner]);
  return workloads.filter(({ name, selector }) => {
    const deployment = deployments.find(({ metadata }) => metadata.name === name);
    const labels = deployment?.spec?.template?.metadata?.labels ?? selector;
    return !others.some(({ spec }) => spec?.selector && selects(spec.selector, labels));
  });
}

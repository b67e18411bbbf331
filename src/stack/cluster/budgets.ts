import type { ShippedWorkload } from "../../catalog/types";
import type { Labels } from "../../core/objects";
import { ANNOTATIONS } from "../../core/ownership";
import { apiPath, type ClusterClient } from "../../kube/client";
import type { KubeObject } from "../../kube/objects";

interface Selector {
  matchLabels?: Labels;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

/** Those of some Deployments whose pods no PodDisruptionBudget selects, apart from ours. */
export async function withoutOtherBudget(
  client: ClusterClient,
  namespace: string,
  workloads: ShippedWorkload[],
): Promise<ShippedWorkload[]> {
  const [budgets, deployments] = await Promise.all([
    client.list<KubeObject<{ selector?: Selector }>>(apiPath("policy/v1", "poddisruptionbudgets", namespace)),
    client.list<KubeObject<{ template: { metadata: { labels: Labels } } }>>(
      apiPath("apps/v1", "deployments", namespace),
    ),
  ]);
  const others = budgets.filter(({ metadata }) => !metadata.annotations?.[ANNOTATIONS.owner]);
  return workloads.filter(({ name, selector }) => {
    const deployment = deployments.find(({ metadata }) => metadata.name === name);
    const labels = deployment?.spec?.template.metadata.labels ?? selector;
    return !others.some(({ spec }) => spec?.selector && selects(spec.selector, labels));
  });
}

function selects({ matchLabels = {}, matchExpressions = [] }: Selector, labels: Labels): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values }) => {
      const matches = Object.hasOwn(labels, key) && (!values?.length || values.includes(String(labels[key])));
      return matches === ["In", "Exists"].includes(operator);
    })
  );
}

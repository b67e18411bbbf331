import type { Labels, ShippedWorkload } from "../catalog/types";
import { STAMPS } from "../model/objects";
import { apiPath, type ClusterClient, type KubeObject } from "./client";

interface Selector {
  matchLabels?: Labels;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

/** Whether a PodDisruptionBudget that is not ours selects a Deployment's pods. */
export async function isCoveredByOtherBudget(
  client: ClusterClient,
  namespace: string,
  { name, selector }: ShippedWorkload,
): Promise<boolean> {
  const [budgets, deployment] = await Promise.all([
    client.list<KubeObject<{ selector?: Selector }>>(apiPath("policy/v1", "poddisruptionbudgets", namespace)),
    client.get<KubeObject<{ template: { metadata: { labels: Labels } } }>>(
      apiPath("apps/v1", "deployments", namespace, name),
    ),
  ]);
  const labels = deployment?.spec?.template.metadata.labels ?? selector;
  return budgets.some(
    ({ metadata, spec }) => !metadata.annotations?.[STAMPS.owner] && spec?.selector && selects(spec.selector, labels),
  );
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

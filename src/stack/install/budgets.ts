// Disruption budgets for the workloads that carry events, which Knative ships without one.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { MANAGED } from "../../engine/register";
import { withoutOtherBudget } from "../cluster/budgets";
import type { PartPlan } from "../plan/part";
import { workloadsNeedingBudgets } from "../plan/render/budgets";
import { registerObject } from "./objects";
import type { StackUpdate } from "./update";

/** Call it once Serving or Eventing runs, so that the budgets in the user's additional manifests are on the cluster. */
export async function registerBudgets(
  update: StackUpdate,
  planned: PartPlan,
  resource: pulumi.Resource,
): Promise<void> {
  const { part, namespace, spec } = planned;
  const { cluster } = update;
  const needing = workloadsNeedingBudgets(planned, spec);
  if (needing.length === 0) return;
  // Kubernetes refuses to evict a pod that has two budgets.
  const workloads = cluster ? await withoutOtherBudget(cluster.client, namespace, needing) : needing;
  for (const workload of workloads) {
    const object = {
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata: {
        name: `knative-stack-${workload.name}`,
        namespace,
        annotations: { ...MANAGED, ...update.ownerAnnotations },
      },
      spec: { maxUnavailable: 1, selector: { matchLabels: workload.selector } },
    } satisfies k8s.types.input.policy.v1.PodDisruptionBudget;
    registerObject(update, {
      child: { role: "budget", part, subject: workload.name },
      object,
      dependsOn: [resource],
      transient: true,
    });
  }
}

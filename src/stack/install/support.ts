// What must be in place before a KnativeServing or KnativeEventing, and be deleted only after it: the namespace, the
// pull Secret, the annotations of ServiceAccounts, and the ConfigMap that waits for the pods to drain.
import type * as pulumi from "@pulumi/pulumi";
import type { Part } from "../../catalog/types";
import { type KubernetesResource, registerPatch } from "../../engine/register";
import { partOf } from "../plan";
import { scheduleOf } from "../plan/live/cluster-plan";
import { annotatedAccounts } from "../plan/render/restarts";
import { holdDeployments, registerDrainAnchor } from "./drain";
import { type Namespace, type Namespaces, registerPullSecret } from "./namespaces";
import { registerStep } from "./steps";
import type { StackUpdate, StartedStack } from "./update";

export interface Support {
  resources: pulumi.Resource[];
  /** Call it with the custom resource once its Deployments exist, so that the namespace waits for their pods. */
  drain?: (owner: KubernetesResource) => void;
}

/** Has an entry for each part that is enabled. The Operator must not restart before `beforeOperator` is written. */
export type Supports = Record<Part, Support> & { beforeOperator: pulumi.Resource[] };

export async function registerSupport(started: StartedStack, namespaces: Promise<Namespaces>): Promise<Supports> {
  const [update, all] = await Promise.all([started.update, namespaces]);
  const supports = { beforeOperator: [] as pulumi.Resource[] } as Supports;
  for (const { part } of update.plan.parts) {
    const namespace = all[part];
    const anchor = registerDrainAnchor(update, part, namespace);
    const own = [...registerPullSecret(update, part, namespace), ...registerServiceAccounts(update, part, namespace)];
    const resources = [...namespace.resources, ...own, ...(anchor ? [anchor] : [])];
    supports[part] = { resources, drain: anchor && ((owner) => holdDeployments(update, part, anchor, owner)) };
    const schedule = update.cluster && scheduleOf(update.cluster, part);
    supports.beforeOperator.push(
      ...(schedule?.beforeOperator.map((step) => registerStep(update, schedule, step, resources)) ?? []),
    );
  }
  return supports;
}

/**
 * These are patches, because the account may or may not exist. The Operator keeps annotations that it did not write.
 */
function registerServiceAccounts(update: StackUpdate, part: Part, namespace: Namespace): pulumi.Resource[] {
  const planned = partOf(update.plan, part);
  // Pulumi would delete a patch only after the pods have restarted, so an account that the user has removed
  // first gets an empty patch.
  const names = new Set([...Object.keys(planned.own.serviceAccounts ?? {}), ...annotatedAccounts(planned)]);
  return [...names].map((name) => {
    const metadata = update.input((plan) => {
      const { annotations } = partOf(plan, part).own.serviceAccounts?.[name] ?? {};
      return { name, namespace: namespace.name, annotations: { ...annotations, "pulumi.com/patchForce": "true" } };
    });
    return registerPatch(update, {
      child: { role: "account", part, subject: name },
      patch: { apiVersion: "v1", kind: "ServiceAccount", metadata },
      dependsOn: namespace.resources,
      // In a move to another cluster, the old cluster's pods keep their annotations until the new pods run.
      options: { protect: false, deleteBeforeReplace: false },
    });
  });
}

// When the Operator removes an add-on, it deletes the add-on's ClusterRole first, and so may lose its own right to
// delete a later object, such as an ingress's Gateway. It then never deletes the rest. A ClusterRole of ours keeps that
// right until the update is over.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { Part } from "../../catalog/types";
import { CLUSTER_ROLE } from "../../core/objects";
import { MANAGED } from "../../engine/register";
import { ADDONS, enabledAddons } from "../addons";
import { partOf } from "../plan";
import { registerObject } from "./objects";
import type { StackUpdate } from "./update";

/**
 * Each role is a child while its add-on is on. Pulumi deletes last, so the role outlasts the steps of the update that
 * turns the add-on off. An install that lacks the role, such as one that was just adopted, gets it in that update.
 */
export async function registerRemovalRoles(update: StackUpdate, part: Part): Promise<pulumi.Resource[]> {
  if (!update.plan.operator) return [];
  const { addons, running } = partOf(update.plan, part);
  const plannedOrRunning = new Set([...addons, ...(running ? enabledAddons(part, running) : [])]);
  const roles = [...plannedOrRunning].map(async (addon) => {
    const rights = ADDONS[addon].removalRights;
    if (!rights) return [];
    const name = `knative-stack-${addon}-removal`;
    const isLeaving = !addons.includes(addon);
    if (isLeaving && (await hasClusterRole(update, name))) return [];
    // The Operator's own role gathers every ClusterRole with this label.
    const labels = { "app.kubernetes.io/name": `knative-${part}` };
    const object = {
      ...CLUSTER_ROLE,
      metadata: { name, labels, annotations: { ...MANAGED, ...update.ownerAnnotations } },
      rules: [{ ...rights, verbs: ["get", "delete"] }] satisfies k8s.types.input.rbac.v1.PolicyRule[],
    };
    return [
      registerObject(update, { child: { role: "aggregatedRole", part, subject: name }, object, transient: true }),
    ];
  });
  return (await Promise.all(roles)).flat();
}

async function hasClusterRole({ cluster, report }: StackUpdate, name: string): Promise<boolean> {
  return Boolean(await cluster?.client.find({ ...CLUSTER_ROLE, name }, true).catch(report.unreadable));
}

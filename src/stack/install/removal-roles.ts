// The Operator removes an add-on by deleting its ClusterRole first. If it needs that role for a later object, it may be
// refused there, and then it never deletes the rest. A role of ours keeps those rights until the update is over.
import type * as pulumi from "@pulumi/pulumi";
import type { Part } from "../../catalog/types";
import { CLUSTER_ROLE } from "../../core/objects";
import { MANAGED } from "../../engine/register";
import { ADDONS, enabledAddons } from "../addons";
import { partOf } from "../plan";
import { registerObject } from "./objects";
import type { StackUpdate } from "./update";

/**
 * Each is a child while its add-on is on. Pulumi deletes last, so it outlasts the steps of the update that turns that off.
 * An install that lacks it, as one that was just adopted, gets it in that update.
 */
export async function registerRemovalRoles(update: StackUpdate, part: Part): Promise<pulumi.Resource[]> {
  if (!update.plan.operator) return [];
  const { addons, running } = partOf(update.plan, part);
  const roles = [...new Set([...addons, ...(running ? enabledAddons(part, running) : [])])].map(async (addon) => {
    const rights = ADDONS[addon].removalRights;
    if (!rights) return [];
    const name = `knative-stack-${addon}-removal`;
    const isLeaving = !addons.includes(addon);
    if (
      isLeaving &&
      (await update.cluster?.client.find({ ...CLUSTER_ROLE, name }, true).catch(update.report.unreadable))
    )
      return [];
    // The Operator's own role gathers every ClusterRole with this label.
    const labels = { "app.kubernetes.io/name": `knative-${part}` };
    const object = {
      ...CLUSTER_ROLE,
      metadata: { name, labels, annotations: { ...MANAGED, ...update.ownerAnnotations } },
      rules: [{ ...rights, verbs: ["get", "delete"] }],
    };
    return [
      registerObject(update, { child: { role: "aggregatedRole", part, subject: name }, object, transient: true }),
    ];
  });
  return (await Promise.all(roles)).flat();
}

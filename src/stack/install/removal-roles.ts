// The Operator removes an add-on by deleting its ClusterRole first. If it needs that role for a later object, it may be
// refused there, and then it never deletes the rest. A role of ours keeps those rights until the update is over.
import type * as pulumi from "@pulumi/pulumi";
import type { Part } from "../../catalog/types";
import { CLUSTER_ROLE } from "../../core/objects";
import { MANAGED } from "../../engine/register";
import { ADDONS } from "../addons";
import { partOf } from "../plan";
import { registerObject } from "./objects";
import type { StackUpdate } from "./update";

/** Each is a child while its add-on is on. Pulumi deletes last, so it outlasts the steps of the update that turns that off. */
export function registerRemovalRoles(update: StackUpdate, part: Part): pulumi.Resource[] {
  if (!update.plan.operator) return [];
  return partOf(update.plan, part).addons.flatMap((addon) => {
    const rights = ADDONS[addon].removalRights;
    if (!rights) return [];
    const name = `knative-stack-${addon}-removal`;
    // The Operator's own role gathers every ClusterRole with this label.
    const labels = { "app.kubernetes.io/name": `knative-${part}` };
    const object = {
      ...CLUSTER_ROLE,
      metadata: { name, labels, annotations: { ...MANAGED, ...update.stamp } },
      rules: [{ ...rights, verbs: ["get", "delete"] }],
    };
    return [registerObject(update, { part, suffix: `role-${name}`, object, transient: true })];
  });
}

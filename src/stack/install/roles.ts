// Knative's aggregated ClusterRoles. When the Operator deletes one, Kubernetes may write it again, empty, and the next
// install hangs on that ghost. So the roles are our resources too, and Pulumi deletes them once more after the
// Operator.
import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { AggregatedRole, Part } from "../../catalog/types";
import { CLUSTER_ROLE, type Manifest } from "../../core/objects";
import { wouldBeDeleted } from "../../core/ownership";
import { type KubernetesResource, MANAGED, registerPatch } from "../../engine/register";
import { awaitOutput } from "../../pulumi/await-output";
import { partOf } from "../plan";
import { registerObject } from "./objects";
import type { StackUpdate } from "./update";

/** The Operator fails on an aggregated role without rules, and a new role has none until Kubernetes fills it. */
const HARMLESS_RULE = { nonResourceURLs: ["/healthz"], verbs: ["get"] } satisfies k8s.types.input.rbac.v1.PolicyRule;

function roleObject({ name, selectors }: AggregatedRole, { ownerAnnotations }: StackUpdate): Manifest {
  return {
    ...CLUSTER_ROLE,
    metadata: { name, annotations: { ...MANAGED, ...ownerAnnotations } },
    aggregationRule: {
      clusterRoleSelectors: selectors.map((matchLabels) => ({ matchLabels })),
    } satisfies k8s.types.input.rbac.v1.AggregationRule,
    rules: [HARMLESS_RULE],
  };
}

/**
 * Call it only once the Operator runs. Until the Operator has made the roles whose rules they gather, Kubernetes writes
 * the aggregated roles again at every change of any ClusterRole, so a `destroy` after a failed install could leave a
 * ghost too.
 */
export function registerRoles(update: StackUpdate, part: Part): pulumi.Resource[] {
  return partOf(update.plan, part).roles.map((role) => {
    // Writing rules to a role in use would take its rights away for a moment.
    const exists = update.cluster?.facts.roles.some(({ name }) => name === role.name);
    const object = { ...roleObject(role, update), ...(exists && { rules: undefined }) };
    const options = { ignoreChanges: ["rules"] };
    return registerObject(update, {
      child: { role: "aggregatedRole", part, subject: role.name },
      object,
      options,
      transient: true,
    });
  });
}

/**
 * Where a custom resource was deleted by hand, or by this update for `--replace`, the Operator has deleted the roles
 * and Pulumi does not know. These patches write them again, and the next update drops the patches from the state.
 */
export async function restoreRoles(
  update: StackUpdate,
  part: Part,
  resource: KubernetesResource,
): Promise<pulumi.Resource[]> {
  const { cluster } = update;
  if (!cluster?.provider.serverSideApply) return [];
  const { facts } = cluster;
  const before = facts.resources.find((live) => live.part === part);
  const [id, uid] = await Promise.all([awaitOutput(resource.id), awaitOutput(resource.metadata.uid)]);
  // A preview cannot tell a replacement from a resource that the state has lost, and shows the patches for both.
  const replacedInPreview = before && !id.known && wouldBeDeleted(before, cluster);
  const replacedInUpdate = before && uid.value && uid.value !== before.uid;
  const replaced = pulumi.runtime.isDryRun() ? replacedInPreview : replacedInUpdate;
  return partOf(update.plan, part).roles.flatMap((role) => {
    const live = facts.roles.find(({ name }) => name === role.name);
    if (!live || !(live.ghost || replaced)) return [];
    return registerPatch(update, {
      child: { role: "restoredRole", part, subject: `${role.name}-restored-${live.uid.slice(0, 8)}` },
      patch: roleObject(role, update),
      dependsOn: [resource],
      options: { retainOnDelete: true, protect: false },
    });
  });
}

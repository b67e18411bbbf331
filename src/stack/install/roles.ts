// Knative's aggregated ClusterRoles. When the Operator deletes one, Kubernetes may write it again, empty, and the next
// install hangs on that ghost. As our resources, the roles are deleted once more after the Operator is done.
import * as pulumi from "@pulumi/pulumi";
import type { AggregatedRole, Part } from "../../catalog/types";
import { CLUSTER_ROLE, type Manifest } from "../../core/objects";
import { wouldBeDeleted } from "../../core/ownership";
import { type KubernetesResource, MANAGED, registerPatch } from "../../engine/register";
import { awaitOutput } from "../../pulumi/await-output";
import { partOf } from "../plan";
import { registerObject } from "./objects";
import type { StackUpdate } from "./update";

/** The Operator fails on an aggregated role without rules, which a new one is until Kubernetes fills it. */
const HARMLESS_RULE = { nonResourceURLs: ["/healthz"], verbs: ["get"] };

function roleObject({ name, selectors }: AggregatedRole, { ownerAnnotations }: StackUpdate): Manifest {
  return {
    ...CLUSTER_ROLE,
    metadata: { name, annotations: { ...MANAGED, ...ownerAnnotations } },
    aggregationRule: { clusterRoleSelectors: selectors.map((matchLabels) => ({ matchLabels })) },
    rules: [HARMLESS_RULE],
  };
}

/**
 * Call it only once the Operator runs. Until it has made the roles that they gather, Kubernetes writes them again at
 * every change of any ClusterRole, so a `destroy` after a failed install could leave a ghost too.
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
 * and Pulumi does not know. These patches write them again, and the next update drops their records.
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
  const replaced =
    before &&
    (pulumi.runtime.isDryRun() ? !id.known && wouldBeDeleted(before, cluster) : uid.value && uid.value !== before.uid);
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

// Knative's aggregated ClusterRoles. When the Operator deletes one, Kubernetes may write it again, empty, and the next
// install hangs on that ghost. As our resources, the roles are deleted once more after the Operator is done.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { AggregatedRole, Manifest, Part } from "../catalog/types";
import { componentOf } from "../plan";
import { CLUSTER_ROLE } from "../plan/live/facts";
import { wouldBeDeleted } from "../plan/live/removal";
import { type KubernetesResource, MANAGED, registerObject } from "./objects";
import { settle } from "./runtime";
import type { Cleared, Scope } from "./scope";

/** The Operator fails on an aggregated role without rules, which a new one is until Kubernetes fills it. */
const HARMLESS_RULE = { nonResourceURLs: ["/healthz"], verbs: ["get"] };

function roleObject({ name, selectors }: AggregatedRole, { stamp }: Cleared): Manifest {
  return {
    ...CLUSTER_ROLE,
    metadata: { name, annotations: { ...MANAGED, ...stamp } },
    aggregationRule: { clusterRoleSelectors: selectors.map((matchLabels) => ({ matchLabels })) },
    rules: [HARMLESS_RULE],
  };
}

/**
 * Call it only once the Operator runs. Until it has made the roles that they gather, Kubernetes writes them again at
 * every change of any ClusterRole, so a `destroy` after a failed install could leave a ghost too.
 */
export function registerRoles(scope: Scope, cleared: Cleared, part: Part): pulumi.Resource[] {
  return componentOf(cleared.plan, part).roles.map((role) => {
    // Writing rules to a role in use would take its rights away for a moment.
    const exists = cleared.cluster?.situation.facts.roles.some(({ name }) => name === role.name);
    const object = { ...roleObject(role, cleared), ...(exists && { rules: undefined }) };
    // A role comes and goes with a version or an ingress, so `protect` must not hold it.
    const options = { ignoreChanges: ["rules"], protect: false };
    return registerObject(scope, cleared, { part, suffix: `role-${role.name}`, object, options });
  });
}

/**
 * Where a custom resource was deleted by hand, or by this update for `--replace`, the Operator has deleted the roles
 * behind Pulumi's back. These patches write them again. Like a step's, their records go with the next update.
 */
export async function restoreRoles(
  scope: Scope,
  cleared: Cleared,
  part: Part,
  resource: KubernetesResource,
): Promise<pulumi.Resource[]> {
  const situation = cleared.cluster?.situation;
  if (!situation?.provider.serverSideApply) return [];
  const { facts } = situation;
  const before = facts.resources.find((live) => live.part === part);
  const [id, uid] = await Promise.all([settle(resource.id), settle(resource.metadata.uid)]);
  // A preview cannot tell a replacement from a resource that the state has lost, and shows the patches for both.
  const replaced =
    before &&
    (pulumi.runtime.isDryRun()
      ? !id.known && wouldBeDeleted(before, situation)
      : uid.value && uid.value !== before.uid);
  return componentOf(cleared.plan, part).roles.flatMap((role) => {
    const live = facts.roles.find(({ name }) => name === role.name);
    if (!live || !(live.ghost || replaced)) return [];
    const name = `${scope.name}-${part}-role-${role.name}-restored-${live.uid.slice(0, 8)}`;
    const options = { ...scope.options([resource]), retainOnDelete: true, protect: false };
    return [new k8s.rbac.v1.ClusterRolePatch(name, roleObject(role, cleared) as object, options)];
  });
}

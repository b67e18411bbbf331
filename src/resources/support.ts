// What must be in place before a custom resource, and go only after it.
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { Part } from "../catalog/types";
import { componentOf } from "../plan";
import { MANAGED, type Namespace, registerPullSecret } from "./objects";
import type { Cleared, Scope } from "./scope";

/** The Operator fails on an aggregated role without rules, which a new one is until Kubernetes fills it. */
const HARMLESS_RULE = { nonResourceURLs: ["/healthz"], verbs: ["get"] };

export function registerSupport(scope: Scope, cleared: Cleared, part: Part, namespace: Namespace): pulumi.Resource[] {
  const { name } = componentOf(cleared.plan, part).namespace;
  return [
    ...namespace.resources,
    ...registerPullSecret(scope, cleared, part, name, namespace),
    ...registerServiceAccounts(scope, cleared, part, namespace),
  ];
}

/**
 * When the Operator deletes an aggregated role, Kubernetes may write it again, empty, and the next
 * install hangs on that ghost. As our resources, the roles are deleted once more after the Operator is done.
 *
 * Register them only once the Operator runs. Until it has made the roles that they gather, Kubernetes writes
 * them again at every change of any ClusterRole, so a `destroy` after a failed install could leave a ghost too.
 */
export function registerRoles(scope: Scope, { plan, cluster, stamp }: Cleared, part: Part): pulumi.Resource[] {
  return componentOf(plan, part).roles.map(({ name, selectors }) => {
    // Writing rules to a role in use would take its rights away for a moment.
    const exists = cluster?.facts.roles.some((role) => role.name === name);
    const role = {
      metadata: { name, annotations: { ...MANAGED, ...stamp } },
      aggregationRule: { clusterRoleSelectors: selectors.map((matchLabels) => ({ matchLabels })) },
      rules: exists ? undefined : [HARMLESS_RULE],
    };
    // A role comes and goes with a version or an ingress, so `protect` must not hold it.
    return new k8s.rbac.v1.ClusterRole(`${scope.name}-${part}-role-${name}`, role, {
      ...scope.options(),
      ignoreChanges: ["rules"],
      protect: false,
    });
  });
}

/** Patches, because the account may or may not exist. The Operator keeps annotations that it did not write. */
function registerServiceAccounts(
  scope: Scope,
  { plan, input }: Cleared,
  part: Part,
  namespace: Namespace,
): pulumi.Resource[] {
  return Object.keys(componentOf(plan, part).target.own.serviceAccounts ?? {}).map((name) => {
    const metadata = input((each) => {
      const { target } = componentOf(each, part);
      const annotations = { ...target.own.serviceAccounts?.[name]?.annotations, "pulumi.com/patchForce": "true" };
      return { name, namespace: target.namespace, annotations };
    });
    const options = { ...scope.options(namespace.resources), protect: false };
    return new k8s.core.v1.ServiceAccountPatch(`${scope.name}-${part}-account-${name}`, { metadata }, options);
  });
}

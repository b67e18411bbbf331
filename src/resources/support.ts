// What must be in place before a custom resource, and go only after it.
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { Part } from "../catalog/types";
import { componentOf } from "../plan";
import type { Namespace } from "./namespaces";
import { registerPullSecret } from "./objects";
import type { Cleared, Scope } from "./scope";

export function registerSupport(scope: Scope, cleared: Cleared, part: Part, namespace: Namespace): pulumi.Resource[] {
  return [
    ...namespace.resources,
    ...registerPullSecret(scope, cleared, part, namespace),
    ...registerServiceAccounts(scope, cleared, part, namespace),
  ];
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
    // In a move to another cluster, the old one's pods keep their annotations until the new ones run.
    const options = { ...scope.options(namespace.resources), protect: false, deleteBeforeReplace: false };
    return new k8s.core.v1.ServiceAccountPatch(`${scope.name}-${part}-account-${name}`, { metadata }, options);
  });
}

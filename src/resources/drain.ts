// Keeps a namespace from being deleted while its pods drain. Kubernetes would find them still there, and look again
// only after half the longest grace period: five minutes, for the activator.
//
// Pulumi can wait only for an object of its own to go. So a ConfigMap co-owns the slow Deployments, and is deleted
// in the foreground after them and before the namespace: it stays until their last pod is gone.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Part } from "../catalog/types";
import { componentOf } from "../plan";
import type { Namespace } from "./namespaces";
import { type KubernetesResource, MANAGED, NO_WAIT, registerObject } from "./objects";
import type { Cleared, Scope } from "./scope";

/** An object that is deleted in the foreground stays until all that it owns is gone. */
export const FOREGROUND = { "pulumi.com/deletionPropagationPolicy": "foreground" };

const ANCHOR = "knative-stack-drain";

/** The Deployments whose pods drain for 45 s. Those of an ingress or a source start earlier, and take no longer. */
const SLOW_DEPLOYMENTS = {
  serving: ["activator", "webhook"],
  eventing: ["eventing-webhook"],
};

export interface Drain {
  /** The custom resource must depend on these, so that it is deleted first. */
  resources: pulumi.Resource[];
  /** Call it once the custom resource's Deployments exist. */
  holdDeployments(owner: KubernetesResource): void;
}

export function registerDrain(scope: Scope, cleared: Cleared, part: Part, namespace: Namespace): Drain {
  const { plan, gated, cluster, stamp } = cleared;
  // Without the gate nothing says that the Deployments exist, and a patch of an absent one fails.
  const patchable = gated && cluster?.situation.provider.serverSideApply !== false;
  if (namespace.resources.length === 0 || !patchable || componentOf(plan, part).spec.manifests)
    return { resources: [], holdDeployments: () => undefined };

  const metadata = { name: ANCHOR, namespace: namespace.name, annotations: { ...MANAGED, ...FOREGROUND, ...stamp } };
  const anchor = registerObject(scope, cleared, {
    part,
    suffix: "drain",
    object: { apiVersion: "v1", kind: "ConfigMap", metadata },
    dependsOn: namespace.resources,
    options: { protect: false },
  });

  const holdDeployments: Drain["holdDeployments"] = (owner) => {
    // The patch names the owner that the Deployments have already, because the provider compares lists by position.
    // That one's uid is unknown in a preview that creates it, which keeps the provider from trying the patch.
    const ownerReferences = pulumi
      .all([referenceTo(owner), referenceTo(anchor)])
      .apply(([first, second]) => [{ ...first, controller: true }, second]);
    for (const name of SLOW_DEPLOYMENTS[part]) {
      const metadata = {
        name,
        namespace: namespace.name,
        ownerReferences,
        // The Operator deletes without naming a policy. With this, the Deployment then outlives its pods.
        finalizers: ["foregroundDeletion"],
        annotations: NO_WAIT,
      };
      new k8s.apps.v1.DeploymentPatch(
        `${scope.name}-${part}-drain-${name}`,
        { metadata },
        {
          ...scope.options([anchor, owner]),
          // Deleting the patch would undo it just before it is needed.
          retainOnDelete: true,
          protect: false,
          // The Operator may drop annotations that it did not write, and a refresh would then report that.
          ignoreChanges: ["metadata.annotations"],
          // Its outputs are the whole Deployment, whose env may hold secrets.
          additionalSecretOutputs: ["metadata", "spec"],
        },
      );
    }
  };
  return { resources: [anchor], holdDeployments };
}

function referenceTo({
  apiVersion,
  kind,
  metadata,
}: KubernetesResource): pulumi.Output<k8s.types.input.meta.v1.OwnerReference> {
  return pulumi.output({ apiVersion, kind, name: metadata.name, uid: metadata.uid, blockOwnerDeletion: true });
}

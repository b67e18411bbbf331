// Keeps a namespace from being deleted while its pods drain. Kubernetes would find them still there, and look again
// only after half the longest grace period: five minutes, for the activator.
//
// Pulumi can wait only for an object of its own to go. So a ConfigMap co-owns the slow Deployments, and is deleted
// in the foreground after them and before the namespace: it stays until their last pod is gone.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Part } from "../catalog/types";
import { OPERATOR_WEBHOOK } from "../plan/operator";
import { MANAGED, type Namespace, NO_WAIT } from "./objects";
import type { Cleared, Scope } from "./scope";

/** An object that is deleted in the foreground stays until all that it owns is gone. */
export const FOREGROUND = { "pulumi.com/deletionPropagationPolicy": "foreground" };

const ANCHOR = "knative-stack-drain";

/** The Deployments whose pods drain for 45 s. Those of an ingress or a source start earlier, and take no longer. */
const SLOW_DEPLOYMENTS = {
  operator: [OPERATOR_WEBHOOK],
  serving: ["activator", "webhook"],
  eventing: ["eventing-webhook"],
};

type KubernetesResource = pulumi.CustomResource &
  Pick<k8s.apiextensions.CustomResource, "apiVersion" | "kind" | "metadata">;

export interface Drain {
  /** Whatever makes the Deployments must depend on these, so that it is deleted first. */
  resources: pulumi.Resource[];
  /**
   * Call it once the Deployments exist. `makers` are the resources that they come and go with.
   *
   * `owner` is the owner that they have already. The patch names it again, because the provider compares lists by
   * position. Without one they get their namespace, so that they survive if the ConfigMap alone is deleted.
   */
  holdDeployments(makers: KubernetesResource[], owner?: KubernetesResource): void;
}

export function registerDrain(scope: Scope, cleared: Cleared, part: Part | "operator", namespace: Namespace): Drain {
  const { plan, gated, stamp } = cleared;
  const [own] = namespace.resources;
  const replacesBundle = plan.components.some((component) => component.part === part && component.spec.manifests);
  // Without the gate nothing says that the Deployments exist, and a patch of an absent one fails.
  if (!own || !gated || replacesBundle) return { resources: [], holdDeployments: () => undefined };

  const annotations = { ...MANAGED, ...FOREGROUND, ...stamp };
  const anchor = new k8s.core.v1.ConfigMap(
    `${scope.name}-${part}-drain`,
    { metadata: { name: ANCHOR, namespace: namespace.name, annotations } },
    { ...scope.options([own]), protect: false },
  );

  const holdDeployments: Drain["holdDeployments"] = (makers, owner) => {
    // A maker's uid is unknown in a preview that creates it, which keeps the provider from trying the patch.
    const ownerReferences = pulumi
      .all([referenceTo(owner ?? own), referenceTo(anchor), pulumi.all(makers.map(({ metadata }) => metadata.uid))])
      .apply(([first, second]) => [{ ...first, controller: owner && true }, second]);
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
          ...scope.options([anchor, ...makers]),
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

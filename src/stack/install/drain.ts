// Keeps a namespace from being deleted while its pods drain. Kubernetes would find them still there, and look again
// only after half the longest grace period: five minutes, for the activator.
//
// Pulumi can wait only for an object of its own to go. So a ConfigMap, the anchor, is a second owner of the slow
// Deployments. It is deleted in the foreground, after them and before the namespace, and stays until their last pod is
// gone.
import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Part } from "../../catalog/types";
import { DEPLOYMENT } from "../../core/objects";
import {
  FOREGROUND,
  FOREIGN_OBJECT,
  type KubernetesResource,
  MANAGED,
  NO_WAIT,
  registerPatch,
  uidOf,
} from "../../engine/register";
import { partOf } from "../plan";
import type { Namespace } from "./namespaces";
import { registerObject } from "./objects";
import type { StackUpdate } from "./update";

const ANCHOR = "knative-stack-drain";

/** The Deployments whose pods drain for 45 s. Those of an ingress or a source start earlier, and take no longer. */
const SLOW_DEPLOYMENTS = {
  serving: ["activator", "webhook"],
  eventing: ["eventing-webhook"],
};

/** The custom resource must depend on the anchor, so that Pulumi deletes the custom resource first. */
export function registerDrainAnchor(
  update: StackUpdate,
  part: Part,
  namespace: Namespace,
): KubernetesResource | undefined {
  const { plan, waitsForReadiness, cluster, ownerAnnotations } = update;
  // Without the readiness wait nothing says that the Deployments exist, and a patch of an absent Deployment fails.
  const patchable = waitsForReadiness && cluster?.provider.serverSideApply !== false;
  if (namespace.resources.length === 0 || !patchable || partOf(plan, part).spec.manifests) return undefined;
  const metadata = {
    name: ANCHOR,
    namespace: namespace.name,
    annotations: { ...MANAGED, ...FOREGROUND, ...ownerAnnotations },
  };
  const object = { apiVersion: "v1", kind: "ConfigMap", metadata };
  return registerObject(update, {
    child: { role: "drain", part },
    object,
    dependsOn: namespace.resources,
    transient: true,
  });
}

/**
 * Makes the anchor a second owner of the slow Deployments. Their first `owner` is the KnativeServing or
 * KnativeEventing.
 */
export function holdDeployments(
  update: StackUpdate,
  part: Part,
  anchor: KubernetesResource,
  owner: KubernetesResource,
): void {
  // The patch names the owner that the Deployments have already, because the provider compares lists by position.
  // The first owner's uid is unknown in a preview that creates it, which keeps the provider from trying the patch.
  const ownerReferences = pulumi
    .all([referenceTo(owner), referenceTo(anchor)])
    .apply(([first, second]) => [{ ...first, controller: true }, second]);
  // The Operator deletes a Deployment without a propagation policy. With this finalizer, it stays until its pods are
  // gone.
  const fields = { ownerReferences, finalizers: ["foregroundDeletion"], annotations: NO_WAIT };
  for (const name of SLOW_DEPLOYMENTS[part]) {
    const metadata = { name, namespace: partOf(update.plan, part).namespace, ...fields };
    const options = {
      // Deleting the patch would undo it just before it is needed.
      retainOnDelete: true,
      // The Operator may drop annotations that it did not write, and a refresh would then report that.
      ignoreChanges: ["metadata.annotations"],
      ...FOREIGN_OBJECT,
    };
    registerPatch(update, {
      child: { role: "drainOwner", part, subject: name },
      patch: { ...DEPLOYMENT, metadata },
      dependsOn: [anchor, owner],
      options,
    });
  }
}

function referenceTo(resource: KubernetesResource): pulumi.Output<k8s.types.input.meta.v1.OwnerReference> {
  const { apiVersion, kind, metadata } = resource;
  return pulumi.output({ apiVersion, kind, name: metadata.name, uid: uidOf(resource), blockOwnerDeletion: true });
}

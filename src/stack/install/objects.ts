// Registers those of a stack's children that are whole Kubernetes objects, and not patches.
import type * as pulumi from "@pulumi/pulumi";
import type { Labels, Manifest } from "../../core/objects";
import type { StackChildId } from "../../core/roles";
import { type KubernetesResource, registerChild } from "../../engine/register";
import type { StackUpdate } from "./update";

/** A child that is a whole object. Its name and namespace are plain values. */
export interface ChildObject {
  child: StackChildId;
  object: Manifest;
  dependsOn?: pulumi.Resource[];
  /** Whether it comes and goes with a setting, so that the component's `protect` must not stop its deletion. */
  transient?: boolean;
  options?: pulumi.CustomResourceOptions;
}

export function registerObject(
  update: StackUpdate,
  { child, object, dependsOn, transient, options }: ChildObject,
): KubernetesResource {
  const own = transient ? { ...options, protect: false } : options;
  return registerChild(update, { child, path: child.part, object, dependsOn, options: own });
}

export function annotated(object: Manifest, annotations: Labels): Manifest {
  const { metadata } = object;
  return { ...object, metadata: { ...metadata, annotations: { ...metadata.annotations, ...annotations } } };
}

// The plain Kubernetes objects among the children.
import * as pulumi from "@pulumi/pulumi";
import type { Labels, Manifest } from "../../core/objects";
import { type KubernetesResource, registerChild } from "../../engine/register";
import type { StackUpdate } from "./update";

/** A child that is a whole object. Its name and namespace are plain values. */
export interface ChildObject {
  part: string;
  /** The end of the resource's name, after the component's and the part's. */
  suffix: string;
  object: Manifest;
  dependsOn?: pulumi.Resource[];
  /** Whether it comes and goes with a setting, so that the component's `protect` must not hold it. */
  transient?: boolean;
  options?: pulumi.CustomResourceOptions;
}

export function registerObject(update: StackUpdate, child: ChildObject): KubernetesResource {
  const { part, suffix, object, dependsOn, transient, options } = child;
  const own = transient ? { ...options, protect: false } : options;
  return registerChild(update, { suffix: `${part}-${suffix}`, path: part, object, dependsOn, options: own });
}

export function annotated(object: Manifest, annotations: Labels): Manifest {
  const { metadata } = object;
  return { ...object, metadata: { ...metadata, annotations: { ...metadata.annotations, ...annotations } } };
}

// The plain Kubernetes objects among the children.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Labels, Manifest } from "../catalog/types";
import { refOf } from "../plan/live/facts";
import { PULL_SECRET } from "../plan/render/registry";
import type { Namespace } from "./namespaces";
import type { Cleared, Scope } from "./scope";

export type KubernetesResource = pulumi.CustomResource &
  Pick<k8s.apiextensions.CustomResource, "apiVersion" | "kind" | "metadata">;

type ResourceClass = new (name: string, args: unknown, opts: pulumi.CustomResourceOptions) => KubernetesResource;

/**
 * How the provider treats our objects. Forcing takes fields back from whoever edited or first made them. Every write
 * is of the whole object and as one field manager, be it a step's or a replacement's, so no field is left with an owner
 * that is gone. Background deletion spares a wait for the garbage collector.
 */
export const MANAGED = {
  "pulumi.com/patchForce": "true",
  "pulumi.com/patchFieldManager": "pulumi-knative-stack",
  "pulumi.com/deletionPropagationPolicy": "background",
};

/** For what the provider need not wait for, or the rollout gate waits for in its place. */
export const NO_WAIT = { "pulumi.com/skipAwait": "true" };

/** A child that is a whole object. Its name and namespace are plain values. */
export interface ChildObject {
  part: string;
  /** The end of the resource's name, after the component's and the part's. */
  suffix: string;
  object: Manifest;
  dependsOn?: pulumi.Resource[];
  options?: pulumi.CustomResourceOptions;
}

export function registerObject(
  scope: Scope,
  { children }: Cleared,
  { part, suffix, object, dependsOn, options }: ChildObject,
): KubernetesResource {
  const ref = refOf(object);
  const all = { ...scope.options(dependsOn), ...pulumi.mergeOptions(children.options(ref), options) };
  const resource = new (classOf(object))(`${scope.name}-${part}-${suffix}`, object, all);
  children.track(part, ref, resource);
  return resource;
}

/** An object's own typed class, so that transforms and policies see what they expect. */
function classOf(object: Manifest): ResourceClass {
  const [version = "", group = "core"] = object.apiVersion.split("/").reverse();
  const classes = k8s as unknown as Record<
    string,
    Record<string, Record<string, ResourceClass> | undefined> | undefined
  >;
  const typed = classes[group.replace(/(\.authorization)?\.k8s\.io$/, "")]?.[version]?.[object.kind];
  return typed ?? (k8s.apiextensions.CustomResource as ResourceClass);
}

export function annotated(object: Manifest, annotations: Labels): Manifest {
  return {
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, ...annotations } },
  };
}

export function registerPullSecret(
  scope: Scope,
  cleared: Cleared,
  part: string,
  namespace: Namespace,
): pulumi.Resource[] {
  if (cleared.plan.settings.registry?.dockerConfigJson === undefined) return [];
  const text = cleared.input(({ settings }) => String(settings.registry?.dockerConfigJson));
  const object = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: PULL_SECRET, namespace: namespace.name, annotations: MANAGED },
    type: "kubernetes.io/dockerconfigjson",
    stringData: { ".dockerconfigjson": pulumi.secret(text) },
  };
  // New credentials replace the Secret, which `protect` would prevent.
  const options = { protect: false };
  return [
    registerObject(scope, cleared, { part, suffix: "pull-secret", object, dependsOn: namespace.resources, options }),
  ];
}

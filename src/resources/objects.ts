// The plain Kubernetes objects among the children.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Labels, Manifest } from "../catalog/types";
import { refOf } from "../model/objects";
import { PULL_SECRET } from "../plan/render/registry";
import type { Update } from "./context";
import type { Namespace } from "./namespaces";
import { withShortStackTraces } from "./runtime";

export type KubernetesResource = pulumi.CustomResource &
  Pick<k8s.apiextensions.CustomResource, "apiVersion" | "kind" | "metadata">;

type ResourceClass = new (name: string, args: unknown, opts: pulumi.CustomResourceOptions) => KubernetesResource;

/** Forcing takes fields back from whoever edited or first made them. Background deletion spares a wait. */
export const FORCED = { "pulumi.com/patchForce": "true", "pulumi.com/deletionPropagationPolicy": "background" };

/**
 * With one field manager for every write, a field that a write leaves out is removed. A CRD must not get this: the
 * provider updates it by a PUT, which moves no field to the new manager, and then removes all that the old one owns.
 */
export const MANAGED = { ...FORCED, "pulumi.com/patchFieldManager": "pulumi-knative-stack" };

/** For what the provider need not wait for, or the rollout gate waits for in its place. */
export const NO_WAIT = { "pulumi.com/skipAwait": "true" };

/** For a patch of an object that the Operator made. */
export const FOREIGN_OBJECT: pulumi.CustomResourceOptions = {
  protect: false,
  // Its outputs are the whole object, whose env may hold secrets.
  additionalSecretOutputs: ["metadata", "spec"],
};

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

export function registerObject(update: Update, child: ChildObject): KubernetesResource {
  const { part, suffix, object, dependsOn, transient, options } = child;
  const ref = refOf(object);
  const own = pulumi.mergeOptions(update.children.options(ref), transient ? { ...options, protect: false } : options);
  const [Class, name] = [classOf(object), `${update.name}-${part}-${suffix}`];
  const resource = withShortStackTraces(() => new Class(name, object, { ...update.options(dependsOn), ...own }));
  update.children.track(part, ref, resource);
  return resource;
}

/** An object's own typed class, so that transforms and policies see what they expect. */
function classOf(object: Manifest): ResourceClass {
  const [version = "", group = "core"] = object.apiVersion.split("/").reverse();
  const classes = k8s as unknown as Record<string, Record<string, Record<string, ResourceClass>>>;
  const typed = classes[group.replace(/(\.authorization)?\.k8s\.io$/, "")]?.[version]?.[object.kind];
  return typed ?? (k8s.apiextensions.CustomResource as ResourceClass);
}

export function annotated(object: Manifest, annotations: Labels): Manifest {
  const { metadata } = object;
  return { ...object, metadata: { ...metadata, annotations: { ...metadata.annotations, ...annotations } } };
}

export function registerPullSecret(update: Update, part: string, namespace: Namespace): pulumi.Resource[] {
  if (update.plan.settings.registry?.dockerConfigJson === undefined) return [];
  const text = update.input(({ settings }) => String(settings.registry?.dockerConfigJson));
  const object = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: PULL_SECRET, namespace: namespace.name, annotations: MANAGED },
    type: "kubernetes.io/dockerconfigjson",
    stringData: { ".dockerconfigjson": pulumi.secret(text) },
  };
  const dependsOn = namespace.resources;
  return [registerObject(update, { part, suffix: "pull-secret", object, dependsOn, transient: true })];
}

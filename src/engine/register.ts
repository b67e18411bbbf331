// The one place that constructs child resources, with the annotations that tell the Kubernetes provider how to write
// them.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { groupOf, type Labels, type Manifest, type ObjectRef, refOf } from "../core/objects";
import { FIELD_MANAGER } from "../core/ownership";
import { type ChildId, childName } from "../core/roles";
import { withShortStackTraces } from "../pulumi/speed";
import { type DryRunContext, type DryRunHints, metadataForPreview } from "./provider-dry-run";

export type KubernetesResource = pulumi.CustomResource &
  Pick<k8s.apiextensions.CustomResource, "apiVersion" | "kind" | "metadata">;

/** A forced write takes fields back from whoever edited or first set them. Deleting in the background spares a wait. */
export const FORCED = { "pulumi.com/patchForce": "true", "pulumi.com/deletionPropagationPolicy": "background" };

/**
 * With one field manager for every write, a field that a write leaves out is removed. A CRD must not get this: the
 * provider updates a CRD by a PUT, which moves no field to the new manager, and then removes all that the old manager
 * owns.
 */
export const MANAGED = { ...FORCED, "pulumi.com/patchFieldManager": FIELD_MANAGER };

/** The provider does not wait for the object: either nobody needs to, or our own readiness wait does. */
export const NO_WAIT = { "pulumi.com/skipAwait": "true" };

/** An object that is deleted in the foreground stays until all that it owns is gone. */
export const FOREGROUND = { "pulumi.com/deletionPropagationPolicy": "foreground" };

/**
 * This selects the condition's message too, which the provider shows as progress. Once Ready is true, there is no
 * message.
 */
const READY = "jsonpath={.status.conditions[?@.type=='Ready']['message','status']}=True";

/**
 * Has the provider wait for the Ready condition, unless our own readiness wait runs.
 * `conditions` are further ones, in the syntax of `pulumi.com/waitFor`.
 */
export function waitForReady(waitsForReadiness: boolean, ...conditions: string[]): Labels {
  return waitsForReadiness ? NO_WAIT : { "pulumi.com/waitFor": JSON.stringify([READY, ...conditions]) };
}

/** The options for a patch of an object that a controller made, such as the Operator. */
export const FOREIGN_OBJECT: pulumi.CustomResourceOptions = {
  protect: false,
  // A patch's outputs are the whole object, whose environment variables may hold secrets.
  additionalSecretOutputs: ["metadata", "spec"],
};

/** The component whose child is registered. */
export interface Parent {
  name: string;
  /** The options that all its children have. */
  options(dependsOn?: pulumi.Input<pulumi.Resource[]>): pulumi.CustomResourceOptions;
}

interface Registration {
  child: ChildId;
  dependsOn?: pulumi.Input<pulumi.Resource[]>;
  /** These override the options that all children have. */
  options?: pulumi.CustomResourceOptions;
}

export interface ObjectRegistration extends Registration, DryRunHints {
  /**
   * The arg that a problem with the object is reported at. Left out, the child is not tracked and gets nothing from
   * the guards: that is for an object whose name is known only after the write, and which the caller then tracks.
   */
  path?: string;
  object: Manifest;
  /** Left out, it is taken from the object, whose name and namespace must then be plain values. */
  ref?: ObjectRef;
}

/** Registers a whole object after preflight, with the options that the guards choose for it. */
export function registerChild(
  parent: Parent & DryRunContext,
  { child, path, object, ref = refOf(object), dependsOn, options, ...hints }: ObjectRegistration,
): KubernetesResource {
  const Class = typedClass(object, object.kind) ?? (k8s.apiextensions.CustomResource as ResourceClass);
  if (path === undefined) return construct(Class, parent, { child, dependsOn, options }, object);

  const guarded = pulumi.mergeOptions(parent.children.options(ref), options);
  const args = { ...object, metadata: metadataForPreview(parent, ref, object, hints) };
  const resource = construct(Class, parent, { child, dependsOn, options: guarded }, args);
  parent.children.track(path, ref, resource);
  return resource;
}

export interface PatchRegistration extends Registration {
  /** The `kind` is that of the object to patch, such as `Deployment`. */
  patch: { apiVersion: string; kind: string; metadata: object; [field: string]: unknown };
}

/** Registers a write of some fields of an object, by server-side apply. */
export function registerPatch(parent: Parent, { patch, ...registration }: PatchRegistration): pulumi.CustomResource {
  const Class = typedClass(patch, `${patch.kind}Patch`) ?? (k8s.apiextensions.CustomResourcePatch as ResourceClass);
  return construct(Class, parent, registration, patch);
}

/** A custom resource whose content is known only after preflight. */
interface EarlyRegistration extends Registration {
  apiVersion: string;
  kind: string;
  metadata: Promise<unknown>;
  spec: Promise<unknown>;
}

/**
 * Registers a child while the component's constructor runs, so that a program can refer to it at once, as in
 * `stack.serving`. The write waits for preflight through `dependsOn`.
 */
export function registerAtOnce(
  parent: Parent,
  { apiVersion, kind, metadata, spec, ...registration }: EarlyRegistration,
): k8s.apiextensions.CustomResource {
  // A custom resource has outputs only for the keys of its args.
  const args = { apiVersion, kind, metadata, spec, status: undefined };
  const Class = k8s.apiextensions.CustomResource as ResourceClass<k8s.apiextensions.CustomResource>;
  return construct(Class, parent, registration, args);
}

/**
 * An object's uid. It is unknown in a preview that creates the object, as the dry run's uid would break an update plan.
 */
export function uidOf(resource: KubernetesResource): pulumi.Output<string> {
  return resource.id.apply(() => resource.metadata.uid);
}

type ResourceClass<T = KubernetesResource> = new (name: string, args: unknown, opts: pulumi.CustomResourceOptions) => T;

function construct<T>(
  Class: ResourceClass<T>,
  parent: Parent,
  { child, dependsOn, options }: Registration,
  args: object,
): T {
  const allOptions = { ...parent.options(dependsOn), ...options };
  return withShortStackTraces(() => new Class(childName(parent.name, child), args, allOptions));
}

/**
 * The provider's own class for a built-in kind, such as `k8s.rbac.v1.Role`, so that transforms and policies see what
 * they expect. Undefined for a custom resource.
 */
function typedClass(object: { apiVersion: string }, className: string): ResourceClass | undefined {
  const moduleName = groupOf(object).replace(/(\.authorization)?\.k8s\.io$/, "") || "core";
  const version = object.apiVersion.slice(object.apiVersion.lastIndexOf("/") + 1);
  const versions: Record<string, Record<string, ResourceClass>> | undefined = Reflect.get(k8s, moduleName);
  return versions?.[version]?.[className];
}

// Registers the children that are whole objects, with the annotations that steer the provider.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { type Labels, type Manifest, type ObjectRef, refOf } from "../core/objects";
import { FIELD_MANAGER } from "../core/ownership";
import { type DryRunHints, metadataForPreview } from "./provider-dry-run";
import { withoutSourcePosition } from "../pulumi/sdk";
import type { Update } from "./update";

export type KubernetesResource = pulumi.CustomResource &
  Pick<k8s.apiextensions.CustomResource, "apiVersion" | "kind" | "metadata">;

type ResourceClass = new (name: string, args: unknown, opts: pulumi.CustomResourceOptions) => KubernetesResource;

/** Forcing takes fields back from whoever edited or first made them. Background deletion spares a wait. */
export const FORCED = { "pulumi.com/patchForce": "true", "pulumi.com/deletionPropagationPolicy": "background" };

/**
 * With one field manager for every write, a field that a write leaves out is removed. A CRD must not get this: the
 * provider updates it by a PUT, which moves no field to the new manager, and then removes all that the old one owns.
 */
export const MANAGED = { ...FORCED, "pulumi.com/patchFieldManager": FIELD_MANAGER };

/** For what the provider need not wait for, or the rollout gate waits for in its place. */
export const NO_WAIT = { "pulumi.com/skipAwait": "true" };

/** An object that is deleted in the foreground stays until all that it owns is gone. */
export const FOREGROUND = { "pulumi.com/deletionPropagationPolicy": "foreground" };

/** This selects the message too, which the provider shows as progress. Once Ready is true, there is no message. */
const READY = "jsonpath={.status.conditions[?@.type=='Ready']['message','status']}=True";

/** What the provider waits for. `more` are further conditions in its syntax. Where the gate waits, the provider does not. */
export function waitForReady(waitsForReadiness: boolean, ...more: string[]): Labels {
  return waitsForReadiness ? NO_WAIT : { "pulumi.com/waitFor": JSON.stringify([READY, ...more]) };
}

interface ChildObject extends DryRunHints {
  /** The end of the resource's name, after the component's. */
  suffix: string;
  /** The arg that it belongs to. */
  path: string;
  object: Manifest;
  /** Left out, it is taken from the object, whose name and namespace must then be plain values. */
  ref?: ObjectRef;
  dependsOn?: pulumi.Resource[];
  options?: pulumi.CustomResourceOptions;
}

/** Registers a child after preflight, with the options that the guards choose for it. */
export function registerChild(
  update: Update,
  { suffix, path, object, ref = refOf(object), dependsOn, options, ...hints }: ChildObject,
): KubernetesResource {
  const Class = classOf(object);
  const all = { ...update.options(dependsOn), ...pulumi.mergeOptions(update.children.options(ref), options) };
  const args = { ...object, metadata: metadataForPreview(update, ref, object, hints) };
  const resource = withoutSourcePosition(() => new Class(`${update.name}-${suffix}`, args, all));
  update.children.track(path, ref, resource);
  return resource;
}

/** An object's own typed class, so that transforms and policies see what they expect. */
function classOf(object: Manifest): ResourceClass {
  const [version = "", group = "core"] = object.apiVersion.split("/").reverse();
  const classes = k8s as unknown as Record<string, Record<string, Record<string, ResourceClass>>>;
  const typed = classes[group.replace(/(\.authorization)?\.k8s\.io$/, "")]?.[version]?.[object.kind];
  return typed ?? (k8s.apiextensions.CustomResource as ResourceClass);
}

/** A custom resource whose content is known only after preflight. */
interface EarlyChild {
  suffix: string;
  apiVersion: string;
  kind: string;
  metadata: Promise<unknown>;
  spec: Promise<unknown>;
  dependsOn: pulumi.Input<pulumi.Resource[]>;
  options?: pulumi.CustomResourceOptions;
}

/**
 * Registers a child in the constructor, and has it wait through `dependsOn`. This is for one that a program can name at once.
 */
export function registerAtOnce(
  { name, options: common }: Pick<Update, "name" | "options">,
  { suffix, apiVersion, kind, metadata, spec, dependsOn, options }: EarlyChild,
): k8s.apiextensions.CustomResource {
  // A custom resource has outputs only for the keys of its args.
  const args = { apiVersion, kind, metadata: metadata as never, spec, status: undefined };
  const all = { ...common(dependsOn), ...options };
  return withoutSourcePosition(() => new k8s.apiextensions.CustomResource(`${name}-${suffix}`, args, all));
}

/** For a patch of an object that the Operator made. */
export const FOREIGN_OBJECT: pulumi.CustomResourceOptions = {
  protect: false,
  // Its outputs are the whole object, whose env may hold secrets.
  additionalSecretOutputs: ["metadata", "spec"],
};

/** An object's uid. It is unknown in a preview that creates the object, as the dry run's uid would break an update plan. */
export function uidOf(resource: KubernetesResource): pulumi.Output<string> {
  return resource.id.apply(() => resource.metadata.uid);
}

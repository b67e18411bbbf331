// What an application takes from the resources among its args: references, and what the application that it belongs to passes on.
import * as pulumi from "@pulumi/pulumi";
import { type StackChange, typeToken } from "../../core/component";
import { at, isData, mapValues } from "../../core/data";
import { mapAt, type Place, type Unwrap } from "../../core/marks";
import { merge } from "../../core/merge";
import { providerOf } from "../../engine/provider";
import { publishedFor } from "../../engine/published";
import type { KubernetesResource } from "../../engine/register";
import { placesMarked, type Reference } from "../shared/destination";
import type { AppContext, Kind } from "../shared/kind";

/** The `ref` of one of our components or of a Kubernetes resource. It depends on the resource, which gives the order. */
function referenceTo(value: unknown): pulumi.Output<Reference> | undefined {
  if (!pulumi.Resource.isInstance(value)) return undefined;
  if ("ref" in value) return value.ref as pulumi.Output<Reference>;
  if (!("metadata" in value && "kind" in value)) return undefined;
  const { apiVersion, kind, metadata } = value as KubernetesResource;
  return pulumi.output({ apiVersion, kind, name: metadata.name, namespace: metadata.namespace });
}

const insideOutputs: Unwrap = (value, goOn) =>
  pulumi.Output.isInstance(value) || value instanceof Promise ? pulumi.output(value).apply(goOn) : goOn(value);

/** In a raw spec, a resource under one of these keys becomes its reference, and under any other a destination. */
const TAKES_REFERENCE = /^(ref|\w+Ref|reference|channel|subject|config)$/;

/** The reference of each application, also of one whose class has no `ref`. */
export const referenceOf = new WeakMap<pulumi.Resource, () => pulumi.Output<Reference>>();

const placesOfKind = new WeakMap<object, Record<"destination" | "reference", Place[]>>();

/** A copy of the args in which each resource has become what its arg takes, and the resources that were given plainly. */
export function withReferences(kind: Kind, args: unknown): { linked: unknown; resources: pulumi.Resource[] } {
  const owner = ownerIn(kind, args);
  const resources: pulumi.Resource[] = owner ? [owner] : [];
  const link = (value: unknown, isReference: boolean, ref = referenceTo(value)): unknown => {
    if (ref) resources.push(value as pulumi.Resource);
    return !ref ? value : isReference ? ref : { ref };
  };
  const inRawSpec = (value: unknown, key = ""): unknown => {
    // What takes no events can be named here too, as a source is in an EventPolicy.
    if (pulumi.Resource.isInstance(value)) return link(value, TAKES_REFERENCE.test(key), referenceOf.get(value)?.());
    if (Array.isArray(value)) return value.map((entry) => inRawSpec(entry));
    return isData(value) && Object.getPrototypeOf(value) === Object.prototype ? mapValues(value, inRawSpec) : value;
  };
  const places = placesOfKind.get(kind.shape) ?? {
    destination: placesMarked(kind.shape, "destination"),
    reference: placesMarked(kind.shape, "reference"),
  };
  placesOfKind.set(kind.shape, places);

  let linked = owner ? mapAt(args, [String(kind.belongsTo?.arg)], () => owner.name) : args;
  // A resource that was constructed inside an `apply` comes as an Output.
  const linkAs = (isReference: boolean) => (given: unknown) =>
    insideOutputs(given, (value) => link(value, isReference));
  for (const place of places.destination) linked = mapAt(linked, place, linkAs(false), insideOutputs);
  for (const place of places.reference) linked = mapAt(linked, place, linkAs(true), insideOutputs);
  // What is linked later, inside an Output, must not count, as the order of those is not fixed.
  return { linked: mapAt(linked, ["spec"], inRawSpec), resources: [...resources] };
}

type Owner = pulumi.Resource & Record<"name" | "namespace", pulumi.Output<string>>;

/** The application that this one belongs to, where the args give it as a resource. */
export function ownerIn({ belongsTo }: Kind, args: unknown): Owner | undefined {
  const value = belongsTo && at(args, belongsTo.arg);
  const fits =
    pulumi.Resource.isInstance(value) && pulumi.resourceType(value) === typeToken(String(belongsTo?.className));
  return fits && "name" in value ? (value as Owner) : undefined;
}

/** What each application passes on to those that belong to it. It is kept off the classes, where it would be an output. */
export const passedOn = new WeakMap<pulumi.Resource, Promise<Partial<AppContext> | undefined>>();

/** What each application was told of its stack. */
export const stackOf = new WeakMap<pulumi.Resource, Promise<StackChange>>();

/** What the stack in `dependsOn` tells. Without one, it is what an application that this one comes after was told. */
export async function stackFor(
  component: pulumi.Resource,
  opts: pulumi.ComponentResourceOptions,
  linked: pulumi.Resource[],
): Promise<StackChange> {
  const own = await publishedFor(component, opts);
  if (own.parts) return own;
  const before = [...linked, ...[opts.dependsOn].flat().filter(pulumi.Resource.isInstance)];
  const told = await Promise.all(
    before.filter((each) => providerOf(each) === providerOf(component)).map((each) => stackOf.get(each)),
  );
  return merge<StackChange>({}, ...told.map((each) => each?.parts && { ...each, isIndirect: true }));
}

/** For `super`: the options, with the provider of the application that this one belongs to, unless they name their own. */
export function optionsFor(
  kind: Kind,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
): pulumi.ComponentResourceOptions {
  const owner = ownerIn(kind, args);
  const provider = owner && providerOf(owner);
  const given = [opts.provider, ...Object.values(opts.providers ?? {})];
  const hasOwn = given.some((each) => each && pulumi.resourceType(each) === "pulumi:providers:kubernetes");
  return provider && !hasOwn ? pulumi.mergeOptions({ providers: [provider] }, opts) : opts;
}

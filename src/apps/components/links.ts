// What an application takes from the other resources of the program: references to those in its args, what its
// KnativeStack tells, and what the application that it belongs to passes on.
import * as pulumi from "@pulumi/pulumi";
import { type StackChange, typeToken } from "../../core/component";
import { at, isData, mapValues } from "../../core/data";
import { mapAt, type Place, type Unwrap } from "../../core/marks";
import { merge } from "../../core/merge";
import { providerOf } from "../../engine/provider";
import { publishedFor } from "../../engine/published";
import type { KubernetesResource } from "../../engine/register";
import type { PassedOn } from "../shared/app";
import { placesMarked, type Reference } from "../shared/destination";
import type { Kind } from "../shared/kind";

type Owner = pulumi.Resource & Record<"name" | "namespace", pulumi.Output<string>>;

export interface Links {
  /** A copy of the args in which each resource has become what its arg takes, such as `{ ref }` for a `sink`. */
  args: unknown;
  /** The application that this one belongs to, where the args give it as a component. */
  owner?: Owner;
  passedOn?: Promise<PassedOn | undefined>;
  stack: Promise<StackChange>;
  /** Whether `stack` can have anything to tell, which takes a resource in `dependsOn` or in the args. */
  mayHearOfStack: boolean;
  /** As in `AppFacts`. */
  sinkUrl?: unknown;
}

/** What an application offers to those that come after it. */
interface Offer {
  /** Every application has one, even if its class has no `ref`. */
  reference(): pulumi.Output<Reference>;
  stack: Promise<StackChange>;
  passedOn: Promise<PassedOn | undefined>;
}

/** These are kept off the classes, as every field of a class is an output in the other languages. */
const offers = new WeakMap<pulumi.Resource, Offer>();

export function offerToOthers(component: pulumi.Resource, { reference, stack, passedOn }: Offer): void {
  // Each component reports its own failure. Those that come after it then fail with the same error, through its outputs.
  offers.set(component, { reference, stack: stack.catch(() => ({})), passedOn: passedOn.catch(() => undefined) });
}

export function linksOf(
  component: pulumi.Resource,
  kind: Kind,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
): Links {
  const owner = ownerIn(kind, args);
  const withOwnerNamed = owner ? mapAt(args, [String(kind.belongsTo?.arg)], () => owner.name) : args;
  const { linked, resources } = withReferences(kind, withOwnerNamed);
  const inArgs = owner ? [owner, ...resources] : resources;
  const mayHearOfStack = [...inArgs, opts.dependsOn ?? []].flat().length > 0;
  const stack = stackFor(component, opts, inArgs);
  // The constructor may throw before anything awaits this.
  stack.catch(() => undefined);
  const sinkUrl = kind.resolvesSink ? urlOfComponent(at(args, "sink")) : undefined;
  return { args: linked, owner, passedOn: owner && offers.get(owner)?.passedOn, stack, mayHearOfStack, sinkUrl };
}

/** For a destination that is a component, or has one as its `ref`. A Service's `url` may lead out of the cluster. */
function urlOfComponent(destination: unknown): unknown {
  const given = pulumi.Resource.isInstance(destination) ? destination : at(destination, "ref");
  if (!pulumi.Resource.isInstance(given) || !offers.has(given)) return undefined;
  return Reflect.get(given, "internalUrl") ?? Reflect.get(given, "url");
}

/** For `super`: the options, with the provider of the application that this one belongs to unless they name their own. */
export function optionsFor(
  kind: Pick<Kind, "belongsTo">,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
): pulumi.ComponentResourceOptions {
  const owner = ownerIn(kind, args);
  const provider = owner && providerOf(owner);
  const given = [opts.provider, ...Object.values(opts.providers ?? {})];
  const hasOwn = given.some((each) => each && pulumi.resourceType(each) === "pulumi:providers:kubernetes");
  return provider && !hasOwn ? pulumi.mergeOptions({ providers: [provider] }, opts) : opts;
}

function ownerIn({ belongsTo }: Pick<Kind, "belongsTo">, args: unknown): Owner | undefined {
  if (!belongsTo) return undefined;
  const value = at(args, belongsTo.arg);
  const isOwner = pulumi.Resource.isInstance(value) && pulumi.resourceType(value) === typeToken(belongsTo.className);
  return isOwner && "name" in value ? (value as Owner) : undefined;
}

/**
 * What the KnativeStack in `dependsOn` tells. A Trigger need not name the stack if its Broker does: without a stack of its
 * own, an application goes by what those in its args and its `dependsOn` were told.
 */
async function stackFor(
  component: pulumi.Resource,
  opts: pulumi.ComponentResourceOptions,
  inArgs: pulumi.Resource[],
): Promise<StackChange> {
  const direct = await publishedFor(component, opts);
  if (direct.parts) return direct;
  const predecessors = [...inArgs, ...[opts.dependsOn].flat().filter(pulumi.Resource.isInstance)];
  const onSameCluster = predecessors.filter((each) => providerOf(each) === providerOf(component));
  const told = await Promise.all(onSameCluster.map((each) => offers.get(each)?.stack));
  return merge<StackChange>({}, ...told.map((each) => each?.parts && { ...each, isIndirect: true }));
}

/** In a raw spec, a resource under one of these keys becomes its reference, and under any other key a destination. */
const TAKES_REFERENCE = /^(ref|\w+Ref|reference|channel|subject|config)$/;

/** Gives the args with references in place of resources, and those of the resources that stood outside any Output. */
function withReferences(kind: Kind, args: unknown): { linked: unknown; resources: pulumi.Resource[] } {
  const resources: pulumi.Resource[] = [];
  const link = (value: unknown, takesReference: boolean, ref = referenceTo(value)): unknown => {
    if (!ref) return value;
    resources.push(value as pulumi.Resource);
    return takesReference ? ref : { ref };
  };
  const inRawSpec = (value: unknown, key = ""): unknown => {
    // A kind that takes no events can be named here too, as a source is in an EventPolicy.
    if (pulumi.Resource.isInstance(value))
      return link(value, TAKES_REFERENCE.test(key), offers.get(value)?.reference());
    if (Array.isArray(value)) return value.map((entry) => inRawSpec(entry));
    return isData(value) && Object.getPrototypeOf(value) === Object.prototype ? mapValues(value, inRawSpec) : value;
  };

  let linked = args;
  for (const { place, takesReference } of placesOf(kind)) {
    // A resource that was constructed inside an `apply` comes as an Output.
    const replace = (given: unknown): unknown => insideOutputs(given, (value) => link(value, takesReference));
    linked = mapAt(linked, place, replace, insideOutputs);
  }
  linked = mapAt(linked, ["spec"], inRawSpec);
  // The list is copied, as Outputs add to it when they resolve, in an order that is not fixed.
  return { linked, resources: [...resources] };
}

const insideOutputs: Unwrap = (value, goOn) =>
  pulumi.Output.isInstance(value) || value instanceof Promise ? pulumi.output(value).apply(goOn) : goOn(value);

/** The `ref` of one of our components or of a Kubernetes resource. It depends on that resource, which gives the order. */
function referenceTo(value: unknown): pulumi.Output<Reference> | undefined {
  if (!pulumi.Resource.isInstance(value)) return undefined;
  if ("ref" in value) return value.ref as pulumi.Output<Reference>;
  if (!("metadata" in value && "kind" in value)) return undefined;
  const { apiVersion, kind, metadata } = value as KubernetesResource;
  return pulumi.output({ apiVersion, kind, name: metadata.name, namespace: metadata.namespace });
}

/** A place in the args that takes a resource, either as a destination or as a bare reference. */
interface LinkPlace {
  place: Place;
  takesReference: boolean;
}

const placesByShape = new WeakMap<object, LinkPlace[]>();

function placesOf({ shape }: Kind): LinkPlace[] {
  const places = placesByShape.get(shape) ?? [
    ...placesMarked(shape, "destination").map((place) => ({ place, takesReference: false })),
    ...placesMarked(shape, "reference").map((place) => ({ place, takesReference: true })),
  ];
  placesByShape.set(shape, places);
  return places;
}

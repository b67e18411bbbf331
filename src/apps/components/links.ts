// What an application takes from the resources among its args: references, and what the application that it belongs to passes on.
import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { at } from "../../core/data";
import { mapAt, type Unwrap } from "../../core/marks";
import { providerOf } from "../../engine/provider";
import type { KubernetesResource } from "../../engine/register";
import { typeOf } from "../../engine/sdk";
import { destinationsIn, type Reference } from "../destination";
import type { AppContext, Kind } from "../kind";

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

/** A copy of the args in which each resource has become what its arg takes: its `ref`, or its name. */
export function withReferences(kind: Kind, args: unknown): unknown {
  const asDestination = (value: unknown): unknown => {
    const ref = referenceTo(value);
    return ref ? { ref } : value;
  };
  let copy = args;
  for (const place of destinationsIn(kind.shape)) copy = mapAt(copy, place, asDestination, insideOutputs);
  const owner = ownerIn(kind, args);
  return owner ? mapAt(copy, [String(kind.belongsTo?.arg)], () => owner.name) : copy;
}

type Owner = pulumi.Resource & Record<"name" | "namespace", pulumi.Output<string>>;

/** The application that this one belongs to, where the args give it as a resource. */
export function ownerIn({ belongsTo }: Kind, args: unknown): Owner | undefined {
  const value = belongsTo && at(args, belongsTo.arg);
  const fits = pulumi.Resource.isInstance(value) && typeOf(value) === typeToken(String(belongsTo?.className));
  return fits && "name" in value ? (value as Owner) : undefined;
}

/** What each application passes on to those that belong to it. It is kept off the classes, where it would be an output. */
export const passedOn = new WeakMap<pulumi.Resource, Promise<Partial<AppContext> | undefined>>();

/** For `super`: the options, with the provider of the application that this one belongs to, unless they name their own. */
export function optionsFor(
  kind: Kind,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
): pulumi.ComponentResourceOptions {
  const owner = ownerIn(kind, args);
  const provider = owner && providerOf(owner);
  const given = [opts.provider, ...Object.values(opts.providers ?? {})];
  const hasOwn = given.some((each) => each && typeOf(each) === "pulumi:providers:kubernetes");
  return provider && !hasOwn ? pulumi.mergeOptions({ providers: [provider] }, opts) : opts;
}

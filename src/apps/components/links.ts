// What an application takes from the resources among its args: references, names, a namespace and a provider.
import * as pulumi from "@pulumi/pulumi";
import { typeToken } from "../../core/component";
import { at } from "../../core/data";
import { mapAt, type Unwrap } from "../../core/marks";
import { providerOf } from "../../engine/provider";
import type { KubernetesResource } from "../../engine/register";
import { typeOf } from "../../engine/sdk";
import { destinationsIn, type Reference } from "../destination";
import type { Kind } from "../kind";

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
  const asName = (value: unknown, arg: string): unknown => {
    const fits = pulumi.Resource.isInstance(value) && typeOf(value) === typeToken(String(kind.takesNameOf?.[arg]));
    return fits && "name" in value ? value.name : value;
  };
  let copy = args;
  for (const place of destinationsIn(kind.shape)) copy = mapAt(copy, place, asDestination, insideOutputs);
  for (const arg of Object.keys(kind.takesNameOf ?? {})) copy = mapAt(copy, [arg], asName);
  return copy;
}

/** The namespace of the first resource that may pass on its own, under the arg that holds it. */
export function namespacesIn({ namespaceFrom = [] }: Kind, args: unknown): Record<string, pulumi.Output<string>> {
  for (const arg of namespaceFrom) {
    const ref = referenceTo(at(args, ...arg.split(".")));
    if (ref) return { [arg]: ref.namespace };
  }
  return {};
}

/** For `super`: the options, with the provider that a resource among the args passes on, unless they name their own. */
export function optionsFor(
  { providerFrom = [] }: Kind,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
): pulumi.ComponentResourceOptions {
  const resources = providerFrom.map((arg) => at(args, ...arg.split("."))).filter(pulumi.Resource.isInstance);
  const provider = resources.map(providerOf).find(Boolean);
  return provider ? pulumi.mergeOptions({ providers: [provider] }, opts) : opts;
}

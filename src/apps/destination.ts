// Where events go: the args that say so, their shape and their checks.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { type Place, placesOf } from "../core/marks";
import { checkRequired, isFaulty, type Problem, problem } from "../core/problems";
import * as is from "../core/shapes";
import { fields, input, inputObject, type Of } from "../core/shapes";
import { pathTo } from "../core/text";
import { isUnknown } from "../core/unknown";

/** An object that has an address: a Knative Service, a Broker, a Channel, a sink or a Kubernetes Service. */
export interface ReferenceArgs {
  /** Such as `serving.knative.dev/v1`. */
  readonly apiVersion: pulumi.Input<string>;
  /** Such as `Service`. */
  readonly kind: pulumi.Input<string>;
  /** The object's name. */
  readonly name: pulumi.Input<string>;
  /** Left out, it is the namespace of the object that refers to it. */
  readonly namespace?: pulumi.Input<string>;
}

/** The `ref` of a component, as a source's `sink` takes it. */
export interface Reference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace: string;
}

/** Where events go. */
export interface DestinationArgs {
  /** The object that gets them. */
  readonly ref?: pulumi.Input<ReferenceArgs>;
  /** A whole URL, or beside `ref` a path under that object's address. */
  readonly uri?: pulumi.Input<string>;
}

/** A component that takes events, such as a KnativeService or a KnativeBroker. */
export interface Addressable extends pulumi.ComponentResource {
  /** What a `sink` or another destination takes as its `ref`. */
  readonly ref: pulumi.Output<Reference>;
}

/** A resource, a URL, or the two parts of a destination. Other languages see `DestinationArgs` alone. */
export type Destination =
  | pulumi.Input<DestinationArgs>
  | Addressable
  | k8s.apiextensions.CustomResource
  | k8s.core.v1.Service
  | pulumi.Output<string>
  | string;

const reference = fields({
  apiVersion: is.text,
  kind: is.text,
  name: is.text,
  namespace: input(is.namespaceName),
} satisfies Of<ReferenceArgs>);

const destinationParts = fields({ ref: inputObject(reference), uri: is.text } satisfies Of<DestinationArgs>);

/** A kind's shape marks with this where a resource becomes its `ref`. The destination is then checked too. */
export const destination = inputObject(
  z.preprocess((uri) => (typeof uri === "string" ? { uri } : uri), destinationParts),
);

export function destinationsIn(shape: z.ZodType): Place[] {
  return placesOf(shape, (each) => each === destination);
}

type DestinationSettings = z.output<typeof destination>;

/** `found` holds the problems of the args' shape, whose values were left out. */
export function checkDestination(given: unknown, path: string, found: Problem[]): Problem[] {
  if (isUnknown(given) || isFaulty(path, found)) return [];
  const { ref, uri } = given as DestinationSettings;
  if (isUnknown(ref) || isUnknown(uri)) return [];
  const refuse = (cause: string, fix: string): Problem[] => [problem("invalid-value", { path, cause, fix })];
  // A URL may hold a credential, so no message quotes it.
  const isWhole = /^https?:\/\/[^\s/]\S*$/i.test(uri ?? "");
  if (!ref) {
    const fix = "Give a KnativeService, another resource, a ref, or a URL that starts with http:// or https://.";
    return isWhole ? [] : refuse("this is neither an object nor a whole URL", fix);
  }
  if (isWhole) return refuse("this has both a ref and a whole URL", "Keep one, or make uri a path such as /events.");
  return (["apiVersion", "kind", "name"] as const).flatMap((key) => [
    ...checkRequired(pathTo(path, "ref", key), ref[key], "Add it.", found),
  ]);
}

// Where events go: the args that say so, and their shape.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { type Place, placesOf } from "../../core/marks";
import * as is from "../../core/shapes";
import { fields, input, inputObject, type InputShape, type Of } from "../../core/shapes";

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
  /** The certificates to trust there, in the PEM format. */
  readonly caCerts?: pulumi.Input<string>;
  /** The audience of the tokens that senders show there, under Eventing's `authentication-oidc`. */
  readonly audience?: pulumi.Input<string>;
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

export const referenceFields = {
  apiVersion: is.text,
  kind: is.text,
  name: is.text,
  namespace: input(is.namespaceName),
} satisfies Of<ReferenceArgs>;

/** What a resource becomes in a place that takes one: a destination with its `ref`, or that reference itself. */
const marks = new WeakMap<object, "destination" | "reference">();

/** Marks a shape as one in whose place a resource becomes its reference. */
export function asReference<Shape extends InputShape>(shape: Shape): Shape {
  marks.set(shape, "reference");
  return shape;
}

export const reference = asReference(inputObject(fields(referenceFields)));

export const destinationFields = {
  ref: reference,
  uri: is.text,
  caCerts: is.text,
  audience: is.text,
} satisfies Of<DestinationArgs>;

/** A kind's shape marks with this where a resource or a URL becomes a destination. `parts` has at least a destination's fields. */
export function destinationOf<Parts>(parts: z.ZodType<Parts>): InputShape<Parts> {
  const shape = inputObject(z.preprocess((uri) => (typeof uri === "string" ? { uri } : uri), parts));
  marks.set(shape, "destination");
  return shape;
}

export const destination = destinationOf(fields(destinationFields));

export function placesMarked(shape: z.ZodType, mark: "destination" | "reference"): Place[] {
  return placesOf(shape, (each) => marks.get(each) === mark);
}

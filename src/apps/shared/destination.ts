// Where events go: the args that say so, and their shape.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { type Place, placesOf } from "../../core/marks";
import * as is from "../../core/shapes";
import { fields, input, inputObject, type InputShape, type Of } from "../../core/shapes";

/**
 * Names a Kubernetes object. As a destination, the object must have an address, as a Knative Service, a Broker, a
 * Channel, a sink or a Kubernetes Service does.
 */
export interface ReferenceArgs {
  /** The object's API group and version, such as `serving.knative.dev/v1`. */
  readonly apiVersion: pulumi.Input<string>;
  /** The object's kind, such as `Service`. */
  readonly kind: pulumi.Input<string>;
  /** The object's name. */
  readonly name: pulumi.Input<string>;
  /** The object's namespace. Default: the namespace of the application that has this reference. */
  readonly namespace?: pulumi.Input<string>;
}

/** The `ref` output of a component. It names the component's object, in the form that a destination's `ref` takes. */
export interface Reference {
  /** The object's API group and version, such as `serving.knative.dev/v1`. */
  readonly apiVersion: string;
  /** The object's kind, such as `Service`. */
  readonly kind: string;
  /** The object's name on the cluster. */
  readonly name: string;
  /** The object's namespace. */
  readonly namespace: string;
}

/**
 * Where events go. Set `ref`, `uri`, or both. In TypeScript you can also pass a component or a URL in place of this
 * object.
 */
export interface DestinationArgs {
  /**
   * The object that gets the events. Eventing looks up its address. In TypeScript you can also pass a component or a
   * Kubernetes resource.
   */
  readonly ref?: pulumi.Input<ReferenceArgs> | Addressable | k8s.apiextensions.CustomResource | k8s.core.v1.Service;
  /**
   * Alone, the whole URL that gets the events. Beside the `ref` of a Service, a path such as `/orders`. A Broker, a
   * channel, a flow and a sink take no path.
   */
  readonly uri?: pulumi.Input<string>;
  /** The CA certificates that a sender trusts when it connects to this destination over HTTPS, in the PEM format. */
  readonly caCerts?: pulumi.Input<string>;
  /**
   * The audience of the OIDC token that a sender presents to this destination. It counts only with Eventing's feature
   * flag `authentication-oidc`.
   */
  readonly audience?: pulumi.Input<string>;
}

/** A component that takes events, such as a KnativeService or a KnativeBroker. */
export interface Addressable extends pulumi.ComponentResource {
  /** Names this object, for the `ref` of a `sink`, a `subscriber` or another destination. */
  readonly ref: pulumi.Output<Reference>;
}

/**
 * Where events go: a component, a Kubernetes resource, a URL, or `{ ref, uri }`. Other languages than TypeScript take
 * only the last form.
 */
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

/** The shapes of the args that take a resource, with what the resource becomes there: `{ ref }`, or the bare reference. */
const marks = new WeakMap<object, "destination" | "reference">();

/** Marks the shape of an arg that takes a resource and stands for a reference to it, as a Subscription's `channel` does. */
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

/** The shape of an arg that takes a resource or a URL as a destination. `parts` has a destination's fields, and may have more. */
export function destinationOf<Parts>(parts: z.ZodType<Parts>): InputShape<Parts> {
  const shape = inputObject(z.preprocess((uri) => (typeof uri === "string" ? { uri } : uri), parts));
  marks.set(shape, "destination");
  return shape;
}

export const destination = destinationOf(fields(destinationFields));

/** The places in a kind's args that take a destination, or those that take a reference. */
export function placesMarked(shape: z.ZodType, mark: "destination" | "reference"): Place[] {
  return placesOf(shape, (each) => marks.get(each) === mark);
}

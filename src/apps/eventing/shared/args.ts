// The args that several of Eventing's kinds have, and their shapes.
import type * as pulumi from "@pulumi/pulumi";
import * as is from "../../../core/shapes";
import { fields, inputObject, type Of } from "../../../core/shapes";
import { UNKNOWN } from "../../../core/unknown";
import { type AppArgs, appFields } from "../../shared/args";
import { type Destination, destination } from "../../shared/destination";

/** Attributes that a source adds to each of its events. */
export interface CloudEventOverridesArgs {
  /**
   * The values of CloudEvents extension attributes by their names, such as `{ team: "shop" }`. A name has only letters
   * and digits.
   */
  readonly extensions?: pulumi.Input<Record<string, pulumi.Input<string>>>;
}

/** The args that every event source has. */
export interface SourceArgs extends AppArgs {
  /** Where the source sends its events: a component such as a KnativeBroker, a URL, or `{ ref, uri }`. */
  readonly sink: Destination;
  /** Attributes to add to each event. Left out, none are added. */
  readonly ceOverrides?: pulumi.Input<CloudEventOverridesArgs>;
}

/** A condition on an event's attributes, such as `{ prefix: { type: "order." } }`. Set one of its fields. */
export interface FilterArgs {
  /** Matches an event whose attributes have exactly these values. */
  readonly exact?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Matches an event whose attributes start with these values. */
  readonly prefix?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Matches an event whose attributes end in these values. */
  readonly suffix?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Matches an event that meets all of these conditions. */
  readonly all?: pulumi.Input<pulumi.Input<FilterArgs>[]>;
  /** Matches an event that meets at least one of these conditions. */
  readonly any?: pulumi.Input<pulumi.Input<FilterArgs>[]>;
  /** Matches an event that does not meet this condition. */
  readonly not?: pulumi.Input<FilterArgs>;
  /**
   * Matches by an expression in CloudEvents SQL, such as `type LIKE 'order.%' AND subject <> 'test'`. The expression sees an
   * event's attributes, and never its data. To filter by a value of the data, have the sender copy it into an extension attribute.
   */
  readonly cesql?: pulumi.Input<string>;
}

/** The implementation of a channel, which keeps events until they are delivered. The stack must install that kind. */
export interface ChannelTemplateArgs {
  /** The implementation's API group and version, such as `messaging.knative.dev/v1beta1`. */
  readonly apiVersion: pulumi.Input<string>;
  /** The implementation's kind, such as `KafkaChannel`. */
  readonly kind: pulumi.Input<string>;
  /** The settings of that kind, such as `{ numPartitions: 3 }`. Left out, the kind's own defaults apply. */
  readonly spec?: pulumi.Input<Record<string, any>>;
}

export const sourceFields = {
  ...appFields,
  sink: destination,
  ceOverrides: inputObject(fields({ extensions: is.mapOf(is.anyText) } satisfies Of<CloudEventOverridesArgs>)),
} satisfies Of<SourceArgs>;

/** Filters can nest to any depth, so their fields are checked in the rendered object, and not by this shape. */
export const filters = is.crdObjects;

export const channelTemplate = inputObject(
  fields({ apiVersion: is.text, kind: is.text, spec: is.crdObject } satisfies Of<ChannelTemplateArgs>),
);

export const hostPorts = is.listOf(is.text, UNKNOWN);

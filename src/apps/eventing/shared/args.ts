// The args that several of Eventing's kinds have, and their shapes.
import type * as pulumi from "@pulumi/pulumi";
import * as is from "../../../core/shapes";
import { fields, inputObject, type Of } from "../../../core/shapes";
import { UNKNOWN } from "../../../core/unknown";
import { type AppArgs, appFields } from "../../shared/args";
import { type Destination, destination } from "../../shared/destination";

/** Attributes that a source adds to each of its events. */
export interface CloudEventOverridesArgs {
  /** Extensions by their names, which have only letters and digits. */
  readonly extensions?: pulumi.Input<Record<string, pulumi.Input<string>>>;
}

/** What all sources have in common. */
export interface SourceArgs extends AppArgs {
  /** Where the events go. */
  readonly sink: Destination;
  /** What is added to each event. */
  readonly ceOverrides?: pulumi.Input<CloudEventOverridesArgs>;
}

/** A condition on an event's attributes. It takes one of its fields. */
export interface FilterArgs {
  /** Attributes that have exactly these values. */
  readonly exact?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Attributes that start with these values. */
  readonly prefix?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Attributes that end in these values. */
  readonly suffix?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Conditions that all hold. */
  readonly all?: pulumi.Input<pulumi.Input<FilterArgs>[]>;
  /** Conditions of which at least one holds. */
  readonly any?: pulumi.Input<pulumi.Input<FilterArgs>[]>;
  /** A condition that does not hold. */
  readonly not?: pulumi.Input<FilterArgs>;
  /** An expression in CloudEvents SQL, such as `type LIKE 'order.%' AND total > 100`. It sees attributes, and not the data. */
  readonly cesql?: pulumi.Input<string>;
}

/** The kind of channel that keeps the events. */
export interface ChannelTemplateArgs {
  /** Such as `messaging.knative.dev/v1beta1`. */
  readonly apiVersion: pulumi.Input<string>;
  /** Such as `KafkaChannel`. */
  readonly kind: pulumi.Input<string>;
  /** That kind's own settings, such as `numPartitions`. */
  readonly spec?: pulumi.Input<Record<string, any>>;
}

export const sourceFields = {
  ...appFields,
  sink: destination,
  ceOverrides: inputObject(fields({ extensions: is.mapOf(is.anyText) } satisfies Of<CloudEventOverridesArgs>)),
} satisfies Of<SourceArgs>;

/** Their fields are checked where they are rendered, as they nest without end. */
export const filters = is.crdObjects;

export const channelTemplate = inputObject(
  fields({ apiVersion: is.text, kind: is.text, spec: is.crdObject } satisfies Of<ChannelTemplateArgs>),
);

export const hostPorts = is.listOf(is.text, UNKNOWN);

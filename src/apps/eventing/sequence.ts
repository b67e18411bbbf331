// The record of a Sequence.
import type * as pulumi from "@pulumi/pulumi";
import { FIELDS } from "../../catalog/spec-fields";
import * as is from "../../core/shapes";
import { fields, type Of } from "../../core/shapes";
import { type AppArgs, appFields } from "../shared/args";
import { delivery, type DeliveryArgs } from "./shared/delivery";
import {
  type Addressable,
  type Destination,
  destination,
  type DestinationArgs,
  destinationFields,
  destinationOf,
} from "../shared/destination";
import { channelTemplate, type ChannelTemplateArgs } from "./shared/args";
import { checkChannelKind, FLOW_TEMPLATE, IN_MEMORY } from "./shared/channels";
import { FLOW_READINESS } from "./shared/readiness";
import { addressOutput, eventingKind } from "./shared/record";

/** A step of a Sequence, with retries of its own, such as `{ ref: enrich.ref, delivery: { retry: 3 } }`. */
export interface StepArgs extends DestinationArgs {
  /** Retries and the dead-letter sink of this step. */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}

/**
 * A step of a Sequence: a component, a Kubernetes resource, a URL, or `StepArgs`. Other languages than TypeScript take
 * only the last form.
 */
export type Step = pulumi.Input<StepArgs> | Addressable | pulumi.CustomResource | pulumi.Output<string> | string;

/** An address that takes CloudEvents, and passes each step's answer on to the next. */
export interface KnativeSequenceArgs extends AppArgs {
  /**
   * The destinations that an event passes, in their order. Where a step answers with no event, the later steps get
   * nothing.
   */
  readonly steps: Step[];
  /** Where the last step's answer goes. Left out, the answer is dropped. */
  readonly reply?: Destination;
  /**
   * The kind of channel that keeps the events between the steps. It cannot change. Default: Eventing's default, which
   * as shipped keeps events only in memory.
   */
  readonly channelTemplate?: pulumi.Input<ChannelTemplateArgs>;
}

export const SEQUENCE = eventingKind({
  className: "KnativeSequence",
  apiVersion: "flows.knative.dev/v1",
  kind: "Sequence",
  plural: "sequences",
  shape: fields({
    ...{ ...appFields, reply: destination, channelTemplate },
    steps: is.listOf(destinationOf(fields({ ...destinationFields, delivery } satisfies Of<StepArgs>))),
  } satisfies Record<keyof KnativeSequenceArgs, unknown>),
  fields: FIELDS.SequenceSpec.fields,
  required: { steps: "Give at least one KnativeService, other resource or URL." },
  configDefaults: { channelTemplate: IN_MEMORY },
  holdsEvents: true,
  immutable: [FLOW_TEMPLATE],
  readiness: FLOW_READINESS,
  check: (_, { spec }, context) => checkChannelKind(spec, context),
  addressable: true,
  outputs: addressOutput((name, namespace) => `${name}-kn-sequence-0-kn-channel.${namespace}.svc.cluster.local`),
});

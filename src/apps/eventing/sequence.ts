// The record of a Sequence.
import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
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
import type { SequenceSpec } from "../shared/specs";
import { FLOW_CONSUMERS } from "./kafka-consumers";
import { channelTemplate, type ChannelTemplateArgs } from "./shared/args";
import { checkChannelKind, IMMUTABLE_FLOW_TEMPLATE, IN_MEMORY_TEMPLATE } from "./shared/channels";
import { type Flow, hasMoved, planDetour } from "./shared/detour";
import { FLOW_READINESS } from "./shared/readiness";
import { addressOutput, type AddressOutputs, eventingKind } from "./shared/record";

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
   *
   * While steps are added, removed or reordered, the events pass through a temporary Sequence, which takes about half a
   * minute. Such an edit is refused where the channels are not in memory, as events may wait in those for any time.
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

const step = destinationOf(fields({ ...destinationFields, delivery } satisfies Of<StepArgs>));

const shape = fields({
  ...appFields,
  reply: destination,
  channelTemplate,
  steps: is.listOf(step),
} satisfies Record<keyof KnativeSequenceArgs, unknown>);

const FLOW: Flow<SequenceSpec> = {
  list: "steps",
  // Even for a step that is added at the end, Eventing sends events into its channel before the step has subscribed.
  isRearranged: ({ steps: before = [] }, { steps: after = [] }) =>
    before.length !== after.length || hasMoved(before, after),
  detour: (_, after) => after,
  diverted({ steps: before = [] }, { steps: after = [] }, detour) {
    return [{ steps: [detour, ...before.slice(1)] }, { steps: [detour, ...after.slice(1)] }];
  },
};

export const SEQUENCE = eventingKind<z.output<typeof shape>, AddressOutputs, SequenceSpec>({
  className: "KnativeSequence",
  apiVersion: "flows.knative.dev/v1",
  kind: "Sequence",
  plural: "sequences",
  shape,
  fields: FIELDS.SequenceSpec.fields,
  required: { steps: "Give at least one step: a KnativeService, another resource or a URL." },
  check: (_, { spec }, facts) => checkChannelKind(spec.channelTemplate, facts),
  plan: ({ main }) => planDetour(FLOW, main),
  hasTemporaries: true,
  derived: [FLOW_CONSUMERS],
  immutable: [IMMUTABLE_FLOW_TEMPLATE],
  holdsEvents: true,
  readiness: FLOW_READINESS,
  addressable: true,
  outputs: addressOutput((name, namespace) => `${name}-kn-sequence-0-kn-channel.${namespace}.svc.cluster.local`),
  configDefaults: { channelTemplate: IN_MEMORY_TEMPLATE },
});

// The record of a Channel.
import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import { fields, type Of } from "../../core/shapes";
import { type AppArgs, appFields } from "../shared/args";
import type { ChannelSpec } from "../shared/specs";
import { channelTemplate, type ChannelTemplateArgs } from "./shared/args";
import { checkChannelKind, IMMUTABLE_CHANNEL_TEMPLATE, IN_MEMORY_TEMPLATE } from "./shared/channels";
import { delivery, type DeliveryArgs, retriesIn } from "./shared/delivery";
import { checkKafkaDelivery, KAFKA_CHANNEL } from "./shared/kafka";
import { checkSameNamespace } from "./shared/owner";
import { addressOutput, type AddressOutputs, eventingKind } from "./shared/record";

/** An address that takes CloudEvents and hands each to all of its Subscriptions. It needs no args. */
export interface KnativeChannelArgs extends AppArgs {
  /**
   * The kind of channel that keeps the events. Eventing does not let it change. Default: Eventing's default, which as
   * shipped keeps events only in memory.
   */
  readonly channelTemplate?: pulumi.Input<ChannelTemplateArgs>;
  /**
   * The retries and the dead-letter sink of each Subscription that has no `delivery` of its own. Eventing does not let
   * it change.
   */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}

const shape = fields({ ...appFields, channelTemplate, delivery } satisfies Of<KnativeChannelArgs>);

export const CHANNEL = eventingKind<z.output<typeof shape>, AddressOutputs, ChannelSpec>({
  className: "KnativeChannel",
  apiVersion: "messaging.knative.dev/v1",
  kind: "Channel",
  plural: "channels",
  shape,
  fields: FIELDS.ChannelSpec.fields,
  validate(spec, _, { metadata }) {
    const sinkNamespace = spec.delivery?.deadLetterSink?.ref?.namespace;
    return checkSameNamespace(sinkNamespace, metadata.namespace, "spec.delivery.deadLetterSink", "Channel");
  },
  *check(_, { spec }, facts) {
    yield* checkChannelKind(spec.channelTemplate, facts);
    if (spec.channelTemplate?.kind === KAFKA_CHANNEL)
      yield* checkKafkaDelivery(spec.delivery, "spec.delivery", "Channel");
  },
  plan: ({ main }) => ({ passesOn: { inheritedRetries: retriesIn(main.spec.delivery) } }),
  immutable: [IMMUTABLE_CHANNEL_TEMPLATE, { keys: ["spec", "delivery"] }],
  holdsEvents: true,
  addressable: true,
  outputs: addressOutput((name, namespace) => `${name}-kn-channel.${namespace}.svc.cluster.local`),
  configDefaults: { channelTemplate: IN_MEMORY_TEMPLATE },
});

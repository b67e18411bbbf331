// The record of a Channel.
import type * as pulumi from "@pulumi/pulumi";
import { FIELDS } from "../../catalog/spec-fields";
import { fields, type Of } from "../../core/shapes";
import { type AppArgs, appFields } from "../shared/args";
import type { ChannelSpec } from "../shared/specs";
import { channelTemplate, type ChannelTemplateArgs } from "./shared/args";
import { checkChannelKind, FIXED_TEMPLATE, IN_MEMORY } from "./shared/channels";
import { delivery, type DeliveryArgs, retriesIn } from "./shared/delivery";
import { checkSameNamespace } from "./shared/owner";
import { addressOutput, eventingKind } from "./shared/record";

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

export const CHANNEL = eventingKind({
  className: "KnativeChannel",
  apiVersion: "messaging.knative.dev/v1",
  kind: "Channel",
  plural: "channels",
  shape: fields({ ...appFields, channelTemplate, delivery } satisfies Of<KnativeChannelArgs>),
  fields: FIELDS.ChannelSpec.fields,
  configDefaults: { channelTemplate: IN_MEMORY },
  holdsEvents: true,
  immutable: [FIXED_TEMPLATE, { keys: ["spec", "delivery"] }],
  validate: (spec: ChannelSpec, _, { metadata }) =>
    checkSameNamespace(
      spec.delivery?.deadLetterSink?.ref?.namespace,
      metadata.namespace,
      "spec.delivery.deadLetterSink",
      "Channel",
    ),
  check: (_, { spec }, context) => checkChannelKind(spec, context),
  plan: ({ main }) => ({ passesOn: { inheritedRetries: retriesIn(main.spec.delivery) } }),
  addressable: true,
  outputs: addressOutput((name, namespace) => `${name}-kn-channel.${namespace}.svc.cluster.local`),
});

// The record of a Subscription.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import { pick } from "../../core/data";
import { fields, inputObject, type Of } from "../../core/shapes";
import type { AppObject, RetrySettings } from "../shared/app";
import { type AppArgs, appFields } from "../shared/args";
import {
  type Addressable,
  asReference,
  destination,
  type Destination,
  type ReferenceArgs,
  referenceFields,
} from "../shared/destination";
import { isSet, neverReady } from "../shared/field-checks";
import { referencesIn } from "../shared/references";
import type { SubscriptionSpec } from "../shared/specs";
import { CHANNEL } from "./channel";
import { SUBSCRIPTION_CONSUMERS } from "./kafka-consumers";
import { inspectKafkaSubscriber } from "./kafka-subscribers";
import { delivery, type DeliveryArgs, planRetries, readInheritedRetries, withExplicitRetry } from "./shared/delivery";
import { checkOwnerNamespace, checkSameNamespace } from "./shared/owner";
import { eventingKind, SUBSCRIBER_REQUIRED } from "./shared/record";
import { checkReference } from "../shared/destination-checks";

/** Sends each of a channel's events to a subscriber. */
export interface KnativeSubscriptionArgs extends AppArgs {
  /**
   * The channel to take events from: a KnativeChannel, or another channel in the Subscription's namespace. The
   * Subscription uses a KnativeChannel's namespace and provider. A change deletes the Subscription and makes it anew,
   * once the new channel is ready. A temporary Subscription takes the old channel's events until the end of the update.
   */
  readonly channel: pulumi.Input<ReferenceArgs> | Addressable | pulumi.CustomResource;
  /** Where the events go: a component such as a KnativeService, a URL, or `{ ref, uri }`. */
  readonly subscriber: Destination;
  /** Where the event goes that the subscriber answers with. Left out, the answer is dropped. */
  readonly reply?: Destination;
  /** The retries and the dead-letter sink of this Subscription. Default: the channel's `delivery`. */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}

const CHANNEL_TYPE = pick(CHANNEL, ["apiVersion", "kind"]);

/** By the time that the args are parsed, a KnativeChannel in `channel` has been replaced by its name. */
const referenceOrChannelName = z.preprocess(
  (given) => (typeof given === "string" ? { ...CHANNEL_TYPE, name: given } : given),
  fields(referenceFields),
);

const shape = fields({
  ...appFields,
  subscriber: destination,
  reply: destination,
  delivery,
  channel: asReference(inputObject(referenceOrChannelName)),
} satisfies Of<KnativeSubscriptionArgs>);

export const SUBSCRIPTION = eventingKind<z.output<typeof shape>, object, SubscriptionSpec, RetrySettings>({
  className: "KnativeSubscription",
  apiVersion: "messaging.knative.dev/v1",
  kind: "Subscription",
  plural: "subscriptions",
  shape,
  belongsTo: { arg: "channel", className: CHANNEL.className },
  fields: FIELDS.SubscriptionSpec.fields,
  required: { ...SUBSCRIBER_REQUIRED, channel: "Give a KnativeChannel, or a reference to a channel." },
  *validate({ channel }, config, { metadata }) {
    if (!isSet(channel)) return;
    yield* checkReference(channel, "spec.channel", config);
    if (isSet(channel.kind) && ["Broker", "Sequence", "Parallel", "Service"].includes(channel.kind))
      yield neverReady(
        "spec.channel",
        `a ${channel.kind} is no channel`,
        "Give a KnativeChannel. To take the events of a Broker, use a KnativeTrigger.",
      );
    const isElsewhere =
      isSet(channel.namespace) && isSet(metadata.namespace) && channel.namespace !== metadata.namespace;
    if (isElsewhere && !config.mayBe("cross-namespace-event-links", "enabled"))
      yield* checkSameNamespace(channel.namespace, metadata.namespace, "spec.channel", "Subscription");
  },
  check: ({ namespace }, _, { inheritedNamespace }) =>
    checkOwnerNamespace(namespace, inheritedNamespace, "Channel", "Subscription"),
  inspect: inspectKafkaSubscriber,
  async observe(app, client) {
    const { metadata, spec } = app.main;
    const [channel] = referencesIn({ channel: spec.channel }, "", String(metadata.namespace));
    return { seen: channel && (await readInheritedRetries(app, client, channel.ref)) };
  },
  plan: ({ main, facts }, retriesOnCluster) =>
    planRetries(withoutChannelNamespace(main), retriesOnCluster ?? facts.inheritedRetries ?? {}, facts),
  replaceOnChange: "channel",
  subscribesTo: ({ channel: { apiVersion, kind, name } = {} }) =>
    apiVersion && kind && name ? { apiVersion, kind, name } : undefined,
  hasTemporaries: true,
  outputs: {},
  derived: [SUBSCRIPTION_CONSUMERS],
  withoutDefaults: withExplicitRetry,
});

/**
 * A reference that is made from a resource always has a namespace. Eventing refuses a namespace in `channel`, even the
 * Subscription's own, so that one is left out. It stays where the running Subscription has it, as an edit would replace that.
 */
function withoutChannelNamespace(subscription: AppObject<SubscriptionSpec>): AppObject<SubscriptionSpec> {
  const { metadata, spec, live } = subscription;
  const { namespace, ...channel } = spec.channel ?? {};
  const isNeedless = namespace === metadata.namespace && !live?.spec?.channel?.namespace;
  return isNeedless ? { ...subscription, spec: { ...spec, channel } } : subscription;
}

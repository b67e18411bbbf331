// The record of a Subscription.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import type { Retries } from "../../catalog/config/tables/brokers";
import { FIELDS } from "../../catalog/spec-fields";
import { at, type Data, pick } from "../../core/data";
import { fields, inputObject, type Of } from "../../core/shapes";
import { type AppArgs, appFields } from "../shared/args";
import {
  type Addressable,
  asReference,
  destination,
  type Destination,
  type ReferenceArgs,
  referenceFields,
} from "../shared/destination";
import { isSet } from "../shared/field-checks";
import { referencesIn } from "../shared/references";
import type { SubscriptionSpec } from "../shared/specs";
import { CHANNEL } from "./channel";
import { delivery, type DeliveryArgs, planRetries, readRetries, withoutRetriesSaid } from "./shared/delivery";
import { checkOwnerNamespace, checkSameNamespace } from "./shared/owner";
import { eventingKind, SUBSCRIBER_REQUIRED } from "./shared/record";
import { checkReference } from "./shared/validation";

/** Sends each of a channel's events to a subscriber. */
export interface KnativeSubscriptionArgs extends AppArgs {
  /**
   * The channel to take events from: a KnativeChannel, or another channel in the Subscription's namespace. The
   * Subscription uses a KnativeChannel's namespace and provider. A change deletes the Subscription and makes it anew,
   * once the new channel is ready.
   */
  readonly channel: pulumi.Input<ReferenceArgs> | Addressable | pulumi.CustomResource;
  /** Where the events go: a component such as a KnativeService, a URL, or `{ ref, uri }`. */
  readonly subscriber: Destination;
  /** Where the event goes that the subscriber answers with. Left out, the answer is dropped. */
  readonly reply?: Destination;
  /** The retries and the dead-letter sink of this Subscription. Default: the channel's `delivery`. */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}

const OF_CHANNEL = pick(CHANNEL, ["apiVersion", "kind"]);

const CROSSING = "cross-namespace-event-links";

export const SUBSCRIPTION = eventingKind({
  className: "KnativeSubscription",
  apiVersion: "messaging.knative.dev/v1",
  kind: "Subscription",
  plural: "subscriptions",
  shape: fields({
    ...{ ...appFields, subscriber: destination, reply: destination, delivery },
    channel: asReference(
      inputObject(
        z.preprocess((name) => (typeof name === "string" ? { ...OF_CHANNEL, name } : name), fields(referenceFields)),
      ),
    ),
  } satisfies Of<KnativeSubscriptionArgs>),
  belongsTo: { arg: "channel", className: CHANNEL.className },
  fields: FIELDS.SubscriptionSpec.fields,
  required: { ...SUBSCRIBER_REQUIRED, channel: "Give a KnativeChannel, or a reference to a channel." },
  replaceOnChange: "channel",
  *validate({ channel }: SubscriptionSpec, rules, { metadata }) {
    if (!isSet(channel)) return;
    yield* checkReference(channel, "spec.channel", rules);
    const isElsewhere =
      isSet(channel.namespace) && isSet(metadata.namespace) && channel.namespace !== metadata.namespace;
    if (isElsewhere && !rules.mayBe(CROSSING, "enabled"))
      yield* checkSameNamespace(channel.namespace, metadata.namespace, "spec.channel", "Subscription");
  },
  check: ({ namespace }, _, { inheritedNamespace }) =>
    checkOwnerNamespace(namespace, inheritedNamespace, "Channel", "Subscription"),
  async observe(app, client) {
    const { metadata, spec } = app.main;
    const [channel] = referencesIn({ channel: spec.channel }, "", String(metadata.namespace));
    return { seen: channel && (await readRetries(app, client, channel.ref)) };
  },
  plan({ main, facts }, ofChannelByName: Retries | undefined) {
    const { namespace, ...channel } = (main.spec.channel ?? {}) as Data;
    // The reference of a resource always has a namespace, and Eventing refuses even the Subscription's own there.
    const dropsNamespace = namespace === main.metadata.namespace && !at(main.live?.spec, "channel", "namespace");
    const spec = dropsNamespace ? { ...main.spec, channel } : main.spec;
    return planRetries({ ...main, spec }, ofChannelByName ?? facts.inheritedRetries ?? {});
  },
  withoutDefaults: withoutRetriesSaid,
  outputs: {},
});

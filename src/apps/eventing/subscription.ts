// The record of a Subscription.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import { at, type Data, pick } from "../../core/data";
import { fields, inputObject, type Of } from "../../core/shapes";
import { type AppArgs, appFields } from "../shared/args";
import {
  delivery,
  type DeliveryArgs,
  keepWithoutRetries,
  readRetries,
  withoutRetriesSaid,
  withRetries,
} from "./shared/delivery";
import {
  type Addressable,
  asReference,
  type Destination,
  destination,
  type ReferenceArgs,
  referenceFields,
} from "../shared/destination";
import { checkOwnerNamespace, checkSameNamespace } from "./shared/owner";
import { eventingKind, SUBSCRIBER_REQUIRED } from "./shared/record";
import { checkReference } from "./shared/validation";
import { isSet } from "../shared/field-checks";
import { referencesIn } from "../shared/references";
import type { SubscriptionSpec } from "../shared/specs";
import { CHANNEL } from "./channel";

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
  complete(own, { retries = {}, live }) {
    const { namespace, ...channel } = (own.spec.channel ?? {}) as Data;
    // Eventing refuses even its own namespace there, which the reference of a resource always has.
    const spec =
      namespace === own.metadata.namespace && !at(live?.spec, "channel", "namespace")
        ? { ...own.spec, channel }
        : own.spec;
    return withRetries({ ...own, spec }, retries, live);
  },
  check: ({ namespace }, _, { inheritedNamespace }) =>
    checkOwnerNamespace(namespace, inheritedNamespace, "Channel", "Subscription"),
  async inspect(inspection) {
    const { client, plan } = inspection;
    const [{ metadata, spec }] = plan.objects;
    const [{ ref } = {}] = referencesIn({ channel: spec.channel }, "", String(metadata.namespace));
    return keepWithoutRetries(
      inspection,
      ref && spec.delivery && !plan.context.retries ? await readRetries(client, ref) : undefined,
    );
  },
  withoutDefaults: withoutRetriesSaid,
  outputs: {},
});

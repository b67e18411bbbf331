// What a channel-based Broker derives: a channel, and a Subscription for each Trigger. Both have a copy of the `delivery`.
//
// When a Subscription's copy is out of date, Eventing deletes the Subscription and makes it anew, and the events of that moment
// are lost. But Eventing leaves alone a Subscription whose controller the Trigger is not. So before the edit, a hold takes
// `controller: true` out of the Subscription's owner reference. After the edit, the repair writes the new delivery and puts
// that back. Meanwhile the Trigger is not Ready, for about a second, and its events flow.
import { BUILT_IN_BROKER_CLASS } from "../../../catalog/config/tables/brokers";
import { sameData } from "../../../core/data";
import type { ObjectRef } from "../../../core/objects";
import { apiPath, type ClusterClient } from "../../../kube/client";
import { isOwnedBy } from "../../../kube/objects";
import { type Derived, type DerivedObjects, isOverlooked, type PatchFields } from "../../shared/derived";
import { type LiveApp, readyOf } from "../../shared/readiness";
import type { BrokerSpec, Delivery, TriggerSpec } from "../../shared/specs";
import { withNamespaces } from "../../shared/stored";
import type { WithDelivery } from "./delivery";
import { compareSubscription, listSubscriptions, type Subscription } from "./subscriptions";

export const CLASS_ANNOTATION = "eventing.knative.dev/broker.class";

/** The one annotation of a Broker's that its in-memory channel acts on. */
const ASYNC_ANNOTATION = "messaging.knative.dev/async-handler";

function isChannelBased(broker: LiveApp<BrokerSpec>): boolean {
  return broker.metadata.annotations?.[CLASS_ANNOTATION] === BUILT_IN_BROKER_CLASS;
}

function editsDelivery(before: WithDelivery, after: WithDelivery): boolean {
  return !sameData(before.delivery, after.delivery);
}

/** Those of a Broker's Triggers that have no `delivery` of their own. */
export async function listFollowers(client: ClusterClient, broker: ObjectRef): Promise<LiveApp<TriggerSpec>[]> {
  const triggers = await client.list<LiveApp<TriggerSpec>>(apiPath(broker.apiVersion, "triggers", broker.namespace));
  return triggers.filter(
    ({ metadata, spec }) => spec?.broker === broker.name && !spec.delivery && !metadata.deletionTimestamp,
  );
}

/** Where Kafka's controller and Eventing's note such things as a Broker's topic, or the kind of its channel. */
export function statusAnnotationsOf({ status }: LiveApp<unknown>): Record<string, string | undefined> {
  return (status as { annotations?: Record<string, string> } | undefined)?.annotations ?? {};
}

/** The Subscriptions of the Triggers that follow their Broker's `delivery`. */
export const BROKER_SUBSCRIPTIONS: DerivedObjects<BrokerSpec> = {
  isAtRisk: editsDelivery,
  async read({ client, ref, live }, { delivery }) {
    if (!isChannelBased(live)) return [];
    const [triggers, subscriptions] = await Promise.all([
      listFollowers(client, ref),
      listSubscriptions(client, ref.namespace, `eventing.knative.dev/broker=${ref.name}`),
    ]);
    return triggers.flatMap((trigger) => compareDelivery(trigger, subscriptions, delivery));
  },
};

/** A Trigger's Subscription, which has the Trigger's `delivery` or else the Broker's. */
export const TRIGGER_SUBSCRIPTION: DerivedObjects<TriggerSpec> = {
  isAtRisk: editsDelivery,
  async read({ client, ref, live: trigger, before }, { broker: brokerName, delivery }) {
    // This Subscription is left to the Broker's component. A Trigger that is not Ready may still be held, from a killed update.
    const followsBroker = !delivery && !before?.spec?.delivery && before && readyOf(before)?.status === "True";
    if (followsBroker || brokerName === undefined) return [];
    const broker = await client.find<LiveApp<BrokerSpec>>({ ...ref, kind: "Broker", name: brokerName });
    if (!broker || !isChannelBased(broker)) return [];
    const subscriptions = await listSubscriptions(client, ref.namespace, `eventing.knative.dev/trigger=${ref.name}`);
    return compareDelivery(trigger, subscriptions, delivery ?? broker.spec?.delivery);
  },
};

/** Empty where the Trigger has no Subscription yet. Eventing makes that one with the new delivery. */
function compareDelivery(trigger: LiveApp, subscriptions: Subscription[], delivery: Delivery | undefined): Derived[] {
  const subscription = subscriptions.find(isOwnedBy(trigger.metadata));
  const owner = subscription?.metadata.ownerReferences?.find(({ uid }) => uid === trigger.metadata.uid);
  if (!subscription || !owner) return [];
  const compared = compareSubscription(subscription, { delivery: asCopiedInto(subscription, delivery) });
  const withController = (controller: boolean, { spec }: PatchFields): PatchFields => ({
    metadata: { ownerReferences: [{ ...owner, controller }] },
    spec,
  });
  const { repair = [] } = compared;
  return [
    {
      ...compared,
      outdated: compared.outdated ?? (owner.controller ? undefined : "owner reference"),
      // An earlier repair may be the only owner of the delivery's fields, which the hold must therefore repeat.
      hold: withController(false, { spec: { delivery: subscription.spec?.delivery } }),
      repair: repair.map((fields) => withController(fields === repair.at(-1), fields)),
    },
  ];
}

/** With OIDC, a Subscription reaches every dead-letter sink through its subscriber, which is the Broker's filter. */
function asCopiedInto({ spec }: Subscription, delivery: Delivery | undefined): Delivery | undefined {
  const filter = spec?.subscriber;
  if (!filter?.audience || !delivery?.deadLetterSink) return delivery;
  return { ...delivery, deadLetterSink: { ...filter, uri: `${filter.uri}/dls` } };
}

/** A Subscription without a dead-letter sink uses the channel's, so one that the channel keeps still gets events. */
export const BROKER_CHANNEL: DerivedObjects<BrokerSpec> = {
  isAtRisk: (before, after) => isOverlooked(after.delivery, before.delivery),
  async read({ client, ref, live: broker }, spec) {
    const annotations = statusAnnotationsOf(broker);
    const [apiVersion, kind, name] = ["APIVersion", "Kind", "Name"].map(
      (key) => annotations[`knative.dev/channel${key}`],
    );
    if (!isChannelBased(broker) || !apiVersion || !kind || !name) return [];
    const channel = await client.find<LiveApp<WithDelivery>>({ ...ref, apiVersion, kind, name });
    if (!channel) return [];

    const settingsOf = ({ metadata }: LiveApp, { delivery }: WithDelivery = {}): unknown =>
      withNamespaces({ delivery, isAsync: metadata.annotations?.[ASYNC_ANNOTATION] }, String(ref.namespace));
    const outdated = isOverlooked(settingsOf(broker, spec), settingsOf(channel, channel.spec)) ? "delivery" : undefined;
    // Eventing notices that this label of its own has changed, and then writes the delivery and the annotations anew.
    const repair = [{ metadata: { labels: { "eventing.knative.dev/brokerEverything": "outdated" } } }];
    return [{ type: { apiVersion, kind }, live: channel, outdated, repair }];
  },
};

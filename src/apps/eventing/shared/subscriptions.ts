// Makes sure that an edited `delivery` of a channel-based Broker, or of one of its Triggers, takes effect.
//
// Such a Broker delivers through Subscriptions. Eventing keeps one for each Trigger, with a copy of the Trigger's `delivery`, or
// else of the Broker's. When the copy is out of date, Eventing deletes the Subscription and makes it anew. But it compares only
// the fields that are still set, so it overlooks an edit that does nothing but remove fields:
//
//   The Broker before the edit       delivery: { retry: 3, deadLetterSink: { uri: "http://lost" } }
//   The Broker after the edit        delivery: { retry: 3 }
//   The Subscription, still          delivery: { retry: 3, deadLetterSink: { uri: "http://lost" } }
//
// Everything is Ready, and failed events still go to http://lost. The repair is a patch that makes the Subscription differ in a
// field that Eventing does compare, and that sends no event elsewhere. It spells out the default port of the subscriber:
//
//   The Subscription, as it was      subscriber: { uri: "http://broker-filter.knative-eventing.svc.cluster.local/triggers/…" }
//   The Subscription, patched        subscriber: { uri: "http://broker-filter.knative-eventing.svc.cluster.local:80/triggers/…" }
//
// Eventing then makes the Subscription anew, with `delivery: { retry: 3 }`. `subscriptionRepairs` finds these patches, and
// `pendingSubscriptions` keeps the readiness wait going until each Subscription has the new delivery.
import { BUILT_IN_BROKER_CLASS } from "../../../catalog/config/tables/brokers";
import { isPartOf, sameData } from "../../../core/data";
import { afterOurWrite } from "../../../core/managed-fields";
import type { ObjectRef } from "../../../core/objects";
import { hasUnknown, isUnknown, UNKNOWN, type Unknown } from "../../../core/unknown";
import { apiPath, type ClusterClient } from "../../../kube/client";
import { FORBIDDEN } from "../../../kube/errors";
import type { Pending } from "../../../kube/health";
import { hasCondition, isOwnedBy } from "../../../kube/objects";
import type { AppObject } from "../../shared/app";
import type { KindPlan, Repair } from "../../shared/kind";
import {
  describeCondition,
  doubtful,
  type LiveApp,
  pending,
  type ReadinessPoll,
  readyOf,
} from "../../shared/readiness";
import type { BrokerSpec, Delivery, Destination, SubscriptionSpec, TriggerSpec } from "../../shared/specs";
import type { WithDelivery } from "./delivery";

export const CLASS_ANNOTATION = "eventing.knative.dev/broker.class";

const SUBSCRIPTION_TYPE = { apiVersion: "messaging.knative.dev/v1", kind: "Subscription" };

/** For the warning that a read is forbidden: what cannot be checked without that read. */
const WHAT_IS_CHECKED = "whether a delivery is in force";

interface TriggerSubscription {
  trigger: LiveApp<TriggerSpec>;
  /** Undefined while the Trigger has none, as when Eventing has deleted the old Subscription and not yet made the new one. */
  subscription: LiveApp<SubscriptionSpec> | undefined;
  /** The delivery that the Subscription should have. */
  wanted: Delivery | undefined;
}

/** Finds the Subscriptions that must follow when the polled Broker or Trigger has this `delivery`. */
type SubscriptionFinder<Spec> = (
  poll: ReadinessPoll<Spec>,
  delivery: Delivery | undefined,
) => Promise<TriggerSubscription[]>;

/** The Subscriptions of those of a Broker's Triggers that have no `delivery` of their own. */
export const findBrokerSubscriptions: SubscriptionFinder<BrokerSpec> = async ({ client, ref, live }, delivery) => {
  if (!isChannelBased(live)) return [];
  const triggers = await client.list<LiveApp<TriggerSpec>>(apiPath(ref.apiVersion, "triggers", ref.namespace));
  const followers = triggers.filter(
    ({ metadata, spec, status }) =>
      spec?.broker === ref.name &&
      !spec.delivery &&
      !metadata.deletionTimestamp &&
      // A Trigger that cannot find its subscriber keeps its old Subscription, whatever becomes of the Broker.
      hasCondition(status, "SubscriberResolved"),
  );
  return readSubscriptions(client, ref, followers, delivery);
};

/**
 * The Subscription of a Trigger that had a `delivery` of its own before this update. If the update removes that, the Subscription
 * should get the Broker's. For a Trigger that had none, this finds nothing: its Subscription is left to the Broker's component.
 */
export const findTriggerSubscription: SubscriptionFinder<TriggerSpec> = async (poll, delivery) => {
  const { client, ref, live: trigger, before } = poll;
  const brokerName = trigger.spec?.broker;
  if (!before?.spec?.delivery || brokerName === undefined) return [];
  const broker = await client.find<LiveApp<BrokerSpec>>({ ...ref, kind: "Broker", name: brokerName });
  if (!broker || !isChannelBased(broker)) return [];
  return readSubscriptions(client, ref, [trigger], delivery ?? broker.spec?.delivery);
};

function isChannelBased(broker: LiveApp<BrokerSpec>): boolean {
  return broker.metadata.annotations?.[CLASS_ANNOTATION] === BUILT_IN_BROKER_CLASS;
}

/** Eventing labels a Subscription with the names of its Broker and its Trigger. `brokerOrTrigger` selects by either label. */
async function readSubscriptions(
  client: ClusterClient,
  brokerOrTrigger: ObjectRef,
  triggers: LiveApp<TriggerSpec>[],
  wanted: Delivery | undefined,
): Promise<TriggerSubscription[]> {
  if (triggers.length === 0) return [];
  const { kind, name, namespace } = brokerOrTrigger;
  const selector = encodeURIComponent(`eventing.knative.dev/${kind.toLowerCase()}=${name}`);
  const path = apiPath(SUBSCRIPTION_TYPE.apiVersion, "subscriptions", namespace);
  const labelled = await client.list<LiveApp<SubscriptionSpec>>(`${path}?labelSelector=${selector}`);
  const current = labelled.filter(({ metadata }) => !metadata.deletionTimestamp);
  return triggers.map((trigger) => ({ trigger, subscription: current.find(isOwnedBy(trigger.metadata)), wanted }));
}

/**
 * How a Subscription's delivery stands to the wanted one. It is "overlooked" where it has all that is wanted and more, so that
 * it needs a repair. It is "outdated" where it differs in a way that Eventing notices by itself.
 */
function compareDelivery(
  wanted: Delivery | undefined,
  { spec = {} }: LiveApp<SubscriptionSpec>,
): "same" | "overlooked" | "outdated" {
  const actual = spec.delivery ?? {};
  const expected = { ...wanted, deadLetterSink: wanted?.deadLetterSink && asCopiedInto(spec, wanted.deadLetterSink) };
  if (sameData(expected, actual)) return "same";
  return isPartOf(expected, actual) ? "overlooked" : "outdated";
}

/** How a dead-letter sink would read in this Subscription, if the Subscription were up to date. */
function asCopiedInto({ subscriber, delivery }: SubscriptionSpec, deadLetterSink: Destination): Destination {
  const actual = delivery?.deadLetterSink;
  // With OIDC, the Subscription reaches every dead-letter sink through the Broker's filter, whose address never changes.
  if (actual?.uri === `${subscriber?.uri}/dls`) return actual;
  // The webhook fills in the namespace of a reference that has none.
  const { ref } = deadLetterSink;
  if (!ref) return deadLetterSink;
  return { ...deadLetterSink, ref: { ...ref, namespace: ref.namespace ?? actual?.ref?.namespace } };
}

/**
 * For the readiness wait of a Broker or a Trigger: the first Subscription that has an old delivery, or that is not ready again
 * after this update has changed the delivery. The Ready of a Broker shows neither.
 */
export async function pendingSubscriptions<Spec extends WithDelivery>(
  findSubscriptions: SubscriptionFinder<Spec>,
  poll: ReadinessPoll<Spec>,
): Promise<Pending | undefined> {
  const { client, ref, live, before } = poll;
  if (readyOf(live)?.status !== "True") return undefined;
  const isEdited = before !== undefined && !sameData(before.spec?.delivery, live.spec?.delivery);
  const found = await findSubscriptions(poll, live.spec?.delivery).catch(client.unlessForbidden(WHAT_IS_CHECKED));
  if (found === FORBIDDEN) return isEdited ? unreadableSubscriptions(ref) : undefined;

  for (const { trigger, subscription, wanted } of found) {
    const what = `the Subscription of Trigger ${trigger.metadata.name}`;
    if (subscription && compareDelivery(wanted, subscription) !== "same")
      return doubtful(what, "it still has the old delivery");
    const ready = subscription && readyOf(subscription);
    if (isEdited && ready?.status !== "True") return pending(what, describeCondition(ready));
  }
  return undefined;
}

/** An edit that may have been overlooked fails the update. */
function unreadableSubscriptions({ kind, name }: ObjectRef): Pending {
  const detail = "whether its new delivery is in force cannot be read";
  const advice =
    "Let whoever deploys list Triggers and Subscriptions, get Brokers and patch Subscriptions, and run the update again.";
  return { ...pending(`${kind} ${name}`, detail, true), advice };
}

/**
 * The `readRepairs` of a Broker or a Trigger. `up` compares the Subscriptions with the delivery that the written object has, and
 * a preview with the delivery that the object will have. `defaultDelivery` is what Eventing gives the object if it has none.
 */
export function subscriptionRepairs<Spec extends WithDelivery>(
  findSubscriptions: SubscriptionFinder<Spec>,
  planned: AppObject<Spec>,
  defaultDelivery?: Delivery | Unknown,
): KindPlan<Spec>["readRepairs"] {
  return async (poll: ReadinessPoll<Spec>, isPreview) => {
    const { client, live } = poll;
    const delivery = isPreview ? deliveryAfterWrite(planned.spec, live, defaultDelivery) : live.spec?.delivery;
    if (isUnknown(delivery) || hasUnknown(delivery)) return [];
    const found = await findSubscriptions(poll, delivery).catch(client.unlessForbidden(WHAT_IS_CHECKED));
    if (found === FORBIDDEN) return [];
    return found.flatMap(({ subscription, wanted }) =>
      subscription && compareDelivery(wanted, subscription) === "overlooked" ? repairOf(subscription) : [],
    );
  };
}

/** The delivery that `live` will have once `planned` is written. The fields that others have set in it stay. */
function deliveryAfterWrite(
  planned: WithDelivery,
  live: LiveApp<WithDelivery>,
  defaultDelivery: Delivery | Unknown | undefined,
): Delivery | Unknown | undefined {
  if (hasUnknown(planned)) return UNKNOWN;
  const merged: Delivery = afterOurWrite(live, ["spec", "delivery"], planned.delivery);
  if (planned.delivery) return merged;
  const removesOurDelivery = !sameData(merged, live.spec?.delivery);
  return removesOurDelivery ? defaultDelivery : live.spec?.delivery;
}

/** The patch that makes Eventing replace a Subscription: `http://host/path` becomes `http://host:80/path`. */
function repairOf({ metadata: { name, namespace, uid }, spec }: LiveApp<SubscriptionSpec>): Repair {
  const uri = String(spec?.subscriber?.uri).replace(
    /^http(s?):\/\/[^/:]+(?=\/)/,
    (origin, secure) => `${origin}:${secure ? 443 : 80}`,
  );
  return { ...SUBSCRIPTION_TYPE, name, namespace, uid, spec: { subscriber: { uri } } };
}

// The Subscriptions through which a channel-based Broker delivers: Eventing keeps one for each Trigger, with its delivery.
import { BUILT_IN_BROKER_CLASS } from "../../../catalog/config/tables/brokers";
import { at, type Data, isData, isPartOf, sameData } from "../../../core/data";
import { afterOurWrite } from "../../../core/managed-fields";
import { overlay } from "../../../core/merge";
import type { ObjectRef } from "../../../core/objects";
import { hasUnknown, UNKNOWN } from "../../../core/unknown";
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

export const CLASS_ANNOTATION = "eventing.knative.dev/broker.class";

const OF_SUBSCRIPTION = { apiVersion: "messaging.knative.dev/v1", kind: "Subscription" };

/** A Trigger, its Subscription, and the delivery that this should have. */
interface Subscribed {
  trigger: LiveApp;
  subscription: LiveApp | undefined;
  wanted: unknown;
}

/** Finds the Subscriptions that depend on an object, were that to have this delivery. */
export type Subscribers = (reading: ReadinessPoll, delivery: unknown) => Promise<Subscribed[]>;

/** A Trigger that cannot find its subscriber keeps its old Subscription, whatever becomes of the Broker. */
export const ofBroker: Subscribers = async ({ client, ref, live }, delivery) => {
  if (!hasChannel(live)) return [];
  const all = await client.list<LiveApp>(apiPath(ref.apiVersion, "triggers", ref.namespace));
  const triggers = all.filter(
    ({ metadata, spec, status }) =>
      spec?.broker === ref.name &&
      !spec.delivery &&
      !metadata.deletionTimestamp &&
      hasCondition(status, "SubscriberResolved"),
  );
  return subscribed(client, ref, triggers, delivery);
};

/** A Trigger that has the Broker's delivery, before this update and after it, is left to the Broker. */
export const ofTrigger: Subscribers = async ({ client, ref, live, before }, delivery) => {
  if (!before?.spec?.delivery || typeof live.spec?.broker !== "string") return [];
  const broker = await client.find<LiveApp>({ ...ref, kind: "Broker", name: live.spec.broker });
  return broker && hasChannel(broker) ? subscribed(client, ref, [live], delivery ?? broker.spec?.delivery) : [];
};

function hasChannel({ metadata }: LiveApp): boolean {
  return metadata.annotations?.[CLASS_ANNOTATION] === BUILT_IN_BROKER_CLASS;
}

async function subscribed(
  client: ClusterClient,
  ref: ObjectRef,
  triggers: LiveApp[],
  wanted: unknown,
): Promise<Subscribed[]> {
  if (triggers.length === 0) return [];
  const selector = encodeURIComponent(`eventing.knative.dev/${ref.kind.toLowerCase()}=${ref.name}`);
  const path = apiPath(OF_SUBSCRIPTION.apiVersion, "subscriptions", ref.namespace);
  const all = (await client.list<LiveApp>(`${path}?labelSelector=${selector}`)).filter(
    ({ metadata }) => !metadata.deletionTimestamp,
  );
  return triggers.map((trigger) => ({ trigger, subscription: all.find(isOwnedBy(trigger.metadata)), wanted }));
}

/** Eventing compares only the fields that are still set, so it overlooks a change that does nothing but remove some. */
function compare(wanted: unknown, { spec }: LiveApp): "same" | "overlooked" | "different" {
  const [given, actual] = [wanted, spec?.delivery].map((delivery): Data => (isData(delivery) ? delivery : {})) as [
    Data,
    Data,
  ];
  // With OIDC, the Subscription reaches the dead-letter sink through the Broker's filter, whose address never changes.
  const viaFilter =
    given.deadLetterSink && at(actual, "deadLetterSink", "uri") === `${String(at(spec, "subscriber", "uri"))}/dls`;
  const sink = viaFilter ? actual.deadLetterSink : given.deadLetterSink;
  // The webhook fills in the namespace of a reference.
  const namespace =
    at(sink, "ref") && (at(sink, "ref", "namespace") ?? at(actual, "deadLetterSink", "ref", "namespace"));
  const expected = overlay<Data>(
    { ...given, deadLetterSink: sink },
    namespace ? { deadLetterSink: { ref: { namespace } } } : {},
  );
  return sameData(expected, actual) ? "same" : isPartOf(expected, actual) ? "overlooked" : "different";
}

/** Eventing makes a Subscription anew when its delivery changes, which the Ready of a Broker does not show. */
export async function pendingSubscriptions(
  subscribers: Subscribers,
  reading: ReadinessPoll,
): Promise<Pending | undefined> {
  const { live, before, ref } = reading;
  if (readyOf(live)?.status !== "True") return undefined;
  const changed = before !== undefined && !sameData(before.spec?.delivery, live.spec?.delivery);
  const found = await subscribers(reading, live.spec?.delivery).catch(
    reading.client.unlessForbidden("whether a delivery is in force"),
  );
  if (found === FORBIDDEN) {
    const advice =
      "Let whoever deploys list Triggers and Subscriptions, get Brokers and patch Subscriptions, and run the update again.";
    const detail = "whether its new delivery is in force cannot be read";
    return changed ? { ...pending(`${ref.kind} ${ref.name}`, detail, true), advice } : undefined;
  }
  for (const { trigger, subscription, wanted } of found) {
    const what = `the Subscription of Trigger ${trigger.metadata.name}`;
    if (subscription && compare(wanted, subscription) !== "same")
      return doubtful(what, "it still has the old delivery");
    const ready = subscription && readyOf(subscription);
    if (changed && ready?.status !== "True") return pending(what, describeCondition(ready));
  }
  return undefined;
}

/**
 * Eventing makes a Subscription anew once it differs in a field that is still set. So the patch spells out the default
 * port of its subscriber, which changes nothing else.
 */
async function repairSubscriptions(
  subscribers: Subscribers,
  reading: ReadinessPoll,
  delivery: unknown,
): Promise<Repair[]> {
  const found = hasUnknown(delivery)
    ? []
    : await subscribers(reading, delivery).catch(reading.client.unlessForbidden("whether a delivery is in force"));
  return (found === FORBIDDEN ? [] : found).flatMap(({ subscription, wanted }) => {
    if (!subscription || compare(wanted, subscription) !== "overlooked") return [];
    const { name, namespace, uid } = subscription.metadata;
    const uri = String(at(subscription.spec, "subscriber", "uri")).replace(
      /^http(s?):\/\/[^/:]+(?=\/)/,
      (origin, secure) => `${origin}:${secure ? 443 : 80}`,
    );
    return { ...OF_SUBSCRIPTION, name, namespace, uid, spec: { subscriber: { uri } } };
  });
}

/**
 * The repairs for a Broker or a Trigger. In `up` they go by the delivery that the object has, and in a preview by the one that
 * it will have. `deliveryIfRemoved` is what Eventing fills in where the update takes the delivery away.
 */
export function subscriptionRepairs(
  subscribers: Subscribers,
  { spec }: AppObject,
  deliveryIfRemoved?: unknown,
): KindPlan["readRepairs"] {
  const deliveryToCome = (live: LiveApp): unknown => {
    if (hasUnknown(spec)) return UNKNOWN;
    const after = afterOurWrite(live, ["spec", "delivery"], spec.delivery as Data | undefined);
    if (spec.delivery) return after;
    return sameData(after, live.spec?.delivery) ? live.spec?.delivery : deliveryIfRemoved;
  };
  return (poll, isPreview) =>
    repairSubscriptions(subscribers, poll, isPreview ? deliveryToCome(poll.live) : poll.live.spec?.delivery);
}

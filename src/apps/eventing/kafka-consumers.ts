// What Kafka's controller derives from a Trigger, a Subscription or a KafkaSource: a ConsumerGroup, and from that group's
// template a Consumer for each pod of the dispatcher. The dispatcher does what the Consumers say.
//
// The controller overlooks a removal at both steps. But where it sees any other difference, it writes the whole spec anew. So
// the repair makes a difference that does no harm: it names each of the Kafka servers twice. The group is repaired first, and
// then its Consumers.
import { type Data, pick } from "../../core/data";
import { groupOf } from "../../core/objects";
import { apiPath, type ClusterClient } from "../../kube/client";
import { isOwnedBy } from "../../kube/objects";
import { type Derived, type DerivedObjects, hasMoreThan, isOverlooked } from "../shared/derived";
import type { LiveApp, ReadinessPoll } from "../shared/readiness";
import { referencesIn } from "../shared/references";
import type {
  BrokerSpec,
  ChannelTemplate,
  Delivery,
  KafkaSourceSpec,
  SubscriptionSpec,
  TriggerSpec,
} from "../shared/specs";
import { withNamespaces } from "../shared/stored";
import { SERVERS } from "./kafka-broker";
import { CLASS_ANNOTATION, listFollowers, statusAnnotationsOf } from "./shared/channel-based";
import { hasKafkaChannel, KAFKA_CHANNEL, kafkaChannelBehind } from "./shared/kafka";
import { listSubscriptions, type Subscription } from "./shared/subscriptions";

const API_VERSION = "internal.kafka.eventing.knative.dev/v1alpha1";
const GROUP = { apiVersion: API_VERSION, kind: "ConsumerGroup" };
const CONSUMER = { apiVersion: API_VERSION, kind: "Consumer" };
const KEY_TYPE_LABEL = "kafkasources.sources.knative.dev/key-type";

/** What the controller gives a KafkaSource that has no `delivery`. Its dispatcher has the same timeout by default. */
export const SOURCE_RETRIES = { retry: 10, backoffPolicy: "exponential", backoffDelay: "PT0.3S" };
const SOURCE_DELIVERY = { ...SOURCE_RETRIES, timeout: "PT600S" };

type ConsumerSpec = {
  topics?: string[];
  configs?: { Configs?: Record<string, string>; keyType?: string };
  auth?: { NetSpec?: Data | null };
  delivery?: Data;
  filters?: Data;
  subscriber?: Data;
  ceOverrides?: Data;
};
type Group = LiveApp<{ template?: { spec?: ConsumerSpec }; selector?: Record<string, string> }>;

/** The fields of a Consumer that an edit can remove, under the names that they have in an application. */
function settingsOf({
  topics,
  configs,
  auth,
  delivery: all = {},
  filters,
  subscriber,
  ceOverrides,
}: ConsumerSpec): Data {
  const { ordering, initialOffset, ...delivery } = all;
  const net = auth?.NetSpec ?? undefined;
  const { filter, filters: conditions } = filters ?? {};
  return { subscriber, delivery, filter, filters: conditions, topics, ceOverrides, net, keyType: configs?.keyType };
}

/** The name of a ConsumerGroup, and those of the settings that come from the application. */
type Wanted = [name: string | undefined, settings: Data];

function consumersOf<Spec>(
  settingsIn: (spec: Spec) => unknown,
  readWanted: (poll: ReadinessPoll<Spec>, spec: Spec) => Promise<Wanted[]>,
): DerivedObjects<Spec> {
  return {
    foreignResources: { group: groupOf({ apiVersion: API_VERSION }), plurals: ["consumergroups", "consumers"] },
    isAtRisk: (before, after) => isOverlooked(withNamespaces(settingsIn(after), ""), settingsIn(before)),
    read: async (poll, spec) => compareGroups(poll, await readWanted(poll, spec)),
  };
}

async function compareGroups({ client, ref, waitedMs }: ReadinessPoll<unknown>, wanted: Wanted[]): Promise<Derived[]> {
  const namespace = String(ref.namespace);
  const isWritten = waitedMs !== undefined;
  const compare = (type: Derived["type"], live: LiveApp, spec: ConsumerSpec, settings: Data): Derived => {
    const actual = withNamespaces(pick(settingsOf(spec), Object.keys(settings)), namespace) as Data;
    const expected = withNamespaces(settings, namespace) as Data;
    // Before the write, another difference is a sure sign that the controller will need no help.
    const isLeftOver = isWritten || isOverlooked(expected, actual);
    const outdated = Object.keys(actual).find((key) => isLeftOver && hasMoreThan(actual[key], expected[key]));
    const servers = spec.configs?.Configs?.[SERVERS];
    const change = { configs: { Configs: { [SERVERS]: `${servers},${servers}` } } };
    return { type, live, outdated, repair: [{ spec: type === GROUP ? { template: { spec: change } } : change }] };
  };
  const templateOf = (group: Group): ConsumerSpec => group.spec?.template?.spec ?? {};

  const reads = wanted.map(async ([name, settings]) => {
    const group = name ? await client.find<Group>({ ...GROUP, name, namespace }) : undefined;
    return group ? [compare(GROUP, group, templateOf(group), settings)] : [];
  });
  const groups = (await Promise.all(reads)).flat();
  // A Consumer is written anew from its group as that is, so it must wait until the controller has seen the right group.
  const settled: Group[] = groups
    .filter(
      ({ outdated, live }) => isWritten && !outdated && live.status?.observedGeneration === live.metadata.generation,
    )
    .map(({ live }) => live);
  const consumers = settled.length > 0 ? await listConsumers(client, namespace) : [];
  const ofConsumers = settled.flatMap((group) =>
    consumers
      .filter(isOwnedBy(group.metadata))
      .map((consumer) => compare(CONSUMER, consumer, consumer.spec ?? {}, settingsOf(templateOf(group)))),
  );
  return [...groups, ...ofConsumers];
}

/** All applications of a namespace ask for the same list, so that one request serves them. */
async function listConsumers(client: ClusterClient, namespace: string): Promise<LiveApp<ConsumerSpec>[]> {
  const all = await client.list<LiveApp<ConsumerSpec>>(apiPath(API_VERSION, "consumers", namespace));
  return all.filter(({ metadata }) => !metadata.deletionTimestamp);
}

function settingsOfSource({ sink, delivery = SOURCE_DELIVERY, topics, ceOverrides, net }: KafkaSourceSpec): Data {
  return { subscriber: sink, delivery, topics, ceOverrides, net };
}

export const SOURCE_CONSUMERS = consumersOf<KafkaSourceSpec>(settingsOfSource, async ({ live: { metadata } }, spec) => [
  [metadata.uid, { ...settingsOfSource(spec), keyType: metadata.labels?.[KEY_TYPE_LABEL] }],
]);

function settingsOfTrigger({ subscriber, delivery, filter, filters }: TriggerSpec): Data {
  return { subscriber, delivery, filter, filters };
}

/** A Broker of the class `KafkaNamespaced` has no ConsumerGroups. Its controller writes the dispatcher's config whole. */
function hasGroups(broker: LiveApp<BrokerSpec>): boolean {
  return broker.metadata.annotations?.[CLASS_ANNOTATION] === "Kafka";
}

function groupNameOf(trigger: LiveApp<TriggerSpec>): string | undefined {
  return statusAnnotationsOf(trigger)["group.id"];
}

export const TRIGGER_CONSUMERS = consumersOf<TriggerSpec>(settingsOfTrigger, async ({ client, ref, live }, spec) => {
  const broker = spec.broker && (await client.find<LiveApp<BrokerSpec>>({ ...ref, kind: "Broker", name: spec.broker }));
  if (!broker) return [];
  if (hasKafkaChannel(broker))
    return ofSubscriptions(
      client,
      await listSubscriptions(client, ref.namespace, `eventing.knative.dev/trigger=${ref.name}`),
    );
  const delivery = spec.delivery ?? broker.spec?.delivery;
  return hasGroups(broker) ? [[groupNameOf(live), settingsOfTrigger({ ...spec, delivery })]] : [];
});

/** Those of a Broker's Triggers that have no `delivery` of their own. */
export const BROKER_CONSUMERS = consumersOf<BrokerSpec>(
  ({ delivery }) => ({ delivery }),
  async ({ client, ref, live }, { delivery }) => {
    if (hasKafkaChannel(live))
      return ofSubscriptions(
        client,
        await listSubscriptions(client, ref.namespace, `eventing.knative.dev/broker=${ref.name}`),
      );
    if (!hasGroups(live)) return [];
    return (await listFollowers(client, ref)).map((trigger) => [groupNameOf(trigger), { delivery }]);
  },
);

export const SUBSCRIPTION_CONSUMERS = consumersOf<SubscriptionSpec>(
  ({ subscriber, delivery }) => ({ subscriber, delivery }),
  ({ client, live }) => ofSubscriptions(client, [live]),
);

/** For a Sequence or a Parallel. */
export const FLOW_CONSUMERS = consumersOf<Data & { channelTemplate?: ChannelTemplate }>(
  ({ channelTemplate, ...spec }) => spec,
  async ({ client, ref, live }) => {
    if (live.spec?.channelTemplate?.kind !== KAFKA_CHANNEL) return [];
    return ofSubscriptions(client, (await listSubscriptions(client, ref.namespace)).filter(isOwnedBy(live.metadata)));
  },
);

type KafkaChannel = LiveApp<{ delivery?: Delivery; subscribers?: (Data & { delivery?: Delivery })[] }>;

/** Eventing resolves each Subscription into an entry of its KafkaChannel, from which Kafka's controller makes the group. */
async function ofSubscriptions(client: ClusterClient, subscriptions: Subscription[]): Promise<Wanted[]> {
  const reads = subscriptions.map(async ({ metadata: { uid, namespace }, spec }): Promise<Wanted[]> => {
    const [given] = referencesIn({ channel: spec?.channel }, "", String(namespace));
    const ref = given && (await kafkaChannelBehind(client, given.ref));
    const { subscribers = [], delivery } = (ref && (await client.find<KafkaChannel>(ref)))?.spec ?? {};
    const entry = subscribers.find((each) => each.uid === uid);
    if (!entry) return [];
    const subscriber = {
      uri: entry.subscriberUri,
      CACerts: entry.subscriberCACerts,
      audience: entry.subscriberAudience,
    };
    return [[uid, { subscriber, delivery: { ...delivery, ...entry.delivery } }]];
  });
  return (await Promise.all(reads)).flat();
}

// The decisions about Kafka's objects that test/real/applications/kafka.ts does not reach.
import { expect, it } from "vitest";
import { withoutTopic } from "../../../src/apps/eventing/kafka-broker-lifecycle";
import { BROKER_CONSUMERS, SOURCE_CONSUMERS, TRIGGER_CONSUMERS } from "../../../src/apps/eventing/kafka-consumers";
import { planApp } from "../pipeline";
import { recordOf } from "./support";

const CLASS = "eventing.knative.dev/broker.class";
const facts = { resourceName: "app", defaultNamespace: "shop" };
const web = { apiVersion: "serving.knative.dev/v1", kind: "Service", name: "web" };
const source = { bootstrapServers: ["kafka.data:9092"], topics: ["orders"], sink: "http://web.test" };

/** A cluster with these objects. */
const clientOf = (...objects: any[]): any => ({
  find: async ({ kind, name }) => objects.find((each) => each.kind === kind && each.metadata.name === name),
  list: async (path) => objects.filter(({ kind }) => path.split("?")[0].endsWith(`/${kind.toLowerCase()}s`)),
  unlessForbidden: () => (error) => Promise.reject(error),
});

function inspect(kind: string, args: object, client: any, live?: object, liveConfig?: object) {
  const [main, config] = planApp(recordOf(kind), args, facts).objects;
  const companions = config ? [{ ...config, live: liveConfig }] : [];
  return recordOf(kind).inspect(
    { main: { ...main, live }, companions, settings: args, facts, previousObjects: [] },
    client,
  );
}

it.each([
  [{ timeout: "PT5S" }, { retry: 10, backoffPolicy: "exponential", backoffDelay: "PT0.3S", timeout: "PT5S" }],
  [{ backoffDelay: "PT1S" }, { retry: 10, backoffPolicy: "exponential", backoffDelay: "PT1S" }],
  [{ retry: 0 }, { retry: 0 }],
  [undefined, undefined],
])("gives a KafkaSource with the delivery %j the delivery %j", (delivery, expected) => {
  expect(planApp(recordOf("KafkaSource"), { ...source, delivery }, facts).main.spec.delivery).toEqual(expected);
});

it.each([
  [
    "a filter's key goes",
    TRIGGER_CONSUMERS,
    { filter: { attributes: { a: "1", b: "2" } } },
    { filter: { attributes: { a: "1" } } },
    true,
  ],
  [
    "a filter's value changes",
    TRIGGER_CONSUMERS,
    { filter: { attributes: { a: "1" } } },
    { filter: { attributes: { a: "2" } } },
    false,
  ],
  [
    "the webhook has filled in a namespace",
    TRIGGER_CONSUMERS,
    { subscriber: { ref: { ...web, namespace: "shop" } } },
    { subscriber: { ref: web } },
    false,
  ],
  ["the last topic goes", SOURCE_CONSUMERS, { topics: ["a", "b"] }, { topics: ["a"] }, true],
  ["the first topic goes", SOURCE_CONSUMERS, { topics: ["a", "b"] }, { topics: ["b"] }, false],
])("needs the right to read ConsumerGroups or not where %s", (_, sort: any, before, after, isAtRisk) => {
  expect(sort.isAtRisk(before, after)).toBe(isAtRisk);
});

it("finds the dead-letter sink that a ConsumerGroup keeps behind a Broker's KafkaChannel", async () => {
  const [subscriber, channel] = [
    { uri: "http://filter.test" },
    { apiVersion: "messaging.knative.dev/v1", kind: "KafkaChannel", name: "c" },
  ];
  const delivery = { retry: 2, deadLetterSink: { uri: "http://lost.test" }, ordering: "ordered" };
  const template = { spec: { subscriber, delivery, configs: { Configs: { "bootstrap.servers": "a:1" } } } };
  const client = clientOf(
    { kind: "Subscription", metadata: { name: "s", namespace: "shop", uid: "1" }, spec: { channel } },
    {
      kind: "KafkaChannel",
      metadata: { name: "c" },
      spec: { subscribers: [{ uid: "1", subscriberUri: subscriber.uri, delivery: { retry: 2 } }] },
    },
    { kind: "ConsumerGroup", metadata: { name: "1" }, spec: { template } },
  );
  const live = { metadata: {}, status: { annotations: { "knative.dev/channelKind": "KafkaChannel" } } };

  const found = await BROKER_CONSUMERS.read({ client, ref: { namespace: "shop" }, live, waitedMs: 0 } as any, {});

  const repair = [{ spec: { template: { spec: { configs: { Configs: { "bootstrap.servers": "a:1,a:1" } } } } } }];
  expect(found).toMatchObject([{ outdated: "delivery", repair }]);
});

it.each([
  ["PLAINTEXT://kafka.data.svc.cluster.local:9093", { numPartitions: 1, replicationFactor: 1 }, [[]]],
  ["elsewhere.test:9092", { numPartitions: 1, replicationFactor: 1 }, [["likeness"]]],
  ["kafka.data:9092", {}, []],
])("has a KafkaSource guard a sink of its topic on %s with %j", async (server, size, circumstances) => {
  const spec = { topic: "orders", bootstrapServers: [server], ...size };
  const client = clientOf({ kind: "KafkaSink", metadata: { name: "first", namespace: "other" }, spec });

  const { dependencies } = await inspect("KafkaSource", source, client);

  expect(dependencies.map(({ ifDeleted }) => ifDeleted.circumstances)).toEqual(circumstances);
});

it("refuses to take a Broker's login away, and warns of what Kafka ignores", async () => {
  const args = { kafka: { bootstrapServers: ["a:1"] }, delivery: { format: "json", retryAfterMax: "PT1S" } };
  const live = { metadata: { annotations: { [CLASS]: "Kafka" } } };

  const { problems } = await inspect("Broker", args, clientOf(), live, { data: { "auth.secret.ref.name": "login" } });

  expect(problems.map(({ id, path }) => `${id} ${path}`)).toEqual([
    "ignored-setting delivery.retryAfterMax",
    "immutable-field kafka.authSecret",
  ]);
});

it("leaves a failed Broker alone that has a topic, or is not Kafka's", () => {
  const broker = (brokerClass: string, annotations = {}): any => ({
    metadata: { annotations: { [CLASS]: brokerClass } },
    status: { annotations },
  });

  expect(withoutTopic(broker("Kafka"))).toHaveProperty(["kafka.eventing.knative.dev/external.topic"]);
  expect(withoutTopic(broker("Kafka", { "default.topic": "orders" }))).toBeUndefined();
  expect(withoutTopic(broker("MTChannelBasedBroker"))).toBeUndefined();
});

// What the args of Eventing's kinds become.
import { expect, it } from "vitest";
import { Origins } from "../../../src/apps/shared/origins";
import { commonDependencies } from "../../../src/apps/shared/references";
import { UNKNOWN } from "../../../src/core/unknown";
import { app, LEAST_ARGS, recordOf } from "./support";

const sink = { uri: "http://sink.shop" };
const ref = { apiVersion: "v1", kind: "Service", name: "a" };
const key = { name: "login", key: "user" };

it.each([
  [
    "Trigger",
    { filters: [{ any: [{ prefix: { type: "a." } }, { not: { cesql: "total > 1" } }] }] },
    {
      broker: "events",
      subscriber: sink,
      filters: [{ any: [{ prefix: { type: "a." } }, { not: { cesql: "total > 1" } }] }],
    },
  ],
  [
    "Subscription",
    { channel: { ...LEAST_ARGS.Subscription.channel, namespace: "shop" }, reply: { ref, uri: "/b" } },
    { channel: LEAST_ARGS.Subscription.channel, subscriber: sink, reply: { ref, uri: "/b" } },
  ],
  [
    "Sequence",
    { steps: ["http://sink.shop", { ref, delivery: { retry: 2, deadLetter: "http://sink.shop" } }] },
    { steps: [sink, { ref, delivery: { retry: 2, deadLetterSink: sink } }] },
  ],
  [
    "PingSource",
    { timezone: "Europe/Paris", data: "{}", ceOverrides: { extensions: { team: "a" } } },
    { schedule: "0 3 * * *", timezone: "Europe/Paris", data: "{}", sink, ceOverrides: { extensions: { team: "a" } } },
  ],
  [
    "ContainerSource",
    { args: ["-v"], spec: { template: { spec: { nodeSelector: { a: "b" } } } } },
    { sink, template: { spec: { containers: [{ image: "app:1", args: ["-v"] }], nodeSelector: { a: "b" } } } },
  ],
  [
    "JobSink",
    { backoffLimit: 2 },
    {
      job: {
        spec: {
          backoffLimit: 2,
          ttlSecondsAfterFinished: 604_800,
          template: { spec: { restartPolicy: "Never", containers: [{ name: "main", image: "app:1" }] } },
        },
      },
    },
  ],
  [
    "KafkaSource",
    { sasl: { user: key }, tls: {} },
    {
      bootstrapServers: ["kafka:9092"],
      topics: ["orders"],
      sink,
      net: { sasl: { enable: true, user: { secretKeyRef: key } }, tls: { enable: true } },
    },
  ],
  [
    "KafkaSink",
    { partitions: 4, replicationFactor: 1, authSecret: "login" },
    {
      bootstrapServers: ["kafka:9092"],
      topic: "orders",
      numPartitions: 4,
      replicationFactor: 1,
      auth: { secret: { ref: { name: "login" } } },
    },
  ],
] as const)("renders a %s", (kind, args, spec) => {
  const { objects, problems } = app(kind, args);

  expect(problems).toEqual([]);
  expect(objects[0].spec).toEqual(spec);
});

it("gives an ApiServerSource an account that may only read what it watches", () => {
  const resources = [
    { apiVersion: "v1", kind: "Pod" },
    { apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy" },
    { apiVersion: "v1", kind: "Node" },
  ];
  const [source, ...access] = app("ApiServerSource", { resources }).objects;
  const verbs = ["get", "list", "watch"];

  expect(source.spec.serviceAccountName).toBe("app-apiserversource");
  expect(access.map(({ kind, body }) => [kind, body.rules])).toEqual([
    ["ServiceAccount", undefined],
    [
      "Role",
      [
        { apiGroups: [""], resources: ["pods"], verbs },
        { apiGroups: ["networking.k8s.io"], resources: ["networkpolicies"], verbs },
      ],
    ],
    ["RoleBinding", undefined],
    ["ClusterRole", [{ apiGroups: [""], resources: ["nodes"], verbs }]],
    ["ClusterRoleBinding", undefined],
  ]);
  expect(app("ApiServerSource", { serviceAccountName: "mine" }).objects).toHaveLength(1);
});

it("gives a Kafka Broker a config of its own, with the stack's servers", () => {
  const parts = { eventing: { config: { "kafka-broker-config": { "bootstrap.servers": "kafka:9092" } } } };
  const [broker, config] = app("Broker", { kafka: { partitions: 20 } }, { parts }).objects;

  expect(broker.metadata.annotations).toEqual({ "eventing.knative.dev/broker.class": "Kafka" });
  expect(broker.spec.config).toEqual({ apiVersion: "v1", kind: "ConfigMap", name: config.metadata.name });
  expect(config.body.data).toEqual({
    "bootstrap.servers": "kafka:9092",
    "default.topic.partitions": "20",
    "default.topic.replication.factor": "3",
  });
});

it.each(Object.keys(LEAST_ARGS) as (keyof typeof LEAST_ARGS)[])(
  "finds nothing in a %s whose args are not known yet",
  (kind) => {
    const inputs = Object.keys(LEAST_ARGS[kind]).filter((arg) => arg !== "resources");

    expect(app(kind).problems).toEqual([]);
    for (const arg of [...inputs, "namespace", "spec"]) expect(app(kind, { [arg]: UNKNOWN }).problems, arg).toEqual([]);
  },
);

it.each([
  [{ ttlSecondsAfterFinished: 0 }, 0],
  [{ spec: { job: { spec: { ttlSecondsAfterFinished: 60 } } } }, 60],
  [{ keepJobs: true }, undefined],
])("gives a JobSink's Jobs another time to live than a week for %j", (args, seconds) => {
  expect(app("JobSink", args).objects[0].spec.job.spec.ttlSecondsAfterFinished).toBe(seconds);
});

it("renames deadLetter and caCerts where they are Eventing's fields, and not where they are the user's keys", () => {
  const userKeys = { deadLetter: "a", caCerts: "b" };
  const channelTemplate = { apiVersion: "messaging.knative.dev/v1", kind: "InMemoryChannel", spec: userKeys };
  const subscriber = { uri: "https://sink", caCerts: "pem" };
  const specOf = (kind, args) => app(kind, args).objects[0].spec;

  expect(
    specOf("Trigger", { filter: userKeys, subscriber, delivery: { retry: 1, deadLetter: subscriber } }),
  ).toMatchObject({
    filter: { attributes: userKeys },
    subscriber: { CACerts: "pem" },
    delivery: { deadLetterSink: { CACerts: "pem" } },
  });
  expect(specOf("Trigger", { filters: [{ not: { exact: userKeys } }] }).filters).toEqual([
    { not: { exact: userKeys } },
  ]);
  expect(specOf("PingSource", { ceOverrides: { extensions: userKeys } }).ceOverrides.extensions).toEqual(userKeys);
  expect(specOf("Channel", { channelTemplate }).channelTemplate.spec).toEqual(userKeys);
});

it("renames the same fields back for import, and no key of the user's", () => {
  const filter = { deadLetterSink: "a", CACerts: "b" };
  const spec = { filter: { attributes: filter }, delivery: { deadLetterSink: { CACerts: "pem" } } };

  const moves = recordOf("Trigger").moves!({ name: "a", labels: {}, annotations: {}, spec });

  expect(moves.map(({ args }) => args)).toEqual([{ filter }, { delivery: { deadLetter: { caCerts: "pem" } } }]);
});

it("takes a Kubernetes Service and a Knative Service of one name for two objects", () => {
  const knative = { ...ref, apiVersion: "serving.knative.dev/v1" };
  const live: any = { metadata: {}, spec: { subscriber: { ref } } };
  const isRequired = (subscriber) => {
    const { main } = app("Trigger", { subscriber }, { live });
    return commonDependencies({ main, companions: [], origins: new Origins() } as never).at(-1)!.required;
  };

  expect([isRequired({ ref }), isRequired({ ref: knative })]).toEqual([false, true]);
});

// The event sources. The kinds of each are those of the CRDs that the Operator bundles for it.
import { ANY_KEY, OBSERVABILITY, TELEMETRY } from "../model/start-settings";
import type { Addon, Need } from "./addon";
import { KAFKA_SECTIONS } from "./kafka-config";

/** For a source that receives its webhooks in a Knative Service. */
const needsServing = (): Need[] => [{ what: "Serving", part: "serving", otherwise: "set serving.enabled to true" }];

export const ceph: Addon = { title: "Ceph", userKinds: ["CephSource"], reconcilesForEver: true };

export const github: Addon = {
  title: "GitHub",
  userKinds: ["GitHubSource", "GitHubBinding"],
  needs: needsServing,
  reconcilesForEver: true,
  ownElection: { section: "leader-election-github", readers: ["github-controller-manager"] },
};

export const gitlab: Addon = { title: "GitLab", userKinds: ["GitLabSource", "GitLabBinding"], needs: needsServing };

export const kafka: Addon = {
  title: "Kafka",
  config: KAFKA_SECTIONS,
  userKinds: ["KafkaSource", "KafkaSink", "KafkaChannel"],
  brokerClasses: ["Kafka", "KafkaNamespaced"],
  fixedNamespace: "Kafka's pod webhook selects knative-eventing by name",
  scales: /^kafka-.*-dispatcher$/,
  foreignProgram: "kafka-source-dispatcher",
  ownElection: { section: "kafka-leader-election", readers: ["kafka-controller", "kafka-webhook-eventing"] },
  startSettings: [
    { ...OBSERVABILITY, keys: TELEMETRY, readers: ["kafka-source-dispatcher"] },
    { section: "kafka-source-data-plane", keys: ANY_KEY, readers: ["kafka-source-dispatcher"] },
    { section: "kafka-config-logging", keys: ANY_KEY, readers: ["kafka-source-dispatcher"] },
  ],
};

export const rabbitmq: Addon = {
  title: "RabbitMQ",
  userKinds: ["RabbitmqSource"],
  needs: () => [{ what: "RabbitMQ's Messaging Topology Operator", groups: ["rabbitmq.com"] }],
  reconcilesForEver: true,
};

export const redis: Addon = {
  title: "Redis",
  userKinds: ["RedisStreamSource"],
  reconcilesForEver: true,
  ownElection: { section: "leader-election-redis", readers: ["redis-controller-manager"] },
};

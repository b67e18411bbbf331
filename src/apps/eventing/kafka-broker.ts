// A Broker's arg `kafka`, and the ConfigMap that is made from it. Eventing reads the size of the Broker's topic from that ConfigMap.
import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { tidy } from "../../core/data";
import type { Labels } from "../../core/objects";
import { invalid, type Problems } from "../../core/problems";
import * as is from "../../core/shapes";
import { fields, input, type Of } from "../../core/shapes";
import { isUnknown, UNKNOWN_OBJECT } from "../../core/unknown";
import type { ConfigMap } from "../../kube/types";
import type { AppFacts, AppObject, Companion } from "../shared/app";
import { neverReady } from "../shared/field-checks";
import type { ObjectType } from "../shared/kind";
import type { BrokerSpec } from "../shared/specs";
import { hostPorts } from "./shared/args";
import { checkServers, SERVERS_REQUIRED } from "./shared/kafka";

/** The topic of a Broker of the class `Kafka`, and the Kafka cluster that holds it. */
export interface KafkaBrokerArgs {
  /**
   * How many partitions a new topic gets. It cannot change once the topic exists. Default: the stack's
   * `eventing.kafka.partitions`, or `10`.
   */
  readonly partitions?: pulumi.Input<number>;
  /**
   * How many copies of the topic Kafka keeps. It cannot change once the topic exists. Default: the stack's
   * `eventing.kafka.replicationFactor`, or `3`.
   */
  readonly replicationFactor?: pulumi.Input<number>;
  /**
   * The Kafka servers to connect to first, such as `["kafka.kafka:9092"]`. Default: `eventing.kafka.bootstrapServers`
   * of the KnativeStack in `dependsOn`.
   */
  readonly bootstrapServers?: pulumi.Input<pulumi.Input<string>[]>;
  /**
   * The name of a Secret in the Broker's namespace, with the protocol and the credentials for Kafka. The stack's
   * `authSecret` is not inherited, as that Secret is in another namespace.
   *
   * Kafka's controller keeps the Secret from being deleted or replaced. To change the login, edit the Secret in place, which
   * needs `enableSecretMutable` on the provider.
   */
  readonly authSecret?: pulumi.Input<string>;
}

export const kafkaTopic = fields({
  partitions: input(is.whole(1)),
  replicationFactor: input(is.whole(1, 32_767)),
  bootstrapServers: hostPorts,
  authSecret: input(is.objectName),
} satisfies Of<KafkaBrokerArgs>);

type Topic = z.output<typeof kafkaTopic>;

// The keys of the ConfigMap.
export const SERVERS = "bootstrap.servers";
export const AUTH_SECRET = "auth.secret.ref.name";
const PARTITIONS = "default.topic.partitions";
const REPLICATION_FACTOR = "default.topic.replication.factor";

export const TOPIC_CONFIG: ObjectType = {
  apiVersion: "v1",
  kind: "ConfigMap",
  plural: "configmaps",
  immutable: [
    { keys: ["data", PARTITIONS], reason: "the topic exists, and Eventing does not change its partitions" },
    {
      keys: ["data", REPLICATION_FACTOR],
      reason: "the topic exists, and Eventing does not change its replication factor",
    },
  ],
};

export function topicConfigName(brokerName: string): string {
  return `${brokerName}-kafka-config`;
}

/** What the KnativeStack in `dependsOn` sets in `kafka-broker-config`, which has the same keys as a Broker's own ConfigMap. */
function stackKafkaConfig({ parts }: AppFacts): Labels {
  const config = parts?.eventing?.config ?? {};
  return isUnknown(config) ? UNKNOWN_OBJECT : (config["kafka-broker-config"] ?? {});
}

export function renderTopicConfig(topic: Topic, { metadata }: AppObject<BrokerSpec>, facts: AppFacts): Companion {
  // The stack's Secret is in another namespace, where this Broker would not find it.
  const { [AUTH_SECRET]: stackSecret, ...fromStack } = stackKafkaConfig(facts);
  const fromArgs = tidy({
    [PARTITIONS]: topic.partitions?.toString(),
    [REPLICATION_FACTOR]: topic.replicationFactor?.toString(),
    [SERVERS]: topic.bootstrapServers?.join(","),
    [AUTH_SECRET]: topic.authSecret,
  }) as Labels;
  const data = tidy({ [PARTITIONS]: "10", [REPLICATION_FACTOR]: "3", ...fromStack, ...fromArgs });
  return {
    apiVersion: "v1",
    kind: "ConfigMap",
    child: { role: "kafkaConfig" },
    path: "kafka",
    metadata: { name: topicConfigName(metadata.name), namespace: metadata.namespace },
    spec: {},
    body: { data } satisfies Partial<ConfigMap>,
    comesFirst: true,
  };
}

/** A Broker that names no servers uses those of the stack. It then needs a login if the stack does. */
export function* checkTopic(topic: Topic, facts: AppFacts): Problems {
  yield* checkServers(topic.bootstrapServers, "kafka.bootstrapServers");
  const fromStack = stackKafkaConfig(facts);
  if (!facts.hasHeardFromStack || isUnknown(fromStack) || topic.bootstrapServers?.length) return;
  if (!fromStack[SERVERS]) {
    const cause = "this is required where no KnativeStack in dependsOn names the servers";
    yield invalid("kafka.bootstrapServers", cause, SERVERS_REQUIRED.bootstrapServers);
  } else if (fromStack[AUTH_SECRET] && !topic.authSecret) {
    const cause =
      "the stack's Kafka needs a login, and a Broker with a topic of its own finds only a Secret in its own namespace";
    yield neverReady(
      "kafka.authSecret",
      cause,
      "Copy the stack's Secret into the Broker's namespace, and name the copy here.",
    );
  }
}

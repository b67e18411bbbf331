// The ConfigMap of a Kafka Broker that has a topic of its own size.
import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { tidy } from "../../core/data";
import type { Labels } from "../../core/objects";
import { invalid, type Problems } from "../../core/problems";
import * as is from "../../core/shapes";
import { fields, input, type Of } from "../../core/shapes";
import { isUnknown, UNKNOWN_OBJECT } from "../../core/unknown";
import type { AppFacts, AppObject, Companion } from "../shared/app";
import { neverReady } from "../shared/field-checks";
import type { ObjectType } from "../shared/kind";
import { hostPorts } from "./shared/args";
import { checkServers, SERVERS_REQUIRED } from "./shared/kafka";

/** The topic of a Broker of the class `Kafka`, and the Kafka cluster that holds it. */
export interface KafkaBrokerArgs {
  /**
   * How many partitions the topic has. It cannot change once the topic exists. Default: the stack's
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

const [SERVERS, SECRET] = ["bootstrap.servers", "auth.secret.ref.name"];
const [PARTITIONS, COPIES] = ["default.topic.partitions", "default.topic.replication.factor"];

export const TOPIC_CONFIG: ObjectType = {
  ...{ apiVersion: "v1", kind: "ConfigMap", plural: "configmaps" },
  immutable: [PARTITIONS, COPIES].map((key) => ({
    keys: ["data", key],
    reason: `the topic exists, and Eventing does not change its ${key.slice("default.topic.".length).replace(".", " ")}`,
  })),
};

export function topicConfigName(broker: string): string {
  return `${broker}-kafka-config`;
}

function ofStack({ parts }: AppFacts): Labels {
  const config = parts?.eventing?.config ?? {};
  return isUnknown(config) ? UNKNOWN_OBJECT : (config["kafka-broker-config"] ?? {});
}

export function renderTopicConfig(topic: Topic, { metadata }: AppObject, context: AppFacts): Companion {
  const { [SECRET]: secret, ...inherited } = ofStack(context);
  const data = tidy({
    ...{ [PARTITIONS]: "10", [COPIES]: "3", ...inherited },
    ...tidy({
      [PARTITIONS]: topic.partitions?.toString(),
      [COPIES]: topic.replicationFactor?.toString(),
      [SERVERS]: topic.bootstrapServers?.join(","),
      [SECRET]: topic.authSecret,
    }),
  });
  const own = { name: topicConfigName(metadata.name), namespace: metadata.namespace };
  return {
    apiVersion: "v1",
    kind: "ConfigMap",
    child: { role: "kafkaConfig" },
    path: "kafka",
    metadata: own,
    spec: {},
    body: { data },
    comesFirst: true,
  };
}

export function* checkTopic(topic: Topic, context: AppFacts): Problems {
  yield* checkServers(topic.bootstrapServers, "kafka.bootstrapServers");
  const inherited = ofStack(context);
  if (!context.hasHeardFromStack || isUnknown(inherited) || topic.bootstrapServers?.length) return;
  if (!inherited[SERVERS])
    yield invalid(
      "kafka.bootstrapServers",
      "this is required where no KnativeStack in dependsOn names the servers",
      SERVERS_REQUIRED.bootstrapServers,
    );
  else if (inherited[SECRET] && !topic.authSecret)
    yield neverReady(
      "kafka.authSecret",
      "the stack's Kafka needs a login, and a Broker with a topic of its own finds only a Secret in its own namespace",
      "Copy the Secret there, and name it here.",
    );
}

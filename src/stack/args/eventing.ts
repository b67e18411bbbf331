import type * as pulumi from "@pulumi/pulumi";
import type { EventingSections, EventingWorkloads } from "./completions";
import type { ComponentArgs } from "./part";

/** The event sources that the Operator bundles. Each is off unless set. */
export interface SourcesArgs {
  /** Ceph bucket notifications. */
  readonly ceph?: boolean;
  /** GitHub webhooks. */
  readonly github?: boolean;
  /** GitLab webhooks. */
  readonly gitlab?: boolean;
  /**
   * Kafka topics. The source alone: `eventing.kafka` has the broker, the channel and the sink.
   *
   * @example
   * kafka: { broker: true, bootstrapServers: ["kafka.kafka:9092"], authSecret: "kafka-credentials" }
   */
  readonly kafka?: boolean;
  /** RabbitMQ queues. */
  readonly rabbitmq?: boolean;
  /** Redis streams. */
  readonly redis?: boolean;
}

/** Where the manifests of Kafka's broker, channel and sink come from. */
export interface KafkaReleaseArgs {
  /**
   * A mirror laid out as `<baseUrl>/knative-v<version>/eventing-kafka-broker.yaml`, with the other two files and `checksums.txt`
   * beside it. It can also be a local folder that is laid out so. Default: KNATIVE_STACK_KAFKA_RELEASE_URL, else the releases of
   * knative-extensions/eventing-kafka-broker on GitHub.
   */
  readonly baseUrl?: string;
}

/**
 * Brokers, Channels and sinks that keep their events in a Kafka cluster of yours. With none of `broker`, `channel` and
 * `sink` named, all three are installed. Otherwise those that are `true` are. Each brings Kafka's controller and source.
 */
export interface KafkaArgs {
  /** Serves Brokers of the class `Kafka`. Turning it off is refused while one exists. */
  readonly broker?: boolean;
  /** Serves KafkaChannels. Turning it off is refused while one exists. */
  readonly channel?: boolean;
  /** Serves KafkaSinks. Turning it off is refused while one exists. */
  readonly sink?: boolean;
  /** The Kafka cluster of Brokers and Channels, such as `["kafka.kafka:9092"]`. A KafkaSink or KafkaSource names its own. */
  readonly bootstrapServers?: pulumi.Input<pulumi.Input<string>[]>;
  /** The name of a Secret in Eventing's namespace, with the protocol and the credentials for that cluster. */
  readonly authSecret?: pulumi.Input<string>;
  /** The partitions of each new Broker's topic. Default: `10`. */
  readonly partitions?: pulumi.Input<number>;
  /** The copies of each new Broker's topic. The Kafka cluster needs at least as many nodes. Default: `3`. */
  readonly replicationFactor?: pulumi.Input<number>;
  /** Where the manifests come from. */
  readonly release?: KafkaReleaseArgs;
}

/** What carries the events of Kafka's Brokers, Channels or sinks. The Operator bundles only their controller. */
export type DataPlaneName = `kafka-${"broker" | "channel" | "sink"}`;

/** Knative Eventing: brokers, triggers and event sources. */
export interface EventingArgs extends ComponentArgs<EventingSections, EventingWorkloads> {
  /** The extra sources to install. On a swap the new one is up before the old one goes. */
  readonly sources?: SourcesArgs;
  /** Kafka's broker, channel and sink. A change of which are on, or of their version, restarts the Operator. */
  readonly kafka?: KafkaArgs;
  /**
   * The class of a Broker that names none. With `"Kafka"`, such a Broker uses the cluster of `kafka`. Default:
   * `"MTChannelBasedBroker"`.
   */
  readonly defaultBrokerClass?: pulumi.Input<string>;
}

import type * as pulumi from "@pulumi/pulumi";
import type { EventingSections, EventingWorkloads } from "./completions";
import type { ComponentArgs } from "./part";

/** The further event sources that the Operator can install. Each is off unless you set it to `true`. */
export interface SourcesArgs {
  /** Installs CephSource, for the notifications of Ceph buckets. */
  readonly ceph?: boolean;
  /** Installs GitHubSource, for GitHub's webhooks. */
  readonly github?: boolean;
  /** Installs GitLabSource, for GitLab's webhooks. */
  readonly gitlab?: boolean;
  /**
   * Installs KafkaSource, which reads Kafka topics. For Kafka's broker, channel and sink, use `eventing.kafka`, which
   * brings this source too.
   */
  readonly kafka?: boolean;
  /** Installs RabbitmqSource, which reads RabbitMQ queues. */
  readonly rabbitmq?: boolean;
  /** Installs RedisStreamSource, which reads Redis streams. */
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
 * Brokers, Channels and sinks that keep their events in a Kafka cluster of yours. If you set none of `broker`,
 * `channel` and `sink`, all three are installed. Otherwise, only those that you set to `true` are. Each brings Kafka's
 * controller and KafkaSource.
 */
export interface KafkaArgs {
  /** Installs what Brokers of the class `Kafka` need. Turning it off is refused while such a Broker exists. */
  readonly broker?: boolean;
  /** Installs what KafkaChannels need. Turning it off is refused while a KafkaChannel exists. */
  readonly channel?: boolean;
  /** Installs what KafkaSinks need. Turning it off is refused while a KafkaSink exists. */
  readonly sink?: boolean;
  /**
   * The servers of the Kafka cluster that Brokers and Channels use, such as `["kafka.kafka:9092"]`. A KafkaSink or a
   * KafkaSource names its own servers. The preview does not contact Kafka, so a wrong address shows in the first
   * Broker's status.
   */
  readonly bootstrapServers?: pulumi.Input<pulumi.Input<string>[]>;
  /**
   * The name of a Secret in Eventing's namespace, with the protocol and the credentials for that Kafka cluster. Left
   * out, Knative does not log in.
   */
  readonly authSecret?: pulumi.Input<string>;
  /** How many partitions each new Broker's topic has. Topics that exist do not change. Default: `10`. */
  readonly partitions?: pulumi.Input<number>;
  /**
   * How many copies Kafka keeps of each new Broker's topic. The Kafka cluster needs at least as many nodes. Default:
   * `3`.
   */
  readonly replicationFactor?: pulumi.Input<number>;
  /**
   * Where the manifests of the broker, the channel and the sink come from. Left out, they are downloaded from GitHub
   * and cached.
   */
  readonly release?: KafkaReleaseArgs;
}

/** What carries the events of Kafka's Brokers, Channels or sinks. The Operator bundles only their controller. */
export type DataPlaneName = `kafka-${"broker" | "channel" | "sink"}`;

/** Knative Eventing: brokers, triggers and event sources. */
export interface EventingArgs extends ComponentArgs<EventingSections, EventingWorkloads> {
  /**
   * Further event sources to install, such as `{ kafka: true }`. Turning a source off is refused while objects of its
   * kind exist. Where one update swaps two sources, the new source runs before the old source goes.
   */
  readonly sources?: SourcesArgs;
  /**
   * Installs Kafka's broker, channel and sink. Left out, none is installed. Turning one of them on or off, or changing
   * Eventing's version, restarts the Operator.
   *
   * @example
   * kafka: { broker: true, bootstrapServers: ["kafka.kafka:9092"], authSecret: "kafka-credentials" }
   */
  readonly kafka?: KafkaArgs;
  /**
   * The class of a new Broker that names none. With `"Kafka"`, such a Broker uses the Kafka cluster in `kafka`. Brokers
   * that exist keep their class. Default: `"MTChannelBasedBroker"`.
   */
  readonly defaultBrokerClass?: pulumi.Input<string>;
}

// The record of a KafkaSource.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import { type Data, mapValues, tidy } from "../../core/data";
import { invalid } from "../../core/problems";
import * as is from "../../core/shapes";
import { fields, input, type Of } from "../../core/shapes";
import { UNKNOWN } from "../../core/unknown";
import { SOURCE_CONSUMERS, SOURCE_RETRIES } from "./kafka-consumers";
import { inspectSource } from "./kafka-topics";
import { delivery, type DeliveryArgs, planRetries, withExplicitRetry } from "./shared/delivery";
import { hostPorts, type SourceArgs, sourceFields } from "./shared/args";
import { checkKafkaDelivery, checkServers, checkTopicName, SERVERS_REQUIRED } from "./shared/kafka";
import { eventingKind, SINK_REQUIRED } from "./shared/record";
import { checkChoice, known } from "../shared/field-checks";
import type { ArgMove, StoredApp } from "../shared/kind";
import type { Origins } from "../shared/origins";
import type { KafkaSecret, KafkaSourceSpec } from "../shared/specs";
import { count } from "../pod/args";

/** Where a new consumer group starts to read. */
export const InitialOffset = {
  /** At the oldest record that the topic has. */
  Earliest: "earliest",
  /** At the next record that comes. */
  Latest: "latest",
} as const;
export type InitialOffset = (typeof InitialOffset)[keyof typeof InitialOffset];

/** Whether the records of one partition are delivered one after the other. */
export const Ordering = {
  /** Each record waits until the record before it is delivered. */
  Ordered: "ordered",
  /** Several records are on their way at once, and may arrive in another order. */
  Unordered: "unordered",
} as const;
export type Ordering = (typeof Ordering)[keyof typeof Ordering];

/**
 * A SASL login to Kafka. Each field names a Secret in the source's namespace and one of its keys, such as
 * `{ name: "kafka", key: "user" }`.
 */
export interface KafkaSaslArgs {
  /** The Secret's key that has the user's name. */
  readonly user?: pulumi.Input<k8s.types.input.core.v1.SecretKeySelector>;
  /** The Secret's key that has the password. */
  readonly password?: pulumi.Input<k8s.types.input.core.v1.SecretKeySelector>;
  /** The Secret's key that has the name of the mechanism, such as `SCRAM-SHA-512`. */
  readonly type?: pulumi.Input<k8s.types.input.core.v1.SecretKeySelector>;
}

/**
 * TLS to Kafka. Each field names a Secret in the source's namespace and one of its keys, such as
 * `{ name: "kafka", key: "ca.crt" }`.
 */
export interface KafkaTlsArgs {
  /** The Secret's key that has the CA to trust. Left out, the public CAs are trusted. */
  readonly caCert?: pulumi.Input<k8s.types.input.core.v1.SecretKeySelector>;
  /** The Secret's key that has the client's certificate, for mutual TLS. */
  readonly cert?: pulumi.Input<k8s.types.input.core.v1.SecretKeySelector>;
  /** The Secret's key that has the private key of that certificate. */
  readonly key?: pulumi.Input<k8s.types.input.core.v1.SecretKeySelector>;
}

/**
 * Sends an event for each record in the Kafka topics that it reads. The stack must install `eventing.sources.kafka` or
 * `eventing.kafka`.
 */
export interface KnativeKafkaSourceArgs extends SourceArgs {
  /** The Kafka servers to connect to first, such as `["kafka.kafka:9092"]`. */
  readonly bootstrapServers: pulumi.Input<pulumi.Input<string>[]>;
  /** The names of the topics to read. */
  readonly topics: pulumi.Input<pulumi.Input<string>[]>;
  /**
   * The name of the consumer group, under which Kafka remembers how far the source has read. It cannot change. Default:
   * a random name.
   */
  readonly consumerGroup?: pulumi.Input<string>;
  /** How many consumers share the partitions. Default: `1`. */
  readonly consumers?: pulumi.Input<number>;
  /** Where a new consumer group starts to read. A group that exists goes on where it was. Default: `"latest"`. */
  readonly initialOffset?: pulumi.Input<InitialOffset>;
  /** Whether the records of a partition are delivered in turn. Default: `"ordered"`. */
  readonly ordering?: pulumi.Input<Ordering>;
  /** Logs in to Kafka with SASL. Left out, the source does not use SASL. */
  readonly sasl?: KafkaSaslArgs;
  /** Connects to Kafka over TLS, for which `{}` is enough. Left out, the connection is not encrypted. */
  readonly tls?: KafkaTlsArgs;
  /**
   * The retries and the dead-letter sink for an event that `sink` does not take. Default, also beside other fields: ten
   * retries with an exponential backoff from 0.3 s.
   */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}

const shape = fields({
  ...sourceFields,
  bootstrapServers: hostPorts,
  topics: is.listOf(is.text, UNKNOWN),
  consumerGroup: is.text,
  consumers: count,
  delivery,
  initialOffset: input(z.enum(InitialOffset)),
  ordering: input(z.enum(Ordering)),
  sasl: fields({ user: is.crdObject, password: is.crdObject, type: is.crdObject } satisfies Of<KafkaSaslArgs>),
  tls: fields({ caCert: is.crdObject, cert: is.crdObject, key: is.crdObject } satisfies Of<KafkaTlsArgs>),
} satisfies Of<KnativeKafkaSourceArgs>);

type Settings = z.output<typeof shape>;

/** The args that go into `spec.net`. Each of their fields names a key of a Secret. */
const NET_ARGS = ["sasl", "tls"] as const;

export const KAFKA_SOURCE = eventingKind<Settings, object, KafkaSourceSpec>({
  className: "KnativeKafkaSource",
  // Its CRD serves v1 too, but stores this version up to 1.23.
  apiVersion: "sources.knative.dev/v1beta1",
  kind: "KafkaSource",
  plural: "kafkasources",
  shape,
  fields: FIELDS.KafkaSourceSpec.fields,
  renderMore: (settings, _, origins) => ({ spec: { net: renderNet(settings, origins) } }),
  required: { ...SINK_REQUIRED, ...SERVERS_REQUIRED, topics: "Name the topics to read." },
  *validate(spec) {
    yield* checkChoice(spec.initialOffset, "spec.initialOffset", Object.values(InitialOffset));
    yield* checkChoice(spec.ordering, "spec.ordering", Object.values(Ordering));
    yield* checkServers(spec.bootstrapServers, "spec.bootstrapServers");
    for (const [topic, path] of known(spec.topics, "spec.topics")) yield* checkTopicName(topic, path);
    if (spec.delivery?.format) yield invalid("spec.delivery.format", "a KafkaSource has no such field", "Remove it.");
    else yield* checkKafkaDelivery(spec.delivery, "spec.delivery", "KafkaSource");
  },
  inspect: inspectSource,
  plan: ({ main, facts }) => planRetries(main, SOURCE_RETRIES, facts),
  derived: [SOURCE_CONSUMERS],
  immutable: [{ keys: ["spec", "consumerGroup"] }],
  // The consumer group is deleted with the source, and with the group the offsets up to which the topics were read.
  holdsEvents: true,
  outputs: {},
  moves: movesOfNet,
  withoutDefaults: withExplicitRetry,
  defaults: { consumers: 1, initialOffset: "latest", ordering: "ordered", net: {} },
});

/** The arg `sasl: { user: key }` becomes `sasl: { enable: true, user: { secretKeyRef: key } }`, and `tls` likewise. */
function renderNet(settings: Settings, origins: Origins): Data {
  const net: Data = {};
  for (const arg of NET_ARGS) {
    const secretKeys = settings[arg];
    if (!secretKeys) continue;
    for (const [field, secretKey] of Object.entries(secretKeys))
      origins.copied(`spec.net.${arg}.${field}.secretKeyRef`, `${arg}.${field}`, secretKey);
    net[arg] = { enable: true, ...mapValues(secretKeys, (secretKeyRef) => ({ secretKeyRef })) };
  }
  return net;
}

/** For `import`: the reverse of `renderNet`. */
function movesOfNet({ spec }: StoredApp<KafkaSourceSpec>): ArgMove[] {
  return NET_ARGS.flatMap((arg) => {
    const { enable, ...secrets } = spec.net?.[arg] ?? {};
    if (!enable) return [];
    const secretKeys = mapValues<KafkaSecret | undefined, unknown>(tidy(secrets), (secret) => secret?.secretKeyRef);
    return { from: [["spec", "net", arg]], args: { [arg]: secretKeys } };
  });
}

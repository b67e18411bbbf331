// The record of a KafkaSource.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import { at, type Data, mapValues, tidy } from "../../core/data";
import { invalid } from "../../core/problems";
import * as is from "../../core/shapes";
import { fields, input, keysOf, type Of } from "../../core/shapes";
import { UNKNOWN } from "../../core/unknown";
import { delivery, type DeliveryArgs } from "./shared/delivery";
import { hostPorts, type SourceArgs, sourceFields } from "./shared/args";
import { checkServers, SERVERS_REQUIRED } from "./shared/kafka";
import { eventingKind, SINK_REQUIRED } from "./shared/record";
import { checkChoice } from "../shared/field-checks";
import type { KafkaSourceSpec } from "../shared/specs";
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
  /** The retries and the dead-letter sink for an event that `sink` does not take. */
  readonly delivery?: pulumi.Input<DeliveryArgs>;
}

const SECURITY = { sasl: "user password type", tls: "caCert cert key" };

export const KAFKA_SOURCE = eventingKind({
  className: "KnativeKafkaSource",
  // Its CRD serves v1 too, but stores this version up to 1.23.
  apiVersion: "sources.knative.dev/v1beta1",
  kind: "KafkaSource",
  plural: "kafkasources",
  shape: fields({
    ...sourceFields,
    ...{
      bootstrapServers: hostPorts,
      topics: is.listOf(is.text, UNKNOWN),
      consumerGroup: is.text,
      consumers: count,
      delivery,
    },
    initialOffset: input(z.enum(InitialOffset)),
    ordering: input(z.enum(Ordering)),
    sasl: fields({ user: is.crdObject, password: is.crdObject, type: is.crdObject } satisfies Of<KafkaSaslArgs>),
    tls: fields({ caCert: is.crdObject, cert: is.crdObject, key: is.crdObject } satisfies Of<KafkaTlsArgs>),
  } satisfies Of<KnativeKafkaSourceArgs>),
  fields: FIELDS.KafkaSourceSpec.fields,
  required: { ...SINK_REQUIRED, ...SERVERS_REQUIRED, topics: "Name the topics to read." },
  defaults: { consumers: 1, initialOffset: "latest", ordering: "ordered", net: {} },
  // Its consumer group goes with it, and so the place up to which the topics were read.
  holdsEvents: true,
  immutable: [{ keys: ["spec", "consumerGroup"] }],
  renderMore(settings, _, origins) {
    const net = mapValues(SECURITY, (names, part) => {
      const given = settings[part as keyof typeof SECURITY];
      for (const name of names.split(" "))
        origins.copied(`spec.net.${part}.${name}.secretKeyRef`, `${part}.${name}`, at(given, name));
      return given && { enable: true, ...mapValues(given, (secretKeyRef) => ({ secretKeyRef })) };
    });
    return { spec: { net } };
  },
  *validate(spec: KafkaSourceSpec) {
    yield* checkChoice(spec.initialOffset, "spec.initialOffset", Object.values(InitialOffset));
    yield* checkChoice(spec.ordering, "spec.ordering", Object.values(Ordering));
    yield* checkServers(spec.bootstrapServers, "spec.bootstrapServers");
    if (spec.delivery?.format) yield invalid("spec.delivery.format", "a KafkaSource has no such field", "Remove it.");
  },
  moves: ({ spec }) =>
    keysOf(SECURITY).flatMap((part) => {
      const { enable, ...keys } = (at(spec, "net", part) ?? {}) as Data;
      return enable
        ? { from: [["spec", "net", part]], args: { [part]: mapValues(tidy(keys), (each) => at(each, "secretKeyRef")) } }
        : [];
    }),
  outputs: {},
});

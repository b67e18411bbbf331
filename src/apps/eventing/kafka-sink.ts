// The record of a KafkaSink.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { FIELDS } from "../../catalog/spec-fields";
import type { Problems } from "../../core/problems";
import * as is from "../../core/shapes";
import { fields, input, type Of } from "../../core/shapes";
import { pathTo } from "../../core/text";
import { type AppArgs, appFields } from "../shared/args";
import { inspectSink, SINK_TYPE } from "./kafka-topics";
import { hostPorts } from "./shared/args";
import { checkServers, checkTopicName, SERVERS_REQUIRED } from "./shared/kafka";
import { addressOutput, type AddressOutputs, eventingKind } from "./shared/record";
import { checkChoice, checkRange, ignored } from "../shared/field-checks";
import type { KafkaSinkSpec } from "../shared/specs";
import { count } from "../pod/args";

/** How an event is written into its record. */
export const ContentMode = {
  /** The attributes are headers, and the data is the value. */
  Binary: "binary",
  /** The whole event is a JSON value. */
  Structured: "structured",
} as const;
export type ContentMode = (typeof ContentMode)[keyof typeof ContentMode];

/** An address that writes each event into a Kafka topic. The stack must install `eventing.kafka.sink`. */
export interface KnativeKafkaSinkArgs extends AppArgs {
  /** The Kafka servers to connect to first, such as `["kafka.kafka:9092"]`. */
  readonly bootstrapServers: pulumi.Input<pulumi.Input<string>[]>;
  /** The name of the topic to write to. It cannot change. */
  readonly topic: pulumi.Input<string>;
  /**
   * How many partitions the topic has. With both this and `replicationFactor`, the sink creates the topic, and deletes
   * it when the sink is deleted. A topic that exists keeps its size, and is deleted all the same. Left out, the topic must
   * exist. It cannot change once the topic is made.
   */
  readonly partitions?: pulumi.Input<number>;
  /** How many copies of the topic Kafka keeps. Set it together with `partitions`. It cannot change. */
  readonly replicationFactor?: pulumi.Input<number>;
  /** How an event is written into its Kafka record. Default: `"binary"`. */
  readonly contentMode?: pulumi.Input<ContentMode>;
  /**
   * The name of a Secret in the sink's namespace, with the protocol and the credentials for Kafka. Left out, the sink
   * does not log in.
   */
  readonly authSecret?: pulumi.Input<string>;
}

const shape = fields({
  ...appFields,
  bootstrapServers: hostPorts,
  topic: is.text,
  partitions: count,
  replicationFactor: count,
  contentMode: input(z.enum(ContentMode)),
  authSecret: input(is.objectName),
} satisfies Of<KnativeKafkaSinkArgs>);

export const KAFKA_SINK = eventingKind<z.output<typeof shape>, AddressOutputs, KafkaSinkSpec>({
  className: "KnativeKafkaSink",
  ...SINK_TYPE,
  plural: "kafkasinks",
  shape,
  fields: FIELDS.KafkaSinkSpec.fields,
  places: { partitions: ["numPartitions"], authSecret: ["auth", "secret", "ref", "name"] },
  required: { ...SERVERS_REQUIRED, topic: "Name the topic to write to." },
  validate: validateSink,
  inspect: inspectSink,
  immutable: ["topic", "numPartitions", "replicationFactor"].map((field) => ({ keys: ["spec", field] })),
  holdsEvents: true,
  addressable: true,
  outputs: addressOutput(
    (name, namespace) => `kafka-sink-ingress.knative-eventing.svc.cluster.local/${namespace}/${name}`,
  ),
  defaults: { contentMode: "binary" },
});

function* validateSink(spec: KafkaSinkSpec): Problems {
  yield* checkChoice(spec.contentMode, "spec.contentMode", Object.values(ContentMode));
  yield* checkServers(spec.bootstrapServers, "spec.bootstrapServers");
  yield* checkTopicName(spec.topic, "spec.topic");
  const sizeFields = ["numPartitions", "replicationFactor"] as const;
  for (const field of sizeFields) yield* checkRange(spec[field], pathTo("spec", field), 1);
  const given = sizeFields.filter((field) => spec[field] !== undefined);
  if (given.length === 1) {
    const cause = "the sink makes its topic only with both partitions and replicationFactor";
    yield ignored(pathTo("spec", ...given), cause, "Set both, or neither.");
  }
}

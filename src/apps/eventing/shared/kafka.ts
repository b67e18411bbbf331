// What the kinds that talk to Kafka share.
import type { ObjectRef } from "../../../core/objects";
import type { Problems } from "../../../core/problems";
import { pathTo } from "../../../core/text";
import type { ClusterClient } from "../../../kube/client";
import { LOOPBACK } from "../../shared/addresses";
import { ignored, isSet, known, neverReady } from "../../shared/field-checks";
import type { LiveApp } from "../../shared/readiness";
import type { ChannelSpec, Delivery } from "../../shared/specs";
import { CLASS_ANNOTATION, statusAnnotationsOf } from "./channel-based";

export const KAFKA_CHANNEL = "KafkaChannel";

export const SERVERS_REQUIRED = { bootstrapServers: 'Name the Kafka brokers, such as ["kafka.kafka:9092"].' };

export function* checkServers(servers: string[] | undefined, path: string): Problems {
  for (const [server, at] of known(servers, path)) {
    // One entry may list several servers: "a:9092,b:9092".
    if (!server.split(",").every((each) => /^\s*(\w+:\/\/)?(\[[\da-f:]+\]|[\w.-]+):\d+\s*$/i.test(each)))
      yield neverReady(at, "this is not a host with its port", 'Write it like "kafka.kafka:9092".');
    else if (server.split(",").every((each) => LOOPBACK.test(each.trim().replace(/^\w+:\/\//, ""))))
      yield neverReady(
        at,
        "Kafka's controller connects from its own pod, where this host is that pod itself",
        'Name the Kubernetes Service of Kafka, such as "kafka.kafka:9092".',
      );
  }
}

export function* checkTopicName(topic: string | undefined, path: string): Problems {
  if (isSet(topic) && !/^(?!\.\.?$)[\w.-]{1,249}$/.test(topic))
    yield neverReady(
      path,
      "no topic of Kafka's can have this name",
      "Name one topic, in at most 249 letters, digits, dots, dashes and underscores. Patterns are not read.",
    );
}

/** The controller hands its dispatchers only the retries, the backoff, the timeout and the dead-letter sink. */
export function* checkKafkaDelivery(
  delivery: Pick<Delivery, "format" | "retryAfterMax"> | undefined,
  path: string,
  kind: string,
): Problems {
  // For every other kind, `validateFields` has warned of a format already.
  if (kind === "Trigger" && delivery?.format === "json")
    yield ignored(pathTo(path, "format"), "Kafka's dispatcher sends every event in the binary format", "Remove it.");
  if (isSet(delivery?.retryAfterMax))
    yield ignored(pathTo(path, "retryAfterMax"), "Kafka's dispatcher takes no notice of this", "Remove it.");
}

/** Whether a Broker's class is `Kafka` or `KafkaNamespaced`. */
export function hasKafkaClass({ metadata }: { metadata: { annotations?: Record<string, string> } }): boolean {
  return /^Kafka(Namespaced)?$/.test(metadata.annotations?.[CLASS_ANNOTATION] ?? "");
}

/** Whether a channel-based Broker keeps its events in a KafkaChannel. */
export function hasKafkaChannel(broker: LiveApp<unknown>): boolean {
  return statusAnnotationsOf(broker)["knative.dev/channelKind"] === KAFKA_CHANNEL;
}

/** The KafkaChannel that a reference leads to, if any. A Channel has one of its own name, where its template says so. */
export async function kafkaChannelBehind(client: ClusterClient, ref: ObjectRef): Promise<ObjectRef | undefined> {
  if (ref.kind !== "Channel") return ref.kind === KAFKA_CHANNEL ? ref : undefined;
  const { apiVersion, kind } = (await client.find<LiveApp<ChannelSpec>>(ref))?.spec?.channelTemplate ?? {};
  return apiVersion && kind === KAFKA_CHANNEL ? { ...ref, apiVersion, kind } : undefined;
}

/** Whether a Broker or a channel exists, and keeps its events in Kafka. */
export async function isOnKafka(client: ClusterClient, ref: ObjectRef): Promise<boolean> {
  if (ref.kind !== "Broker") return (await kafkaChannelBehind(client, ref)) !== undefined;
  const broker = await client.find<LiveApp>(ref);
  return broker !== undefined && (hasKafkaClass(broker) || hasKafkaChannel(broker));
}

const lists = new WeakMap<ClusterClient, Map<string, Promise<unknown[]>>>();

/** For a search among the objects that were there before the update. However many applications ask, a run lists them once. */
export function listOnce<T>(client: ClusterClient, path: string): Promise<T[]> {
  const byPath = lists.get(client) ?? new Map<string, Promise<unknown[]>>();
  const list = byPath.get(path) ?? client.list(path);
  lists.set(client, byPath.set(path, list));
  return list as Promise<T[]>;
}

/** Kafka's controller reports the same for a topic that it has made and for one that it has found, and we cannot ask Kafka. */
export function topicSizeNote(kind: string): string {
  return `If this ${kind}'s topic exists already, it keeps its partitions and its replication factor, and is deleted with the ${kind}. Knative does not report that, so look with: kafka-topics.sh --describe`;
}

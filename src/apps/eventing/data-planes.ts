// What runs the objects of each kind: Deployments and Kubernetes Services of Eventing's that all such objects share.
import type { ObjectRef } from "../../core/objects";
import { BROKER } from "./broker";
import { JOB_SINK } from "./job-sink";
import { KAFKA_SINK } from "./kafka-sink";

/** The Deployments that one kind or one class of Broker needs, beside Eventing's controller and webhook. Whoever has no such object may scale them to zero. */
export const DEPLOYMENTS_OF_KIND: Record<string, string[]> = {
  MTChannelBasedBroker: ["mt-broker-controller", "mt-broker-ingress", "mt-broker-filter"],
  Kafka: ["kafka-controller", "kafka-broker-receiver"],
  InMemoryChannel: ["imc-controller", "imc-dispatcher"],
  KafkaChannel: ["kafka-controller", "kafka-channel-receiver"],
  KafkaSink: ["kafka-controller", "kafka-sink-receiver"],
  KafkaSource: ["kafka-controller"],
  PingSource: ["pingsource-mt-adapter"],
  JobSink: ["job-sink"],
};

/** The Kubernetes Services that take the events for every object of a kind, at the path `/<namespace>/<name>`. */
export const SHARED_INGRESSES = new Map<string, Pick<ObjectRef, "apiVersion" | "kind">>([
  ["broker-ingress", BROKER],
  ["kafka-broker-ingress", BROKER],
  ["kafka-sink-ingress", KAFKA_SINK],
  ["job-sink", JOB_SINK],
]);

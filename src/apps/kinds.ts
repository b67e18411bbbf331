// Every kind of application that has a class of its own. `import`, `summary`, the reference and the preview role learn the kinds from this list.
import type { Kind } from "./shared/kind";
import { API_SERVER_SOURCE } from "./eventing/api-server-source";
import { BROKER } from "./eventing/broker";
import { CHANNEL } from "./eventing/channel";
import { CONTAINER_SOURCE } from "./eventing/container-source";
import { JOB_SINK } from "./eventing/job-sink";
import { KAFKA_SINK } from "./eventing/kafka-sink";
import { KAFKA_SOURCE } from "./eventing/kafka-source";
import { PARALLEL } from "./eventing/parallel";
import { PING_SOURCE } from "./eventing/ping-source";
import { SEQUENCE } from "./eventing/sequence";
import { SERVICE } from "./serving";
import { SINK_BINDING } from "./eventing/sink-binding";
import { SUBSCRIPTION } from "./eventing/subscription";
import { TRIGGER } from "./eventing/trigger";

export const APP_KINDS = [
  SERVICE,
  BROKER,
  TRIGGER,
  CHANNEL,
  SUBSCRIPTION,
  SEQUENCE,
  PARALLEL,
  PING_SOURCE,
  API_SERVER_SOURCE,
  CONTAINER_SOURCE,
  SINK_BINDING,
  KAFKA_SOURCE,
  JOB_SINK,
  KAFKA_SINK,
] as Kind[];

/** The other kinds that an application may refer to, in the versions that Knative serves. */
export const KINDS_WITHOUT_CLASS = [
  ...["Configuration", "Revision", "Route"].map((kind) => ({ apiVersion: "serving.knative.dev/v1", kind })),
  { apiVersion: "serving.knative.dev/v1beta1", kind: "DomainMapping" },
  { apiVersion: "messaging.knative.dev/v1", kind: "InMemoryChannel" },
  { apiVersion: "messaging.knative.dev/v1beta1", kind: "KafkaChannel" },
];

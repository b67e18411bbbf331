// Every kind of application that has a class of its own. `import`, `summary`, the reference and the preview role learn the kinds from this list.
import type { Kind } from "../kind";
import { API_SERVER_SOURCE } from "./api-server-source";
import { BROKER } from "./broker";
import { CHANNEL } from "./channel";
import { CONTAINER_SOURCE } from "./container-source";
import { JOB_SINK } from "./job-sink";
import { KAFKA_SINK } from "./kafka-sink";
import { KAFKA_SOURCE } from "./kafka-source";
import { PARALLEL } from "./parallel";
import { PING_SOURCE } from "./ping-source";
import { SEQUENCE } from "./sequence";
import { SERVICE } from "./service";
import { SINK_BINDING } from "./sink-binding";
import { SUBSCRIPTION } from "./subscription";
import { TRIGGER } from "./trigger";

export const APP_KINDS = [
  ...[SERVICE, BROKER, TRIGGER, CHANNEL, SUBSCRIPTION, SEQUENCE, PARALLEL],
  ...[PING_SOURCE, API_SERVER_SOURCE, CONTAINER_SOURCE, SINK_BINDING, KAFKA_SOURCE, JOB_SINK, KAFKA_SINK],
] as Kind[];

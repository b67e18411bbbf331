// What the kinds that talk to Kafka share.
import type { Problems } from "../../../core/problems";
import { known, neverReady } from "../../shared/field-checks";

export const SERVERS_REQUIRED = { bootstrapServers: 'Name the Kafka brokers, such as ["kafka.kafka:9092"].' };

export function* checkServers(servers: string[] | undefined, path: string): Problems {
  for (const [server, at] of known(servers, path)) {
    // One entry may list several servers: "a:9092,b:9092".
    if (!server.split(",").every((each) => /^\s*(\w+:\/\/)?(\[[\da-f:]+\]|[\w.-]+):\d+\s*$/i.test(each)))
      yield neverReady(at, "this is not a host with its port", 'Write it like "kafka.kafka:9092".');
  }
}

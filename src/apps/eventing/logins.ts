// The Secrets with which a running Broker, KafkaSource or KafkaSink logs in to Kafka.
import { at, entriesOf } from "../../core/data";
import type { ListedApp } from "../shared/listing";
import { AUTH_SECRET } from "./kafka-broker";

/** A name is undefined where the object has no such login. Without a namespace, the Secret is in the object's own. */
export function loginSecretsOf({ kind, spec, status }: ListedApp): { name: unknown; namespace?: unknown }[] {
  // Kafka's controller copies a Broker's config into its status. The Secret lies beside that config.
  if (kind === "Broker")
    return [{ name: at(status, "annotations", AUTH_SECRET), namespace: at(spec, "config", "namespace") || undefined }];
  const ofSource = entriesOf([at(spec, "net", "sasl"), at(spec, "net", "tls")]).filter(({ enable }) => enable);
  return [
    ...ofSource.flatMap(Object.values).map((each) => ({ name: at(each, "secretKeyRef", "name") })),
    { name: at(spec, "auth", "secret", "ref", "name") },
  ];
}

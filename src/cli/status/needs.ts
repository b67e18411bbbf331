// The Secrets, ConfigMaps and accounts that an application other than a Service needs. It stays Ready once they are gone.
import { AUTH_SECRET } from "../../apps/eventing/kafka-broker";
import { APP_KINDS } from "../../apps/kinds";
import type { ListedApp } from "../../apps/shared/listing";
import { at, entriesOf } from "../../core/data";
import { groupOf, type ObjectRef } from "../../core/objects";
import { neededByPod } from "./cannot-start";

export function neededBy(live: ListedApp): ObjectRef[] {
  const { kind, spec, status, metadata } = live;
  const named = (kindOfObject: string, name: unknown, namespace: unknown = metadata.namespace): ObjectRef[] =>
    typeof name === "string" && name
      ? [{ apiVersion: "v1", kind: kindOfObject, name, namespace: String(namespace) }]
      : [];
  const podAt = APP_KINDS.find((each) => each.kind === kind && groupOf(each) === groupOf(live))?.podAt;
  const logins = entriesOf([at(spec, "net", "sasl"), at(spec, "net", "tls")]).filter(({ enable }) => enable);
  // Kafka's controller copies a Broker's config into its status. The Secret lies beside that config.
  const configNamespace = at(spec, "config", "namespace") || metadata.namespace;
  return [
    ...(podAt ? neededByPod(at(spec, ...podAt, "template", "spec"), metadata.namespace) : []),
    ...named("ServiceAccount", kind === "ApiServerSource" && at(spec, "serviceAccountName")),
    ...named("Secret", kind === "Broker" && at(status, "annotations", AUTH_SECRET), configNamespace),
    // A KafkaSource, a KafkaSink and a DomainMapping.
    ...logins.flatMap(Object.values).flatMap((each) => named("Secret", at(each, "secretKeyRef", "name"))),
    ...named("Secret", at(spec, "auth", "secret", "ref", "name")),
    ...named("Secret", kind === "DomainMapping" && at(spec, "tls", "secretName")),
  ];
}

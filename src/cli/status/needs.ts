// The Secrets, ConfigMaps and accounts that an application other than a Service needs. It stays Ready once they are gone.
import { loginSecretsOf } from "../../apps/eventing/logins";
import { APP_KINDS } from "../../apps/kinds";
import type { ListedApp } from "../../apps/shared/listing";
import { at } from "../../core/data";
import { groupOf, type ObjectRef } from "../../core/objects";
import { neededByPod } from "./cannot-start";

export function neededBy(live: ListedApp): ObjectRef[] {
  const { kind, spec, metadata } = live;
  const named = (kindOfObject: string, name: unknown, namespace: unknown = metadata.namespace): ObjectRef[] =>
    typeof name === "string" && name
      ? [{ apiVersion: "v1", kind: kindOfObject, name, namespace: String(namespace) }]
      : [];
  const podAt = APP_KINDS.find((each) => each.kind === kind && groupOf(each) === groupOf(live))?.podAt;
  return [
    ...(podAt ? neededByPod(at(spec, ...podAt, "template", "spec"), metadata.namespace) : []),
    ...named("ServiceAccount", kind === "ApiServerSource" && at(spec, "serviceAccountName")),
    ...loginSecretsOf(live).flatMap(({ name, namespace }) => named("Secret", name, namespace)),
    ...named("Secret", kind === "DomainMapping" && at(spec, "tls", "secretName")),
  ];
}

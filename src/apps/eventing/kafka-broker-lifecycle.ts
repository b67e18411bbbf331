// A Broker on Kafka as it runs: its login, the changes of its ConfigMap, and its deletion.
import { HELD_SECRETS_CHECK, heldSecretDependency, heldSecrets, staleFinalizer } from "../../catalog/kafka-secrets";
import { at } from "../../core/data";
import type { Labels } from "../../core/objects";
import { problem, type Problems } from "../../core/problems";
import { isUnknown } from "../../core/unknown";
import type { ClusterClient } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import type { Pending } from "../../kube/health";
import type { ConfigMap } from "../../kube/types";
import type { Companion } from "../shared/app";
import type { AppOnCluster, Inspection } from "../shared/kind";
import { doubtful, type LiveApp, type ReadinessPoll, readyOf } from "../shared/readiness";
import type { BrokerSpec } from "../shared/specs";
import { AUTH_SECRET, SERVERS, topicConfigName } from "./kafka-broker";
import { statusAnnotationsOf } from "./shared/channel-based";
import { checkKafkaDelivery, hasKafkaChannel, hasKafkaClass, topicSizeNote } from "./shared/kafka";

/** With this annotation, a Broker uses a topic that it neither makes nor deletes. */
export const EXTERNAL_TOPIC = "kafka.eventing.knative.dev/external.topic";

/** No topic can have this name, as it has spaces. */
const NO_TOPIC = "none until the next pulumi up";

type Settings = { kafka?: { partitions?: unknown } };

export async function inspectKafkaBroker(
  app: AppOnCluster<Settings, BrokerSpec>,
  client: ClusterClient,
): Promise<Inspection> {
  const {
    main,
    companions: [config],
    settings,
  } = app;
  const { live } = main;
  if (![main, live ?? main].some(hasKafkaClass) && !(live && hasKafkaChannel(live))) return {};
  const problems = [...checkKafkaDelivery(main.spec.delivery, "delivery", main.kind), ...checkLoginStays(config)];
  if (!live) return { problems, note: settings.kafka?.partitions ? topicSizeNote(main.kind) : undefined };

  // The controller copies the Secret's name to the status, and never removes that copy.
  const login = statusAnnotationsOf(live)[AUTH_SECRET];
  const namespace = live.spec?.config?.namespace || String(main.metadata.namespace);
  const secrets = login ? await client.listSecrets(namespace).catch(client.unlessForbidden(HELD_SECRETS_CHECK)) : [];
  const held = secrets === FORBIDDEN ? [] : heldSecrets(secrets, live.metadata.uid);
  const planned = config ? at(config.body, "data", AUTH_SECRET) : login;
  const former = held.filter(({ name }) => name !== (isUnknown(planned) ? login : planned));
  const path = config ? "kafka.authSecret" : "config";
  return {
    problems: [...problems, ...former.map((secret) => staleFinalizer(secret, path))],
    dependencies: held.map((secret) => heldSecretDependency(secret, path)),
  };
}

/** Triggers take the Secret's name from the Broker's status, so they would go on logging in with it. */
function* checkLoginStays(config: Companion | undefined): Problems {
  if (!config || !at(config.live, "data", AUTH_SECRET) || at(config.body, "data", AUTH_SECRET) !== undefined) return;
  const cause = "Kafka's controller overlooks the removal of a login, and the Broker's Triggers would go on using it";
  const fix = 'Name a Secret whose only key is protocol, with the value "PLAINTEXT".';
  yield problem("immutable-field", { path: "kafka.authSecret", cause, fix });
}

/** An edit of the ConfigMap gives the Broker no new generation, so its Ready may be that of the old servers or the old login. */
export async function unreadConfig({ client, ref, live }: ReadinessPoll<BrokerSpec>): Promise<Pending | undefined> {
  const name = topicConfigName(ref.name);
  if (!hasKafkaClass(live) || live.spec?.config?.name !== name || readyOf(live)?.status !== "True") return undefined;
  const { data = {} } = (await client.find<ConfigMap>({ ...ref, apiVersion: "v1", kind: "ConfigMap", name })) ?? {};
  const inUse = statusAnnotationsOf(live);
  const unread = [SERVERS, AUTH_SECRET].find((key) => inUse[SERVERS] && data[key] && data[key] !== inUse[key]);
  return unread ? doubtful(`Broker ${ref.name}`, `its controller has not read the new ${unread} yet`) : undefined;
}

/**
 * The controller never finishes deleting a Broker whose topic it has not made: it tries for ever to find the topic's name in
 * the status. It skips that step for an external topic.
 */
export function withoutTopic(broker: LiveApp): Labels | undefined {
  const hasTopic = statusAnnotationsOf(broker)["default.topic"] ?? broker.metadata.annotations?.[EXTERNAL_TOPIC];
  return hasKafkaClass(broker) && !hasTopic ? { [EXTERNAL_TOPIC]: NO_TOPIC } : undefined;
}

// Kafka's controller and source, which the Operator bundles, and the three data planes, which it does not.
import { heldSecretDependency, heldSecrets } from "../../catalog/kafka-secrets";
import type { Labels } from "../../core/objects";
import { problem } from "../../core/problems";
import { hasUnknown } from "../../core/unknown";
import { ENCRYPTION_PATH, servesTls } from "../model/certificates";
import { type Move, moverFor } from "../model/moves";
import { ANY_KEY, OBSERVABILITY, type StartSetting, TELEMETRY } from "../model/start-settings";
import type { Addon, DataPlaneAddon } from "./addon";
import { dataPlaneSection, KAFKA_SECTIONS } from "./kafka-config";

const BROKER_CONFIG = "kafka-broker-config";
const CHANNEL_CONFIG = "kafka-channel-config";
const SERVERS = "bootstrap.servers";
const SECRET = "auth.secret.ref.name";
const PARTITIONS = "default.topic.partitions";
const COPIES = "default.topic.replication.factor";

const TLS_FILE = "eventing-kafka-tls-networking.yaml";

const ORIGIN = {
  baseUrl: "https://github.com/knative-extensions/eventing-kafka-broker/releases/download",
  variable: "KNATIVE_STACK_KAFKA_RELEASE_URL",
  folder: "kafka/",
} as const;

/** The dispatchers and receivers are Java programs, which read all their files once. */
function readAtStart(plane: string, readers: string[]): StartSetting[] {
  return [
    { ...OBSERVABILITY, keys: TELEMETRY, readers },
    { section: `kafka-${plane}-data-plane`, keys: ANY_KEY, readers },
    { section: "kafka-config-logging", keys: ANY_KEY, readers },
  ];
}

export const kafka: Addon = {
  title: "Kafka",
  config: KAFKA_SECTIONS,
  userKinds: ["KafkaSource", "KafkaSink", "KafkaChannel"],
  brokerClasses: ["Kafka", "KafkaNamespaced"],
  heldSecrets: (secrets) => heldSecrets(secrets).map((each) => heldSecretDependency(each, "eventing.kafka.authSecret")),
  fixedNamespace: "Kafka's pod webhook selects knative-eventing by name",
  scales: /^kafka-.*-dispatcher$/,
  foreignPrograms: ["kafka-source-dispatcher"],
  ownElection: { section: "kafka-leader-election", readers: ["kafka-controller", "kafka-webhook-eventing"] },
  startSettings: readAtStart("source", ["kafka-source-dispatcher"]),

  brokerConfig: { Kafka: { name: BROKER_CONFIG }, KafkaNamespaced: { name: BROKER_CONFIG, inOwnNamespace: true } },

  render({ own: { kafka: args = {} } }) {
    const connection = { [SERVERS]: args.bootstrapServers?.join(",") || undefined, [SECRET]: args.authSecret };
    const topics = { [PARTITIONS]: args.partitions?.toString(), [COPIES]: args.replicationFactor?.toString() };
    return {
      config: { [BROKER_CONFIG]: { ...connection, ...topics } as Labels, [CHANNEL_CONFIG]: connection as Labels },
    };
  },

  *check({ own, raw, addons, localManifests }, spec) {
    const hasTlsFile = JSON.stringify([spec.additionalManifests, localManifests.map(({ entry }) => entry)]).includes(
      TLS_FILE,
    );
    const hasCertificates = localManifests.some(({ text }) => text.includes("-ingress-server-tls"));
    const hasDataPlane = addons.some((name) => name.startsWith("kafka-"));
    if (
      hasDataPlane &&
      servesTls("eventing", spec) &&
      !hasTlsFile &&
      !hasCertificates &&
      !hasUnknown(spec.additionalManifests)
    ) {
      const cause =
        "Kafka's data planes then need certificates of their own, without which nothing that they serve turns ready";
      const fix = `Add ${TLS_FILE} from the release of eventing-kafka-broker to eventing.additionalManifests.`;
      yield problem("tls-unsupported", { path: ENCRYPTION_PATH, cause, fix });
    }
    if (own.sources?.kafka !== false || raw.source?.kafka?.enabled) return;
    const cause = "eventing.kafka needs Kafka's controller, which comes with the source";
    yield problem("invalid-value", { path: "eventing.sources.kafka", cause, fix: "Remove this." });
  },

  fromSpec({ config }, target) {
    const move = moverFor(target);
    const keys = config?.[BROKER_CONFIG] ?? {};
    const inBoth = (key: string): string[][] => [BROKER_CONFIG, CHANNEL_CONFIG].map((name) => ["config", name, key]);
    const asNumber = (key: string, arg: string): Move[] =>
      move([["config", BROKER_CONFIG, key]], ["kafka", arg], keys[key] === undefined ? undefined : Number(keys[key]));
    return [
      ...move(inBoth(SERVERS), ["kafka", "bootstrapServers"], keys[SERVERS]?.split(",")),
      ...move(inBoth(SECRET), ["kafka", "authSecret"], keys[SECRET]),
      ...asNumber(PARTITIONS, "partitions"),
      ...asNumber(COPIES, "replicationFactor"),
    ];
  },
};

function dataPlane(arg: DataPlaneAddon["arg"], programs: string[], connection?: string): DataPlaneAddon {
  const workloads = programs.map((program) => `kafka-${arg}-${program}`);
  const file = `eventing-kafka-${arg}.yaml`;
  return {
    arg,
    file: { name: file, deployment: `kafka-${arg}-receiver`, arg: "eventing.kafka.release.baseUrl", origin: ORIGIN },
    title: `Kafka's ${arg}`,
    config: { [`kafka-${arg}-data-plane`]: dataPlaneSection(arg, programs.includes("dispatcher")) },
    foreignPrograms: workloads,
    unbudgeted: [`kafka-${arg}-receiver`],
    startSettings: readAtStart(arg, workloads),

    *check({ settings, own }, spec) {
      const path = `eventing.kafka.${arg}`;
      if (settings.operator?.enabled === false) {
        const cause = "its manifest cannot reach an Operator that someone else runs";
        const fix = `Set eventing.sources.kafka, and add the URL of ${file} to eventing.additionalManifests.`;
        yield problem("additional-manifest", { path, cause, fix });
      } else if (own.additionalManifests?.some((entry) => entry.endsWith(file))) {
        const cause = `eventing.additionalManifests has ${file} too, and the Operator would apply the two in turn`;
        yield problem("additional-manifest", { path, cause, fix: "Remove that entry." });
      }
      if (connection && !spec.config?.[connection]?.[SERVERS] && !hasUnknown(spec.config)) {
        const cause = "no Kafka cluster is named, so Knative looks for one at my-cluster-kafka-bootstrap.kafka:9092";
        const fix = 'Name yours, such as ["kafka.kafka:9092"].';
        yield problem("risky-value", { path: "eventing.kafka.bootstrapServers", cause, fix });
      }
    },
  };
}

export const kafkaBroker: DataPlaneAddon = {
  ...dataPlane("broker", ["dispatcher", "receiver"], BROKER_CONFIG),
  brokerClasses: kafka.brokerClasses,
};
export const kafkaChannel: DataPlaneAddon = {
  ...dataPlane("channel", ["dispatcher", "receiver"], CHANNEL_CONFIG),
  userKinds: ["KafkaChannel"],
};
export const kafkaSink: DataPlaneAddon = { ...dataPlane("sink", ["receiver"]), userKinds: ["KafkaSink"] };

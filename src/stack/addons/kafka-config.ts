// How Kafka's controller reads its ConfigMaps.
import {
  commaSeparated,
  exactly,
  featureFlag,
  matching,
  orEmpty,
  text,
  tolerated,
  whole,
  word,
} from "../../catalog/config/kinds";
import {
  Flaw,
  type Key,
  key,
  type Kind,
  notAbove,
  type Section,
  type Sections,
  UNSET,
} from "../../catalog/config/section";
import { leaderElection } from "../../catalog/config/tables/common";
import { EVERY_ENTRY, metadata, parsedTemplate, template } from "../../catalog/config/template";
import { listOf, mapOf, yaml } from "../../catalog/config/yaml";

const KEDA = "keda.autoscaling.knative.dev";
const READ: Partial<Key> = { undocumented: {} };

/** These sections are read for each Broker or Channel that names them, and the source needs neither. */
const whenUsed = (base: Kind): Kind => tolerated(base, "risky", "a Broker or a Channel that uses it then fails");

const connection = {
  "bootstrap.servers": key(
    commaSeparated(word("host:port")),
    "my-cluster-kafka-bootstrap.kafka:9092",
    "The Kafka brokers to connect to first.",
  ),
  "auth.secret.ref.name": key(
    text("the name of a Secret"),
    UNSET,
    "The Secret with the protocol and the credentials for Kafka.",
    READ,
  ),
  "auth.secret.ref.namespace": key(
    text("the name of a namespace"),
    UNSET,
    "The namespace of that Secret. Left out, it is this ConfigMap's.",
    READ,
  ),
};

const topicSettings: Section["patterns"] = [
  [/^default\.topic\.config\../, key(text(), UNSET, "A setting of each new topic, such as retention.ms.")],
];

/** The controller parses these when it starts, and runs them only for an object. */
const nameTemplate: Kind = {
  ...template("a Go template over the object's metadata, such as {{.Namespace}}-{{.Name}}", (render) => {
    const name = render(metadata("name", "namespace", EVERY_ENTRY));
    return name instanceof Flaw && name.as("risky");
  }),
  parse: parsedTemplate,
};

const autoscaled = { onlyWith: "class" };
const forSources = { ...READ, onlyWith: "autoscalingClass" };
const anyBase = matching("a whole number", /^[+-]?(0[xob])?[\da-f_]+$/i);
const properties = (about: string): Key =>
  key(text("Java properties"), UNSET, `${about} A value replaces the whole shipped file.`);

export function dataPlaneSection(plane: string, dispatches: boolean): Section {
  const clients = {
    producer: "Kafka producer",
    httpserver: "HTTP server",
    ...(dispatches && { consumer: "Kafka consumer", webclient: "HTTP client" }),
  };
  const keys = Object.entries(clients).map(([client, title]): [string, Key] => [
    `config-kafka-${plane}-${client}.properties`,
    properties(`The settings of its ${title}.`),
  ]);
  return { about: `How Kafka's ${plane} talks to Kafka and over HTTP.`, keys: Object.fromEntries(keys) };
}

export const KAFKA_SECTIONS: Sections = {
  "kafka-broker-config": {
    about: "The Kafka cluster and the topics of Kafka Brokers.",
    keys: {
      ...connection,
      "default.topic.partitions": key(
        whenUsed(whole("int32", { min: 1 })),
        "10",
        "The partitions of a Broker's topic.",
      ),
      "default.topic.replication.factor": key(
        whenUsed(whole("int32", { min: 1, max: 32767 })),
        "3",
        "The copies of a Broker's topic.",
      ),
    },
    patterns: topicSettings,
  },
  "kafka-channel-config": { about: "The Kafka cluster of KafkaChannels.", keys: connection, patterns: topicSettings },
  "kafka-features": {
    about: "Kafka's feature flags, and the names that it makes.",
    keys: {
      "dispatcher-rate-limiter": key(featureFlag, "disabled", "Whether a dispatcher limits its rate by its replicas.", {
        legacy: "dispatcher.rate-limiter",
        shipped: true,
      }),
      "dispatcher-ordered-executor-metrics": key(
        featureFlag,
        "disabled",
        "Whether ordered delivery reports metrics of its own.",
        { legacy: "dispatcher.ordered-executor-metrics", shipped: true },
      ),
      "controller-autoscaler-keda": key(featureFlag, "disabled", "Whether KEDA scales the consumers.", {
        legacy: "controller.autoscaler",
        shipped: true,
      }),
      "triggers-consumergroup-template": key(
        nameTemplate,
        "knative-trigger-{{ .Namespace }}-{{ .Name }}",
        "The consumer group of a Trigger.",
        { legacy: "triggers.consumergroup.template", shipped: true },
      ),
      "brokers-topic-template": key(
        nameTemplate,
        "knative-broker-{{ .Namespace }}-{{ .Name }}",
        "The topic of a Broker.",
        { legacy: "brokers.topic.template", shipped: true },
      ),
      "channels-topic-template": key(
        nameTemplate,
        "knative-messaging-kafka.{{ .Namespace }}.{{ .Name }}",
        "The topic of a KafkaChannel.",
        { legacy: "channels.topic.template", shipped: true },
      ),
    },
  },
  "kafka-autoscaler": {
    about: "How KEDA scales Kafka's consumers.",
    keys: {
      class: key(tolerated(exactly(KEDA, "disabled"), "ignored"), KEDA, "The autoscaler."),
      "min-scale": key(whole("int32"), "0", "The fewest consumers.", autoscaled),
      "max-scale": key(whole("int32"), "50", "The most consumers.", autoscaled),
      "polling-interval": key(whole("int32"), "10", "The seconds between two looks at the lag.", autoscaled),
      "cooldown-period": key(whole("int32"), "30", "The seconds without events before the consumers go.", autoscaled),
      "lag-threshold": key(whole("int32"), "100", "The waiting messages for which one consumer is added.", autoscaled),
    },
    rules: [notAbove("min-scale", "max-scale", "risky")],
  },
  "kafka-source-defaults": {
    about: "The annotations for KEDA that a KafkaSource gets.",
    keys: {
      autoscalingClass: key(orEmpty(exactly(KEDA)), "", "The autoscaler. Left empty, none is set.", READ),
      minScale: key(anyBase, "1", "The fewest consumers.", forSources),
      maxScale: key(anyBase, "1", "The most consumers.", forSources),
      pollingInterval: key(anyBase, "30", "The seconds between two looks at the lag.", forSources),
      cooldownPeriod: key(anyBase, "300", "The seconds without events before the consumers go.", forSources),
      kafkaLagThreshold: key(anyBase, "10", "The waiting messages for which one consumer is added.", forSources),
    },
  },
  "kafka-leader-election": leaderElection("15s", "10s", "2s"),
  "kafka-config-logging": {
    about: "What Kafka's dispatchers and receivers log.",
    keys: {
      "config.xml": key(
        tolerated(matching("Logback's XML", /^\s*</), "ignored"),
        UNSET,
        "The whole configuration of Logback.",
      ),
    },
  },
  "kafka-source-data-plane": {
    about: "The Kafka and HTTP clients of the source's dispatcher.",
    keys: {
      "config-kafka-source-consumer.properties": properties("The settings of its Kafka consumer."),
      "config-kafka-source-producer.properties": properties("The settings of its Kafka producer."),
      "config-kafka-source-webclient.properties": properties("The settings of its HTTP client."),
    },
  },
  "namespaced-broker-resources": {
    about: "More objects for each namespace that has a Broker of the class KafkaNamespaced.",
    keys: {
      resources: key(
        text("a list of Kubernetes objects, in which {{.Namespace}} is filled in"),
        "[]",
        "Those objects.",
      ),
    },
  },
  ...Object.fromEntries(
    ["scheduler", "descheduler"].map((name): [string, Section] => {
      const policies = (about: string): Key => key(yaml("a list of policies", listOf(mapOf("any"))), UNSET, about);
      const keys = {
        predicates: policies("Which pods are left out."),
        priorities: policies("How the others are ranked."),
      };
      return [`kafka-${name}`, { about: `The ${name} of consumers, up to 1.15.`, keys }];
    }),
  ),
};

// Needs a Kafka cluster that takes SASL over TLS.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { KnativeStack } from "knative-stack";

const config = new pulumi.Config();
const authSecret = "kafka-credentials";

const knative = new KnativeStack("knative", {
  version: "1.23",
  eventing: {
    kafka: {
      broker: true,
      channel: true,
      sink: true,
      bootstrapServers: config.require("kafkaServers").split(","),
      authSecret,
      partitions: 12,
      replicationFactor: 3,
    },
    defaultBrokerClass: "Kafka",
    // A Channel that names no kind is a KafkaChannel too.
    config: {
      "default-ch-webhook": {
        "default-ch-config": {
          clusterDefault: {
            apiVersion: "messaging.knative.dev/v1beta1",
            kind: "KafkaChannel",
            spec: { numPartitions: 12, replicationFactor: 3 },
          },
        },
      },
    },
  },
});

// The component names this Secret as plain text, because the Secret needs the component's namespace.
new k8s.core.v1.Secret(authSecret, {
  metadata: { name: authSecret, namespace: knative.eventingNamespace },
  stringData: {
    protocol: "SASL_SSL",
    "sasl.mechanism": "SCRAM-SHA-512",
    user: config.require("kafkaUser"),
    password: config.requireSecret("kafkaPassword"),
  },
});

// Needs a Kafka cluster, and cert-manager. If this program installs cert-manager, make the issuer depend on it.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { KnativeStack } from "knative-stack";

const config = new pulumi.Config();
const domain = config.require("domain");

// Without clusterIdentifier, a rotated CA or a new endpoint replaces the provider and everything on it.
const provider = new k8s.Provider("cluster", {
  kubeconfig: config.requireSecret("kubeconfig"),
  clusterIdentifier: "production",
});

const issuer = new k8s.apiextensions.CustomResource(
  "letsencrypt",
  {
    apiVersion: "cert-manager.io/v1",
    kind: "ClusterIssuer",
    metadata: { name: "letsencrypt" },
    spec: {
      acme: {
        server: "https://acme-v02.api.letsencrypt.org/directory",
        privateKeySecretRef: { name: "letsencrypt-account" },
        // Knative routes the challenges itself.
        solvers: [{ http01: { ingress: { class: "kourier.ingress.networking.knative.dev" } } }],
      },
    },
  },
  { provider },
);

// Above your apps, so that a full node evicts those before it evicts what routes to them.
const priority = new k8s.scheduling.v1.PriorityClass(
  "knative",
  { metadata: { name: "knative" }, value: 1_000_000 },
  { provider },
);

const knative = new KnativeStack(
  "knative",
  {
    version: "1.23",
    replicas: 2,
    podSecurity: "restricted",
    scheduling: {
      priorityClassName: priority.metadata.name,
      topologySpreadConstraints: [
        { maxSkew: 1, topologyKey: "topology.kubernetes.io/zone", whenUnsatisfiable: "ScheduleAnyway" },
      ],
    },
    serving: {
      domain,
      tls: { external: { issuer: issuer.metadata.name, redirectHttp: true } },
      // Your apps then see each client's own address.
      kourier: { externalTrafficPolicy: "Local" },
      workloads: { activator: { replicas: 3, maxReplicas: 30 } },
    },
    eventing: {
      kafka: { broker: true, bootstrapServers: config.require("kafkaServers").split(",") },
      defaultBrokerClass: "Kafka",
    },
  },
  { provider, protect: true, dependsOn: [issuer, priority] },
);

// Hand this to your DNS provider's record resource. A load balancer has an IP address or a host name.
export const dnsRecord = pulumi
  .all([knative.ingressIp, knative.ingressHostname])
  .apply(([ip, hostname]) => ({ name: `*.${domain}`, type: ip ? "A" : "CNAME", value: ip ?? hostname }));

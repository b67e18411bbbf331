import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { PLAN_CHECKS } from "../../src/core/checks";
import { isError } from "../../src/core/judge";
import { formatProblems } from "../../src/core/problems";
import { UNKNOWN } from "../../src/core/unknown";
import { plan } from "../../src/stack/plan";
import { anyArgs, replaced } from "../arbitrary-args";
import { lines, NEXT_MINOR, pinned } from "./support";

const FILES = {
  "short.yaml": "{ apiVersion: v1, kind: ConfigMap, metadata: { name: tiny } }",
  "old.yaml": "{ apiVersion: v1, kind: Service, metadata: { name: s, labels: { app.kubernetes.io/version: 1.19.0 } } }",
  "broken.yaml": "kind: a\n  b: c\n",
  "pair.yaml":
    "{ apiVersion: apps/v1, kind: Deployment, metadata: { name: pair }, spec: { template: { spec: { containers: [{ name: a }, { name: b }] } } } }",
};
const readFile = (path) => (FILES[path] ? { text: FILES[path] } : { error: "does not exist" });
const problemsOf = (args) => lines(plan(pinned(args), { readFile }).problems);

const serving = (settings) => ({ serving: settings });
const eventing = (settings) => ({ eventing: settings });
const activator = (settings) => serving({ workloads: { activator: settings } });

/** Each mistake gives exactly one problem, whose message starts like this. */
// prettier-ignore
const MISTAKES: [args: object, message: string][] = [
  [{ servng: {} }, 'error servng: there is no such arg. [unknown-arg] Did you mean "serving"?'],
  [serving({ deployments: [] }), 'error serving.deployments: there is no such arg. [unknown-arg] Use "workloads".'],
  [{ version: 1.2 }, 'error version: the version arrived as the number 1.2. [invalid-value] Quote it, as in "1.20": unquoted, 1.20 is 1.2.'],
  [{ version: "1.2" }, 'error version: the version arrived as the number 1.2. [invalid-value] Quote it, as in "1.20"'],
  [{ version: "latest" }, 'error version: "latest" is not valid here. [invalid-value] Use a version such as "1.23" or "1.23.0".'],
  [{ version: UNKNOWN }, "error version: this cannot be an Output or a promise. [invalid-value]"],
  [serving({ namespace: UNKNOWN }), "error serving.namespace: this cannot be an Output or a promise. [invalid-value]"],
  [{ operator: { release: { file: UNKNOWN } } }, "error operator.release.file: this cannot be an Output or a promise."],
  [serving({ ingress: UNKNOWN }), "error serving.ingress: this cannot be an Output or a promise. [invalid-value]"],
  [serving({ ingress: "istioo", istio: { namespace: "mesh" } }), 'error serving.ingress: "istioo" is not one of the choices. [invalid-value] Did you mean "istio"?'],
  [{ replicas: 1.5 }, "error replicas: 1.5 is not valid here. [invalid-value] Use a whole number of 1 or more."],
  [serving({ namespace: "My_Apps" }), 'error serving.namespace: "My_Apps" is not valid here. [invalid-value]'],
  [serving({ domain: "https://apps.example.com" }), 'error serving.domain: "https://apps.example.com" is not valid here. [invalid-value] Use a lower-case domain'],
  [serving({ labels: { "a b": "c" } }), 'error serving.labels["a b"]: the key is not valid. [invalid-value]'],
  [{ registry: { mirror: "https://user:pass@registry.corp" } }, "error registry.mirror: this value is not valid here. [invalid-value]"],
  [{ registry: { dockerConfigJson: "~/.docker/config.json" } }, "error registry.dockerConfigJson: this is not JSON with an auths object. [invalid-value]"],
  [{ skipChecks: ["kubernetes-versoin"] }, 'error skipChecks[0]: "kubernetes-versoin" is not the id of a check. [invalid-value] Did you mean "kubernetes-version"?'],
  [serving({ spec: { highAvailability: {} } }), `error serving.spec.highAvailability: this Operator's CRD has no such field. [unknown-field] Did you mean "high-availability"?`],
  [serving({ spec: { ingress: [{ kourier: {} }] } }), "error serving.spec.ingress: the value has the wrong type. [invalid-value] Use an object."],
  [serving({ spec: { workloads: [{ replicas: 1 }] } }), "error serving.spec.workloads[0].name: this field is required. [invalid-value]"],
  [serving({ spec: { version: "1.22" } }), "error serving.spec.version: the version decides what is checked"],
  [activator({ tolerations: [{ kye: "a" }] }), `error serving.workloads.activator.tolerations[0].kye: this Operator's CRD has no such field. [unknown-field] Did you mean "key"?`],
  [{ version: "1.21", ...activator({ resources: { limits: { "ephemeral-storage": "1Gi" } } }) }, "error serving.workloads.activator.resources.limits.ephemeral-storage: this Operator's CRD has no such field"],
  [serving({ workloads: { activater: {} } }), 'error serving.workloads.activater: Serving 1.23 has no workload "activater". [unknown-workload] Did you mean "activator"?'],
  [serving({ spec: { deployments: [{ name: "contoller" }] } }), 'error serving.spec.workloads.contoller: Serving 1.23 has no workload "contoller". [unknown-workload] Did you mean "controller"?'],
  [{ version: "1.19", ...eventing({ workloads: { "request-reply": {} } }) }, 'error eventing.workloads.request-reply: Eventing 1.19 has no workload "request-reply"'],
  [{ operator: { workloads: { webhook: {} } } }, 'error operator.workloads.webhook: the Operator has no workload "webhook". [unknown-workload] Did you mean "operator-webhook"?'],
  [activator({ containers: { activater: {} } }), 'error serving.workloads.activator.containers.activater: activator has no container "activater". [unknown-container] Did you mean "activator"?'],
  [serving({ additionalManifests: ["pair.yaml"], workloads: { pair: { image: "x" } } }), "error serving.workloads.pair: this workload has several containers. [unknown-container]"],
  [serving({ services: { kourrier: {} } }), 'error serving.services.kourrier: Serving 1.23 has no Service "kourrier". [unknown-service] Did you mean "kourier"?'],
  [serving({ serviceAccounts: { controler: {} } }), 'error serving.serviceAccounts.controler: Serving 1.23 has no ServiceAccount "controler". [unknown-service-account]'],
  [serving({ disruptionBudgets: { activator: { maxUnavailable: 1 } } }), 'error serving.disruptionBudgets.activator: Serving 1.23 has no disruption budget "activator". [unknown-budget] Did you mean "activator-pdb"?'],
  [serving({ config: { "config-autoscalar": { a: 1 } } }), 'error serving.config.config-autoscalar: Serving 1.23 has no config section "autoscalar". [unknown-config-section] Did you mean "autoscaler"?'],
  [serving({ spec: { registry: { override: { queue: "x" } } } }), 'error serving.spec.registry.override.queue: Serving 1.23 has no container or image variable "queue". [unknown-image-key] Did you mean "queue-proxy"?'],
  [serving({ config: { istio: { a: "b" } } }), 'error serving.config.istio: this config section belongs to istio, which is off. [not-enabled] Remove it, or set serving.ingress to "istio".'],
  [eventing({ workloads: { "kafka-controller": {} } }), "error eventing.workloads.kafka-controller: this workload belongs to kafka, which is off. [not-enabled] Remove it, or set eventing.sources.kafka to true."],
  [serving({ ingress: "contour", kourier: { serviceType: "NodePort" } }), "error serving.kourier: kourier is off, so this has no effect. [not-enabled]"],
  [serving({ spec: { ingress: { istio: { "knative-local-gateway": { selector: { a: "b" } } } } } }), "error serving.spec.ingress.istio: istio is off, so this has no effect. [not-enabled]"],
  [serving({ version: "1.19" }), "error serving.version: Operator 1.23.0 does not bundle Serving 1.19. [version-not-bundled] It bundles 1.20.0, 1.20.1, 1.20.2, 1.20.3, 1.21.0,"],
  [{ operator: { version: "1.21.0" }, ...serving({ version: "1.20.3" }) }, "error serving.version: Operator 1.21.0 does not bundle Serving 1.20.3"],
  [{ version: "1.21", ...serving({ ingress: "gateway-api" }) }, "error serving.ingress: this Operator does not bundle gateway-api for Serving 1.21. [version-not-bundled]"],
  [{ version: "1.12" }, "error version: Operator 1.12 is not supported. [version-not-bundled] Use 1.16 to "],
  [serving({ config: { network: { "ingress-class": "istio.ingress.networking.knative.dev" } } }), 'error serving.config.network.ingress-class: no enabled ingress answers to the class "istio.ingress.networking.knative.dev"'],
  [serving({ spec: { ingress: { kourier: { enabled: false } } } }), 'error serving.ingressClass: no enabled ingress answers to the class "kourier.'],
  [serving({ ingress: "external" }), "error serving.ingressClass: an external ingress needs its class. [ingress-class]"],
  [eventing({ namespace: "knative-serving" }), `error eventing.namespace: serving.namespace is "knative-serving" too, and the two would overwrite each other's ConfigMaps. [shared-namespace]`],
  [{ operator: { namespace: "knative-serving" } }, 'error serving.namespace: operator.namespace is "knative-serving" too'],
  [activator({ resources: { limits: { memory: "1GB" } } }), 'error serving.workloads.activator.resources.limits.memory: "1GB" is not a quantity. [invalid-quantity] Write it like "256Mi" or "1Gi".'],
  [activator({ resources: { limits: { memroy: "1Gi" } } }), 'error serving.workloads.activator.resources.limits.memroy: there is no such resource. [invalid-value] Did you mean "memory"?'],
  [activator({ resources: { requests: { cpu: 2 }, limits: { cpu: "1500m" } } }), "error serving.workloads.activator.resources.requests.cpu: the cpu request 2 is above the limit 1500m. [request-above-limit]"],
  [activator({ resources: { requests: { memory: "1G" } } }), "error serving.workloads.activator.resources.requests.memory: the memory request 1G is above the shipped limit 600Mi."],
  [activator({ resources: { limits: { memory: "512m" } } }), "error serving.workloads.activator.resources.limits.memory: the shipped memory request 60Mi is above the limit 512m."],
  [activator({ labels: { app: "mine" } }), 'error serving.workloads.activator.labels.app: activator selects its pods by this label, so Kubernetes refuses another value than "activator". [selector-label]'],
  [activator({ readinessProbe: { initialDelaySeconds: 0 } }), "error serving.workloads.activator.readinessProbe: with no timing above zero the Operator deletes the probe. [probe-override]"],
  [{ operator: { workloads: { "knative-operator": { livenessProbe: { periodSeconds: 5 } } } } }, "error operator.workloads.knative-operator.livenessProbe: the container has no livenessProbe to change."],
  [activator({ env: [{ name: "A", value: "b", valueFrom: { fieldRef: { fieldPath: "c" } } }] }), 'error serving.workloads.activator.env: "A" has both value and valueFrom.'],
  [serving({ disruptionBudgets: { "webhook-pdb": { minAvailable: 1, maxUnavailable: 1 } } }), "error serving.disruptionBudgets.webhook-pdb: this needs exactly one of minAvailable and maxUnavailable."],
  [serving({ kourier: { httpNodePort: 31080 } }), "error serving.kourier.httpNodePort: this needs a NodePort Service, and Kourier's is a LoadBalancer. [kourier-service]"],
  [serving({ kourier: { serviceType: "ClusterIP", loadBalancerIp: "127.0.0.9" } }), "error serving.kourier.loadBalancerIp: this needs a LoadBalancer Service, and Kourier's is a ClusterIP."],
  [serving({ spec: { ingress: { kourier: { "service-type": "ExternalName" } } } }), 'error serving.spec.ingress.kourier.service-type: the Operator does not support "ExternalName".'],
  [serving({ config: { gc: { _example: "a" } } }), "error serving.config.gc._example: Knative reads nothing under _example, and its webhook refuses a change to it. [config-example]"],
  [serving({ config: { gc: { "retain-since-create-time": 30 } } }), 'error serving.config.gc.retain-since-create-time: Serving 1.23 cannot use "30": a duration needs a unit. [config-value] For seconds, write "30s".'],
  [serving({ kourier: { loadBalancerIp: "999.999.1.1" } }), 'error serving.kourier.loadBalancerIp: "999.999.1.1" is not an IP address. [invalid-value]'],
  [{ scheduling: { tolerations: [{ key: "a", effect: "NoShedule" }] } }, 'error scheduling.tolerations[0].effect: "NoShedule" is not one of the choices, so Kubernetes refuses the pods. [invalid-value] Did you mean "NoSchedule"?'],
  [{ operator: { workloads: { "operator-webhook": { topologySpreadConstraints: [{ maxSkew: 1, topologyKey: "a", whenUnsatisfiable: "Never" }] } } } }, 'error operator.workloads.operator-webhook.topologySpreadConstraints[0].whenUnsatisfiable: "Never" is not one of the choices'],
  [serving({ spec: { workloads: [{ name: "webhook", affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: "a", labelSelector: { matchExpressions: [{ key: "a", operator: "Gt" }] } }] } } }] } }), 'error serving.spec.workloads[0].affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelSelector.matchExpressions[0].operator: "Gt" is not one of the choices'],
  [serving({ config: { gc: {}, "config-gc": {} } }), 'error serving.config.gc: this section is also set as "config-gc", and the Operator would drop this one whole. [config-spelling]'],
  [serving({ domainTemplate: "a.test", config: { network: { "domain-template": "b.test" } } }), "error serving.config.network.domain-template: a typed arg sets this key to another value."],
  [serving({ ingress: "istio", istio: { namespace: "mesh" }, config: { istio: { "local-gateways": [] } } }), "error serving.config.istio: Istio's gateways are given both as lists and by serving.istio"],
  [serving({ spec: { manifests: [{ URL: "https://example.test/a.yaml" }] } }), "error serving.spec.manifests: this replaces the whole of the bundled Knative. [custom-manifests]"],
  [eventing({ config: { "br-defaults": { "default-br-config": { namespaceDefaults: { a: {} } } } } }), "error eventing.config.br-defaults.default-br-config: without a clusterDefault this crashes the Operator. [operator-crash]"],
  [serving({ additionalManifests: ["short.yaml"] }), 'error serving.additionalManifests[0]: the ConfigMap "tiny" has a name of under 7 characters, which crashes the Operator. [operator-crash]'],
  [serving({ additionalManifests: ["old.yaml"] }), 'error serving.additionalManifests[0]: Service "s" is labelled as version "1.19.0", which the Operator refuses under 1.23. [additional-manifest]'],
  [serving({ additionalManifests: ["broken.yaml"] }), 'error serving.additionalManifests[0]: "broken.yaml" is not valid YAML at line 2'],
  [serving({ additionalManifests: ["absent.yaml"] }), 'error serving.additionalManifests[0]: "absent.yaml" does not exist.'],
  [serving({ additionalManifests: ["https://example.test/a,b"] }), "error serving.additionalManifests[0]: the Operator splits a URL at a comma."],
  [{ operator: { enabled: false }, ...serving({ additionalManifests: ["pair.yaml"] }) }, "error serving.additionalManifests[0]: a local file cannot reach an Operator that someone else runs."],
  [eventing({ spec: { sinkBindingSelectionMode: "include" } }), 'error eventing.spec.sinkBindingSelectionMode: "include" would act as "exclusion".'],
  [serving({ ingress: "istio", tls: { systemInternal: {} } }), 'error serving.tls.systemInternal: the ingress "istio" does not support this. [tls-unsupported]'],
  [serving({ ingress: "gateway-api", tls: { external: { secret: "a" } } }), 'error serving.tls.external.secret: the ingress "gateway-api" does not support this.'],
  [serving({ tls: { external: { redirectHttp: true } } }), "error serving.tls.external: this needs exactly one of issuer and secret."],
  [serving({ tls: { external: { secret: "a", wildcardNamespaceSelector: {} } } }), "error serving.tls.external.wildcardNamespaceSelector: wildcard certificates come from an issuer."],
  [{ operator: { version: "1.16" }, ...serving({ version: "1.14", tls: { clusterLocal: {} } }) }, "error serving.tls: Serving 1.14.2 needs net-certmanager for this"],
  [eventing({ namespace: "events", sources: { kafka: true } }), "error eventing.sources.kafka: Kafka's pod webhook selects knative-eventing by name, so it cannot work in events. [fixed-namespace]"],
  [eventing({ namespace: "events", config: { features: { "transport-encryption": "permissive" } } }), "error eventing.config.features.transport-encryption: its certificates are for names in knative-eventing"],
  [{ version: "1.23.1", skipChecks: ["beyond-catalog"], ...serving({ workloads: { activater: {} } }) }, "error serving.workloads.activater: "],
  [serving({ registryCa: {} }), "error serving.registryCa: this needs exactly one of configMap and secret."],
  [{ version: NEXT_MINOR, skipChecks: ["beyond-catalog"], registry: { mirror: "m.test" }, eventing: { enabled: false } }, `error registry: the catalog lacks the images of this release of Serving ${NEXT_MINOR}, so only some would be mirrored. [mirror-incomplete]`],
  [serving({ config: { domain: { "a.test": "x".repeat(300_000) } } }), "error serving.config.domain: this section takes 293 KiB, and the Operator can apply 256 KiB to one ConfigMap. [too-large]"],
  [activator({ annotations: { a: "x".repeat(300_000) } }), "error serving.workloads.activator.annotations: this takes 293 KiB, and Kubernetes stores 256 KiB of it."],
  [activator({ env: [{ name: "A", value: "x".repeat(1_100_000) }] }), "error serving: this takes 1075 KiB, and Kubernetes stores 1024 KiB of it."],

  [{ version: NEXT_MINOR, ...serving({ workloads: { "brand-new": { replicas: 2 } } }) }, `warning version: Operator ${NEXT_MINOR}.0 is newer than this package's catalog, so names and versions are not checked. [beyond-catalog]`],
  [{ version: "1.23.1", registry: { mirror: "m.test" } }, "warning version: Operator 1.23.1 is newer than this package's catalog, so it is checked as 1.23.0 is. [beyond-catalog]"],
  [serving({ config: { autoscaler: { "enable-scale-to-zeroo": false } } }), 'warning serving.config.autoscaler.enable-scale-to-zeroo: Serving 1.23 documents no such key in config-autoscaler. [unknown-config-key] Did you mean "enable-scale-to-zero"?'],
  [serving({ config: { tracing: { "zipkin-endpoint": "a" } } }), "warning serving.config.tracing.zipkin-endpoint: this key was retired from config-tracing after 1.18."],
  [serving({ config: { features: { "multi-container": "off" } } }), 'warning serving.config.features.multi-container: Serving 1.23 ignores "off". [ignored-value] Use "enabled", "allowed" or "disabled".'],
  [{ version: "1.19", ...serving({ ingress: "istio", config: { istio: { "local-gateways": [{ name: "knative-local-gateway", namespace: "mesh", service: "a.mesh" }] } } }) }, 'warning serving.config.istio.local-gateways: Operators before 1.21 ignore the namespace "mesh" here, and put the Service knative-local-gateway into istio-system. [ignored-value] If Istio runs elsewhere, set serving.istio.namespace'],
  [serving({ config: { deployment: { "queue-sidecar-cpu-limit": "10m" } } }), 'warning serving.config.deployment.queue-sidecar-cpu-limit: queue-sidecar-cpu-request must not be above queue-sidecar-cpu-limit, and here queue-sidecar-cpu-request is 25m by default and queue-sidecar-cpu-limit is "10m". [risky-value]'],
  [eventing({ defaultBrokerClass: "Kafka" }), 'warning eventing.defaultBrokerClass: nothing that this stack installs answers to the class "Kafka", so such Brokers would never be ready. [broker-class] Set eventing.kafka.broker to true.'],
  [eventing({ additionalManifests: ["https://example.test/a"], config: { "br-defaults": { "default-br-config": { clusterDefault: { brokerClass: "kafka" } } } } }), 'warning eventing.config.br-defaults.default-br-config: nothing that this stack installs answers to the class "kafka", so such Brokers would never be ready. [broker-class] Did you mean "Kafka"?'],
  [eventing({ defaultBrokerClass: "Kafka", config: { "br-defaults": { "default-br-config": { clusterDefault: { brokerClass: "MTChannelBasedBroker" } } } } }), "warning eventing.defaultBrokerClass: the Operator ignores this, because default-br-config names a brokerClass. [ignored-value]"],
  [serving({ spec: { resources: [{ container: "net-kourier-controller", limits: { memory: "1Gi" } }] } }), 'warning serving.spec.resources[0].container: no container is called "net-kourier-controller". [unmatched-container] That is the name of a Deployment: set serving.workloads.net-kourier-controller.resources.'],
  [{ operator: { workloads: { "operator-webhook": { hostNetwork: true } } }, ...serving({ workloads: { webhook: { hostNetwork: true }, "3scale-kourier-gateway": { hostNetwork: false } } }) }, "warning serving.workloads.webhook.hostNetwork: webhook binds the same ports as operator-webhook (9090, 8008 and 8443), so they cannot share a node. [host-port]"],
  [serving({ kourier: { serviceType: "NodePort", httpNodePort: 80, httpsNodePort: 32767 } }), "warning serving.kourier.httpNodePort: 80 is outside the node ports that a cluster has by default, 30000 to 32767. [node-port]"],
  [activator({ replicas: 3 }), "warning serving.workloads.activator.replicas: activator has an autoscaler, so this only raises its minimum, and its maximum by as much. [autoscaled-replicas]"],
  [activator({ replicas: 0 }), "warning serving.workloads.activator.replicas: activator has an autoscaler, whose minimum of 1 cannot be lowered."],
  [{ replicas: 3, ...serving({ disruptionBudgets: { "webhook-pdb": { minAvailable: "80%" } } }) }, "warning serving.disruptionBudgets.webhook-pdb: with 3 of webhook running this lets no pod be evicted, which blocks node drains. [budget-blocks-drain]"],
  [eventing({ sources: { rabbitmq: true } }), "warning eventing.sources.rabbitmq: this source ships a second copy of Eventing's config-logging, so the Operator reconciles without end. [endless-reconcile]"],
  [serving({ spec: { security: { securityGuard: { enabled: true } } } }), "warning serving.spec.security: the guard ships a second config-deployment"],
  [serving({ spec: { workloads: [{ name: "webhook", version: "1" }] } }), "warning serving.spec.workloads.webhook.version: the Operator never reads this field. [no-effect]"],
  [{ registry: { mirror: "m.test" }, ...serving({ additionalManifests: ["https://example.test/a"] }) }, "warning serving.additionalManifests[0]: the images in this manifest are not mirrored. [unmirrored-manifest]"],
  [eventing({ additionalManifests: ["https://example.test/a"], workloads: { "kafka-broker-receiver": {} } }), 'warning eventing.workloads.kafka-broker-receiver: Eventing 1.23 has no workload "kafka-broker-receiver".'],
  [{ operator: { enabled: false }, ...serving({ config: { openshift: { a: "b" } } }) }, 'warning serving.config.openshift: Serving has no config section "openshift".'],
  [eventing({ kafka: { sink: true }, workloads: { "kafka-broker-receiver": {} } }), "error eventing.workloads.kafka-broker-receiver: this workload belongs to kafka-broker, which is off. [not-enabled] Remove it, or set eventing.kafka.broker to true."],
  [eventing({ kafka: { sink: true }, workloads: { "kafka-sink-reciever": {} } }), 'error eventing.workloads.kafka-sink-reciever: Eventing 1.23 has no workload "kafka-sink-reciever". [unknown-workload] Did you mean "kafka-sink-receiver"?'],
  [eventing({ kafka: { broker: true } }), "warning eventing.kafka.bootstrapServers: no Kafka cluster is named"],
  [eventing({ kafka: { sink: true, bootstrapServers: ["SASL_SSL://kafka:9092"] } }), 'error eventing.kafka.bootstrapServers[0]: "SASL_SSL://kafka:9092" is not valid here. [invalid-value] Use a host and a port'],
  [eventing({ kafka: { sink: true, bootstrapServers: "kafka:9092, kafka" } }), 'error eventing.kafka.bootstrapServers[1]: "kafka" is not valid here.'],
  [eventing({ kafka: { sink: true, bootstrapServers: ["kafka:9092,kafka"] } }), 'error eventing.kafka.bootstrapServers[1]: "kafka" is not valid here.'],
  [eventing({ kafka: {}, sources: { kafka: false }, config: { "kafka-broker-config": { "bootstrap.servers": "k:1" }, "kafka-channel-config": { "bootstrap.servers": "k:1" } } }), "error eventing.sources.kafka: eventing.kafka needs Kafka's controller"],
  [eventing({ kafka: { sink: true }, additionalManifests: ["https://example.test/eventing-kafka-sink.yaml"] }), "error eventing.kafka.sink: eventing.additionalManifests has eventing-kafka-sink.yaml too"],
  [{ operator: { enabled: false }, ...eventing({ kafka: { sink: true } }) }, "error eventing.kafka.sink: its manifest cannot reach an Operator that someone else runs."],
  [{ replicas: 2, scheduling: { nodeSelector: { a: "b" } }, ...eventing({ additionalManifests: ["https://example.test/eventing-kafka-sink.yaml"] }) }, "warning eventing.additionalManifests[0]: what is behind this URL cannot be seen, so scheduling does not reach its workloads and replicas does not reach its StatefulSets. [unreached-manifest] Set eventing.kafka.sink in its place."],
  [serving({ workloads: { controller: { maxReplicas: 3 } } }), "error serving.workloads.controller.maxReplicas: controller has no autoscaler."],
  [{ replicas: 4, ...activator({ maxReplicas: 3 }) }, "error serving.workloads.activator.maxReplicas: 3 is below the 4 replicas that activator has at least."],
  [{ operator: { enabled: false }, ...activator({ maxReplicas: 3 }) }, "error serving.workloads.activator.maxReplicas: this needs a manifest of ours"],
  [activator({ securityContext: { readOnlyRootFilesystem: false } }), "error serving.workloads.activator.securityContext.readOnlyRootFilesystem: Knative ships this as true, and the Operator would put that back. [shipped-field]"],
  [activator({ securityContext: { runAsUsr: 1 } }), 'error serving.workloads.activator.securityContext.runAsUsr: there is no such arg. [unknown-arg] Did you mean "runAsUser"?'],
  [serving({ workloads: { "cleanup-serving-": { priorityClassName: "high" } } }), "error serving.workloads.cleanup-serving-.priorityClassName: the Operator has no field for this, and a Job cannot be changed"],
  [{ podSecurity: "restricted", ...activator({ hostNetwork: true, securityContext: { runAsUser: 0 } }) }, "error podSecurity: restricted Pod Security would refuse the pods of activator, for their runAsUser and hostNetwork. [pod-security]"],
  [{ podSecurity: "restrictd" }, 'error podSecurity: "restrictd" is not one of the choices. [invalid-value] Did you mean "restricted"?'],
  [serving({ kourier: { serviceType: "ClusterIP", externalTrafficPolicy: "Local" } }), "error serving.kourier.externalTrafficPolicy: this needs a LoadBalancer Service, and Kourier's is a ClusterIP."],
  [serving({ kourier: { serviceType: "NodePort", externalTrafficPolicy: "Local", loadBalancerSourceRanges: ["203.0.113.0/24"] } }), "error serving.kourier.loadBalancerSourceRanges: this needs a LoadBalancer Service"],
  [serving({ kourier: { loadBalancerSourceRanges: ["2001:db8::/32", "203.0.113.7"] } }), 'error serving.kourier.loadBalancerSourceRanges[1]: "203.0.113.7" is not valid here. [invalid-value] Use a network'],
  [serving({ ingress: "gateway-api", gatewayApi: { localGateway: { name: "a", namespace: "b" } } }), "error serving.gatewayApi.localGateway.className: Knative needs the name, the namespace and the class of a Gateway."],
  [serving({ gatewayApi: { localGateway: { name: "a" } } }), "error serving.gatewayApi: gateway-api is off, so this has no effect. [not-enabled]"],
  [eventing({ kafka: { broker: true, bootstrapServers: ["a:1"] }, defaultBrokerClass: "KafkaNamespaced" }), "error eventing.defaultBrokerClass: a Broker of this class needs the ConfigMap kafka-broker-config in its own namespace"],
  [eventing({ kafka: { sink: true }, config: { features: { "transport-encryption": "strict" } } }), "error eventing.config.features.transport-encryption: Kafka's data planes then need certificates of their own"],
  [serving({ tls: { clusterLocal: {} }, config: { kourier: { "enable-proxy-protocol": true } } }), "error serving.config.kourier.enable-proxy-protocol: with cluster-local TLS, Kourier then turns no new Service ready"],
  [serving({ config: { kourier: { "service-access-log-template": "%RESPONSE_COD%" } } }), "error serving.config.kourier.service-access-log-template: "],
  [serving({ config: { kourier: { "cipher-suites": "TLS_AES_128_GCM_SHA256" } } }), "error serving.config.kourier.cipher-suites: "],
  [serving({ ingress: "gateway-api", tls: { external: { issuer: "a", redirectHttp: true } } }), "error serving.tls.external.redirectHttp: Knative's ingress for the Gateway API makes no redirect"],
  [serving({ ingress: "gateway-api", config: { network: { "http-protocol": "Redirected" } } }), "error serving.config.network.http-protocol: Knative's ingress for the Gateway API makes no redirect"],
  [serving({ spec: { registry: { override: { "queue-proxy": "a.test/queue" } } } }), 'warning serving.spec.registry.override.queue-proxy: this does not change the image of the sidecar that pods pull. [ignored-value] Set serving.config.deployment["queue-sidecar-image"]'],
];

it.each([
  [{ serving: { version: "1.23.7" } }, "1.23.7"],
  [{ version: "1.22", eventing: { version: "1.22.9" } }, "1.22.9"],
  [{ serving: { version: "1.22.9" } }, expect.stringMatching(/^1\.23\.[1-9]/)],
])("takes a patch that is newer than the catalog, with a newer Operator: %j", (args, operator) => {
  const planned = plan(pinned(args));

  expect([planned.operator?.version, ...planned.problems.map(({ id }) => id)]).toEqual([operator, "beyond-catalog"]);
  expect(planned.parts.map(({ spec }) => spec.version)).toContain((args.serving ?? args.eventing).version);
});

describe("a mistake", () => {
  it.each(MISTAKES.map(([args, message]) => ({ args, message })))("$message", ({ args, message }) => {
    expect(problemsOf(args).map((line) => line.slice(0, message.length))).toEqual([message]);
  });

  it("is in this table for every check", () => {
    const seen = MISTAKES.flatMap(([args]) => plan(pinned(args), { readFile }).problems.map(({ id }) => id));
    expect(Object.keys(PLAN_CHECKS).filter((id) => !seen.includes(id as never))).toEqual([]);
  });

  it("is waived by its id, whatever the check", () => {
    for (const [args] of MISTAKES) {
      const [{ id }] = plan(pinned(args), { readFile }).problems;
      expect(plan(pinned(args), { readFile, skipChecks: [id] }).problems).toEqual([]);
    }
  });

  it("is waived for one name by id:subject, or by id:path", () => {
    const args = {
      ...serving({ workloads: { a1: {}, a2: {}, a3: {} } }),
      skipChecks: ["unknown-workload:a1", "unknown-workload:serving.workloads.a2"],
    };
    expect(plan(args).problems.map(({ path }) => path)).toEqual(["serving.workloads.a3"]);
  });

  it("comes in one error with the others, of shape and of meaning", () => {
    const { problems } = plan({
      replicas: "two",
      serving: { ingress: "kourrier", workloads: { activater: {} } },
      eventing: { config: { featurs: {} } },
    });
    expect(formatProblems(problems, "KnativeStack").match(/^ {2}[\w.]+(?=:)/gm)).toEqual([
      "  replicas",
      "  serving.ingress",
      "  serving.workloads.activater",
      "  eventing.config.featurs",
    ]);
  });
});

describe("what is no mistake", () => {
  it.each([
    undefined,
    { version: " v1.22 ", serving: null, eventing: { sources: null } },
    { version: "1.23.0" },
    serving({ config: { domain: { "example.com": null }, logging: { "loglevel.mine": "debug" } } }),
    serving({ additionalManifests: ["pair.yaml"], workloads: { pair: { containers: { b: { image: "x" } } } } }),
    serving({ spec: { ingress: { istio: { enabled: true } } }, config: { istio: { "gateway.a.b": "c" } } }),
    serving({ workloads: { "storage-version-migration-serving-": { labels: { a: 1 } } } }),
    activator({ resources: { requests: { cpu: 0.5, memory: "6e7" }, limits: { cpu: "500m", "nvidia.com/gpu": 1 } } }),
    eventing({ spec: { source: { kafka: { enabled: true } } }, workloads: { "kafka-controller": { replicas: 2 } } }),
  ])("%j", (args) => expect(problemsOf(args)).toEqual([]));

  it("holds for any valid args", () => {
    fc.assert(
      fc.property(anyArgs, (args) => void expect(lines(plan(args).problems.filter(isError))).toEqual([])),
      { seed: 1, numRuns: 200 },
    );
  });
});

describe("args of any shape", () => {
  const withRaw = anyArgs.map((args) => {
    const { version, ...spec } = plan(args).parts[0].spec;
    return { ...args, serving: { ...args.serving, spec } };
  });

  it("give problems, and never an exception", () => {
    const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant(UNKNOWN));
    fc.assert(
      fc.property(fc.oneof(anyArgs, withRaw), fc.nat(), junk, (args, pick, value) => {
        expect(plan(replaced(args, pick, value).copy).problems).toBeInstanceOf(Array);
      }),
      { seed: 2, numRuns: 600 },
    );
  });

  /** The args that decide which resources exist, and the objects that hold args. */
  const PLAIN = new RegExp(
    [
      "^(version|operator.*|scheduling|registry|serving|eventing)",
      "^(serving|eventing)\\.(namespace|additionalManifests.*|sources.*|ingress|kourier|registryCa)",
      "^(serving|eventing)\\.(workloads|services|disruptionBudgets)(\\.[^.]+)?",
      "^serving\\.(tls(\\.\\w+)?|istio(\\.externalGateway)?|spec\\.ingress\\.[^.]+\\.enabled)",
    ]
      .map((pattern) => `${pattern}$`)
      .join("|"),
  );

  it("are refused for an unknown value exactly where it must be plain", () => {
    fc.assert(
      fc.property(fc.oneof(anyArgs, withRaw), fc.nat(), (args, pick) => {
        const { copy, path } = replaced(args, pick, UNKNOWN);
        const errors = plan(copy).problems.filter(isError);
        const refusal = `${path.replace(/\.(\d+)$/, "[$1]")} cannot be an Output`;
        const found = errors.map((each) => `${each.path} ${/cannot be an Output/.exec(each.cause) ?? each.cause}`);
        // The default that takes the refused value's place may not fit the other args.
        if (PLAIN.test(path)) expect(found).toContain(refusal);
        else expect(found, path).toEqual([]);
      }),
      { seed: 3, numRuns: 600 },
    );
  });
});

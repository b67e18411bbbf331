// Written by `npm run reference`, from the catalog and the config tables.

import type { ConfigSection } from "./completing";
import type { WorkloadArgs } from "./workload";

export interface ServingWorkloads {
  /** The Envoy that every request to a Knative Service passes. A Deployment with an autoscaler. */
  "3scale-kourier-gateway"?: WorkloadArgs;
  /** Holds requests while a Revision has too few pods. A Deployment with an autoscaler. */
  activator?: WorkloadArgs;
  /** Decides how many pods each Revision needs. A Deployment. */
  autoscaler?: WorkloadArgs;
  /** Scales the Revisions that ask for Kubernetes' own autoscaler. A Deployment. */
  "autoscaler-hpa"?: WorkloadArgs;
  /** Deletes what older versions left behind. A Job. From 1.15 on. */
  "cleanup-serving-"?: WorkloadArgs;
  /** Turns Knative Services into Revisions, Deployments and routes. A Deployment. */
  controller?: WorkloadArgs;
  /** Programs this ingress with Knative's routes. A Deployment. */
  "net-contour-controller"?: WorkloadArgs;
  /** Programs this ingress with Knative's routes. A Deployment. From 1.19 on. */
  "net-gateway-api-controller"?: WorkloadArgs;
  /** Validates objects and fills in their defaults. A Deployment. From 1.19 on. */
  "net-gateway-api-webhook"?: WorkloadArgs;
  /** Programs this ingress with Knative's routes. A Deployment. */
  "net-istio-controller"?: WorkloadArgs;
  /** Validates objects and fills in their defaults. A Deployment. */
  "net-istio-webhook"?: WorkloadArgs;
  /** Programs this ingress with Knative's routes. A Deployment. */
  "net-kourier-controller"?: WorkloadArgs;
  /** Rewrites stored objects in their newest API version, after an install or upgrade. A Job. */
  "storage-version-migration-serving-"?: WorkloadArgs;
  /** Validates objects and fills in their defaults. A Deployment with an autoscaler. */
  webhook?: WorkloadArgs;
}

export interface ServingSections {
  /** How Knative Services scale, where their own annotations say nothing. */
  autoscaler?: ConfigSection<ServingAutoscalerKeys>;
  /** How Knative Services scale, where their own annotations say nothing. */
  "config-autoscaler"?: ConfigSection<ServingAutoscalerKeys>;
  /** The cert-manager issuers of Serving's certificates. `serving.tls` sets them. From 1.15 on. */
  certmanager?: ConfigSection<ServingCertmanagerKeys>;
  /** The cert-manager issuers of Serving's certificates. `serving.tls` sets them. From 1.15 on. */
  "config-certmanager"?: ConfigSection<ServingCertmanagerKeys>;
  /** Which Contour serves routes, and how. */
  contour?: ConfigSection<ServingContourKeys>;
  /** Which Contour serves routes, and how. */
  "config-contour"?: ConfigSection<ServingContourKeys>;
  /** What a Knative Service gets where its own spec says nothing. */
  defaults?: ConfigSection<ServingDefaultsKeys>;
  /** What a Knative Service gets where its own spec says nothing. */
  "config-defaults"?: ConfigSection<ServingDefaultsKeys>;
  /** How Serving makes the Deployment of a Revision, with its queue-proxy. */
  deployment?: ConfigSection<ServingDeploymentKeys>;
  /** How Serving makes the Deployment of a Revision, with its queue-proxy. */
  "config-deployment"?: ConfigSection<ServingDeploymentKeys>;
  /** The domains of routes. Each key is a domain, and its value says which routes get it. */
  domain?: ConfigSection<object>;
  /** The domains of routes. Each key is a domain, and its value says which routes get it. */
  "config-domain"?: ConfigSection<object>;
  /** Feature flags. Most let a Knative Service use a field of a pod. */
  features?: ConfigSection<ServingFeaturesKeys>;
  /** Feature flags. Most let a Knative Service use a field of a pod. */
  "config-features"?: ConfigSection<ServingFeaturesKeys>;
  /** The Gateways that routes attach to. From 1.19 on. */
  gateway?: ConfigSection<ServingGatewayKeys>;
  /** The Gateways that routes attach to. From 1.19 on. */
  "config-gateway"?: ConfigSection<ServingGatewayKeys>;
  /** When Revisions that get no traffic are deleted. */
  gc?: ConfigSection<ServingGcKeys>;
  /** When Revisions that get no traffic are deleted. */
  "config-gc"?: ConfigSection<ServingGcKeys>;
  /** The Istio Gateways that routes use. For one of each, use `serving.istio`. */
  istio?: ConfigSection<ServingIstioKeys>;
  /** The Istio Gateways that routes use. For one of each, use `serving.istio`. */
  "config-istio"?: ConfigSection<ServingIstioKeys>;
  /** Kourier's gateway. */
  kourier?: ConfigSection<ServingKourierKeys>;
  /** Kourier's gateway. */
  "config-kourier"?: ConfigSection<ServingKourierKeys>;
  /** What Envoy starts with in Kourier's gateway. */
  "kourier-bootstrap"?: ConfigSection<ServingKourierBootstrapKeys>;
  /** How the replicas of a controller share its work. */
  "leader-election"?: ConfigSection<ServingLeaderElectionKeys>;
  /** How the replicas of a controller share its work. */
  "config-leader-election"?: ConfigSection<ServingLeaderElectionKeys>;
  /** What Knative's own programs log. */
  logging?: ConfigSection<ServingLoggingKeys>;
  /** What Knative's own programs log. */
  "config-logging"?: ConfigSection<ServingLoggingKeys>;
  /** The host names of routes, their ingress and their TLS. */
  network?: ConfigSection<ServingNetworkKeys>;
  /** The host names of routes, their ingress and their TLS. */
  "config-network"?: ConfigSection<ServingNetworkKeys>;
  /** Metrics, traces and profiling. For the usual settings, use the stack's `observability`. */
  observability?: ConfigSection<ServingObservabilityKeys>;
  /** Metrics, traces and profiling. For the usual settings, use the stack's `observability`. */
  "config-observability"?: ConfigSection<ServingObservabilityKeys>;
  /** Traces, up to 1.18. Later minors read them from `observability`. */
  tracing?: ConfigSection<ServingTracingKeys>;
  /** Traces, up to 1.18. Later minors read them from `observability`. */
  "config-tracing"?: ConfigSection<ServingTracingKeys>;
}

export interface ServingAutoscalerKeys {
  /**
   * Which autoscaler a Revision gets.
   *
   * Takes "kpa.autoscaling.knative.dev" or "hpa.autoscaling.knative.dev".
   *
   * @default "kpa.autoscaling.knative.dev"
   */
  "pod-autoscaler-class"?: any;
  /**
   * How many requests at once one pod is meant to take.
   *
   * Takes a number.
   *
   * @default "100"
   */
  "container-concurrency-target-default"?: any;
  /**
   * How much of that target the autoscaler aims for. A value up to 1 is read as a fraction.
   *
   * Takes a number, above 0 and at most 100.
   *
   * @default "70"
   */
  "container-concurrency-target-percentage"?: any;
  /**
   * How many requests a second one pod is meant to take, under the metric `rps`.
   *
   * Takes a number, at least 0.01.
   *
   * @default "200"
   */
  "requests-per-second-target-default"?: any;
  /**
   * The activator stays in the path of requests until there is this much room to spare. With -1 it always stays.
   *
   * Takes a number, at least 0, or -1.
   *
   * @default "211"
   */
  "target-burst-capacity"?: any;
  /**
   * How many requests at once one activator is counted on to carry.
   *
   * Takes a number, at least 1.
   *
   * @default "100"
   */
  "activator-capacity"?: any;
  /**
   * The time over which load is averaged.
   *
   * Takes a duration such as "90s" or "1h30m", at least 6s and at most 1h, in whole seconds.
   *
   * @default "60s"
   */
  "stable-window"?: any;
  /**
   * The shorter window that catches bursts, in percent of the stable one.
   *
   * Takes a number, at least 1 and at most 100.
   *
   * @default "10"
   */
  "panic-window-percentage"?: any;
  /**
   * The load, in percent of capacity, from which the shorter window decides.
   *
   * Takes a number above 100.
   *
   * @default "200"
   */
  "panic-threshold-percentage"?: any;
  /**
   * By what factor the pods may grow in one step.
   *
   * Takes a number, above 1.
   *
   * @default "1000"
   */
  "max-scale-up-rate"?: any;
  /**
   * By what factor the pods may shrink in one step.
   *
   * Takes a number, above 1.
   *
   * @default "2"
   */
  "max-scale-down-rate"?: any;
  /**
   * How long load must stay low before pods go.
   *
   * Takes a duration such as "90s" or "1h30m", at least 0s, in whole seconds.
   *
   * @default "0s"
   */
  "scale-down-delay"?: any;
  /**
   * Whether an idle Revision gives up its last pod.
   *
   * Takes true or false.
   *
   * @default "true"
   */
  "enable-scale-to-zero"?: any;
  /**
   * The longest wait for the network to switch to the activator before the last pod goes.
   *
   * Takes a duration such as "90s" or "1h30m", above 0s.
   *
   * @default "30s"
   */
  "scale-to-zero-grace-period"?: any;
  /**
   * How long the last pod stays at least, once it is no longer needed.
   *
   * Takes a duration such as "90s" or "1h30m", at least 0s.
   *
   * @default "0s"
   */
  "scale-to-zero-pod-retention-period"?: any;
  /**
   * How many pods a new Revision needs to count as ready.
   *
   * Takes a whole number, at least 0.
   *
   * @default "1"
   */
  "initial-scale"?: any;
  /**
   * Whether a new Revision may start with no pod.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "allow-zero-initial-scale"?: any;
  /**
   * The fewest pods of a Revision that gets traffic.
   *
   * Takes a whole number, at least 0.
   *
   * @default "0"
   */
  "min-scale"?: any;
  /**
   * The most pods of a Revision. With 0 there is no bound.
   *
   * Takes a whole number, at least 0.
   *
   * @default "0"
   */
  "max-scale"?: any;
  /**
   * The highest maximum that a Revision may ask for. With 0 there is no bound.
   *
   * Takes a whole number, at least 0.
   *
   * @default "0"
   */
  "max-scale-limit"?: any;
}

export interface ServingCertmanagerKeys {
  /**
   * The issuer for public routes. From 1.15 on.
   *
   * Takes an object with the kind and name of an issuer.
   *
   * @default "{ kind: ClusterIssuer, name: knative-selfsigned-issuer }"
   */
  issuerRef?: any;
  /**
   * The issuer for addresses inside the cluster. From 1.15 on.
   *
   * Takes an object with the kind and name of an issuer.
   *
   * @default "{ kind: ClusterIssuer, name: knative-selfsigned-issuer }"
   */
  clusterLocalIssuerRef?: any;
  /**
   * The issuer for TLS between the ingress, the activator and apps. From 1.15 on.
   *
   * Takes an object with the kind and name of an issuer.
   *
   * @default "{ kind: ClusterIssuer, name: knative-selfsigned-issuer }"
   */
  systemInternalIssuerRef?: any;
}

export interface ServingContourKeys {
  /**
   * The class and Service of the public and of the internal Contour. Left out, they are contour-external and
   * contour-internal.
   *
   * Takes an object with a class and a service for each of ExternalIP and ClusterLocal.
   */
  visibility?: any;
  /**
   * One certificate for all public addresses. `serving.tls.external.secret` sets it.
   *
   * Takes "namespace/name".
   */
  "default-tls-secret"?: any;
  /**
   * How long a request may go without a byte.
   *
   * Takes a duration such as "90s" or "1h30m", or "infinity".
   *
   * @default "infinity"
   */
  "timeout-policy-idle"?: any;
  /**
   * How long an answer may take.
   *
   * Takes a duration such as "90s" or "1h30m", or "infinity".
   *
   * @default "infinity"
   */
  "timeout-policy-response"?: any;
  /**
   * The CORS policy of every public route. From 1.14 on.
   *
   * Takes an object with at least allowOrigin and allowMethods.
   */
  "cors-policy"?: any;
}

export interface ServingDefaultsKeys {
  /**
   * How long a request may take.
   *
   * Takes a whole number.
   *
   * @default "300"
   */
  "revision-timeout-seconds"?: any;
  /**
   * The longest timeout that a Service may ask for.
   *
   * Takes a whole number.
   *
   * @default "600"
   */
  "max-revision-timeout-seconds"?: any;
  /**
   * How long an app may take to start its answer. Left out, it is the request's timeout.
   *
   * Takes a whole number.
   */
  "revision-response-start-timeout-seconds"?: any;
  /**
   * How long an answer may go without a byte. With 0 there is no bound.
   *
   * Takes a whole number.
   *
   * @default "0"
   */
  "revision-idle-timeout-seconds"?: any;
  /**
   * The cpu request of an app's container.
   *
   * Takes a quantity such as "500m" or "256Mi".
   */
  "revision-cpu-request"?: any;
  /**
   * The cpu limit of an app's container.
   *
   * Takes a quantity such as "500m" or "256Mi".
   */
  "revision-cpu-limit"?: any;
  /**
   * The memory request of an app's container.
   *
   * Takes a quantity such as "500m" or "256Mi".
   */
  "revision-memory-request"?: any;
  /**
   * The memory limit of an app's container.
   *
   * Takes a quantity such as "500m" or "256Mi".
   */
  "revision-memory-limit"?: any;
  /**
   * The ephemeral-storage request of an app's container.
   *
   * Takes a quantity such as "500m" or "256Mi".
   */
  "revision-ephemeral-storage-request"?: any;
  /**
   * The ephemeral-storage limit of an app's container.
   *
   * Takes a quantity such as "500m" or "256Mi".
   */
  "revision-ephemeral-storage-limit"?: any;
  /**
   * The name of a container that has none.
   *
   * Takes a Go template over the Service's metadata, such as {{.Name}}.
   *
   * @default "user-container"
   */
  "container-name-template"?: any;
  /**
   * The name of an init container that has none.
   *
   * Takes a Go template over the Service's metadata, such as {{.Name}}.
   *
   * @default "init-container"
   */
  "init-container-name-template"?: any;
  /**
   * The most requests that one pod gets at once. With 0 there is no bound.
   *
   * Takes a whole number, at least 0.
   *
   * @default "0"
   */
  "container-concurrency"?: any;
  /**
   * The highest such bound that a Service may ask for.
   *
   * Takes a whole number, at least 1.
   *
   * @default "1000"
   */
  "container-concurrency-max-limit"?: any;
  /**
   * Whether a Service may ask for no such bound.
   *
   * Takes true or false.
   *
   * @default "true"
   */
  "allow-container-concurrency-zero"?: any;
  /**
   * Whether pods get environment variables for the Services of their namespace.
   *
   * Takes "true", "false" or "default".
   *
   * @default "false"
   */
  "enable-service-links"?: any;
}

export interface ServingDeploymentKeys {
  /**
   * The image of the queue-proxy. Left out, it is the release's own.
   *
   * Takes an image reference.
   */
  "queue-sidecar-image"?: any;
  /**
   * The registries whose tags Serving does not resolve to digests.
   *
   * Takes a list, or text with commas between its items, each the host of a registry.
   *
   * @default "kind.local,ko.local,dev.local"
   */
  "registries-skipping-tag-resolving"?: any;
  /**
   * How long a registry may take to resolve a tag.
   *
   * Takes a duration such as "90s" or "1h30m", above 0s.
   *
   * @default "10s"
   */
  "digest-resolution-timeout"?: any;
  /**
   * How long a new Revision may take to become ready.
   *
   * Takes a duration such as "90s" or "1h30m", above 0s, in whole seconds.
   *
   * @default "600s"
   */
  "progress-deadline"?: any;
  /**
   * The cpu request of the queue-proxy.
   *
   * Takes a quantity such as "500m" or "256Mi".
   *
   * @default "25m"
   */
  "queue-sidecar-cpu-request"?: any;
  /**
   * The cpu limit of the queue-proxy.
   *
   * Takes a quantity such as "500m" or "256Mi".
   */
  "queue-sidecar-cpu-limit"?: any;
  /**
   * The memory request of the queue-proxy.
   *
   * Takes a quantity such as "500m" or "256Mi".
   */
  "queue-sidecar-memory-request"?: any;
  /**
   * The memory limit of the queue-proxy.
   *
   * Takes a quantity such as "500m" or "256Mi".
   */
  "queue-sidecar-memory-limit"?: any;
  /**
   * The ephemeral-storage request of the queue-proxy.
   *
   * Takes a quantity such as "500m" or "256Mi".
   */
  "queue-sidecar-ephemeral-storage-request"?: any;
  /**
   * The ephemeral-storage limit of the queue-proxy.
   *
   * Takes a quantity such as "500m" or "256Mi".
   */
  "queue-sidecar-ephemeral-storage-limit"?: any;
  /**
   * The audiences for which the queue-proxy gets a token.
   *
   * Takes a list, or text with commas between its items, each an audience.
   *
   * @default ""
   */
  "queue-sidecar-token-audiences"?: any;
  /**
   * A CA for the queue-proxy's extensions to trust.
   *
   * Takes a certificate in PEM.
   *
   * @default ""
   */
  "queue-sidecar-rootca"?: any;
  /**
   * The oldest TLS that the queue-proxy serves. Left out, it is 1.3. From 1.21 on.
   *
   * Takes "1.2" or "1.3".
   */
  "queue-sidecar-tls-min-version"?: any;
  /**
   * The newest TLS that the queue-proxy serves. From 1.21 on.
   *
   * Takes "1.2" or "1.3".
   */
  "queue-sidecar-tls-max-version"?: any;
  /**
   * The cipher suites of the queue-proxy for TLS 1.2. From 1.21 on.
   *
   * Takes a list, or text with commas between its items, each the name of a cipher suite, as Go spells it.
   *
   * @default ""
   */
  "queue-sidecar-tls-cipher-suites"?: any;
  /**
   * The key exchanges of the queue-proxy. From 1.21 on.
   *
   * Takes a list, or text with commas between its items, each "X25519", "X25519MLKEM768", "P-256", "P-384",
   * "P-521", "CurveP256", "CurveP384" or "CurveP521".
   *
   * @default ""
   */
  "queue-sidecar-tls-curve-preferences"?: any;
  /**
   * Whether the pods of a Revision with no affinity of its own prefer different nodes. From 1.15 on.
   *
   * Takes "prefer-spread-revision-over-nodes" or "none".
   *
   * @default "prefer-spread-revision-over-nodes"
   */
  "default-affinity-type"?: any;
  /**
   * Which RuntimeClass the pods get, by the labels of their Service. From 1.15 on.
   *
   * Takes an object with a selector of labels for each RuntimeClass.
   *
   * @default ""
   */
  "runtime-class-name"?: any;
  /**
   * Whether a pod that has no node yet is waited for, as under a cluster autoscaler, and not reported. From 1.21
   * on.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "pod-is-always-schedulable"?: any;
}

export interface ServingFeaturesKeys {
  /**
   * Whether a Knative Service may have several containers.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "enabled"
   */
  "multi-container"?: any;
  /**
   * Whether a Knative Service may have probes on its sidecars. From 1.14 on.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "multi-container-probing"?: any;
  /**
   * Whether a Knative Service may add Linux capabilities.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.containerspec-addcapabilities"?: any;
  /**
   * Whether a Knative Service may set `affinity`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-affinity"?: any;
  /**
   * Whether a Knative Service may set `dnsConfig`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-dnsconfig"?: any;
  /**
   * Whether a Knative Service may set `dnsPolicy`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-dnspolicy"?: any;
  /**
   * Whether a Knative Service may take environment variables from its pod's fields.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-fieldref"?: any;
  /**
   * Whether a Knative Service may set `hostAliases`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-hostaliases"?: any;
  /**
   * Whether a Knative Service may set `hostIPC`. From 1.16 on.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-hostipc"?: any;
  /**
   * Whether a Knative Service may set `hostNetwork`. From 1.16 on.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-hostnetwork"?: any;
  /**
   * Whether a Knative Service may set `hostPID`. From 1.16 on.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-hostpid"?: any;
  /**
   * Whether a Knative Service may have init containers.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-init-containers"?: any;
  /**
   * Whether a Knative Service may set `nodeSelector`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-nodeselector"?: any;
  /**
   * Whether a Knative Service may mount a PersistentVolumeClaim.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-persistent-volume-claim"?: any;
  /**
   * Whether a Knative Service may write to a PersistentVolumeClaim.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-persistent-volume-write"?: any;
  /**
   * Whether a Knative Service may set `priorityClassName`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-priorityclassname"?: any;
  /**
   * Whether a Knative Service may set `runtimeClassName`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-runtimeclassname"?: any;
  /**
   * Whether a Knative Service may set `schedulerName`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-schedulername"?: any;
  /**
   * Whether a Knative Service may set its pod's `securityContext`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-securitycontext"?: any;
  /**
   * Whether a Knative Service may set `shareProcessNamespace`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-shareprocessnamespace"?: any;
  /**
   * Whether a Knative Service may set `tolerations`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-tolerations"?: any;
  /**
   * Whether a Knative Service may set `topologySpreadConstraints`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-topologyspreadconstraints"?: any;
  /**
   * Whether a Knative Service may have `csi` volumes. From 1.18 on.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-volumes-csi"?: any;
  /**
   * Whether a Knative Service may have `emptyDir` volumes.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "enabled"
   */
  "kubernetes.podspec-volumes-emptydir"?: any;
  /**
   * Whether a Knative Service may have `ephemeral` volumes. From 1.23 on.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-volumes-ephemeral"?: any;
  /**
   * Whether a Knative Service may have `hostPath` volumes. From 1.17 on.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-volumes-hostpath"?: any;
  /**
   * Whether a Knative Service may have `image` volumes. From 1.19 on.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-volumes-image"?: any;
  /**
   * Whether a Knative Service may set `mountPropagation`. From 1.18 on.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kubernetes.podspec-volumes-mount-propagation"?: any;
  /**
   * Whether the webhook tries a Service's pod on the API server first. Up to 1.19.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "allowed"
   */
  "kubernetes.podspec-dryrun"?: any;
  /**
   * Whether apps get a restrictive security context unless they set their own. `AllowRootBounded`, from 1.20, still
   * lets them run as root.
   *
   * Takes "enabled", "AllowRootBounded" or "disabled".
   *
   * @default "disabled"
   */
  "secure-pod-defaults"?: any;
  /**
   * Whether a request can choose a tag with the header `Knative-Serving-Tag`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "tag-header-based-routing"?: any;
  /**
   * Whether the queue-proxy finds out by itself that an app speaks HTTP/2.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "autodetect-http2"?: any;
  /**
   * Whether the queue-proxy can read its pod's annotations from a volume.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "queueproxy.mount-podinfo"?: any;
  /**
   * Whether the queue-proxy gets Knative's own requests and limits where none are set.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "queueproxy.resource-defaults"?: any;
}

export interface ServingGatewayKeys {
  /**
   * The Gateway for traffic from outside. Left out, it is istio-system/knative-gateway. From 1.19 on.
   *
   * Takes a list of one object with a class, a gateway and optionally a service.
   */
  "external-gateways"?: any;
  /**
   * The Gateway for traffic inside the cluster. Left out, it is istio-system/knative-local-gateway. From 1.19 on.
   *
   * Takes a list of one object with a class, a gateway and optionally a service.
   */
  "local-gateways"?: any;
}

export interface ServingGcKeys {
  /**
   * How long a Revision is kept after it was made.
   *
   * Takes a duration such as "90s" or "1h30m", at least 0s, or "disabled".
   *
   * @default "48h"
   */
  "retain-since-create-time"?: any;
  /**
   * How long a Revision is kept after it last got traffic.
   *
   * Takes a duration such as "90s" or "1h30m", at least 0s, or "disabled".
   *
   * @default "15h"
   */
  "retain-since-last-active-time"?: any;
  /**
   * How many such Revisions are always kept.
   *
   * Takes a whole number, at least 0.
   *
   * @default "20"
   */
  "min-non-active-revisions"?: any;
  /**
   * How many such Revisions are kept at most, however new.
   *
   * Takes a whole number, at least 0, or "disabled".
   *
   * @default "1000"
   */
  "max-non-active-revisions"?: any;
}

export interface ServingIstioKeys {
  /**
   * The gateways for traffic from outside. Left out, it is knative-ingress-gateway. From 1.14 on.
   *
   * Takes a list of gateways, each with a name, a namespace and a service.
   */
  "external-gateways"?: any;
  /**
   * The gateways for traffic inside the cluster. Left out, it is knative-local-gateway. From 1.14 on.
   *
   * Takes a list of gateways, each with a name, a namespace and a service.
   */
  "local-gateways"?: any;
}

export interface ServingKourierKeys {
  /**
   * Whether the gateway logs each request.
   *
   * Takes true or false.
   *
   * @default "true"
   */
  "enable-service-access-logging"?: any;
  /**
   * One line of that log. Left empty, it is Envoy's own. From 1.19 on.
   *
   * Takes an Envoy format string.
   *
   * @default ""
   */
  "service-access-log-template"?: any;
  /**
   * Whether the gateway expects the PROXY protocol from the load balancer.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "enable-proxy-protocol"?: any;
  /**
   * Whether the address of the connection counts as the client's. From 1.16 on.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "use-remote-address"?: any;
  /**
   * How many proxies in `X-Forwarded-For` are trusted.
   *
   * Takes a whole number, at least 0.
   *
   * @default "0"
   */
  "trusted-hops-count"?: any;
  /**
   * How long a request may go without a byte. With 0s there is no bound.
   *
   * Takes a duration such as "90s" or "1h30m".
   *
   * @default "0s"
   */
  "stream-idle-timeout"?: any;
  /**
   * Whether the gateway leaves the `Server` header as the app set it. From 1.17 on.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "disable-envoy-server-header"?: any;
  /**
   * The addresses on which the gateway listens. From 1.21 on.
   *
   * Takes a list, or text with commas between its items, each an IP address.
   *
   * @default "0.0.0.0"
   */
  "listen-ip-addresses"?: any;
  /**
   * The cipher suites of the gateway.
   *
   * Takes a list, or text with commas between its items, each the name of a cipher suite, as Envoy spells it.
   *
   * @default ""
   */
  "cipher-suites"?: any;
  /**
   * Whether TLS handshakes use Envoy's CryptoMB.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "enable-cryptomb"?: any;
  /**
   * One certificate for all addresses inside the cluster.
   *
   * Takes the name of a Secret.
   *
   * @default ""
   */
  "cluster-cert-secret"?: any;
  /**
   * One certificate for all public addresses. `serving.tls.external.secret` sets it. From 1.19 on.
   *
   * Takes the name of a Secret.
   *
   * @default ""
   */
  "certs-secret-name"?: any;
  /**
   * The namespace of that Secret. From 1.19 on.
   *
   * Takes the name of a namespace.
   *
   * @default ""
   */
  "certs-secret-namespace"?: any;
  /**
   * The service that the gateway asks whether a request may pass. From 1.19 on.
   *
   * Takes "host:port".
   *
   * @default ""
   */
  "extauthz-host"?: any;
  /**
   * How that service is asked. From 1.19 on.
   *
   * Takes "grpc", "http" or "https".
   */
  "extauthz-protocol"?: any;
  /**
   * Whether requests pass while that service is down. From 1.19 on.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "extauthz-failure-mode-allow"?: any;
  /**
   * How much of a request's body that service gets. From 1.19 on.
   *
   * Takes a whole number, at least 0.
   *
   * @default "8192"
   */
  "extauthz-max-request-body-bytes"?: any;
  /**
   * How many milliseconds that service may take. From 1.19 on.
   *
   * Takes a whole number.
   *
   * @default "2000"
   */
  "extauthz-timeout"?: any;
  /**
   * What is put before the path when that service is asked over HTTP. From 1.19 on.
   *
   * Takes a path.
   *
   * @default ""
   */
  "extauthz-path-prefix"?: any;
  /**
   * Whether the body is sent as bytes and not as text. From 1.19 on.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "extauthz-pack-as-bytes"?: any;
  /**
   * A misspelling of `extauthz-pack-as-bytes` in Kourier's example. From 1.19 on.
   *
   * Takes "false".
   *
   * @default "false"
   */
  "extauthz-pack-as-byte"?: any;
  /**
   * Where the gateway sends its traces. From 1.21 on.
   *
   * Takes a URL with a port, such as "http://collector.observability:4317".
   *
   * @default ""
   */
  "tracing-endpoint"?: any;
  /**
   * How it sends them. From 1.21 on.
   *
   * Takes "grpc" or "http/protobuf".
   *
   * @default "grpc"
   */
  "tracing-protocol"?: any;
  /**
   * The share of requests that it traces. From 1.21 on.
   *
   * Takes a number, at least 0 and at most 1.
   *
   * @default "1.0"
   */
  "tracing-sampling-rate"?: any;
  /**
   * The gateway's name in traces. From 1.21 on.
   *
   * Takes text.
   *
   * @default "kourier-knative"
   */
  "tracing-service-name"?: any;
  /**
   * Where the gateway sends its traces to Zipkin. Up to 1.20. Later minors have tracing-endpoint.
   *
   * Takes "host:port/path", with no scheme.
   *
   * @default ""
   */
  "tracing-collector-full-endpoint"?: any;
}

export interface ServingKourierBootstrapKeys {
  /**
   * The whole bootstrap. Left out, it is the one for Serving's namespace.
   *
   * Takes an Envoy bootstrap.
   */
  "envoy-bootstrap.yaml"?: any;
}

export interface ServingLeaderElectionKeys {
  /**
   * How long the others wait before they take over from a silent leader.
   *
   * Takes a duration such as "90s" or "1h30m".
   *
   * @default "60s"
   */
  "lease-duration"?: any;
  /**
   * How long a leader tries to renew its lease before it gives up.
   *
   * Takes a duration such as "90s" or "1h30m".
   *
   * @default "40s"
   */
  "renew-deadline"?: any;
  /**
   * The pause between two attempts to get or renew a lease.
   *
   * Takes a duration such as "90s" or "1h30m".
   *
   * @default "10s"
   */
  "retry-period"?: any;
  /**
   * Into how many shares the work is split, each with its own leader.
   *
   * Takes a whole number, at least 1 and at most 10.
   *
   * @default "1"
   */
  buckets?: any;
}

export interface ServingLoggingKeys {
  /**
   * The settings of the zap logger, such as its encoding.
   *
   * Takes an object, or its JSON.
   */
  "zap-logger-config"?: any;
  /**
   * The least severe messages that activator logs.
   *
   * Takes "debug", "info", "warn", "warning", "error", "dpanic", "panic" or "fatal".
   */
  "loglevel.activator"?: any;
  /**
   * The least severe messages that autoscaler logs.
   *
   * Takes "debug", "info", "warn", "warning", "error", "dpanic", "panic" or "fatal".
   */
  "loglevel.autoscaler"?: any;
  /**
   * The least severe messages that controller logs.
   *
   * Takes "debug", "info", "warn", "warning", "error", "dpanic", "panic" or "fatal".
   */
  "loglevel.controller"?: any;
  /**
   * The least severe messages that hpaautoscaler logs.
   *
   * Takes "debug", "info", "warn", "warning", "error", "dpanic", "panic" or "fatal".
   */
  "loglevel.hpaautoscaler"?: any;
  /**
   * The least severe messages that queueproxy logs.
   *
   * Takes "debug", "info", "warn", "warning", "error", "dpanic", "panic" or "fatal".
   */
  "loglevel.queueproxy"?: any;
  /**
   * The least severe messages that webhook logs.
   *
   * Takes "debug", "info", "warn", "warning", "error", "dpanic", "panic" or "fatal".
   */
  "loglevel.webhook"?: any;
}

export interface ServingNetworkKeys {
  /**
   * The ingress that serves routes. `serving.ingress` sets it.
   *
   * Takes text.
   */
  "ingress-class"?: any;
  /**
   * The controller that gets certificates for routes.
   *
   * Takes text.
   *
   * @default "cert-manager.certificate.networking.knative.dev"
   */
  "certificate-class"?: any;
  /**
   * The host name of a public route.
   *
   * Takes a Go template over .Name, .Namespace, .Domain, .Labels and .Annotations.
   *
   * @default "{{.Name}}.{{.Namespace}}.{{.Domain}}"
   */
  "domain-template"?: any;
  /**
   * The name that a tagged share of traffic has in its host name.
   *
   * Takes a Go template over .Name and .Tag.
   *
   * @default "{{.Tag}}-{{.Name}}"
   */
  "tag-template"?: any;
  /**
   * Whether public routes get certificates. `serving.tls.external` sets it.
   *
   * Takes "enabled" or "disabled".
   *
   * @default "disabled"
   */
  "external-domain-tls"?: any;
  /**
   * The older switch for `external-domain-tls`.
   *
   * Takes "enabled" or "disabled".
   *
   * @default "disabled"
   */
  "auto-tls"?: any;
  /**
   * Whether addresses inside the cluster get certificates. `serving.tls.clusterLocal` sets it.
   *
   * Takes "enabled" or "disabled".
   *
   * @default "disabled"
   */
  "cluster-local-domain-tls"?: any;
  /**
   * Whether the ingress, the activator and apps use TLS between them. `serving.tls.systemInternal` sets it.
   *
   * Takes "enabled" or "disabled".
   *
   * @default "disabled"
   */
  "system-internal-tls"?: any;
  /**
   * The older switch for `system-internal-tls`.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "internal-encryption"?: any;
  /**
   * What a route with TLS does with plain HTTP.
   *
   * Takes "enabled", "redirected" or "disabled".
   *
   * @default "enabled"
   */
  "http-protocol"?: any;
  /**
   * The scheme in the URL of a route without TLS of its own, as behind a load balancer that has it.
   *
   * Takes "http" or "https".
   *
   * @default "http"
   */
  "default-external-scheme"?: any;
  /**
   * The namespaces that get one wildcard certificate each.
   *
   * Takes a label selector, or {} for all.
   *
   * @default ""
   */
  "namespace-wildcard-cert-selector"?: any;
  /**
   * Over how many seconds traffic moves to a new Revision.
   *
   * Takes a whole number, at least 0.
   *
   * @default "0"
   */
  "rollout-duration"?: any;
  /**
   * Whether a DomainMapping may take a domain that no ClusterDomainClaim gives its namespace.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "autocreate-cluster-domain-claims"?: any;
  /**
   * Whether Knative may reach pods directly through a service mesh.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "enable-mesh-pod-addressability"?: any;
  /**
   * Whether Knative reaches pods by their Service, as a mesh needs, or by their own addresses.
   *
   * Takes "auto", "enabled" or "disabled".
   *
   * @default "auto"
   */
  "mesh-compatibility-mode"?: any;
}

export interface ServingObservabilityKeys {
  /**
   * How the metrics of Knative's own programs are exported. From 1.19 on.
   *
   * Takes "prometheus", "grpc", "http/protobuf" or "none".
   *
   * @default "none"
   */
  "metrics-protocol"?: any;
  /**
   * Where the metrics of Knative's own programs go. From 1.19 on.
   *
   * Takes a URL, or for Prometheus the host:port to listen on.
   *
   * @default ""
   */
  "metrics-endpoint"?: any;
  /**
   * How often the metrics of Knative's own programs are pushed. Left out, the exporter decides. From 1.19 on.
   *
   * Takes a duration such as "90s" or "1h30m", at least 0s.
   */
  "metrics-export-interval"?: any;
  /**
   * How traces are exported. From 1.19 on.
   *
   * Takes "grpc", "http/protobuf", "stdout" or "none".
   *
   * @default "none"
   */
  "tracing-protocol"?: any;
  /**
   * Where traces go. From 1.19 on.
   *
   * Takes a URL.
   *
   * @default ""
   */
  "tracing-endpoint"?: any;
  /**
   * The share of requests that start a trace. From 1.19 on.
   *
   * Takes a number, at least 0 and at most 1.
   *
   * @default "0"
   */
  "tracing-sampling-rate"?: any;
  /**
   * Whether the programs serve Go's profiler on port 8008. From 1.19 on.
   *
   * Takes "enabled" or "disabled".
   *
   * @default "disabled"
   */
  "runtime-profiling"?: any;
  /**
   * How often the Go runtime's own metrics are read. From 1.19 on.
   *
   * Takes a duration such as "90s" or "1h30m", at least 0s.
   *
   * @default "15s"
   */
  "runtime-export-interval"?: any;
  /**
   * How metrics are exported. Up to 1.18. Later minors have metrics-protocol.
   *
   * Takes "prometheus", "opencensus" or "none".
   *
   * @default "prometheus"
   */
  "metrics.backend-destination"?: any;
  /**
   * Where the OpenCensus collector is. Up to 1.18. Later minors have metrics-endpoint.
   *
   * Takes a host:port.
   */
  "metrics.opencensus-address"?: any;
  /**
   * Whether the programs serve Go's profiler. Up to 1.18. Later minors have runtime-profiling.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "profiling.enable"?: any;
  /**
   * How the metrics of requests, which each queue-proxy measures, are exported. From 1.19 on.
   *
   * Takes "prometheus", "grpc", "http/protobuf" or "none".
   *
   * @default "none"
   */
  "request-metrics-protocol"?: any;
  /**
   * Where the metrics of requests, which each queue-proxy measures, go. From 1.19 on.
   *
   * Takes a URL, or for Prometheus the host:port to listen on.
   *
   * @default ""
   */
  "request-metrics-endpoint"?: any;
  /**
   * How often the metrics of requests, which each queue-proxy measures, are pushed. Left out, the exporter decides.
   * From 1.19 on.
   *
   * Takes a duration such as "90s" or "1h30m", at least 0s.
   */
  "request-metrics-export-interval"?: any;
  /**
   * Whether the queue-proxy and the activator log each request.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "logging.enable-request-log"?: any;
  /**
   * Whether the request log includes probes.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "logging.enable-probe-request-log"?: any;
  /**
   * One line of the request log. Left out, it is a JSON object.
   *
   * Takes a Go template over .Request, .Response and .Revision.
   */
  "logging.request-log-template"?: any;
  /**
   * Whether each app gets a volume at /var/log, for a log collector to read.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "logging.enable-var-log-collection"?: any;
  /**
   * The link to its logs in each Revision's status.
   *
   * Takes a URL, in which ${REVISION_UID} is filled in.
   *
   * @default ""
   */
  "logging.revision-url-template"?: any;
  /**
   * The seconds between two reports of metrics. Up to 1.18. Later minors have metrics-export-interval.
   *
   * Takes a whole number.
   */
  "metrics.reporting-period-seconds"?: any;
  /**
   * How the metrics of requests are exported. Up to 1.18. Later minors have request-metrics-protocol.
   *
   * Takes "prometheus", "opencensus" or "none".
   *
   * @default "prometheus"
   */
  "metrics.request-metrics-backend-destination"?: any;
  /**
   * The seconds between two reports of the metrics of requests. Up to 1.18. Later minors have
   * request-metrics-export-interval.
   *
   * Takes a whole number.
   */
  "metrics.request-metrics-reporting-period-seconds"?: any;
}

export interface ServingTracingKeys {
  /**
   * Where traces go. Up to 1.18. Later minors have tracing-protocol in the section observability.
   *
   * Takes "zipkin" or "none".
   *
   * @default "none"
   */
  backend?: any;
  /**
   * Where Zipkin takes spans. Up to 1.18. Later minors have tracing-endpoint in the section observability.
   *
   * Takes a URL.
   *
   * @default ""
   */
  "zipkin-endpoint"?: any;
  /**
   * The share of requests that start a trace. Up to 1.18. Later minors have tracing-sampling-rate in the section
   * observability.
   *
   * Takes a number, at least 0 and at most 1.
   *
   * @default "0.1"
   */
  "sample-rate"?: any;
  /**
   * Whether every request is traced. Up to 1.18. Later minors have tracing-sampling-rate in the section
   * observability.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  debug?: any;
}

export interface EventingWorkloads {
  /** Manages the objects of this source. A Deployment. */
  "ceph-controller"?: WorkloadArgs;
  /** Validates objects and fills in their defaults. A Deployment. */
  "ceph-webhook"?: WorkloadArgs;
  /** Runs Channels, Subscriptions and the built-in sources. A Deployment. */
  "eventing-controller"?: WorkloadArgs;
  /** Validates objects and fills in their defaults. A Deployment with an autoscaler. */
  "eventing-webhook"?: WorkloadArgs;
  /** Manages the objects of this source. A StatefulSet. */
  "github-controller-manager"?: WorkloadArgs;
  /** Validates objects and fills in their defaults. A Deployment. */
  "github-webhook"?: WorkloadArgs;
  /** Manages the objects of this source. A Deployment. */
  "gitlab-controller-manager"?: WorkloadArgs;
  /** Validates objects and fills in their defaults. A Deployment. */
  "gitlab-webhook"?: WorkloadArgs;
  /** Manages InMemoryChannels. A Deployment. */
  "imc-controller"?: WorkloadArgs;
  /** Carries the events of InMemoryChannels. A Deployment. */
  "imc-dispatcher"?: WorkloadArgs;
  /** Starts a Job for each event that is sent to a JobSink. A Deployment. From 1.15 on. */
  "job-sink"?: WorkloadArgs;
  /** Reads the topics of Kafka Brokers, and delivers their events to Triggers' subscribers. A StatefulSet. */
  "kafka-broker-dispatcher"?: WorkloadArgs;
  /** Takes events over HTTP, and writes them to Kafka. A Deployment. */
  "kafka-broker-receiver"?: WorkloadArgs;
  /** Reads the topics of KafkaChannels, and delivers their events. A StatefulSet. */
  "kafka-channel-dispatcher"?: WorkloadArgs;
  /** Takes events over HTTP, and writes them to Kafka. A Deployment. */
  "kafka-channel-receiver"?: WorkloadArgs;
  /** Manages the objects of this source. A Deployment. */
  "kafka-controller"?: WorkloadArgs;
  /** Takes events over HTTP, and writes them to Kafka. A Deployment. */
  "kafka-sink-receiver"?: WorkloadArgs;
  /** Reads the topics of KafkaSources, and delivers their events. A StatefulSet. */
  "kafka-source-dispatcher"?: WorkloadArgs;
  /** Validates objects and fills in their defaults. A Deployment. */
  "kafka-webhook-eventing"?: WorkloadArgs;
  /** Manages the Brokers that are built on Channels, and their Triggers. A Deployment. */
  "mt-broker-controller"?: WorkloadArgs;
  /** Applies Triggers' filters, and delivers what passes. A Deployment with an autoscaler. */
  "mt-broker-filter"?: WorkloadArgs;
  /** Takes the events that are sent to those Brokers. A Deployment with an autoscaler. */
  "mt-broker-ingress"?: WorkloadArgs;
  /** Sends the events of every PingSource. A Deployment. */
  "pingsource-mt-adapter"?: WorkloadArgs;
  /** Manages the objects of this source. A Deployment. */
  "rabbitmq-controller-manager"?: WorkloadArgs;
  /** Validates objects and fills in their defaults. A Deployment. */
  "rabbitmq-webhook"?: WorkloadArgs;
  /** Manages the objects of this source. A StatefulSet. */
  "redis-controller-manager"?: WorkloadArgs;
  /** Pairs the events of a RequestReply with their answers. A StatefulSet. From 1.20 on. */
  "request-reply"?: WorkloadArgs;
  /** Rewrites stored objects in their newest API version, after an install or upgrade. A Job. */
  "storage-version-migration-eventing-"?: WorkloadArgs;
}

export interface EventingSections {
  /** The Channel behind a Broker of the class MTChannelBasedBroker. */
  "br-default-channel"?: ConfigSection<EventingBrDefaultChannelKeys>;
  /** The Channel behind a Broker of the class MTChannelBasedBroker. */
  "config-br-default-channel"?: ConfigSection<EventingBrDefaultChannelKeys>;
  /** What a Broker gets where its own spec says nothing. */
  "br-defaults"?: ConfigSection<EventingBrDefaultsKeys>;
  /** What a Broker gets where its own spec says nothing. */
  "config-br-defaults"?: ConfigSection<EventingBrDefaultsKeys>;
  /** What stands behind a Channel that names no kind. */
  "default-ch-webhook"?: ConfigSection<EventingDefaultChWebhookKeys>;
  /** The images of IntegrationSources and IntegrationSinks. From 1.18 on. */
  "eventing-integrations-images"?: ConfigSection<EventingEventingIntegrationsImagesKeys>;
  /** The images of EventTransforms. From 1.18 on. */
  "eventing-transformations-images"?: ConfigSection<EventingEventingTransformationsImagesKeys>;
  /** Feature flags. */
  features?: ConfigSection<EventingFeaturesKeys>;
  /** Feature flags. */
  "config-features"?: ConfigSection<EventingFeaturesKeys>;
  /** The connections of the in-memory channel's dispatcher. */
  "imc-event-dispatcher"?: ConfigSection<EventingImcEventDispatcherKeys>;
  /** The connections of the in-memory channel's dispatcher. */
  "config-imc-event-dispatcher"?: ConfigSection<EventingImcEventDispatcherKeys>;
  /** How KEDA scales Kafka's consumers. */
  "kafka-autoscaler"?: ConfigSection<EventingKafkaAutoscalerKeys>;
  /** How KEDA scales Kafka's consumers. */
  "config-kafka-autoscaler"?: ConfigSection<EventingKafkaAutoscalerKeys>;
  /** The Kafka cluster and the topics of Kafka Brokers. */
  "kafka-broker-config"?: ConfigSection<EventingKafkaBrokerConfigKeys>;
  /** How Kafka's broker talks to Kafka and over HTTP. */
  "kafka-broker-data-plane"?: ConfigSection<EventingKafkaBrokerDataPlaneKeys>;
  /** How Kafka's broker talks to Kafka and over HTTP. */
  "config-kafka-broker-data-plane"?: ConfigSection<EventingKafkaBrokerDataPlaneKeys>;
  /** The Kafka cluster of KafkaChannels. */
  "kafka-channel-config"?: ConfigSection<EventingKafkaChannelConfigKeys>;
  /** How Kafka's channel talks to Kafka and over HTTP. */
  "kafka-channel-data-plane"?: ConfigSection<EventingKafkaChannelDataPlaneKeys>;
  /** How Kafka's channel talks to Kafka and over HTTP. */
  "config-kafka-channel-data-plane"?: ConfigSection<EventingKafkaChannelDataPlaneKeys>;
  /** What Kafka's dispatchers and receivers log. */
  "kafka-config-logging"?: ConfigSection<EventingKafkaConfigLoggingKeys>;
  /** The descheduler of consumers, up to 1.15. Up to 1.15. */
  "kafka-descheduler"?: ConfigSection<EventingKafkaDeschedulerKeys>;
  /** The descheduler of consumers, up to 1.15. Up to 1.15. */
  "config-kafka-descheduler"?: ConfigSection<EventingKafkaDeschedulerKeys>;
  /** Kafka's feature flags, and the names that it makes. */
  "kafka-features"?: ConfigSection<EventingKafkaFeaturesKeys>;
  /** Kafka's feature flags, and the names that it makes. */
  "config-kafka-features"?: ConfigSection<EventingKafkaFeaturesKeys>;
  /** How the replicas of a controller share its work. */
  "kafka-leader-election"?: ConfigSection<EventingKafkaLeaderElectionKeys>;
  /** How the replicas of a controller share its work. */
  "config-kafka-leader-election"?: ConfigSection<EventingKafkaLeaderElectionKeys>;
  /** The scheduler of consumers, up to 1.15. Up to 1.15. */
  "kafka-scheduler"?: ConfigSection<EventingKafkaSchedulerKeys>;
  /** The scheduler of consumers, up to 1.15. Up to 1.15. */
  "config-kafka-scheduler"?: ConfigSection<EventingKafkaSchedulerKeys>;
  /** How Kafka's sink talks to Kafka and over HTTP. */
  "kafka-sink-data-plane"?: ConfigSection<EventingKafkaSinkDataPlaneKeys>;
  /** How Kafka's sink talks to Kafka and over HTTP. */
  "config-kafka-sink-data-plane"?: ConfigSection<EventingKafkaSinkDataPlaneKeys>;
  /** The Kafka and HTTP clients of the source's dispatcher. */
  "kafka-source-data-plane"?: ConfigSection<EventingKafkaSourceDataPlaneKeys>;
  /** The Kafka and HTTP clients of the source's dispatcher. */
  "config-kafka-source-data-plane"?: ConfigSection<EventingKafkaSourceDataPlaneKeys>;
  /** The annotations for KEDA that a KafkaSource gets. */
  "kafka-source-defaults"?: ConfigSection<EventingKafkaSourceDefaultsKeys>;
  /** The annotations for KEDA that a KafkaSource gets. */
  "config-kafka-source-defaults"?: ConfigSection<EventingKafkaSourceDefaultsKeys>;
  /** The addresses of kinds that have none of their own. Each key is `Kind.version.group`. */
  "kreference-mapping"?: ConfigSection<object>;
  /** The addresses of kinds that have none of their own. Each key is `Kind.version.group`. */
  "config-kreference-mapping"?: ConfigSection<object>;
  /** How the replicas of a controller share its work. */
  "leader-election"?: ConfigSection<EventingLeaderElectionKeys>;
  /** How the replicas of a controller share its work. */
  "config-leader-election"?: ConfigSection<EventingLeaderElectionKeys>;
  /** What Knative's own programs log. */
  logging?: ConfigSection<EventingLoggingKeys>;
  /** What Knative's own programs log. */
  "config-logging"?: ConfigSection<EventingLoggingKeys>;
  /** More objects for each namespace that has a Broker of the class KafkaNamespaced. */
  "namespaced-broker-resources"?: ConfigSection<EventingNamespacedBrokerResourcesKeys>;
  /** More objects for each namespace that has a Broker of the class KafkaNamespaced. */
  "config-namespaced-broker-resources"?: ConfigSection<EventingNamespacedBrokerResourcesKeys>;
  /** Metrics, traces and profiling. For the usual settings, use the stack's `observability`. */
  observability?: ConfigSection<EventingObservabilityKeys>;
  /** Metrics, traces and profiling. For the usual settings, use the stack's `observability`. */
  "config-observability"?: ConfigSection<EventingObservabilityKeys>;
  /** Limits for PingSources. */
  "ping-defaults"?: ConfigSection<EventingPingDefaultsKeys>;
  /** Limits for PingSources. */
  "config-ping-defaults"?: ConfigSection<EventingPingDefaultsKeys>;
  /** Where Eventing makes a Broker by itself. */
  sugar?: ConfigSection<EventingSugarKeys>;
  /** Where Eventing makes a Broker by itself. */
  "config-sugar"?: ConfigSection<EventingSugarKeys>;
  /** Traces, up to 1.18. Later minors read them from `observability`. */
  tracing?: ConfigSection<EventingTracingKeys>;
  /** Traces, up to 1.18. Later minors read them from `observability`. */
  "config-tracing"?: ConfigSection<EventingTracingKeys>;
}

export interface EventingBrDefaultChannelKeys {
  /**
   * The kind and spec of that Channel. Left out, it is an InMemoryChannel.
   *
   * Takes an object with the apiVersion and kind of a Channel.
   */
  "channel-template-spec"?: any;
}

export interface EventingBrDefaultsKeys {
  /**
   * The class, config and delivery of Brokers, for the cluster and by namespace. Left out, they use in-memory
   * channels and retry ten times.
   *
   * Takes an object with a clusterDefault, and optionally namespaceDefaults.
   */
  "default-br-config"?: any;
}

export interface EventingDefaultChWebhookKeys {
  /**
   * The kind and spec of Channels, for the cluster and by namespace. Left out, they are InMemoryChannels.
   *
   * Takes an object whose clusterDefault has the apiVersion and kind of a Channel.
   */
  "default-ch-config"?: any;
}

export interface EventingEventingIntegrationsImagesKeys {
  /**
   * The image of aws-ddb-streams-source. Left out, it is the release's own. From 1.18 on.
   *
   * Takes an image reference.
   */
  "aws-ddb-streams-source"?: any;
  /**
   * The image of aws-eventbridge-sink. Left out, it is the release's own. From 1.20 on.
   *
   * Takes an image reference.
   */
  "aws-eventbridge-sink"?: any;
  /**
   * The image of aws-s3-sink. Left out, it is the release's own. From 1.18 on.
   *
   * Takes an image reference.
   */
  "aws-s3-sink"?: any;
  /**
   * The image of aws-s3-source. Left out, it is the release's own. From 1.18 on.
   *
   * Takes an image reference.
   */
  "aws-s3-source"?: any;
  /**
   * The image of aws-sns-sink. Left out, it is the release's own. From 1.18 on.
   *
   * Takes an image reference.
   */
  "aws-sns-sink"?: any;
  /**
   * The image of aws-sqs-sink. Left out, it is the release's own. From 1.18 on.
   *
   * Takes an image reference.
   */
  "aws-sqs-sink"?: any;
  /**
   * The image of aws-sqs-source. Left out, it is the release's own. From 1.18 on.
   *
   * Takes an image reference.
   */
  "aws-sqs-source"?: any;
  /**
   * The image of jsonata-transformer. Left out, it is the release's own. From 1.20 on.
   *
   * Takes an image reference.
   */
  "jsonata-transformer"?: any;
  /**
   * The image of log-sink. Left out, it is the release's own. From 1.18 on.
   *
   * Takes an image reference.
   */
  "log-sink"?: any;
  /**
   * The image of timer-source. Left out, it is the release's own. From 1.18 on.
   *
   * Takes an image reference.
   */
  "timer-source"?: any;
}

export interface EventingEventingTransformationsImagesKeys {
  /**
   * The image of transform-jsonata. Left out, it is the release's own. From 1.18 on.
   *
   * Takes an image reference.
   */
  "transform-jsonata"?: any;
}

export interface EventingFeaturesKeys {
  /**
   * Whether Brokers and Channels take events over HTTPS only, over both, or over HTTP only. It needs cert-manager.
   *
   * Takes "strict", "permissive" or "disabled".
   *
   * @default "disabled"
   */
  "transport-encryption"?: any;
  /**
   * Whether senders of events prove who they are with a token.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "authentication-oidc"?: any;
  /**
   * Who may send to an object that no EventPolicy covers, under `authentication-oidc`. From 1.15 on.
   *
   * Takes "allow-same-namespace", "allow-all" or "deny-all".
   *
   * @default "allow-same-namespace"
   */
  "default-authorization-mode"?: any;
  /**
   * Where the keys of those tokens are looked up. From 1.16 on.
   *
   * Takes a URL.
   *
   * @default "https://kubernetes.default.svc"
   */
  "oidc-discovery-base-url"?: any;
  /**
   * Whether a Trigger or a Subscription may use a Broker or a Channel of another namespace. From 1.14 on.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "cross-namespace-event-links"?: any;
  /**
   * Whether a delivery may set `retryAfterMax`, and so follow a `Retry-After` header.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "delivery-retryafter"?: any;
  /**
   * Whether a delivery may set `timeout`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "enabled"
   */
  "delivery-timeout"?: any;
  /**
   * Whether an EventType is made for each type of event that is seen.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "eventtype-auto-create"?: any;
  /**
   * Whether a reference may name a `group` in place of an `apiVersion`.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kreference-group"?: any;
  /**
   * Whether the section `kreference-mapping` is used.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "kreference-mapping"?: any;
  /**
   * Whether an ApiServerSource may set `filters`. From 1.15 on.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "new-apiserversource-filters"?: any;
  /**
   * Whether a Trigger may set `filters`. From 1.15 it always may. Up to 1.14.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "enabled"
   */
  "new-trigger-filters"?: any;
  /**
   * How long a RequestReply waits for its reply. From 1.17 on.
   *
   * Takes an ISO 8601 duration such as "PT30S".
   *
   * @default "PT30S"
   */
  "requestreply-default-timeout"?: any;
}

export interface EventingImcEventDispatcherKeys {
  /**
   * How many idle connections it keeps in all.
   *
   * Takes a whole number.
   *
   * @default "1000"
   */
  MaxIdleConnections?: any;
  /**
   * How many idle connections it keeps to one subscriber.
   *
   * Takes a whole number.
   *
   * @default "100"
   */
  MaxIdleConnectionsPerHost?: any;
}

export interface EventingKafkaAutoscalerKeys {
  /**
   * The autoscaler.
   *
   * Takes "keda.autoscaling.knative.dev" or "disabled".
   *
   * @default "keda.autoscaling.knative.dev"
   */
  class?: any;
  /**
   * The fewest consumers.
   *
   * Takes a whole number.
   *
   * @default "0"
   */
  "min-scale"?: any;
  /**
   * The most consumers.
   *
   * Takes a whole number.
   *
   * @default "50"
   */
  "max-scale"?: any;
  /**
   * The seconds between two looks at the lag.
   *
   * Takes a whole number.
   *
   * @default "10"
   */
  "polling-interval"?: any;
  /**
   * The seconds without events before the consumers go.
   *
   * Takes a whole number.
   *
   * @default "30"
   */
  "cooldown-period"?: any;
  /**
   * The waiting messages for which one consumer is added.
   *
   * Takes a whole number.
   *
   * @default "100"
   */
  "lag-threshold"?: any;
}

export interface EventingKafkaBrokerConfigKeys {
  /**
   * The Kafka brokers to connect to first.
   *
   * Takes a list, or text with commas between its items, each host:port.
   *
   * @default "my-cluster-kafka-bootstrap.kafka:9092"
   */
  "bootstrap.servers"?: any;
  /**
   * The Secret with the protocol and the credentials for Kafka.
   *
   * Takes the name of a Secret.
   */
  "auth.secret.ref.name"?: any;
  /**
   * The namespace of that Secret. Left out, it is this ConfigMap's.
   *
   * Takes the name of a namespace.
   */
  "auth.secret.ref.namespace"?: any;
  /**
   * The partitions of a Broker's topic.
   *
   * Takes a whole number, at least 1.
   *
   * @default "10"
   */
  "default.topic.partitions"?: any;
  /**
   * The copies of a Broker's topic.
   *
   * Takes a whole number, at least 1 and at most 32767.
   *
   * @default "3"
   */
  "default.topic.replication.factor"?: any;
}

export interface EventingKafkaBrokerDataPlaneKeys {
  /**
   * The settings of its Kafka producer. A value replaces the whole shipped file.
   *
   * Takes Java properties.
   */
  "config-kafka-broker-producer.properties"?: any;
  /**
   * The settings of its HTTP server. A value replaces the whole shipped file.
   *
   * Takes Java properties.
   */
  "config-kafka-broker-httpserver.properties"?: any;
  /**
   * The settings of its Kafka consumer. A value replaces the whole shipped file.
   *
   * Takes Java properties.
   */
  "config-kafka-broker-consumer.properties"?: any;
  /**
   * The settings of its HTTP client. A value replaces the whole shipped file.
   *
   * Takes Java properties.
   */
  "config-kafka-broker-webclient.properties"?: any;
}

export interface EventingKafkaChannelConfigKeys {
  /**
   * The Kafka brokers to connect to first.
   *
   * Takes a list, or text with commas between its items, each host:port.
   *
   * @default "my-cluster-kafka-bootstrap.kafka:9092"
   */
  "bootstrap.servers"?: any;
  /**
   * The Secret with the protocol and the credentials for Kafka.
   *
   * Takes the name of a Secret.
   */
  "auth.secret.ref.name"?: any;
  /**
   * The namespace of that Secret. Left out, it is this ConfigMap's.
   *
   * Takes the name of a namespace.
   */
  "auth.secret.ref.namespace"?: any;
}

export interface EventingKafkaChannelDataPlaneKeys {
  /**
   * The settings of its Kafka producer. A value replaces the whole shipped file.
   *
   * Takes Java properties.
   */
  "config-kafka-channel-producer.properties"?: any;
  /**
   * The settings of its HTTP server. A value replaces the whole shipped file.
   *
   * Takes Java properties.
   */
  "config-kafka-channel-httpserver.properties"?: any;
  /**
   * The settings of its Kafka consumer. A value replaces the whole shipped file.
   *
   * Takes Java properties.
   */
  "config-kafka-channel-consumer.properties"?: any;
  /**
   * The settings of its HTTP client. A value replaces the whole shipped file.
   *
   * Takes Java properties.
   */
  "config-kafka-channel-webclient.properties"?: any;
}

export interface EventingKafkaConfigLoggingKeys {
  /**
   * The whole configuration of Logback.
   *
   * Takes Logback's XML.
   */
  "config.xml"?: any;
}

export interface EventingKafkaDeschedulerKeys {
  /**
   * Which pods are left out. Up to 1.15.
   *
   * Takes a list of policies.
   */
  predicates?: any;
  /**
   * How the others are ranked. Up to 1.15.
   *
   * Takes a list of policies.
   */
  priorities?: any;
}

export interface EventingKafkaFeaturesKeys {
  /**
   * Whether a dispatcher limits its rate by its replicas.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "dispatcher-rate-limiter"?: any;
  /**
   * Whether ordered delivery reports metrics of its own.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "dispatcher-ordered-executor-metrics"?: any;
  /**
   * Whether KEDA scales the consumers.
   *
   * Takes "enabled", "allowed" or "disabled".
   *
   * @default "disabled"
   */
  "controller-autoscaler-keda"?: any;
  /**
   * The consumer group of a Trigger.
   *
   * Takes a Go template over the object's metadata, such as {{.Namespace}}-{{.Name}}.
   *
   * @default "knative-trigger-{{ .Namespace }}-{{ .Name }}"
   */
  "triggers-consumergroup-template"?: any;
  /**
   * The topic of a Broker.
   *
   * Takes a Go template over the object's metadata, such as {{.Namespace}}-{{.Name}}.
   *
   * @default "knative-broker-{{ .Namespace }}-{{ .Name }}"
   */
  "brokers-topic-template"?: any;
  /**
   * The topic of a KafkaChannel.
   *
   * Takes a Go template over the object's metadata, such as {{.Namespace}}-{{.Name}}.
   *
   * @default "knative-messaging-kafka.{{ .Namespace }}.{{ .Name }}"
   */
  "channels-topic-template"?: any;
}

export interface EventingKafkaLeaderElectionKeys {
  /**
   * How long the others wait before they take over from a silent leader.
   *
   * Takes a duration such as "90s" or "1h30m".
   *
   * @default "15s"
   */
  "lease-duration"?: any;
  /**
   * How long a leader tries to renew its lease before it gives up.
   *
   * Takes a duration such as "90s" or "1h30m".
   *
   * @default "10s"
   */
  "renew-deadline"?: any;
  /**
   * The pause between two attempts to get or renew a lease.
   *
   * Takes a duration such as "90s" or "1h30m".
   *
   * @default "2s"
   */
  "retry-period"?: any;
  /**
   * Into how many shares the work is split, each with its own leader.
   *
   * Takes a whole number, at least 1 and at most 10.
   *
   * @default "1"
   */
  buckets?: any;
}

export interface EventingKafkaSchedulerKeys {
  /**
   * Which pods are left out. Up to 1.15.
   *
   * Takes a list of policies.
   */
  predicates?: any;
  /**
   * How the others are ranked. Up to 1.15.
   *
   * Takes a list of policies.
   */
  priorities?: any;
}

export interface EventingKafkaSinkDataPlaneKeys {
  /**
   * The settings of its Kafka producer. A value replaces the whole shipped file.
   *
   * Takes Java properties.
   */
  "config-kafka-sink-producer.properties"?: any;
  /**
   * The settings of its HTTP server. A value replaces the whole shipped file.
   *
   * Takes Java properties.
   */
  "config-kafka-sink-httpserver.properties"?: any;
}

export interface EventingKafkaSourceDataPlaneKeys {
  /**
   * The settings of its Kafka consumer. A value replaces the whole shipped file.
   *
   * Takes Java properties.
   */
  "config-kafka-source-consumer.properties"?: any;
  /**
   * The settings of its Kafka producer. A value replaces the whole shipped file.
   *
   * Takes Java properties.
   */
  "config-kafka-source-producer.properties"?: any;
  /**
   * The settings of its HTTP client. A value replaces the whole shipped file.
   *
   * Takes Java properties.
   */
  "config-kafka-source-webclient.properties"?: any;
}

export interface EventingKafkaSourceDefaultsKeys {
  /**
   * The autoscaler. Left empty, none is set.
   *
   * Takes "keda.autoscaling.knative.dev".
   *
   * @default ""
   */
  autoscalingClass?: any;
  /**
   * The fewest consumers.
   *
   * Takes a whole number.
   *
   * @default "1"
   */
  minScale?: any;
  /**
   * The most consumers.
   *
   * Takes a whole number.
   *
   * @default "1"
   */
  maxScale?: any;
  /**
   * The seconds between two looks at the lag.
   *
   * Takes a whole number.
   *
   * @default "30"
   */
  pollingInterval?: any;
  /**
   * The seconds without events before the consumers go.
   *
   * Takes a whole number.
   *
   * @default "300"
   */
  cooldownPeriod?: any;
  /**
   * The waiting messages for which one consumer is added.
   *
   * Takes a whole number.
   *
   * @default "10"
   */
  kafkaLagThreshold?: any;
}

export interface EventingLeaderElectionKeys {
  /**
   * How long the others wait before they take over from a silent leader.
   *
   * Takes a duration such as "90s" or "1h30m".
   *
   * @default "60s"
   */
  "lease-duration"?: any;
  /**
   * How long a leader tries to renew its lease before it gives up.
   *
   * Takes a duration such as "90s" or "1h30m".
   *
   * @default "40s"
   */
  "renew-deadline"?: any;
  /**
   * The pause between two attempts to get or renew a lease.
   *
   * Takes a duration such as "90s" or "1h30m".
   *
   * @default "10s"
   */
  "retry-period"?: any;
  /**
   * Into how many shares the work is split, each with its own leader.
   *
   * Takes a whole number, at least 1 and at most 10.
   *
   * @default "1"
   */
  buckets?: any;
}

export interface EventingLoggingKeys {
  /**
   * The settings of the zap logger, such as its encoding.
   *
   * Takes an object, or its JSON.
   */
  "zap-logger-config"?: any;
  /**
   * The least severe messages that controller logs.
   *
   * Takes "debug", "info", "warn", "warning", "error", "dpanic", "panic" or "fatal".
   */
  "loglevel.controller"?: any;
  /**
   * The least severe messages that webhook logs.
   *
   * Takes "debug", "info", "warn", "warning", "error", "dpanic", "panic" or "fatal".
   */
  "loglevel.webhook"?: any;
  /**
   * How much Kubernetes' client library logs. From 1.23 on.
   *
   * Takes a whole number, at least 0 and at most 9.
   *
   * @default "0"
   */
  "klog-verbosity"?: any;
}

export interface EventingNamespacedBrokerResourcesKeys {
  /**
   * Those objects.
   *
   * Takes a list of Kubernetes objects, in which {{.Namespace}} is filled in.
   *
   * @default "[]"
   */
  resources?: any;
}

export interface EventingObservabilityKeys {
  /**
   * How the metrics of Knative's own programs are exported. From 1.19 on.
   *
   * Takes "prometheus", "grpc", "http/protobuf" or "none".
   *
   * @default "none"
   */
  "metrics-protocol"?: any;
  /**
   * Where the metrics of Knative's own programs go. From 1.19 on.
   *
   * Takes a URL, or for Prometheus the host:port to listen on.
   *
   * @default ""
   */
  "metrics-endpoint"?: any;
  /**
   * How often the metrics of Knative's own programs are pushed. Left out, the exporter decides. From 1.19 on.
   *
   * Takes a duration such as "90s" or "1h30m", at least 0s.
   */
  "metrics-export-interval"?: any;
  /**
   * How traces are exported. From 1.19 on.
   *
   * Takes "grpc", "http/protobuf", "stdout" or "none".
   *
   * @default "none"
   */
  "tracing-protocol"?: any;
  /**
   * Where traces go. From 1.19 on.
   *
   * Takes a URL.
   *
   * @default ""
   */
  "tracing-endpoint"?: any;
  /**
   * The share of requests that start a trace. From 1.19 on.
   *
   * Takes a number, at least 0 and at most 1.
   *
   * @default "0"
   */
  "tracing-sampling-rate"?: any;
  /**
   * Whether the programs serve Go's profiler on port 8008. From 1.19 on.
   *
   * Takes "enabled" or "disabled".
   *
   * @default "disabled"
   */
  "runtime-profiling"?: any;
  /**
   * How often the Go runtime's own metrics are read. From 1.19 on.
   *
   * Takes a duration such as "90s" or "1h30m", at least 0s.
   *
   * @default "15s"
   */
  "runtime-export-interval"?: any;
  /**
   * How metrics are exported. Up to 1.18. Later minors have metrics-protocol.
   *
   * Takes "prometheus", "opencensus" or "none".
   *
   * @default "prometheus"
   */
  "metrics.backend-destination"?: any;
  /**
   * Where the OpenCensus collector is. Up to 1.18. Later minors have metrics-endpoint.
   *
   * Takes a host:port.
   */
  "metrics.opencensus-address"?: any;
  /**
   * Whether the programs serve Go's profiler. Up to 1.18. Later minors have runtime-profiling.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "profiling.enable"?: any;
  /**
   * Whether a source reports a failed delivery as a Kubernetes Event.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  "sink-event-error-reporting.enable"?: any;
  /**
   * The seconds between two reports of metrics. Up to 1.18. Later minors have metrics-export-interval.
   *
   * Takes a whole number.
   */
  "metrics.reporting-period-seconds"?: any;
  /**
   * How the metrics of requests are exported. Up to 1.18.
   *
   * Takes text.
   */
  "metrics.request-metrics-backend-destination"?: any;
  /**
   * A setting of the former Stackdriver exporter. Up to 1.18.
   *
   * Takes text.
   */
  "metrics.allow-stackdriver-custom-metrics"?: any;
  /**
   * A setting of the former Stackdriver exporter. Up to 1.18.
   *
   * Takes text.
   */
  "metrics.stackdriver-project-id"?: any;
}

export interface EventingPingDefaultsKeys {
  /**
   * The most bytes that a PingSource may send. With -1 there is no bound.
   *
   * Takes a whole number.
   *
   * @default "-1"
   */
  "data-max-size"?: any;
}

export interface EventingSugarKeys {
  /**
   * The namespaces that get a Broker called `default`.
   *
   * Takes a label selector, or {} for all.
   *
   * @default ""
   */
  "namespace-selector"?: any;
  /**
   * The Triggers whose Broker is made if it is missing.
   *
   * Takes a label selector, or {} for all.
   *
   * @default ""
   */
  "trigger-selector"?: any;
}

export interface EventingTracingKeys {
  /**
   * Where traces go. Up to 1.18. Later minors have tracing-protocol in the section observability.
   *
   * Takes "zipkin" or "none".
   *
   * @default "none"
   */
  backend?: any;
  /**
   * Where Zipkin takes spans. Up to 1.18. Later minors have tracing-endpoint in the section observability.
   *
   * Takes a URL.
   *
   * @default ""
   */
  "zipkin-endpoint"?: any;
  /**
   * The share of requests that start a trace. Up to 1.18. Later minors have tracing-sampling-rate in the section
   * observability.
   *
   * Takes a number, at least 0 and at most 1.
   *
   * @default "0.1"
   */
  "sample-rate"?: any;
  /**
   * Whether every request is traced. Up to 1.18. Later minors have tracing-sampling-rate in the section
   * observability.
   *
   * Takes true or false.
   *
   * @default "false"
   */
  debug?: any;
}

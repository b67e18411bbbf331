// Serving's ConfigMaps, and its feature flags.
import { changedIn, featureFlag, oneOf, tolerated } from "../kinds";
import { type Key, key, type Section, type Sections } from "../section";
import { autoscaler, gc } from "./autoscaler";
import { leaderElection, logging } from "./common";
import { certmanager, domain, network } from "./network";
import { servingObservability, tracing } from "./observability";
import { defaults, deployment } from "./revisions";

const flag = (about: string, fallback = "disabled"): Key => key(featureFlag, fallback, about);
const allows = (what: string, fallback?: string): Key => flag(`Whether a Knative Service may ${what}.`, fallback);

const securePodDefaults = changedIn(
  20,
  featureFlag,
  tolerated(oneOf("enabled", "AllowRootBounded", "disabled"), "ignored"),
);

const features: Section = {
  about: "Feature flags. Most let a Knative Service use a field of a pod.",
  keys: {
    "multi-container": allows("have several containers", "enabled"),
    "multi-container-probing": allows("have probes on its sidecars"),
    "kubernetes.containerspec-addcapabilities": allows("add Linux capabilities"),
    "kubernetes.podspec-affinity": allows("set `affinity`"),
    "kubernetes.podspec-dnsconfig": allows("set `dnsConfig`"),
    "kubernetes.podspec-dnspolicy": allows("set `dnsPolicy`"),
    "kubernetes.podspec-fieldref": allows("take environment variables from its pod's fields"),
    "kubernetes.podspec-hostaliases": allows("set `hostAliases`"),
    "kubernetes.podspec-hostipc": allows("set `hostIPC`"),
    "kubernetes.podspec-hostnetwork": allows("set `hostNetwork`"),
    "kubernetes.podspec-hostpid": allows("set `hostPID`"),
    "kubernetes.podspec-init-containers": allows("have init containers"),
    "kubernetes.podspec-nodeselector": allows("set `nodeSelector`"),
    "kubernetes.podspec-persistent-volume-claim": allows("mount a PersistentVolumeClaim"),
    "kubernetes.podspec-persistent-volume-write": allows("write to a PersistentVolumeClaim"),
    "kubernetes.podspec-priorityclassname": allows("set `priorityClassName`"),
    "kubernetes.podspec-runtimeclassname": allows("set `runtimeClassName`"),
    "kubernetes.podspec-schedulername": allows("set `schedulerName`"),
    "kubernetes.podspec-securitycontext": allows("set its pod's `securityContext`"),
    "kubernetes.podspec-shareprocessnamespace": allows("set `shareProcessNamespace`"),
    "kubernetes.podspec-tolerations": allows("set `tolerations`"),
    "kubernetes.podspec-topologyspreadconstraints": allows("set `topologySpreadConstraints`"),
    "kubernetes.podspec-volumes-csi": allows("have `csi` volumes"),
    "kubernetes.podspec-volumes-emptydir": allows("have `emptyDir` volumes", "enabled"),
    "kubernetes.podspec-volumes-ephemeral": allows("have `ephemeral` volumes"),
    "kubernetes.podspec-volumes-hostpath": allows("have `hostPath` volumes"),
    "kubernetes.podspec-volumes-image": allows("have `image` volumes"),
    "kubernetes.podspec-volumes-mount-propagation": allows("set `mountPropagation`"),
    "kubernetes.podspec-dryrun": flag("Whether the webhook tries a Service's pod on the API server first.", "allowed"),
    "secure-pod-defaults": key(
      securePodDefaults,
      "disabled",
      "Whether apps get a restrictive security context unless they set their own. `AllowRootBounded`, from 1.20, still lets them run as root.",
    ),
    "tag-header-based-routing": flag("Whether a request can choose a tag with the header `Knative-Serving-Tag`."),
    "autodetect-http2": flag("Whether the queue-proxy finds out by itself that an app speaks HTTP/2."),
    "queueproxy.mount-podinfo": flag("Whether the queue-proxy can read its pod's annotations from a volume."),
    "queueproxy.resource-defaults": flag(
      "Whether the queue-proxy gets Knative's own requests and limits where none are set.",
    ),
  },
};

const LOGGERS = ["activator", "autoscaler", "controller", "hpaautoscaler", "queueproxy", "webhook"];

export const SERVING_SECTIONS: Sections = {
  autoscaler,
  certmanager,
  defaults,
  deployment,
  domain,
  features,
  gc,
  "leader-election": leaderElection(),
  logging: logging(LOGGERS),
  network,
  observability: servingObservability,
  tracing,
};

// The table of all checks: the id, the level and the description of each. judge.ts applies it, and
// docs/reference/checks.md is generated from it.
import { merge } from "./merge";

export type Level = "error" | "warning";

/** A fact about a run, or about one problem, that makes some checks only warn or turns them off. */
export type Circumstance =
  | "foreign-operator" // Someone else runs the Operator, so it may bundle what the catalog does not know.
  | "unknown-minor" // The catalog lacks the minor of the Operator, Serving or Eventing, so names come from another minor.
  | "unseen-objects" // The Operator applies objects that cannot be seen from here, so any name could be right.
  | "misread-switch" // An arg that turns something on is invalid, so its default took its place.
  | "no-patches" // This update registers no Patch resource.
  | "depends-on" // A resource in the component's `dependsOn` may still create what is missing.
  | "unseen-maker" // Something that cannot be seen into, such as a Helm chart or a skipped `apply`, may create what is missing.
  | "likeness" // The finding rests on two things being alike, as two topics of one name on servers with other names are.
  | "nothing-served" // The cluster has no Knative Service whose requests could fail, or no object of Eventing's.
  | "nothing-starved" // Held traffic keeps no new revision from the requests that the program asks for.
  | "may-work" // What cannot be seen from here decides, such as a Broker's default class or a subscriber's answers.
  | "nothing-to-read" // No read has failed. It is not known which cluster or which object to read.
  | "preview";

export interface Check {
  level: Level;
  /** What the check finds, as users read it in the reference. */
  about: string;
  /** When the check only warns, or is off. */
  under?: Partial<Record<Circumstance, "warning" | "off">>;
  /** Whether `<id>:<subject>` waives the whole check, whatever the subject is. */
  waivedWhole?: true;
  /**
   * What the problem means to the `import` command. `inert`: the Operator ignores the setting. `fault`: the input
   * cannot have worked.
   */
  onImport?: "inert" | "fault";
}

type Trait = Partial<Check>;
const refuse = (about: string, ...traits: Trait[]): Check => merge({ level: "error", about }, ...traits) as Check;
const warn = (about: string, ...traits: Trait[]): Check => refuse(about, { level: "warning" }, ...traits);
const warnsUnder = (circumstance: Circumstance): Trait => ({ under: { [circumstance]: "warning" } });

/** For a check that is right only for the minors that the catalog has. */
const KNOWN_MINOR: Trait = { under: { "unknown-minor": "off" } };
/** For a check against what the catalog says that a release ships. */
const CATALOG = merge(KNOWN_MINOR, warnsUnder("foreign-operator"));
/** For a check that the user has named an object that exists. */
const NAME = merge(CATALOG, warnsUnder("unseen-objects"));
/** For a check whose finding may be no more than the consequence of an invalid arg that turns something on. */
const FOLLOW_ON: Trait = { under: { "misread-switch": "off" } };
const INERT: Trait = { onImport: "inert" };
const FAULT: Trait = { onImport: "fault" };

/** The checks that need no cluster. Ids are public: users waive checks by them. */
export const PLAN_CHECKS = {
  "unknown-arg": refuse("An arg that does not exist. Waived, it is ignored."),
  "invalid-value": refuse("A value of the wrong type or form, or two that exclude each other.", FAULT),
  "unknown-field": refuse("A field that the CRD of the Operator or of an application does not have.", CATALOG),
  "unknown-workload": refuse("A workload that this version does not have.", NAME, INERT),
  "unknown-container": refuse("A container that the workload does not have.", CATALOG, INERT),
  "unknown-service": refuse("A Service that this version does not have.", NAME, INERT),
  "unknown-service-account": refuse("A ServiceAccount that this version does not have.", NAME),
  "unknown-budget": refuse("A PodDisruptionBudget that this version does not have.", NAME, INERT),
  "unknown-config-section": refuse("A config section that names no ConfigMap of this version.", NAME, INERT),
  "unknown-image-key": refuse("A key of `spec.registry.override` that matches no image.", NAME, INERT),
  "not-enabled": refuse(
    "A setting for an ingress or source that is off.",
    FOLLOW_ON,
    INERT,
    warnsUnder("unseen-objects"),
  ),
  "version-not-bundled": refuse("A version, ingress or source that the Operator does not bundle.", CATALOG),
  "ingress-class": refuse("An ingress class that no enabled ingress answers to.", FOLLOW_ON),
  "shared-namespace": refuse("Two of the Operator, Serving and Eventing in one namespace.", FOLLOW_ON),
  "fixed-namespace": refuse("A source or `transport-encryption` that works only in `knative-eventing`."),
  "invalid-quantity": refuse("A request or limit that is no Kubernetes quantity.", FAULT),
  "request-above-limit": refuse(
    "A request above its limit. Either of the two may be the value that Knative ships.",
    CATALOG,
  ),
  "selector-label": refuse("A new value for a label by which the workload selects its pods.", CATALOG),
  "probe-override": refuse(
    "Timing for a probe that the container does not have, or a probe without any timing, which would delete it.",
    CATALOG,
  ),
  "kourier-service": refuse("Fields of the ingress's Service that do not fit its type.", FAULT),
  "config-example": refuse("The key `_example`, which Knative ignores and its webhook protects.", INERT),
  "config-value": refuse(
    "A config value, or a pair of them, that Knative refuses or cannot start or route with.",
    KNOWN_MINOR,
    FAULT,
  ),
  "config-spelling": refuse("One config section under both its names, such as `network` and `config-network`."),
  "custom-manifests": refuse("`spec.manifests`, which replaces the bundled Knative."),
  "operator-crash": refuse("A setting that makes the Operator crash.", FAULT),
  "additional-manifest": refuse("An additional manifest that the Operator cannot load."),
  "tls-unsupported": refuse("A TLS setting that the ingress or the version does not support.", FOLLOW_ON),
  "broker-config": refuse("A default class of Brokers that needs a config in each namespace."),
  "mirror-incomplete": refuse("A registry mirror for a release whose images this package does not know."),
  "shipped-field": refuse("A field of `securityContext` that the workload ships with another value.", CATALOG),
  "pod-security": refuse("A pod that restricted Pod Security would refuse, whatever is added to it.", CATALOG),
  "too-large": refuse("More data than Kubernetes can store in one object.", FAULT),
  "beyond-catalog": warn(
    "A release that is newer than this package knows. A new patch is checked like the rest of its minor. For a new minor, names are not checked, and an application's unknown fields and choices are left to the cluster.",
  ),
  "unknown-config-key": warn("A config key that this version does not document, or no longer does.", KNOWN_MINOR),
  "ignored-value": warn(
    "A config value, or a part of one, that Knative or the Operator silently ignores.",
    KNOWN_MINOR,
  ),
  "risky-value": warn(
    "A config value that Knative accepts, and with which some of your objects then fail.",
    KNOWN_MINOR,
  ),
  "broker-class": warn("A class of Brokers that nothing in the stack answers to."),
  "unmatched-container": warn("An entry of `spec.resources` whose container no Deployment has.", KNOWN_MINOR, {
    under: { "unseen-objects": "off" },
  }),
  "host-port": warn("Two workloads on the host's network that declare the same port.", KNOWN_MINOR),
  "node-port": warn("A node port outside the range that Kubernetes has by default."),
  "autoscaled-replicas": warn("`replicas` on a workload whose count something else decides."),
  "budget-blocks-drain": warn("A disruption budget that lets no pod be evicted."),
  "endless-reconcile": warn("A source or security guard that makes the Operator reconcile without end."),
  "no-effect": warn("A field that the Operator accepts and never reads."),
  "unmirrored-manifest": warn("A manifest URL beside a registry mirror: its images cannot be seen."),
  "unreached-manifest": warn(
    "A manifest URL beside `scheduling`, `replicas` or `podSecurity`: its workloads cannot be seen.",
  ),
} satisfies Record<string, Check>;

/** The checks against the live cluster and the engine. */
export const CLUSTER_CHECKS = {
  "old-pulumi": refuse("The Pulumi CLI is older than this package supports."),
  "unsupported-option": refuse("A resource option that would have no effect on the component. Waived, it is ignored."),
  "cluster-unreadable": refuse(
    "The cluster cannot be read, or its kubeconfig or an application's namespace is not known yet. A warning in preview. Waived, `up` goes on with no other cluster check, no steps and no wait for pods.",
    warnsUnder("preview"),
    warnsUnder("nothing-to-read"),
  ),
  "state-unreadable": refuse(
    "The engine cannot read the stack's state. A warning in preview. Waived, an application is taken for a new one.",
    warnsUnder("preview"),
  ),
  "kubernetes-version": refuse(
    "Kubernetes is too old. Waiving it, with any subject, also sets `KUBERNETES_MIN_VERSION` on every pod.",
    {
      waivedWhole: true,
    },
  ),
  prerequisite: refuse(
    "Something that must exist is absent: what an ingress or source depends on, cert-manager, a fitting ClusterIssuer, a PriorityClass, the Operator, a namespace, or an object that an application uses.",
    warnsUnder("depends-on"),
    warnsUnder("unseen-maker"),
  ),
  "duplicate-stack": refuse(
    "Two components of one program install the Operator, Serving or Eventing on the same cluster.",
  ),
  "duplicate-object": refuse("Two applications of one program have the same object or the same domain on one cluster."),
  renamed: refuse("The component was renamed or moved without an alias."),
  "already-installed": refuse("An object to be created exists and is not this component's."),
  "namespace-exists": refuse("A namespace to be created exists and is not this component's."),
  "installed-elsewhere": refuse("The Operator or a custom resource exists under another name or namespace."),
  "installed-without-operator": refuse("Knative runs on the cluster from plain manifests."),
  terminating: refuse("A custom resource, a namespace or an object of the Operator is still being deleted."),
  missing: refuse("An object in the stack's state is gone from the cluster."),
  "concurrent-install": refuse("Another stack installs Knative on the same cluster at the same time."),
  "provider-change": refuse(
    "Another provider for the same cluster, which would replace every object, or `--replace` of an application's object.",
  ),
  "client-side-apply": refuse(
    "The provider has `enableServerSideApply: false`. A warning until an update needs a patch: a step, `serviceAccounts`, or a field that the Operator lacks.",
    warnsUnder("no-patches"),
  ),
  "operator-removal": refuse("Turning off the Operator, or replacing a CRD of it, would delete Knative."),
  "namespace-removal": refuse("Turning off `createNamespace`, or replacing a namespace, would delete what runs in it."),
  "in-use": refuse(
    "Turning off Serving, Eventing, a source or a data plane would leave objects without their controller, or the update deletes an object that an application uses, in this stack or elsewhere on the cluster. A warning in a preview that skips an `apply`, which may keep the object.",
    warnsUnder("unseen-maker"),
    warnsUnder("likeness"),
  ),
  "unsafe-move": refuse(
    "A new name or namespace for an object that holds events, a new namespace for a domain, or another kind for a KnativeResource. On Kafka, also a new name, namespace, Broker or channel for a Trigger or a Subscription, and rearranged steps or branches.",
    warnsUnder("unseen-maker"),
    warnsUnder("likeness"),
  ),
  "held-secret": refuse(
    "The update deletes or replaces a Secret that Kafka's controller holds by a finalizer, and would hang.",
    warnsUnder("unseen-maker"),
  ),
  "stale-finalizer": warn("Kafka's controller still holds a Secret that a Broker no longer logs in with."),
  rejected: refuse(
    "The API server rejects the dry run of an application's object. This is reported for an object that has a secret or files, that replaces a deleted object, or that has a field which its CRD lacks.",
  ),
  "implicit-upgrade": refuse("The default version differs from the installed minor, and no version is set."),
  "upgrade-path": refuse(
    "The Operator does not bundle every minor on the way, or a local manifest fits only the last minor.",
    warnsUnder("foreign-operator"),
  ),
  "stored-version": refuse("An Operator CRD still stores v1alpha1."),
  "ghost-role": refuse("A ClusterRole was left by an earlier uninstall."),
  "tls-first-install": refuse(
    "A first install with `systemInternal` TLS under an Operator on which it never finishes.",
  ),
  "tls-gap": refuse(
    "A change of `systemInternal` TLS on a running install, during which requests fail. A warning where the cluster has no Knative Service.",
    warnsUnder("nothing-served"),
  ),
  "address-change": refuse("Another ingress or load balancer for an install that has Services.", {
    under: { "nothing-served": "off" },
  }),
  "auth-gap": refuse(
    "Turning on `authentication-oidc`, or a stricter `default-authorization-mode`, on an Eventing that is in use. Both can cut off senders.",
    { under: { "nothing-served": "off" } },
  ),
  "unknown-ca": refuse(
    "Cluster-local TLS beside Eventing, from an issuer whose CA cannot be known. Waived, no trust bundle is made.",
  ),
  "adopt-change": refuse("An adoption that also changes the version or the ingress, or drops settings."),
  "adopt-provider": refuse(
    "An adoption, or objects that the state has lost, with a provider that does not take over existing objects.",
  ),
  adoption: warn("What an adoption changes, and what to do after it."),
  "rollback-leftovers": warn(
    "A rollback of Knative and the Operator in one update. The older Operator cannot remove the newer version's objects.",
  ),
  "stale-setting": warn("A setting on the custom resource that another tool wrote and the program lacks."),
  drift: warn("A setting on the custom resource that someone changed or removed since the last update."),
  "not-ready": warn(
    "Knative is unhealthy, and this update did not change it. If an earlier change never rolled out, the update fails instead, unless this is waived.",
  ),
  "kept-namespace": warn(
    "An application names no namespace, and stays where it is, although a new application would go to another namespace.",
  ),
  "no-retries": warn("An existing `delivery` runs without retries, and the program does not set `retry`."),
  gateway: warn("A Gateway that Serving's routes need is missing, or has no address."),
  "no-address": warn("The ingress's load balancer has no address."),
} satisfies Record<string, Check>;

/** The checks that only applications have. They share the others with the stack. */
export const APP_CHECKS = {
  "traffic-split": refuse("Traffic that does not add up to 100, or a target that is not one revision that exists."),
  "held-traffic": refuse(
    "A new revision that would not get its requests, as a person or another tool has set the Service's traffic. A warning for any other update of such a Service. Waived, the traffic is still left alone.",
    warnsUnder("nothing-starved"),
  ),
  "cannot-verify": refuse(
    "`smokeTests` or `canary.steps` where the API server's proxy cannot be used, or where Serving has no request metrics for the steps.",
  ),
  "failed-release": refuse(
    "The newest revision has failed its release, and the program still asks for it. Waived, the release is tried again.",
  ),
  "unverified-revision": warn(
    "A revision of a Service with checks that only a transform or an overwritten hand edit has made, and that therefore had no release.",
  ),
  "scale-bounds": refuse("A minimum of pods above the maximum, or an activation scale outside the two."),
  reserved: refuse("A port, a variable, a path or a container's name that Serving keeps for itself."),
  "feature-flag": refuse("A field whose feature flag is off."),
  "above-limit": refuse("A timeout, a concurrency, a scale or a size that Knative's config does not allow."),
  "revision-name": refuse("An edit of a revision that keeps the name of an existing revision."),
  "replaced-container": refuse(
    "An entry of the raw `containers` that looks like a sidecar, and would change the app's own.",
  ),
  "two-sinks": refuse("A Service that has the arg `sink`, and is the subject of a SinkBinding too."),
  "never-ready": refuse("An object that Knative accepts, and then cannot make ready."),
  "derived-name": refuse(
    "A name from which Knative makes an invalid one: a host, a certificate or a Kubernetes Service. A warning where that depends on a Broker's class or on the version of Kubernetes.",
    warnsUnder("may-work"),
  ),
  "no-certificate": refuse(
    "`redirectHttp` for a host that has no certificate. A warning with Istio or an external ingress, which may have one of its own.",
    warnsUnder("may-work"),
  ),
  "event-loop": refuse(
    "A destination that leads back to where the events come from. A warning where only answers or failed events go back, and where the way back leads through several applications.",
    warnsUnder("may-work"),
  ),
  "unresolvable-image": warn("An image in a registry such as `localhost`, in which Serving cannot look up a tag."),
  "slow-start": warn("A probe that takes longer than the progress deadline or `readyTimeoutSeconds`."),
  "overridden-arg": warn("An arg to which `spec`, `labels`, `annotations` or `podAnnotations` gives another value."),
  undeliverable: refuse(
    "A destination that turns ready and loses events: a Kubernetes Service without port 80, a path beside a Broker, a channel or a sink, or a URL with a login that a channel would send to.",
    warnsUnder("unseen-maker"),
  ),
  "no-events": warn(
    "An object that turns ready and then gets or sends no event, as with a `*` in a filter, or a schedule that never comes.",
  ),
  "filter-grouping": warn(
    "A CloudEvents SQL filter that Eventing groups otherwise than SQL does, such as `a AND b OR c`.",
  ),
  "immutable-field": refuse("An edit of a field that cannot change, such as a Broker's class."),
  "not-installed": refuse(
    "A kind that the KnativeStack does not install. A warning where the cluster has it, or a manifest may bring it.",
    warnsUnder("unseen-maker"),
  ),
  "plain-secret": warn(
    "A secret of `env` that runs as plain text, in an object that is being adopted or in a revision that keeps its name.",
  ),
  "hand-edit": warn(
    "A field that someone has changed on the cluster, and that this update or the next write of the object overwrites.",
  ),
  "ignored-setting": warn(
    "A setting that Knative accepts and ignores, such as a misspelt annotation, or `filter` beside `filters`.",
  ),
} satisfies Record<string, Check>;

export const CHECKS: Record<CheckId, Check> = { ...PLAN_CHECKS, ...CLUSTER_CHECKS, ...APP_CHECKS };

export type CheckId = keyof typeof PLAN_CHECKS | keyof typeof CLUSTER_CHECKS | keyof typeof APP_CHECKS;

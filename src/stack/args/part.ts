import type * as pulumi from "@pulumi/pulumi";
import type { Completing, ConfigSection } from "./completing";
import type { WorkloadArgs } from "./workload";

/** Additions to a Kubernetes Service that Knative ships. Each map is merged by key into the shipped map. */
export interface ServiceArgs {
  /** Labels for the Service. */
  readonly labels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Annotations for the Service, such as those that configure a cloud load balancer. */
  readonly annotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** More labels that a pod must have to receive the Service's traffic. */
  readonly selector?: pulumi.Input<Record<string, pulumi.Input<string>>>;
}

/** Additions to a ServiceAccount that Knative ships. */
export interface ServiceAccountArgs {
  /**
   * Annotations, such as a cloud identity's. They are in place before the first pod starts, and a
   * change restarts the pods that run as this account.
   */
  readonly annotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
}

/** Replaces the bound of a PodDisruptionBudget that Knative ships. Set either `minAvailable` or `maxUnavailable`. */
export interface DisruptionBudgetArgs {
  /** How many pods must stay up: a number, or a percentage such as `"50%"`. */
  readonly minAvailable?: any;
  /** How many pods may be down: a number, or a percentage. */
  readonly maxUnavailable?: any;
}

/** The settings that Serving and Eventing share. */
export interface ComponentArgs<Sections = object, Workloads = object> {
  /**
   * Whether to install Serving, or Eventing. Turning it off uninstalls it, and is refused while Knative objects of
   * yours still need it. Default: `true`.
   */
  readonly enabled?: boolean;
  /**
   * The version of Serving or of Eventing: a minor such as `"1.22"`, for its newest patch, or an exact version. A
   * change across several minors is carried out one minor at a time. Default: the stack's `version`.
   */
  readonly version?: string;
  /**
   * The name of the KnativeServing or KnativeEventing custom resource. It cannot change on a running install. Default:
   * `"knative-serving"` or `"knative-eventing"`.
   */
  readonly name?: string;
  /** Labels for the KnativeServing or KnativeEventing custom resource. */
  readonly labels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Annotations for the KnativeServing or KnativeEventing custom resource. */
  readonly annotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /**
   * The namespace that Serving or Eventing runs in. It cannot change on a running install. Default: `"knative-serving"`
   * or `"knative-eventing"`.
   */
  readonly namespace?: string;
  /**
   * Whether to create the namespace, and to delete it when Serving or Eventing is removed. `default` and `kube-*` are
   * never created. Default: `true`.
   */
  readonly createNamespace?: boolean;
  /** Labels for the namespace, in place before any pod starts. */
  readonly namespaceLabels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Annotations for the namespace, in place before any pod starts. */
  readonly namespaceAnnotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** The number of pods of each Deployment of Serving, or of Eventing. Default: the stack's `replicas`. */
  readonly replicas?: pulumi.Input<number>;
  /**
   * Sets keys of Knative's ConfigMaps, by the ConfigMap's name with or without `config-`. A key that you leave out
   * keeps Knative's default. The preview checks each value as Knative will read it.
   *
   * A boolean for a feature flag becomes `enabled` or `disabled`, and a list for a comma-separated key is joined. Other
   * numbers and booleans become text, and other objects and lists become YAML.
   *
   * Most keys update in place. A key that Knative reads only at start, such as `metrics-protocol`, restarts the
   * workloads that read it.
   *
   * @example
   * config: { autoscaler: { "max-scale": 20 }, features: { "kubernetes.podspec-affinity": true } }
   */
  readonly config?: pulumi.Input<Completing<Sections, ConfigSection>>;
  /**
   * Settings for single Deployments, StatefulSets and Jobs, by their names, such as `activator`. They win over the
   * settings for the whole stack.
   *
   * @example
   * workloads: { activator: { replicas: 3, maxReplicas: 30, resources: { limits: { memory: "1Gi" } } } }
   */
  readonly workloads?: Completing<Workloads, WorkloadArgs>;
  /**
   * Additions to the Kubernetes Services that Knative ships, by their names, such as `kourier`.
   *
   * @example
   * services: { kourier: { annotations: { "service.beta.kubernetes.io/aws-load-balancer-type": "nlb" } } }
   */
  readonly services?: Record<string, ServiceArgs>;
  /** Additions to the ServiceAccounts that Knative ships, by their names, such as `controller`. */
  readonly serviceAccounts?: Record<string, ServiceAccountArgs>;
  /**
   * Bounds for the PodDisruptionBudgets that Knative ships, by their names, such as `activator-pdb`. Default: a
   * workload with two or more replicas may have one pod unavailable, and any other keeps Knative's bound of 80%
   * available.
   *
   * @example
   * disruptionBudgets: { "activator-pdb": { minAvailable: 2 } }
   */
  readonly disruptionBudgets?: Record<string, DisruptionBudgetArgs>;
  /**
   * More manifests for the Operator to apply in the namespace of Serving or of Eventing. Each is a URL, in which the
   * Operator fills in `${VERSION}`, or the path of a local file.
   *
   * A local file is stored in a ConfigMap in the Operator's namespace, or in a Secret if the file has a Secret in it. A
   * change to the file restarts the Operator. A `List` in it is applied as its items.
   */
  readonly additionalManifests?: string[];
  /**
   * The raw `spec` of the KnativeServing or KnativeEventing, for any field that has no arg. It is merged last, so it
   * wins over the other args, and the preview checks it as it checks them. Maps merge by key. Lists whose entries have
   * a `name` or a `container` merge by that field, and other lists are replaced.
   */
  readonly spec?: pulumi.Input<Record<string, any>>;
}

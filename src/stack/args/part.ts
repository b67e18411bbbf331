import type * as pulumi from "@pulumi/pulumi";
import type { Completing, ConfigSection } from "./completing";
import type { WorkloadArgs } from "./workload";

/** Additions to a Service that Knative ships. Each map is merged by key. */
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

/** Replaces the bound of a PodDisruptionBudget that Knative ships. Set one of the two. */
export interface DisruptionBudgetArgs {
  /** How many pods must stay up: a number, or a percentage such as `"50%"`. */
  readonly minAvailable?: any;
  /** How many pods may be down: a number, or a percentage. */
  readonly maxUnavailable?: any;
}

/** The settings that Serving and Eventing share. */
export interface ComponentArgs<Sections = object, Workloads = object> {
  /**
   * Whether to install this part. Turning it off uninstalls it, and is refused while your own Knative objects still need it.
   * Default: `true`.
   */
  readonly enabled?: boolean;
  /**
   * A minor such as `"1.22"`, for its newest patch, or an exact version. A change of several minors is carried out in steps.
   * Default: the stack's `version`.
   */
  readonly version?: string;
  /** The name of the custom resource. It cannot change on a running install. Default: "knative-serving" or "knative-eventing". */
  readonly name?: string;
  /** Labels for the custom resource. */
  readonly labels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Annotations for the custom resource. */
  readonly annotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Where this part runs. It cannot change on a running install. Default: "knative-serving" or "knative-eventing". */
  readonly namespace?: string;
  /** Whether to create the namespace, and delete it on removal. `default` and `kube-*` are never created. Default: `true`. */
  readonly createNamespace?: boolean;
  /** Labels for the namespace, in place before any pod starts. */
  readonly namespaceLabels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Annotations for the namespace, in place before any pod starts. */
  readonly namespaceAnnotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** The number of pods of each of this part's Deployments. Default: the stack's `replicas`. */
  readonly replicas?: pulumi.Input<number>;
  /**
   * Keys of Knative's ConfigMaps, by ConfigMap name with or without `config-`. Each value is
   * checked as Knative reads it. A boolean for a flag becomes `enabled` or `disabled`, and a list for a
   * comma-separated key is joined; other numbers and booleans become text, and other objects and lists
   * YAML. A key that Knative reads only at start, such as `metrics-protocol`, restarts the workloads that
   * read it. The others update in place.
   *
   * @example
   * config: { autoscaler: { "max-scale": 20 }, features: { "kubernetes.podspec-affinity": true } }
   */
  readonly config?: pulumi.Input<Completing<Sections, ConfigSection>>;
  /**
   * Settings by workload name, such as `activator`.
   *
   * @example
   * workloads: { activator: { replicas: 3, maxReplicas: 30, resources: { limits: { memory: "1Gi" } } } }
   */
  readonly workloads?: Completing<Workloads, WorkloadArgs>;
  /**
   * Settings by Service name, such as `kourier`.
   *
   * @example
   * services: { kourier: { annotations: { "service.beta.kubernetes.io/aws-load-balancer-type": "nlb" } } }
   */
  readonly services?: Record<string, ServiceArgs>;
  /** Settings by ServiceAccount name, such as `controller`. */
  readonly serviceAccounts?: Record<string, ServiceAccountArgs>;
  /**
   * Bounds by PodDisruptionBudget name, such as `activator-pdb`. Default: one unavailable pod where there are two or more
   * replicas; else Knative's 80% available.
   *
   * @example
   * disruptionBudgets: { "activator-pdb": { minAvailable: 2 } }
   */
  readonly disruptionBudgets?: Record<string, DisruptionBudgetArgs>;
  /**
   * More manifests for the Operator to apply in this part's namespace: URLs, in which the Operator
   * fills in `${VERSION}`, or paths of local files. A `List` in a local file is applied as its
   * items. A change to a local file restarts the Operator. A local file travels in a ConfigMap in the
   * Operator's namespace, or in a Secret if it holds one.
   */
  readonly additionalManifests?: string[];
  /**
   * The custom resource's raw `spec`, merged last and checked like the rest. Maps merge by key, lists
   * of entries that have a `name` or `container` merge by it, and other lists are replaced.
   */
  readonly spec?: pulumi.Input<Record<string, any>>;
}

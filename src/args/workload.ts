import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";

/** Requests and limits, merged by resource name into those that the container ships with. */
export interface ResourcesArgs {
  /** What the scheduler reserves, such as `{ cpu: "300m", memory: "256Mi" }`. */
  readonly requests?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** The most that the container may use. A request above its limit, shipped or set here, is refused. */
  readonly limits?: pulumi.Input<Record<string, pulumi.Input<string>>>;
}

/** The timing of a probe that the container ships with. A field left out keeps its shipped value. */
export interface ProbeArgs {
  /** How long to wait before the first probe. */
  readonly initialDelaySeconds?: pulumi.Input<number>;
  /** How often to probe. */
  readonly periodSeconds?: pulumi.Input<number>;
  /** How long one probe may take. */
  readonly timeoutSeconds?: pulumi.Input<number>;
  /** How many successes in a row count as healthy. */
  readonly successThreshold?: pulumi.Input<number>;
  /** How many failures in a row count as unhealthy. */
  readonly failureThreshold?: pulumi.Input<number>;
  /** How long a pod that fails its liveness probe may take to stop. */
  readonly terminationGracePeriodSeconds?: pulumi.Input<number>;
}

/** Settings of one container. A change restarts the workload's pods. */
export interface ContainerArgs {
  /** Replaces the image. It is used as written: `registry` does not rewrite it. */
  readonly image?: pulumi.Input<string>;
  /** Requests and limits. */
  readonly resources?: pulumi.Input<ResourcesArgs>;
  /** Environment variables as in a pod, with `value` or `valueFrom`, merged by name into the shipped ones. */
  readonly env?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.EnvVar>[]>;
  /** Timing of the readiness probe. */
  readonly readinessProbe?: pulumi.Input<ProbeArgs>;
  /** Timing of the liveness probe. */
  readonly livenessProbe?: pulumi.Input<ProbeArgs>;
}

/** Where pods run. A change restarts them. */
export interface SchedulingArgs {
  /** The labels that a node must have. */
  readonly nodeSelector?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** The taints that the pods tolerate. */
  readonly tolerations?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.Toleration>[]>;
  /**
   * Node and pod affinity. Under `scheduling` it is added to the shipped anti-affinity, which keeps
   * replicas on different nodes. On one workload it replaces that.
   */
  readonly affinity?: pulumi.Input<k8s.types.input.core.v1.Affinity>;
  /** Spread constraints. One without a `labelSelector` gets each workload's own. */
  readonly topologySpreadConstraints?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.TopologySpreadConstraint>[]>;
}

/**
 * Settings of one Deployment, StatefulSet or Job. Each wins over the same setting for the whole stack.
 * The container settings apply to its only container.
 */
export interface WorkloadArgs extends ContainerArgs, SchedulingArgs {
  /** The number of pods. For an autoscaled workload, such as `activator`, the autoscaler's minimum. */
  readonly replicas?: pulumi.Input<number>;
  /** Labels for the workload and its pods. */
  readonly labels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Annotations for the workload and its pods. */
  readonly annotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Whether the pods use the node's network. Also sets the DNS policy that this needs. */
  readonly hostNetwork?: pulumi.Input<boolean>;
  /** Container settings by container name, for a workload that has several. */
  readonly containers?: Record<string, ContainerArgs>;
}

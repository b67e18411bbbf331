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
  /** The name of a PriorityClass on the cluster. The migration Jobs keep the default priority, as a Job cannot be changed. */
  readonly priorityClassName?: pulumi.Input<string>;
}

/** Additions to the security context of each container of a workload. A field that it ships with cannot be changed. */
export interface SecurityContextArgs {
  /** The user id of the process. */
  readonly runAsUser?: pulumi.Input<number>;
  /** The group id of the process. */
  readonly runAsGroup?: pulumi.Input<number>;
  /** Whether the kubelet refuses to run the process as root. */
  readonly runAsNonRoot?: pulumi.Input<boolean>;
  /** Whether the image's files are read-only. */
  readonly readOnlyRootFilesystem?: pulumi.Input<boolean>;
  /** Whether the process can gain privileges. */
  readonly allowPrivilegeEscalation?: pulumi.Input<boolean>;
  /** The Linux capabilities to add and to drop. */
  readonly capabilities?: pulumi.Input<k8s.types.input.core.v1.Capabilities>;
  /** The seccomp profile. */
  readonly seccompProfile?: pulumi.Input<k8s.types.input.core.v1.SeccompProfile>;
  /** The AppArmor profile. */
  readonly appArmorProfile?: pulumi.Input<k8s.types.input.core.v1.AppArmorProfile>;
  /** The SELinux context. */
  readonly seLinuxOptions?: pulumi.Input<k8s.types.input.core.v1.SELinuxOptions>;
  /** The group that owns the volumes. It is set on the pod. */
  readonly fsGroup?: pulumi.Input<number>;
  /** More groups for the process. They are set on the pod. */
  readonly supplementalGroups?: pulumi.Input<pulumi.Input<number>[]>;
}

/**
 * Settings of one Deployment, StatefulSet or Job. Each wins over the same setting for the whole stack.
 * The container settings apply to its only container.
 */
export interface WorkloadArgs extends ContainerArgs, SchedulingArgs {
  /** The number of pods. For an autoscaled workload, such as `activator`, the autoscaler's minimum. */
  readonly replicas?: pulumi.Input<number>;
  /** The most pods of an autoscaled workload. A change restarts the Operator, and none of Knative's pods. */
  readonly maxReplicas?: pulumi.Input<number>;
  /** Additions to the pods' security settings. A change restarts them. */
  readonly securityContext?: pulumi.Input<SecurityContextArgs>;
  /** Labels for the workload and its pods. */
  readonly labels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Annotations for the workload and its pods. */
  readonly annotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Whether the pods use the node's network. Also sets the DNS policy that this needs. */
  readonly hostNetwork?: pulumi.Input<boolean>;
  /** Container settings by container name, for a workload that has several. */
  readonly containers?: Record<string, ContainerArgs>;
}

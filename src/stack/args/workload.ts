import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";

/** Requests and limits, merged by resource name into those that the container ships with. */
export interface ResourcesArgs {
  /** What the scheduler reserves, such as `{ cpu: "300m", memory: "256Mi" }`. */
  readonly requests?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /**
   * The most that the container may use, such as `{ memory: "1Gi" }`. A request above its limit is refused, whether you
   * set the two or Knative ships them.
   */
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
  /** Replaces the image that Knative ships. It is used as you write it: `registry` does not rewrite it. */
  readonly image?: pulumi.Input<string>;
  /** Requests and limits. What you leave out keeps the value that Knative ships. */
  readonly resources?: pulumi.Input<ResourcesArgs>;
  /** Environment variables as in a pod, with `value` or `valueFrom`, merged by name into the shipped ones. */
  readonly env?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.EnvVar>[]>;
  /** The timing of the readiness probe that the container ships with. */
  readonly readinessProbe?: pulumi.Input<ProbeArgs>;
  /** The timing of the liveness probe that the container ships with. */
  readonly livenessProbe?: pulumi.Input<ProbeArgs>;
}

/** Which nodes run Knative's pods. A change restarts the pods. */
export interface SchedulingArgs {
  /** The labels that a node must have to run the pods. Left out, any node will do. */
  readonly nodeSelector?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** The taints that the pods tolerate. */
  readonly tolerations?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.Toleration>[]>;
  /**
   * Node and pod affinity. Under the stack's `scheduling`, it is added to the anti-affinity that Knative ships, which
   * keeps replicas on different nodes. On a single workload, it replaces that anti-affinity.
   */
  readonly affinity?: pulumi.Input<k8s.types.input.core.v1.Affinity>;
  /**
   * How the pods are spread over zones and nodes. A constraint without a `labelSelector` gets the selector of each
   * workload.
   */
  readonly topologySpreadConstraints?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.TopologySpreadConstraint>[]>;
  /** The name of a PriorityClass on the cluster. The migration Jobs keep the default priority, as a Job cannot be changed. */
  readonly priorityClassName?: pulumi.Input<string>;
}

/**
 * Additions to the security context of each container of a workload. A field that Knative ships with a value cannot be
 * changed, as the Operator would change it back.
 */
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
 * The settings of one Deployment, StatefulSet or Job. Each wins over the same setting for the whole stack.
 *
 * `image`, `resources`, `env` and the probes apply to the workload's only container. For a workload that has several,
 * use `containers`.
 */
export interface WorkloadArgs extends ContainerArgs, SchedulingArgs {
  /**
   * The number of pods. For an autoscaled workload, such as `activator`, it is the autoscaler's minimum. Default: the
   * `replicas` of Serving, of Eventing or of the stack.
   */
  readonly replicas?: pulumi.Input<number>;
  /**
   * The most pods of an autoscaled workload. Left out, it keeps the maximum that Knative ships. A change restarts the
   * Operator, and none of Knative's pods.
   */
  readonly maxReplicas?: pulumi.Input<number>;
  /** Additions to the pods' security settings. A change restarts the pods. */
  readonly securityContext?: pulumi.Input<SecurityContextArgs>;
  /** Labels for the workload and its pods. A change restarts the pods. */
  readonly labels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Annotations for the workload and its pods. A change restarts the pods. */
  readonly annotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Whether the pods use the node's network. It also sets the DNS policy that such pods need. Default: `false`. */
  readonly hostNetwork?: pulumi.Input<boolean>;
  /** Container settings by container name, for a workload that has several. */
  readonly containers?: Record<string, ContainerArgs>;
}

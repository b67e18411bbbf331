// The args of an application's pods as a whole, and their shape at run time. Those of a single container are in args.ts.
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import * as is from "../../core/shapes";
import { input, type Of } from "../../core/shapes";
import { type AppContainerArgs, containerFields } from "./args";

/**
 * Who the pods of a Service, a ContainerSource or a JobSink run as, and where they run. Where an arg names a feature
 * flag, only a Service needs that flag: turn it on in the stack's `serving.config.features`.
 *
 * A change makes a new revision of a Service, gives a ContainerSource new pods, and applies to a JobSink's next Job.
 */
export interface PodArgs {
  /** The ServiceAccount that the pods run as. They use its pull Secrets too. Default: the namespace's `default` account. */
  readonly serviceAccountName?: pulumi.Input<string>;
  /** Set it to `false` so that the pods get no token of their ServiceAccount. Left out, the ServiceAccount's own setting decides. */
  readonly automountServiceAccountToken?: pulumi.Input<boolean>;
  /** The Secrets that images are pulled with, such as `[{ name: "registry" }]`. Default: those of the ServiceAccount. */
  readonly imagePullSecrets?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.LocalObjectReference>[]>;
  /**
   * Whether the containers get environment variables with the address of each Kubernetes Service in the namespace. Default: for a
   * Service, `enable-service-links` in Serving's `defaults` config. For the other kinds, `true`.
   */
  readonly enableServiceLinks?: pulumi.Input<boolean>;
  /** Labels for the pods, and for a Service's revisions. */
  readonly podLabels?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** Annotations for the pods, and for a Service's revisions. They win over the annotations that other args make, such as `scale`. */
  readonly podAnnotations?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /**
   * The security settings of the whole pod, such as `fsGroup`. A container's own `securityContext` wins over them. A Service needs
   * the feature flag `kubernetes.podspec-securitycontext`.
   */
  readonly podSecurityContext?: pulumi.Input<k8s.types.input.core.v1.PodSecurityContext>;
  /**
   * The labels that a node must have to run the pods. Left out, any node will do. A Service needs the feature flag
   * `kubernetes.podspec-nodeselector`.
   */
  readonly nodeSelector?: pulumi.Input<Record<string, pulumi.Input<string>>>;
  /** The node taints that do not keep the pods away. A Service needs the feature flag `kubernetes.podspec-tolerations`. */
  readonly tolerations?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.Toleration>[]>;
  /** The nodes and the other pods that the pods seek or avoid. A Service needs the feature flag `kubernetes.podspec-affinity`. */
  readonly affinity?: pulumi.Input<k8s.types.input.core.v1.Affinity>;
  /** How the pods are spread over zones and nodes. A Service needs the feature flag `kubernetes.podspec-topologyspreadconstraints`. */
  readonly topologySpreadConstraints?: pulumi.Input<pulumi.Input<k8s.types.input.core.v1.TopologySpreadConstraint>[]>;
  /**
   * The name of the pods' PriorityClass, which must exist. Default: the cluster's default priority. A Service needs the feature
   * flag `kubernetes.podspec-priorityclassname`.
   */
  readonly priorityClassName?: pulumi.Input<string>;
  /**
   * The name of the pods' RuntimeClass, such as that of a GPU or a sandbox, which must exist. Default: the node's own runtime. A
   * Service needs the feature flag `kubernetes.podspec-runtimeclassname`.
   */
  readonly runtimeClassName?: pulumi.Input<string>;
}

/** The pod of a ContainerSource, or of a JobSink's Jobs. It has one container. Further containers and fields go into the raw `spec`. */
export interface AppPodArgs extends AppContainerArgs, PodArgs {
  /** The container's name. Default: `"main"` in a JobSink, and `"<name>-0"` in a ContainerSource. */
  readonly containerName?: string;
}

/** The args that a pod's spec has under the same names. */
export const podSpecFields = {
  serviceAccountName: input(is.objectName),
  automountServiceAccountToken: input(is.flag),
  imagePullSecrets: is.crdObjects,
  enableServiceLinks: input(is.flag),
  nodeSelector: is.labels,
  tolerations: is.crdObjects,
  affinity: is.crdObject,
  topologySpreadConstraints: is.crdObjects,
  priorityClassName: input(is.objectName),
  runtimeClassName: input(is.objectName),
};

export const appPodFields = {
  ...containerFields,
  containerName: is.plainText,
  ...podSpecFields,
  podLabels: is.labels,
  podAnnotations: is.annotations,
  podSecurityContext: is.crdObject,
} satisfies Of<AppPodArgs>;

// The types of Kubernetes' objects as an API server returns them, derived from those of @pulumi/kubernetes.
// Only types are imported, so the command can use this file and still never loads Pulumi.
import type { types } from "@pulumi/kubernetes";
import type { ManagedFields } from "../core/objects";

/**
 * `T` with every field optional, at any depth. Pulumi's output types mark every field as present, but an API server leaves
 * out what is unset: a new Pod has no `status.containerStatuses`. The values of a map, such as `labels`, stay required.
 */
export type DeepOptional<T> = unknown extends T
  ? unknown
  : T extends (infer Item)[]
    ? DeepOptional<Item>[]
    : T extends object
      ? string extends keyof T
        ? { [Key in keyof T]: DeepOptional<T[Key]> }
        : { [Key in keyof T]?: DeepOptional<T[Key]> }
      : T;

/** `T` with every field optional, except for some that the API server always fills in. */
type WithRequired<T, Key extends keyof T> = DeepOptional<Omit<T, Key>> & Pick<T, Key>;

export type OwnerReference = WithRequired<types.output.meta.v1.OwnerReference, "apiVersion" | "kind" | "name" | "uid">;

/** The metadata of an object that is stored on a cluster. */
export interface ObjectMeta extends WithRequired<types.output.meta.v1.ObjectMeta, "name" | "uid"> {
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFields[];
}

/** An object of any kind. For a custom resource, give the types of its spec and its status. */
export interface KubeObject<Spec = unknown, Status = unknown> {
  metadata: ObjectMeta;
  spec?: Spec;
  status?: Status;
}

/** An entry of `status.conditions`. Knative's and cert-manager's objects have the same fields there. */
export type Condition = WithRequired<types.output.meta.v1.Condition, "type" | "status">;

export type LabelSelector = DeepOptional<types.output.meta.v1.LabelSelector>;

/** One of Kubernetes' own kinds. Even `apiVersion` and `kind` are optional, as the items of a list lack them. */
type BuiltIn<T> = DeepOptional<Omit<T, "metadata">> & { metadata: ObjectMeta };

export type ConfigMap = BuiltIn<types.output.core.v1.ConfigMap>;
export type Event = BuiltIn<types.output.core.v1.Event>;
export type Namespace = BuiltIn<types.output.core.v1.Namespace>;
export type Pod = BuiltIn<types.output.core.v1.Pod>;
/** Kubernetes' own Service, and not Knative's. */
export type Service = BuiltIn<types.output.core.v1.Service>;
export type ServiceAccount = BuiltIn<types.output.core.v1.ServiceAccount>;
/** The client never asks for more of a Secret than its metadata. */
export type Secret = Pick<BuiltIn<types.output.core.v1.Secret>, "metadata">;

export type Deployment = BuiltIn<types.output.apps.v1.Deployment>;
export type StatefulSet = BuiltIn<types.output.apps.v1.StatefulSet>;
export type Job = BuiltIn<types.output.batch.v1.Job>;

export type ClusterRole = BuiltIn<types.output.rbac.v1.ClusterRole>;
export type ClusterRoleBinding = BuiltIn<types.output.rbac.v1.ClusterRoleBinding>;
export type CustomResourceDefinition = BuiltIn<types.output.apiextensions.v1.CustomResourceDefinition>;
export type EndpointSlice = BuiltIn<types.output.discovery.v1.EndpointSlice>;
export type HorizontalPodAutoscaler = BuiltIn<types.output.autoscaling.v2.HorizontalPodAutoscaler>;
export type Lease = BuiltIn<types.output.coordination.v1.Lease>;
export type PodDisruptionBudget = BuiltIn<types.output.policy.v1.PodDisruptionBudget>;
export type ValidatingWebhookConfiguration =
  BuiltIn<types.output.admissionregistration.v1.ValidatingWebhookConfiguration>;

export type ContainerStatus = DeepOptional<types.output.core.v1.ContainerStatus>;

/** A Deployment, a StatefulSet or a Job, with the fields that tell how far any of the three has rolled out. */
export type Workload = KubeObject<
  DeepOptional<Pick<types.output.apps.v1.DeploymentSpec, "replicas" | "selector" | "template">>,
  DeepOptional<
    types.output.apps.v1.DeploymentStatus &
      Pick<types.output.apps.v1.StatefulSetStatus, "currentRevision" | "updateRevision">
  >
>;

// The types of the applications' specs, such as `ServiceSpec`, `TriggerSpec`, `Destination` and `Delivery`.
// Every field is optional, and any value may be the stand-in for an unknown one: see `Given`. Ask `isUnknown` or `isSet` first.
import type * as k8s from "@pulumi/kubernetes";
import type { ServingPodSpec } from "../../catalog/data/spec-types";
import type { Given } from "../../core/conform";

export type * from "../../catalog/data/spec-types";

/** The spec of any pod. Only a Service's has `containerConcurrency` and the timeouts. */
export type Pod = ServingPodSpec;
export type Container = Given<k8s.types.output.core.v1.Container>;
export type ContainerPort = Given<k8s.types.output.core.v1.ContainerPort>;
export type EnvVar = Given<k8s.types.output.core.v1.EnvVar>;
export type EnvVarSource = Given<k8s.types.output.core.v1.EnvVarSource>;
export type Probe = Given<k8s.types.output.core.v1.Probe>;
export type Volume = Given<k8s.types.output.core.v1.Volume>;
export type VolumeMount = Given<k8s.types.output.core.v1.VolumeMount>;
export type JobSpec = Given<k8s.types.output.batch.v1.JobSpec>;

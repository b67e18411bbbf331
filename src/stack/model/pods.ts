// The types of the parts of a pod that the stack sets.
// Every field is optional, and any value may be the stand-in for an unknown one: see `Given`.
import type { types } from "@pulumi/kubernetes";
import type { Given } from "../../core/conform";

export type PodSpec = Given<types.output.core.v1.PodSpec>;
export type Container = Given<types.output.core.v1.Container>;
export type Affinity = Given<types.output.core.v1.Affinity>;
export type EnvVar = Given<types.output.core.v1.EnvVar>;
export type Probe = Given<types.output.core.v1.Probe>;
export type Volume = Given<types.output.core.v1.Volume>;
/** The security context of a container, not of a pod. */
export type SecurityContext = Given<types.output.core.v1.SecurityContext>;

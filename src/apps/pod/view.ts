// A pod's spec as the checks see it.
import type * as k8s from "@pulumi/kubernetes";
import { pathTo } from "../../core/text";
import { isUnknown, type Unknown } from "../../core/unknown";
import { known } from "../shared/field-checks";
import { POD } from "./containers";

/** Any field may be absent, and a single value may be the stand-in for an unknown one. */
type Given<T> = T extends (infer Entry)[]
  ? Given<Entry>[]
  : T extends object
    ? { [Key in keyof T]?: Given<T[Key]> }
    : T | Unknown;

export type Pod = Given<
  k8s.types.output.core.v1.PodSpec &
    Record<"containerConcurrency" | "timeoutSeconds" | "responseStartTimeoutSeconds" | "idleTimeoutSeconds", number>
>;
export type Container = Given<k8s.types.output.core.v1.Container>;
export type Probe = Given<k8s.types.output.core.v1.Probe>;
export type Volume = Given<k8s.types.output.core.v1.Volume>;

export interface PlacedContainer {
  container: Container;
  path: string;
  /** The one that takes requests is `serving`, wherever it stands. It is undefined while the ports are not known. */
  role: "serving" | "sidecar" | "init" | undefined;
}

export function containersOf({ containers = [], initContainers }: Pod): PlacedContainer[] {
  const roleOf = ({ ports = [] }: Container): PlacedContainer["role"] => {
    if (ports.some(isUnknown)) return containers.length === 1 ? "serving" : undefined;
    if (containers.length === 1 || ports.length > 0) return "serving";
    return containers.some((other) => other.ports?.some((port) => !isUnknown(port))) ? "sidecar" : undefined;
  };
  return [
    ...known(containers, pathTo(POD, "containers")).map(([container, path]) => ({
      container,
      path,
      role: roleOf(container),
    })),
    ...known(initContainers, pathTo(POD, "initContainers")).map(([container, path]) => ({
      container,
      path,
      role: "init" as const,
    })),
  ];
}

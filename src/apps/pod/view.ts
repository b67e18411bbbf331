// Lists a pod's containers for the checks, each with its path and with what it does in the pod.
import { pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import { known } from "../shared/field-checks";
import type { Container, Pod } from "../shared/specs";
import { POD } from "./containers";

export interface PlacedContainer {
  container: Container;
  /** Such as `spec.template.spec.containers[0]`. */
  path: string;
  /**
   * The container that takes the requests is `serving`, wherever it stands in the list. Among several containers it is the one
   * with a port, so their roles are undefined while the ports are unknown.
   */
  role: "serving" | "sidecar" | "init" | undefined;
}

/** The containers and then the init containers, without those that are unknown as a whole. */
export function containersOf({ containers = [], initContainers }: Pod): PlacedContainer[] {
  const roleOf = ({ ports = [] }: Container): PlacedContainer["role"] => {
    if (containers.length === 1) return "serving";
    if (ports.some(isUnknown)) return undefined;
    if (ports.length > 0) return "serving";
    const anotherHasPort = containers.some((other) => other.ports?.some((port) => !isUnknown(port)));
    return anotherHasPort ? "sidecar" : undefined;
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

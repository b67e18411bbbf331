// The ports that Serving needs of a Service, and does not fill in itself.
import { at, type Data, isData, mapValues, sameData } from "../../core/data";
import { overlay } from "../../core/merge";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import { DEFAULT_PORT, PORT_HANDLERS } from "../pod/containers";

/** Serving gives the other probes the container's port. Without one in these, Kubernetes refuses the Deployment. */
const LEFT_WITHOUT_PORT = new Map<string, readonly string[]>([
  ["startupProbe", PORT_HANDLERS],
  ["livenessProbe", ["grpc"]],
]);

export function withPorts(spec: Data): Data {
  const given = at(spec, "template", "spec", "containers");
  if (!Array.isArray(given) || given.length === 0 || !given.every(isData)) return spec;
  const hasPort = (container: Data): boolean => !sameData(container.ports, undefined);
  const serving = Math.max(0, given.findIndex(hasPort));
  // Serving wants a port once there are two containers, so the app's own then gets the one that it would have had alone.
  const needsPort = given.length > 1 && !given.some((each) => isUnknown(each) || hasPort(each));
  const own = { ...given[serving], ...(needsPort && { ports: [{ containerPort: DEFAULT_PORT }] }) };
  const containers = given.with(serving, withProbePorts(own));
  return overlay(spec, { template: { spec: { containers } } });
}

function withProbePorts(container: Data): Data {
  const [first] = [container.ports].flat();
  const [number, name] = [isUnknown(first) ? UNKNOWN : at(first, "containerPort"), at(first, "name") || "http"];
  return mapValues(container, (probe, kind) => {
    const handlers = LEFT_WITHOUT_PORT.get(kind);
    if (!handlers || !isData(probe)) return probe;
    return mapValues(probe, (action, handler) => {
      if (!handlers.includes(handler) || !isData(action)) return action;
      // The port has another name in the pod, so the one that Serving admits leads nowhere.
      const isOpen = !action.port || (action.port === name && handler !== "grpc");
      return isOpen && !isUnknown(action) ? { ...action, port: number || DEFAULT_PORT } : action;
    });
  });
}

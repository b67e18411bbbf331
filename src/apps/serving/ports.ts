// Fills in the ports that a Service needs, and that Serving does not fill in itself.
// This runs before the spec is checked against its fields, so any value may have any type.
import { at, type Data, isData, mapValues, sameData } from "../../core/data";
import { overlay } from "../../core/merge";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import { DEFAULT_PORT, PORT_HANDLERS } from "../pod/containers";

/**
 * Serving gives most probes the container's port, but not these handlers of these probes. Without a port in them, Kubernetes
 * refuses the Deployment.
 */
const HANDLERS_WITHOUT_DEFAULT_PORT = new Map<string, readonly string[]>([
  ["startupProbe", PORT_HANDLERS],
  ["livenessProbe", ["grpc"]],
]);

export function withPorts(spec: Data): Data {
  const given = at(spec, "template", "spec", "containers");
  if (!Array.isArray(given) || given.length === 0 || !given.every(isData)) return spec;
  const hasPort = (container: Data): boolean => !sameData(container.ports, undefined);
  const serving = Math.max(0, given.findIndex(hasPort));
  // With several containers, Serving requires one to have a port. The app's container then gets the port that it would have alone.
  const needsPort = given.length > 1 && !given.some((each) => isUnknown(each) || hasPort(each));
  const own = { ...given[serving], ...(needsPort && { ports: [{ containerPort: DEFAULT_PORT }] }) };
  const containers = given.with(serving, withProbePorts(own));
  return overlay(spec, { template: { spec: { containers } } });
}

function withProbePorts(container: Data): Data {
  const [first] = [container.ports].flat();
  const number = isUnknown(first) ? UNKNOWN : at(first, "containerPort");
  const name = at(first, "name") || "http";
  return mapValues(container, (probe, kind) => {
    const handlers = HANDLERS_WITHOUT_DEFAULT_PORT.get(kind);
    if (!handlers || !isData(probe)) return probe;
    return mapValues(probe, (action, handler) => {
      if (!handlers.includes(handler) || !isData(action)) return action;
      // Serving admits a probe that names the port, but then renames the port in the pod. So the name is replaced by the number.
      const needsNumber = !action.port || (action.port === name && handler !== "grpc");
      return needsNumber && !isUnknown(action) ? { ...action, port: number || DEFAULT_PORT } : action;
    });
  });
}

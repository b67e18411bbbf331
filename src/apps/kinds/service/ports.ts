// The ports that Serving needs of a Service, and does not fill in itself.
import { at, type Data, isData, mapValues, sameData } from "../../../core/data";
import { overlay } from "../../../core/merge";
import { isUnknown, UNKNOWN } from "../../../core/unknown";
import { DEFAULT_PORT } from "../../pod/containers";

/** Serving gives the other probes the container's port. Without one in these, Kubernetes refuses the Deployment. */
const LEFT_WITHOUT_PORT = { startupProbe: ["httpGet", "tcpSocket", "grpc"], livenessProbe: ["grpc"] };

export function withPorts(spec: Data): Data {
  const given = at(spec, "template", "spec", "containers");
  if (!Array.isArray(given) || given.length === 0 || !given.every(isData)) return spec;
  const hasPort = (container: Data): boolean => !sameData(container.ports, undefined);
  const serving = Math.max(0, given.findIndex(hasPort));
  const containers = given.map((container, index) => {
    if (index !== serving) return container;
    // Serving wants a port once there are two containers, so the app's own then gets the one that it would have had alone.
    const needsPort = given.length > 1 && !given.some((each) => isUnknown(each) || hasPort(each));
    return withProbePorts(needsPort ? { ...container, ports: [{ containerPort: DEFAULT_PORT }] } : container);
  });
  return overlay(spec, { template: { spec: { containers } } });
}

function withProbePorts(container: Data): Data {
  const [first] = [container.ports].flat();
  const [number, name] = [isUnknown(first) ? UNKNOWN : at(first, "containerPort"), at(first, "name") || "http"];
  return mapValues(container, (probe, kind) => {
    if (!Object.hasOwn(LEFT_WITHOUT_PORT, kind) || !isData(probe)) return probe;
    return mapValues(probe, (action, handler) => {
      if (!LEFT_WITHOUT_PORT[kind as keyof typeof LEFT_WITHOUT_PORT].includes(handler) || !isData(action))
        return action;
      // The port has another name in the pod, so the one that Serving admits leads nowhere.
      const isOpen = !action.port || (action.port === name && handler !== "grpc");
      return isOpen && !isUnknown(action) ? { ...action, port: number || DEFAULT_PORT } : action;
    });
  });
}

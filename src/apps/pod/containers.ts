// A pod's containers, from their args.
import { type Data, isData, mapValues, pick, sortedEntries, tidy } from "../../core/data";
import { overlay } from "../../core/merge";
import { canonicalQuantity } from "../../core/quantity";
import { pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import type { Origins } from "../shared/origins";
import type { ContainerSettings, PodSettings, ProbeSettings } from "./args";
import type { Volumes } from "./volumes";

export const POD = "spec.template.spec";

export const PROBES = ["readinessProbe", "livenessProbe", "startupProbe"] as const;

export const PORT_HANDLERS = ["httpGet", "tcpSocket", "grpc"] as const;

export const HANDLERS = [...PORT_HANDLERS, "exec"] as const;

export const DEFAULT_PORT = 8080;

/** The args that a container has under the same names. */
const PLAIN_FIELDS = [
  "image",
  "imagePullPolicy",
  "command",
  "args",
  "workingDir",
  "envFrom",
  "securityContext",
] as const;

/** The pod's containers and volumes, with the problems of its mounts and the contents of its files. */
export function renderContainers(settings: PodSettings, origins: Origins, volumes: Volumes): Data {
  const render = (name: string | undefined, own: ContainerSettings, place: string, arg: string): Data => {
    const { resources, env, port, protocol } = own;
    // The webhook drops an empty value and respells a quantity, and each refresh would then show a change.
    const container = {
      ...pick(own, PLAIN_FIELDS),
      name,
      resources: mapValues(resources, (amounts) => (isData(amounts) ? mapValues(amounts, canonicalQuantity) : amounts)),
      env: env?.map((variable) => ({ ...variable, value: variable.value || undefined })),
      ports: (port ?? protocol) === undefined ? undefined : [{ containerPort: port ?? DEFAULT_PORT, name: protocol }],
    };
    origins.copied(place, arg, { ...container, ports: undefined });
    origins.derived(pathTo(place, "name"), arg || "containerName");
    origins.derived(pathTo(place, "ports"), pathTo(arg, "port"));
    const probes = PROBES.map((key) => [key, renderProbe(own[key], pathTo(place, key), pathTo(arg, key), origins)]);
    return tidy({ ...container, ...Object.fromEntries(probes), volumeMounts: volumes.mountsOf(own, place, arg) });
  };
  return {
    containers: [
      render(settings.containerName, settings, pathTo(POD, "containers", 0), ""),
      ...sortedEntries(settings.sidecars).map(([name, sidecar], index) =>
        render(name, sidecar, pathTo(POD, "containers", index + 1), pathTo("sidecars", name)),
      ),
    ],
    initContainers: settings.initContainers?.map((each, index) =>
      render(each.name, each, pathTo(POD, "initContainers", index), pathTo("initContainers", index)),
    ),
    volumes: volumes.render(pathTo(POD, "volumes")),
  };
}

function renderProbe(probe: ProbeSettings | undefined, place: string, arg: string, origins: Origins): unknown {
  if (!probe || isUnknown(probe)) return probe;
  const { path, port, ...rest } = probe;
  origins.copied(place, arg, rest);
  const hasHandler = HANDLERS.some((handler) => rest[handler]);
  if (path === undefined && port === undefined && hasHandler) return rest;
  const handler = path === undefined ? "tcpSocket" : "httpGet";
  if (!rest[handler]) origins.derived(pathTo(place, handler, "port"), pathTo(arg, "port"));
  // Beside another handler, `port` is that one's.
  const meant = path === undefined ? (HANDLERS.find((each) => rest[each]) ?? handler) : handler;
  return { ...rest, [meant]: overlay<Data>({ path, port }, rest[meant]) };
}

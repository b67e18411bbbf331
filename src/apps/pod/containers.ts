// Renders a pod's containers from their args.
import { type Data, isData, mapValues, pick, sortedEntries, tidy } from "../../core/data";
import { overlay } from "../../core/merge";
import { canonicalQuantity } from "../../core/quantity";
import { pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import type { Origins } from "../shared/origins";
import type { ContainerSettings, PodSettings, ProbeSettings } from "./args";
import type { Volumes } from "./volumes";

/** The path of the pod in a Service. The other kinds render and check their pods as if they stood there too. */
export const POD = "spec.template.spec";

export const PROBES = ["readinessProbe", "livenessProbe", "startupProbe"] as const;

/** The ways in which a probe can ask a port. */
export const PORT_HANDLERS = ["httpGet", "tcpSocket", "grpc"] as const;

export const HANDLERS = [...PORT_HANDLERS, "exec"] as const;

export const DEFAULT_PORT = 8080;

/** The args that are copied into the container under the same names. */
const PLAIN_FIELDS = [
  "image",
  "imagePullPolicy",
  "command",
  "args",
  "workingDir",
  "envFrom",
  "securityContext",
] as const;

/** The pod's `containers`, `initContainers` and `volumes`. On the way, `volumes` collects the mounts' problems and the files' texts. */
export function renderContainers(settings: PodSettings, origins: Origins, volumes: Volumes): Data {
  const render = (name: string | undefined, own: ContainerSettings, place: string, arg: string): Data => {
    const { resources, env, port, protocol } = own;
    // The webhook drops a variable's empty value and respells a quantity. The same is done here, or each refresh would show a change.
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

/** Expands the short form: `{ path }` becomes an `httpGet`, and a probe with no path and no handler becomes a `tcpSocket`. */
function renderProbe(probe: ProbeSettings | undefined, place: string, arg: string, origins: Origins): unknown {
  if (!probe || isUnknown(probe)) return probe;
  const { path, port, ...rest } = probe;
  origins.copied(place, arg, rest);
  const hasHandler = HANDLERS.some((handler) => rest[handler]);
  if (path === undefined && port === undefined && hasHandler) return rest;
  const handler = path === undefined ? "tcpSocket" : "httpGet";
  if (!rest[handler]) origins.derived(pathTo(place, handler, "port"), pathTo(arg, "port"));
  // In `{ port, grpc: {} }`, the port belongs to the handler that is given.
  const withPort = path === undefined ? (HANDLERS.find((each) => rest[each]) ?? handler) : handler;
  return { ...rest, [withPort]: overlay<Data>({ path, port }, rest[withPort]) };
}

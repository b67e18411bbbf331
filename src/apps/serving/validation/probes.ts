// What Serving's webhook refuses in a container's probes, after it has filled in their defaults.
import { invalid, type Problems } from "../../../core/problems";
import { pathTo, quote } from "../../../core/text";
import { hasUnknown } from "../../../core/unknown";
import { checkGiven, checkOneOf, checkRange, isSet, MOST_INT32, neverReady } from "../../shared/field-checks";
import { HANDLERS, PROBES } from "../../pod/containers";
import type { Pod, Probe } from "../../shared/specs";
import { containersOf, type PlacedContainer } from "../../pod/view";

export function* checkProbes(pod: Pod): Problems {
  for (const { container, path, role } of containersOf(pod)) {
    for (const kind of PROBES) {
      const probe = container[kind];
      const at = pathTo(path, kind);
      if (!isSet(probe) || !role) continue;
      if (role === "init") {
        yield invalid(at, "an init container has no probes", "Remove it.");
        continue;
      }
      const isReadiness = kind === "readinessProbe";
      const hasDefaultHandler = isReadiness && role === "serving" && !HANDLERS.some((handler) => probe[handler]);
      if (!hasDefaultHandler) yield* checkOneOf(probe, at, HANDLERS);
      for (const handler of ["httpGet", "tcpSocket"] as const) {
        const action = probe[handler];
        if (isSet(action)) yield* checkPort(action.port, pathTo(at, handler, "port"), { container, path, role });
      }
      if (role === "sidecar") yield* checkGiven(probe.grpc, pathTo(at, "grpc"), ["port"], neverReady);
      yield* isReadiness ? checkReadinessTiming(probe, at) : checkOtherTiming(probe, at);
    }
  }
}

function* checkPort(port: number | string | undefined, path: string, { container, role }: PlacedContainer): Problems {
  if (role === "sidecar") {
    if (!port)
      yield invalid(
        path,
        "a sidecar's probe must say which port it asks",
        "Set it to the port that the sidecar listens on.",
      );
    else if (typeof port === "string" && isSet(port))
      yield neverReady(path, "a sidecar has no port with a name", "Use a number without quotes.");
  } else if (typeof port === "string" && isSet(port) && !hasUnknown(container.ports)) {
    const name = container.ports?.[0]?.name || "http";
    if (port !== name)
      yield invalid(
        path,
        `the container has no port that is called ${quote(port)}`,
        "Use a number without quotes, or remove it.",
      );
  }
}

const TIMING = [
  "initialDelaySeconds",
  "periodSeconds",
  "timeoutSeconds",
  "failureThreshold",
  "successThreshold",
] as const;

function* checkReadinessTiming(probe: Probe, path: string): Problems {
  for (const field of TIMING) yield* checkRange(probe[field], pathTo(path, field), 0);
  if (probe.periodSeconds) return;
  for (const field of ["failureThreshold", "timeoutSeconds"] as const) {
    const cause = "without periodSeconds Serving probes at its own pace, and refuses this";
    if (Number(probe[field]) > 0) yield invalid(pathTo(path, field), cause, "Set periodSeconds too, or remove it.");
  }
}

/** Serving's webhook admits any timing of a liveness or a startup probe, and leaves it to Kubernetes to refuse. */
function* checkOtherTiming(probe: Probe, path: string): Problems {
  for (const field of TIMING)
    yield* checkRange(probe[field], pathTo(path, field), 0, field === "successThreshold" ? 1 : MOST_INT32, neverReady);
}

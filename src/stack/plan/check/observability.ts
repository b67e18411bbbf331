// `observability`, in its own terms. The keys that it sets are then checked as any others are.
import { problem, type Problems } from "../../../core/problems";
import { hasUnknown } from "../../../core/unknown";
import { productName, type Target } from "../../model/target";
import { hasOpenTelemetry, hasProtocol, needsEndpoint } from "../render/observability";

export function* checkObservability(targets: Target[]): Problems {
  for (const [name, signal] of Object.entries(targets[0]?.settings.observability ?? {})) {
    const { protocol, endpoint } = signal ?? {};
    const wrong = (field: string, cause: string, fix: string): Problems => [
      problem("invalid-value", { path: `observability.${name}.${field}`, cause, fix }),
    ];
    if (!signal || hasUnknown(protocol)) continue;
    const lacking = targets.find((target) => protocol && !hasProtocol(target, protocol));
    if (protocol === undefined) yield* wrong("protocol", "this field is required", "Add it.");
    else if (lacking) {
      const fix = hasOpenTelemetry(lacking)
        ? 'From 1.19 on, send to an OpenTelemetry collector, with "grpc" or "http/protobuf".'
        : `Upgrade to 1.19 or later, or use "${name === "traces" ? "zipkin" : "prometheus"}".`;
      yield* wrong("protocol", `${productName(lacking)} does not have the protocol "${protocol}"`, fix);
    } else if (!needsEndpoint(protocol) && endpoint !== undefined)
      yield* wrong("endpoint", `the protocol "${protocol}" sends to no endpoint`, "Remove it.");
    else if (needsEndpoint(protocol) && endpoint === undefined)
      yield* wrong(
        "endpoint",
        `the protocol "${protocol}" needs an endpoint`,
        "Set it to the address of your collector.",
      );
  }
}

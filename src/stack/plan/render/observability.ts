// `observability`, as the keys that this version reads.
import { FIRST_WITH_OPENTELEMETRY, minorNumber, NEWEST_OPERATOR } from "../../../catalog/releases";
import type { Labels } from "../../../core/objects";
import { hasUnknown } from "../../../core/unknown";
import type { Spec } from "../../model/spec";
import type { Target } from "../../model/target";

/** Knative's own default is this up to 1.18, and from then on 0, which starts no trace at all. */
const SAMPLING_RATE = 0.1;

/** The protocols that only the versions with OpenTelemetry have, and those that only the versions before them have. */
const ONLY_NEW = ["grpc", "http/protobuf", "stdout"];
const ONLY_OLD = ["opencensus", "zipkin"];

export function hasOpenTelemetry({ version }: Target): boolean {
  return minorNumber(version ?? NEWEST_OPERATOR) >= FIRST_WITH_OPENTELEMETRY;
}

export function hasProtocol(target: Target, protocol: string): boolean {
  return !(hasOpenTelemetry(target) ? ONLY_OLD : ONLY_NEW).includes(protocol);
}

/** Whether Knative sends to a collector with this protocol. */
export function needsEndpoint(protocol: string): boolean {
  return !["prometheus", "stdout", "none"].includes(protocol);
}

/**
 * What cannot work is left out. For the version asked for, a check says why. A minor on the way of an upgrade may lack
 * the protocol too, and then runs without it until the next step.
 */
export function observabilitySpec(target: Target): Spec {
  const usable = <Signal extends { protocol?: string; endpoint?: string }>(signal?: Signal): Signal | undefined => {
    const { protocol, endpoint } = signal ?? {};
    if (protocol === undefined || !hasProtocol(target, protocol)) return undefined;
    return hasUnknown(protocol) || needsEndpoint(protocol) === (endpoint !== undefined) ? signal : undefined;
  };
  const { metrics, traces } = target.settings.observability ?? {};
  const ofMetrics = usable(metrics);
  const ofTraces = usable(traces);
  const rate = ofTraces && ofTraces.protocol !== "none" ? String(ofTraces.samplingRate ?? SAMPLING_RATE) : undefined;
  // Only Serving has a queue-proxy, which measures the requests.
  const ofRequests = target.part === "serving" ? ofMetrics : undefined;

  if (!hasOpenTelemetry(target)) {
    const observability = {
      "metrics.backend-destination": ofMetrics?.protocol,
      "metrics.request-metrics-backend-destination": ofRequests?.protocol,
      "metrics.opencensus-address": ofMetrics?.endpoint,
    };
    const tracing = { backend: ofTraces?.protocol, "zipkin-endpoint": ofTraces?.endpoint, "sample-rate": rate };
    return { config: { observability: observability as Labels, tracing: tracing as Labels } };
  }
  const observability = {
    "metrics-protocol": ofMetrics?.protocol,
    "metrics-endpoint": ofMetrics?.endpoint,
    "request-metrics-protocol": ofRequests?.protocol,
    "request-metrics-endpoint": ofRequests?.endpoint,
    "tracing-protocol": ofTraces?.protocol,
    "tracing-endpoint": ofTraces?.endpoint,
    "tracing-sampling-rate": rate,
  };
  return { config: { observability: observability as Labels } };
}

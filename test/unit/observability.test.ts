import { expect, it } from "vitest";
import { UNKNOWN } from "../../src/core/unknown";
import { plan } from "../../src/stack/plan";
import { retarget } from "../../src/stack/plan/part";
import { renderSpec } from "../../src/stack/plan/render";
import { lines, pinned } from "./support";

const planned = (observability, more = {}) => plan(pinned({ observability, ...more }));
const configs = ({ parts }) => parts.map(({ spec }) => ({ ...spec.config, network: undefined }));
const endpoint = "http://collector.test:4317";

it("sets OpenTelemetry's keys for both parts, and those of requests for Serving", () => {
  const result = planned({ metrics: { protocol: "grpc", endpoint }, traces: { protocol: "grpc", endpoint } });

  const both = {
    "metrics-protocol": "grpc",
    "metrics-endpoint": endpoint,
    "tracing-protocol": "grpc",
    "tracing-endpoint": endpoint,
    "tracing-sampling-rate": "0.1",
  };
  expect(result.problems).toEqual([]);
  expect(configs(result)).toEqual([
    { observability: { ...both, "request-metrics-protocol": "grpc", "request-metrics-endpoint": endpoint } },
    { observability: both },
  ]);
});

it("sets the older keys up to 1.18", () => {
  const result = planned(
    { metrics: { protocol: "prometheus" }, traces: { protocol: "zipkin", endpoint, samplingRate: 0 } },
    { version: "1.18" },
  );

  const tracing = { backend: "zipkin", "zipkin-endpoint": endpoint, "sample-rate": "0" };
  const observability = { "metrics.backend-destination": "prometheus" };
  expect(result.problems).toEqual([]);
  expect(configs(result)).toEqual([
    { observability: { ...observability, "metrics.request-metrics-backend-destination": "prometheus" }, tracing },
    { observability, tracing },
  ]);
});

it("leaves a protocol out of a step whose minor lacks it", () => {
  const [, eventing] = planned(
    { metrics: { protocol: "none" }, traces: { protocol: "grpc", endpoint } },
    { version: "1.20" },
  ).parts;

  expect(renderSpec(retarget(eventing, "1.18.0", [])).config).toEqual({
    observability: { "metrics.backend-destination": "none" },
  });
});

it("gives way to a part's own config", () => {
  const serving = { config: { observability: { "request-metrics-protocol": "none" } } };

  expect(configs(planned({ metrics: { protocol: "prometheus" } }, { serving }))[0].observability).toEqual({
    "metrics-protocol": "prometheus",
    "request-metrics-protocol": "none",
  });
});

it("takes values that are not known yet", () => {
  const result = planned({
    metrics: { protocol: UNKNOWN },
    traces: { protocol: "grpc", endpoint: UNKNOWN, samplingRate: UNKNOWN },
  });

  expect(result.problems).toEqual([]);
  expect(configs(result)[1].observability).toMatchObject({
    "metrics-protocol": UNKNOWN,
    "tracing-sampling-rate": UNKNOWN,
  });
});

// prettier-ignore
it.each([
  [{ traces: { protocol: "grpc" } }, "1.23", 'observability.traces.endpoint: the protocol "grpc" needs an endpoint.'],
  [{ metrics: { protocol: "prometheus", endpoint } }, "1.23", 'observability.metrics.endpoint: the protocol "prometheus" sends to no endpoint.'],
  [{ traces: { endpoint } }, "1.23", "observability.traces.protocol: this field is required."],
  [{ traces: { protocol: "zipkin", endpoint } }, "1.23", 'observability.traces.protocol: Serving 1.23 does not have the protocol "zipkin".'],
  [{ metrics: { protocol: "grpc", endpoint } }, "1.18", 'observability.metrics.protocol: Serving 1.18 does not have the protocol "grpc".'],
  [{ metrics: { protocol: "promethus" } }, "1.23", 'observability.metrics.protocol: "promethus" is not one of the choices.'],
  [{ traces: { protocol: "stdout", samplingRate: 10 } }, "1.23", "observability.traces.samplingRate: 10 is not valid here. [invalid-value] Use a number from 0 to 1."],
])("refuses %j at %s, once", (observability, version, message) => {
  expect(lines(planned(observability, { version }).problems)).toEqual([expect.stringContaining(`error ${message}`)]);
});

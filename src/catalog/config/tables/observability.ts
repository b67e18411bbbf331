// Metrics, traces and request logs. With 1.19, Knative moved from OpenCensus to OpenTelemetry, and renamed the keys.
import { FIRST_WITH_OPENTELEMETRY } from "../../releases";
import {
  boolean,
  changedIn,
  duration,
  exactly,
  number,
  oneOf,
  orEmpty,
  text,
  tolerated,
  trimmed,
  whole,
} from "../kinds";
import { type Key, key, type Rule, type Section, UNSET } from "../section";
import { template } from "../template";

const NEW = { from: FIRST_WITH_OPENTELEMETRY };
const OLD = { until: FIRST_WITH_OPENTELEMETRY - 1 };
const PUSHED = ["grpc", "http/protobuf"];

const interval = duration({ min: "0s" });
const oldBackend = tolerated(oneOf("prometheus", "opencensus", "none"), "ignored");

function metricsKeys(prefix: string, whose: string): Record<string, Key> {
  return {
    [`${prefix}-protocol`]: key(
      trimmed(exactly("prometheus", ...PUSHED, "none")),
      "none",
      `How ${whose} are exported.`,
      { arg: "observability.metrics.protocol" },
    ),
    [`${prefix}-endpoint`]: key(text("a URL, or for Prometheus the host:port to listen on"), "", `Where ${whose} go.`, {
      arg: "observability.metrics.endpoint",
    }),
    [`${prefix}-export-interval`]: key(
      interval,
      UNSET,
      `How often ${whose} are pushed. Left out, the exporter decides.`,
    ),
  };
}

function endpointRules(prefix: string): Rule[] {
  return [
    {
      keys: [`${prefix}-protocol`, `${prefix}-endpoint`],
      says: "this protocol needs an endpoint",
      holds: (protocol: string, endpoint: string) => !PUSHED.includes(protocol) || endpoint !== "",
    },
    {
      keys: [`${prefix}-endpoint`, `${prefix}-protocol`],
      says: "an endpoint needs a protocol that uses it",
      holds: (endpoint: string, protocol: string) => endpoint === "" || !["none", "stdout"].includes(protocol),
    },
  ];
}

const ABOUT = "Metrics, traces and profiling. For the usual settings, use the stack's `observability`.";

const sharedKeys = {
  ...metricsKeys("metrics", "the metrics of Knative's own programs"),
  "tracing-protocol": key(trimmed(exactly(...PUSHED, "stdout", "none")), "none", "How traces are exported.", {
    arg: "observability.traces.protocol",
  }),
  "tracing-endpoint": key(text("a URL"), "", "Where traces go.", { arg: "observability.traces.endpoint" }),
  "tracing-sampling-rate": key(number({ min: 0, max: 1 }), "0", "The share of requests that start a trace."),
  "runtime-profiling": key(
    trimmed(exactly("enabled", "disabled")),
    "disabled",
    "Whether the programs serve Go's profiler on port 8008.",
  ),
  "runtime-export-interval": key(interval, "15s", "How often the Go runtime's own metrics are read.", {
    undocumented: NEW,
  }),

  "metrics.backend-destination": key(oldBackend, "prometheus", "How metrics are exported.", {
    replacedBy: "metrics-protocol",
  }),
  "metrics.opencensus-address": key(text("a host:port"), UNSET, "Where the OpenCensus collector is.", {
    undocumented: OLD,
    replacedBy: "metrics-endpoint",
  }),
  "profiling.enable": key(boolean, "false", "Whether the programs serve Go's profiler.", {
    replacedBy: "runtime-profiling",
  }),
};

const period = orEmpty(whole("int64"));
const PERIOD = "The seconds between two reports of metrics.";

export const servingObservability: Section = {
  about: ABOUT,
  keys: {
    ...sharedKeys,
    ...metricsKeys("request-metrics", "the metrics of requests, which each queue-proxy measures,"),
    "logging.enable-request-log": key(boolean, "false", "Whether the queue-proxy and the activator log each request."),
    "logging.enable-probe-request-log": key(boolean, "false", "Whether the request log includes probes."),
    "logging.request-log-template": key(
      trimmed(template("a Go template over .Request, .Response and .Revision")),
      UNSET,
      "One line of the request log. Left out, it is a JSON object.",
    ),
    "logging.enable-var-log-collection": key(
      boolean,
      "false",
      "Whether each app gets a volume at /var/log, for a log collector to read.",
    ),
    "logging.revision-url-template": key(
      text("a URL, in which ${REVISION_UID} is filled in"),
      "",
      "The link to its logs in each Revision's status.",
    ),

    "metrics.reporting-period-seconds": key(period, UNSET, PERIOD, { replacedBy: "metrics-export-interval" }),
    "metrics.request-metrics-backend-destination": key(
      oldBackend,
      "prometheus",
      "How the metrics of requests are exported.",
      { replacedBy: "request-metrics-protocol" },
    ),
    "metrics.request-metrics-reporting-period-seconds": key(
      whole("int64"),
      UNSET,
      "The seconds between two reports of the metrics of requests.",
      { replacedBy: "request-metrics-export-interval" },
    ),
  },
  rules: [
    ...["metrics", "request-metrics", "tracing"].flatMap(endpointRules),
    {
      keys: ["logging.request-log-template", "logging.enable-request-log"],
      says: "the request log needs a template",
      holds: (line: string | undefined, enabled: boolean) => !enabled || line !== "",
    },
  ],
};

const unread = (about: string): Key => key(text(), UNSET, about);

export const eventingObservability: Section = {
  about: ABOUT,
  keys: {
    ...sharedKeys,
    "sink-event-error-reporting.enable": key(
      changedIn(FIRST_WITH_OPENTELEMETRY, tolerated(boolean, "ignored"), boolean),
      "false",
      "Whether a source reports a failed delivery as a Kubernetes Event.",
    ),

    "metrics.reporting-period-seconds": key(tolerated(period, "ignored"), UNSET, PERIOD, {
      undocumented: OLD,
      replacedBy: "metrics-export-interval",
    }),
    "metrics.request-metrics-backend-destination": unread("How the metrics of requests are exported."),
    "metrics.allow-stackdriver-custom-metrics": unread("A setting of the former Stackdriver exporter."),
    "metrics.stackdriver-project-id": unread("A setting of the former Stackdriver exporter."),
  },
  rules: ["metrics", "tracing"].flatMap(endpointRules),
};

const inObservability = (name: string): Partial<Key> => ({ replacedBy: `${name} in the section observability` });

export const tracing: Section = {
  about: "Traces, up to 1.18. Later minors read them from `observability`.",
  keys: {
    backend: key(exactly("zipkin", "none"), "none", "Where traces go.", {
      ...inObservability("tracing-protocol"),
      arg: "observability.traces.protocol",
    }),
    "zipkin-endpoint": key(text("a URL"), "", "Where Zipkin takes spans.", inObservability("tracing-endpoint")),
    "sample-rate": key(
      number({ min: 0, max: 1 }),
      "0.1",
      "The share of requests that start a trace.",
      inObservability("tracing-sampling-rate"),
    ),
    debug: key(boolean, "false", "Whether every request is traced.", inObservability("tracing-sampling-rate")),
  },
  rules: [
    {
      keys: ["backend", "zipkin-endpoint"],
      says: "Zipkin needs an endpoint",
      holds: (backend: string, endpoint: string) => backend !== "zipkin" || endpoint !== "",
    },
  ],
};

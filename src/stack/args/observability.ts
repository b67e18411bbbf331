import type * as pulumi from "@pulumi/pulumi";

/** How metrics are exported. */
export const MetricsProtocol = {
  Prometheus: "prometheus",
  Grpc: "grpc",
  HttpProtobuf: "http/protobuf",
  OpenCensus: "opencensus",
  None: "none",
} as const;
export type MetricsProtocol = (typeof MetricsProtocol)[keyof typeof MetricsProtocol];

/** How traces are exported. */
export const TracesProtocol = {
  Grpc: "grpc",
  HttpProtobuf: "http/protobuf",
  Stdout: "stdout",
  Zipkin: "zipkin",
  None: "none",
} as const;
export type TracesProtocol = (typeof TracesProtocol)[keyof typeof TracesProtocol];

/** The metrics of Knative's own programs, and of the requests to Knative Services. */
export interface MetricsArgs {
  /**
   * How metrics are exported. With `prometheus`, each pod serves its metrics to be scraped. `grpc` and `http/protobuf`
   * send them to `endpoint` by OpenTelemetry's protocol, and need Knative 1.19 or later. `opencensus` sends them there
   * too, and works up to 1.18.
   */
  readonly protocol: pulumi.Input<MetricsProtocol>;
  /** The address of the collector, such as `http://collector.observability:4318/v1/metrics`. */
  readonly endpoint?: pulumi.Input<string>;
}

/** The traces of requests and events. */
export interface TracesArgs {
  /**
   * How traces are exported. `grpc` and `http/protobuf` are OpenTelemetry's protocols. They and `stdout` need Knative
   * 1.19 or later, and `zipkin` works up to 1.18.
   */
  readonly protocol: pulumi.Input<TracesProtocol>;
  /** The address of the collector, such as `http://collector.observability:4317`. */
  readonly endpoint?: pulumi.Input<string>;
  /** The share of requests that start a trace, from 0 to 1. Default: `0.1`. */
  readonly samplingRate?: pulumi.Input<number>;
}

/**
 * Metrics and traces for Serving and Eventing. They are written as the config keys that the installed version reads,
 * and the same key in `serving.config` or `eventing.config` wins. From 1.19 on, a change restarts Knative's pods and
 * those of your Knative Services.
 */
export interface ObservabilityArgs {
  /**
   * How metrics are exported. Left out, Knative exports no metrics from 1.19 on, and serves them for Prometheus before
   * that.
   */
  readonly metrics?: MetricsArgs;
  /** How traces are exported. Left out, nothing is traced. */
  readonly traces?: TracesArgs;
}

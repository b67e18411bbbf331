// How a Service scales: the args, and the annotations of the revision that they become.
import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import type { Labels } from "../../core/objects";
import { fields, input, inputObject, keysOf, type Of } from "../../core/shapes";
import { pathTo } from "../../core/text";
import { isUnknown, UNKNOWN, UNKNOWN_OBJECT } from "../../core/unknown";
import type { Origins } from "../shared/origins";
import { count } from "../pod/args";

/** What the autoscaler measures. */
export const ScaleMetric = {
  /** The requests that a pod has at once. */
  Concurrency: "concurrency",
  /** The requests that a pod gets in a second. */
  Rps: "rps",
  /** A pod's CPU use, in percent of its CPU request. With this metric a revision never scales to zero. */
  Cpu: "cpu",
  /** A pod's memory use, in MiB. With this metric a revision never scales to zero. */
  Memory: "memory",
} as const;
export type ScaleMetric = (typeof ScaleMetric)[keyof typeof ScaleMetric];

/** How the measurements of a window are averaged. */
export const ScaleAlgorithm = {
  /** All measurements count alike. */
  Linear: "linear",
  /** Newer measurements count more. */
  WeightedExponential: "weighted-exponential",
} as const;
export type ScaleAlgorithm = (typeof ScaleAlgorithm)[keyof typeof ScaleAlgorithm];

/**
 * How many pods a revision has. A change makes a new revision. What you leave out comes from Serving's `autoscaler`
 * config, and the defaults here are those that Serving ships with.
 */
export interface ScaleArgs {
  /**
   * The fewest pods. With 0, an idle revision has no pod, and its next request waits for a cold start. With 1 or more,
   * those pods always run. Default: `0`.
   */
  readonly min?: pulumi.Input<number>;
  /** The most pods. With 0 there is no bound. Default: `0`. */
  readonly max?: pulumi.Input<number>;
  /** How many pods a new revision must have before it counts as ready. It may scale down afterwards. Default: `1`. */
  readonly initial?: pulumi.Input<number>;
  /** How many pods a revision starts when it scales up from zero. It must be 2 or more. Left out, one pod starts. */
  readonly activation?: pulumi.Input<number>;
  /**
   * What the autoscaler measures. `cpu` and `memory` choose Kubernetes' HorizontalPodAutoscaler, and the others choose
   * Knative's own autoscaler. Default: `"concurrency"`.
   */
  readonly metric?: pulumi.Input<ScaleMetric>;
  /**
   * The value of `metric` that the autoscaler aims at for each pod. Default: `100` for `concurrency`, and `200` for
   * `rps`.
   */
  readonly target?: pulumi.Input<number>;
  /**
   * The percentage of `target` at which pods are added, so that they are there before they are needed. Default: `70`.
   */
  readonly targetUtilizationPercentage?: pulumi.Input<number>;
  /**
   * How large a burst of requests the pods must have room for. While they have less room, requests pass through
   * Knative's activator, which holds back the excess. With -1 they always do, and with 0 only while there is no pod.
   * Default: `211`.
   */
  readonly targetBurstCapacity?: pulumi.Input<number>;
  /** The time over which the metric is averaged, from 6 seconds to an hour. Default: `60`. */
  readonly windowSeconds?: pulumi.Input<number>;
  /** How the metric is averaged over `windowSeconds`. Default: `"linear"`. */
  readonly algorithm?: pulumi.Input<ScaleAlgorithm>;
  /**
   * The length of the shorter window in which the autoscaler notices a surge, in percent of `windowSeconds`. Default:
   * `10`.
   */
  readonly panicWindowPercentage?: pulumi.Input<number>;
  /** The load that counts as a surge, in percent of what the present pods can take. Default: `200`. */
  readonly panicThresholdPercentage?: pulumi.Input<number>;
  /** How long the load must stay low before pods are removed. Default: `0`. */
  readonly downDelaySeconds?: pulumi.Input<number>;
  /** How long the last pod stays at least, after the autoscaler has decided to scale to zero. Default: `0`. */
  readonly zeroRetentionSeconds?: pulumi.Input<number>;
}

export const AUTOSCALING = "autoscaling.knative.dev";

/** The classes of Knative's own autoscaler, and of Kubernetes' HorizontalPodAutoscaler. */
export const KPA = `kpa.${AUTOSCALING}`;
export const HPA = `hpa.${AUTOSCALING}`;

/** The annotation that each arg becomes, without its prefix. The args' ranges are checked on the rendered annotations. */
export const SCALE_ANNOTATIONS = {
  min: "min-scale",
  max: "max-scale",
  initial: "initial-scale",
  activation: "activation-scale",
  metric: "metric",
  target: "target",
  targetUtilizationPercentage: "target-utilization-percentage",
  targetBurstCapacity: "target-burst-capacity",
  windowSeconds: "window",
  algorithm: "metric-aggregation-algorithm",
  panicWindowPercentage: "panic-window-percentage",
  panicThresholdPercentage: "panic-threshold-percentage",
  downDelaySeconds: "scale-down-delay",
  zeroRetentionSeconds: "scale-to-zero-pod-retention-period",
} satisfies Record<keyof ScaleArgs, string>;

const amount = input(z.number({ error: "a number" }));

export const scale = inputObject(
  fields({
    min: count,
    max: count,
    initial: count,
    activation: count,
    metric: input(z.enum(ScaleMetric)),
    target: input(z.number({ error: "a number of 0.01 or more" }).min(0.01)),
    targetUtilizationPercentage: amount,
    targetBurstCapacity: amount,
    windowSeconds: count,
    algorithm: input(z.enum(ScaleAlgorithm)),
    panicWindowPercentage: amount,
    panicThresholdPercentage: amount,
    downDelaySeconds: count,
    zeroRetentionSeconds: amount,
  } satisfies Of<ScaleArgs>),
);

/** The revision's annotations for the arg `scale`. `path` is where those annotations are in the Service. */
export function renderScale(settings: z.output<typeof scale> = {}, path: string, origins: Origins): Labels {
  if (isUnknown(settings)) return UNKNOWN_OBJECT;
  const annotations: Labels = {};
  const annotate = (name: string, arg: string, value: string): void => {
    annotations[`${AUTOSCALING}/${name}`] = value;
    origins.derived(pathTo(path, `${AUTOSCALING}/${name}`), pathTo("scale", arg));
  };
  for (const arg of keysOf(SCALE_ANNOTATIONS)) {
    const unit = arg.endsWith("Seconds") ? "s" : "";
    if (settings[arg] !== undefined) annotate(SCALE_ANNOTATIONS[arg], arg, `${settings[arg]}${unit}`);
  }
  if (settings.metric) annotate("class", "metric", autoscalerFor(settings.metric));
  return annotations;
}

/** The class of the autoscaler that can measure this metric. */
function autoscalerFor(metric: string): string {
  if (isUnknown(metric)) return UNKNOWN;
  return metric === ScaleMetric.Cpu || metric === ScaleMetric.Memory ? HPA : KPA;
}

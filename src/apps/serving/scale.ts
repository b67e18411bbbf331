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
  /** A pod's CPU, in percent of its request. It never scales to zero. */
  Cpu: "cpu",
  /** A pod's memory, in MiB. It never scales to zero. */
  Memory: "memory",
} as const;
export type ScaleMetric = (typeof ScaleMetric)[keyof typeof ScaleMetric];

/** How the measurements of a window are averaged. */
export const ScaleAlgorithm = {
  /** All count alike. */
  Linear: "linear",
  /** The newer ones count more. */
  WeightedExponential: "weighted-exponential",
} as const;
export type ScaleAlgorithm = (typeof ScaleAlgorithm)[keyof typeof ScaleAlgorithm];

/** How many pods a revision has. What is left out comes from Serving's `autoscaler` config. */
export interface ScaleArgs {
  /** The fewest pods. With 0 an idle revision has none, and its next request waits for one. */
  readonly min?: pulumi.Input<number>;
  /** The most pods. With 0 there is no bound. */
  readonly max?: pulumi.Input<number>;
  /** The pods that a new revision must have once, before it counts as ready. */
  readonly initial?: pulumi.Input<number>;
  /** The pods that a revision starts with when it comes back from zero, which is 2 or more. */
  readonly activation?: pulumi.Input<number>;
  /**
   * What is measured. It brings its autoscaler: Kubernetes' own for `cpu` and `memory`, and Knative's for the others. Default:
   * `"concurrency"`.
   */
  readonly metric?: pulumi.Input<ScaleMetric>;
  /** The value of the metric that the autoscaler aims at for each pod. */
  readonly target?: pulumi.Input<number>;
  /** The percentage of the target at which pods are added. */
  readonly targetUtilizationPercentage?: pulumi.Input<number>;
  /** The burst of requests that the activator stays in the path for. With -1 it always does, and with 0 only at zero pods. */
  readonly targetBurstCapacity?: pulumi.Input<number>;
  /** The time over which the metric is averaged, from 6 seconds to an hour. */
  readonly windowSeconds?: pulumi.Input<number>;
  /** How it is averaged. */
  readonly algorithm?: pulumi.Input<ScaleAlgorithm>;
  /** The shorter window in which a surge is noticed, as a percentage of the other. */
  readonly panicWindowPercentage?: pulumi.Input<number>;
  /** The load that counts as a surge, as a percentage of what the pods can take. */
  readonly panicThresholdPercentage?: pulumi.Input<number>;
  /** How long the load must stay lower before pods are removed. */
  readonly downDelaySeconds?: pulumi.Input<number>;
  /** How long the last pod stays after the decision to scale to zero. */
  readonly zeroRetentionSeconds?: pulumi.Input<number>;
}

export const AUTOSCALING = "autoscaling.knative.dev";

export const KPA = `kpa.${AUTOSCALING}`;
export const HPA = `hpa.${AUTOSCALING}`;

/** The annotation of each arg, without its prefix. Their ranges are checked on the annotations. */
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

/** `place` is that of the revision's annotations. */
export function renderScale(settings: z.output<typeof scale> = {}, place: string, origins: Origins): Labels {
  if (isUnknown(settings)) return UNKNOWN_OBJECT;
  const annotations: Labels = {};
  const set = (name: string, arg: string, value: string): void => {
    annotations[`${AUTOSCALING}/${name}`] = value;
    origins.derived(pathTo(place, `${AUTOSCALING}/${name}`), pathTo("scale", arg));
  };
  for (const arg of keysOf(SCALE_ANNOTATIONS)) {
    if (settings[arg] !== undefined)
      set(SCALE_ANNOTATIONS[arg], arg, `${settings[arg]}${arg.endsWith("Seconds") ? "s" : ""}`);
  }
  const { metric } = settings;
  if (metric) set("class", "metric", isUnknown(metric) ? UNKNOWN : ["cpu", "memory"].includes(metric) ? HPA : KPA);
  return annotations;
}

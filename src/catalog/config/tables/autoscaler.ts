// Serving's config-autoscaler and config-gc: how many pods and Revisions there are.
import {
  boolean,
  checked,
  duration,
  exactly,
  number,
  oneOf,
  or,
  orEmpty,
  tolerated,
  trimmed,
  whole,
  wholeSeconds,
} from "../kinds";
import { key, type Kind, refused, risky, type Section } from "../section";

/** The lowest target that the autoscaler works with. */
const LEAST_TARGET = 0.01;

const count = whole("int32", { min: 0 });

const scalerClass = tolerated(
  trimmed(exactly("kpa.autoscaling.knative.dev", "hpa.autoscaling.knative.dev")),
  "risky",
  "no Revision gets a pod unless you have installed an autoscaler of this class",
);

export const burstCapacity = checked(
  number(),
  (value) => value < 0 && value !== -1 && refused(),
  "a number, at least 0, or -1",
);

const panicThreshold = checked(
  number(),
  (value) => value <= 100 && risky("the autoscaler then panics at its ordinary load, and does not scale down"),
  "a number above 100",
);

export const autoscaler: Section = {
  about: "How Knative Services scale, where their own annotations say nothing.",
  keys: {
    "pod-autoscaler-class": key(scalerClass, "kpa.autoscaling.knative.dev", "Which autoscaler a Revision gets."),
    "container-concurrency-target-default": key(number(), "100", "How many requests at once one pod is meant to take."),
    "container-concurrency-target-percentage": key(
      number({ above: 0, max: 100 }),
      "70",
      "How much of that target the autoscaler aims for. A value up to 1 is read as a fraction.",
    ),
    "requests-per-second-target-default": key(
      number({ min: LEAST_TARGET }),
      "200",
      "How many requests a second one pod is meant to take, under the metric `rps`.",
    ),
    "target-burst-capacity": key(
      burstCapacity,
      "211",
      "The activator stays in the path of requests until there is this much room to spare. With -1 it always stays.",
    ),
    "activator-capacity": key(
      number({ min: 1 }),
      "100",
      "How many requests at once one activator is counted on to carry.",
    ),
    "stable-window": key(wholeSeconds({ min: "6s", max: "1h" }), "60s", "The time over which load is averaged."),
    "panic-window-percentage": key(
      number({ min: 1, max: 100 }),
      "10",
      "The shorter window that catches bursts, in percent of the stable one.",
    ),
    "panic-threshold-percentage": key(
      panicThreshold,
      "200",
      "The load, in percent of capacity, from which the shorter window decides.",
    ),
    "max-scale-up-rate": key(number({ above: 1 }), "1000", "By what factor the pods may grow in one step."),
    "max-scale-down-rate": key(number({ above: 1 }), "2", "By what factor the pods may shrink in one step."),
    "scale-down-delay": key(wholeSeconds({ min: "0s" }), "0s", "How long load must stay low before pods go."),
    "enable-scale-to-zero": key(boolean, "true", "Whether an idle Revision gives up its last pod."),
    "scale-to-zero-grace-period": key(
      duration({ above: "0s" }),
      "30s",
      "The longest wait for the network to switch to the activator before the last pod goes.",
    ),
    "scale-to-zero-pod-retention-period": key(
      duration({ min: "0s" }),
      "0s",
      "How long the last pod stays at least, once it is no longer needed.",
    ),
    "initial-scale": key(count, "1", "How many pods a new Revision needs to count as ready."),
    "allow-zero-initial-scale": key(boolean, "false", "Whether a new Revision may start with no pod."),
    "min-scale": key(count, "0", "The fewest pods of a Revision that gets traffic."),
    "max-scale": key(count, "0", "The most pods of a Revision. With 0 there is no bound."),
    "max-scale-limit": key(count, "0", "The highest maximum that a Revision may ask for. With 0 there is no bound."),
  },
  rules: [
    {
      keys: ["container-concurrency-target-default", "container-concurrency-target-percentage"],
      says: `the target times its percentage must be at least ${LEAST_TARGET}`,
      holds: (target: number, share: number) => !((share > 1 ? share / 100 : share) * target < LEAST_TARGET),
    },
    {
      keys: ["initial-scale", "allow-zero-initial-scale"],
      says: "an initial scale of zero must be allowed",
      holds: (scale: number, allowed: boolean) => scale > 0 || allowed,
    },
    {
      keys: ["max-scale", "max-scale-limit"],
      says: "under a limit, max-scale must be from 1 to that limit",
      holds: (max: number, limit: number) => limit === 0 || (max >= 1 && max <= limit),
    },
    {
      keys: ["min-scale", "max-scale"],
      says: "the minimum must not be above the maximum",
      holds: (min: number, max: number) => max === 0 || min <= max,
    },
  ],
};

const orDisabled = (bound: Kind<number>): Kind => trimmed(orEmpty(or(bound, oneOf("disabled"), Infinity)));
const retention = orDisabled(duration({ min: "0s" }));

export const gc: Section = {
  about: "When Revisions that get no traffic are deleted.",
  keys: {
    "retain-since-create-time": key(retention, "48h", "How long a Revision is kept after it was made."),
    "retain-since-last-active-time": key(retention, "15h", "How long a Revision is kept after it last got traffic."),
    "min-non-active-revisions": key(whole("int64", { min: 0 }), "20", "How many such Revisions are always kept."),
    "max-non-active-revisions": key(
      orDisabled(whole("uint63")),
      "1000",
      "How many such Revisions are kept at most, however new.",
    ),
  },
  rules: [
    {
      keys: ["max-non-active-revisions", "min-non-active-revisions"],
      says: "the maximum must not be below the minimum",
      holds: (max: number, min: number) => min <= max,
    },
  ],
};

// The autoscaling annotations that Serving's webhook refuses, and those that the revision's autoscaler ignores.
import { invalid, type Problem, problem, type Problems, unlessNewer } from "../../../core/problems";
import { pathTo, quote } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import { checkChoice, ignored, isSet } from "../../shared/field-checks";
import type { Pod } from "../../shared/specs";
import { containersOf } from "../../pod/view";
import type { KnativeConfig } from "../../shared/knative-config";
import { AUTOSCALING, HPA, KPA, ScaleAlgorithm, ScaleMetric } from "../scale";
import type { Annotations } from "./annotations";

const key = (name: string): string => `${AUTOSCALING}/${name}`;

/** The annotations that only Knative's own autoscaler, the KPA, reads. */
const OF_KPA = [
  "activation-scale",
  "metric-aggregation-algorithm",
  "panic-threshold-percentage",
  "panic-window-percentage",
  "scale-down-delay",
  "scale-to-zero-pod-retention-period",
  "target-utilization-percentage",
].map(key);

const ALGORITHMS = [...Object.values(ScaleAlgorithm), "weightedExponential"];

export function* checkScaling(annotations: Annotations, pod: Pod, config: KnativeConfig): Problems {
  if (isUnknown(annotations.given) || !Object.keys(annotations.given).some((each) => each.startsWith(AUTOSCALING)))
    return;
  yield* checkBounds(annotations, config);
  const givenClass = annotations.text(key("class"));
  const metric = annotations.text(key("metric"));
  if (givenClass?.endsWith(".knative.dev")) yield* checkChoice(givenClass, annotations.path(key("class")), [KPA, HPA]);

  const algorithm = key("metric-aggregation-algorithm");
  const refuseAlgorithm = givenClass === KPA ? invalid : ignored;
  yield* checkChoice(annotations.text(algorithm), annotations.path(algorithm), ALGORITHMS, refuseAlgorithm);

  // The cluster's default class is looked up only if a metric is set, as the look-up may have to read the cluster.
  const scaler =
    givenClass ?? (metric === undefined ? undefined : config.value<string>("autoscaler", "pod-autoscaler-class"));
  if (metric !== undefined && !isUnknown(metric) && lacksMetric(scaler, metric)) {
    const fix = `Use scale.metric, which brings its autoscaler, or set ${key("class")} to ${scaler === KPA ? HPA : KPA}.`;
    const found = invalid(
      annotations.path(key("metric")),
      `the autoscaler ${scaler} has no metric ${quote(metric)}`,
      fix,
    );
    yield ["", ...Object.values(ScaleMetric)].includes(metric) ? found : unlessNewer(found);
  } else if (scaler === HPA) yield* checkUnderHpa(annotations, pod, config);
  else if (scaler === KPA || scaler === undefined) yield* checkTarget(annotations, pod);
}

/** The HPA takes any metric but an empty one, and the metrics of a third party's autoscaler are not known here. */
function lacksMetric(scaler: string | undefined, metric: string): boolean {
  if (scaler === KPA) return !["concurrency", "rps"].includes(metric);
  return scaler === HPA && metric === "";
}

function* checkBounds(annotations: Annotations, config: KnativeConfig): Problems {
  const min = annotations.number(key("min-scale")) ?? 0;
  const max = annotations.number(key("max-scale"));
  const activation = annotations.number(key("activation-scale"));
  const initial = annotations.number(key("initial-scale"));
  const refuse = (name: string, cause: string, fix: string): Problem =>
    problem("scale-bounds", { path: annotations.path(key(`${name}-scale`)), cause, fix });
  if (max && min > max)
    yield refuse(
      "min",
      `the minimum of ${min} pods is above the maximum of ${max}`,
      "Lower the minimum, or raise the maximum.",
    );
  if (activation && (activation < min || activation > (max || Infinity)))
    yield refuse(
      "activation",
      `${activation} pods are not between the minimum and the maximum`,
      "Change it, or those bounds.",
    );
  const limit = max === undefined ? 0 : config.value<number>("autoscaler", "max-scale-limit");
  if (limit && (max === 0 || Number(max) > limit))
    yield config.aboveLimit(
      annotations.path(key("max-scale")),
      `a maximum of 1 to ${limit} pods`,
      "autoscaler",
      "max-scale-limit",
    );
  if (initial === 0 && config.value("autoscaler", "allow-zero-initial-scale") === false)
    yield config.aboveLimit(
      annotations.path(key("initial-scale")),
      "no revision to start without a pod",
      "autoscaler",
      "allow-zero-initial-scale",
    );
}

function* checkUnderHpa(annotations: Annotations, pod: Pod, config: KnativeConfig): Problems {
  const metric = annotations.text(key("metric")) ?? "cpu";
  if (metric !== "cpu" && !isUnknown(metric) && annotations.text(key("target")) === undefined) {
    const cause = `without a target the metric ${quote(metric)} is ignored, and the pods scale on their CPU`;
    yield ignored(annotations.path(key("metric")), cause, `Set scale.target${metric === "memory" ? ", in MiB" : ""}.`);
  }
  if (annotations.number(key("min-scale")) === 0)
    yield ignored(
      annotations.path(key("min-scale")),
      "Kubernetes' autoscaler keeps at least one pod",
      "Remove it, or scale on concurrency or rps.",
    );
  for (const each of OF_KPA.filter((name) => annotations.keyOf(name)))
    yield ignored(
      annotations.path(each),
      "Kubernetes' autoscaler takes no notice of this",
      "Remove it, or scale on concurrency or rps.",
    );
  for (const { container, path, role } of metric === "cpu" ? containersOf(pod) : []) {
    const { requests, limits } = container.resources ?? {};
    if (role === "init" || requests?.cpu || limits?.cpu || hasUnknown(container.resources)) continue;
    if (["request", "limit"].every((side) => config.lacks("defaults", `revision-cpu-${side}`))) {
      const cause = "the metric cpu is a percentage of this request, so without it the pods do not scale";
      yield ignored(pathTo(path, "resources", "requests", "cpu"), cause, "Set it.");
    }
  }
}

function* checkTarget(annotations: Annotations, { containerConcurrency: most }: Pod): Problems {
  const target = annotations.number(key("target"));
  if ((annotations.text(key("metric")) ?? "concurrency") === "concurrency" && isSet(most) && Number(target) > most) {
    const cause = `containerConcurrency lets a pod have only ${most} requests at once, so that is the target`;
    yield ignored(annotations.path(key("target")), cause, "Lower the target, or raise containerConcurrency.");
  }
}

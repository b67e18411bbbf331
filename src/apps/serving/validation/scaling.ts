// What Serving refuses of how a revision scales, and what its autoscalers take no notice of.
import { invalid, type Problem, problem, type Problems } from "../../../core/problems";
import { pathTo, quote } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import { checkChoice, ignored, isSet } from "../../shared/field-checks";
import type { Pod } from "../../shared/specs";
import { containersOf } from "../../pod/view";
import type { KnativeConfig } from "../../shared/knative-config";
import { AUTOSCALING, HPA, KPA, ScaleAlgorithm } from "../scale";
import type { Annotations } from "./annotations";

const key = (name: string): string => `${AUTOSCALING}/${name}`;

/** What only Knative's own autoscaler reads. */
const OF_KPA = [
  ...["activation-scale", "metric-aggregation-algorithm", "panic-threshold-percentage", "panic-window-percentage"],
  ...["scale-down-delay", "scale-to-zero-pod-retention-period", "target-utilization-percentage"],
].map(key);

const ALGORITHMS = [...Object.values(ScaleAlgorithm), "weightedExponential"];

export function* checkScaling(annotations: Annotations, pod: Pod, rules: KnativeConfig): Problems {
  if (isUnknown(annotations.given) || !Object.keys(annotations.given).some((each) => each.startsWith(AUTOSCALING)))
    return;
  yield* checkBounds(annotations, rules);
  const [given, metric] = ["class", "metric"].map((name) => annotations.text(key(name)));
  if (given?.endsWith(".knative.dev")) yield* checkChoice(given, annotations.path(key("class")), [KPA, HPA]);

  const algorithm = key("metric-aggregation-algorithm");
  const refuseAlgorithm = given === KPA ? invalid : ignored;
  yield* checkChoice(annotations.text(algorithm), annotations.path(algorithm), ALGORITHMS, refuseAlgorithm);

  // The cluster's class is asked for only where it matters, as that may take a read.
  const scaler =
    given ?? (metric === undefined ? undefined : rules.value<string>("autoscaler", "pod-autoscaler-class"));
  if (
    metric !== undefined &&
    !isUnknown(metric) &&
    (scaler === KPA ? !["concurrency", "rps"].includes(metric) : scaler === HPA && !metric)
  ) {
    const fix = `Use scale.metric, which brings its autoscaler, or set ${key("class")} to ${scaler === KPA ? HPA : KPA}.`;
    yield invalid(annotations.path(key("metric")), `the autoscaler ${scaler} has no metric ${quote(metric)}`, fix);
  } else if (scaler === HPA) yield* checkUnderHpa(annotations, pod, rules);
  else if (scaler === KPA || scaler === undefined) yield* checkTarget(annotations, pod);
}

function* checkBounds(annotations: Annotations, rules: KnativeConfig): Problems {
  const [min = 0, max, activation, initial] = ["min", "max", "activation", "initial"].map((name) =>
    annotations.number(key(`${name}-scale`)),
  );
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
  const limit = max === undefined ? 0 : rules.value<number>("autoscaler", "max-scale-limit");
  if (limit && (max === 0 || Number(max) > limit))
    yield rules.aboveLimit(
      annotations.path(key("max-scale")),
      `a maximum of 1 to ${limit} pods`,
      "autoscaler",
      "max-scale-limit",
    );
  if (initial === 0 && rules.value("autoscaler", "allow-zero-initial-scale") === false)
    yield rules.aboveLimit(
      annotations.path(key("initial-scale")),
      "no revision to start without a pod",
      "autoscaler",
      "allow-zero-initial-scale",
    );
}

function* checkUnderHpa(annotations: Annotations, pod: Pod, rules: KnativeConfig): Problems {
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
    if (["request", "limit"].every((side) => rules.lacks("defaults", `revision-cpu-${side}`))) {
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

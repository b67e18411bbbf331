// Taking over an install that another tool made, without disturbing it.
import { hasUnknown } from "../../args/unknown";
import { isExact, minorOf } from "../../catalog/releases";
import type { ComponentPlan } from "../component";
import { sameData } from "../data";
import { OPERATOR } from "../operator";
import { listed, problem, type Problem } from "../problems";
import { mirrored } from "../render/registry";
import { effectiveIngressClass, enabledPlugins, ingressClassOf } from "../spec";
import { describeDifferences, specDifferences } from "./differences";
import { describeObject, type LiveResource } from "./facts";
import { claimedObjects } from "./ownership";
import { liveResource, ownership, shellWord, type Situation } from "./situation";

const AFTERWARDS = "Adopt it as it is, and make the change in the next update.";

export function checkAdoption(situation: Situation): Problem[] {
  const { plan, facts, provider } = situation;
  if (!plan.settings.adopt) return [];
  const foreign = claimedObjects(situation).filter((object) => ownership(object, situation) === "foreign");
  const retained = "while this is set, destroy and removals leave everything on the cluster";
  if (foreign.length === 0)
    return [problem("adoption", "adopt", `there is nothing to adopt, and ${retained}`, "Remove it.", "done")];

  const problems = [
    ...checkOperator(situation),
    ...plan.components.flatMap((component) => {
      const live = liveResource(facts, component);
      return live && foreign.includes(live) ? checkResource(component, live) : [];
    }),
  ];
  if (!provider.upserts) {
    const cause = "from version 4.29 the Kubernetes provider refuses to create an object that exists";
    problems.push(
      problem("adopt-provider", "adopt", cause, "Set upsertExistingObjects to true on the provider for this update."),
    );
  }
  const releases = foreign.flatMap(({ annotations }) => {
    const [name, namespace] = ["name", "namespace"].map((key) => annotations[`meta.helm.sh/release-${key}`]);
    return name && namespace
      ? [`kubectl delete secret -n ${shellWord(namespace)} -l ${shellWord(`owner=helm,name=${name}`)}`]
      : [];
  });
  for (const command of new Set(releases)) {
    const cause =
      "Helm still has a record of this install, and helm uninstall would delete the CRDs, and Knative with them";
    problems.push(
      problem("adoption", "adopt", cause, `After this update, retire the record alone: ${command}`, "helm"),
    );
  }
  return problems;
}

function checkOperator(situation: Situation): Problem[] {
  const { operator, settings } = situation.plan;
  const live = situation.facts.operators.find((candidate) => ownership(candidate, situation) === "foreign");
  if (!operator || !live) return [];
  const problems: Problem[] = [];
  if (live.version && live.version !== operator.version) {
    const cause = `adopting would also move the Operator from ${live.version} to ${operator.version}`;
    problems.push(
      problem("adopt-change", "operator.version", cause, `Set operator.version to "${live.version}". ${AFTERWARDS}`),
    );
  }
  const [host] = live.image?.split("/") ?? [];
  const planned =
    operator.images[`${OPERATOR}/${OPERATOR}`] ?? mirrored("gcr.io/knative-releases/operator", settings.registry);
  if (host && !hasUnknown(planned) && !planned.startsWith(`${host}/`)) {
    const cause = `the Operator's image comes from ${host}, and adopting would pull it from another registry`;
    problems.push(
      problem("adopt-change", "registry", cause, "Set registry.mirror, or the images under operator.workloads."),
    );
  }
  return problems;
}

function checkResource({ part, target, spec }: ComponentPlan, live: LiveResource): Problem[] {
  const problems: Problem[] = [];
  const installed = live.version ?? live.spec.version;
  if (installed && target.version && target.version !== (isExact(target.version) ? installed : minorOf(installed))) {
    const cause = `adopting would also move ${describeObject(live)} from ${installed} to ${target.version}`;
    problems.push(
      problem("adopt-change", `${part}.version`, cause, `Set ${part}.version to "${installed}". ${AFTERWARDS}`),
    );
  }
  if (part === "serving") {
    const running = enabledPlugins(part, live.spec);
    const [liveClass, plannedClass] = [effectiveIngressClass(live.spec), effectiveIngressClass(spec)];
    // A class that was merely forgotten is Istio's, and setting it harms nothing.
    const forgotten = liveClass === ingressClassOf("istio") && running.length > 0 && !running.includes("istio");
    if (!sameData(running, target.plugins) || (liveClass !== plannedClass && !forgotten && !hasUnknown(plannedClass))) {
      const cause = `adopting would also change the ingress from ${listed(running) || "none"} (class ${liveClass}) to ${listed(target.plugins) || "none"}`;
      problems.push(
        problem(
          "adopt-change",
          "serving.ingress",
          cause,
          `Set serving.ingress to "${running[0] ?? "external"}". ${AFTERWARDS}`,
        ),
      );
    }
  }
  const differences = specDifferences(live.spec, spec).filter(
    ({ path }) => !/^spec\.(version|ingress\.[\w-]+\.enabled)$/.test(path),
  );
  const dropped = differences.filter(
    ({ path, to }) =>
      (to === undefined || to === false) && !target.settings.skipChecks?.includes(`adopt-change:${path}`),
  );
  if (dropped.length > 0) {
    const fix = `Add them to the program; "knative-stack import" prints it with all of them. ${AFTERWARDS}`;
    problems.push(
      problem(
        "adopt-change",
        part,
        `adopting would drop settings of ${describeObject(live)}`,
        `${describeDifferences(dropped)}\n${fix}`,
      ),
    );
  }
  const changed = differences.filter(({ to }) => to !== undefined && to !== false);
  if (changed.length > 0) {
    const fix = `${describeDifferences(changed)}\nA change under workloads or registry restarts those pods.`;
    problems.push(problem("adoption", part, `adopting also changes settings of ${describeObject(live)}`, fix));
  }
  return problems;
}

// Taking over an install that another tool made, without disturbing it.
import { isExact, minorOf } from "../../../catalog/releases";
import { checkAdopt } from "../../../core/adoption";
import { sameData } from "../../../core/data";
import { isWaived } from "../../../core/judge";
import { describeObject } from "../../../core/objects";
import { ownership } from "../../../core/ownership";
import { type Problem, problem, type Problems } from "../../../core/problems";
import { listed, shellWord } from "../../../core/text";
import { hasUnknown } from "../../../core/unknown";
import { effectiveIngressClass, enabledAddons, hasForgottenClass } from "../../addons";
import { describeDifferences, type Difference, specDifferences } from "../../model/differences";
import type { LiveResource } from "../../model/facts";
import { OPERATOR } from "../../model/spec";
import type { PartPlan } from "../part";
import { mirrored } from "../render/registry";
import type { ClusterPlan } from "./cluster-plan";

const AFTERWARDS = "Adopt it as it is, and make the change in the next update.";

export function* checkAdoption(clusterPlan: ClusterPlan): Problems {
  const { plan, existingObjects, schedules, provider } = clusterPlan;
  if (!plan.settings.adopt) return;
  const foreign = existingObjects.filter((object) => ownership(object, clusterPlan) === "foreign");
  yield* checkAdopt(foreign.length, provider);
  if (foreign.length === 0) return;
  yield* checkOperator(clusterPlan);
  for (const { planned, live } of schedules) if (foreign.includes(live)) yield* checkResource(planned, live);
  const commands = foreign.flatMap(({ annotations }) => {
    const name = annotations["meta.helm.sh/release-name"];
    const namespace = annotations["meta.helm.sh/release-namespace"];
    if (!name || !namespace) return [];
    return `kubectl delete secret -n ${shellWord(namespace)} -l ${shellWord(`owner=helm,name=${name}`)}`;
  });
  for (const command of new Set(commands)) {
    const cause =
      "Helm still has a record of this install, and helm uninstall would delete the CRDs, and Knative with them";
    const fix = `After this update, retire the record alone: ${command}`;
    yield problem("adoption", { path: "adopt", cause, fix, subject: "helm" });
  }
}

/** The refusal for an arg that differs from what runs. */
function changed(path: string, cause: string, running: string): Problem {
  return problem("adopt-change", { path, cause, fix: `Set ${path} to "${running}". ${AFTERWARDS}` });
}

function* checkOperator(clusterPlan: ClusterPlan): Problems {
  const { operator, settings } = clusterPlan.plan;
  const live = clusterPlan.facts.operators.find((candidate) => ownership(candidate, clusterPlan) === "foreign");
  if (!operator || !live) return;
  if (live.version && live.version !== operator.version) {
    const cause = `adopting would also move the Operator from ${live.version} to ${operator.version}`;
    yield changed("operator.version", cause, live.version);
  }
  const [host] = live.image?.split("/") ?? [];
  const planned =
    operator.images[`${OPERATOR}/${OPERATOR}`] ?? mirrored("gcr.io/knative-releases/operator", settings.registry);
  if (host && !hasUnknown(planned) && !planned.startsWith(`${host}/`)) {
    const cause = `the Operator's image comes from ${host}, and adopting would pull it from another registry`;
    const fix = "Set registry.mirror, or the images under operator.workloads.";
    yield problem("adopt-change", { path: "registry", cause, fix });
  }
}

function* checkResource({ part, version, addons, settings, spec }: PartPlan, live: LiveResource): Problems {
  const installed = live.version ?? live.spec.version;
  if (installed && version && version !== (isExact(version) ? installed : minorOf(installed))) {
    const cause = `adopting would also move ${describeObject(live)} from ${installed} to ${version}`;
    yield changed(`${part}.version`, cause, installed);
  }
  const running = enabledAddons(part, live.spec);
  const liveClass = effectiveIngressClass(live.spec);
  const plannedClass = effectiveIngressClass(spec);
  // No route works while the class is Serving's default and that ingress is off, so setting the class harms nothing.
  const newClass = liveClass !== plannedClass && !hasForgottenClass(liveClass, running) && !hasUnknown(plannedClass);
  if (part === "serving" && (newClass || !sameData(running, addons))) {
    const cause = `adopting would also change the ingress from ${listed(running) || "none"} (class ${liveClass}) to ${listed(addons) || "none"}`;
    yield changed("serving.ingress", cause, running[0] ?? "external");
  }

  const differences = specDifferences(live.spec, spec).filter(
    ({ path }) => !/^spec\.(version|ingress\.[\w-]+\.enabled)$/.test(path),
  );
  const dropped = differences.filter(
    (each) => isDrop(each) && !isWaived(settings.skipChecks ?? [], "adopt-change", each.path),
  );
  if (dropped.length > 0) {
    const fix = `${describeDifferences(dropped)}\nAdd them to the program; "knative-stack import" prints it with all of them. ${AFTERWARDS}`;
    yield problem("adopt-change", {
      path: part,
      cause: `adopting would drop settings of ${describeObject(live)}`,
      fix,
    });
  }
  const edited = differences.filter((each) => !isDrop(each));
  if (edited.length > 0) {
    const fix = `${describeDifferences(edited)}\nA change under workloads or registry restarts those pods.`;
    yield problem("adoption", { path: part, cause: `adopting also changes settings of ${describeObject(live)}`, fix });
  }
}

export function isDrop({ to }: Difference): boolean {
  return to === undefined || to === false;
}

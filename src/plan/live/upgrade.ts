// Whether the live install can be taken to the planned version and settings.
import { bundledVersions, minorNumber, minorOf, newestMatch } from "../../catalog/releases";
import type { ComponentPlan } from "../component";
import { firstUnwaived, listed, problem, type Problem, quote } from "../problems";
import { bundlesMinor, legsBetween } from "../route";
import { TITLES } from "../spec";
import { jobsOf, type LiveResource, type WorkloadHealth } from "./facts";
import { changesJob } from "./jobs";
import { liveResource, ownership, type Situation } from "./situation";
import { planSteps, type Step, stepSpec } from "./steps";

export function checkUpgrade(situation: Situation): Problem[] {
  const { plan, facts } = situation;
  const ours = plan.components.flatMap((component) => {
    const live = liveResource(facts, component);
    return live ? [{ component, live }] : [];
  });
  return [
    ...firstUnwaived(
      plan.skipChecks,
      checkImplicitUpgrade(situation, ours),
      ours.flatMap(({ component, live }) => checkPath(situation, component, live)),
    ),
    ...ours.flatMap(({ component, live }) => {
      const workloads = facts.workloads[component.part];
      const steps = planSteps(component, live, workloads);
      return [...checkJobs(component, live, workloads, steps), ...checkVersionedFiles(component, steps)];
    }),
    ...(plan.operator ? facts.alphaCrds : []).map((name) => {
      const fix =
        "Run the storage migration in operator-post-install.yaml of Operator 1.5.1 first, which takes v1alpha1 out of status.storedVersions.";
      return problem(
        "stored-version",
        "operator",
        `the CRD ${name} still stores v1alpha1, which this Operator drops`,
        fix,
        name,
      );
    }),
  ];
}

function checkImplicitUpgrade(
  situation: Situation,
  ours: { component: ComponentPlan; live: LiveResource }[],
): Problem[] {
  const { operator } = situation.plan;
  const running = situation.facts.operators.find((live) => ownership(live, situation) === "ours");
  const moves = [
    ...ours
      .filter(({ component, live }) => component.implicitVersion && ownership(live, situation) === "ours")
      .map(({ component, live }) => ({ arg: "version", from: live.version, to: component.target.version })),
    ...(operator?.implicitVersion ? [{ arg: "operator.version", from: running?.version, to: operator.version }] : []),
  ];
  const move = moves.find(({ from, to }) => from && to && minorOf(from) !== minorOf(to));
  if (!move) return [];
  const [from, to] = [minorOf(String(move.from)), minorOf(String(move.to))];
  const cause = `no version is set, and the default, ${to}, is not the installed ${from}`;
  return [problem("implicit-upgrade", move.arg, cause, `Set ${move.arg} to "${from}" to stay, or "${to}" to upgrade.`)];
}

function checkPath({ plan }: Situation, { part, operator, target }: ComponentPlan, live: LiveResource): Problem[] {
  const [from, to] = [live.version, target.version];
  if (!operator || !from || !to || bundlesMinor(operator, from)) return [];
  const path = target.own.version ? `${part}.version` : "version";
  const lacks = `Operator ${operator} does not bundle the installed ${TITLES[part]} ${minorOf(from)}`;
  const rollback = minorNumber(to) < minorNumber(from);
  if (minorNumber(from) - minorNumber(to) === 1) {
    const fix = `For a clean rollback, first run one update with operator.version "${minorOf(from)}".`;
    return [
      problem("rollback-leftovers", path, `${lacks}, so it cannot remove the objects that only that version has`, fix),
    ];
  }
  const updates = legsBetween(from, to).map((leg) =>
    leg.operator === leg.knative
      ? `version: "${leg.knative}"`
      : `version: "${leg.knative}", operator.version: "${leg.operator}"`,
  );
  const steps = [...updates, ...(rollback ? [`version: "${minorOf(to)}", without operator.version`] : [])];
  const fix = [
    "Run one update with each of these in turn:",
    ...steps.map((step, index) => `${index + 1}. ${step}`),
  ].join("\n");
  const refusal = problem("upgrade-path", path, `${lacks}, so it cannot carry it to ${minorOf(to)}`, fix, part);
  return [plan.operator ? refusal : { ...refusal, level: "warning" }];
}

function checkVersionedFiles({ part, target }: ComponentPlan, steps: Step[]): Problem[] {
  const file = target.localManifests.find(({ versioned }) => versioned);
  const step = steps.find(({ version = "" }) => minorOf(version) !== minorOf(target.version ?? ""));
  if (!file || !step) return [];
  const cause = `${quote(file.entry)} is labelled with one version, so the Operator would refuse it at the step to ${step.version}`;
  const fix = "Go one minor an update, each with its own file, or use a URL with ${VERSION} in it.";
  return [problem("upgrade-path", `${part}.additionalManifests`, cause, fix, part)];
}

function checkJobs(
  component: ComponentPlan,
  live: LiveResource,
  workloads: WorkloadHealth[],
  steps: Step[],
): Problem[] {
  const stops = [...steps.map((step) => stepSpec(component, step)), component.spec];
  const blocked = stops.flatMap((spec) => {
    const wanted = spec.version ?? live.version ?? "";
    const version =
      newestMatch([...bundledVersions(component.operator ?? "", live.part), live.version ?? ""], wanted) ?? wanted;
    return jobsOf(workloads, live.part, version).filter((job) => changesJob(job, live.spec, spec));
  });
  const names = [...new Set(blocked.map(({ name }) => name))];
  if (names.length === 0) return [];
  const cause = `this changes the pods of the Jobs ${listed(names)}, and Kubernetes refuses any change to a Job that exists`;
  const fix = [
    `They are safe to run again. Delete them, then repeat this update: kubectl delete job -n ${live.namespace} ${names.join(" ")}`,
    'If a busy Operator brings them back first, waive "immutable-job" and delete them while the update waits.',
  ].join("\n");
  return [problem("immutable-job", component.part, cause, fix)];
}

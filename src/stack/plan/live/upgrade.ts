// Whether the live install can be taken to the planned version and settings.
import { minorNumber, minorOf } from "../../../catalog/releases";
import { bundlesMinor, legsBetween } from "../../../catalog/route";
import { firstUnwaived } from "../../../core/judge";
import { ownership } from "../../../core/ownership";
import { type Problem, problem, type Problems } from "../../../core/problems";
import { quote } from "../../../core/text";
import { TITLES } from "../../model/spec";
import type { ClusterPlan } from "./cluster-plan";
import type { Schedule } from "./steps";

export function* checkUpgrade(clusterPlan: ClusterPlan): Problems {
  const { plan, facts, schedules } = clusterPlan;
  yield* firstUnwaived(plan, checkImplicitUpgrade(clusterPlan), schedules.flatMap(checkPath));
  for (const schedule of schedules) yield* checkVersionedFiles(schedule);
  for (const subject of plan.operator ? facts.alphaCrds : []) {
    const cause = `the CRD ${subject} still stores v1alpha1, which this Operator drops`;
    const fix =
      "Run the storage migration in operator-post-install.yaml of Operator 1.5.1 first, which takes v1alpha1 out of status.storedVersions.";
    yield problem("stored-version", { path: "operator", cause, fix, subject });
  }
}

function* checkImplicitUpgrade(clusterPlan: ClusterPlan): Problems {
  const { operator } = clusterPlan.plan;
  const running = clusterPlan.facts.operators.find((live) => ownership(live, clusterPlan) === "ours");
  const moves = clusterPlan.schedules
    .filter(({ planned, live }) => planned.implicitVersion && ownership(live, clusterPlan) === "ours")
    .map(({ planned, live }) => ({ path: "version", from: live.version, to: planned.version }));
  if (operator?.implicitVersion) moves.push({ path: "operator.version", from: running?.version, to: operator.version });
  const move = moves.find(({ from, to }) => from && to && minorOf(from) !== minorOf(to));
  if (!move) return;
  const from = minorOf(String(move.from));
  const to = minorOf(String(move.to));
  const cause = `no version is set, and the default, ${to}, is not the installed ${from}`;
  const fix = `Set ${move.path} to "${from}" to stay, or "${to}" to upgrade.`;
  yield problem("implicit-upgrade", { path: move.path, cause, fix });
}

function checkPath({ planned: { part, operator, own, version: to }, live: { version: from } }: Schedule): Problem[] {
  if (!operator || !from || !to || bundlesMinor(operator, from)) return [];
  const path = own.version ? `${part}.version` : "version";
  const lacks = `Operator ${operator} does not bundle the installed ${TITLES[part]} ${minorOf(from)}`;
  if (minorNumber(from) - minorNumber(to) === 1) {
    const cause = `${lacks}, so it cannot remove the objects that only that version has`;
    const fix = `For a clean rollback, first run one update with operator.version "${minorOf(from)}".`;
    return [problem("rollback-leftovers", { path, cause, fix })];
  }
  const updates = legsBetween(from, to).map(
    (leg) => `version: "${leg.knative}"${leg.operator === leg.knative ? "" : `, operator.version: "${leg.operator}"`}`,
  );
  if (minorNumber(to) < minorNumber(from)) updates.push(`version: "${minorOf(to)}", without operator.version`);
  const cause = `${lacks}, so it cannot carry it to ${minorOf(to)}`;
  const fix = ["Run one update with each of these in turn:", ...updates.map((each, index) => `${index + 1}. ${each}`)];
  return [problem("upgrade-path", { path, cause, fix: fix.join("\n"), subject: part })];
}

function* checkVersionedFiles({ planned: { part, version, localManifests }, steps }: Schedule): Problems {
  const file = localManifests.find(({ versioned }) => versioned);
  const step = steps.find((each) => minorOf(each.version ?? "") !== minorOf(version ?? ""));
  if (!file || !step) return;
  const cause = `${quote(file.entry)} is labelled with one version, so the Operator would refuse it at the step to ${step.version}`;
  const fix = "Go one minor an update, each with its own file, or use a URL with ${VERSION} in it.";
  yield problem("upgrade-path", { path: `${part}.additionalManifests`, cause, fix, subject: part });
}

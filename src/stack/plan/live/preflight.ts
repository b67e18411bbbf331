import { judge, type JudgedProblem } from "../../../core/judge";
import type { Identity } from "../../../core/ownership";
import type { ClusterFacts } from "../../model/facts";
import type { Plan } from "..";
import { checkAdoption } from "./adoption";
import { type ClusterPlan, clusterPlanOf } from "./cluster-plan";
import { checkGaps } from "./gaps";
import { checkOwnership } from "./ownership";
import { checkKubernetesVersion, checkPrerequisites } from "./prerequisites";
import { checkServerSideApply } from "./provider";
import { checkRemovals } from "./removal";
import { checkTerminating } from "./terminating";
import { checkTls } from "./tls";
import { checkUpgrade } from "./upgrade";

/**
 * Every refusal and warning that follows from the plan and the live cluster together, and the steps of Serving and of
 * Eventing.
 */
export function preflight(
  plan: Plan,
  facts: ClusterFacts,
  identity: Identity,
): ClusterPlan & { problems: JudgedProblem[] } {
  const clusterPlan = clusterPlanOf(plan, facts, identity);
  const problems = [
    ...checkTerminating(clusterPlan),
    ...checkOwnership(clusterPlan),
    ...checkRemovals(clusterPlan),
    ...checkAdoption(clusterPlan),
    ...checkKubernetesVersion(clusterPlan),
    ...checkPrerequisites(clusterPlan),
    ...checkTls(clusterPlan),
    ...checkGaps(clusterPlan),
    ...checkUpgrade(clusterPlan),
    ...checkServerSideApply(clusterPlan),
  ];
  return { ...clusterPlan, problems: judge(problems, plan) };
}

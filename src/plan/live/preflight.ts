import type { Plan } from "..";
import type { ClusterFacts } from "../../model/facts";
import { judge, type Verdict } from "../../model/judge";
import { checkAdoption } from "./adoption";
import { checkOwnership } from "./ownership";
import { checkKubernetesVersion, checkPrerequisites } from "./prerequisites";
import { checkProviderChange, checkServerSideApply } from "./provider";
import { checkRemovals } from "./removal";
import { type Identity, type Situation, situationOf } from "./situation";
import { checkTerminating } from "./terminating";
import { checkTls } from "./tls";
import { checkUpgrade } from "./upgrade";

/** Every refusal and warning that follows from the plan and the live cluster together, and the schedule of each part. */
export function preflight(plan: Plan, facts: ClusterFacts, identity: Identity): Situation & { problems: Verdict[] } {
  const situation = situationOf(plan, facts, identity);
  const problems = [
    ...checkTerminating(situation),
    ...checkOwnership(situation),
    ...checkRemovals(situation),
    ...checkAdoption(situation),
    ...checkKubernetesVersion(situation),
    ...checkPrerequisites(situation),
    ...checkTls(situation),
    ...checkUpgrade(situation),
    ...checkProviderChange(situation),
    ...checkServerSideApply(situation),
  ];
  return { ...situation, problems: judge(problems, plan) };
}

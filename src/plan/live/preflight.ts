import { type Problem, withoutWaived } from "../problems";
import { checkAdoption } from "./adoption";
import { checkOwnership } from "./ownership";
import { checkKubernetesVersion, checkPrerequisites } from "./prerequisites";
import { checkProviderChange, checkServerSideApply } from "./provider";
import { checkRemovals } from "./removal";
import type { Situation } from "./situation";
import { checkTerminating } from "./terminating";
import { checkTls } from "./tls";
import { checkUpgrade } from "./upgrade";

/** Every refusal and warning that follows from the plan and the live cluster together. */
export function preflight(situation: Situation): Problem[] {
  const { plan, facts } = situation;
  const problems = [
    ...checkTerminating(situation),
    ...checkOwnership(situation),
    ...checkRemovals(situation),
    ...checkAdoption(situation),
    ...checkKubernetesVersion(plan, facts),
    ...checkPrerequisites(situation),
    ...checkTls(plan, facts),
    ...checkUpgrade(situation),
    ...checkProviderChange(situation),
    ...checkServerSideApply(situation),
  ];
  return withoutWaived(problems, plan.skipChecks);
}

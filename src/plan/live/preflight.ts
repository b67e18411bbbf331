import { type Problem, withoutWaived } from "../problems";
import { checkAdoption } from "./adoption";
import { checkOwnership } from "./ownership";
import { checkKubernetesVersion, checkPrerequisites } from "./prerequisites";
import { checkRemovals } from "./removal";
import type { Situation } from "./situation";
import { checkTls } from "./tls";
import { checkUpgrade } from "./upgrade";

/** Every refusal and warning that follows from the plan and the live cluster together. */
export function preflight(situation: Situation): Problem[] {
  const { plan, facts } = situation;
  const problems = [
    ...checkOwnership(situation),
    ...checkRemovals(situation),
    ...checkAdoption(situation),
    ...checkKubernetesVersion(plan, facts),
    ...checkPrerequisites(plan, facts),
    ...checkTls(plan, facts),
    ...checkUpgrade(situation),
  ];
  return withoutWaived(problems, plan.skipChecks);
}

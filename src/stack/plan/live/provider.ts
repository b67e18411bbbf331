// What the Kubernetes provider's settings mean for an install.
import { under } from "../../../core/judge";
import { problem, type Problems } from "../../../core/problems";
import { addsFields, patchesOf } from "../render/patches";
import type { ClusterPlan } from "./cluster-plan";

/**
 * Without server-side apply the provider refuses Patch resources. We use those for steps, to remove Jobs, to annotate
 * ServiceAccounts, and for the fields that the Operator lacks.
 */
export function checkServerSideApply({ plan, schedules, provider }: ClusterPlan): Problems {
  if (provider.serverSideApply) return [];
  const hasPatches =
    schedules.some(
      ({ beforeOperator, steps, jobsInTheWay, mayDifferFromState }) =>
        mayDifferFromState || [...beforeOperator, ...steps, ...jobsInTheWay].length > 0,
    ) ||
    plan.parts.some(
      (part) => Object.keys(part.own.serviceAccounts ?? {}).length > 0 || patchesOf(part).some(addsFields),
    );
  const consequence = hasPatches
    ? "which this update needs for its steps, for serviceAccounts or for a field that the Operator lacks"
    : "so upgrades in steps will be refused, and a destroy may take five minutes longer";
  const cause = `with enableServerSideApply false, the provider refuses to patch an object, ${consequence}`;
  const fix = "Remove that setting from the provider.";
  return under("no-patches", !hasPatches, [problem("client-side-apply", { path: "provider", cause, fix })]);
}

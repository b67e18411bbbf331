// Disruption budgets: the bounds of those that Knative ships, and the workloads that get one of ours.
import type { ShippedWorkload } from "../../../catalog/types";
import { isUnknown, type Unknown, UNKNOWN } from "../../../core/unknown";
import { addonsOf } from "../../addons";
import type { BudgetOverride, Spec } from "../../model/spec";
import { type Target, workloadsOf } from "../../model/target";

/** Every event that is sent to one of the built-in Brokers passes these, and they ship without a budget. */
const BROKER_WORKLOADS = ["mt-broker-ingress", "mt-broker-filter", "imc-dispatcher"];

/** The fewest pods that a workload has under a spec. */
export function replicasOf(spec: Spec, workload: string): number | Unknown {
  return spec.workloads?.find(({ name }) => name === workload)?.replicas ?? spec["high-availability"]?.replicas ?? 1;
}

/** The shipped budgets keep 80% of the pods up, which blocks every node drain with four replicas or fewer. */
export function drainableBudgets(target: Target, spec: Spec): BudgetOverride[] {
  return workloadsOf(target).flatMap(({ name, budget }): BudgetOverride[] => {
    const replicas = replicasOf(spec, name);
    if (!budget) return [];
    if (isUnknown(replicas)) return [{ name: budget, maxUnavailable: UNKNOWN }];
    return replicas >= 2 ? [{ name: budget, maxUnavailable: 1 }] : [];
  });
}

export function workloadsNeedingBudgets(target: Target, spec: Spec): ShippedWorkload[] {
  const names = [...BROKER_WORKLOADS, ...addonsOf(target).flatMap(({ unbudgeted = [] }) => unbudgeted)];
  return workloadsOf(target).filter(({ name, budget }) => {
    const replicas = replicasOf(spec, name);
    return names.includes(name) && !budget && (isUnknown(replicas) || replicas >= 2);
  });
}

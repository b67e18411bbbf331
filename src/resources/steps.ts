// Steps: earlier writes to a custom resource. Their records are dropped by the next update, which touches nothing.
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { componentOf } from "../plan";
import { type LiveResource, STAMPS } from "../plan/live/facts";
import { type Step, stepSpec, withCarriedHidden } from "../plan/live/steps";
import { metadataOf, typeOf, waitFor } from "./custom-resource";
import type { Cleared, Scope } from "./scope";

export interface RegisteredStep {
  resource: pulumi.Resource;
  /** What it leaves in the step annotation. */
  mark: string;
}

/** Without a `step`, the closing one: it writes exactly what the resource itself would. */
export function registerStep(
  scope: Scope,
  { plan, gated, stamp, input }: Cleared,
  live: LiveResource,
  step: Step | undefined,
  dependsOn: pulumi.Resource[],
): RegisteredStep {
  const { part } = live;
  const version = step ? step.version : componentOf(plan, part).target.version;
  // With the uid and generation in it, the record of an earlier update never passes for this step.
  const mark = [step?.purpose ?? "closing", version, live.uid.slice(0, 8), live.generation].filter(Boolean).join("-");
  const wait =
    step?.purpose === "jobs" ? {} : waitFor(plan.operator || step?.purpose === "hop" ? version : undefined, gated);
  const args = input((each, masking) => {
    const component = componentOf(each, part);
    return {
      ...typeOf(component),
      metadata: metadataOf(component, { ...wait, ...stamp, ...(step && { [STAMPS.step]: mark }) }),
      spec: step ? stepSpec(component, masking ? withCarriedHidden(step) : step) : component.spec,
    };
  });
  const options = { ...scope.options(dependsOn), retainOnDelete: true, protect: false };
  return {
    resource: new k8s.apiextensions.CustomResourcePatch(`${scope.name}-${part}-step-${mark}`, args, options),
    mark,
  };
}

// Steps: earlier writes to a custom resource. Their records are dropped by the next update, which touches nothing.
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { componentOf } from "../plan";
import { type ComponentPlan, retarget } from "../plan/component";
import { withCreatedFieldsUnset } from "../plan/live/created-fields";
import { type LiveResource, STAMPS } from "../plan/live/facts";
import { type Step, stepSpec, withCarriedHidden } from "../plan/live/steps";
import type { Spec } from "../plan/spec";
import { metadataOf, typeOf, waitFor } from "./custom-resource";
import { NO_WAIT } from "./objects";
import type { Cleared, Scope } from "./scope";

export interface RegisteredStep {
  resource: pulumi.Resource;
  /** What it leaves in the step annotation. */
  mark: string;
}

/** Without a `step`, the closing one: it writes exactly what the resource itself would. */
export function registerStep(
  scope: Scope,
  cleared: Cleared,
  live: LiveResource,
  step: Step | undefined,
  dependsOn: pulumi.Resource[],
): RegisteredStep {
  const { plan, gated, input } = cleared;
  const { part } = live;
  const version = step ? step.version : componentOf(plan, part).target.version;
  // With the uid and generation in it, the record of an earlier update never passes for this step.
  const mark = [step?.purpose ?? "closing", version, live.uid.slice(0, 8), live.generation].filter(Boolean).join("-");
  const wait =
    step?.purpose === "jobs" ? NO_WAIT : waitFor(plan.operator || step?.purpose === "hop" ? version : undefined, gated);
  const args = input((each, masking) => {
    const component = componentOf(each, part);
    return {
      ...typeOf(component),
      metadata: metadataOf(cleared, component, { ...wait, ...(step && { [STAMPS.step]: mark }) }),
      spec: step ? specOf(component, masking ? withCarriedHidden(step) : step, live) : component.spec,
    };
  });
  const options = { ...scope.options(dependsOn), retainOnDelete: true, protect: false };
  return {
    resource: new k8s.apiextensions.CustomResourcePatch(`${scope.name}-${part}-step-${mark}`, args, options),
    mark,
  };
}

function specOf(component: ComponentPlan, step: Step, live: LiveResource): Spec {
  return withCreatedFieldsUnset(stepSpec(component, step), retarget(component, step.version, step.plugins), live);
}

// A step is a write of a KnativeServing or KnativeEventing before its final one, such as one minor version of an
// upgrade. Each is a retained Patch resource, so the next update drops it from the state and touches no object.
import type * as pulumi from "@pulumi/pulumi";
import { ANNOTATIONS } from "../../core/ownership";
import { NO_WAIT, registerPatch } from "../../engine/register";
import { partOf } from "../plan";
import { withCreatedFieldsUnset } from "../plan/live/created-fields";
import { goalOf, type Schedule, type Step, stepSpec, withCarriedHidden } from "../plan/live/steps";
import { retarget } from "../plan/part";
import { headOf, waitFor } from "./custom-resource";
import { expireJobs } from "./jobs";
import type { Patches } from "./patches";
import { awaitPart } from "./rollouts";
import type { StackUpdate } from "./update";

/**
 * The value of the step annotation, such as `hop-1.21.2-0a1b2c3d-4`. The uid and generation keep it apart from a
 * previous update's.
 */
function markOf({ live }: Schedule, purpose: string, version: string | undefined): string {
  return [purpose, version, live.uid.slice(0, 8), live.generation].filter(Boolean).join("-");
}

/** Without a `step` it registers the closing step, which writes exactly what the custom resource itself would. */
export function registerStep(
  update: StackUpdate,
  schedule: Schedule,
  step: Step | undefined,
  dependsOn: pulumi.Resource[],
): pulumi.Resource {
  const { part } = schedule.live;
  const { version } = step ?? schedule.planned;
  const mark = markOf(schedule, step?.purpose ?? "closing", version);
  const awaitedVersion = update.plan.operator || step?.purpose === "hop" ? version : undefined;
  const wait = step?.purpose === "jobs" ? NO_WAIT : waitFor(awaitedVersion, update.waitsForReadiness);
  const patch = update.input((plan, masking) => {
    const planned = partOf(plan, part);
    if (!step) return { ...headOf(update, planned, wait), spec: planned.spec };
    const spec = stepSpec(planned, masking ? withCarriedHidden(step) : step);
    const written = withCreatedFieldsUnset(spec, retarget(planned, step.version, step.addons), schedule.live);
    return { ...headOf(update, planned, { ...wait, [ANNOTATIONS.step]: mark }), spec: written };
  });
  const options = { retainOnDelete: true, protect: false };
  return registerPatch(update, { child: { role: "step", part, subject: mark }, patch, dependsOn, options });
}

/** Registers each step only after the one before it has rolled out, so that a failure leaves the rest unwritten. */
export async function applySteps(
  update: StackUpdate,
  schedule: Schedule,
  patches: Patches,
  dependsOn: pulumi.Resource[],
): Promise<pulumi.Resource[]> {
  const written: pulumi.Resource[] = [];
  for (const step of schedule.steps) {
    const resource = registerStep(update, schedule, step, [...dependsOn, ...written]);
    const mark = markOf(schedule, step.purpose, step.version);
    written.push(resource);
    await expireJobs(update, schedule, step, resource).catch(update.report.unreadable);
    await awaitPart(
      update,
      schedule.planned,
      patches,
      resource,
      goalOf(step),
      (now) => now.annotations[ANNOTATIONS.step] === mark,
    );
  }
  return written;
}

// The end of every component's life: when it counts as ready for a `dependsOn`, and as finished for a unit test.
import { setImmediate as nextTurn } from "node:timers/promises";
import type * as pulumi from "@pulumi/pulumi";
import type { ComponentPlan } from "../core/component";
import { keepPreviousOutputs, registerOutputs } from "../pulumi/outputs";
import { reportOnce } from "../pulumi/plugin";
import { holdRunUntil } from "../pulumi/run-end";
import type { Started } from "./update";

/** These are kept off the classes, because for other languages every field is an output, which these cannot be. */
const completions = new WeakMap<pulumi.Resource, { ready: Promise<void>; finished(): Promise<void> }>();

/** Call it last in the constructor. `stages` resolves when all that the component deploys runs. */
export function complete(
  { component, update, checked }: Started<ComponentPlan, unknown, unknown>,
  stages: Promise<unknown>,
  outputs: Record<string, pulumi.Output<unknown>>,
): void {
  // Pending outputs make a program fail if it ends early. If it succeeded, Pulumi would delete the unregistered children.
  registerOutputs(component, outputs);
  reportOnce(Object.values(outputs));
  const ready = Promise.all([update, stages]).then(([{ children }]) => children.verifyAll());
  holdRunUntil(ready);
  const registered = async (): Promise<void> => {
    await ready;
    await (await update).children.registered();
    // The children that follow those reach the mocks within the same turn.
    await nextTurn();
  };
  completions.set(component, { ready, finished: () => checked.finally(registered) });
}

/** For `initialize`, which makes `dependsOn` wait. That starts inside `super()`, so it first lets the constructor finish. */
export async function untilReady(component: pulumi.Resource): Promise<void> {
  await Promise.resolve();
  const completion = completions.get(component);
  // The constructor has thrown. Empty outputs would make the next update forget where the application is.
  if (!completion) keepPreviousOutputs(component);
  await completion?.ready;
}

/** Resolves when the component is done. It rejects with its refusal, also under mocks. */
export async function untilFinished(component: pulumi.Resource): Promise<void> {
  await completions.get(component)?.finished();
}

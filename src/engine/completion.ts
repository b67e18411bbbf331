// The end of every component's life: when it counts as ready for a `dependsOn`, and as finished for a unit test.
import { setImmediate as nextTurn } from "node:timers/promises";
import type * as pulumi from "@pulumi/pulumi";
import { keepPreviousOutputs, registerOutputs } from "../pulumi/outputs";
import { reportOnce } from "../pulumi/plugin";
import { holdRunUntil } from "../pulumi/run-end";
import type { Started } from "./update";

/**
 * These are not fields of the components, because other languages see every field as an output, which a promise cannot
 * be.
 */
const completions = new WeakMap<pulumi.Resource, { ready: Promise<void>; finished(): Promise<void> }>();

/**
 * Call it last in the constructor. `stages` resolves once everything that the component deploys is running. `values` is
 * what the state is to keep, where that is not simply the `outputs`.
 */
export function complete(
  { component, update, checked }: Started<unknown>,
  stages: Promise<unknown>,
  outputs: Record<string, pulumi.Output<unknown>>,
  values?: Promise<Record<string, unknown>>,
): void {
  // The outputs are registered before they resolve, so that a program which ends too early fails. If that program
  // succeeded, Pulumi would delete the children that it had not registered yet.
  registerOutputs(component, values ?? Promise.resolve(outputs));
  reportOnce(Object.values(outputs));
  const ready = Promise.all([update, stages]).then(([{ children }]) => children.verifyAll());
  holdRunUntil(ready);
  const registered = async (): Promise<void> => {
    await ready;
    await (await update).children.registered();
    // The untracked children, such as patches, reach the mocks within the same turn of the event loop.
    await nextTurn();
  };
  completions.set(component, { ready, finished: () => checked.finally(registered) });
}

/** For a component's `initialize`, which Pulumi awaits for a `dependsOn` that names the component. */
export async function untilReady(component: pulumi.Resource): Promise<void> {
  // Pulumi calls `initialize` inside `super()`, so the constructor must first finish.
  await Promise.resolve();
  const completion = completions.get(component);
  // Without a completion, the constructor has thrown. Empty outputs would make the next update forget where the
  // application is.
  if (!completion) keepPreviousOutputs(component);
  await completion?.ready;
}

/** Resolves when the component is done. It rejects with its refusal, also under mocks. */
export async function untilFinished(component: pulumi.Resource): Promise<void> {
  await completions.get(component)?.finished();
}

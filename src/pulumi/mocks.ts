// What a component does differently in a unit test, under Pulumi's `setMocks`.
import { setImmediate as nextTurn } from "node:timers/promises";
// eslint-disable-next-line no-restricted-syntax -- This file loads the classes, and constructs none.
import * as k8s from "@pulumi/kubernetes";
import { underMocks } from "./run";

/**
 * The SDK calls `require` at each use of a class, and Jest fails a file that calls it after its last test. That test
 * may have awaited only an early output, so the children's classes are loaded now and take the place of their getters.
 */
export function loadChildClasses(): void {
  const { apiextensions, apps, core, policy, rbac } = k8s;
  for (const group of [apiextensions, apiextensions.v1, apps.v1, core.v1, policy.v1, rbac.v1]) {
    for (const [name, value] of Object.entries(group)) Reflect.defineProperty(group, name, { value });
  }
}

/**
 * A rejected Output leaves several promises unhandled, and a test runner reports each. So under mocks, a refusal
 * rejects only the component's `finished`. Everything else goes on with the plain args, one turn of the event loop
 * later, so that the runner has the error before the test ends.
 */
export function continueUnderMocks<T>(checked: Promise<T>, withPlainArgs: () => Promise<T>): Promise<T> {
  return underMocks() ? checked.catch(() => nextTurn().then(withPlainArgs)) : checked;
}

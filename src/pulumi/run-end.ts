// The end of a preview or an update. The SDK tells the engine that the program is over, and the engine then deletes each
// resource that the program has not registered. After a refusal or a failure, the engine must never be told so.
import { AsyncResource } from "node:async_hooks";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { engineAddress, perRun, rpcKeepAlive, runState, untilEngineIsIdle } from "./sdk";

/** Gives its refusals. */
type LastCheck = () => Promise<unknown[]>;

interface Monitor {
  signalAndWaitForShutdown(request: unknown, callback: (error: Error | null) => void): void;
}

/** Whether the program is a function that the Automation API runs, perhaps beside others in the same process. */
function isInline(): boolean {
  return runState.getLocalStore() !== undefined && runState.getStackResource() !== undefined;
}

/** Gives whether the check has passed. Pulumi learns of an error that comes after a constructor as an unhandled rejection. */
async function passes(check: LastCheck): Promise<boolean> {
  const refusals = await check().catch((error: unknown) => [error]);
  for (const refusal of refusals) void Promise.reject(refusal);
  return refusals.length === 0;
}

/** Node reports unhandled rejections at the end of a turn, and each is then logged. */
async function untilErrorsAreLogged(): Promise<void> {
  await nextTurn();
  await untilEngineIsIdle();
}

/** The checks that run just before the SDK's signal. */
const lastChecks = perRun(() => {
  const checks: LastCheck[] = [];
  const mayDelete = async (): Promise<boolean> => {
    await untilErrorsAreLogged();
    // A program with its own process sends no signal after a failure. For an inline program, the SDK sends it all the same.
    if (isInline() && pulumi.log.hasErrors()) return false;
    const results = await Promise.all(checks.map(passes));
    await untilErrorsAreLogged();
    return !results.includes(false);
  };
  const monitor = pulumi.runtime.getMonitor() as unknown as Monitor;
  const signal = monitor.signalAndWaitForShutdown.bind(monitor);
  monitor.signalAndWaitForShutdown = (request, callback) =>
    void mayDelete().then((isSafe) => (isSafe ? signal(request, callback) : callback(null)));
  return checks;
});

/** Keeps the run from ending before `work` has, and keeps the engine from deleting anything if `work` fails. */
export function holdRunUntil(work: Promise<unknown>): void {
  if (!engineAddress()) return;
  if (runState.getStackResource()) lastChecks();
  void work.finally(rpcKeepAlive());
}

/**
 * Runs a check when the whole program has run, its timers and `apply` callbacks too, and before the engine deletes.
 * A plugin sees no program, so there the check runs when the component is done.
 */
export function checkBeforeDeletions(check: LastCheck): void {
  if (runState.getStackResource()) lastChecks().push(check);
  else
    void untilEngineIsIdle().then(() =>
      passes(check)
        .then(() => nextTurn())
        .finally(rpcKeepAlive()),
    );
}

/** The errors whose unhandled rejections reach no listener of the process, each with what is done in its place. */
let diverted: WeakMap<object, () => void> | undefined;

/** Pulumi listens for unhandled rejections on the whole process, whichever run or component they belong to. */
export function divertRejections(error: unknown, handle: () => void): void {
  if (!diverted) {
    const emit = process.emit.bind(process) as (event: string, ...args: unknown[]) => boolean;
    process.emit = ((event: string, ...args: unknown[]) => {
      const instead = event === "unhandledRejection" ? diverted?.get(args[0] as object) : undefined;
      instead?.();
      return instead !== undefined || emit(event, ...args);
    }) as typeof process.emit;
  }
  diverted ??= new WeakMap();
  if (error instanceof Object) diverted.set(error, handle);
}

/** Has a component's error fail its own inline run, and no other run of the process. */
export function keepInOwnRun(error: Error, component: pulumi.Resource): void {
  if (!isInline()) return;
  let isLogged = false;
  const log = (): void => {
    if (!isLogged) void pulumi.log.error(error.message, component);
    isLogged = true;
  };
  divertRejections(error, AsyncResource.bind(log));
}

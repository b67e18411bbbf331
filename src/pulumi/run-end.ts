// The end of a preview or an update. The SDK tells the engine that the program is over, and the engine then deletes
// each resource that the program has not registered. After a refusal or a failure, the engine must never be told so.
import { setImmediate as nextTurn } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { monitor, rpcKeepAlive, runState } from "./hidden";
import { engineAddress, isInline, perRun, untilEngineIsIdle } from "./run";
import { withShortStackTraces } from "./speed";

/** Resolves with an error for each refusal, and with none where it passes. */
type LastCheck = () => Promise<unknown[]>;

/**
 * Runs a check. Each refusal becomes an unhandled rejection, which is how Pulumi learns of an error after a constructor
 * has returned.
 */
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

/**
 * The checks that run just before the SDK signals the program's end. The first call in a run puts them before that
 * signal.
 */
const lastChecks = perRun(() => {
  const checks: LastCheck[] = [];
  const mayDelete = async (): Promise<boolean> => {
    await untilErrorsAreLogged();
    // A program with its own process sends no signal after a failure. For an inline program, the SDK sends it all the
    // same.
    if (isInline() && pulumi.log.hasErrors()) return false;
    const results = await Promise.all(checks.map(passes));
    await untilErrorsAreLogged();
    return !results.includes(false);
  };
  signalEndOnlyIf(mayDelete);
  return checks;
});

function signalEndOnlyIf(mayDelete: () => Promise<boolean>): void {
  const engine = monitor();
  // The first component reports an SDK that lacks the signal.
  if (!engine?.signalAndWaitForShutdown) return;
  const signal = engine.signalAndWaitForShutdown.bind(engine);
  engine.signalAndWaitForShutdown = (request, callback) =>
    void mayDelete().then((isSafe) => (isSafe ? signal(request, callback) : callback(null)));
}

/** Keeps the run from ending before `work` has, and keeps the engine from deleting anything if `work` fails. */
export function holdRunUntil(work: Promise<unknown>): void {
  if (!engineAddress()) return;
  if (runState.getStackResource()) lastChecks();
  void work.finally(withShortStackTraces(rpcKeepAlive));
}

/**
 * Runs a check when the whole program has run, its timers and `apply` callbacks too, and before the engine deletes.
 * A plugin sees no program, so there the check runs when the component is done.
 */
export function checkBeforeDeletions(check: LastCheck): void {
  if (runState.getStackResource()) lastChecks().push(check);
  else void checkInPlugin(check);
}

async function checkInPlugin(check: LastCheck): Promise<void> {
  await untilEngineIsIdle();
  // The run stays alive for one more turn, in which Node reports the refusals.
  await passes(check)
    .then(() => nextTurn())
    .finally(rpcKeepAlive());
}

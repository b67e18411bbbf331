// The current run, which is one preview or one update: its engine, its config, and what its components share.
import * as pulumi from "@pulumi/pulumi";
import { monitor, runState, sdk } from "./hidden";

/** The engine's address. Undefined under `setMocks`, where no cluster may be read. */
export function engineAddress(): string | undefined {
  return monitor()?.getChannel?.().getTarget();
}

/**
 * Whether this is a unit test. It looks for the mocks themselves, so that a real engine is never given made-up values.
 */
export function underMocks(): boolean {
  return "mocks" in (monitor() ?? {});
}

/** False in the plugin that serves other languages, which gets the components one by one. */
export function hasProgram(): boolean {
  return runState.getStackResource() !== undefined;
}

/** Whether the program is a function that the Automation API runs, perhaps beside others in the same process. */
export function isInline(): boolean {
  return runState.getLocalStore() !== undefined && runState.getStackResource() !== undefined;
}

/**
 * Calls `start` for the program that loads this package. Under the Automation API the package is loaded before any run, so
 * `start` is called as each inline run gets its root resource. A plugin has no program.
 */
export function onEachProgram(start: (root: pulumi.Resource) => void): void {
  const current = runState.getStackResource?.();
  if (current) start(current);
  const { setStackResource } = runState;
  if (!setStackResource) return;
  runState.setStackResource = (root) => {
    setStackResource(root);
    if (root) start(root);
  };
}

/** A program is not told the CLI's version, so this goes by a feature that a program can see: resource hooks. */
export function isCliTooOld(): boolean {
  return engineAddress() !== undefined && runState.getStore().supportsResourceHooks !== true;
}

export function isSecretConfig(key: string): boolean {
  return sdk.runtime.isConfigSecret(key);
}

/** Resolves once no call to the engine is under way, such as a registration or a log message. */
export async function untilEngineIsIdle(): Promise<void> {
  const { settings } = runState.getStore();
  let awaited: Promise<unknown> | undefined;
  while (awaited !== settings.rpcDone) {
    awaited = settings.rpcDone;
    await awaited;
  }
}

/**
 * A variable that the components of one run share, as in `const clients = perRun(() => new Map())`. Under the
 * Automation API one process serves many runs, each with its own root resource. A plugin has no root resource, so there
 * the engine's address tells the runs apart.
 */
export function perRun<T>(create: () => T): () => T {
  const byRoot = new WeakMap<pulumi.Resource, T>();
  const byAddress = new Map<string, T>();
  return () => {
    const root = runState.getStackResource();
    if (root) return valueFor(byRoot, root, create);
    return valueFor(byAddress, `${engineAddress()} ${pulumi.runtime.isDryRun()}`, create);
  };
}

function valueFor<Key, T>(
  values: { get(key: Key): T | undefined; set(key: Key, value: T): unknown },
  key: Key,
  create: () => T,
): T {
  const value = values.get(key) ?? create();
  values.set(key, value);
  return value;
}

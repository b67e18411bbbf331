// The members of Pulumi's SDK that its typings hide, each declared once. Only this folder may import this file.
// `sdk-contract.ts` checks that the installed SDK has the members that a guard relies on.
import * as pulumi from "@pulumi/pulumi";
import * as sdkSettings from "@pulumi/pulumi/runtime/settings";
import * as sdkState from "@pulumi/pulumi/runtime/state";

interface HiddenOutput {
  /** With `true`, an unknown part of the value stays in it as a marker. */
  promise(withUnknowns: boolean): Promise<unknown>;
  isKnown: Promise<boolean>;
}

export function hiddenOutput(output: pulumi.Output<unknown>): HiddenOutput {
  return output as unknown as HiddenOutput;
}

interface HiddenResource {
  /** The URNs of its own `aliases` option, without those that it inherits. */
  __aliases?: pulumi.Input<string>[];
  __parentResource?: pulumi.Resource;
  __childResources?: Set<pulumi.Resource>;
  __remote?: boolean;
  /** Only a component has this method, which is protected. */
  registerOutputs(outputs: unknown): void;
}

export function hiddenResource(resource: pulumi.Resource): HiddenResource {
  return resource as unknown as HiddenResource;
}

export type Apply = (this: pulumi.Output<unknown>, callback: () => unknown, runWithUnknowns?: boolean) => unknown;

interface HiddenExports {
  /** The marker for a value that a preview does not know. */
  unknown: unknown;
  Output: {
    new (
      resourcesKnownAtOnce: pulumi.Resource[],
      value: Promise<unknown>,
      isKnown: Promise<boolean>,
      isSecret: Promise<boolean>,
      allResources: Promise<pulumi.Resource[]>,
    ): pulumi.Output<unknown>;
    prototype: { apply: Apply };
  };
  runtime: { isConfigSecret(key: string): boolean };
}

export const sdk = pulumi as unknown as HiddenExports;

/** The client through which a program talks to the engine. Under `setMocks` it has `mocks`, and no channel. */
interface Monitor {
  getChannel?(): { getTarget(): string };
  /** Answers once the resource is created or updated. */
  registerResource(request: unknown, callback: (...answer: unknown[]) => void): unknown;
  /** Tells the engine that the program is over. */
  signalAndWaitForShutdown(request: unknown, callback: (error: Error | null) => void): void;
}

export function monitor(): Monitor | undefined {
  return pulumi.runtime.getMonitor() as Monitor | undefined;
}

/** What the SDK knows of one preview or update. */
interface Store {
  supportsResourceHooks?: boolean;
  supportsSecrets?: boolean;
  /** `rpcDone` is replaced by a longer promise with each further call to the engine. */
  settings: { rpcDone: Promise<unknown> };
}

interface RunState {
  getStore(): Store;
  /** Undefined for a program that has its process to itself. */
  getLocalStore(): Store | undefined;
  /** The root resource. A plugin has none. */
  getStackResource(): pulumi.Resource | undefined;
  setStackResource(root: pulumi.Resource | undefined): void;
}

export const runState = sdkState as unknown as RunState;

/** Keeps the run from ending until the function that it returns has been called. */
export const { rpcKeepAlive } = sdkSettings as unknown as { rpcKeepAlive(): () => void };

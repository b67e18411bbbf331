// The parts of Pulumi's SDK that its typings hide. `sdk-contract.ts` checks that the installed SDK has each of them.
import * as pulumi from "@pulumi/pulumi";
import * as sdkSettings from "@pulumi/pulumi/runtime/settings";
import * as sdkState from "@pulumi/pulumi/runtime/state";
import { parseUrn } from "../core/ownership";
import { isUnknown } from "../core/unknown";

interface OutputInternals {
  promise(withUnknowns: boolean): Promise<unknown>;
  isKnown: Promise<boolean>;
}

interface ResourceInternals {
  __aliases?: pulumi.Input<string>[];
  __parentResource?: pulumi.Resource;
  __childResources?: Set<pulumi.Resource>;
  __remote?: boolean;
}

const sdk = pulumi as unknown as { unknown: unknown; Output: new (...parts: unknown[]) => unknown };

interface Store {
  supportsResourceHooks?: boolean;
  supportsSecrets?: boolean;
  settings: { rpcDone: Promise<unknown> };
}

/** The SDK's state of the current run. */
export const runState = sdkState as unknown as {
  getStore(): Store;
  /** Undefined for a program that has its process to itself. */
  getLocalStore(): Store | undefined;
  /** The root resource. A plugin has none. */
  getStackResource(): pulumi.Resource | undefined;
  setStackResource(root: pulumi.Resource | undefined): void;
};

const { getStore, getStackResource } = runState;

/** The run does not end before the function that this gives has been called. */
export const { rpcKeepAlive } = sdkSettings as unknown as { rpcKeepAlive(): () => void };

export interface AwaitedOutput {
  value: unknown;
  known: boolean;
  secret: boolean;
}

/** Waits for an Output, which `apply` cannot do where it is unknown. */
export async function awaitOutput(output: pulumi.Output<unknown>): Promise<AwaitedOutput> {
  const internals = output as unknown as OutputInternals;
  const [value, known, secret] = await Promise.all([
    internals.promise(true),
    internals.isKnown,
    pulumi.isSecret(output),
  ]);
  return { value, known: known && !pulumi.containsUnknowns(value), secret };
}

/** The same for a provider's setting. In a preview one that is not set counts as unknown too, but holds no marker. */
export async function awaitProviderSetting(output: pulumi.Output<unknown>): Promise<AwaitedOutput> {
  const settled = await awaitOutput(output);
  return { ...settled, known: !pulumi.containsUnknowns(settled.value) };
}

export function unknownOutput<T>(): pulumi.Output<T> {
  return pulumi.output(sdk.unknown) as pulumi.Output<T>;
}

/**
 * An Output that depends on resources. `pulumi.all` and `apply` give the same through five Outputs and their promises,
 * which a program of many applications feels. The value may be an Output itself, or an object that holds some.
 */
export function dependentOutput<T>(value: Promise<unknown>, resources: Promise<pulumi.Resource[]>): pulumi.Output<T> {
  const lifted = value.then((each) =>
    typeof each === "object" ? pulumi.output(each) : isUnknown(each) ? sdk.unknown : each,
  );
  return new sdk.Output([], lifted, Promise.resolve(true), Promise.resolve(false), resources) as pulumi.Output<T>;
}

/**
 * A resource's URN, once the engine has dealt with it. As a plain promise: an Output made from a
 * component's URN depends on all its children, so two children that used it would await each other.
 */
export async function urnOf(resource: pulumi.Resource): Promise<string> {
  return String((await awaitOutput(resource.urn)).value);
}

/** The engine's address, or undefined under `setMocks`, where no cluster may be read. */
export function engineAddress(): string | undefined {
  const monitor = pulumi.runtime.getMonitor() as { getChannel?: () => { getTarget(): string } } | undefined;
  return monitor?.getChannel?.().getTarget();
}

/** Whether this is a unit test. It asks for the mocks themselves, so that no real engine is ever given a stand-in. */
export function underMocks(): boolean {
  return "mocks" in (pulumi.runtime.getMonitor() ?? {});
}

/** The URNs that a resource was known by, through its own aliases and those of its ancestors. Their number is known at once. */
export function aliasesOf(resource: pulumi.Resource): Promise<string>[] {
  const { __aliases = [], __parentResource: parent } = resource as unknown as ResourceInternals;
  const own = __aliases.map(async (alias) => String((await awaitOutput(pulumi.output(alias))).value));
  if (!parent) return own;
  const now = { name: pulumi.resourceName(resource), type: pulumi.resourceType(resource) };
  return [
    ...own,
    ...[now, ...own.map((alias) => alias.then(parseUrn))].flatMap((form) => inheritedAliases(parent, form)),
  ];
}

type NameAndType = { name: string; type: string };

/** The URNs that a child had under each of its parent's aliases. A name that starts with the parent's is renamed with it. */
export function inheritedAliases(
  parent: pulumi.Resource,
  child: NameAndType | Promise<NameAndType>,
): Promise<string>[] {
  return aliasesOf(parent).map(async (alias) => {
    // In a plugin a parent is only a URN, with no name and no alias.
    const parentName = pulumi.resourceName(parent);
    const [old, { name, type }] = [parseUrn(await alias), await child];
    return `${old.qualified}$${type}::${name.startsWith(parentName) ? old.name + name.slice(parentName.length) : name}`;
  });
}

/** Whether a plugin constructs the component, so that the program does not see its children. */
export function isRemote(resource: pulumi.Resource): boolean {
  return (resource as unknown as ResourceInternals).__remote === true;
}

/** Every resource that the program has constructed so far. Undefined in a plugin, which sees no program. */
export function programResources(): pulumi.Resource[] | undefined {
  const below = (parent: pulumi.Resource): pulumi.Resource[] =>
    [...((parent as unknown as ResourceInternals).__childResources ?? [])].flatMap((child) => [child, ...below(child)]);
  const root = getStackResource();
  return root && below(root);
}

/** Resolves once no call to the engine is under way, such as a registration or a log message. */
export async function untilEngineIsIdle(): Promise<void> {
  const { settings } = getStore();
  for (let awaited: unknown; awaited !== settings.rpcDone;) await (awaited = settings.rpcDone);
}

/** Whether the engine has dealt with a resource and it exists. It does not where a preview would create or replace it, or `--target` left it out. */
export async function hasId(resource: pulumi.CustomResource): Promise<boolean> {
  const { known, value } = await awaitOutput(resource.id);
  return known && Boolean(value);
}

/** A program is not told the CLI's version, and resource hooks are a feature that it can see. */
export function isCliTooOld(): boolean {
  return engineAddress() !== undefined && getStore().supportsResourceHooks !== true;
}

/**
 * State that the components of one preview or update share. Under the Automation API one process serves many of those,
 * each with its own root resource. A plugin has none, and lives no longer than its engine's address does.
 */
export function perRun<T>(create: () => T): () => T {
  const [byRoot, byAddress] = [new WeakMap<object, T>(), new Map<unknown, T>()];
  return () => {
    const root = getStackResource();
    const key = `${engineAddress()} ${pulumi.runtime.isDryRun()}`;
    const state = (root ? byRoot.get(root) : byAddress.get(key)) ?? create();
    if (root) byRoot.set(root, state);
    else byAddress.set(key, state);
    return state;
  };
}

/** After `initialize` the SDK registers empty outputs for a component that has none yet. This keeps it from doing so. */
export function keepPreviousOutputs(component: pulumi.Resource): void {
  Object.defineProperty(component, "registerOutputs", { value: () => undefined });
}

/** The method is protected, so that only a class itself could call it. */
export function registerOutputs(
  component: pulumi.ComponentResource,
  outputs: Record<string, pulumi.Output<unknown>>,
): void {
  // Mocks have no use for the outputs, and fail on them where the next test has already called `setMocks` again.
  if (underMocks()) return keepPreviousOutputs(component);
  // The SDK records a stack trace for each Output that it serialises, so it is given the plain values where there are some.
  const entries = Object.entries(outputs).map(async ([name, output]) => {
    const { value, known, secret } = await awaitOutput(output);
    return [name, secret ? output : known ? value : sdk.unknown];
  });
  const values = Promise.all(entries).then(Object.fromEntries);
  withShortStackTraces(() =>
    (component as unknown as { registerOutputs(values: unknown): void }).registerOutputs(values),
  );
}

export function isSecretConfig(key: string): boolean {
  return (pulumi.runtime as unknown as { isConfigSecret(key: string): boolean }).isConfigSecret(key);
}

/** A component's outputs from the last update that it finished. The engine has them until the new ones are registered. */
export async function readPreviousOutputs(urn: string): Promise<Record<string, unknown>> {
  const { state } = await withShortStackTraces(() => pulumi.runtime.invoke("pulumi:pulumi:getResource", { urn }));
  return pulumi.runtime.unwrapRpcSecret(state) ?? {};
}

export interface StoredResource {
  type: string;
  outputs: Record<string, unknown>;
}

/** The resources in a stack's stored state by their URNs, from the engine's own provider. */
export async function readStackResources(stackName: string): Promise<Record<string, StoredResource>> {
  const { outputs } = await pulumi.runtime.invoke("pulumi:pulumi:readStackResourceOutputs", { stackName });
  return pulumi.runtime.unwrapRpcSecret(outputs) ?? {};
}

/**
 * Options for a resource that must be constructed before they are known. The SDK copies its options at once, but
 * looks into the list of transforms only after `dependsOn`, so let that wait for `set`.
 */
export function lateOptions(): { transforms: pulumi.ResourceTransform[]; set(options?: object): void } {
  const transforms: pulumi.ResourceTransform[] = [];
  return {
    transforms,
    set(options) {
      if (!options) return;
      const { supportsSecrets } = getStore();
      transforms.push(({ props, opts }) => {
        // In a plugin, a transform runs with a store that never asked the engine, and would send secrets back as plain text.
        getStore().supportsSecrets ||= supportsSecrets;
        return { props, opts: pulumi.mergeOptions(opts, options) };
      });
    },
  };
}

/**
 * The SDK records a stack trace for each of a resource's promises, and maps every frame to its source. That is a
 * twentieth of a preview. One frame is kept, so that an error in a user's transformation still says where it is from.
 */
export function withShortStackTraces<T>(construct: () => T): T {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 1;
  try {
    return construct();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/**
 * The SDK also records where each resource was constructed, and the engine copies that at each step. For a child of ours
 * it would only lead into this package, while the component has the place in the user's program.
 */
export function withoutSourcePosition<T>(construct: () => T): T {
  const Resource = pulumi.Resource as unknown as { callsites?: () => unknown[] };
  const { callsites } = Resource;
  Resource.callsites = () => [];
  try {
    return withShortStackTraces(construct);
  } finally {
    Resource.callsites = callsites;
  }
}

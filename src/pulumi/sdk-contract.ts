// Checks that Pulumi's SDK has the hidden members that the guards rely on. Without one, a guard would turn off in
// silence.
import * as pulumi from "@pulumi/pulumi";
import { version } from "@pulumi/pulumi/package.json";
import { listed } from "../core/text";
import { monitor, rpcKeepAlive, runState } from "./hidden";
import { underMocks } from "./run";

/** CI runs the guards on this version of the SDK, and on the oldest that package.json allows. */
export const NEWEST_TESTED_SDK = "3.280.0";

let isChecked = false;

/** Throws where a member is missing. `component` is one of ours that is being constructed. */
export function checkSdk(component: pulumi.ComponentResource): void {
  if (isChecked) return;
  const missing = Object.entries(membersOf(component)).flatMap(([name, isThere]) => (isThere ? [] : name));
  if (missing.length > 0) {
    throw new pulumi.RunError(
      `knative-stack cannot work with @pulumi/pulumi ${version}, which lacks ${listed(missing)}. Nothing was changed.\n` +
        `  Update knative-stack, or install the newest SDK that it was tested with: npm install @pulumi/pulumi@${NEWEST_TESTED_SDK}`,
    );
  }
  isChecked = true;
}

function member(object: unknown, name: string): unknown {
  return (object as Record<string, unknown> | undefined)?.[name];
}

/** Whether each member is there, by its name in the SDK. */
function membersOf(component: pulumi.ComponentResource): Record<string, boolean> {
  const methods = (owner: string, object: unknown, ...names: string[]): Record<string, boolean> =>
    Object.fromEntries(names.map((name) => [`${owner}.${name}`, typeof member(object, name) === "function"]));
  const ofState = methods("state", runState, "getStore", "getLocalStore", "getStackResource", "setStackResource");
  if (Object.values(ofState).includes(false)) return ofState;

  // An Output answers for any property, as it takes one that it lacks for a property of its value. A copy does not.
  const output = { ...component.urn };
  const store = runState.getStore();
  const engine = underMocks() ? undefined : monitor();
  const hasRoot = runState.getStackResource() !== undefined;
  const siblings = member(member(component, "__parentResource"), "__childResources");
  return {
    ...methods("settings", { rpcKeepAlive }, "rpcKeepAlive"),
    ...methods("runtime", pulumi.runtime, "isConfigSecret", "unwrapRpcSecret"),
    ...methods("log", pulumi.log, "hasErrors"),
    ...methods("ComponentResource", component, "registerOutputs"),
    ...methods("Output", output, "promise"),
    ...(engine && methods("monitor", engine, "getChannel", "signalAndWaitForShutdown")),
    "Output.isKnown": member(output, "isKnown") instanceof Promise,
    "the constructor of Output": member(member(pulumi, "Output"), "length") === 5,
    unknown: pulumi.containsUnknowns(member(pulumi, "unknown")),
    "store.supportsResourceHooks": typeof store.supportsResourceHooks === "boolean",
    "store.supportsSecrets": typeof store.supportsSecrets === "boolean",
    "settings.rpcDone": member(store.settings, "rpcDone") instanceof Promise,
    "Resource.__aliases": Array.isArray(member(component, "__aliases")),
    "Resource.__remote": member(component, "__remote") === false,
    "Resource.__childResources": !hasRoot || (siblings instanceof Set && siblings.has(component)),
  };
}

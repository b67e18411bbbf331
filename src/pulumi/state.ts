// Reads the stack's state, through two functions of the engine's built-in provider.
import * as pulumi from "@pulumi/pulumi";
import { isInline } from "./run";
import { withShortStackTraces } from "./speed";

/**
 * A component's outputs from the last update that it finished. The engine has them until the new ones are registered.
 */
export async function readPreviousOutputs(urn: string): Promise<Record<string, unknown>> {
  const { state } = await withShortStackTraces(() => pulumi.runtime.invoke("pulumi:pulumi:getResource", { urn }));
  return pulumi.runtime.unwrapRpcSecret(state) ?? {};
}

export interface StoredResource {
  type: string;
  outputs: Record<string, unknown>;
}

/** All the resources in this stack's stored state, by their URNs. */
export async function readStackResources(): Promise<Record<string, StoredResource>> {
  const stackName = [pulumi.getOrganization(), pulumi.getProject(), pulumi.getStack()].join("/");
  const { outputs } = await pulumi.runtime.invoke("pulumi:pulumi:readStackResourceOutputs", { stackName });
  return pulumi.runtime.unwrapRpcSecret(outputs) ?? {};
}

/**
 * Whether the backend is known to hold a snapshot of this stack. Without one, `readStackResources` crashes the engine.
 *
 * `up` has saved a snapshot by its first resource, unless checkpoints are off. An inline program cannot see whether they are.
 * A preview asks for the engine's built-in provider, which gets into the state with the first use of these functions, and
 * which has no id in a preview that would create it.
 */
export async function hasSnapshot(): Promise<boolean> {
  if (!pulumi.runtime.isDryRun()) return !isInline() && !process.env.PULUMI_SKIP_CHECKPOINTS;
  const urn = `urn:pulumi:${pulumi.getStack()}::${pulumi.getProject()}::pulumi:providers:pulumi::default`;
  const provider = await pulumi.runtime.invoke("pulumi:pulumi:getResource", { urn });
  return typeof provider?.id === "string" && provider.id !== "";
}

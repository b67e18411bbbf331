// Reads the stack's state, through two functions of the engine's built-in provider.
import * as pulumi from "@pulumi/pulumi";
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

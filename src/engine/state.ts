// Which Kubernetes objects the stack's stored state holds. It may be large, so it is read only to settle a doubt.
import * as pulumi from "@pulumi/pulumi";
import { isSameObject, type ObjectName } from "../core/objects";
import { readStackResources } from "./sdk";

/**
 * Call it only where the state is known to hold something: the engine crashes over a stack that was never updated.
 * Where it cannot be read, the safe answer is that it holds everything.
 */
export async function readState(): Promise<(object: ObjectName) => boolean> {
  const stack = [pulumi.getOrganization(), pulumi.getProject(), pulumi.getStack()].join("/");
  const resources = await readStackResources(stack).catch(() => undefined);
  if (!resources) return () => true;
  const stored = resources
    .filter(({ type }) => type.startsWith("kubernetes:") && !type.endsWith("Patch"))
    .map(({ outputs }) => ({ kind: outputs.kind, ...(outputs.metadata as object) }) as ObjectName);
  return (object) => stored.some((each) => isSameObject(each, object));
}

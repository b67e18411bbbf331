// What earlier updates have left in the stack's state. All of it may be large, so that is read only to settle a doubt.
import * as pulumi from "@pulumi/pulumi";
import type { Data } from "../core/data";
import type { Labels, ObjectRef } from "../core/objects";
import { engineAddress, perRun, readEarlierOutputs, readStackResources } from "./sdk";

/** A Kubernetes object as the state holds it. */
export interface StoredObject extends ObjectRef {
  /** That of its resource. */
  urn: string;
  uid?: string;
  annotations: Labels;
}

const state = perRun((): { isFilled?: boolean; objects?: Promise<StoredObject[] | undefined> } => ({}));

/** The outputs of the last update that the component finished. Undefined where there was none. */
export async function earlierOutputs(component: pulumi.Resource): Promise<Data | undefined> {
  if (!engineAddress()) return undefined;
  // The engine does not know a new component that `--target` has left out.
  const outputs = await readEarlierOutputs(component).catch(() => ({}));
  if (Object.keys(outputs).length === 0) return undefined;
  state().isFilled = true;
  return outputs;
}

/**
 * Undefined where the state cannot be read. The engine crashes over a stack that was never updated, so it is asked only
 * where some component has earlier outputs, or the caller has other proof that the state `isFilled`.
 */
export async function readState(isFilled = state().isFilled): Promise<StoredObject[] | undefined> {
  if (!isFilled) return undefined;
  const stack = [pulumi.getOrganization(), pulumi.getProject(), pulumi.getStack()].join("/");
  return (state().objects ??= readStackResources(stack).then(
    (resources) =>
      Object.entries(resources)
        .filter(
          ([, { type, outputs }]) => type.startsWith("kubernetes:") && !type.endsWith("Patch") && outputs.metadata,
        )
        .map(([urn, { outputs }]) => {
          const { name, namespace, uid, annotations = {} } = outputs.metadata as Data;
          return {
            urn,
            apiVersion: outputs.apiVersion,
            kind: outputs.kind,
            name,
            namespace,
            uid,
            annotations,
          } as StoredObject;
        }),
    () => undefined,
  ));
}

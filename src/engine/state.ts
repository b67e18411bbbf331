// What previous updates have left in the stack's state. The whole state may be large, so a run reads it at most
// once: at the program's end, or before that to settle a doubt.
import type * as pulumi from "@pulumi/pulumi";
import type { Data } from "../core/data";
import { type Labels, type Manifest, type ObjectRef, refOf } from "../core/objects";
import { problem } from "../core/problems";
import type { ClusterChoice } from "../kube/kubeconfig";
import type { Reporter } from "./report";
import { urnOf } from "../pulumi/resources";
import { engineAddress, perRun } from "../pulumi/run";
import { hasSnapshot, readPreviousOutputs, readStackResources } from "../pulumi/state";

/** A Kubernetes object as the state holds it. */
export interface StoredObject extends ObjectRef {
  /** The URN of its resource. */
  urn: string;
  uid?: string;
  annotations: Labels;
  /** The object as the API server answered to the last write or refresh. */
  outputs: Manifest;
}

interface Stored {
  objects: StoredObject[];
  /** The cluster of each Kubernetes provider. The state does not tell us which provider an object has. */
  clusters: ClusterChoice[];
}

/** `isFilled` is set once some component has previous outputs, which proves that the state is not empty. */
const state = perRun((): { isFilled?: boolean; stored?: Promise<Stored> } => ({}));

/**
 * Pass the result to `catch`. A state that cannot be read must not pass for an empty one, so a preview warns and `up`
 * fails.
 */
function unreadable(report: Reporter): (error: unknown) => undefined {
  return (error) => {
    const cause = `what earlier updates have left in the stack's state cannot be read: ${(error as Error).message}`;
    const fix = "Run the update again. If this stays, check that `pulumi stack export` works with the same login.";
    report.problems([problem("state-unreadable", { path: "pulumi", cause, fix })]);
  };
}

/** The outputs of the last update that the component finished. Undefined where there was none. */
export async function previousOutputs(component: pulumi.Resource, report: Reporter): Promise<Data | undefined> {
  if (!engineAddress()) return undefined;
  // A component that could not be registered fails with that error.
  const urn = await urnOf(component);
  const outputs = await readPreviousOutputs(urn).catch((error: unknown) =>
    // Pulumi's engine does not know a new component that `--target` has left out.
    String(error).includes(`unknown resource ${urn}`) ? undefined : unreadable(report)(error),
  );
  if (!outputs || Object.keys(outputs).length === 0) return undefined;
  state().isFilled = true;
  return outputs;
}

/**
 * The Kubernetes objects in the state. Pulumi's engine crashes when it is asked for those of a stack that was never
 * updated. So it is asked only where some component has previous outputs, or the caller has other proof and passes
 * `isFilled`. Undefined where the engine is not asked, and after a failure that only warns.
 */
export async function readState(report: Reporter, isFilled = state().isFilled): Promise<StoredObject[] | undefined> {
  if (!isFilled) return undefined;
  return (await (state().stored ??= readStored()).catch(unreadable(report)))?.objects;
}

/** As `readState`, for a program that may have no component with previous outputs, or no component at all. */
export async function readStateAtEnd(report: Reporter): Promise<StoredObject[] | undefined> {
  return readState(report, state().isFilled || (await hasSnapshot().catch(unreadable(report))));
}

/** Empty unless the state has been read. */
export async function clustersInState(): Promise<ClusterChoice[]> {
  return (await state().stored)?.clusters ?? [];
}

/** The outputs of a Kubernetes resource, as far as every kind shares them. */
type ObjectOutputs = Manifest & { metadata: { uid?: string } };

async function readStored(): Promise<Stored> {
  const resources = Object.entries(await readStackResources());
  const objects = resources
    .filter(([, { type, outputs }]) => type.startsWith("kubernetes:") && !type.endsWith("Patch") && outputs.metadata)
    .map(([urn, { outputs }]) => {
      const object = outputs as ObjectOutputs;
      const { uid, annotations = {} } = object.metadata;
      return { urn, ...refOf(object), uid, annotations, outputs: object };
    });
  const clusters = resources
    .filter(([, { type, outputs }]) => type === "pulumi:providers:kubernetes" && !outputs.renderYamlToDirectory)
    .map(([, { outputs }]) => {
      const { kubeconfig, context, cluster } = outputs as ClusterChoice;
      return { kubeconfig, context, cluster };
    });
  return { objects, clusters };
}

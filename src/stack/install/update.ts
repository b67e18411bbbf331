// What a KnativeStack brings to the engine: its planner, the release that it loads, and its checks of the cluster.
import * as pulumi from "@pulumi/pulumi";
import { STACK_CLASS } from "../../core/component";
import { mapBoth, withoutSecrets } from "../../core/masked";
import type { Manifest } from "../../core/objects";
import type { ComponentType } from "../../engine/component-type";
import type { Findings } from "../../engine/definition";
import { type Started, startUpdate, type Update } from "../../engine/update";
import { underMocks } from "../../pulumi/run";
import { dataPlaneFilesOf } from "../addons";
import { readFacts } from "../cluster/read-facts";
import type { ClusterFacts } from "../model/facts";
import { plan, type Plan } from "../plan";
import type { ClusterPlan } from "../plan/live/cluster-plan";
import { exclusiveKeysOf, ownedObjectsOf } from "../plan/live/owned-objects";
import { preflight } from "../plan/live/preflight";
import { stepTargets } from "../plan/live/steps";
import { choosesRelease, loadRelease } from "../release";
import { choosesSource, DataPlaneFiles } from "../release/data-planes";
import { readManifestFile } from "../release/files";
import { relocate } from "../release/relocate";
import { mockOperator } from "./mocks";

export const STACK: ComponentType = {
  className: STACK_CLASS,
  runs: "Knative",
  timeoutArg: "timeoutSeconds",
  takeOver: "adopt: true",
};

interface Releases {
  /** The Operator's objects, in its namespace. */
  operatorObjects: Manifest[];
  /** The files of the data planes, for the planned version and for each step. */
  dataPlanes: DataPlaneFiles;
}

type Found = ClusterPlan & Findings<Plan>;

export type StartedStack = Started<Plan, StackUpdate>;
export type StackUpdate = Update<Plan, Releases, Found>;

export function startStack(
  component: pulumi.ComponentResource,
  name: string,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
): StartedStack {
  const dataPlanes = new DataPlaneFiles();
  // A unit test downloads nothing, unless it says from where.
  const mocked = underMocks();
  const loadOperator = async ({ operator }: Plan): Promise<Manifest[]> => {
    if (!operator) return [];
    if (mocked && !choosesRelease(operator.release)) return mockOperator(operator);
    return relocate(await loadRelease(operator.version, operator.release), operator.namespace);
  };

  const planOf = (values: unknown, skipChecks: string[]): Plan =>
    plan(values, { readFile: readManifestFile, bundleIn: dataPlanes.bundleIn, skipChecks });

  return startUpdate<Plan, Releases, ClusterFacts, Plan, Found>(component, name, args, opts, {
    type: STACK,
    renderPlain: planOf,
    async load(renderedPlain) {
      const files = renderedPlain.parts.flatMap(dataPlaneFilesOf).filter((file) => !mocked || choosesSource(file));
      const [operatorObjects] = await Promise.all([loadOperator(renderedPlain), dataPlanes.load(files)]);
      return { operatorObjects, dataPlanes };
    },
    render: ({ inputs, environmentWaivers }) => mapBoth(inputs, (each) => planOf(each.args, environmentWaivers)),
    preflight: {
      exclusiveKeys: exclusiveKeysOf,
      observe: (planned, { client, loaded }) => readFacts(client, planned, loaded.operatorObjects),
      plan(planned, facts, { identity, loaded }) {
        const found = preflight(planned, facts, identity);
        return { ...found, ownedObjects: ownedObjectsOf(found, loaded.operatorObjects) };
      },
      planWithoutCluster: async (plans) => ({ plans, problems: withoutSecrets([]) }),
    },
    loadAfterPreflight: ({ schedules }) => dataPlanes.load(schedules.flatMap(stepTargets).flatMap(dataPlaneFilesOf)),
    // A failed adoption that is then reverted must not delete what was adopted.
    retains: ({ settings }) => settings.adopt === true,
  });
}

export function operatorObjectsOf({ loaded }: StackUpdate): Manifest[] {
  return loaded?.operatorObjects ?? [];
}

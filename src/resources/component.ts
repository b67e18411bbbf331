// Serving or Eventing: its support, its steps, its custom resource, and the wait until it runs.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Part } from "../catalog/types";
import { componentOf } from "../plan";
import { checkStaleSettings } from "../plan/live/adoption";
import { type LiveResource, STAMPS } from "../plan/live/facts";
import type { Goal } from "../plan/live/rollout";
import { liveResource } from "../plan/live/situation";
import { isOffCourse, planSteps, type Step } from "../plan/live/steps";
import { metadataOf, typeOf, waitFor } from "./custom-resource";
import { Gate } from "./gate";
import { type Namespace, registerNamespace } from "./objects";
import { settle, urnOf } from "./runtime";
import type { Cleared, Scope } from "./scope";
import { registerStep } from "./steps";
import { registerSupport } from "./support";

/** A component as far as it can be registered before the Operator. */
export interface Groundwork {
  part: Part;
  namespace: Namespace;
  laid: Promise<{
    cleared: Cleared;
    /** The custom resource before this update. */
    live: LiveResource | undefined;
    resources: pulumi.Resource[];
    /** The step that the Operator's restart must wait for, if any. */
    early: pulumi.Resource[];
    steps: Step[];
  }>;
}

export interface Outcome {
  before: LiveResource | undefined;
  /** Undefined in a preview, and where the cluster is not read. */
  after: LiveResource | undefined;
}

export interface Component {
  namespace: Namespace;
  resource: k8s.apiextensions.CustomResource;
  /** Resolves when every workload runs with the new spec. */
  running: Promise<Outcome>;
}

export function layGroundwork(scope: Scope, part: Part): Groundwork {
  const namespace = registerNamespace(scope, part, (plan) => componentOf(plan, part).namespace);
  const laid = scope.cleared.then((cleared) => {
    const { plan, cluster } = cleared;
    const component = componentOf(plan, part);
    const resources = registerSupport(scope, cleared, part, namespace);
    const live = cluster && liveResource(cluster.facts, component);
    if (!live) return { cleared, live, resources, early: [], steps: [] };
    const all = planSteps(component, live, cluster.facts.workloads[part]);
    const early = all
      .filter(({ purpose }) => purpose === "jobs")
      .map((step) => registerStep(scope, cleared, live, step, resources).resource);
    return { cleared, live, resources, early, steps: all.filter(({ purpose }) => purpose !== "jobs") };
  });
  return { part, namespace, laid };
}

export function installComponent(
  scope: Scope,
  { part, namespace, laid }: Groundwork,
  operator: Promise<pulumi.Resource[]>,
): Component {
  const outline = componentOf(scope.outline, part);
  // Someone else's Operator may report versions in a scheme of its own.
  const version = scope.outline.operator ? outline.target.version : undefined;
  const gate = ({ plan, cluster }: Cleared, goal: Goal): Gate | undefined =>
    cluster && !pulumi.runtime.isDryRun()
      ? new Gate(cluster.client, componentOf(plan, part), goal, scope.report, plan.timeoutSeconds)
      : undefined;

  const climb = async (): Promise<pulumi.Resource[]> => {
    const { cleared, live, resources, steps } = await laid;
    const before = [...resources, ...(await operator)];
    await Promise.all(before.map(urnOf));
    for (const step of steps) {
      const { resource, mark } = registerStep(scope, cleared, live as LiveResource, step, [...before]);
      before.push(resource);
      const wait = gate(cleared, { version: step.version, jobs: step.purpose === "hop" });
      await wait?.during(urnOf(resource));
      await wait?.until(({ annotations }) => annotations[STAMPS.step] === mark);
    }
    return before;
  };
  const climbed = climb();

  // Registered here and not after a wait: should the program ever end early, Pulumi deletes what it has not seen.
  const resource = new k8s.apiextensions.CustomResource(
    `${scope.name}-${part}`,
    {
      ...typeOf(outline),
      metadata: scope.cleared.then(({ input, stamp }) =>
        input((plan) => metadataOf(componentOf(plan, part), { ...waitFor(version), ...stamp })),
      ) as never,
      spec: scope.cleared.then(({ input }) => input((plan) => componentOf(plan, part).spec)),
      status: undefined,
    },
    scope.options(climbed),
  );

  const finish = async (): Promise<Outcome> => {
    const [{ cleared, live, steps }] = await Promise.all([laid, climbed]);
    const component = componentOf(cleared.plan, part);
    const wait = gate(cleared, { version });
    await wait?.during(urnOf(resource));
    if (live && (steps.length > 0 || isOffCourse(component, live)) && (await sawNoChange(resource, live))) {
      const closing = registerStep(scope, cleared, live, undefined, [resource]);
      await wait?.during(urnOf(closing.resource));
    }
    const after = await wait?.until((now) => wasWritten(live, now));
    if (after) scope.report.problems(checkStaleSettings(component, after, wasWritten(live, after)));
    return { before: live, after };
  };
  return { namespace, resource, running: finish() };
}

export function wasWritten(before: LiveResource | undefined, now: LiveResource): boolean {
  return (
    now.uid !== before?.uid ||
    now.generation !== before.generation ||
    now.annotations[STAMPS.step] !== before.annotations[STAMPS.step]
  );
}

/** Whether Pulumi left the resource alone. Its outputs then come from state, which predates what is live. */
async function sawNoChange(resource: k8s.apiextensions.CustomResource, live: LiveResource): Promise<boolean> {
  const { value, known } = await settle(resource.metadata.generation);
  return known && typeof value === "number" && value < live.generation;
}

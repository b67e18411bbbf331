// Serving or Eventing: its support, its steps, its custom resource, and the wait until it runs.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Part } from "../catalog/types";
import { componentOf, type Plan } from "../plan";
import { hasInternalTls } from "../plan/certificates";
import { checkDrift, checkStaleSettings } from "../plan/live/drift";
import { type LiveResource, STAMPS } from "../plan/live/facts";
import type { Goal } from "../plan/live/rollout";
import { liveResource, resourceRef } from "../plan/live/situation";
import { goalOf, isOffCourse, planSteps, type Step } from "../plan/live/steps";
import type { Problem } from "../plan/problems";
import { metadataOf, typeOf, waitFor } from "./custom-resource";
import { type Drain, registerDrain } from "./drain";
import { awaitRollout } from "./gate";
import { registerDefaultIssuer } from "./issuer";
import type { Namespaces } from "./namespaces";
import { awaitRevisions } from "./revisions";
import { registerRoles, restoreRoles } from "./roles";
import { componentRollout } from "./rollouts";
import { lateOptions, settle, urnOf } from "./runtime";
import type { Cleared, Scope } from "./scope";
import { registerStep } from "./steps";
import { registerSupport } from "./support";

/** A component as far as it can be registered before the Operator. */
export interface Groundwork {
  part: Part;
  laid: Promise<{
    cleared: Cleared;
    /** The custom resource before this update. */
    live: LiveResource | undefined;
    resources: pulumi.Resource[];
    /** The step that the Operator's restart must wait for, if any. */
    early: pulumi.Resource[];
    steps: Step[];
    drain: Drain;
  }>;
}

export interface Outcome {
  before: LiveResource | undefined;
  /** Undefined in a preview, and where the cluster is not read. */
  after: LiveResource | undefined;
}

export interface Component {
  resource: k8s.apiextensions.CustomResource;
  /** Resolves when every workload runs with the new spec. */
  running: Promise<Outcome>;
}

export function layGroundwork(scope: Scope, part: Part, namespaces: Promise<Namespaces>): Groundwork {
  const laid = Promise.all([scope.cleared, namespaces]).then(([cleared, { [part]: namespace }]) => {
    const { plan, cluster } = cleared;
    const component = componentOf(plan, part);
    const drain = registerDrain(scope, cleared, part, namespace);
    const resources = [...registerSupport(scope, cleared, part, namespace), ...drain.resources];
    const live = cluster && liveResource(cluster.situation.facts, component);
    if (!live) return { cleared, live, resources, drain, early: [], steps: [] };
    const all = planSteps(component, live, cluster.situation.facts.workloads[part]);
    const early = all
      .filter(({ purpose }) => purpose === "jobs")
      .map((step) => registerStep(scope, cleared, live, step, resources).resource);
    return { cleared, live, resources, drain, early, steps: all.filter(({ purpose }) => purpose !== "jobs") };
  });
  return { part, laid };
}

export function installComponent(
  scope: Scope,
  { part, laid }: Groundwork,
  operator: Promise<pulumi.Resource[]>,
): Component {
  const outline = componentOf(scope.outline, part);
  // Someone else's Operator may report versions in a scheme of its own.
  const version = scope.outline.operator ? outline.target.version : undefined;
  const rollOut = async (
    { plan, cluster }: Cleared,
    write: pulumi.Resource,
    goal: Goal,
    written: (live: LiveResource) => boolean,
  ): Promise<LiveResource | undefined> => {
    if (!cluster || pulumi.runtime.isDryRun()) return undefined;
    await urnOf(write);
    return (await awaitRollout(scope, componentRollout(cluster, componentOf(plan, part), goal, written))).live;
  };

  const ref = resourceRef(outline);
  const late = lateOptions();
  const climb = async (): Promise<pulumi.Resource[]> => {
    const { cleared, live, resources, steps } = await laid;
    const operatorResources = await operator;
    const before = [
      ...resources,
      ...operatorResources,
      ...registerRoles(scope, cleared, part),
      ...(await registerDefaultIssuer(scope, cleared, part)),
    ];
    await Promise.all(before.map(urnOf));
    await cleared.children.verify(before.filter((each) => !operatorResources.includes(each)));
    const options = cleared.children.options(ref);
    if (options) late.set(options);
    for (const step of steps) {
      const { resource, mark } = registerStep(scope, cleared, live as LiveResource, step, [...before]);
      before.push(resource);
      await rollOut(cleared, resource, goalOf(step), ({ annotations }) => annotations[STAMPS.step] === mark);
    }
    return before;
  };
  const climbed = climb();

  // Registered here and not after a wait: should the program ever end early, Pulumi deletes what it has not seen.
  const resource = new k8s.apiextensions.CustomResource(
    `${scope.name}-${part}`,
    {
      ...typeOf(outline),
      metadata: scope.cleared.then((cleared) =>
        cleared.input((plan) => metadataOf(cleared, componentOf(plan, part), waitFor(version, cleared.gated))),
      ) as never,
      spec: scope.cleared.then(({ input }) => input((plan) => componentOf(plan, part).spec)),
      status: undefined,
    },
    { ...scope.options(climbed), transforms: late.transforms },
  );

  const finish = async (): Promise<Outcome> => {
    const [{ cleared, live, steps, drain }] = await Promise.all([laid, climbed]);
    const component = componentOf(cleared.plan, part);
    cleared.children.track(part, ref, resource);
    await cleared.children.verify([resource]);
    await Promise.all((await restoreRoles(scope, cleared, part, resource)).map(urnOf));
    const untouched = live && (await sawNoChange(resource, live));
    const closes = untouched && (steps.length > 0 || isOffCourse(component, live));
    const lastWrite = closes ? registerStep(scope, cleared, live, undefined, [resource]).resource : resource;
    const after = await rollOut(cleared, lastWrite, { version }, (now) => wasWritten(live, now));
    drain.holdDeployments(resource);
    if (cleared.cluster && live && after && hasInternalTls(live.spec) !== hasInternalTls(after.spec))
      await awaitRevisions(scope, cleared.cluster.client, hasInternalTls(after.spec));
    const differences = (plan: Plan): Problem[] => [
      ...(untouched && !closes ? checkDrift(componentOf(plan, part), live) : []),
      ...(after ? checkStaleSettings(componentOf(plan, part), after, wasWritten(live, after)) : []),
    ];
    scope.report.problems(differences(cleared.plan), differences(cleared.masked));
    return { before: live, after };
  };
  return { resource, running: finish() };
}

/**
 * The custom resource as programs get it. The provider does not wait for it, so here its outputs and a `dependsOn`
 * wait for the gate, and its status is the one that the gate saw.
 */
export function onceRunning({ resource, running }: Component): k8s.apiextensions.CustomResource {
  const outcome = pulumi.output(running.then(() => undefined));
  const { status: stored } = resource as { status?: pulumi.Output<unknown> };
  const status = running.then(({ before, after }) => (after ?? before)?.status ?? stored);
  const outputs = Object.entries({ ...resource, status: resource.urn.apply(() => status) })
    .filter(([, value]) => pulumi.Output.isInstance(value))
    .map(([name, value]) => [name, pulumi.all([value, outcome]).apply(([own]) => own)]);
  return Object.assign(Object.create(resource), Object.fromEntries(outputs));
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

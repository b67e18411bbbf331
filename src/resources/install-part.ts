// Serving or Eventing: its steps, its custom resource, and the wait until it runs.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Part } from "../catalog/types";
import { hasInternalTls } from "../model/certificates";
import type { LiveResource } from "../model/facts";
import { STAMPS } from "../model/objects";
import type { Problem } from "../model/problems";
import { API_VERSION, KINDS } from "../model/spec";
import { partOf, type Plan } from "../plan";
import { checkDrift, checkStaleSettings } from "../plan/live/drift";
import { resourceRef, scheduleOf } from "../plan/live/situation";
import type { PartPlan } from "../plan/part";
import { registerBudgets } from "./budgets";
import type { Context, Update } from "./context";
import { headOf, waitFor } from "./custom-resource";
import { registerDefaultIssuer } from "./issuer";
import { expireJobs } from "./jobs";
import { Patches } from "./patches";
import { reportUnreadable } from "./preflight";
import { registerRemovalRoles } from "./removal-roles";
import { awaitRevisions } from "./revisions";
import { registerRoles, restoreRoles } from "./roles";
import { awaitPart } from "./rollouts";
import { lateOptions, settle, urnOf } from "./runtime";
import { applySteps, registerStep } from "./steps";
import type { Support, Supports } from "./support";

export interface InstalledPart {
  resource: k8s.apiextensions.CustomResource;
  /** Resolves when every workload runs with the new spec. `after` is undefined in a preview, and without a cluster. */
  running: Promise<{ before: LiveResource | undefined; after: LiveResource | undefined }>;
}

/** `operator` resolves when the Operator runs, with the resources that a custom resource must be deleted before. */
export function installPart(
  context: Context,
  part: Part,
  support: Promise<Supports>,
  operator: Promise<pulumi.Resource[]>,
): InstalledPart | undefined {
  const plain = context.plainPlan.parts.find((planned) => planned.part === part);
  if (!plain) return undefined;
  // Someone else's Operator may report versions in a scheme of its own, so only ours is held to the planned one.
  const version = context.plainPlan.operator ? plain.version : undefined;
  const late = lateOptions();
  const patching = context.update.then((update) => new Patches(update, part));
  const stages = Promise.all([context.update, support, patching, operator]);
  const dependencies = stages.then(async ([update, supports, patches, ofOperator]) => {
    const roles = [...registerRoles(update, part), ...registerRemovalRoles(update, part)];
    const own = [...roles, ...(await registerDefaultIssuer(update, part))];
    const resources = [...supports[part].resources, ...ofOperator, ...own];
    await Promise.all(resources.map(urnOf));
    await update.children.verify([...supports[part].resources, ...own]);
    late.set(update.children.options(resourceRef(plain)));
    const schedule = update.cluster && scheduleOf(update.cluster, part);
    return [...resources, ...(schedule ? await applySteps(update, schedule, patches, resources) : [])];
  });

  // This is registered at once, and waits through `dependsOn`. Were it registered after a wait and the program ended
  // early, Pulumi would delete it.
  const metadata = context.update.then((update) =>
    update.input((plan) => headOf(update, partOf(plan, part), waitFor(version, update.gated)).metadata),
  );
  const spec = context.update.then(({ input }) => input((plan) => partOf(plan, part).spec));
  const resource = new k8s.apiextensions.CustomResource(
    `${context.name}-${part}`,
    { apiVersion: API_VERSION, kind: KINDS[part], metadata: metadata as never, spec, status: undefined },
    { ...context.options(dependencies), transforms: late.transforms },
  );

  const running = Promise.all([stages, dependencies]).then(([[update, supports, patches]]) =>
    awaitRunning(update, partOf(update.plan, part), resource, { ...supports[part], patches }, version),
  );
  return { resource, running };
}

/** All that follows the custom resource's own write. */
async function awaitRunning(
  update: Update,
  planned: PartPlan,
  resource: InstalledPart["resource"],
  { drain, patches }: Support & { patches: Patches },
  version?: string,
): InstalledPart["running"] {
  const { cluster, children, report } = update;
  const { part } = planned;
  children.track(part, resourceRef(planned), resource);
  await children.verify([resource]);
  await Promise.all((await restoreRoles(update, part, resource)).map(urnOf));

  // Where Pulumi wrote nothing and a step has moved the cluster, a closing step writes the program's spec.
  const schedule = cluster && scheduleOf(cluster, part);
  const before = schedule?.live;
  const untouched = schedule && (await sawNoChange(resource, schedule.live));
  const closes = untouched && (schedule.steps.length > 0 || schedule.offCourse);
  const lastWrite = closes ? registerStep(update, schedule, undefined, [resource]) : resource;

  if (schedule) await expireJobs(update, schedule, undefined, lastWrite).catch(reportUnreadable(update));
  const after = await awaitPart(update, planned, patches, lastWrite, { version }, (now) => wasWritten(before, now));
  if (!after) await patches.registerAll(resource).catch(reportUnreadable(update));
  await registerBudgets(update, planned, resource).catch(reportUnreadable(update));
  drain?.(resource);
  if (cluster && before && after && hasInternalTls(before.spec) !== hasInternalTls(after.spec))
    await awaitRevisions(update, cluster.client, hasInternalTls(after.spec));

  const differences = (plan: Plan): Problem[] => [
    ...(untouched && !closes ? checkDrift(partOf(plan, part), schedule.live) : []),
    ...(after ? checkStaleSettings(partOf(plan, part), after, wasWritten(before, after)) : []),
  ];
  report.problems(differences(update.plan), differences(update.masked));
  return { before, after };
}

/**
 * The custom resource as programs get it. The provider does not wait for it, so here its outputs and a `dependsOn`
 * wait for the gate, and its status is the one that the gate saw.
 */
export function onceRunning({ resource, running }: InstalledPart): k8s.apiextensions.CustomResource {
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

/** Whether Pulumi saw no change in the resource. Its outputs then come from the state, and are older than the cluster's. */
async function sawNoChange(resource: k8s.apiextensions.CustomResource, live: LiveResource): Promise<boolean> {
  const { value, known } = await settle(resource.metadata.generation);
  return known && typeof value === "number" && value < live.generation;
}

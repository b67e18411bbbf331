// Serving or Eventing: its steps, its custom resource, and the wait until it runs.
import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Part } from "../../catalog/types";
import { ANNOTATIONS } from "../../core/ownership";
import type { Problem } from "../../core/problems";
import { metadataForPreview } from "../../engine/provider-dry-run";
import { registerAtOnce } from "../../engine/register";
import { awaitOutput } from "../../pulumi/await-output";
import { lateOptions, urnOf } from "../../pulumi/resources";
import { hasInternalTls } from "../model/certificates";
import type { LiveResource } from "../model/facts";
import { API_VERSION, KINDS } from "../model/spec";
import { partOf, type Plan } from "../plan";
import { resourceRef, scheduleOf } from "../plan/live/cluster-plan";
import { checkDrift, checkStaleSettings } from "../plan/live/drift";
import type { PartPlan } from "../plan/part";
import { registerBudgets } from "./budgets";
import { headOf, waitFor } from "./custom-resource";
import { registerDefaultIssuer } from "./issuer";
import { expireJobs } from "./jobs";
import { Patches } from "./patches";
import { registerRemovalRoles } from "./removal-roles";
import { awaitRevisions } from "./revisions";
import { registerRoles, restoreRoles } from "./roles";
import { awaitPart } from "./rollouts";
import { guardSecrets } from "./secrets";
import { applySteps, registerStep } from "./steps";
import type { Support, Supports } from "./support";
import { registerTrustBundle } from "./trust";
import type { StackUpdate, StartedStack } from "./update";

export interface InstalledPart {
  resource: k8s.apiextensions.CustomResource;
  /**
   * Resolves when every workload runs with the new spec, with the custom resource as it was before this update and as
   * it is now. `after` is undefined in a preview, and without a cluster.
   */
  running: Promise<{ before: LiveResource | undefined; after: LiveResource | undefined }>;
}

/** `operator` resolves when the Operator runs, with the resources that a custom resource must be deleted before. */
export function installPart(
  started: StartedStack,
  part: Part,
  support: Promise<Supports>,
  operator: Promise<pulumi.Resource[]>,
): InstalledPart | undefined {
  const plain = started.renderedPlain.parts.find((planned) => planned.part === part);
  if (!plain) return undefined;
  // Someone else's Operator may report versions in a scheme of its own, so only ours must report the planned version.
  const version = started.renderedPlain.operator ? plain.version : undefined;
  const late = lateOptions();
  const untilSecretsExist = part === "serving" ? guardSecrets(started) : undefined;
  const allPatches = started.update.then((update) => new Patches(update, part));
  const stages = Promise.all([started.update, support, allPatches, operator]);
  const dependencies = stages.then(async ([update, supports, patches, operatorResources]) => {
    const roles = [...registerRoles(update, part), ...(await registerRemovalRoles(update, part))];
    const own = [...roles, ...(await registerDefaultIssuer(update, part))];
    // The trust bundle comes before Serving's write, so that no event meets an address that is not trusted yet.
    if (part === "serving")
      own.push(...(await registerTrustBundle(update, [...own, ...(supports.eventing?.resources ?? [])])));
    const resources = [...supports[part].resources, ...operatorResources, ...own];
    await Promise.all(resources.map(urnOf));
    await update.children.verify([...supports[part].resources, ...own]);
    await untilSecretsExist?.();
    late.set(update.children.options(resourceRef(plain)));
    const schedule = update.cluster && scheduleOf(update.cluster, part);
    return [...resources, ...(schedule ? await applySteps(update, schedule, patches, resources) : [])];
  });

  const inputs = started.update.then((update) => {
    const object = update.input((plan) => {
      const planned = partOf(plan, part);
      return { ...headOf(update, planned, waitFor(version, update.waitsForReadiness)), spec: planned.spec };
    });
    return { ...object, metadata: metadataForPreview(update, resourceRef(plain), object) };
  });
  const resource = registerAtOnce(started, {
    child: { role: "resource", part },
    apiVersion: API_VERSION,
    kind: KINDS[part],
    metadata: inputs.then(({ metadata }) => metadata),
    spec: inputs.then(({ spec }) => spec),
    dependsOn: dependencies,
    options: { transforms: late.transforms },
  });

  const running = Promise.all([stages, dependencies]).then(([[update, supports, patches]]) =>
    awaitRunning(update, partOf(update.plan, part), resource, { ...supports[part], patches }, version),
  );
  return { resource, running };
}

/** Everything that follows the custom resource's own write: the readiness wait, the patches and the budgets. */
async function awaitRunning(
  update: StackUpdate,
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

  // Pulumi writes nothing where the program's spec equals the one in its state. If a step has changed the cluster
  // meanwhile, a closing step writes the program's spec instead.
  const schedule = cluster && scheduleOf(cluster, part);
  const before = schedule?.live;
  const untouched = schedule && (await sawNoChange(resource, schedule.live));
  const closes = untouched && (schedule.steps.length > 0 || schedule.mayDifferFromState);
  const lastWrite = closes ? registerStep(update, schedule, undefined, [resource]) : resource;

  if (schedule) await expireJobs(update, schedule, undefined, lastWrite).catch(update.report.unreadable);
  const after = await awaitPart(update, planned, patches, lastWrite, { version }, (now) => wasWritten(before, now));
  if (!after) await patches.registerAll(resource).catch(update.report.unreadable);
  await registerBudgets(update, planned, resource).catch(update.report.unreadable);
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

/** Whether this update has written the custom resource. */
export function wasWritten(before: LiveResource | undefined, now: LiveResource): boolean {
  return (
    now.uid !== before?.uid ||
    now.generation !== before.generation ||
    now.annotations[ANNOTATIONS.step] !== before.annotations[ANNOTATIONS.step]
  );
}

/**
 * Whether Pulumi saw no change in the resource. Its outputs then come from the state, and are older than the cluster's.
 */
async function sawNoChange(resource: k8s.apiextensions.CustomResource, live: LiveResource): Promise<boolean> {
  const { value, known } = await awaitOutput(resource.metadata.generation);
  return known && typeof value === "number" && value < live.generation;
}

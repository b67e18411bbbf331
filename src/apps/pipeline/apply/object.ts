// Writes one object of an application, once that can do no harm, and waits until it is ready.
import * as pulumi from "@pulumi/pulumi";
import { sameData } from "../../../core/data";
import { describeObject, type Manifest, refOf } from "../../../core/objects";
import { ANNOTATIONS } from "../../../core/ownership";
import { type Problem, problem } from "../../../core/problems";
import { hasUnknown } from "../../../core/unknown";
import { waitUntilReady } from "../../../engine/readiness-wait";
import { waitForDependencies } from "../../../engine/guards/dependencies";
import {
  checkAdmitted,
  checkFieldsExist,
  checkReplacement,
  checkSecretWrite,
  type DryRun,
} from "../../../engine/guards/dry-runs";
import {
  FOREGROUND,
  type KubernetesResource,
  MANAGED,
  NO_WAIT,
  registerChild,
  waitForReady,
} from "../../../engine/register";
import type { Reporter } from "../../../engine/report";
import { hasId } from "../../../pulumi/resources";
import { isSet } from "../../shared/field-checks";
import { type AppPlan, type Kind, objectTypeOf, type PlannedObject } from "../../shared/kind";
import { nameOfTemplate } from "../../pod/contents";
import { replacingPaths } from "../refusals";
import { type LiveApp, pendingApp } from "../../shared/readiness";
import { isStoredIn } from "../../shared/stored";
import type { Placement } from "../placement";
import { repairer } from "./repairs";
import type { AppUpdate } from "..";

/** One of the plan's objects. The component's own has the index 0. */
export interface Write {
  update: AppUpdate;
  kind: Kind;
  placement: Placement;
  index: number;
  /** Runs once the object is registered, and beside the wait for it. */
  meanwhile?(resource: KubernetesResource): Promise<void>;
}

export interface Written {
  resource: KubernetesResource;
  /** The object: ready after `up`, and in a preview as it is now. Undefined where it is not read, or is still to be created. */
  live: LiveApp | undefined;
}

export async function writeObject(write: Write, dependsOn: pulumi.Resource[]): Promise<Written> {
  await guard(write);
  const resource = register(write, dependsOn);
  const [, live] = await Promise.all([write.meanwhile?.(resource), untilReady(write, resource)]);
  return { resource, live };
}

function objectOf({ update, index }: Write, plan = update.plan): PlannedObject {
  return plan.objects[index] as PlannedObject;
}

function manifestOf(write: Write, plan?: AppPlan): Manifest {
  const { update, kind, placement, index } = write;
  const { apiVersion, metadata, spec, body, ...object } = objectOf(write, plan);
  // In the foreground, the object outlasts its routes and channels, whose finalizers need Knative to be there still.
  const steering = {
    ...MANAGED,
    ...FOREGROUND,
    ...(objectTypeOf(kind, object).readiness ? waitForReady(update.waitsForReadiness) : NO_WAIT),
  };
  const stamps = { ...update.ownerAnnotations, ...(index === 0 && placement.moved && { [ANNOTATIONS.moved]: "true" }) };
  const annotations = { ...metadata.annotations, ...steering, ...stamps };
  return { apiVersion, kind: object.kind, metadata: { ...metadata, annotations }, ...(body ?? { spec }) };
}

/** The paths of the fields whose edit has the object deleted and made again. */
function replacingPathsOf(write: Write): string[] {
  const { update, kind, index } = write;
  return replacingPaths(kind, objectOf(write), update.cluster?.before[index], update.plan.context);
}

/** Runs a check that asks the API server for a dry run. Without a verdict, a preview warns and `up` fails. */
async function runTrial(
  { update: { cluster, children, report } }: Write,
  object: Manifest,
  check: (trial: DryRun, report: Reporter) => Promise<Problem[]>,
): Promise<void> {
  if (!cluster || hasUnknown(object)) return;
  const trial = { client: cluster.client, object, live: children.ownedObject(refOf(object))?.live };
  report.problems((await check(trial, report).catch(report.unreadable)) ?? []);
}

/** In `up`, holds back a write that would harm what runs. */
export async function untilNeedsAreMet(write: Write): Promise<void> {
  const { update, index } = write;
  const { cluster, plan } = update;
  const object = objectOf(write);
  // A first deploy of the component's own object has nothing to harm, so there Knative says what is missing.
  if (!cluster || pulumi.runtime.isDryRun() || (index === 0 && !plan.context.earlier)) return;
  const dependencies = cluster.dependencies.filter(({ of }) => of === (index === 0 ? undefined : object.suffix));
  await waitForDependencies(update, describeObject(refOf(object)), cluster.client, dependencies);
}

/** Contents get their owners from the object. Were that refused after they are written, they would stay for good. */
export async function guardContents(write: Write): Promise<void> {
  const { cluster, plan } = write.update;
  const [own] = plan.objects;
  const [live] = cluster?.before ?? [];
  if (!cluster || pulumi.runtime.isDryRun() || Object.keys(own.contents ?? {}).length === 0) return;
  const trial = plan.withContext({ contentNames: { ConfigMap: "trial", Secret: "trial" } });
  // Under a name that it keeps, a revision with other contents would be refused, and one with the same is not written.
  if (live && (isStoredIn(own.spec, live.spec) !== false || isSet(nameOfTemplate(own.spec)))) return;
  await runTrial(write, manifestOf(write, trial), checkAdmitted);
}

async function guard(write: Write): Promise<void> {
  const { update, kind, index } = write;
  if (!update.cluster) return;
  const object = manifestOf(write);
  // Only a kind with a verdict of ours has had its fields checked.
  if (!kind.validate && !update.cluster.before[index]) await runTrial(write, object, checkFieldsExist);
  if (replacingPathsOf(write).length > 0) await runTrial(write, object, checkReplacement);
  else if (!sameData(object, manifestOf(write, update.masked))) await runTrial(write, object, checkSecretWrite);
}

function register(write: Write, dependsOn: pulumi.Resource[]): KubernetesResource {
  const { update, placement, index } = write;
  const { cluster, plan } = update;
  const planned = objectOf(write);
  const object = update.input((each) => manifestOf(write, each));
  const replacing = replacingPathsOf(write);
  const { replaceOnChange } = objectTypeOf(write.kind, planned);
  // Where the cluster is not read, it is not known whether that field changes.
  const replaceOnChanges = [...new Set([...replacing, ...(replaceOnChange ? [`spec.${replaceOnChange}`] : [])])];
  // An application that was never ready is not known to be moving, and must not be left marked for deletion.
  const deleteFirst = index === 0 ? !plan.context.earlier : cluster?.deleteFirst?.includes(planned.suffix);
  const takenFrom = cluster?.takenFrom[index];
  return registerChild(update, {
    child: { role: "object", subject: index === 0 ? placement.suffix : planned.suffix },
    ...{ path: planned.path, ref: refOf(planned), dependsOn },
    // A custom resource has outputs only for the keys of its args.
    object: planned.body ? object : { ...object, status: undefined },
    isReplaced: replacing.length > 0,
    lacksPodObject: index === 0 && cluster?.lacksPodObject,
    options: {
      // Knative copies destinations into a status, those of other objects too, and the output of a container that crashed.
      additionalSecretOutputs: ["status"],
      ...(replaceOnChanges.length > 0 && { replaceOnChanges }),
      ...(deleteFirst && { deleteBeforeReplace: true }),
      ...(takenFrom && { aliases: [takenFrom] }),
    },
  });
}

async function untilReady(write: Write, resource: KubernetesResource): Promise<LiveApp | undefined> {
  const { update, kind, placement, index } = write;
  const { plan, cluster, children, waitsForReadiness, report } = update;
  const object = objectOf(write);
  const [ref, { readiness }, preview] = [refOf(object), objectTypeOf(kind, object), pulumi.runtime.isDryRun()];
  const [exists] = await Promise.all([hasId(resource), children.verify([resource])]);
  if (!exists && !preview && placement.moved) {
    const cause = `${describeObject(ref)} was not created, so the object that it replaces must stay`;
    const fix = "Run the update without --target and --continue-on-error, or undo the move.";
    report.problems([problem("unsafe-move", { path: "name", cause, fix, subject: ref.name })]);
  }
  if (!cluster || !waitsForReadiness || !exists) return undefined;
  const [client, before] = [cluster.client, cluster.before[index]];
  const repairs = index === 0 ? kind.repairs : undefined;
  const repair = repairer(update, resource);
  if (preview && before) await repairs?.({ client, ref, live: before, before }, plan).then(repair, report.unreadable);
  if (preview || !readiness) return before;

  const started = Date.now();
  const last = await waitUntilReady(update, describeObject(ref), object.path, async () => {
    const live = await client.find<LiveApp>(ref);
    const written =
      live?.metadata.uid !== before?.metadata.uid || live?.metadata.generation !== before?.metadata.generation;
    // Nothing is pending for an object that has gone meanwhile, which is then reported as missing.
    if (!live || live.metadata.deletionTimestamp) return { live, written, pending: [] };
    const reading = {
      client,
      ref,
      live,
      before,
      waitedMs: Date.now() - started,
      ownSecret: plan.context.contentNames?.Secret,
    };
    // A repair must wait until the controller has seen the change, or that would act on the object as it was.
    if (before && live.status?.observedGeneration === live.metadata.generation) await repairs?.(reading).then(repair);
    const pending = await pendingApp(readiness, reading);
    // What is not unfinished was broken before this write, and does not keep it from taking effect.
    return { live, pending, written: written && pending.every(({ neverRolledOut }) => neverRolledOut) };
  });
  return last.live;
}

// Registers one object of an application, once writing it can do no harm.
import * as pulumi from "@pulumi/pulumi";
import { sameData } from "../../../core/data";
import { mapBoth, type WithMasked } from "../../../core/masked";
import { describeObject, type Manifest, refOf } from "../../../core/objects";
import { ANNOTATIONS } from "../../../core/ownership";
import type { Problem } from "../../../core/problems";
import { hasUnknown } from "../../../core/unknown";
import { waitForDependencies } from "../../../engine/guards/dependencies";
import { checkFieldsExist, checkReplacement, checkSecretWrite, type DryRun } from "../../../engine/guards/dry-runs";
import {
  FOREGROUND,
  type KubernetesResource,
  MANAGED,
  NO_WAIT,
  registerChild,
  waitForReady,
} from "../../../engine/register";
import type { Reporter } from "../../../engine/report";
import type { Update } from "../../../engine/update";
import { inputOf } from "../../../pulumi/inputs";
import type { Write } from "../plan";
import { warnOfHandEdits } from "./hand-edits";

/** In `up`, holds back a write until all that it waits for is there. */
export async function untilDependenciesAreReady(update: Update, write: Write): Promise<void> {
  if (!update.cluster || pulumi.runtime.isDryRun()) return;
  await waitForDependencies(update, describeObject(refOf(write)), update.cluster.client, write.waitsFor);
}

export async function registerObject(
  update: Update,
  write: WithMasked<Write>,
  dependsOn: pulumi.Resource[],
): Promise<KubernetesResource> {
  const { child, path, body, type, replacingPaths, deleteBeforeReplace, takenFrom, lacksPodObject } = write.real;
  const manifest = mapBoth(write, (each) => manifestOf(update, each));
  const isReplaced = replacingPaths.length > 0;
  const holdsSecret = manifest.real !== manifest.masked && !sameData(manifest.real, manifest.masked);
  if (write.real.mayHaveUnknownFields) await checkByDryRun(update, manifest.real, checkFieldsExist);
  if (isReplaced) await checkByDryRun(update, manifest.real, checkReplacement);
  else if (holdsSecret) await checkByDryRun(update, manifest.real, checkSecretWrite);

  const object = inputOf(manifest);
  // The kind's field is always named, since it is not known whether the field changes where the cluster is not read.
  const ofKind = type.replaceOnChange ? [`spec.${type.replaceOnChange}`] : [];
  const replaceOnChanges = [...new Set([...replacingPaths, ...ofKind])];
  const resource = registerChild(update, {
    child,
    path,
    ref: refOf(write.real),
    // A custom resource has outputs only for the keys of its args.
    object: body ? object : { ...object, status: undefined },
    dependsOn,
    isReplaced,
    lacksPodObject,
    options: {
      // A status may hold secrets: Knative copies destinations there, and the output of a container that has crashed.
      additionalSecretOutputs: ["status"],
      ...(replaceOnChanges.length > 0 && { replaceOnChanges }),
      ...(write.real.ignoreChanges && { ignoreChanges: write.real.ignoreChanges }),
      ...(deleteBeforeReplace && { deleteBeforeReplace }),
      ...(takenFrom && { aliases: [takenFrom] }),
    },
  });
  void warnOfHandEdits(update.report, write.real, resource);
  return resource;
}

/** The object as the provider gets it, with our own annotations and those that tell the provider how to write it. */
export function manifestOf(update: Update, write: Write): Manifest {
  const { apiVersion, kind, metadata, spec, body, type, child, hasMoved } = write;
  const annotations = {
    ...metadata.annotations,
    ...MANAGED,
    // Deleted in the foreground, the object outlasts its routes and channels, whose finalizers need Knative to be there.
    ...FOREGROUND,
    ...(type.readiness ? waitForReady(update.waitsForReadiness) : NO_WAIT),
    ...update.ownerAnnotations,
    ...(hasMoved && child.role === "object" && { [ANNOTATIONS.moved]: "true" }),
  };
  return { apiVersion, kind, metadata: { ...metadata, annotations }, ...(body ?? { spec }) };
}

/** Runs a check that asks the API server for a dry run. Where the server gives no answer, a preview warns and `up` fails. */
export async function checkByDryRun(
  { cluster, children, report }: Update,
  object: Manifest,
  check: (dryRun: DryRun, report: Reporter) => Promise<Problem[]>,
): Promise<void> {
  if (!cluster || hasUnknown(object)) return;
  const dryRun = { client: cluster.client, object, live: children.ownedObject(refOf(object))?.live };
  report.problems((await check(dryRun, report).catch(report.unreadable)) ?? []);
}

// The writes around an edit of an object that runs, in their order:
//
//   1. the temporary object       2. the steps       3. the holds on derived objects
//   4. the object's own write     5. the repairs     6. at the end of the update, the removal of the temporary object
//
// Each but the fourth is a retained patch. Between any two of them the events flow, so an update may be killed anywhere.
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { type Data, pick } from "../../../core/data";
import { isOurField } from "../../../core/managed-fields";
import { mapBoth, type WithMasked } from "../../../core/masked";
import { describeObject, refOf } from "../../../core/objects";
import { ANNOTATIONS } from "../../../core/ownership";
import { checkAdmitted } from "../../../engine/guards/dry-runs";
import { asWork, untilOthersRest } from "../../../engine/others";
import type { Update } from "../../../engine/update";
import { inputOf } from "../../../pulumi/inputs";
import type { Derived } from "../../shared/derived";
import type { LiveApp } from "../../shared/readiness";
import type { Temporary } from "../../shared/transition";
import type { Write } from "../plan";
import { checkByDryRun, manifestOf } from "./object";
import type { Patcher } from "./patches";
import { untilReady } from "./readiness";
import { hold, readBeforeWrite, repair } from "./repairs";
import { createTemporary, DRAIN_MS } from "./temporary";

/**
 * Makes the writes that come before the object's own. Call the function that it gives once the object is written, and
 * before its readiness wait. That function gives the temporary objects that are still to be removed.
 */
export async function beginEdit(
  update: Update,
  patch: Patcher,
  write: WithMasked<Write>,
): Promise<() => Promise<Temporary[]>> {
  const { cluster, report } = update;
  const { live, transition = {}, derived: sorts = [], expectedSpec = write.real.spec, replacingPaths } = write.real;
  const { temporary, steps = [], waitsForOthers } = transition;
  const isPreview = pulumi.runtime.isDryRun();
  const ref = refOf(write.real);
  if (!cluster || !update.waitsForReadiness) return async () => [];

  const isEditedInPlace = live && replacingPaths.length === 0;
  const readDerived = async (): Promise<Derived[]> =>
    isEditedInPlace
      ? readBeforeWrite(sorts, { client: cluster.client, ref, live, before: live }, expectedSpec, report)
      : [];
  const derived = await readDerived();
  const writesAhead = temporary || steps.length > 0 || derived.some((each) => each.outdated && each.hold);
  if (writesAhead && isEditedInPlace && !isPreview)
    await checkByDryRun(update, manifestOf(update, write.real), checkAdmitted);

  const temporaries = [...(write.real.temporaries ?? [])];
  if (temporary && live) temporaries.push(await createTemporary(update, patch, write.real, live, temporary));
  for (const { fields, drains } of steps) {
    await writeStep(update, patch, write, { ...ourFieldsOf(live), ...fields });
    await untilReady(update, patch, { ...write.real, ref, before: live });
    if (drains && !isPreview) await asWork(sleep(DRAIN_MS));
  }
  // A Trigger comes after its subscriber. So what takes events goes first, and the other senders then wait for its Triggers too.
  if (waitsForOthers && !isPreview && !(await untilOthersRest({ goesFirst: write.real.type.addressable })))
    throw report.fail(
      `${describeObject(ref)} keeps its events as they were, as another part of the update has failed.`,
    );
  await hold(patch, waitsForOthers ? await readDerived() : derived);

  return async () => {
    // After an update that was stopped in its steps, or where a hand edit has caused the steps, the program may be the one
    // that Pulumi has in its state. Pulumi then writes nothing, so one more step writes what the program says.
    const mayBeInStep = steps.length > 0 || stepOf(live, write.real);
    const now = mayBeInStep && !isPreview ? await cluster.client.find<LiveApp>(ref) : live;
    const step = stepOf(now, write.real);
    if (step) await writeStep(update, patch, write, write.real.spec, step);
    if (isPreview) await repair(patch, derived);
    return temporaries;
  };
}

/** Call it when the readiness wait has failed. A `destroy` runs no program, so this is the last chance to prepare for one. */
export async function leaveDeletable(update: Update, patch: Patcher, write: WithMasked<Write>): Promise<void> {
  const { type, spec } = write.real;
  const live = type.annotationsAfterFailure && (await update.cluster?.client.find<LiveApp>(refOf(write.real)));
  const added = live && !live.metadata.deletionTimestamp && type.annotationsAfterFailure?.(live);
  if (!added) return;
  const annotated = mapBoth(write, (each) => ({
    ...each,
    metadata: { ...each.metadata, annotations: { ...each.metadata.annotations, ...added } },
  }));
  await writeStep(update, patch, annotated, spec);
}

/** The spec as the program had it so far. Knative's defaults are left out, as the final write would remove any that we wrote. */
function ourFieldsOf(live: LiveApp | undefined): Data {
  const { metadata = {}, spec = {} } = live ?? {};
  return pick(
    spec,
    Object.keys(spec).filter((key) => isOurField(metadata, ["spec", key])),
  );
}

/** The time of the step that an object is in. Undefined after the object's final write. */
function stepOf(live: LiveApp | undefined, { child }: Write): string | undefined {
  const isOurs =
    live && child.role === "object" && isOurField(live.metadata, ["metadata", "annotations", ANNOTATIONS.step]);
  return isOurs ? live.metadata.annotations?.[ANNOTATIONS.step] : undefined;
}

/** A step is a write of the whole object under our own field manager, so that the final write removes whatever the step adds. */
function writeStep(
  update: Update,
  patch: Patcher,
  write: WithMasked<Write>,
  spec: Data,
  endedStep?: string,
): Promise<void> {
  const { metadata } = inputOf(mapBoth(write, (each) => manifestOf(update, each)));
  return patch(refOf(write.real), { metadata, spec }, endedStep);
}

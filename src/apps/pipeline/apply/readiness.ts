// Waits until an object that was written is ready, and meanwhile repairs what Knative has overlooked.
import * as pulumi from "@pulumi/pulumi";
import { describeObject, type ObjectRef, refOf } from "../../../core/objects";
import { problem, type Problem } from "../../../core/problems";
import { asWork } from "../../../engine/others";
import { waitUntilReady } from "../../../engine/readiness-wait";
import type { KubernetesResource } from "../../../engine/register";
import type { Update } from "../../../engine/update";
import { hasId } from "../../../pulumi/resources";
import { type LiveApp, pendingApp } from "../../shared/readiness";
import type { Write } from "../plan";
import type { Patcher } from "./patches";
import { repairer } from "./repairs";

/** Whether Pulumi has the object, or in a preview would keep it. It throws where the guards refuse what Pulumi has recorded. */
export async function isWritten(update: Update, write: Write, resource: KubernetesResource): Promise<boolean> {
  const [exists] = await Promise.all([hasId(resource), update.children.verify([resource])]);
  if (!exists && !pulumi.runtime.isDryRun() && write.hasMoved) update.report.problems([unfinishedMove(write)]);
  return exists;
}

interface Awaited extends Pick<Write, "type" | "path" | "derived" | "checkReady"> {
  ref: ObjectRef;
  /** The object as it was before this update. */
  before?: LiveApp;
  /** The name of the Secret with the pod's contents. */
  ownSecret?: string;
}

/** Gives the ready object, or in a preview the object as it is now. */
export async function untilReady(update: Update, patch: Patcher, awaited: Awaited): Promise<LiveApp | undefined> {
  const { ref, path, before, ownSecret, derived = [] } = awaited;
  const { readiness } = awaited.type;
  if (!update.cluster || !update.waitsForReadiness) return undefined;
  if (pulumi.runtime.isDryRun() || !readiness) return before;

  const { client } = update.cluster;
  const repair = repairer(derived, patch);
  const started = Date.now();
  const wait = waitUntilReady(update, describeObject(ref), path, async () => {
    const live = await client.find<LiveApp>(ref);
    const isNew = live?.metadata.uid !== before?.metadata.uid;
    const isChanged = isNew || live?.metadata.generation !== before?.metadata.generation;
    // Nothing is pending for an object that has gone meanwhile. The last check of the children reports it as missing.
    if (!live || live.metadata.deletionTimestamp) return { live, written: isChanged, pending: [] };

    const poll = { client, ref, live, before, waitedMs: Date.now() - started, ownSecret };
    const isObserved = live.status?.observedGeneration === live.metadata.generation;
    const ofDerived = isObserved && !isNew ? await repair(poll) : [];
    const pending = [...(await pendingApp(readiness, poll)), ...ofDerived];
    // Aborting a canary that has already failed only warns, although its revision is still not ready. So a write counts
    // as one that must roll out only while all that is pending has never rolled out.
    return { live, pending, written: isChanged && pending.every(({ neverRolledOut }) => neverRolledOut) };
  });
  const { live } = await asWork(wait);
  if (live) update.report.problems(awaited.checkReady?.(live) ?? []);
  return live;
}

function unfinishedMove(write: Write): Problem {
  const cause = `${describeObject(refOf(write))} was not created, so the object that it replaces must stay`;
  const fix = "Run the update without --target and --continue-on-error, or undo the move.";
  return problem("unsafe-move", { path: "name", cause, fix, subject: write.metadata.name });
}

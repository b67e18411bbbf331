// Waits until an object that was written is ready, and meanwhile repairs what Knative has overlooked.
import * as pulumi from "@pulumi/pulumi";
import { describeObject, refOf } from "../../../core/objects";
import { problem, type Problem } from "../../../core/problems";
import { waitUntilReady } from "../../../engine/readiness-wait";
import type { KubernetesResource } from "../../../engine/register";
import type { Update } from "../../../engine/update";
import { hasId } from "../../../pulumi/resources";
import { type LiveApp, pendingApp } from "../../shared/readiness";
import type { Write } from "../plan";
import { repairer } from "./repairs";

/** Gives the ready object, or in a preview the object as it is now. `ownSecret` names the Secret with the pod's contents. */
export async function untilReady(
  update: Update,
  write: Write,
  resource: KubernetesResource,
  ownSecret: string | undefined,
): Promise<LiveApp | undefined> {
  const { cluster, children, report } = update;
  const { live: before, readRepairs, type } = write;
  const ref = refOf(write);
  const isPreview = pulumi.runtime.isDryRun();
  const [exists] = await Promise.all([hasId(resource), children.verify([resource])]);
  if (!exists && !isPreview && write.hasMoved) report.problems([unfinishedMove(write)]);
  if (!cluster || !update.waitsForReadiness || !exists) return undefined;

  const { client } = cluster;
  const repair = repairer(update, resource);
  if (isPreview && before)
    await readRepairs?.({ client, ref, live: before, before }, true).then(repair, report.unreadable);
  const { readiness } = type;
  if (isPreview || !readiness) return before;

  const started = Date.now();
  const last = await waitUntilReady(update, describeObject(ref), write.path, async () => {
    const live = await client.find<LiveApp>(ref);
    const isChanged =
      live?.metadata.uid !== before?.metadata.uid || live?.metadata.generation !== before?.metadata.generation;
    // Nothing is pending for an object that has gone meanwhile. The last check of the children reports it as missing.
    if (!live || live.metadata.deletionTimestamp) return { live, written: isChanged, pending: [] };

    const poll = { client, ref, live, before, waitedMs: Date.now() - started, ownSecret };
    // A repair waits until the controller has seen the change, or the controller would act on the object as it was.
    const isObserved = live.status?.observedGeneration === live.metadata.generation;
    if (before && isObserved) await readRepairs?.(poll, false).then(repair);
    const pending = await pendingApp(readiness, poll);
    // Aborting a canary that has already failed only warns, although its revision is still not ready. So a write counts
    // as one that must roll out only while all that is pending has never rolled out.
    return { live, pending, written: isChanged && pending.every(({ neverRolledOut }) => neverRolledOut) };
  });
  return last.live;
}

function unfinishedMove(write: Write): Problem {
  const cause = `${describeObject(refOf(write))} was not created, so the object that it replaces must stay`;
  const fix = "Run the update without --target and --continue-on-error, or undo the move.";
  return problem("unsafe-move", { path: "name", cause, fix, subject: write.metadata.name });
}

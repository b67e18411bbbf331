// The temporary object that carries an application's events while the application's own object is edited.
//
// Pulumi cannot create and delete an object in one update. So a patch creates the object, and a second patch gives it an owner
// that does not exist, for which Kubernetes deletes it. Where an update ends before that, the next one finds the object.
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { describeObject, refOf } from "../../../core/objects";
import { readProgram } from "../../../engine/program";
import { waitUntilReady } from "../../../engine/readiness-wait";
import { readState } from "../../../engine/state";
import type { Update } from "../../../engine/update";
import { hasProgram } from "../../../pulumi/run";
import { checkBeforeDeletions } from "../../../pulumi/run-end";
import { doubtful, type LiveApp } from "../../shared/readiness";
import { type Temporary, TEMPORARY, temporaryRefOf, type Transition } from "../../shared/transition";
import type { Write } from "../plan";
import type { Patcher } from "./patches";
import { untilReady } from "./readiness";

/** How long the events get that are on their way. Nothing tells when an in-memory channel has passed on its last one. */
export const DRAIN_MS = 10_000;

const NO_UID = "00000000-0000-0000-0000-000000000000";

export async function createTemporary(
  update: Update,
  patch: Patcher,
  write: Write,
  live: LiveApp,
  { spec, owner: given }: NonNullable<Transition["temporary"]>,
): Promise<Temporary> {
  const { apiVersion, kind, name } = refOf(write);
  const ref = temporaryRefOf(write, live);
  const owner = given ?? { apiVersion, kind, name, uid: live.metadata.uid };
  const before = await update.cluster?.client.find<LiveApp>(ref);
  await patch(ref, { metadata: { ...marksFor(name), ownerReferences: [owner] }, spec });
  await untilReady(update, patch, { ...write, ref, before });
  return { ref, owner, spec, standsInFor: name };
}

function marksFor(name: string): Record<"labels" | "annotations", Record<string, string>> {
  return { labels: { [TEMPORARY]: "true" }, annotations: { [TEMPORARY]: name } };
}

/**
 * Call it once the application's object is ready. The removal waits for the end of the program, whose senders have then turned
 * to wherever their events go from now on. A plugin does not see that end, so there the removal comes at once.
 */
export async function removeTemporaries(update: Update, patch: Patcher, temporaries: Temporary[]): Promise<void> {
  const { cluster } = update;
  const distinct = [...new Map(temporaries.map((each) => [each.ref.name, each])).values()];
  if (!cluster || distinct.length === 0) return;
  const isPreview = pulumi.runtime.isDryRun();

  const remove = async ({ ref, owner, spec, standsInFor }: Temporary): Promise<void> => {
    if (await isAboutToGo(update, owner.uid)) return;
    if (!isPreview) await sleep(DRAIN_MS);
    // In the foreground a Trigger outlasts its Subscription, whose events would otherwise be answered with errors.
    const toDelete = { ownerReferences: [{ ...owner, uid: NO_UID }], finalizers: ["foregroundDeletion"] };
    await patch(ref, { metadata: { ...marksFor(standsInFor), ...toDelete }, spec });
    if (isPreview) return;
    await waitUntilReady(update, describeObject(ref), "name", async () => {
      const found = await cluster.client.find(ref, true);
      return { written: false, pending: found ? [doubtful(describeObject(ref), "it is still to be deleted")] : [] };
    });
  };
  const removeAll = (): Promise<unknown> => Promise.all(distinct.map(remove));
  if (hasProgram()) checkBeforeDeletions(() => removeAll().then(() => []));
  else await removeAll();
}

/** Whether Pulumi deletes the object with this uid once the program has ended. A plugin cannot tell. */
async function isAboutToGo({ report }: Update, uid: string): Promise<boolean> {
  const stored = (await readState(report))?.find((each) => each.uid === uid);
  return stored !== undefined && (await readProgram()?.deletes(stored)) === true;
}

// Step 5: has the engine register each write of the plan, and waits until the object is ready.
import * as pulumi from "@pulumi/pulumi";
import { mapValues } from "../../../core/data";
import type { WithMasked } from "../../../core/masked";
import { refOf } from "../../../core/objects";
import { UNKNOWN } from "../../../core/unknown";
import type { KubernetesResource } from "../../../engine/register";
import type { Update } from "../../../engine/update";
import { asClusterError } from "../../../kube/errors";
import { hasId } from "../../../pulumi/resources";
import type { LiveApp } from "../../shared/readiness";
import { keyOf } from "../observed";
import type { AppPlan, Write } from "../plan";
import { dryRunBeforeContents, giveOwners, registerContents, withContentsNamed } from "./contents";
import { beginEdit, leaveDeletable } from "./edit";
import { adoptOwnerless, leaveToRevisions } from "./former-contents";
import { registerObject, untilDependenciesAreReady } from "./object";
import { patcherFor } from "./patches";
import { isWritten, untilReady } from "./readiness";
import { runRelease } from "./release";
import { removeTemporaries } from "./temporary";

export interface Applied {
  /** The write as it was made, with no placeholder left. */
  write: WithMasked<Write>;
  resource: KubernetesResource;
  /** After `up`, the object once it is ready. In a preview, the object as it is now. Undefined where neither was read. */
  result: LiveApp | undefined;
}

/**
 * Writes each object once the one before is ready, so that a domain leads only to a Service that is ready. Gives what became
 * of the main object.
 */
export async function apply(update: Update<AppPlan>): Promise<Applied> {
  const { writes, main } = update.plan;
  // What may keep the main object from being written comes before any write, so that nothing is left behind.
  await untilDependenciesAreReady(update, main);
  await dryRunBeforeContents(update, main);

  const applied: Applied[] = [];
  for (const write of writes) {
    if (write !== main) await untilDependenciesAreReady(update, write);
    const dependsOn = applied.slice(-1).map(({ resource }) => resource);
    applied.push(await applyWrite(update, { real: write, masked: maskedWriteOf(write, update.masked) }, dependsOn));
  }
  return applied[writes.indexOf(main)] as Applied;
}

async function applyWrite(
  update: Update<AppPlan>,
  planned: WithMasked<Write>,
  dependsOn: pulumi.Resource[],
): Promise<Applied> {
  const contents = await registerContents(update, planned);
  const write = withContentsNamed(update, planned, contents);
  const patch = patcherFor(update);
  await leaveToRevisions(update, patch, write.real, contents);
  const { release } = write.real;
  if (release) update.report.note(release.announcement);
  const finishEdit = await beginEdit(update, patch, write);
  const resource = await registerObject(update, write, [...dependsOn, ...contents.map((each) => each.resource)]);

  const untilItWorks = async (): Promise<LiveApp | undefined> => {
    const exists = await isWritten(update, write.real, resource);
    const temporaries = await finishEdit();
    const ownSecret = contents.find(({ kind }) => kind === "Secret")?.name;
    const awaited = { ...write.real, ref: refOf(write.real), before: write.real.live, ownSecret };
    const giveUp = async (error: unknown): Promise<never> => {
      await leaveDeletable(update, patch, write).catch(asClusterError);
      throw error;
    };
    const ready = exists ? await untilReady(update, patch, awaited).catch(giveUp) : undefined;
    await removeTemporaries(update, patch, temporaries);
    if (!release) return ready;
    await runRelease(update, { release, ref: awaited.ref }, ready, ownSecret);
    return ready && untilReady(update, patch, awaited);
  };
  const untilContentsAreOwned = async (): Promise<void> => {
    await Promise.all([
      giveOwners(update, write, resource, contents),
      adoptOwnerless(patch, write.real, resource, contents),
    ]);
    // A SinkBinding may have made one more revision just before the write.
    if (!pulumi.runtime.isDryRun() && (await hasId(resource)))
      await leaveToRevisions(update, patch, write.real, contents);
  };
  const [result] = await Promise.all([untilItWorks(), untilContentsAreOwned()]);
  return { write, resource, result };
}

/** A companion that follows from a secret, as a ClusterRole may from a raw `spec`, is not in the masked plan. All of it is secret. */
function maskedWriteOf(write: Write, maskedPlan: AppPlan): Write {
  const masked = maskedPlan.writes.find((each) => keyOf(each) === keyOf(write));
  const metadata = { name: UNKNOWN, namespace: write.metadata.namespace && UNKNOWN };
  return masked ?? { ...write, metadata, body: write.body && mapValues(write.body, () => UNKNOWN) };
}

// Warns of the hand edits of an object, once Pulumi has decided whether it writes that object.
import { isDeepStrictEqual } from "node:util";
import { ourEntries } from "../../../core/managed-fields";
import { ANNOTATIONS } from "../../../core/ownership";
import type { KubernetesResource } from "../../../engine/register";
import type { Reporter } from "../../../engine/report";
import { awaitOutput } from "../../../pulumi/await-output";
import type { LiveApp } from "../../shared/readiness";
import { describeHandEdit } from "../hand-edits";
import type { Write } from "../plan";

export async function warnOfHandEdits(report: Reporter, write: Write, resource: KubernetesResource): Promise<void> {
  const { live, handEdits = [] } = write;
  if (!live || handEdits.length === 0) return;
  // A write that fails has overwritten nothing, and the wait for the resource reports that failure.
  const isWritten = await writes(resource, live).catch(() => undefined);
  if (isWritten === undefined) return;
  // A transition goes by the live object, so a hand edit can start one in an update whose program is unchanged.
  const hasSteps = Boolean(write.transition?.steps?.length || live.metadata.annotations?.[ANNOTATIONS.step]);
  report.problems(handEdits.map((edit) => describeHandEdit(write, edit, isWritten || (hasSteps && edit.isInWrite))));
}

/**
 * Pulumi compares the program with its state, which a refresh changes, so only the resource's outputs tell.
 * Without a write they are the state's: older than the edit, or after a refresh the same as the live object.
 * With a write they are the API server's answer to it or to its dry run, or the inputs where the provider made no dry run.
 */
async function writes(resource: KubernetesResource, live: LiveApp): Promise<boolean> {
  const { known, value } = await awaitOutput(resource.metadata);
  const metadata = value as Partial<LiveApp["metadata"]> | undefined;
  if (!known || !metadata?.resourceVersion) return true;
  const isOlder = Number(metadata.resourceVersion) < Number(live.metadata.resourceVersion);
  return !isOlder && !isDeepStrictEqual(ourEntries(metadata), ourEntries(live.metadata));
}

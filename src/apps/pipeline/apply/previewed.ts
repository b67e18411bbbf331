// What a preview tells of the write to an object that exists.
import type * as pulumi from "@pulumi/pulumi";
import { at, sameData } from "../../../core/data";
import { hasOurManager, keptByDryRun } from "../../../core/managed-fields";
import type { KubernetesResource } from "../../../engine/register";
import { awaitOutput } from "../../../pulumi/await-output";
import type { AppObject } from "../../shared/app";
import type { PreviewedChange } from "../../shared/kind";
import type { LiveApp } from "../../shared/readiness";

/** The resource's outputs are the stored ones where nothing changes, and otherwise come from the provider's dry run. */
export async function previewedChange(
  resource: KubernetesResource,
  planned: AppObject,
  live: LiveApp,
): Promise<Pick<PreviewedChange, "changesSpec" | "changesTemplate">> {
  const { known, value } = await awaitOutput(resource.metadata);
  // Our field manager appears with an object's first update, whose dry run still has the fields that the update removes.
  const isFirstUpdate = known && hasOurManager(value as LiveApp["metadata"]) && !hasOurManager(live.metadata);
  const removed = isFirstUpdate ? keptByDryRun(live.metadata, planned).filter(([top]) => top === "spec") : [];
  if (removed.some(([, field]) => field === "template")) return { changesSpec: true, changesTemplate: true };

  const keepsGeneration = known && Number(at(value, "generation")) <= Number(live.metadata.generation);
  if (keepsGeneration) return { changesSpec: removed.length > 0, changesTemplate: false };
  const spec = await awaitOutput((resource as unknown as { spec: pulumi.Output<unknown> }).spec);
  return {
    changesSpec: true,
    changesTemplate: !(spec.known && sameData(at(spec.value, "template"), live.spec?.template)),
  };
}

// Tells in a preview whether the write to an object that exists changes its spec, and its template.
import { at, sameData } from "../../../core/data";
import { hasOurManager, keptByDryRun } from "../../../core/managed-fields";
import type { KubernetesResource } from "../../../engine/register";
import { awaitOutput } from "../../../pulumi/await-output";
import { outputNamed } from "../../../pulumi/resources";
import type { AppObject } from "../../shared/app";
import type { PreviewedChange } from "../../shared/kind";
import type { LiveApp } from "../../shared/readiness";

/** It goes by the resource's outputs. Those are the stored ones where nothing changes, and else come from the provider's dry run. */
export async function previewedChange(
  resource: KubernetesResource,
  planned: AppObject,
  live: LiveApp,
): Promise<Pick<PreviewedChange, "changesSpec" | "changesTemplate">> {
  const { known, value } = await awaitOutput(resource.metadata);
  const metadata = known ? (value as LiveApp["metadata"]) : undefined;
  // Our field manager appears with an object's first update. The dry run of that update still has the fields that it removes.
  const isFirstUpdate = metadata && hasOurManager(metadata) && !hasOurManager(live.metadata);
  const removed = isFirstUpdate ? keptByDryRun(live.metadata, planned).filter(([top]) => top === "spec") : [];
  if (removed.some(([, field]) => field === "template")) return { changesSpec: true, changesTemplate: true };

  const keepsGeneration = Number(metadata?.generation) <= Number(live.metadata.generation);
  if (keepsGeneration) return { changesSpec: removed.length > 0, changesTemplate: false };
  const spec = await awaitOutput(outputNamed(resource, "spec"));
  const keepsTemplate = spec.known && sameData(at(spec.value, "template"), live.spec?.template);
  return { changesSpec: true, changesTemplate: !keepsTemplate };
}

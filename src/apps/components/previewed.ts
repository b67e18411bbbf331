// What a preview tells of the write to an object that exists.
import type * as pulumi from "@pulumi/pulumi";
import { at, sameData } from "../../core/data";
import type { KubernetesResource } from "../../engine/register";
import { settle } from "../../engine/sdk";
import type { PreviewedChange } from "../kind";
import type { LiveApp } from "../readiness";

/** The resource's outputs are the stored ones where nothing changes, and otherwise come from the provider's dry run. */
export async function previewedChange(
  resource: KubernetesResource,
  live: LiveApp,
): Promise<Pick<PreviewedChange, "changesSpec" | "changesTemplate">> {
  const { known, value } = await settle(resource.metadata);
  const changesSpec = !(known && Number(at(value, "generation")) <= Number(live.metadata.generation));
  if (!changesSpec) return { changesSpec, changesTemplate: false };
  const spec = await settle((resource as unknown as { spec: pulumi.Output<unknown> }).spec);
  return { changesSpec, changesTemplate: !(spec.known && sameData(at(spec.value, "template"), live.spec?.template)) };
}

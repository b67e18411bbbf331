// Registers the patches that make an edit take effect: steps, temporary objects and repairs.
import { createHash } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { describeObject, type Labels, type ObjectRef } from "../../../core/objects";
import { ANNOTATIONS, REPAIR_MANAGER } from "../../../core/ownership";
import { FORCED, FOREIGN_OBJECT, NO_WAIT, type Parent, registerPatch } from "../../../engine/register";
import { unknownOutput } from "../../../pulumi/inputs";
import { urnOf } from "../../../pulumi/resources";
import type { PatchFields } from "../../shared/derived";

const AS_REPAIR: Labels = { ...FORCED, ...NO_WAIT, "pulumi.com/patchFieldManager": REPAIR_MANAGER };

export const RETAINED_PATCH: pulumi.CustomResourceOptions = {
  ...FOREIGN_OBJECT,
  additionalSecretOutputs: ["metadata", "spec", "status"],
  // Deleting a patch would take its fields out of the object.
  retainOnDelete: true,
  // A refresh puts the field manager that wrote the object last into a patch's state. To update that patch, the provider would
  // remove all fields of that other manager, which may be the whole object. A replacement removes none.
  replaceOnChanges: ['metadata.annotations["pulumi.com/patchFieldManager"]'],
};

/**
 * Writes a patch, and resolves once it is written. The annotations in `fields` may choose another field manager.
 * Each patch leaves its time in the step annotation, except one that ends a step. `endedStep` is the time of that step.
 */
export type Patcher = (ref: ObjectRef, fields: PatchFields, endedStep?: string) => Promise<void>;

/** One patcher serves all patches of an application's object, as it numbers them. */
export function patcherFor(parent: Parent): Patcher {
  const counts = new Map<string, number>();
  return async (ref, { metadata, spec }, endedStep) => {
    const id = createHash("sha256")
      .update(describeObject(ref) + (endedStep ?? ""))
      .digest("hex")
      .slice(0, 8);
    const count = (counts.get(id) ?? 0) + 1;
    counts.set(id, count);
    // The time makes Pulumi write a patch again that it has in its state from the last update. A preview does not know the
    // time, so the provider makes no dry run, which would lack the patches before this one.
    const time = pulumi.runtime.isDryRun() ? unknownOutput() : new Date().toISOString();
    const annotations = { ...AS_REPAIR, ...metadata?.annotations, ...(!endedStep && { [ANNOTATIONS.step]: time }) };
    const { apiVersion, kind, name, namespace } = ref;
    const resource = registerPatch(parent, {
      child: { role: "repair", subject: `${id}-${count}` },
      // A spec may have values from the cluster, of which we cannot tell whether they were secrets.
      patch: {
        apiVersion,
        kind,
        metadata: { ...metadata, name, namespace, annotations },
        ...(spec && { spec: pulumi.secret(spec) }),
      },
      options: RETAINED_PATCH,
    });
    await urnOf(resource);
  };
}

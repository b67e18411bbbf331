// Writes the patches that make Knative act on a change that it has overlooked.
import type * as pulumi from "@pulumi/pulumi";
import { FORCED, FOREIGN_OBJECT, NO_WAIT, type Parent, registerPatch } from "../../../engine/register";
import { urnOf } from "../../../pulumi/resources";
import type { Repair } from "../../shared/kind";

/** Gives a function that each poll may call with the repairs that are due. It registers each of them only once. */
export function repairer(parent: Parent, after: pulumi.Resource): (repairs: Repair[]) => Promise<void> {
  const repaired = new Set<string>();
  const register = ({ apiVersion, kind, name, namespace, uid, spec }: Repair): pulumi.Resource => {
    repaired.add(uid);
    return registerPatch(parent, {
      child: { role: "repair", subject: uid.slice(0, 8) },
      patch: { apiVersion, kind, metadata: { name, namespace, annotations: { ...FORCED, ...NO_WAIT } }, spec },
      dependsOn: [after],
      // The patch is retained, as Knative itself deletes the object that was patched.
      options: { ...FOREIGN_OBJECT, additionalSecretOutputs: ["metadata", "spec", "status"], retainOnDelete: true },
    });
  };
  return async (repairs) => {
    const patches = repairs.filter(({ uid }) => !repaired.has(uid)).map(register);
    await Promise.all(patches.map(urnOf));
  };
}

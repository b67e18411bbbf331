// Writes the patches that make Knative act on a change that it has overlooked.
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { FORCED, FOREIGN_OBJECT, NO_WAIT } from "../../../engine/register";
import { urnOf } from "../../../pulumi/resources";
import type { Repair } from "../../shared/kind";
import type { AppUpdate } from "..";

/** Registers each repair once. It is retained, as Knative deletes what it has patched. */
export function repairer(update: AppUpdate, after: pulumi.Resource): (repairs: Repair[]) => Promise<void> {
  const done = new Set<string>();
  return async (repairs) => {
    const patches = repairs
      .filter(({ uid }) => !done.has(uid))
      .map(({ apiVersion, kind, name, namespace, uid, spec }) => {
        done.add(uid);
        const args = { apiVersion, kind, metadata: { name, namespace, annotations: { ...FORCED, ...NO_WAIT } }, spec };
        const secret = { additionalSecretOutputs: ["metadata", "spec", "status"] };
        const options = { ...update.options([after]), ...FOREIGN_OBJECT, ...secret, retainOnDelete: true };
        return new k8s.apiextensions.CustomResourcePatch(`${update.name}-renew-${uid.slice(0, 8)}`, args, options);
      });
    await Promise.all(patches.map(urnOf));
  };
}

// The settings for which the Operator's spec has no field, such as `priorityClassName`. A preview shows them as a patch of each
// object, or as a manifest.
import { type Data, jsonObject } from "../../core/data";
import type { HorizontalPodAutoscaler } from "../../kube/types";
import type { Difference } from "../../stack/model/differences";
import { MANIFEST_KEY, manifestObjectName, manifestPath } from "../../stack/model/manifests";
import { type Child, nameOf, type StackChanges } from "./children";
import { at } from "./preview";
import { differencesOf, inWorkload, type Setting } from "./settings";

/** The workloads whose pods a patch changes. */
export function patchedWorkloads(patches: Child[]): string[] {
  return patches.filter((patch) => patch.kind !== "ServicePatch" && changesOf(patch).length > 0).map(nameOf);
}

export function fieldDifferences(patches: Child[]): Setting[] {
  return patches.flatMap((patch) => changesOf(patch).map((difference) => inWorkload(nameOf(patch), difference)));
}

/**
 * `maxReplicas` is in a manifest that is mounted into the Operator's pod. The custom resource names that file by the
 * hash of its text.
 */
export function maxReplicasDifferences({ children }: StackChanges, resource: Child): Difference[] {
  const maximums = (side: "before" | "after"): Data => {
    const named = JSON.stringify(at(resource[side], "spec", "additionalManifests") ?? "");
    const texts = children
      .filter((child) => child.role === "manifest" && isAutoscalers(nameOf(child), named))
      .map((child) => String(at(child[side], "data", MANIFEST_KEY) ?? ""));
    const autoscalers: Partial<HorizontalPodAutoscaler>[] = texts.flatMap((text) => text.split("---").map(jsonObject));
    const specs = autoscalers.flatMap(({ spec }) => spec ?? []);
    return Object.fromEntries(
      specs.map(({ scaleTargetRef, maxReplicas }) => [String(scaleTargetRef?.name), { maxReplicas }]),
    );
  };
  return differencesOf(maximums("before"), maximums("after"));
}

function isAutoscalers(configMap: string, named: string): boolean {
  const id = configMap.replace(manifestObjectName(""), "");
  return id.startsWith("autoscalers-") && named.includes(manifestPath(id));
}

function changesOf({ before, after }: Child): Difference[] {
  return differencesOf(before.spec, after.spec).map((found) => ({
    ...found,
    path: found.path.replace(/^template\.spec\./, ""),
  }));
}

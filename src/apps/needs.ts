// The objects that an application of any kind uses: its namespace, and those of its destinations.
import type { Need } from "../core/claims";
import { at, isData } from "../core/data";
import { isSameObject, NAMESPACE, type ObjectRef } from "../core/objects";
import { hasUnknown } from "../core/unknown";
import type { AppPlan } from "./kind";
import type { LiveApp } from "./readiness";

/** What the running object uses already is not required: the gate tells how that object is. */
export function commonNeeds({ objects: [own], destinations }: AppPlan, live: LiveApp | undefined): Need[] {
  const { namespace = "" } = own.metadata;
  const used = referencesIn(live?.spec, namespace);
  const ofDestinations = referencesIn(own.spec, namespace).map((ref) => {
    const given = destinations.find(([, value]) =>
      referencesIn(value, namespace).some((each) => isSameObject(each, ref)),
    );
    return { ref, path: given?.[0] ?? "spec", required: !used.some((each) => isSameObject(each, ref)) };
  });
  const ifAbsent = "Correct the name, or create that namespace. If the program makes it, add that to dependsOn.";
  return [{ ref: { ...NAMESPACE, name: namespace }, path: "namespace", required: !live, ifAbsent }, ...ofDestinations];
}

/** It goes by the rendered spec, so that a destination in the raw one counts too. */
function referencesIn(value: unknown, namespace: string): ObjectRef[] {
  if (typeof value !== "object" || value === null) return [];
  const ref = at(value, "ref");
  if (!isData(ref)) return Object.values(value).flatMap((inner) => referencesIn(inner, namespace));
  const { apiVersion, kind, name } = ref;
  const isWhole = [apiVersion, kind, name].every((text) => typeof text === "string") && !hasUnknown(ref);
  return isWhole ? [{ apiVersion, kind, name, namespace: ref.namespace || namespace } as ObjectRef] : [];
}

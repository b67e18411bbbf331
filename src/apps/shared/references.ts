// The objects that an application of any kind uses: its namespace, and those that its spec refers to.
import type { Dependency } from "../../core/owned-objects";
import { isData } from "../../core/data";
import { groupOf, isSameObject, NAMESPACE, type ObjectRef, refOf } from "../../core/objects";
import { pathTo } from "../../core/text";
import { hasUnknown } from "../../core/unknown";
import type { AppPlan } from "./kind";
import type { LiveApp } from "./readiness";

/** The fields that are a reference themselves. Elsewhere one stands under `ref`. */
const REFERENCES = ["ref", "channel", "subject", "config", "brokerRef"];

/** What the running object uses already is not required: the gate tells how that object is. */
export function commonDependencies({ objects, argAt }: AppPlan, live: LiveApp | undefined): Dependency[] {
  const [own] = objects;
  const { namespace = "" } = own.metadata;
  const used = referencesIn(live?.spec, "spec", namespace);
  const dependencies = referencesIn(own.spec, "spec", namespace)
    .filter(({ ref }) => !objects.some((object) => isSameObject(refOf(object), ref)))
    .map(({ ref, path }) => ({
      ref,
      path: argAt(path).replace(/\.ref$/, ""),
      required: !used.some((each) => isSameObject(each.ref, ref)),
      // A Service whose newest revision has failed is not Ready, while the revision before goes on serving.
      usableWhen: groupOf(ref) === "serving.knative.dev" && ref.kind === "Service" ? "RoutesReady" : undefined,
    }));
  const ifAbsent = "Correct the name, or create that namespace. If the program makes it, add that to dependsOn.";
  return [{ ref: { ...NAMESPACE, name: namespace }, path: "namespace", required: !live, ifAbsent }, ...dependencies];
}

/** It goes by the rendered spec, so that a destination in the raw one counts too. */
export function referencesIn(value: unknown, path: string, namespace: string): Pick<Dependency, "ref" | "path">[] {
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(isData(value) ? value : {});
  return entries.flatMap(([key, inner]) => {
    if (!REFERENCES.includes(String(key)) || !isData(inner)) return referencesIn(inner, pathTo(path, key), namespace);
    const { apiVersion, kind, name } = inner;
    const isWhole = [apiVersion, kind, name].every((text) => typeof text === "string") && !hasUnknown(inner);
    const ref = { apiVersion, kind, name, namespace: inner.namespace || namespace } as ObjectRef;
    return isWhole ? { ref, path: pathTo(path, key) } : [];
  });
}

// The objects that an application of any kind uses: its namespace, and those that its spec refers to.
import { isData } from "../../core/data";
import { groupOf, isSameObject, NAMESPACE, refOf } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import { pathTo } from "../../core/text";
import { hasUnknown } from "../../core/unknown";
import type { RenderedApp } from "./app";

/** The keys under which a spec has a reference. Most stand under `ref`, as in `subscriber.ref`, and a Subscription's under `channel`. */
const REFERENCE_KEYS = ["ref", "channel", "subject", "config", "brokerRef"];

/**
 * A referenced object is required only if this update begins to use it. If the running application uses the object already,
 * the readiness wait tells whether the application still works.
 */
export function commonDependencies({ main, companions, origins }: RenderedApp): Dependency[] {
  const { namespace = "" } = main.metadata;
  const ownObjects = [main, ...companions].map(refOf);
  const usedAlready = referencesIn(main.live?.spec, "spec", namespace);
  const referenced = referencesIn(main.spec, "spec", namespace)
    .filter(({ ref }) => !ownObjects.some((each) => isSameObject(each, ref)))
    .map(({ ref, path }) => ({
      ref,
      path: origins.argAt(path).replace(/\.ref$/, ""),
      required: !usedAlready.some((each) => isSameObject(each.ref, ref)),
      // A Service whose newest revision has failed is not Ready, although its previous revision goes on serving.
      usableWhen: groupOf(ref) === "serving.knative.dev" && ref.kind === "Service" ? "RoutesReady" : undefined,
    }));
  const ifAbsent = "Correct the name, or create that namespace. If the program makes it, add that to dependsOn.";
  return [{ ref: { ...NAMESPACE, name: namespace }, path: "namespace", required: !main.live, ifAbsent }, ...referenced];
}

/**
 * The references at any depth of a spec, without those that are incomplete or not known yet. It searches the rendered spec,
 * so that a destination from the raw `spec` counts too. `namespace` is for a reference that names none.
 */
export function referencesIn(value: unknown, path: string, namespace: string): Pick<Dependency, "ref" | "path">[] {
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(isData(value) ? value : {});
  return entries.flatMap(([key, inner]) => {
    if (typeof inner !== "object") return [];
    if (!REFERENCE_KEYS.includes(String(key)) || !isData(inner))
      return referencesIn(inner, pathTo(path, key), namespace);
    const { apiVersion, kind, name } = inner;
    const isComplete = typeof apiVersion === "string" && typeof kind === "string" && typeof name === "string";
    if (!isComplete || hasUnknown(inner)) return [];
    return {
      ref: { apiVersion, kind, name, namespace: String(inner.namespace || namespace) },
      path: pathTo(path, key),
    };
  });
}

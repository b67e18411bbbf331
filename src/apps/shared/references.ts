// The objects that an application of any kind uses: its namespace, and those that its spec refers to.
import { isData } from "../../core/data";
import { groupOf, isSameObject, NAMESPACE, refOf } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import { pathTo } from "../../core/text";
import { hasUnknown } from "../../core/unknown";
import type { RenderedApp } from "./app";

/** The fields that are a reference themselves. Anywhere else, a reference stands under the key `ref`. */
const REFERENCES = ["ref", "channel", "subject", "config", "brokerRef"];

/** An object that the running application already uses is not required: the readiness wait tells how the application is. */
export function commonDependencies({ main, companions, argAt }: RenderedApp): Dependency[] {
  const { namespace = "" } = main.metadata;
  const own = [main, ...companions].map(refOf);
  const usedAlready = referencesIn(main.live?.spec, "spec", namespace);
  const referenced = referencesIn(main.spec, "spec", namespace)
    .filter(({ ref }) => !own.some((each) => isSameObject(each, ref)))
    .map(({ ref, path }) => ({
      ref,
      path: argAt(path).replace(/\.ref$/, ""),
      required: !usedAlready.some((each) => isSameObject(each.ref, ref)),
      // A Service whose newest revision has failed is not Ready, while the revision before goes on serving.
      usableWhen: groupOf(ref) === "serving.knative.dev" && ref.kind === "Service" ? "RoutesReady" : undefined,
    }));
  const ifAbsent = "Correct the name, or create that namespace. If the program makes it, add that to dependsOn.";
  return [{ ref: { ...NAMESPACE, name: namespace }, path: "namespace", required: !main.live, ifAbsent }, ...referenced];
}

/** The references in a rendered spec, so that a destination from the raw `spec` counts too. Each must be known in full. */
export function referencesIn(value: unknown, path: string, namespace: string): Pick<Dependency, "ref" | "path">[] {
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(isData(value) ? value : {});
  return entries.flatMap(([key, inner]) => {
    if (typeof inner !== "object") return [];
    if (!REFERENCES.includes(String(key)) || !isData(inner)) return referencesIn(inner, pathTo(path, key), namespace);
    const { apiVersion, kind, name } = inner;
    const isWhole = typeof apiVersion === "string" && typeof kind === "string" && typeof name === "string";
    if (!isWhole || hasUnknown(inner)) return [];
    return {
      ref: { apiVersion, kind, name, namespace: String(inner.namespace || namespace) },
      path: pathTo(path, key),
    };
  });
}

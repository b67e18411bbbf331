// The objects that an application of any kind uses: its namespace, and those that its spec refers to.
import { at, entriesOf, isData } from "../../core/data";
import { describeObject, groupOf, isSameObject, NAMESPACE, type ObjectRef, refOf } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import { problem, type Problem } from "../../core/problems";
import { pathTo } from "../../core/text";
import { hasUnknown, isUnknown } from "../../core/unknown";
import type { RenderedApp } from "./app";

/** The keys under which a spec has a reference. Most stand under `ref`, as in `subscriber.ref`, and a Subscription's under `channel`. */
const REFERENCE_KEYS = ["ref", "channel", "subject", "config", "brokerRef"];

export function commonDependencies(app: RenderedApp): Dependency[] {
  const { metadata, spec, live } = app.main;
  const ref = { ...NAMESPACE, name: metadata.namespace ?? "" };
  const ifAbsent = "Correct the name, or create that namespace. If the program makes it, add that to dependsOn.";
  return [{ ref, path: "namespace", required: !live, ifAbsent }, ...dependenciesOfReferences(app, spec, live?.spec)];
}

/**
 * A referenced object is required only if this update begins to use it. If the running application uses the object already,
 * the readiness wait tells whether the application still works.
 */
export function dependenciesOfReferences(
  { main, companions, origins }: RenderedApp,
  spec: unknown,
  runningSpec: unknown,
): Dependency[] {
  const { namespace = "" } = main.metadata;
  const ownObjects = [main, ...companions].map(refOf);
  const argAt = (path: string): string => origins.argAt(path).replace(/\.ref$/, "");
  const usedAlready = referencesIn(runningSpec, "spec", namespace);
  return referencesIn(spec, "spec", namespace)
    .filter(({ ref }) => !ownObjects.some((each) => isSameObject(each, ref)))
    .map(({ ref, path, port }) => ({
      ref,
      path: argAt(path),
      required: !usedAlready.some((each) => isSameObject(each.ref, ref)),
      // A Service whose newest revision has failed is not Ready, although its previous revision goes on serving.
      usableWhen: groupOf(ref) === "serving.knative.dev" && ref.kind === "Service" ? "RoutesReady" : undefined,
      flawIn: port ? (spec: unknown) => checkPort(spec, port, ref, argAt(path)) : undefined,
    }));
}

/** A headless Service and an ExternalName lead straight to a host, so their `ports` do not count. */
function checkPort(spec: unknown, port: number, service: ObjectRef, path: string): Problem | undefined {
  if (!isData(spec) || spec.type === "ExternalName" || spec.clusterIP === "None") return undefined;
  const ports = entriesOf(spec.ports).flatMap(({ port: each, protocol }) =>
    (protocol ?? "TCP") === "TCP" ? [each] : [],
  );
  if (ports.includes(port)) return undefined;
  const cause = `Eventing sends to port ${port} of the Kubernetes ${describeObject(service)}, which has no such port`;
  const url = `${port === 443 ? "https" : "http"}://${service.name}.${service.namespace}.svc:${ports[0] ?? "<port>"}`;
  const fix = `Give that Service the port ${port}, or send to the URL ${url}.`;
  return problem("undeliverable", { path, cause, fix, subject: service.name });
}

/** For a destination that is a Kubernetes Service, the port that Eventing sends to. A `uri` such as `//host:8080` overrides that. */
function portOf(destination: unknown): number | undefined {
  const isService = at(destination, "ref", "apiVersion") === "v1" && at(destination, "ref", "kind") === "Service";
  const uri = String(at(destination, "uri") ?? "");
  if (!isService || isUnknown(uri) || uri.startsWith("//")) return undefined;
  return at(destination, "CACerts") ? 443 : 80;
}

interface FoundReference extends Pick<Dependency, "ref" | "path"> {
  port?: number;
}

/**
 * The references at any depth of a spec, without those that are incomplete or not known yet. It searches the rendered spec,
 * so that a destination from the raw `spec` counts too. `namespace` is for a reference that names none.
 */
export function referencesIn(value: unknown, path: string, namespace: string): FoundReference[] {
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
      ...(key === "ref" && portOf(value) && { port: portOf(value) }),
    };
  });
}

// Looks up the address of a Service's `sink`, and puts it into the template.
import { at } from "../../core/data";
import { describeObject, type ObjectRef, refOf } from "../../core/objects";
import { ANNOTATIONS } from "../../core/ownership";
import { poll } from "../../core/poll";
import { problem, type Problem, type Problems } from "../../core/problems";
import { hasUnknown, isUnknown, UNKNOWN } from "../../core/unknown";
import { apiPath, type ClusterClient } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import { hasCondition } from "../../kube/objects";
import type { KubeObject } from "../../kube/types";
import { isSubject, variableOf } from "../pod/binding";
import { neverReady } from "../shared/field-checks";
import type { AppStatus } from "../shared/readiness";
import type { SinkBindingSpec } from "../shared/specs";
import { type Sink, USE_BINDING, withVariables } from "./sink";
import type { Service, ServiceOnCluster } from "./types";

interface Address {
  url?: string;
  CACerts?: string;
  /** Set where the object asks its senders for an OIDC token. */
  audience?: string;
}

type SinkObject = KubeObject<unknown, AppStatus & { address?: Address }>;

export interface SeenSink {
  /** Undefined where the object does not exist, or the sink is none whose status has an address. */
  object?: SinkObject | typeof FORBIDDEN;
  /** The names of the SinkBindings that have the Service as a subject. */
  bindings: string[];
}

/** How long `up` waits for a sink that does not exist, or that says it has failed. */
const PATIENCE_MS = 30_000;

/** Undefined for a URL, and for a reference that is incomplete or not known yet. */
export function refOfSink(
  ref: Partial<ObjectRef> | undefined,
  ownNamespace: string | undefined,
): ObjectRef | undefined {
  const { apiVersion, kind, name, namespace = ownNamespace } = ref ?? {};
  return apiVersion && kind && name && !hasUnknown([ref, namespace])
    ? { apiVersion, kind, name, namespace }
    : undefined;
}

function isKubernetesService({ apiVersion, kind }: ObjectRef): boolean {
  return apiVersion === "v1" && kind === "Service";
}

export async function readSink(app: ServiceOnCluster, client: ClusterClient): Promise<SeenSink | undefined> {
  const { main: service, settings } = app;
  if (!settings.sink) return undefined;
  const ref = refOfSink(settings.sink.ref, service.metadata.namespace);
  const [object, bindings] = await Promise.all([
    ref && !isKubernetesService(ref) ? readAddressed(app, client, ref) : undefined,
    client
      .list<KubeObject<SinkBindingSpec>>(apiPath("sources.knative.dev/v1", "sinkbindings", service.metadata.namespace))
      .catch(client.unlessForbidden("whether a SinkBinding overwrites a Service's sink")),
  ]);
  const binds = ({ spec }: KubeObject<SinkBindingSpec>): boolean =>
    [service.metadata, service.live?.metadata].some((each) => each && isSubject(spec?.subject ?? {}, service, each));
  return {
    object,
    bindings: (bindings === FORBIDDEN ? [] : bindings).filter(binds).map(({ metadata }) => metadata.name),
  };
}

/** A component has its address by now. Another object that the same `up` makes may still be waiting for one. */
function readAddressed(app: ServiceOnCluster, client: ClusterClient, ref: ObjectRef): Promise<SeenSink["object"]> {
  const started = Date.now();
  const isSettled = (found: SeenSink["object"]): boolean => {
    if (found === FORBIDDEN || found?.status?.address?.url) return true;
    const isAtWork = found?.status?.conditions?.some(({ type, status }) => type === "Ready" && status === "Unknown");
    return !isAtWork && Date.now() - started > PATIENCE_MS;
  };
  const read = (): Promise<SeenSink["object"]> =>
    client.find<SinkObject>(ref).catch(client.unlessForbidden("the address of a Service's sink"));
  return poll(read, { until: isSettled, timeoutMs: app.writesNothing ? 0 : app.timeoutSeconds * 1_000 });
}

/** `seen` is undefined where the cluster is not read. */
export function withSinkAddress(
  app: ServiceOnCluster,
  seen: SeenSink | undefined,
): { main: Service; problems: Problem[] } {
  const { main: service, settings } = app;
  const { sink } = settings;
  const problems = [...checkUnbound(service, seen?.bindings ?? [])];
  if (!sink?.ref) return { main: service, problems };

  const ref = refOfSink(sink.ref, service.metadata.namespace);
  const address = ref ? addressOf(app, sink, ref, seen) : { url: UNKNOWN };
  if (ref) problems.push(...checkAddress(app, ref, address, seen));
  const { url = app.writesNothing ? UNKNOWN : undefined, CACerts } = address;
  const variables = { K_SINK: url && under(url, sink.uri), K_CA_CERTS: sink.caCerts ?? CACerts };
  // An empty K_CA_CERTS is left out, so that `env` may set it.
  const given = variables.K_CA_CERTS ? variables : { K_SINK: variables.K_SINK };
  return { main: { ...service, spec: withVariables(service.spec, given) }, problems };
}

function addressOf({ main, facts }: ServiceOnCluster, sink: Sink, ref: ObjectRef, seen: SeenSink | undefined): Address {
  const host = `${ref.name}.${ref.namespace}.svc`;
  // The pod's resolver adds the cluster's domain, which we do not know.
  if (isKubernetesService(ref)) return { url: `${sink.caCerts ? "https" : "http"}://${host}` };
  if (seen && seen.object !== FORBIDDEN) return seen.object?.status?.address ?? {};
  if (facts.sinkUrl) return { url: facts.sinkUrl };
  if (facts.isMocked) return { url: `http://${host}.cluster.local` };
  // Only `import` has a running Service and no cluster.
  const noted = ({ spec }: { spec?: unknown }): unknown =>
    at(spec, "template", "metadata", "annotations", ANNOTATIONS.sink);
  const isRunning = !seen && main.live && noted(main.live) === noted(main);
  return { url: isRunning ? variableOf(main.live?.spec?.template, "K_SINK")?.value : undefined };
}

/** As Eventing joins the two: `uri` is a reference relative to the address. */
function under(address: string, uri: string | undefined): string {
  if (isUnknown(address) || isUnknown(uri)) return UNKNOWN;
  return uri && URL.canParse(uri, address) ? new URL(uri, address).href : address;
}

function* checkAddress(
  app: ServiceOnCluster,
  ref: ObjectRef,
  { url, audience }: Address,
  seen: SeenSink | undefined,
): Problems {
  const what = describeObject(ref);
  if (audience)
    yield neverReady(
      "sink",
      `${what} asks its senders for an OIDC token, which only a SinkBinding gives a pod`,
      USE_BINDING,
    );
  if (url) return;
  const refusal = (cause: string, fix: string): Problem =>
    problem("prerequisite", { path: "sink", cause, fix, subject: ref.name });
  const object = seen?.object;
  if (object === FORBIDDEN || (!seen && !app.writesNothing))
    yield refusal(
      `${what} cannot be read, so its address is not known`,
      `Give its URL. Or ${USE_BINDING.replace("Use", "use")}`,
    );
  else if (object && (!app.writesNothing || hasCondition(object.status, "Ready")))
    yield refusal(`${what} has no address`, "Give an object that takes events, and check that it is ready.");
  else if (!app.writesNothing) {
    const fix = `Check its name and its namespace. If the program makes it, give its resource as the sink. If it can be made only after this Service, ${USE_BINDING.replace("Use", "use")}`;
    yield refusal(`${what} does not exist`, fix);
  }
}

/** Even a SinkBinding that this update deletes does harm: Pulumi deletes it last, and Eventing then removes `K_SINK`. */
function* checkUnbound(service: Service, bindings: string[]): Problems {
  for (const name of bindings) {
    const cause = `the SinkBinding ${name} overwrites K_SINK in ${describeObject(refOf(service))}, and removes the variable when the binding goes`;
    const fix = [
      "Keep one of the two. To change from the SinkBinding to sink with no request served without K_SINK, take two updates:",
      "1. Remove the SinkBinding, and name the revision that serves in traffic.",
      "2. Add sink, and remove traffic.",
    ];
    yield problem("two-sinks", { path: "sink", cause, fix: fix.join("\n"), subject: name });
  }
}

// The destinations that take no events any more. Eventing resolves a reference once, and never looks at a URL.
import { BROKER } from "../../apps/eventing/broker";
import { SHARED_INGRESSES } from "../../apps/eventing/data-planes";
import { ownSinkOf, variableOf } from "../../apps/pod/binding";
import { refOfSink } from "../../apps/serving/sink-address";
import type { LiveService, Revision } from "../../apps/serving/types";
import { destinationUrlsIn } from "../../apps/shared/addresses";
import { isDerived, type ListedApp } from "../../apps/shared/listing";
import { referencesIn } from "../../apps/shared/references";
import { at } from "../../core/data";
import { idOf, type ObjectRef } from "../../core/objects";
import { FORBIDDEN } from "../../kube/errors";
import type { EndpointSlice, Service } from "../../kube/types";
import { SECRET, touchesSecret } from "../flow/secrets";
import type { Inventory } from "./inventory";

export interface Destination {
  /** Such as `delivery.deadLetterSink`. */
  field: string;
  ref: ObjectRef;
  /** For a Kubernetes Service: the port that events are sent to. */
  port?: number;
  isSecret?: boolean;
}

const SERVICE_HOST = /^([^.]+)\.([^.]+)\.svc(?:\.(.+?))?\.?$/;

/** The domains under which this cluster has its Services, as the addresses of its applications tell. */
export function clusterDomainsOf(applications: ListedApp[]): Set<string> {
  const domains = applications.flatMap(({ status }) => {
    const url = status?.address?.url ?? "";
    return (URL.canParse(url) && SERVICE_HOST.exec(new URL(url).hostname)?.[3]) || [];
  });
  return new Set(["cluster.local", ...domains]);
}

/** The objects that an application of Eventing takes events from or sends them to, and the target of a DomainMapping. */
export function destinationsOf(live: ListedApp, domains: Set<string>): Destination[] {
  const { kind, spec } = live;
  const namespace = String(live.metadata.namespace);
  // A policy may name a sender that is yet to come, and an EventType only describes.
  if (kind === "EventPolicy" || kind === "EventType") return [];
  const broker = kind === "Trigger" && !at(spec, "brokerRef") ? at(spec, "broker") : undefined;
  const ofBroker = { apiVersion: BROKER.apiVersion, kind: BROKER.kind, name: String(broker), namespace };
  const found = [
    ...(broker ? [{ path: "spec.broker", ref: ofBroker }] : []),
    // A Broker's usual config is part of the install, which whoever deploys applications may not read.
    ...referencesIn(spec, "spec", namespace).filter(
      ({ path, ref }) => path !== "spec.config" || ref.namespace === namespace,
    ),
    ...destinationUrlsIn(spec, "spec").flatMap(({ url, path }) =>
      behindUrl(url, domains).map((each) => ({ ...each, path })),
    ),
  ];
  return found.map(({ path, ...target }) => ({
    ...target,
    field: path.replace(/^spec\.|\.ref$/g, ""),
    isSecret: touchesSecret(live, path),
  }));
}

/** Where a revision of the Service `live` sends its events, by the arg `sink` or by a variable `K_SINK`. */
export function sinkOf(revision: Revision, live: LiveService, domains: Set<string>): Destination[] {
  const ref = refOfSink(ownSinkOf(revision), revision.metadata.namespace);
  const targets = ref ? [{ ref }] : behindUrl(variableOf(revision, "K_SINK")?.value ?? "", domains);
  const path = ref ? "spec.template.metadata.annotations" : "spec.template.spec.containers[0].env";
  return targets.map((target) => ({ ...target, field: "sink", isSecret: touchesSecret(live, path) }));
}

/** Empty unless the host has the form `<name>.<namespace>.svc`. A shorter one, such as `web.shop`, may be on the internet. */
function behindUrl(url: string, domains: Set<string>): Pick<Destination, "ref" | "port">[] {
  if (!URL.canParse(url)) return [];
  const { hostname, pathname, port, protocol } = new URL(url);
  const [, name, namespace, domain] = SERVICE_HOST.exec(hostname) ?? [];
  if (!name || (domain && !domains.has(domain))) return [];
  const shared = SHARED_INGRESSES.get(name);
  const [, inNamespace, named] = pathname.split("/");
  if (shared && inNamespace && named)
    return [{ ref: { apiVersion: shared.apiVersion, kind: shared.kind, namespace: inNamespace, name: named } }];
  const ref = { apiVersion: "v1", kind: "Service", name, namespace };
  return [{ ref, port: Number(port) || (protocol === "https:" ? 443 : 80) }];
}

/** For each that takes no events, a line such as `its reply leads to Broker shop/events, which does not exist`. */
export async function brokenDestinations(destinations: Destination[], inventory: Inventory): Promise<string[]> {
  const reads = destinations.map(async (destination) => {
    const { field, ref, isSecret } = destination;
    const fault = await faultOf(destination, inventory);
    const kind = isKubernetesService(ref) ? "Kubernetes Service" : ref.kind;
    return fault ? `its ${field} leads to ${isSecret ? SECRET : `${kind} ${idOf(ref)}`}, which ${fault}` : [];
  });
  return (await Promise.all(reads)).flat();
}

async function faultOf({ ref, port, isSecret }: Destination, inventory: Inventory): Promise<string | undefined> {
  const found = await inventory.find<Service>(ref);
  if (!found) return "does not exist";
  if (found === FORBIDDEN || !isKubernetesService(ref)) return undefined;
  const { type, clusterIP, ports = [] } = found.spec ?? {};
  // Knative makes such a Service for each of its own Services and channels, and those are judged by themselves.
  if (type === "ExternalName" || isDerived(found)) return undefined;
  if (port && clusterIP !== "None" && !ports.some((each) => each.port === port))
    return isSecret ? "lacks that port" : `has no port ${port}`;
  const sliceRef = { ...ref, apiVersion: "discovery.k8s.io/v1", kind: "EndpointSlice" };
  const slices = await inventory.labelled<EndpointSlice>("kubernetes.io/service-name", sliceRef);
  const isReady = ({ endpoints }: EndpointSlice): boolean =>
    (endpoints ?? []).some(({ conditions }) => conditions?.ready !== false);
  return slices === FORBIDDEN || slices.some(isReady) ? undefined : "has no ready endpoint";
}

function isKubernetesService({ apiVersion, kind }: ObjectRef): boolean {
  return apiVersion === "v1" && kind === "Service";
}

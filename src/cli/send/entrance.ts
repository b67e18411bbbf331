// Finds the Kubernetes Service through whose proxy an event reaches its target. The API server's proxy does not pass the
// header Host on, by which channels and Serving's ingress route. So each kind needs another way to say where the event goes.
import type { ListedApp } from "../../apps/shared/listing";
import { at, entriesOf } from "../../core/data";
import type { Labels, ObjectRef } from "../../core/objects";
import { apiPath, type ClusterClient } from "../../kube/client";
import { asForbidden, FORBIDDEN } from "../../kube/errors";
import type { KubeObject } from "../../kube/objects";
import { type Objects, serviceOfHost } from "./objects";

export interface Entrance {
  service: ObjectRef;
  isHttps?: boolean;
  port: number;
  path: string;
  headers?: Labels;
  /** The revision of a Knative Service that the event goes to. */
  revision?: string;
}

/** Why no event can be sent. */
export interface Obstacle {
  obstacle: "no-address" | "role" | "tls" | "authentication" | "proxy";
  cause: string;
  fix: string;
}

const NO_ADDRESS: Obstacle = {
  obstacle: "no-address",
  cause: "it has no address that takes events yet",
  fix: "Mend what is not ready, and send the event again.",
};

export async function entranceOf(objects: Objects, target: ListedApp): Promise<Entrance | Obstacle> {
  if (target.kind === "Service") return entranceOfService(objects, target);
  const address = String(target.status?.address?.url);
  if (!URL.canParse(address)) return NO_ADDRESS;
  // Eventing gives an address an audience only while `authentication-oidc` is on.
  if (at(target, "status", "address", "audience")) return needsToken(target);
  const url = new URL(address);
  const service = serviceOfHost(url.hostname);
  if (!service)
    return {
      obstacle: "proxy",
      cause: `its host ${url.host} is no Kubernetes Service`,
      fix: "Post the event there with curl.",
    };
  const isHttps = url.protocol === "https:";
  const entrance = { service, isHttps, port: Number(url.port || (isHttps ? 443 : 80)), path: url.pathname };
  return url.pathname === "/" ? behindAlias(objects.client, entrance) : entrance;
}

export function needsToken(target: ListedApp): Obstacle {
  const audience = String(at(target, "status", "address", "audience") ?? "<audience>");
  const policies = entriesOf(at(target, "status", "policies")).map(({ name }) => String(name));
  const allowed = policies.length > 0 ? `the EventPolicy ${policies.join(" or ")}` : "default-authorization-mode";
  return {
    obstacle: "authentication",
    cause: "Eventing's authentication-oidc is on, and the API server's proxy passes no token on",
    fix: `Post the event from a pod, as a ServiceAccount that ${allowed} allows, with the token of: kubectl create token <account> --audience ${audience}`,
  };
}

/** A channel's host is an alias of its dispatcher, which also takes the channel's namespace and name as a path. */
async function behindAlias(client: ClusterClient, entrance: Entrance): Promise<Entrance | Obstacle> {
  const { namespace } = entrance.service;
  const alias = await client.find<KubeObject>(entrance.service).catch(asForbidden);
  if (alias === FORBIDDEN) return mayNot("get services", namespace);
  if (!alias) return NO_ADDRESS;
  const service = serviceOfHost(String(at(alias, "spec", "externalName")));
  const channel = alias.metadata.ownerReferences?.[0]?.name;
  return service && channel ? { ...entrance, service, path: `/${namespace}/${channel}` } : entrance;
}

export function mayNot(right: string, namespace: string | undefined): Obstacle {
  return {
    obstacle: "role",
    cause: `you may not ${right} in the namespace ${namespace}`,
    fix: "Ask for a Role with that right there. With --dry-run, the right to read the applications is enough.",
  };
}

/**
 * A revision that runs is reached in its own namespace, where the role `edit` is enough. Only Serving's activator can
 * wake a revision that is scaled to zero.
 */
async function entranceOfService(objects: Objects, target: ListedApp): Promise<Entrance | Obstacle> {
  const namespace = String(target.metadata.namespace);
  const revision = drawRevision(target);
  if (!revision) return NO_ADDRESS;
  const { objects: all } = await objects.of(namespace);
  const live = all.find(({ kind, metadata }) => kind === "Revision" && metadata.name === revision);
  const labels = `serving.knative.dev/revision=${revision},networking.internal.knative.dev/serviceType=Private`;
  const own = at(live, "status", "actualReplicas")
    ? await firstService(objects.client, namespace, `labelSelector=${encodeURIComponent(labels)}`)
    : undefined;
  if (own) return { service: own, port: 80, path: "/", revision };

  const name = "activator-service";
  const activator = await firstService(objects.client, undefined, `fieldSelector=metadata.name%3D${name}`);
  return {
    service: activator ?? { apiVersion: "v1", kind: "Service", namespace: "knative-serving", name },
    port: 80,
    path: "/",
    headers: { "knative-serving-namespace": namespace, "knative-serving-revision": revision },
    revision,
  };
}

/** Each revision has the chance that its share of the traffic gives it, as at the ingress. */
function drawRevision(service: ListedApp): string | undefined {
  let left = 100 * Math.random();
  const drawn = entriesOf(at(service, "status", "traffic")).find(({ percent }) => (left -= Number(percent ?? 0)) < 0);
  return drawn && String(drawn.revisionName);
}

async function firstService(
  client: ClusterClient,
  namespace: string | undefined,
  query: string,
): Promise<ObjectRef | undefined> {
  const services = await client.list<KubeObject>(`${apiPath("v1", "services", namespace)}?${query}`).catch(asForbidden);
  const metadata = services === FORBIDDEN ? undefined : services[0]?.metadata;
  return metadata && { apiVersion: "v1", kind: "Service", namespace: metadata.namespace, name: metadata.name };
}

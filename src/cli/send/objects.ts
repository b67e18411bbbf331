// Reads the objects on an event's way, and asks `status` what is wrong with each.
import { isDerived, type ListedApp } from "../../apps/shared/listing";
import { type Data, isData } from "../../core/data";
import { groupOf, type ObjectRef } from "../../core/objects";
import type { ClusterClient } from "../../kube/client";
import { asForbidden, FORBIDDEN } from "../../kube/errors";
import type { ClusterOptions } from "../live";
import { readingOnce, type Survey, survey } from "../status/applications";

/** What a destination leads to. `other` is all that is no application, such as a URL outside the cluster. */
export type Found = ListedApp | "missing" | "forbidden" | "other";

/** The Kubernetes Service that a host such as `broker-ingress.knative-eventing.svc.cluster.local` names. */
export function serviceOfHost(host: string): ObjectRef | undefined {
  const [, name, namespace] = /^([a-z0-9-]+)\.([a-z0-9-]+)\.svc(\.|$)/.exec(host) ?? [];
  return name ? { apiVersion: "v1", kind: "Service", namespace, name } : undefined;
}

export class Objects {
  readonly client: ClusterClient;
  private readonly surveys = new Map<string, Promise<Survey>>();

  constructor(
    client: ClusterClient,
    private readonly cluster: ClusterOptions,
  ) {
    this.client = readingOnce(client);
  }

  of(namespace: string): Promise<Survey> {
    const found = this.surveys.get(namespace) ?? survey(this.client, { ...this.cluster, namespace });
    this.surveys.set(namespace, found);
    return found;
  }

  /** Why an object is not ready, in the words of `status`. */
  async problemsOf(live: ListedApp): Promise<string[]> {
    const { statusOf } = await this.of(String(live.metadata.namespace));
    return (await statusOf(live)).problems;
  }

  async find({ ref, uri }: Data, usualNamespace: string): Promise<Found> {
    if (!isData(ref)) return URL.canParse(String(uri)) ? this.findByUrl(new URL(String(uri))) : "other";
    const namespace = String(ref.namespace || usualNamespace);
    const group = String(ref.group || groupOf({ apiVersion: String(ref.apiVersion) }));
    const [kind, name] = [String(ref.kind), String(ref.name)];
    if (!group.endsWith(".knative.dev"))
      return ref.apiVersion ? this.findOther({ apiVersion: String(ref.apiVersion), kind, namespace, name }) : "other";
    const { objects, forbidden } = await this.of(namespace);
    const live = objects.find((each) => each.kind === kind && groupOf(each) === group && each.metadata.name === name);
    return live ?? (forbidden.includes(`${kind.toLowerCase()}s.${group}`) ? "forbidden" : "missing");
  }

  /** The address of a Broker or a sink has its namespace in the path, and that of any other kind in the host. */
  private async findByUrl(url: URL): Promise<Found> {
    const service = serviceOfHost(url.hostname);
    if (!service) return "other";
    const path = url.pathname.replace(/\/$/, "");
    const isAt = ({ status }: ListedApp): boolean => {
      const address = URL.canParse(String(status?.address?.url)) ? new URL(String(status?.address?.url)) : undefined;
      return (
        address?.host.split(".svc")[0] === url.host.split(".svc")[0] && ["/", path].includes(String(address?.pathname))
      );
    };
    for (const namespace of [service.namespace, /^\/([a-z0-9-]+)\/[^/]+$/.exec(path)?.[1]]) {
      const { objects = [] } = namespace ? await this.of(namespace) : {};
      // A Sequence has the address of its first channel, which it owns.
      const live = objects.find((each) => isAt(each) && !isDerived(each));
      if (live) return live;
    }
    return this.findOther(service);
  }

  private async findOther(ref: ObjectRef): Promise<Found> {
    const live = await this.client.find(ref, true).catch(asForbidden);
    return live === FORBIDDEN || live ? "other" : "missing";
  }
}

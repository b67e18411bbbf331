import { describeObject, type ObjectRef } from "../../core/objects";
import { apiPath, type ClusterClient } from "../../kube/client";
import type { KubeObject, Service } from "../../kube/types";

export interface Address {
  ip?: string;
  hostname?: string;
  /** Whether a load balancer is expected to assign an address, and has not yet done so. */
  awaited: boolean;
  exists: boolean;
}

type Gateway = KubeObject<unknown, { addresses?: { type?: string; value: string }[] }>;

type Endpoint = Pick<Address, "ip" | "hostname">;

/** The public address of a Service or a Gateway. */
export async function readAddress(client: ClusterClient, source: ObjectRef): Promise<Address> {
  const { apiVersion, kind, namespace, name } = source;
  if (kind === "Gateway") {
    const gateway = await client.get<Gateway>(apiPath(apiVersion, "gateways", namespace, name));
    const endpoints = (gateway?.status?.addresses ?? []).map(({ type, value }) =>
      type === "Hostname" ? { hostname: value } : { ip: value },
    );
    const exists = gateway !== undefined;
    return { ...firstOfEach(endpoints), awaited: exists && endpoints.length === 0, exists };
  }
  const service = await client.get<Service>(apiPath(apiVersion, "services", namespace, name));
  const endpoints = service?.status?.loadBalancer?.ingress ?? [];
  const awaited = service?.spec?.type === "LoadBalancer" && endpoints.length === 0;
  return { ...firstOfEach(endpoints), awaited, exists: service !== undefined };
}

function firstOfEach(endpoints: Endpoint[]): Endpoint {
  return { ip: endpoints.find(({ ip }) => ip)?.ip, hostname: endpoints.find(({ hostname }) => hostname)?.hostname };
}

/** The Gateways that are missing or have no address, each with a sentence that says so. */
export async function readGatewayFaults<Ref extends ObjectRef>(
  client: ClusterClient,
  gateways: Ref[],
): Promise<{ gateway: Ref; missing: boolean; fault: string }[]> {
  const reads = gateways.map(async (gateway) => {
    const { exists, awaited } = await readAddress(client, gateway);
    const fault = `${describeObject(gateway)} ${exists ? "has no address" : "is not on the cluster"}`;
    return exists && !awaited ? [] : [{ gateway, missing: !exists, fault }];
  });
  return (await Promise.all(reads)).flat();
}

import { describeObject, type ObjectRef } from "../../core/objects";
import { apiPath, type ClusterClient } from "../../kube/client";
import type { KubeObject } from "../../kube/objects";

export interface Address {
  ip?: string;
  hostname?: string;
  /** Whether a load balancer is expected to give it one, and has not yet. */
  awaited: boolean;
  exists: boolean;
}

type Exposed = KubeObject<
  { type?: string },
  { loadBalancer?: { ingress?: { ip?: string; hostname?: string }[] }; addresses?: { type?: string; value: string }[] }
>;

/** The public address of a Service or a Gateway. */
export async function readAddress(client: ClusterClient, source: ObjectRef): Promise<Address> {
  const { apiVersion, kind, namespace, name } = source;
  const object = await client.get<Exposed>(
    apiPath(apiVersion, kind === "Gateway" ? "gateways" : "services", namespace, name),
  );
  const { loadBalancer, addresses = [] } = object?.status ?? {};
  const all = [
    ...(loadBalancer?.ingress ?? []),
    ...addresses.map(({ type, value }): Pick<Address, "ip" | "hostname"> =>
      type === "Hostname" ? { hostname: value } : { ip: value },
    ),
  ];
  const balanced = object !== undefined && (kind === "Gateway" || object.spec?.type === "LoadBalancer");
  return {
    ip: all.find(({ ip }) => ip)?.ip,
    hostname: all.find(({ hostname }) => hostname)?.hostname,
    awaited: balanced && all.length === 0,
    exists: object !== undefined,
  };
}

/** What is wrong with each of some Gateways. Those that exist and have an address are left out. */
export async function readGatewayFaults<Gateway extends ObjectRef>(
  client: ClusterClient,
  gateways: Gateway[],
): Promise<{ gateway: Gateway; missing: boolean; fault: string }[]> {
  const reads = gateways.map(async (gateway) => {
    const { exists, awaited } = await readAddress(client, gateway);
    const fault = `${describeObject(gateway)} ${exists ? "has no address" : "is not on the cluster"}`;
    return exists && !awaited ? [] : [{ gateway, missing: !exists, fault }];
  });
  return (await Promise.all(reads)).flat();
}

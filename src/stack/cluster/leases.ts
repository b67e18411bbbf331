// Whether Serving's controller has taken over from its previous pod. A new pod reports ready well before it is elected leader.
import { apiPath, type ClusterClient } from "../../kube/client";
import type { Lease, Pod } from "../../kube/types";

/** Each reconciler of the controller has a lease of its own. Traffic needs the reconcilers of routes, revisions and endpoints. */
const CONTROLLER_LEASE = /^controller\./;

/** A lease that was renewed this long before the newest lease is left over from a time with another number of buckets. */
const ABANDONED_MS = 120_000;

/** The names of the controller's leases that no running pod holds. */
export async function readVacantLeases(client: ClusterClient, namespace: string): Promise<string[]> {
  const [leases, pods] = await Promise.all([
    client.list<Lease>(apiPath("coordination.k8s.io/v1", "leases", namespace)),
    client.list<Pod>(apiPath("v1", "pods", namespace)),
  ]);
  const renewed = ({ spec }: Lease): number => Date.parse(spec?.renewTime ?? "") || 0;
  const newest = Math.max(...leases.map(renewed));
  const terminating = pods.filter(({ metadata }) => metadata.deletionTimestamp).map(({ metadata }) => metadata.name);
  const isVacant = ({ spec: { holderIdentity = "" } = {} }: Lease): boolean =>
    holderIdentity === "" || terminating.some((name) => holderIdentity.startsWith(`${name}_`));
  return leases
    .filter(
      (lease) =>
        CONTROLLER_LEASE.test(lease.metadata.name) && newest - renewed(lease) < ABANDONED_MS && isVacant(lease),
    )
    .map(({ metadata }) => metadata.name);
}

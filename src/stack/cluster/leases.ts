// Whether Serving's controller has taken over from the pod before it. It reports ready well before that.
import { apiPath, type ClusterClient } from "../../kube/client";
import type { KubeObject } from "../../kube/objects";

type Lease = KubeObject<{ holderIdentity?: string; renewTime?: string }>;

/** Each reconciler is elected by itself. Traffic needs those of routes, of revisions and of their endpoints. */
const NEEDED = /^controller\./;

/** A lease that was last written so long before the newest is left over from another number of buckets. */
const ABANDONED_MS = 120_000;

/** The names of those leases that no running pod holds. */
export async function readVacantLeases(client: ClusterClient, namespace: string): Promise<string[]> {
  const [leases, pods] = await Promise.all([
    client.list<Lease>(apiPath("coordination.k8s.io/v1", "leases", namespace)),
    client.list<KubeObject>(apiPath("v1", "pods", namespace)),
  ]);
  const renewed = ({ spec }: Lease): number => Date.parse(spec?.renewTime ?? "") || 0;
  const newest = Math.max(...leases.map(renewed));
  const leaving = pods.filter(({ metadata }) => metadata.deletionTimestamp).map(({ metadata }) => metadata.name);
  const isVacant = ({ spec: { holderIdentity: holder = "" } = {} }: Lease): boolean =>
    holder === "" || leaving.some((name) => holder.startsWith(`${name}_`));
  return leases
    .filter((lease) => NEEDED.test(lease.metadata.name) && newest - renewed(lease) < ABANDONED_MS && isVacant(lease))
    .map(({ metadata }) => metadata.name);
}

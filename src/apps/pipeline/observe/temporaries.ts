// Reads what an application must know of temporary objects: those that are left over, and the owner of a new one.
import { sameData } from "../../../core/data";
import { refOf } from "../../../core/objects";
import { apiPath, type ClusterClient } from "../../../kube/client";
import { FORBIDDEN } from "../../../kube/errors";
import type { OwnerReference } from "../../../kube/types";
import type { AppObject } from "../../shared/app";
import type { Kind } from "../../shared/kind";
import { type LiveApp, readyOf } from "../../shared/readiness";
import { type Temporary, TEMPORARY } from "../../shared/transition";

/** Those that an earlier update has left, as it failed or was stopped before its end. */
export async function readTemporaries(client: ClusterClient, kind: Kind, main: AppObject): Promise<Temporary[]> {
  const { name, namespace } = main.metadata;
  if (!kind.hasTemporaries || !main.live) return [];
  // All applications of one kind and namespace ask for the same list, so that one request serves them.
  const found = await client
    .list<LiveApp>(`${apiPath(main.apiVersion, kind.plural, namespace)}?labelSelector=${encodeURIComponent(TEMPORARY)}`)
    .catch(client.unlessForbidden("whether an earlier update has left a temporary object"));
  return (found === FORBIDDEN ? [] : found).flatMap(({ metadata, spec = {} }) => {
    const [owner] = metadata.ownerReferences ?? [];
    const isLeft = owner && metadata.annotations?.[TEMPORARY] === name && !metadata.deletionTimestamp;
    return isLeft ? { ref: refOf({ ...main, metadata }), spec, owner, standsInFor: name } : [];
  });
}

/** For a working Trigger or Subscription that this update replaces: the Broker or channel that it leaves. */
export async function readFormerSource(
  client: ClusterClient,
  kind: Kind,
  main: AppObject,
): Promise<OwnerReference | undefined> {
  const { live, metadata } = main;
  const before = live && readyOf(live)?.status === "True" ? kind.subscribesTo?.(live.spec ?? {}) : undefined;
  if (!before || sameData(before, kind.subscribesTo?.(main.spec))) return undefined;
  const found = await client.find({ ...before, namespace: metadata.namespace }, true);
  return found && !found.metadata.deletionTimestamp ? { ...before, uid: found.metadata.uid } : undefined;
}

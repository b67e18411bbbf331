// Finds the temporary objects that an earlier update has left, as it failed or was stopped before its end.
import { refOf } from "../../../core/objects";
import { apiPath, type ClusterClient } from "../../../kube/client";
import { FORBIDDEN } from "../../../kube/errors";
import type { AppObject } from "../../shared/app";
import type { Kind } from "../../shared/kind";
import type { LiveApp } from "../../shared/readiness";
import { type Temporary, TEMPORARY } from "../../shared/transition";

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

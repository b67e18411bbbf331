// Which image a revision runs. Serving resolves each tag to a digest once, and notes the result in the revision's status.
import type { ObjectRef } from "../../core/objects";
import type { ClusterClient } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import type { Revision, ServiceStatus } from "./types";

/** Selects the revisions that a route leads to. A Service has few of those, and may have dozens of others. */
const ROUTED = "serving.knative.dev/routingState=active";

/**
 * The app's own image, such as `registry.example.com/shop@sha256:…`. Undefined where Serving has not resolved the tag yet,
 * or skips the registry. The statuses are in the order of the containers, and the app's own container is the first.
 */
export function imageDigestOf(revision: Revision | undefined): string | undefined {
  return revision?.status?.containerStatuses?.[0]?.imageDigest || undefined;
}

/** Of the Service's newest ready revision. */
export async function readImageDigest(
  client: ClusterClient,
  service: ObjectRef,
  { latestReadyRevisionName: name }: ServiceStatus,
): Promise<string | undefined | typeof FORBIDDEN> {
  if (!name) return undefined;
  const revision = await client
    .findAmong<Revision>(ROUTED, { ...service, kind: "Revision", name })
    .catch(client.unlessForbidden("which digest a revision runs, so the output imageDigest has no value"));
  return revision === FORBIDDEN ? FORBIDDEN : imageDigestOf(revision);
}

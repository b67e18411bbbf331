// Why no pod of a revision can start. Serving goes on calling a Service ready all the same.
import { dependenciesOfPod } from "../../apps/pod/dependencies";
import { pendingRevisions } from "../../apps/serving/readiness";
import type { Revision, ServicePoll } from "../../apps/serving/types";
import { listed } from "../../core/text";
import { asForbidden, FORBIDDEN } from "../../kube/errors";
import type { RevisionStatus } from "./revisions";

/** What Serving or the pods tell, of a revision that is not ready or lacks the pods that it wants. */
export async function reportedFault(
  reading: ServicePoll,
  { name, ready, pods }: RevisionStatus,
): Promise<string | undefined> {
  if (ready && (pods.wanted === 0 || pods.ready > 0)) return undefined;
  const found = await pendingRevisions(reading, [name]).catch(asForbidden);
  return found === FORBIDDEN ? undefined : found[0]?.detail;
}

/** A revision without pods stays Ready after its Secret is deleted. It takes a request for each object to find that out. */
export async function missingObjects(
  { client }: ServicePoll,
  { metadata, spec }: Revision,
  onForbidden: (resource: string) => void,
): Promise<string | undefined> {
  const needed = dependenciesOfPod(spec, metadata.namespace, { path: "spec", user: metadata.name });
  const reads = needed.map(async ({ ref, required }) => {
    if (!required) return [];
    const found = await client.find(ref, true).catch(asForbidden);
    if (found === FORBIDDEN) onForbidden((await client.resourceOf(ref)) ?? ref.kind);
    return found ? [] : `${ref.kind} ${ref.name}`;
  });
  const missing = (await Promise.all(reads)).flat();
  if (missing.length === 0) return undefined;
  return `it needs ${listed(missing)}, which ${missing.length > 1 ? "do" : "does"} not exist`;
}

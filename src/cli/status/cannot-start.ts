// Why no pod of a revision can start, for `status` and `rollback`. Serving goes on calling a Service ready all the same.
import { dependenciesOfPod } from "../../apps/pod/dependencies";
import { pendingRevisions } from "../../apps/serving/readiness";
import type { Revision, ServicePoll } from "../../apps/serving/types";
import { readyOf } from "../../apps/shared/readiness";
import type { ObjectRef } from "../../core/objects";
import { listed } from "../../core/text";
import { asForbidden, FORBIDDEN } from "../../kube/errors";
import { redactorOf } from "../flow/secrets";
import type { ClusterOptions } from "../live";
import type { Inventory } from "./inventory";
import { withPodCommand } from "./pod-commands";

export interface Look extends ClusterOptions {
  inventory: Inventory;
}

/** Undefined where nothing is known to keep the revision from starting. */
export async function whyCannotStart(
  reading: ServicePoll,
  revision: Revision,
  look: Look,
): Promise<string | undefined> {
  const { actualReplicas = 0, desiredReplicas } = revision.status ?? {};
  const isWell = readyOf(revision)?.status === "True" && (!desiredReplicas || actualReplicas > 0);
  // A revision without pods stays Ready after its Secret is deleted.
  const missing = await whichAreMissing(neededByPod(revision.spec, revision.metadata.namespace), look.inventory);
  if (missing) return redactorFor(reading, revision)(missing);
  return isWell ? undefined : whyStuck(reading, revision, look);
}

/** What Serving or the pods tell, of a revision that is not ready or lacks the pods that it wants. */
export async function whyStuck(
  reading: ServicePoll,
  revision: Revision,
  options: ClusterOptions,
): Promise<string | undefined> {
  const found = await pendingRevisions(reading, [revision.metadata.name]).catch(asForbidden);
  const [stuck] = found === FORBIDDEN ? [] : found;
  if (!stuck) return undefined;
  const detail = redactorFor(reading, revision)(stuck.detail);
  return withPodCommand({ ...stuck, detail }, reading.ref.namespace, options).detail;
}

/** An older revision has its own values at the paths that are secret in the Service's template. */
function redactorFor({ live }: ServicePoll, revision: Revision): (message: string) => string {
  return redactorOf(live, { metadata: live.metadata, spec: { template: { spec: revision.spec } } });
}

/** The objects without which a pod with this spec cannot start. */
export function neededByPod(pod: unknown, namespace: string | undefined): ObjectRef[] {
  return dependenciesOfPod(pod, namespace, { path: "spec" }).flatMap(({ ref, required }) => (required ? ref : []));
}

/** Such as `it needs Secret key, which does not exist`. An object that may not be read counts as present. */
export async function whichAreMissing(needed: ObjectRef[], inventory: Inventory): Promise<string | undefined> {
  const reads = needed.map(async (ref) => {
    const found = await inventory.find(ref);
    if (found === FORBIDDEN) return [];
    // A claim outlasts its deletion while a pod uses it, and no new pod may do so.
    const isGone = !found || (ref.kind === "PersistentVolumeClaim" && found.metadata.deletionTimestamp);
    return isGone ? `${ref.kind} ${ref.name}` : [];
  });
  const missing = [...new Set((await Promise.all(reads)).flat())];
  if (missing.length === 0) return undefined;
  return `it needs ${listed(missing)}, which ${missing.length > 1 ? "do" : "does"} not exist`;
}

// What the readiness wait of a Service looks at beyond its Ready condition: its newest revision, and then its route.
import { sameData } from "../../core/data";
import { FORBIDDEN } from "../../kube/errors";
import type { Pending } from "../../kube/health";
import { hasCondition } from "../../kube/objects";
import { notReady, pending, type Readiness, readyOf } from "../shared/readiness";
import { hasCanaryTraffic } from "./canary";
import { isHeld } from "./held";
import { pendingRevision, withoutSecretOutput } from "./revision-readiness";
import { pendingRoute } from "./route";
import { type Revision, type ServicePoll, targetsOf } from "./types";

/** Matches every reason. Serving says Ready=Unknown while it works, so each Ready=False is a fault. */
export const SERVING_FAULTS = /^/;

/**
 * For a user who may deploy a Service and may not read its revisions. A single crash makes Serving report RevisionFailed
 * too, and we cannot look at the pods, so that reason counts as a fault only once it has lasted.
 */
const WITHOUT_REVISIONS: Readiness = { faults: /^(?!RevisionFailed$)/, doubts: SERVING_FAULTS };

export const serviceReadiness: Readiness = {
  faults: SERVING_FAULTS,
  async beyondReady(poll: ServicePoll) {
    const { spec, status } = poll.live;
    const found = await pendingService(poll);
    return found && withoutSecretOutput(found, poll, status?.latestCreatedRevisionName, spec?.template?.spec);
  },
};

/** For the command `status`: why the revisions with these names, which have started before, cannot start again. */
export async function pendingRevisions(poll: ServicePoll, names: string[]): Promise<Pending[]> {
  const { client, ref } = poll;
  const reads = names.map(async (name) => {
    const revisionRef = { ...ref, kind: "Revision", name };
    const [revision, found] = await Promise.all([
      client.find<Revision>(revisionRef),
      pendingRevision(client, revisionRef),
    ]);
    return revision && found?.stuck ? withoutSecretOutput(found, poll, name, revision.spec) : [];
  });
  return (await Promise.all(reads)).flat();
}

async function pendingService(poll: ServicePoll): Promise<Pending | undefined> {
  const { client, ref, live } = poll;
  const { latestCreatedRevisionName: newest, latestReadyRevisionName: newestReady } = live.status ?? {};
  if (newest && isCanaryAborted(poll)) return pendingAbort(poll, newest);
  if (newest && newest !== newestReady) {
    const ofRevision = await pendingRevision(client, { ...ref, kind: "Revision", name: newest }).catch(
      client.unlessForbidden("why a revision is not ready"),
    );
    if (ofRevision === FORBIDDEN) return notReady(poll, WITHOUT_REVISIONS);
    return ofRevision ?? notReady(poll, serviceReadiness);
  }
  return readyOf(live)?.status === "True" ? pendingRoute(poll) : notReady(poll, serviceReadiness);
}

/** Whether the newest revision is from an earlier update, and an aborted canary or a hold keeps it out of the traffic. */
function isCanaryAborted({ live, before }: ServicePoll): boolean {
  const newest = live.status?.latestCreatedRevisionName;
  const isNewestInTraffic = targetsOf(live.spec).some(({ revisionName }) => (revisionName ?? newest) === newest);
  const keepsTemplate = sameData(before?.spec?.template, live.spec?.template);
  return (hasCanaryTraffic(live) || isHeld(live)) && !isNewestInTraffic && keepsTemplate;
}

/** An abort is done once the route gives the stable revision all requests. A canary that has failed then only warns. */
async function pendingAbort(poll: ServicePoll, canary: string): Promise<Pending | undefined> {
  const { status } = poll.live;
  if (!hasCondition(status, "RoutesReady")) return notReady(poll, serviceReadiness);
  if (!hasCondition(status, "ConfigurationsReady", "False")) return pendingRoute(poll);
  const failed = pending(`Revision ${canary}`, "it has failed, and gets no requests");
  return { ...failed, stuck: true, neverRolledOut: false };
}

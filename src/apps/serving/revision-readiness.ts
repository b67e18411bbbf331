// Why a revision is not ready, and whether waiting can help. Its pods and their events tell that sooner than Serving does.
import type { ObjectRef } from "../../core/objects";
import { apiPath, type ClusterClient } from "../../kube/client";
import { diagnose, type Diagnosis, matchInEvents } from "../../kube/diagnosis";
import { FORBIDDEN } from "../../kube/errors";
import type { Pending } from "../../kube/health";
import { hasCondition } from "../../kube/objects";
import type { Event, Pod, Workload } from "../../kube/types";
import { objectsUsedBy } from "../pod/used-objects";
import { describeCondition, doubtful, OUTPUT, pending, POD_FAULTS, readyOf } from "../shared/readiness";
import { failingProbe, fatalProbe } from "./failing-probe";
import type { Revision, ServicePoll } from "./types";

/**
 * The answers to a probe which suggest that the probe itself is wrong, such as 404. An app that is still starting gives
 * other answers: none at all, or that it is unavailable.
 */
const WRONG_PROBE = /status ?code: (40[0-7]|41\d|501)|does not implement/;

const NO_DEPLOYMENT = /failed to create deployment .*/;

const GIVEN_UP_ADVICE = [
  "This revision is past its progress deadline, so Serving starts it no more, and a rerun cannot help.",
  "Mend the cause, and make a new revision by any change of the template, such as a new value in env.",
].join(" ");

/** For a revision that is not ready. Undefined where it does not exist, as when its name is taken. The Service then says why. */
export async function pendingRevision(client: ClusterClient, ref: ObjectRef): Promise<Pending | undefined> {
  const revision = await client.find<Revision>(ref);
  if (!revision) return undefined;
  const what = `Revision ${ref.name}`;
  const ready = readyOf(revision);
  const servingSays = describeCondition(ready);
  const hasFailed = ready?.status === "False";

  const isGivenUp = ready?.reason === "ProgressDeadlineExceeded" || hasCondition(revision.status, "Active", "False");
  if (hasFailed && isGivenUp) return { ...pending(what, servingSays, true), patienceMs: 0, advice: GIVEN_UP_ADVICE };
  // After one crash, Serving says Ready=False until the container is ready, even if the container now starts well. So
  // only the pods can tell a single crash from a crash loop.
  const hasCrashed = hasFailed && /^ExitCode/.test(ready?.reason ?? "");
  if (hasFailed && !hasCrashed) return pending(what, servingSays, true);

  const diagnosis = await diagnosePods(client, revision).catch(client.unlessForbidden("why a revision is not ready"));
  if (diagnosis === FORBIDDEN) return hasCrashed ? doubtful(what, servingSays) : pending(what, servingSays);
  const { stuck: whyStuck, crashing, restarts, probe } = diagnosis;
  if (!whyStuck) {
    const stillStarting =
      probe && WRONG_PROBE.test(probe) ? doubtful(what, probe) : pending(what, probe || servingSays);
    return { ...stillStarting, restarts };
  }
  // Serving's message for a crash has more of the container's output than our diagnosis has.
  const cause = crashing && hasCrashed ? servingSays : whyStuck;
  const isFault = POD_FAULTS.test(whyStuck) || NO_DEPLOYMENT.test(whyStuck);
  return { ...pending(what, probe ? `${probe}. ${cause}` : cause, isFault), stuck: true, crashing, restarts };
}

/** `probe` says which probe fails, where one does. */
async function diagnosePods(client: ClusterClient, { metadata }: Revision): Promise<Diagnosis & { probe?: string }> {
  const { name, namespace, uid } = metadata;
  const selector = `?labelSelector=${encodeURIComponent(`serving.knative.dev/revision=${name}`)}`;
  const [[deployment], pods, events] = await Promise.all([
    client.list<Workload>(apiPath("apps/v1", "deployments", namespace) + selector),
    client.list<Pod>(apiPath("v1", "pods", namespace) + selector),
    client.list<Event>(`${apiPath("v1", "events", namespace)}?fieldSelector=type%3DWarning`),
  ]);
  // Where Kubernetes refuses the revision's Deployment, Serving goes on saying "Deploying", and only an event has the reason.
  if (!deployment) return { stuck: matchInEvents(NO_DEPLOYMENT, [uid], events)?.[0] };
  const diagnosis = await diagnose(client, deployment, pods, events);
  if (diagnosis.crashing) return { ...diagnosis, probe: fatalProbe(pods, events) };
  return diagnosis.stuck ? diagnosis : { ...diagnosis, probe: await failingProbe(client, pods, events) };
}

/**
 * A container may print what it has read from a Secret. We know the values in the Secret that we wrote, and redact them.
 * If the pod uses any other Secret, the container's output gives way to the command that shows it.
 */
export function withoutSecretOutput(
  found: Pending,
  { ref, ownSecret }: ServicePoll,
  revisionName: string | undefined,
  pod: Revision["spec"],
): Pending {
  const usesOtherSecret = objectsUsedBy(pod).some(({ kind, name }) => kind === "Secret" && name !== ownSecret);
  if (!usesOtherSecret) return found;
  const command = `kubectl logs -n ${ref.namespace} -l serving.knative.dev/revision=${revisionName} --previous`;
  return { ...found, detail: found.detail.replace(OUTPUT, `$1 output that may hold a secret. See: ${command}`) };
}

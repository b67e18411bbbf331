// What a Service waits for beyond its own Ready: its newest revision, and its route after a change of labels.
import { at, entriesOf, sameData } from "../../core/data";
import type { ObjectRef } from "../../core/objects";
import { apiPath, type ClusterClient } from "../../kube/client";
import { diagnose, type Diagnosis, type Event, matchInEvents, type Pod } from "../../kube/diagnosis";
import { FORBIDDEN } from "../../kube/errors";
import type { Pending, Workload } from "../../kube/health";
import { hasCondition } from "../../kube/objects";
import {
  describeCondition,
  doubtful,
  type LiveApp,
  notReady,
  OUTPUT,
  pending,
  POD_FAULTS,
  type Readiness,
  type ReadinessPoll,
  readyOf,
  SERVING_FAULTS,
} from "../shared/readiness";
import { isStamped } from "./canary";
import { failingProbe, fatalProbe } from "./failing-probe";
import { inputsOf } from "./revisions";
import { pendingRoute } from "./route";

/** An app that is still starting does not answer, or says that it is unavailable. These answers say that the probe is wrong. */
const WRONG_PROBE = /status ?code: (40[0-7]|41\d|501)|does not implement/;

const NO_DEPLOYMENT = /failed to create deployment .*/;

const GIVEN_UP = [
  "This revision is past its progress deadline, so Serving starts it no more, and a rerun cannot help.",
  "Mend the cause, and make a new revision by any change of the template, such as a new value in env.",
].join(" ");

export const serviceReadiness: Readiness = {
  faults: SERVING_FAULTS,
  async beyondReady(reading) {
    const found = await pendingService(reading);
    return found && withoutSecretOutput(found, reading);
  },
};

/** Why those of a Service's revisions that have started before cannot do so again. */
export async function pendingRevisions(reading: ReadinessPoll, names: string[]): Promise<Pending[]> {
  const { client, ref } = reading;
  const all = names.map(async (name) => {
    const revision = { ...ref, kind: "Revision", name };
    const [live, found] = await Promise.all([client.find<LiveApp>(revision), pendingRevision(client, revision)]);
    return live && found?.stuck ? withoutSecretOutput(found, reading, name, live.spec) : [];
  });
  return (await Promise.all(all)).flat();
}

async function pendingService(reading: ReadinessPoll): Promise<Pending | undefined> {
  const { client, ref, live } = reading;
  const { latestCreatedRevisionName: newest, latestReadyRevisionName } = live.status ?? {};
  if (newest && isAborted(reading)) {
    if (!hasCondition(live.status, "RoutesReady")) return notReady(reading, serviceReadiness);
    // The stable revision has all requests, so how the canary is must not fail its abort.
    const hasFailed = hasCondition(live.status, "ConfigurationsReady", "False");
    return hasFailed
      ? { ...pending(`Revision ${newest}`, "it has failed, and gets no requests"), stuck: true, neverRolledOut: false }
      : pendingRoute(reading);
  }
  if (newest && newest !== latestReadyRevisionName) {
    const revision = await pendingRevision(client, { ...ref, kind: "Revision", name: newest }).catch(
      client.unlessForbidden("why a revision is not ready"),
    );
    // Whoever deploys an app may lack the right to read its revisions, and then gets the Service's own words.
    if (revision === FORBIDDEN) return notReady(reading, { faults: /^(?!RevisionFailed$)/, doubts: SERVING_FAULTS });
    return revision ?? notReady(reading, serviceReadiness);
  }
  return readyOf(live)?.status === "True" ? pendingRoute(reading) : notReady(reading, serviceReadiness);
}

/** Whether a canary from an earlier update is taken out of the traffic. */
function isAborted({ live, before }: ReadinessPoll): boolean {
  const newest = live.status?.latestCreatedRevisionName;
  const isRouted = entriesOf(live.spec?.traffic).some(({ revisionName = newest }) => revisionName === newest);
  return isStamped(live) && !isRouted && sameData(before?.spec?.template, live.spec?.template);
}

/** A container may print what it has read from a Secret. Only the values of the revision's own are known, and so redacted. */
function withoutSecretOutput(
  found: Pending,
  { ref, live, ownSecret }: ReadinessPoll,
  revision = live.status?.latestCreatedRevisionName,
  pod = at(live.spec, "template", "spec"),
): Pending {
  const inputs = inputsOf(pod);
  if (!inputs.some(({ kind, name }) => kind === "Secret" && name !== ownSecret)) return found;
  const logs = `kubectl logs -n ${ref.namespace} -l serving.knative.dev/revision=${revision} --previous`;
  return { ...found, detail: found.detail.replace(OUTPUT, `$1 output that may hold a secret. See: ${logs}`) };
}

/** Undefined where the revision does not exist, as when its name is taken. The Service then says why. */
async function pendingRevision(client: ClusterClient, ref: ObjectRef): Promise<Pending | undefined> {
  const revision = await client.find<LiveApp>(ref);
  if (!revision) return undefined;
  const [what, ready] = [`Revision ${ref.name}`, readyOf(revision)];
  const [detail, failed] = [describeCondition(ready), ready?.status === "False"];
  if (failed && (ready?.reason === "ProgressDeadlineExceeded" || hasCondition(revision.status, "Active", "False")))
    return { ...pending(what, detail, true), patienceMs: 0, advice: GIVEN_UP };
  // After one crash Serving says False until the container is ready, however well it runs. So only its pods tell a loop.
  const hasCrashed = failed && /^ExitCode/.test(ready?.reason ?? "");
  if (failed && !hasCrashed) return pending(what, detail, true);

  const pods = await diagnosePods(client, revision.metadata).catch(
    client.unlessForbidden("why a revision is not ready"),
  );
  if (pods === FORBIDDEN) return hasCrashed ? doubtful(what, detail) : pending(what, detail);
  const { stuck, crashing, restarts, probe } = pods;
  if (!stuck && probe) return { ...(WRONG_PROBE.test(probe) ? doubtful(what, probe) : pending(what, probe)), restarts };
  if (!stuck) return { ...pending(what, detail), restarts };
  // Serving's words for a crash hold more of the container's output than ours.
  const why = crashing && hasCrashed ? detail : stuck;
  const withProbe = probe ? `${probe}. ${why}` : why;
  return {
    ...pending(what, withProbe, POD_FAULTS.test(stuck) || NO_DEPLOYMENT.test(stuck)),
    stuck: true,
    crashing,
    restarts,
  };
}

async function diagnosePods(
  client: ClusterClient,
  { name, namespace, uid }: LiveApp["metadata"],
): Promise<Diagnosis & { probe?: string }> {
  const selector = `?labelSelector=${encodeURIComponent(`serving.knative.dev/revision=${name}`)}`;
  const [[deployment], pods, events] = await Promise.all([
    client.list<Workload>(apiPath("apps/v1", "deployments", namespace) + selector),
    client.list<Pod>(apiPath("v1", "pods", namespace) + selector),
    client.list<Event>(`${apiPath("v1", "events", namespace)}?fieldSelector=type%3DWarning`),
  ]);
  // Serving goes on saying "Deploying" where Kubernetes refuses its Deployment, and only an event has the reason.
  if (!deployment) return { stuck: matchInEvents(NO_DEPLOYMENT, [uid], events)?.[0] };
  const diagnosis = await diagnose(client, deployment, pods, events);
  if (diagnosis.crashing) return { ...diagnosis, probe: fatalProbe(pods, events) };
  return diagnosis.stuck ? diagnosis : { ...diagnosis, probe: await failingProbe(client, pods, events) };
}

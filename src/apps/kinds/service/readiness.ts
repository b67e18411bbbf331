// What a Service waits for beyond its own Ready: its newest revision, and its route after a change of labels.
import { at } from "../../../core/data";
import type { ObjectRef } from "../../../core/objects";
import { apiPath, type ClusterClient } from "../../../kube/client";
import { diagnose, type Event, type Pod } from "../../../kube/diagnosis";
import { asForbidden, FORBIDDEN } from "../../../kube/errors";
import type { Pending, Workload } from "../../../kube/health";
import { hasCondition } from "../../../kube/objects";
import {
  describeCondition,
  doubtful,
  type LiveApp,
  notReady,
  pending,
  type Readiness,
  type Reading,
  readyOf,
  SERVING_FAULTS,
} from "../../readiness";
import { inputsOf } from "./revisions";
import { pendingRoute } from "./route";

/** Serving reports these faults of a pod only at the revision's progress deadline, which is ten minutes away. */
const POD_FAULTS = /^(ErrImage|ImagePullBackOff|InvalidImageName|\w+Container\w*Error|FailedMount.*not found)/;

/** What leads up to a container's own output, in Serving's words and in those of `diagnose`. */
const OUTPUT = /(Container failed with|exited with \d+(?: \(\w+\))?): [^]*/;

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

async function pendingService(reading: Reading): Promise<Pending | undefined> {
  const { client, ref, live } = reading;
  const { latestCreatedRevisionName: newest, latestReadyRevisionName } = live.status ?? {};
  if (newest && newest !== latestReadyRevisionName) {
    const revision = await pendingRevision(client, { ...ref, kind: "Revision", name: newest }).catch(asForbidden);
    // Whoever deploys an app may lack the right to read its revisions, and then gets the Service's own words.
    if (revision === FORBIDDEN) return notReady(reading, { faults: /^(?!RevisionFailed$)/, doubts: SERVING_FAULTS });
    return revision ?? notReady(reading, serviceReadiness);
  }
  return readyOf(live)?.status === "True" ? pendingRoute(reading) : notReady(reading, serviceReadiness);
}

/** A container may print what it has read from a Secret, whose values we do not know and so could not redact. */
function withoutSecretOutput(found: Pending, { ref, live }: Reading): Pending {
  if (!inputsOf(at(live.spec, "template", "spec")).some(({ kind }) => kind === "Secret")) return found;
  const logs = `kubectl logs -n ${ref.namespace} -l serving.knative.dev/revision=${live.status?.latestCreatedRevisionName} --previous`;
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

  const pods = await diagnosePods(client, ref).catch(asForbidden);
  if (pods === FORBIDDEN) return hasCrashed ? doubtful(what, detail) : pending(what, detail);
  const { stuck, crashing, restarts } = pods;
  if (!stuck) return { ...pending(what, detail), restarts };
  // Serving's words for a crash hold more of the container's output than ours.
  const why = crashing && hasCrashed ? detail : stuck;
  return { ...pending(what, why, POD_FAULTS.test(stuck)), stuck: true, crashing, restarts };
}

async function diagnosePods(client: ClusterClient, { name, namespace }: ObjectRef): ReturnType<typeof diagnose> {
  const selector = `?labelSelector=${encodeURIComponent(`serving.knative.dev/revision=${name}`)}`;
  const [[deployment], pods, events] = await Promise.all([
    client.list<Workload>(apiPath("apps/v1", "deployments", namespace) + selector),
    client.list<Pod>(apiPath("v1", "pods", namespace) + selector),
    client.list<Event>(`${apiPath("v1", "events", namespace)}?fieldSelector=type%3DWarning`),
  ]);
  return deployment ? diagnose(client, deployment, pods, events) : {};
}

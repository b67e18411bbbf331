// Why a pod of a revision runs and is not ready.
import { apiPath, type ClusterClient } from "../../../kube/client";
import { type Event, lastMessage, type Pod } from "../../../kube/diagnosis";
import { asClusterError } from "../../../kube/errors";
import { hasCondition } from "../../../kube/objects";
import { QUEUE_PROXY } from "./verdict/containers";

/** A healthy pod is ready sooner, and its log is then never read. */
const USUAL_START_MS = 5_000;

const LOG_LINES = 20;
const LOG_TIMEOUT_MS = 3_000;

/** Its other lines are JSON. After the reason of a probe that has no period, it adds one that tells nothing. */
const PROBE_ERROR = /^(?!\{|context deadline exceeded$).*(probe|connect|dial tcp|deadline exceeded|health).*$/gm;

/** The queue-proxy makes the readiness probes in the kubelet's place, and only its log has what the app answered. */
export async function failingProbe(client: ClusterClient, pods: Pod[], events: Event[]): Promise<string | undefined> {
  const pod = pods.find(({ metadata, status }) => !metadata.deletionTimestamp && !hasCondition(status, "Ready"));
  const proxy = pod?.status?.containerStatuses?.find(({ name }) => name === QUEUE_PROXY);
  if (!pod || !(Date.now() - Date.parse(proxy?.state?.running?.startedAt ?? "") > USUAL_START_MS)) return undefined;
  const { namespace, name, uid } = pod.metadata;
  const path = `${apiPath("v1", "pods", namespace, name)}/log?container=${QUEUE_PROXY}&tailLines=${LOG_LINES}`;
  const log = await client.text(path, LOG_TIMEOUT_MS).catch(asClusterError);
  const answer = typeof log === "string" ? log.match(PROBE_ERROR)?.at(-1) : undefined;
  if (answer) return `its readiness probe fails: ${lastMessage(answer.replace(/^aggressive probe error .*?: /, ""))}`;
  // The kubelet itself makes a probe that runs a command, and each startup probe. A command's output could hold a secret.
  const event = events.findLast(({ involvedObject, reason }) => reason === "Unhealthy" && involvedObject.uid === uid);
  return /^\w+ probe \w+(: HTTP probe failed with statuscode: \d+)?/.exec(event?.message ?? "")?.[0];
}

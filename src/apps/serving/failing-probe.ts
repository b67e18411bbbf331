// Finds the probe that keeps a revision's pod from turning ready, or from staying up.
import { apiPath, type ClusterClient } from "../../kube/client";
import { type Event, lastMessage, matchInEvents, type Pod } from "../../kube/diagnosis";
import { asClusterError } from "../../kube/errors";
import { hasCondition } from "../../kube/objects";
import { QUEUE_PROXY } from "./validation/containers";

/** A healthy pod is ready within this time, so the log is read only for a pod that has run longer. */
const USUAL_START_MS = 5_000;

const LOG_LINES = 20;
const LOG_TIMEOUT_MS = 3_000;

/**
 * A line of the queue-proxy's log that says why a probe failed. The log's other lines are JSON. For a probe without
 * `periodSeconds`, the reason is followed by the line "context deadline exceeded", which tells nothing and is skipped.
 */
const PROBE_ERROR = /^(?!\{|context deadline exceeded$).*(probe|connect|dial tcp|deadline exceeded|health).*$/gm;

const READINESS_EVENT = /^Readiness probe \w+(: HTTP probe failed with statuscode: \d+)?/;
const FATAL_EVENT = /^(Startup|Liveness) probe failed: HTTP probe failed with statuscode: (\d+)/;

/** Says which probe a pod fails. The queue-proxy, not the kubelet, makes the readiness probes, so only its log has the app's answer. */
export async function failingProbe(client: ClusterClient, pods: Pod[], events: Event[]): Promise<string | undefined> {
  const pod = pods.find(({ metadata, status }) => !metadata.deletionTimestamp && !hasCondition(status, "Ready"));
  const proxy = pod?.status?.containerStatuses?.find(({ name }) => name === QUEUE_PROXY);
  const isOverdue = Date.now() - Date.parse(proxy?.state?.running?.startedAt ?? "") > USUAL_START_MS;
  if (!pod || !isOverdue) return undefined;
  // A startup probe says how long the app may take to start. Until it has passed, a failing readiness probe is normal.
  if (pod.status?.containerStatuses?.some(({ state, started }) => state?.running && started === false))
    return fatalProbe([pod], events) ?? "its startup probe has not passed yet";
  const { namespace, name, uid } = pod.metadata;
  const path = `${apiPath("v1", "pods", namespace, name)}/log?container=${QUEUE_PROXY}&tailLines=${LOG_LINES}`;
  const log = await client.text(path, LOG_TIMEOUT_MS).catch(asClusterError);
  const answer = typeof log === "string" ? log.match(PROBE_ERROR)?.at(-1) : undefined;
  if (answer) return `its readiness probe fails: ${lastMessage(answer.replace(/^aggressive probe error .*?: /, ""))}`;
  // An `exec` probe is made by the kubelet, which reports it in an event. The command's output could hold a secret, and is left out.
  return matchInEvents(READINESS_EVENT, [uid], events)?.[0];
}

/**
 * Says which startup or liveness probe made the kubelet stop a container, since the exit code does not tell. Only a probe that the
 * app answered with an HTTP status counts: once an app has crashed by itself, every probe fails.
 */
export function fatalProbe(pods: Pod[], events: Event[]): string | undefined {
  const unready = pods.filter(({ status }) => !hasCondition(status, "Ready")).map(({ metadata }) => metadata.uid);
  const [, kind, code] = matchInEvents(FATAL_EVENT, unready, events) ?? [];
  return kind && `its ${kind.toLowerCase()} probe is answered with ${code}`;
}

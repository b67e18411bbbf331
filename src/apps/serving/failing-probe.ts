// The probe that keeps a pod of a revision from turning ready, or from staying up.
import { apiPath, type ClusterClient } from "../../kube/client";
import { type Event, lastMessage, matchInEvents, type Pod } from "../../kube/diagnosis";
import { asClusterError } from "../../kube/errors";
import { hasCondition } from "../../kube/objects";
import { QUEUE_PROXY } from "./validation/containers";

/** A healthy pod is ready sooner, and its log is then never read. */
const USUAL_START_MS = 5_000;

const LOG_LINES = 20;
const LOG_TIMEOUT_MS = 3_000;

/** Its other lines are JSON. After the reason of a probe that has no period, it adds one that tells nothing. */
const PROBE_ERROR = /^(?!\{|context deadline exceeded$).*(probe|connect|dial tcp|deadline exceeded|health).*$/gm;

const READINESS_EVENT = /^Readiness probe \w+(: HTTP probe failed with statuscode: \d+)?/;
const FATAL_EVENT = /^(Startup|Liveness) probe failed: HTTP probe failed with statuscode: (\d+)/;

/** The queue-proxy makes the readiness probes in the kubelet's place, and only its log has what the app answered. */
export async function failingProbe(client: ClusterClient, pods: Pod[], events: Event[]): Promise<string | undefined> {
  const pod = pods.find(({ metadata, status }) => !metadata.deletionTimestamp && !hasCondition(status, "Ready"));
  const proxy = pod?.status?.containerStatuses?.find(({ name }) => name === QUEUE_PROXY);
  if (!pod || !(Date.now() - Date.parse(proxy?.state?.running?.startedAt ?? "") > USUAL_START_MS)) return undefined;
  // A startup probe says how long the app may take, and until it has passed no answer tells a mistake.
  if (pod.status?.containerStatuses?.some(({ state, started }) => state?.running && started === false))
    return fatalProbe([pod], events) ?? "its startup probe has not passed yet";
  const { namespace, name, uid } = pod.metadata;
  const path = `${apiPath("v1", "pods", namespace, name)}/log?container=${QUEUE_PROXY}&tailLines=${LOG_LINES}`;
  const log = await client.text(path, LOG_TIMEOUT_MS).catch(asClusterError);
  const answer = typeof log === "string" ? log.match(PROBE_ERROR)?.at(-1) : undefined;
  if (answer) return `its readiness probe fails: ${lastMessage(answer.replace(/^aggressive probe error .*?: /, ""))}`;
  // The kubelet itself makes a probe that runs a command. Its output could hold a secret.
  return matchInEvents(READINESS_EVENT, [uid], events)?.[0];
}

/**
 * The startup or liveness probe for which the kubelet stops a container, whose exit then tells nothing. Only one that the app
 * has answered counts, as any probe fails where the app has crashed by itself.
 */
export function fatalProbe(pods: Pod[], events: Event[]): string | undefined {
  const unready = pods.filter(({ status }) => !hasCondition(status, "Ready")).map(({ metadata }) => metadata.uid);
  const [, kind, code] = matchInEvents(FATAL_EVENT, unready, events) ?? [];
  return kind && `its ${kind.toLowerCase()} probe is answered with ${code}`;
}

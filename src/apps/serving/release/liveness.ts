// Finds a liveness probe that the app fails. Such a revision turns Ready, and the kubelet then restarts it for ever.
import { setTimeout as sleep } from "node:timers/promises";
import { entriesOf } from "../../../core/data";
import { apiPath } from "../../../kube/client";
import { matchInEvents } from "../../../kube/diagnosis";
import { FORBIDDEN } from "../../../kube/errors";
import { askPod, isAnswer, UNPROXIED_HEADER } from "../../../kube/pod-proxy";
import type { Event, Pod } from "../../../kube/types";
import type { ServiceSpec } from "../../shared/specs";
import type { Candidate } from "./candidate";
import { Failed } from "./outcome";
import { podsOf, restartsOf } from "./pods";

type Container = NonNullable<NonNullable<Pod["spec"]>["containers"]>[number];
type Probe = NonNullable<Container["livenessProbe"]>;

const POLL_MS = 1_000;

/** For a probe that only the kubelet can make: the longest that a good release waits for the first one. */
const LONGEST_WAIT_SECONDS = 30;

/** The kubelet's event has the output of a probe's command, which could hold a secret and is left out. */
const FAILED_EVENT = /^Liveness probe (failed|errored)/;

export function hasLivenessProbe({ template }: ServiceSpec): boolean {
  return entriesOf(template?.spec?.containers).some(({ livenessProbe }) => livenessProbe !== undefined);
}

/** Gives whether each probe was seen to pass. A probe that can be neither asked nor awaited is left to the kubelet. */
export async function checkLiveness(candidate: Candidate): Promise<boolean> {
  const pod = await candidate
    .readyPod()
    .catch(candidate.tools.client.unlessForbidden("whether a liveness probe passes"));
  if (pod === FORBIDDEN) return false;
  const probed = pod.spec?.containers?.filter(({ livenessProbe }) => livenessProbe) ?? [];
  const results = await Promise.all(probed.map((container) => checkContainer(candidate, pod, container)));
  return results.every(Boolean);
}

/**
 * An app may fail its probe at first, for as long as the kubelet lets it. So one good answer passes the probe, and it fails
 * only when the kubelet has had the time to give up.
 */
async function checkContainer(candidate: Candidate, pod: Pod, container: Container): Promise<boolean> {
  const { client, progress } = candidate.tools;
  const probe = container.livenessProbe as Probe;
  const { initialDelaySeconds = 0, periodSeconds = 10, timeoutSeconds = 1, failureThreshold = 3 } = probe;
  const started = Date.now();
  const firstProbeSeconds = initialDelaySeconds + periodSeconds + timeoutSeconds;
  const lastProbeSeconds = firstProbeSeconds + periodSeconds * (failureThreshold - 1);
  const isPast = (seconds: number): boolean => Date.now() - started > 1000 * seconds;
  const title = `the liveness probe of the container ${container.name}`;
  const fail = (how: string): Failed =>
    new Failed("livenessProbe", `${title} ${how}`, ["Kubernetes would restart the container again and again."]);

  for (; ; await sleep(POLL_MS)) {
    const status = await statusOf(candidate, pod, container);
    if (status !== undefined && status < 400) return true;
    if (status === undefined && firstProbeSeconds > LONGEST_WAIT_SECONDS) {
      candidate.tools.note(
        `Not checked: ${title}. The API server's proxy cannot ask that probe, and the kubelet first does so after ${firstProbeSeconds} s.`,
      );
      return false;
    }
    progress(`Waiting for ${candidate.name} to pass ${title}`);

    const now = (await podsOf(client, candidate.ref)).find(({ metadata }) => metadata.uid === pod.metadata.uid);
    // A pod that no request reaches is scaled away in the end, and another is woken in its place.
    if (!now || now.metadata.deletionTimestamp) return checkContainer(candidate, await candidate.readyPod(), container);
    const hasRestarted = restartsOf(now, container.name) > restartsOf(pod, container.name);
    if (status !== undefined) {
      if (hasRestarted || isPast(lastProbeSeconds)) throw fail(`is answered with ${status}`);
      continue;
    }
    const events = await client
      .list<Event>(`${apiPath("v1", "events", pod.metadata.namespace)}?fieldSelector=type%3DWarning`)
      .catch(client.unlessForbidden("whether a liveness probe passes"));
    if (events === FORBIDDEN) return false;
    const hasFailedOnce = matchInEvents(FAILED_EVENT, [pod.metadata.uid], events) !== undefined;
    if (hasFailedOnce && hasRestarted) throw fail("fails");
    // After its last probe, the kubelet needs a moment to restart the container and to say so.
    if (isPast(hasFailedOnce ? lastProbeSeconds + periodSeconds + 5 : firstProbeSeconds + 1)) return true;
  }
}

/** The status with which the app answers an HTTP probe. Undefined for any other probe, and where the proxy gets no answer. */
async function statusOf(
  { tools }: Candidate,
  pod: Pod,
  { livenessProbe, ports }: Container,
): Promise<number | undefined> {
  const { httpGet, timeoutSeconds = 1 } = livenessProbe ?? {};
  const headers = httpGet?.httpHeaders?.map(({ name = "", value = "" }) => [name, value] as const) ?? [];
  if (!httpGet || httpGet.host || headers.some(([name]) => UNPROXIED_HEADER.test(name))) return undefined;
  const answer = await askPod(tools.client, {
    pod: pod.metadata,
    port: ports?.find(({ name }) => name === httpGet.port)?.containerPort ?? Number(httpGet.port),
    isHttps: httpGet.scheme === "HTTPS",
    path: httpGet.path ?? "/",
    headers: { "user-agent": "kube-probe/knative-stack", ...Object.fromEntries(headers) },
    // The way through the API server takes time that the kubelet does not need.
    timeoutMs: 1000 * timeoutSeconds + 5_000,
  });
  return isAnswer(answer) ? answer.status : undefined;
}

// Counts the requests that a revision answers from now on. Each of its pods has a queue-proxy, which counts since its own start.
import type { ObjectRef } from "../../../core/objects";
import type { ClusterClient } from "../../../kube/client";
import { askPod, isAnswer } from "../../../kube/pod-proxy";
import type { Pod } from "../../../kube/types";
import { isServing, podsOf, portOf } from "./pods";
import type { Counts } from "./verdict";

/** Of a larger revision, this many pods are a fair sample. Each read is about 90 KB. */
const MOST_PODS = 5;
const READ_TIMEOUT_MS = 5_000;

/** A line with a count of requests. The first name is that of Serving from 1.19 on. */
const COUNT = /^(?:http_server_request_duration_seconds_count|revision_request_count)\{(.*)\} (\S+)/gm;
const STATUS = /(?:^|,)(?:http_response_status_code|response_code)="(\d+)"/;

export function countsIn(metrics: string): Counts {
  const counts = { requests: 0, failed: 0 };
  for (const [, labels = "", count] of metrics.matchAll(COUNT)) {
    counts.requests += Number(count);
    if (Number(STATUS.exec(labels)?.[1]) >= 500) counts.failed += Number(count);
  }
  return counts;
}

/** Gives a pod's counts since its queue-proxy started, or why they cannot be read. */
export async function readCounts(client: ClusterClient, pod: Pod): Promise<Counts | string> {
  const request = { pod: pod.metadata, port: portOf(pod, "metrics"), path: "/metrics", timeoutMs: READ_TIMEOUT_MS };
  const answer = await askPod(client, request);
  if (!isAnswer(answer)) return answer.failure;
  return answer.status === 200 ? countsIn(answer.body) : `its metrics are answered with ${answer.status}`;
}

export class Meter {
  /** Since the first read. */
  readonly counts: Counts = { requests: 0, failed: 0 };
  /** The most times that the containers of one pod have restarted since the first read. */
  restarts = 0;
  /** The pods of the first read, by their uids. What these had counted by then is from before. */
  private atFirst: Map<string, Pod> | undefined;
  private readonly last = new Map<string, Counts>();

  constructor(
    private readonly client: ClusterClient,
    private readonly revision: Pick<ObjectRef, "name" | "namespace">,
  ) {}

  /** Brings the counts up to date. Gives the reason if a pod that serves cannot be read, so that the counts lag behind. */
  async read(): Promise<string | undefined> {
    const pods = await podsOf(this.client, this.revision);
    const atFirst = (this.atFirst ??= new Map(pods.map((pod) => [pod.metadata.uid, pod])));
    for (const pod of pods)
      this.restarts = Math.max(this.restarts, allRestartsOf(pod) - allRestartsOf(atFirst.get(pod.metadata.uid)));

    // A pod that has been read before stays in the sample, also while it drains.
    const isKnown = (pod: Pod): boolean => this.last.has(pod.metadata.uid);
    const known = pods.filter(isKnown);
    const room = Math.max(MOST_PODS - known.filter(isServing).length, 0);
    const further = pods.filter((pod) => !isKnown(pod) && isServing(pod)).slice(0, room);
    const failures = await Promise.all([...known, ...further].map((pod) => this.add(pod, atFirst)));
    return failures.find(Boolean);
  }

  private async add(pod: Pod, atFirst: Map<string, Pod>): Promise<string | undefined> {
    const { name, uid } = pod.metadata;
    const now = await readCounts(this.client, pod);
    if (typeof now === "string") return isServing(pod) ? `the pod ${name}: ${now}` : undefined;

    const last = this.last.get(uid);
    // Only counts that fall are taken for a restart. A pod's status may tell of a restart after its new counts have been read,
    // and those would then be added twice. Where the new counts have already passed the old, some requests are missed.
    const hasRestarted = last && (now.failed < last.failed || now.requests - now.failed < last.requests - last.failed);
    const zero = { requests: 0, failed: 0 };
    const before = hasRestarted ? zero : (last ?? (atFirst.has(uid) ? now : zero));
    this.counts.requests += now.requests - before.requests;
    this.counts.failed += now.failed - before.failed;
    this.last.set(uid, now);
    return undefined;
  }
}

function allRestartsOf(pod: Pod | undefined): number {
  return pod?.status?.containerStatuses?.reduce((sum, { restartCount = 0 }) => sum + restartCount, 0) ?? 0;
}

// What the files that run Knative's own programs share.
import { setTimeout as sleep } from "node:timers/promises";
import type { Sandbox } from "../sandbox/base";
import { inOrderOn } from "../sandbox/in-order";
import { startRealSandbox } from "../sandbox/real";

export const useRealSandbox = () => inOrderOn(startRealSandbox);

const PAUSE_MS = 50;
const MOST_REQUESTS = 6000;

/** Sends requests at a steady rate, without waiting for each, for as long as `work` runs. */
export async function underRequests<T>(request: () => Promise<{ status: number }>, work: () => Promise<T>) {
  const sent: Promise<{ at: number; status: number }>[] = [];
  let working = true;
  const load = (async () => {
    for (; working && sent.length < MOST_REQUESTS; await sleep(PAUSE_MS)) {
      const at = Date.now();
      sent.push(request().then((answer) => ({ ...answer, at })));
    }
  })();
  const result = await work().finally(() => (working = false));
  await load;
  const answers = await Promise.all(sent);
  return { result, sent: answers.length, lost: answers.filter(({ status }) => status !== 200) };
}

/** The pods of Knative's workloads that are not on their way out. */
export async function livePods({ api }: Sandbox, namespace: string): Promise<any[]> {
  const pods = await api.list("Pod", namespace);
  return pods.filter(({ metadata, spec }) => !metadata.deletionTimestamp && spec.restartPolicy === "Always");
}

/** The workloads of a namespace that get new pods while `work` runs. */
export async function restartedBy(sandbox: Sandbox, namespace: string, work: () => Promise<unknown>) {
  const before = (await livePods(sandbox, namespace)).map(({ metadata }) => metadata.uid);
  await work();
  const fresh = (await livePods(sandbox, namespace)).filter(({ metadata }) => !before.includes(metadata.uid));
  return [...new Set(fresh.map(({ metadata }) => metadata.generateName.replace(/(-\w{8,10})?-$/, "")))].sort();
}

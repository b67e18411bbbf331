// `status`: one look at a cluster, or as many as it takes.
import { setTimeout as sleep } from "node:timers/promises";
import type { ClusterClient } from "../../cluster/client";
import { ClusterError } from "../../cluster/kubeconfig";
import { type ClusterOptions, connect } from "../live";
import { explainUnreadable, type Format, print, tell } from "../output";
import { progressOf, statusBlocks, statusData } from "./format";
import { readStatus, type Status } from "./read";

const EXIT_CODES = { healthy: 0, unhealthy: 3, "not-installed": 4, unreachable: 5 };
const POLL_MS = 1_000;
const LOOKS_AGAIN = 10;
const LOOK_AGAIN_MS = 300;

export interface StatusOptions extends ClusterOptions {
  output: Format;
  wait?: boolean;
  /** In seconds. */
  timeout: number;
}

export async function runStatus(options: StatusOptions): Promise<number> {
  try {
    const status = await watch(connect(options), options.wait ? options.timeout : 0);
    await print(options.output, statusData(status), () => statusBlocks(status));
    return EXIT_CODES[status.state];
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    tell(`error: ${explainUnreadable(error.message)}`);
    const result = { state: "unreachable", reason: error.message };
    if (options.output !== "table") await print(options.output, result, () => []);
    return EXIT_CODES.unreachable;
  }
}

/** The first healthy status, or the one at the deadline. */
async function watch(client: ClusterClient, seconds: number): Promise<Status> {
  const start = Date.now();
  const left = (): number => start + 1000 * seconds - Date.now();
  for (let said = ""; ; await sleep(Math.max(0, Math.min(POLL_MS, left())))) {
    let progress: string;
    try {
      const status = await readObserved(client);
      if (status.state === "healthy" || left() <= 0) return status;
      progress = progressOf(status);
    } catch (error) {
      if (!(error instanceof ClusterError && error.passing) || left() <= 0) throw error;
      progress = error.message;
    }
    if (progress !== said) tell(`Waiting (${Math.round((Date.now() - start) / 1000)}s): ${progress}`);
    said = progress;
  }
}

/**
 * Between a change to a workload and Kubernetes' first look at it, nothing tells whether pods will be replaced. The
 * Operator makes such a change just after an install, to an annotation alone. So this reads again, for a few seconds.
 */
async function readObserved(client: ClusterClient): Promise<Status> {
  for (let left = LOOKS_AGAIN; ; left--) {
    const status = await readStatus(client);
    if (left === 0 || !status.parts.some(({ workloads }) => workloads.some(({ unobserved }) => unobserved)))
      return status;
    await sleep(LOOK_AGAIN_MS);
  }
}

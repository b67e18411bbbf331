// `status`: one read of a cluster, or as many as it takes.
import { poll } from "../../core/poll";
import type { ClusterClient } from "../../kube/client";
import { asClusterError, ClusterError } from "../../kube/errors";
import { type ClusterOptions, connect } from "../live";
import { explainUnreadable, type Format, print, tell } from "../output";
import { progressOf, statusBlocks, statusData } from "./format";
import { readStatus, type Status } from "./read";

const EXIT_CODES = { healthy: 0, unhealthy: 3, "not-installed": 4, unreachable: 5 };
const UNOBSERVED_MS = 3_000;
const UNOBSERVED_PAUSE_MS = 300;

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
  let said = "";
  const last = await poll(() => readObserved(client).catch(asClusterError), {
    until: (status) => (status instanceof ClusterError ? !status.passing : status.state === "healthy"),
    timeoutMs: 1000 * seconds,
    meanwhile(status) {
      const progress = status instanceof ClusterError ? status.message : progressOf(status);
      if (progress !== said) tell(`Waiting (${Math.round((Date.now() - start) / 1000)}s): ${progress}`);
      said = progress;
    },
  });
  if (last instanceof ClusterError) throw last;
  return last;
}

/**
 * Between a change to a workload and Kubernetes' first look at it, nothing tells whether pods will be replaced. The
 * Operator makes such a change just after an install, to an annotation alone. So this reads again, for a few seconds.
 */
function readObserved(client: ClusterClient): Promise<Status> {
  return poll(() => readStatus(client), {
    until: ({ parts }) => !parts.some(({ workloads }) => workloads.some(({ unobserved }) => unobserved)),
    timeoutMs: UNOBSERVED_MS,
    pauseMs: () => UNOBSERVED_PAUSE_MS,
  });
}

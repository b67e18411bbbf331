// After internal TLS is turned on or off, a Knative Service answers again only once every pod on its path is new.
import { setTimeout as sleep } from "node:timers/promises";
import type { ClusterClient } from "../cluster/client";
import { asClusterError } from "../cluster/kubeconfig";
import { readRevisionsBehind } from "../cluster/revisions";
import { listed } from "../model/text";
import { partOf } from "../plan";
import type { Update } from "./context";

const MOST_NAMED = 10;

/** At the timeout this only warns, because an app that cannot start should not fail the platform's update. */
export async function awaitRevisions({ report, plan }: Update, client: ClusterClient, tls: boolean): Promise<void> {
  const deadline = Date.now() + 1000 * plan.timeoutSeconds;
  const read = (): Promise<string[]> => readRevisionsBehind(client, partOf(plan, "serving").namespace, tls);
  report.progress("Serving: waiting for the pods of Knative Services to restart");
  try {
    let behind = await read();
    while (behind.length > 0 && Date.now() < deadline) {
      await sleep(1000);
      report.throwIfFailed();
      behind = await read();
    }
    if (behind.length === 0) return;
    report.warn(`These revisions may not answer until their pods have restarted: ${listed(behind, MOST_NAMED)}.`);
  } catch (error) {
    report.warn(`Whether the pods of Knative Services have restarted cannot be read: ${asClusterError(error).message}`);
  }
}

// After internal TLS is turned on or off, a Knative Service answers again only once its own pods have restarted.
import { setTimeout as sleep } from "node:timers/promises";
import type { ClusterClient } from "../cluster/client";
import { ClusterError } from "../cluster/kubeconfig";
import { readRevisionsBehind } from "../cluster/revisions";
import { listed } from "../plan/problems";
import type { Scope } from "./scope";

const MOST_NAMED = 10;

/** It ends in a warning and not in a failure: an app that cannot start is not the platform's to mend. */
export async function awaitRevisions({ report, outline }: Scope, client: ClusterClient, tls: boolean): Promise<void> {
  const deadline = Date.now() + 1000 * outline.timeoutSeconds;
  report.progress("Serving: waiting for the pods of Knative Services to restart");
  try {
    let behind = await readRevisionsBehind(client, tls);
    while (behind.length > 0 && Date.now() < deadline) {
      await sleep(1000);
      report.throwIfFailed();
      behind = await readRevisionsBehind(client, tls);
    }
    if (behind.length === 0) return;
    report.warn(`These revisions may not answer until their pods have restarted: ${listed(behind, MOST_NAMED)}.`);
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    report.warn(`Whether the pods of Knative Services have restarted cannot be read: ${error.message}`);
  }
}

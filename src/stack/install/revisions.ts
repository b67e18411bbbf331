// After internal TLS is turned on or off, a Knative Service answers again only once every pod on its path is new.
import { poll } from "../../core/poll";
import { listed } from "../../core/text";
import type { ClusterClient } from "../../kube/client";
import { asClusterError } from "../../kube/errors";
import { readRevisionsBehind } from "../cluster/revisions";
import { partOf } from "../plan";
import type { StackUpdate } from "./update";

const MOST_NAMED = 10;

/** At the timeout this only warns, because an app that cannot start should not fail the platform's update. */
export async function awaitRevisions(
  { report, plan }: StackUpdate,
  client: ClusterClient,
  tls: boolean,
): Promise<void> {
  const read = (): Promise<string[]> => {
    report.throwIfFailed();
    return readRevisionsBehind(client, partOf(plan, "serving").namespace, tls);
  };
  report.progress("Serving: waiting for the pods of Knative Services to restart");
  try {
    const behind = await poll(read, { until: ({ length }) => length === 0, timeoutMs: 1000 * plan.timeoutSeconds });
    if (behind.length === 0) return;
    report.warn(`These revisions may not answer until their pods have restarted: ${listed(behind, MOST_NAMED)}.`);
  } catch (error) {
    report.warn(`Whether the pods of Knative Services have restarted cannot be read: ${asClusterError(error).message}`);
  }
}

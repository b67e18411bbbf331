// After internal TLS is turned on or off, a Knative Service answers again only once every pod on its path is new.
import { poll } from "../../core/poll";
import { listed } from "../../core/text";
import type { ClusterClient } from "../../kube/client";
import { FORBIDDEN } from "../../kube/errors";
import { readRevisionsBehind } from "../cluster/revisions";
import { partOf } from "../plan";
import type { StackUpdate } from "./update";

const MOST_NAMED = 10;

/**
 * Pods that have not restarted by the timeout only get a warning, because an application that cannot start should not
 * fail the platform's update.
 */
export async function awaitRevisions(
  { report, plan }: StackUpdate,
  client: ClusterClient,
  tls: boolean,
): Promise<void> {
  const read = (): Promise<string[] | typeof FORBIDDEN> => {
    report.throwIfFailed();
    return readRevisionsBehind(client, partOf(plan, "serving").namespace, tls).catch(
      client.unlessForbidden("whether the pods of Knative Services have restarted"),
    );
  };
  report.progress("Serving: waiting for the pods of Knative Services to restart");
  const behind = await poll(read, {
    until: (found) => found === FORBIDDEN || found.length === 0,
    timeoutMs: 1000 * plan.timeoutSeconds,
  }).catch(report.unreadable);
  if (Array.isArray(behind) && behind.length > 0)
    report.warn(`These revisions may not answer until their pods have restarted: ${listed(behind, MOST_NAMED)}.`);
}

// What Eventing's kinds wait for beyond their own Ready, which can be left over from before a change.
import { apiPath } from "../../../kube/client";
import { FORBIDDEN } from "../../../kube/errors";
import type { Pending, Workload } from "../../../kube/health";
import { isOwnedBy } from "../../../kube/objects";
import { readWorkloads } from "../../../kube/workloads";
import {
  doubtful,
  EVENTING_FAULTS,
  type LiveApp,
  OUTPUT,
  pending,
  pendingApp,
  POD_FAULTS,
  type Readiness,
  type ReadinessPoll,
} from "../../shared/readiness";

/** Eventing also says False while it waits, so most of its reasons count as faults only once they have lasted. */
export const EVENTING_READINESS: Readiness = {
  faults: EVENTING_FAULTS,
  // An image may take minutes to pull, and Kafka's probe of its data plane waits for a mounted ConfigMap.
  doubts: /^(?!(ProbeStatus|MinimumReplicasUnavailable|DeploymentUnavailable)$)/,
  whyUnobserved: async ({ ref }) =>
    doubtful(`${ref.kind} ${ref.name}`, "no controller has seen it. Check that the one for its kind runs"),
};

/** A flow is ready by its Subscriptions' last status, and says only that some are not. */
export const FLOW_READINESS: Readiness = {
  ...EVENTING_READINESS,
  async beyondReady({ client, ref, live }) {
    const all = await client
      .list<LiveApp>(apiPath("messaging.knative.dev/v1", "subscriptions", ref.namespace))
      .catch(client.unlessForbidden("whether the Subscriptions of a flow are ready"));
    for (const each of all === FORBIDDEN ? [] : all.filter(isOwnedBy(live.metadata))) {
      const [found] = await pendingApp(EVENTING_READINESS, {
        client,
        ref: { ...ref, kind: "Subscription", name: each.metadata.name },
        live: each,
      });
      if (found) return found;
    }
    return undefined;
  },
};

/** A source is ready while its Deployment is available, which the old pods keep it. */
export const DEPLOYMENT_READINESS: Readiness = {
  ...EVENTING_READINESS,
  beyondReady: (reading) => pendingWorkload(reading, isOwnedBy(reading.live.metadata)),
};

/** The first of the wanted Deployments or StatefulSets in the object's namespace that has not rolled out. */
export async function pendingWorkload(
  reading: ReadinessPoll,
  wanted: (workload: Workload) => boolean,
): Promise<Pending | undefined> {
  const all = await readWorkloads(reading.client, String(reading.ref.namespace), wanted).catch(
    reading.client.unlessForbidden("whether the pods of a source have rolled out"),
  );
  const found = all === FORBIDDEN ? undefined : all.find(({ done, kind }) => !done && kind !== "Job");
  if (!found) return undefined;
  const { kind, name, stuck, progress, crashing, restarts } = found;
  const isFault = found.refused === true || POD_FAULTS.test(stuck ?? "");
  // Such a pod may read any Secret, whose values could not be told from the rest of its output.
  const detail =
    stuck?.replace(
      OUTPUT,
      `$1. See: kubectl logs -n ${reading.ref.namespace} ${kind.toLowerCase()}/${name} --previous`,
    ) ?? progress;
  return { ...pending(`${kind} ${name}`, detail, isFault), stuck: stuck !== undefined, crashing, restarts };
}

// The readiness waits that Eventing's kinds share. An object's Ready can be left over from before a change, so some kinds also
// wait for the Subscriptions or the pods that Eventing makes for them.
import type { ObjectRef } from "../../../core/objects";
import { apiPath, type ClusterClient } from "../../../kube/client";
import { FORBIDDEN } from "../../../kube/errors";
import type { Pending, Workload } from "../../../kube/health";
import { isOwnedBy } from "../../../kube/objects";
import { readWorkloads } from "../../../kube/workloads";
import {
  doubtful,
  type LiveApp,
  OUTPUT,
  pending,
  pendingApp,
  POD_FAULTS,
  type Readiness,
  type ReadinessPoll,
} from "../../shared/readiness";
import type { SubscriptionSpec } from "../../shared/specs";

/** The reasons of Ready=False in Eventing that are always faults. The last two lines are those of Eventing's Kafka components. */
export const EVENTING_FAULTS = new RegExp(
  [
    "^(BrokerDoesNotExist|DependencyDoesNotExist|ChannelTemplateFailed|ChannelFailure|Unable to get the .* URI)$",
    "^Failed to (get broker auth secret|obtain Kafka cluster admin|create topic|resolve trigger config)",
    "^Topic is not present or invalid$",
  ].join("|"),
);

/** Eventing also reports Ready=False while it is still at work, so most of its reasons count as faults only once they have lasted. */
export const EVENTING_READINESS: Readiness = {
  faults: EVENTING_FAULTS,
  // Every reason but these three, which may rightly last long: an image can take minutes to pull, and Kafka's probe of its
  // data plane waits for a mounted ConfigMap.
  doubts: /^(?!(ProbeStatus|MinimumReplicasUnavailable|DeploymentUnavailable)$)/,
  whyUnobserved: async ({ ref }) =>
    doubtful(`${ref.kind} ${ref.name}`, "no controller has seen it. Check that the controller for its kind runs"),
};

/**
 * For a Sequence or a Parallel. Its Ready comes from the last status of its Subscriptions, which may be from before the change.
 * And where a Subscription is not ready, the flow does not tell which, or why.
 */
export const FLOW_READINESS: Readiness = {
  ...EVENTING_READINESS,
  async beyondReady({ client, ref, live: flow }) {
    const subscriptions = await client
      .list<LiveApp<SubscriptionSpec>>(apiPath("messaging.knative.dev/v1", "subscriptions", ref.namespace))
      .catch(client.unlessForbidden("whether the Subscriptions of a flow are ready"));
    if (subscriptions === FORBIDDEN) return undefined;
    return firstPending(
      EVENTING_READINESS,
      client,
      { ...ref, kind: "Subscription" },
      subscriptions.filter(isOwnedBy(flow.metadata)),
    );
  },
};

/** For a source that runs a Deployment. It is Ready while the Deployment is available, and the old pods are enough for that. */
export const DEPLOYMENT_READINESS: Readiness = {
  ...EVENTING_READINESS,
  beyondReady: (poll) => pendingWorkload(poll, isOwnedBy(poll.live.metadata)),
};

/** What the first of `objects` that is not ready waits for. All have the kind and the namespace of `type`. */
export async function firstPending(
  readiness: Readiness,
  client: ClusterClient,
  type: Omit<ObjectRef, "name">,
  objects: LiveApp[],
): Promise<Pending | undefined> {
  for (const live of objects) {
    const [found] = await pendingApp(readiness, { client, ref: { ...type, name: live.metadata.name }, live });
    if (found) return found;
  }
  return undefined;
}

/** Of the Deployments and StatefulSets in the polled object's namespace, the first that is wanted and has not rolled out. */
export async function pendingWorkload(
  { client, ref }: ReadinessPoll,
  isWanted: (workload: Workload) => boolean,
): Promise<Pending | undefined> {
  const workloads = await readWorkloads(client, String(ref.namespace), isWanted).catch(
    client.unlessForbidden("whether the pods of a source have rolled out"),
  );
  if (workloads === FORBIDDEN) return undefined;
  const rollingOut = workloads.find(({ done, kind }) => !done && kind !== "Job");
  if (!rollingOut) return undefined;

  const { kind, name, stuck, refused, progress, crashing, restarts } = rollingOut;
  const isFault = refused === true || POD_FAULTS.test(stuck ?? "");
  // The container's output is not shown. The pod may read any Secret, and we could not tell those values from the rest.
  const logsCommand = `kubectl logs -n ${ref.namespace} ${kind.toLowerCase()}/${name} --previous`;
  const detail = stuck?.replace(OUTPUT, `$1. See: ${logsCommand}`) ?? progress;
  return { ...pending(`${kind} ${name}`, detail, isFault), stuck: stuck !== undefined, crashing, restarts };
}

// What a Service waits for beyond its own Ready: its newest revision, and its route after a change of labels.
import { sameData } from "../../../core/data";
import type { Labels, ObjectRef } from "../../../core/objects";
import { apiPath, type ClusterClient } from "../../../kube/client";
import { diagnose, type Event, type Pod } from "../../../kube/diagnosis";
import { asClusterError, ClusterError } from "../../../kube/errors";
import type { Pending, Workload } from "../../../kube/health";
import type { KubeObject } from "../../../kube/objects";
import {
  type AppStatus,
  describeCondition,
  type LiveApp,
  notReady,
  pending,
  type Readiness,
  readyOf,
  SERVING_FAULTS,
} from "../../readiness";

type Ingress = KubeObject<{ rules?: { hosts: string[]; visibility?: string }[] }, AppStatus>;

const INGRESS = { apiVersion: "networking.internal.knative.dev/v1alpha1", kind: "Ingress" };

/** Serving reports these faults of a pod only at the revision's progress deadline, which is ten minutes away. */
const POD_FAULTS =
  /^(ErrImage|ImagePullBackOff|InvalidImageName|\w+Container\w*Error|CrashLoop|FailedMount.*not found)/;

export const serviceReadiness: Readiness = {
  faults: SERVING_FAULTS,
  async beyondReady(reading) {
    const { client, ref, live, before } = reading;
    const { latestCreatedRevisionName: newest, latestReadyRevisionName } = live.status ?? {};
    if (!newest) return undefined;
    if (newest !== latestReadyRevisionName) {
      // Whoever deploys an app may lack the right to read its pods, and then gets the Service's own words.
      const revision = await pendingRevision(client, { ...ref, kind: "Revision", name: newest }).catch(asClusterError);
      return revision && !(revision instanceof ClusterError) ? revision : notReady(reading, SERVING_FAULTS);
    }
    const relabelled = before && !sameData(before.metadata.labels, live.metadata.labels);
    if (!relabelled || readyOf(live)?.status !== "True") return undefined;
    const routed = await isRouted(client, ref, live).catch(asClusterError);
    return routed ? undefined : pending(`Route ${ref.name}`, "it does not have the Service's new labels yet");
  },
};

/**
 * Labels decide a Service's visibility and domain, and their change makes no new generation, so Ready can be left over
 * from before it. The change has arrived when the route's ingress has the labels, is ready, and serves the Service's URL.
 */
async function isRouted(client: ClusterClient, ref: ObjectRef, { metadata, status }: LiveApp): Promise<boolean> {
  const ingress = await client.find<Ingress>({ ...ref, ...INGRESS });
  if (!ingress) return false;
  const routing = (labels: Labels = {}): unknown =>
    Object.entries(labels)
      .filter(([key]) => !key.startsWith("serving.knative.dev/"))
      .sort();
  const rules = ingress.spec?.rules ?? [];
  const external = rules.filter(({ visibility }) => visibility === "ExternalIP");
  const hosts = (external.length > 0 ? external : rules).flatMap((rule) => rule.hosts);
  return (
    sameData(routing(ingress.metadata.labels), routing(metadata.labels)) &&
    ingress.status?.observedGeneration === ingress.metadata.generation &&
    readyOf(ingress)?.status === "True" &&
    hosts.some((host) => status?.url?.endsWith(`://${host}`))
  );
}

/** Undefined where the revision does not exist, as when its name is taken. The Service then says why. */
async function pendingRevision(client: ClusterClient, ref: ObjectRef): Promise<Pending | undefined> {
  const revision = await client.find<LiveApp>(ref);
  if (!revision) return undefined;
  const [what, ready] = [`Revision ${ref.name}`, readyOf(revision)];
  if (ready?.status === "False") return pending(what, describeCondition(ready), true);
  const selector = `?labelSelector=${encodeURIComponent(`serving.knative.dev/revision=${ref.name}`)}`;
  const [[deployment], pods, events] = await Promise.all([
    client.list<Workload>(apiPath("apps/v1", "deployments", ref.namespace) + selector),
    client.list<Pod>(apiPath("v1", "pods", ref.namespace) + selector),
    client.list<Event>(`${apiPath("v1", "events", ref.namespace)}?fieldSelector=type%3DWarning`),
  ]);
  const { stuck } = deployment ? await diagnose(client, deployment, pods, events) : {};
  return stuck
    ? { ...pending(what, stuck, POD_FAULTS.test(stuck)), stuck: true }
    : pending(what, describeCondition(ready));
}

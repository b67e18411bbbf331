// What stands between an object of Knative's and Ready at its present generation, and whether waiting can help.
import type { Labels } from "../catalog/types";
import { apiPath, type ClusterClient, type Condition, type KubeObject } from "../cluster/client";
import { diagnose, type Event, type Pod } from "../cluster/diagnosis";
import { asClusterError, ClusterError } from "../cluster/kubeconfig";
import type { Workload } from "../cluster/workloads";
import { sameData } from "../model/data";
import type { ObjectRef } from "../model/objects";
import type { Pending } from "../plan/live/rollout";

export interface AppStatus {
  observedGeneration?: number;
  conditions?: Condition[];
  url?: string;
  address?: { url?: string };
  latestCreatedRevisionName?: string;
  latestReadyRevisionName?: string;
}

export type LiveApp = KubeObject<{ broker?: string }, AppStatus>;

type Ingress = KubeObject<{ rules?: { hosts: string[]; visibility?: string }[] }, AppStatus>;

const INGRESS = { apiVersion: "networking.internal.knative.dev/v1alpha1", kind: "Ingress" };

/** Serving says Unknown while it works. Eventing also says False while it waits, so only these of its reasons are faults. */
const EVENTING_FAULTS = /^(BrokerDoesNotExist|DependencyDoesNotExist|ChannelTemplateFailed|Unable to get the .* URI)$/;

/** Serving reports these faults of a pod only at the revision's progress deadline, which is ten minutes away. */
const POD_FAULTS =
  /^(ErrImage|ImagePullBackOff|InvalidImageName|\w+Container\w*Error|CrashLoop|FailedMount.*not found)/;

/** Empty once the object is ready. `before` is the object as this update found it. */
export async function pendingApp(
  client: ClusterClient,
  ref: ObjectRef,
  live: LiveApp,
  before?: LiveApp,
): Promise<Pending[]> {
  const { observedGeneration, latestCreatedRevisionName: newest, latestReadyRevisionName } = live.status ?? {};
  if (observedGeneration !== live.metadata.generation) return [await pendingController(client, ref, live)];
  const ready = readyOf(live);
  if (newest && newest !== latestReadyRevisionName) {
    // Whoever deploys an app may lack the right to read its pods, and then gets the Service's own words.
    const revision = await pendingRevision(client, { ...ref, kind: "Revision", name: newest }).catch(asClusterError);
    if (revision && !(revision instanceof ClusterError)) return [revision];
  } else if (ready?.status === "True") {
    const relabelled = newest && before && !sameData(before.metadata.labels, live.metadata.labels);
    const routed = !relabelled || (await isRouted(client, ref, live).catch(asClusterError));
    return routed ? [] : [pending(`Route ${ref.name}`, "it does not have the Service's new labels yet")];
  }
  const isFault = ref.apiVersion.startsWith("serving.") || EVENTING_FAULTS.test(ready?.reason ?? "");
  return [pending(`${ref.kind} ${ref.name}`, describe(ready), ready?.status === "False" && isFault)];
}

/** A Broker's class decides which controller takes it and its Triggers, so none takes a Trigger without a Broker. */
async function pendingController(client: ClusterClient, ref: ObjectRef, { spec }: LiveApp): Promise<Pending> {
  const what = `${ref.kind} ${ref.name}`;
  const name = ref.kind === "Trigger" ? spec?.broker : undefined;
  if (name && !(await client.find({ ...ref, kind: "Broker", name }, true)))
    return pending(what, `there is no Broker ${name} in its namespace`, true);
  return pending(what, `no controller${ref.kind === "Broker" ? " of its class" : ""} has seen this change yet`);
}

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
  if (ready?.status === "False") return pending(what, describe(ready), true);
  const selector = `?labelSelector=${encodeURIComponent(`serving.knative.dev/revision=${ref.name}`)}`;
  const [[deployment], pods, events] = await Promise.all([
    client.list<Workload>(apiPath("apps/v1", "deployments", ref.namespace) + selector),
    client.list<Pod>(apiPath("v1", "pods", ref.namespace) + selector),
    client.list<Event>(`${apiPath("v1", "events", ref.namespace)}?fieldSelector=type%3DWarning`),
  ]);
  const { stuck } = deployment ? await diagnose(client, deployment, pods, events) : {};
  return stuck ? { ...pending(what, stuck, POD_FAULTS.test(stuck)), stuck: true } : pending(what, describe(ready));
}

/** An object that is not ready always counts as unfinished, so that a rerun without the fix fails again. */
function pending(what: string, detail: string, failed = false): Pending {
  return { what, detail, stuck: failed, refused: failed, unfinished: true };
}

function readyOf({ status }: KubeObject<unknown, AppStatus>): Condition | undefined {
  return status?.conditions?.find(({ type }) => type === "Ready");
}

/** A message may end in a container's last lines, which keep their breaks and lose their other control characters. */
function describe(condition: Condition | undefined): string {
  const words = [condition?.reason, condition?.message?.trim()].filter(Boolean).join(": ");
  return words.replace(/(?!\n)\p{Cc}/gu, " ").replaceAll("\n", "\n  ") || "it is not ready yet";
}

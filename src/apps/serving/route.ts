// Whether a change of a Service's metadata has reached the ingress.
// Labels decide a Service's visibility and its domain, and an annotation decides whether plain HTTP is redirected. A change of
// metadata makes no new generation, so the Service's Ready=True may be left over from before the change.
import { sameData } from "../../core/data";
import type { Labels } from "../../core/objects";
import { FORBIDDEN } from "../../kube/errors";
import type { Pending } from "../../kube/health";
import type { KubeObject } from "../../kube/types";
import { type AppStatus, pending, type ReadinessPoll, readyOf } from "../shared/readiness";
import { Visibility } from "./args";
import { httpProtocolIn, VISIBILITY_LABEL } from "./render";
import type { LiveService, ServicePoll } from "./types";

/** Knative's own Ingress, and not Kubernetes'. It has the name of its Service or DomainMapping, whose metadata it gets. */
type Ingress = KubeObject<{ rules?: { hosts: string[]; visibility?: string }[] }, AppStatus>;

const INGRESS = { apiVersion: "networking.internal.knative.dev/v1alpha1", kind: "Ingress" };

/** Where we may not read the Ingress, how long we wait to see whether new labels change the Service's URL. */
const URL_CHANGE_MS = 10_000;

export async function pendingRoute(poll: ServicePoll): Promise<Pending | undefined> {
  const { ref, live } = poll;
  const what = `Route ${ref.name}`;
  // This check does not ask whether the label has changed, so it also works in a rerun that finds the label written already.
  const isPublic = withoutScheme(live.status?.url) !== withoutScheme(live.status?.address?.url);
  if (isClusterLocal(live) && isPublic) return pending(what, "it is still public");
  if (!(await haveLabelsArrived(poll))) return pending(what, "it does not have the Service's new labels yet");
  return pendingRedirect(poll);
}

/** For a Service or a DomainMapping: waits until its Ingress has a changed setting for plain HTTP. */
export async function pendingRedirect({ client, ref, live, before }: ReadinessPoll): Promise<Pending | undefined> {
  const protocol = protocolOf(live);
  if (!before || protocolOf(before) === protocol || readyOf(live)?.status !== "True") return undefined;
  const ingress = await client
    .find<Ingress>({ ...ref, ...INGRESS })
    .catch(client.unlessForbidden("whether the ingress has a Service's new setting for plain HTTP"));
  if (ingress === FORBIDDEN) return undefined;
  if (ingress && protocolOf(ingress) === protocol && isReady(ingress)) return undefined;
  return pending(`Ingress ${ref.name}`, "it does not have the new setting for plain HTTP yet");
}

async function haveLabelsArrived({ client, ref, live, before, waitedMs = 0 }: ServicePoll): Promise<boolean> {
  if (!before || sameData(before.metadata.labels, live.metadata.labels)) return true;
  const ingress = await client
    .find<Ingress>({ ...ref, ...INGRESS })
    .catch(client.unlessForbidden("whether the ingress has a Service's new labels"));
  if (ingress !== FORBIDDEN) return ingress !== undefined && isUpToDate(ingress, live);
  // Without the Ingress we go by the URL, as Serving reports a new URL as ready only once the ingress has it.
  // For a cluster-local Service, `pendingRoute` has checked the URL already.
  return isClusterLocal(live) || live.status?.url !== before.status?.url || waitedMs >= URL_CHANGE_MS;
}

/** Whether the Ingress has the Service's labels, is ready, and serves the Service's URL. */
function isUpToDate(ingress: Ingress, { metadata, status }: LiveService): boolean {
  const rules = ingress.spec?.rules ?? [];
  const publicRules = rules.filter(({ visibility }) => visibility === "ExternalIP");
  const hosts = (publicRules.length > 0 ? publicRules : rules).flatMap((rule) => rule.hosts);
  return (
    sameData(withoutServingLabels(ingress.metadata.labels), withoutServingLabels(metadata.labels)) &&
    isReady(ingress) &&
    hosts.some((host) => status?.url?.endsWith(`://${host}`))
  );
}

/** Serving adds labels of its own to an Ingress, which the Service does not have. */
function withoutServingLabels(labels: Labels = {}): Labels {
  return Object.fromEntries(Object.entries(labels).filter(([key]) => !key.startsWith("serving.knative.dev/")));
}

function isReady(ingress: Ingress): boolean {
  return ingress.status?.observedGeneration === ingress.metadata.generation && readyOf(ingress)?.status === "True";
}

function isClusterLocal({ metadata }: LiveService): boolean {
  return metadata.labels?.[VISIBILITY_LABEL] === Visibility.ClusterLocal;
}

function protocolOf({ metadata }: KubeObject): string | undefined {
  const [, protocol] = httpProtocolIn(metadata.annotations);
  return protocol;
}

function withoutScheme(url = ""): string {
  return url.replace(/^\w+:\/\//, "");
}

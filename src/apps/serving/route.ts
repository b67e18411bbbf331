// Whether a change of metadata has reached the ingress. Labels decide a Service's visibility and its domain, and an annotation
// its redirect. Their change makes no new generation, so Ready can be left over from before it.
import { sameData } from "../../core/data";
import type { Labels } from "../../core/objects";
import { FORBIDDEN } from "../../kube/errors";
import type { Pending } from "../../kube/health";
import type { KubeObject } from "../../kube/objects";
import { type AppStatus, type LiveApp, pending, type ReadinessPoll, readyOf } from "../shared/readiness";
import { Visibility } from "./args";
import { httpProtocolIn, VISIBILITY_LABEL } from "./render";

type Ingress = KubeObject<{ rules?: { hosts: string[]; visibility?: string }[] }, AppStatus>;

const INGRESS = { apiVersion: "networking.internal.knative.dev/v1alpha1", kind: "Ingress" };

/** How long a URL gets to change, where nothing else tells whether it will. */
const SETTLING_MS = 10_000;

export async function pendingRoute(reading: ReadinessPoll): Promise<Pending | undefined> {
  const { ref, live } = reading;
  const what = `Route ${ref.name}`;
  const hostOf = (url = ""): string => url.replace(/^\w+:\/\//, "");
  // This holds in a rerun too, which finds the label written already.
  const isLocal = live.metadata.labels?.[VISIBILITY_LABEL] === Visibility.ClusterLocal;
  if (isLocal && hostOf(live.status?.url) !== hostOf(live.status?.address?.url))
    return pending(what, "it is still public");
  return (await hasLabels(reading, isLocal))
    ? pendingRedirect(reading)
    : pending(what, "it does not have the Service's new labels yet");
}

/** For a Service or a DomainMapping, whose ingress has its name and gets its annotations. */
export async function pendingRedirect({ client, ref, live, before }: ReadinessPoll): Promise<Pending | undefined> {
  const protocolOf = ({ metadata }: KubeObject): unknown => httpProtocolIn(metadata.annotations)[1];
  if (!before || protocolOf(before) === protocolOf(live) || readyOf(live)?.status !== "True") return undefined;
  const ingress = await client
    .find<Ingress>({ ...ref, ...INGRESS })
    .catch(client.unlessForbidden("whether the ingress has a Service's new setting for plain HTTP"));
  const isDone = ingress === FORBIDDEN || (ingress && protocolOf(ingress) === protocolOf(live) && isCurrent(ingress));
  return isDone ? undefined : pending(`Ingress ${ref.name}`, "it does not have the new setting for plain HTTP yet");
}

function isCurrent(ingress: Ingress): boolean {
  return ingress.status?.observedGeneration === ingress.metadata.generation && readyOf(ingress)?.status === "True";
}

async function hasLabels(
  { client, ref, live, before, waitedMs = 0 }: ReadinessPoll,
  isLocal: boolean,
): Promise<boolean> {
  if (!before || sameData(before.metadata.labels, live.metadata.labels)) return true;
  const ingress = await client
    .find<Ingress>({ ...ref, ...INGRESS })
    .catch(client.unlessForbidden("whether the ingress has a Service's new labels"));
  if (ingress !== FORBIDDEN) return ingress !== undefined && isRouted(ingress, live);
  // Serving reports a new URL as ready only once the ingress has it.
  return isLocal || live.status?.url !== before.status?.url || waitedMs >= SETTLING_MS;
}

/** Whether the ingress has the labels, is ready, and serves the Service's URL. */
function isRouted(ingress: Ingress, { metadata, status }: LiveApp): boolean {
  const routing = (labels: Labels = {}): unknown =>
    Object.entries(labels)
      .filter(([key]) => !key.startsWith("serving.knative.dev/"))
      .sort();
  const rules = ingress.spec?.rules ?? [];
  const external = rules.filter(({ visibility }) => visibility === "ExternalIP");
  const hosts = (external.length > 0 ? external : rules).flatMap((rule) => rule.hosts);
  return (
    sameData(routing(ingress.metadata.labels), routing(metadata.labels)) &&
    isCurrent(ingress) &&
    hosts.some((host) => status?.url?.endsWith(`://${host}`))
  );
}

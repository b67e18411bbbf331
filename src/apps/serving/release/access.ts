// What a release needs of the cluster: the API server's proxy, and for `steps` Serving's request metrics.
import { FIRST_WITH_OPENTELEMETRY, minorNumber } from "../../../catalog/releases";
import type { Labels } from "../../../core/objects";
import { problem, type Problems } from "../../../core/problems";
import { isUnknown } from "../../../core/unknown";
import type { ClusterClient } from "../../../kube/client";
import { ClusterError, FORBIDDEN } from "../../../kube/errors";
import { askPod, isAnswer } from "../../../kube/pod-proxy";
import type { Pod } from "../../../kube/types";
import type { AppFacts } from "../../shared/app";
import { readConfigMap } from "../../shared/knative-config";
import { stableRevision } from "../canary";
import type { ServiceOnCluster } from "../types";
import type { ReleaseSettings } from "./args";
import { hasLivenessProbe } from "./liveness";
import { findStrictMesh } from "./mesh";
import { isServing, podsOf, portOf } from "./pods";

/** A section of Serving's config. */
interface Section {
  data: Labels;
  version: string | undefined;
  isFromStack: boolean;
}

export interface SeenForRelease {
  /** Why no pod of a new revision could be asked. Undefined where one can, or where that is not known. */
  blocked?: string;
  observability?: Section;
  network?: Section;
}

const PROBE_TIMEOUT_MS = 10_000;

const NO_RIGHT = "the provider's user may not list pods, or get pods/proxy, in the Service's namespace";

/** The arg that asks a new revision for answers or for counts, where the program has one. */
export function askingArg({ smokeTests, canary }: ReleaseSettings): string | undefined {
  if (smokeTests?.length) return "smokeTests";
  return canary?.steps ? "canary.steps" : undefined;
}

export async function observeForRelease(app: ServiceOnCluster, client: ClusterClient): Promise<SeenForRelease> {
  const asks = askingArg(app.settings);
  if (!asks && !hasLivenessProbe(app.main.spec)) return {};
  const read = async (name: string): Promise<Section | undefined> => {
    if (app.facts.parts?.serving) return sectionOfStack(app.facts, name);
    const found = await readConfigMap(client, "serving", name);
    const version = found?.metadata.labels?.["app.kubernetes.io/version"];
    return found && { data: found.data ?? {}, version, isFromStack: false };
  };
  const [blocked, observability, network] = await Promise.all([
    asks && whyBlocked(app, client),
    app.settings.canary?.steps && read("observability"),
    app.main.live && read("network"),
  ]);
  return { blocked, observability, network };
}

export function sectionOfStack(facts: AppFacts, name: string): Section | undefined {
  const { config, version } = facts.parts?.serving ?? {};
  if (!config || isUnknown(config) || isUnknown(config[name])) return undefined;
  return { data: config[name] ?? {}, version, isFromStack: true };
}

async function whyBlocked(app: ServiceOnCluster, client: ClusterClient): Promise<string | undefined> {
  const { metadata, live } = app.main;
  const { namespace } = metadata;
  const pods = await podsOf(client, { name: (live && stableRevision(live)) ?? "", namespace }).catch(
    client.unlessForbidden("whether a release can ask the new revision"),
  );
  const pod = pods === FORBIDDEN ? undefined : pods.find(isServing);
  // The API server refuses a user without the right before it looks for the pod, so any name will do.
  const why =
    pods === FORBIDDEN
      ? NO_RIGHT
      : await whyUnreachable(client, pod ?? ({ metadata: { name: "none", namespace } } as Pod));
  if (why !== NO_RIGHT) return pod ? why : findStrictMesh(app.main, client);
  if (!app.writesNothing) return why;
  // A pull request's preview should not have this right.
  const answer = { statusCode: 403, message: 'cannot get resource "pods/proxy"' };
  client.unlessForbidden("whether a release can ask the new revision")(new ClusterError(why, false, answer));
  return undefined;
}

/** Asks the pod's queue-proxy a probe that the queue-proxy answers itself, so the app has no part in the result. */
export async function whyUnreachable(client: ClusterClient, pod: Pod): Promise<string | undefined> {
  const answer = await askPod(client, {
    pod: pod.metadata,
    port: portOf(pod, "requests"),
    path: "/",
    headers: { "k-network-probe": "queue" },
    timeoutMs: PROBE_TIMEOUT_MS,
  });
  if (!isAnswer(answer) && answer.proxyStatus === 403) return NO_RIGHT;
  // A mesh that does not let the request in answers 403 in the pod's place, or drops the connection.
  if (isAnswer(answer) && answer.status !== 403) return undefined;
  const said = isAnswer(answer) ? "it was answered with 403" : answer.failure;
  return `the API server's proxy does not reach the pod ${pod.metadata.name}, as where a mesh or a NetworkPolicy blocks it (${said})`;
}

/** For an update that makes a revision. */
export function* checkProxy(settings: ReleaseSettings, { blocked }: SeenForRelease): Problems {
  const path = askingArg(settings);
  if (!path || !blocked) return;
  const fix =
    blocked === NO_RIGHT
      ? "Give that user the role edit there, or those two rights."
      : `Let the API server reach the pods on the ports 8012 and 9091, or remove ${path}.`;
  yield problem("cannot-verify", { path, cause: `a new revision cannot be asked: ${blocked}`, fix });
}

export function* checkMetrics({ canary }: ReleaseSettings, section: Section | undefined): Problems {
  if (!canary?.steps || !section) return;
  const { data, version, isFromStack } = section;
  const isOld = version !== undefined && minorNumber(version) < FIRST_WITH_OPENTELEMETRY;
  const key = isOld ? "metrics.request-metrics-backend-destination" : "request-metrics-protocol";
  const protocol = data[key] ?? (isOld ? (data["metrics.backend-destination"] ?? "prometheus") : "none");
  if (protocol === "prometheus" || isUnknown(protocol)) return;
  const setting = isFromStack
    ? `serving.config.observability["${key}"] of the KnativeStack`
    : `${key} in Serving's ConfigMap config-observability`;
  const cause = "the steps are judged by Serving's request metrics, which its pods do not serve";
  yield problem("cannot-verify", { path: "canary.steps", cause, fix: `Set ${setting} to "prometheus".` });
}

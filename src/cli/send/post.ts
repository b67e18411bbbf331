// Posts the event through the API server's proxy, once, and makes sense of the answer.
import type { ListedApp } from "../../apps/shared/listing";
import { jsonObject } from "../../core/data";
import { idOf, type Labels } from "../../core/objects";
import { quote } from "../../core/text";
import { apiPath } from "../../kube/client";
import { networkReason } from "../../kube/http";
import { type ClusterOptions, commandLine } from "../live";
import { tell } from "../output";
import { openWriter } from "../write";
import { type Entrance, mayNot, needsToken, type Obstacle } from "./entrance";

/** What was seen of the request. With `unknown`, no answer came, and the event may have arrived. */
export interface Delivery extends Partial<Obstacle> {
  result: "accepted" | "refused" | "unknown" | "not-sent";
  /** The target's own HTTP status. */
  status?: number;
  revision?: string;
  /** The type of the event with which the target answered. */
  replyType?: string;
}

interface Post {
  target: ListedApp;
  entrance: Entrance;
  headers: Labels;
  body: Buffer;
  timeoutMs: number;
}

const PATIENCE_MS = 3_000;
const SLOW_CHANNEL =
  "An in-memory channel answers only once each delivery has ended, so a subscriber may be starting, be slow, or fail and be retried.";
const LOOK_FIRST = "Look at the subscribers' logs before you send the event again.";

export async function post(cluster: ClusterOptions, { target, entrance, ...request }: Post): Promise<Delivery> {
  const { service, isHttps, port, path, revision } = entrance;
  const write = await openWriter(cluster);
  const isSink = revision !== undefined || target.kind.endsWith("Sink");
  const whySlow = isSink ? "" : `${SLOW_CHANNEL} `;
  const waiting = setTimeout(() => tell(`Waiting for the answer. ${whySlow}`.trim()), PATIENCE_MS);
  const answer = await write({
    ...request,
    method: "POST",
    path: `${apiPath("v1", "services", service.namespace)}/${isHttps ? "https:" : ""}${service.name}:${port}/proxy${path}`,
    headers: { ...request.headers, ...entrance.headers },
  }).catch(networkReason);
  clearTimeout(waiting);
  if (typeof answer === "string") return { result: "unknown", revision, cause: answer, fix: whySlow + LOOK_FIRST };

  const { statusCode: status, headers, text } = answer;
  if (status < 300) return { result: "accepted", status, revision, replyType: headers["ce-type"]?.toString() };
  const body = jsonObject(text);
  const checkInstall = commandLine(["knative-stack", "status"], cluster);
  if (body.kind === "Status" && body.status === "Failure")
    return failureOfProxy(status, String(body.message), entrance, checkInstall);
  const refused = { result: "refused", status, revision } as const;
  const cause = `it answered with HTTP ${status}${text.trim() && ` and ${quote(text.trim())}`}`;
  if (revision) {
    const selector = `serving.knative.dev/revision=${revision}`;
    const logs = commandLine(["kubectl", "logs", "-n", String(target.metadata.namespace), "-l", selector], cluster);
    return { ...refused, cause, fix: `See its logs: ${logs}` };
  }
  if (status === 401 || status === 403) return { ...refused, ...needsToken(target) };
  const fix =
    status >= 500 && !isSink
      ? `An in-memory channel answers so when a delivery has failed, even if others have not. ${LOOK_FIRST}`
      : `Check the event's attributes, and the install with: ${checkInstall}`;
  return { ...refused, cause, fix };
}

function failureOfProxy(
  status: number,
  message: string,
  { service, headers, isHttps }: Entrance,
  checkInstall: string,
): Delivery {
  if (status === 403) {
    const obstacle = mayNot("create services/proxy", service.namespace);
    const why = headers ? ", whose activator alone can wake a revision that has no pod" : "";
    return { result: "not-sent", ...obstacle, cause: obstacle.cause + why };
  }
  const cause = `the API server's proxy to the Service ${idOf(service)} answered ${status}: ${message}`;
  if (/\btls\b|x509|HTTPS client/i.test(message)) {
    const fix = `The address is ${isHttps ? "https" : "http"}. Check Eventing's transport-encryption, and that its certificates are ready.`;
    return { result: "not-sent", obstacle: "tls", cause, fix };
  }
  if (status === 401) return { result: "not-sent", obstacle: "role", cause, fix: "Log in to the cluster again." };
  const fix = `A firewall, a NetworkPolicy or a mesh's strict mTLS can keep the API server from the pods. Check the install with: ${checkInstall}`;
  // A connection that breaks may have carried the event already.
  const wasNotSent = status < 500 || /no endpoints|\bdial\b|no service port/.test(message);
  return { result: wasNotSent ? "not-sent" : "unknown", obstacle: "proxy", cause, fix };
}

// What a developer does on a running Knative: deploys a Service, calls it, and sends it events through a Broker.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { text } from "node:stream/consumers";
import { type Api, pathOf } from "../api";
import { until } from "../processes";

const SERVING = "serving.knative.dev/v1";
const EVENTING = "eventing.knative.dev/v1";

/** Serving does not try to resolve the tag of an image under `dev.local`. */
export const APP_IMAGE = "dev.local/app";

/** Applies an object in `default`, and gives it back once Knative reports it ready. */
export async function applyReady(api: Api, apiVersion: string, kind: string, name: string, spec: object) {
  await api.apply({ apiVersion, kind, metadata: { name, namespace: "default" }, spec });
  let latest: any;
  const isReady = async () => {
    const { metadata, status } = (latest = await api.call("GET", pathOf(kind, `default/${name}`, apiVersion)));
    const ready = status?.conditions?.find(({ type }) => type === "Ready");
    return status?.observedGeneration === metadata.generation && ready?.status === "True";
  };
  await until(`${kind} ${name} to be ready`, isReady).catch((error) => {
    throw new Error(`${error.message}: ${JSON.stringify(latest?.status?.conditions)}`);
  });
  return latest;
}

/** Deploys the sandbox's app as a Knative Service, and gives its URL. */
export async function deployApp(api: Api, name: string, annotations: object = {}): Promise<string> {
  const template = { metadata: { annotations }, spec: { containers: [{ image: APP_IMAGE }] } };
  return (await applyReady(api, SERVING, "Service", name, { template })).status.url;
}

export const referenceTo = (name: string) => ({ ref: { apiVersion: SERVING, kind: "Service", name } });

/** Makes a Broker, and a Trigger that passes one type of event to an app. Gives the Broker's URL. */
export async function subscribe(
  api: Api,
  app: string,
  type: string,
  subscriber: object = referenceTo(app),
): Promise<string> {
  const broker = await applyReady(api, EVENTING, "Broker", "default", {});
  const trigger = { broker: "default", filter: { attributes: { type } }, subscriber };
  await applyReady(api, EVENTING, "Trigger", app, trigger);
  return broker.status.address.url;
}

/** One request on a new connection. A failure to get an answer has the status 0. */
export async function call(url: string, options: https.RequestOptions = {}, body?: string) {
  try {
    const { request } = url.startsWith("https:") ? https : http;
    const sent = request(url, { agent: false, signal: AbortSignal.timeout(30_000), ...options }).end(body);
    const [response] = await once(
      sent.on("error", () => undefined),
      "response",
    );
    return { status: response.statusCode as number, body: await text(response) };
  } catch (error) {
    return { status: 0, body: String(error) };
  }
}

/** Posts a CloudEvent, and gives its id once it is accepted. */
export async function sendEvent(url: string, type: string, id: string = randomUUID()): Promise<string> {
  const attributes = { "ce-specversion": "1.0", "ce-id": id, "ce-type": type, "ce-source": "sandbox" };
  const headers = { ...attributes, "content-type": "application/json" };
  const { status, body } = await call(url, { method: "POST", headers }, "{}");
  if (status !== 202) throw new Error(`POST ${url} answered ${status}: ${body}`);
  return id;
}

/** The ids of the events that an app's pod has received. */
export async function receivedEvents(appUrl: string): Promise<string[]> {
  const { status, body } = await call(`${appUrl}/events`);
  return status === 200 ? JSON.parse(body) : [];
}

// The administrator's client for the sandbox's API server. Unlike the product's, it writes.
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { apiPath } from "../../src/kube/client";

const VERSIONS: Record<string, string> = {
  Deployment: "apps/v1",
  StatefulSet: "apps/v1",
  Job: "batch/v1",
  HorizontalPodAutoscaler: "autoscaling/v2",
  PodDisruptionBudget: "policy/v1",
  ClusterRole: "rbac.authorization.k8s.io/v1",
  ClusterRoleBinding: "rbac.authorization.k8s.io/v1",
  CustomResourceDefinition: "apiextensions.k8s.io/v1",
  MutatingWebhookConfiguration: "admissionregistration.k8s.io/v1",
  ValidatingWebhookConfiguration: "admissionregistration.k8s.io/v1",
  EndpointSlice: "discovery.k8s.io/v1",
  PriorityClass: "scheduling.k8s.io/v1",
  ClusterIssuer: "cert-manager.io/v1",
  KnativeServing: "operator.knative.dev/v1beta1",
  KnativeEventing: "operator.knative.dev/v1beta1",
};

const IRREGULAR_PLURALS = {
  HTTPProxy: "httpproxies",
  Ingress: "ingresses",
  IngressClass: "ingressclasses",
  PriorityClass: "priorityclasses",
  RuntimeClass: "runtimeclasses",
  Endpoints: "endpoints",
  ValidatingAdmissionPolicy: "validatingadmissionpolicies",
};

/** `id` is `name`, `namespace/name`, or `namespace/` for all in one namespace. */
export function pathOf(kind: string, id = "", apiVersion = VERSIONS[kind] ?? "v1"): string {
  const [name, namespace] = id.split("/").reverse();
  const resource = IRREGULAR_PLURALS[kind] ?? `${kind.toLowerCase()}s`;
  return apiPath(apiVersion, resource, namespace) + (name ? `/${name}` : "");
}

type Listener = (type: string, object: any) => unknown;

export function idOf({ metadata }: any): string {
  return `${metadata.namespace}/${metadata.name}`;
}

/** Now, as Kubernetes writes a time. */
export function timestamp(): string {
  return new Date().toISOString().replace(/\.\d+/, "");
}

export class Api {
  private readonly agent: Agent;

  constructor(
    readonly server: string,
    readonly ca: string,
    readonly token: string,
  ) {
    this.agent = new Agent({ ca, keepAlive: true });
  }

  private open(method: string, path: string, body?: unknown, type = "application/json"): Promise<IncomingMessage> {
    const content = body === undefined ? "" : JSON.stringify(body);
    // Without a length, Node sends the body of a DELETE in a way that the server cannot read.
    const length = Buffer.byteLength(content);
    const headers = { authorization: `Bearer ${this.token}`, "content-type": type, "content-length": length };
    return new Promise((resolve, reject) => {
      request(this.server + path, { method, headers, agent: this.agent }, resolve)
        .on("error", reject)
        .end(content);
    });
  }

  /** Undefined for a 404. */
  async call(method: string, path: string, body?: unknown, type?: string): Promise<any> {
    const response = await this.open(method, path, body, type);
    const answer = await text(response);
    if (response.statusCode === 404) return undefined;
    if (response.statusCode! >= 300) throw new Error(`${method} ${path}: ${response.statusCode} ${answer}`);
    return answer.startsWith("{") ? JSON.parse(answer) : answer;
  }

  get(kind: string, id: string) {
    return this.call("GET", pathOf(kind, id));
  }

  async list(kind: string, namespace?: string): Promise<any[]> {
    return (await this.call("GET", pathOf(kind, namespace && `${namespace}/`)))?.items ?? [];
  }

  async names(kind: string, namespace?: string): Promise<string[]> {
    return (await this.list(kind, namespace)).map((object) => object.metadata.name);
  }

  async apply(object: any, manager = "sandbox") {
    const { name, namespace } = object.metadata;
    const path = pathOf(object.kind, namespace ? `${namespace}/${name}` : name, object.apiVersion);
    const applied = await this.call(
      "PATCH",
      `${path}?fieldManager=${manager}&force=true`,
      object,
      "application/apply-patch+yaml",
    );
    if (!applied) throw new Error(`Cannot apply ${path}: its kind or its namespace does not exist`);
    return applied;
  }

  patch(kind: string, id: string, patch: unknown) {
    return this.call("PATCH", pathOf(kind, id), patch, "application/merge-patch+json");
  }

  setStatus(kind: string, id: string, status: object) {
    return this.setStatusAt(pathOf(kind, id), status);
  }

  /** For the sandbox's own controllers, which nobody awaits: a failure is printed, unless the sandbox is stopping. */
  setStatusAt(path: string, status: object) {
    return this.call("PATCH", `${path}/status`, { status }, "application/merge-patch+json").catch(
      (error) => void (/ECONN|socket hang up/.test(String(error)) || console.error(`sandbox: ${error}`)),
    );
  }

  delete(kind: string, id: string) {
    return this.call("DELETE", `${pathOf(kind, id)}?propagationPolicy=Background`);
  }

  /** Reports every object of a kind, and each change, until the returned function is called. */
  watch(kind: string, listener: Listener): () => void {
    return this.watchPath(pathOf(kind), listener);
  }

  watchPath(path: string, listener: Listener): () => void {
    let stopped = false;
    let stream: IncomingMessage | undefined;
    const connect = async () => {
      // Without a version the server waits for its cache to catch up, which this etcd tells it only with the next change.
      stream = await this.open("GET", `${path}?watch=true&resourceVersion=0`);
      if (stopped) return void stream.destroy();
      for await (const line of createInterface(stream)) {
        const { type, object } = JSON.parse(line);
        if (object?.metadata?.uid) listener(type, object);
      }
    };
    const keepWatching = () =>
      connect()
        .catch(() => undefined)
        .then(() => void (stopped || setTimeout(keepWatching, 200).unref()));
    keepWatching();
    return () => {
      stopped = true;
      stream?.destroy();
    };
  }

  kubeconfig(user: object = { token: this.token }): string {
    const cluster = { server: this.server, "certificate-authority-data": Buffer.from(this.ca).toString("base64") };
    return JSON.stringify({
      apiVersion: "v1",
      kind: "Config",
      "current-context": "sandbox",
      clusters: [{ name: "sandbox", cluster }],
      users: [{ name: "sandbox", user }],
      contexts: [{ name: "sandbox", context: { cluster: "sandbox", user: "sandbox" } }],
    });
  }

  async serviceAccountToken(namespace: string, name: string): Promise<string | undefined> {
    const path = `${pathOf("ServiceAccount", `${namespace}/${name}`)}/token`;
    return (await this.call("POST", path, { spec: { expirationSeconds: 86_400 } }))?.status.token;
  }

  close() {
    this.agent.destroy();
  }
}

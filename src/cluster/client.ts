// A Kubernetes client that can only read.
import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "undici";
import type { Labels } from "../catalog/types";
import { dispatcherFor, networkReason } from "../net/http";
import { clusterProxy } from "../net/proxy";
import type { Data } from "../plan/data";
import type { LiveObject, ObjectRef } from "../plan/live/facts";
import { chooseCluster, type ClusterChoice, ClusterError, type Entry } from "./kubeconfig";
import { logIn, type Login } from "./login";

const REQUEST_TIMEOUT_MS = 20_000;
const RETRY_PAUSE_MS = 1_000;
const JSON_TYPE = "application/json";
const METADATA_TYPE = `${JSON_TYPE};as=PartialObjectMetadata;g=meta.k8s.io;v=v1,${JSON_TYPE}`;
const NO_API_SERVER = "this is no answer of an API server";

export interface KubeObject<Spec = unknown, Status = unknown> {
  metadata: {
    name: string;
    generateName?: string;
    namespace?: string;
    uid: string;
    generation?: number;
    deletionTimestamp?: string;
    finalizers?: string[];
    managedFields?: { manager: string; operation: string; fieldsV1?: Record<string, Data> }[];
    labels?: Labels;
    annotations?: Labels;
    ownerReferences?: { kind: string; uid: string }[];
  };
  spec?: Spec;
  status?: Status;
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
}

export function liveObject(kind: string, object: KubeObject): LiveObject {
  const { name, namespace, labels = {}, annotations = {}, deletionTimestamp, generation } = object.metadata;
  const terminating = deletionTimestamp !== undefined;
  return {
    kind,
    name,
    namespace,
    labels,
    annotations,
    generation,
    terminating,
    ...(terminating && { heldBy: holdsOn(object) }),
  };
}

/** A namespace and a CRD tell in their conditions what is left in them. */
function holdsOn({ metadata: { finalizers = [] }, status }: KubeObject): string[] {
  const { conditions = [] } = (status ?? {}) as { conditions?: Condition[] };
  return [
    ...finalizers.map((name) => `the finalizer ${name}`),
    ...conditions.flatMap(({ type, status: value, message }) =>
      /^(Namespace|Terminating)/.test(type) && value === "True" && message ? [message] : [],
    ),
  ];
}

export function isOwnedBy({ uid }: { uid: string }): (object: KubeObject) => boolean {
  return ({ metadata }) => metadata.ownerReferences?.some((owner) => owner.uid === uid) ?? false;
}

/** The API path of a kind's objects, in one namespace or in all. */
export function collectionPath(apiVersion: string, kind: string, namespace?: string): string {
  const plural = `${kind.toLowerCase().replace(/y$/, (y) => (/[aeiou]y$/i.test(kind) ? y : "ie"))}s`;
  const scope = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : "";
  return `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion}${scope}/${plural}`;
}

export function objectPath({ apiVersion, kind, namespace, name }: ObjectRef): string {
  return `${collectionPath(apiVersion, kind, namespace)}/${encodeURIComponent(name)}`;
}

export class ClusterClient {
  /** The API server's URL. */
  readonly server: string;
  private readonly url: URL;
  private readonly cluster: Entry;
  private readonly user: Entry;
  private session: Promise<Login & { dispatcher: Dispatcher }> | undefined;

  /** Throws a `ClusterError` where the kubeconfig names no cluster. Nothing is contacted yet. */
  constructor(
    choice: ClusterChoice,
    private readonly retries = 0,
  ) {
    ({ cluster: this.cluster, user: this.user } = chooseCluster(choice));
    const server = String(this.cluster.fields.server).replace(/^(?!\w+:\/\/)/, "https://");
    if (!URL.canParse(server)) throw new ClusterError("the kubeconfig's server is not a URL");
    this.url = new URL(server);
    this.server = this.url.origin + this.url.pathname.replace(/\/$/, "");
  }

  /** Undefined for a 404 alone. Every other failure throws, so that it is never taken for "not installed". */
  async get<T>(path: string, timeoutMs = REQUEST_TIMEOUT_MS, accept = JSON_TYPE): Promise<T | undefined> {
    for (let attempt = 0; ; attempt++) {
      try {
        const text = await this.text(path, timeoutMs, accept);
        if (text === undefined) return undefined;
        if (!text.startsWith("{"))
          throw new ClusterError(`${this.server} answered 200 to GET ${path}: ${NO_API_SERVER}`);
        return JSON.parse(text) as T;
      } catch (error) {
        if (attempt >= this.retries || !(error as ClusterError).passing) throw error;
        await sleep(RETRY_PAUSE_MS);
      }
    }
  }

  /** An object without its content, which for a CRD is large. */
  async getMetadata(ref: ObjectRef): Promise<LiveObject | undefined> {
    const found = await this.get<KubeObject>(objectPath(ref), REQUEST_TIMEOUT_MS, METADATA_TYPE);
    return found && liveObject(ref.kind, found);
  }

  /** Empty where the kind does not exist. */
  async list<T>(path: string): Promise<T[]> {
    return (await this.get<{ items: T[] }>(path))?.items ?? [];
  }

  /** One attempt, for an answer of any form. Undefined for a 404. */
  async text(path: string, timeoutMs: number, accept = JSON_TYPE): Promise<string | undefined> {
    const session = (this.session ??= this.open());
    const { dispatcher, headers } = await session;
    let [status, text] = [0, ""];
    try {
      const response = await dispatcher.request({
        origin: this.url.origin,
        path: this.url.pathname.replace(/\/$/, "") + path,
        method: "GET",
        headers: { ...headers, accept, "user-agent": "knative-stack" },
        signal: AbortSignal.timeout(timeoutMs),
      });
      [status, text] = [response.statusCode, await response.body.text()];
    } catch (error) {
      throw new ClusterError(`${this.server} cannot be reached: ${networkReason(error)}`, true);
    }
    if (status === 404) return undefined;
    if (status === 200) return text;
    // A token can expire during a long wait: log in again next time.
    if (status === 401 && this.session === session) this.session = undefined;
    const reason = text.startsWith("{") ? (JSON.parse(text) as { message?: string }).message : NO_API_SERVER;
    throw new ClusterError(
      `${this.server} answered ${status} to GET ${path}: ${reason}`,
      status >= 500 || [401, 429].includes(status),
    );
  }

  private async open(): Promise<Login & { dispatcher: Dispatcher }> {
    const login = await logIn(this.cluster, this.user);
    const proxy = String(this.cluster.fields["proxy-url"] || clusterProxy(this.url));
    const dispatcher = await dispatcherFor(proxy, login.tls).catch((error: unknown) => {
      throw new ClusterError(`${this.server} cannot be reached: ${networkReason(error)}`);
    });
    return { ...login, dispatcher };
  }
}

// A Kubernetes client that can only read.
import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "undici";
import type { Labels } from "../catalog/types";
import type { Data } from "../model/data";
import type { LiveObject } from "../model/facts";
import type { ObjectRef } from "../model/objects";
import { dispatcherFor, networkReason } from "../net/http";
import { clusterProxy } from "../net/proxy";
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
  const heldBy = terminating ? holdsOn(object) : undefined;
  return { kind, name, namespace, labels, annotations, generation, terminating, heldBy };
}

/** What holds an object that is being deleted: its finalizers, and for a namespace or a CRD what is left in it. */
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

/** The API path of a resource's objects, such as `deployments`, in one namespace or in all, or of one of them. */
export function apiPath(apiVersion: string, resource = "", namespace?: string, name?: string): string {
  const segments = [namespace && "namespaces", namespace, resource, name].flatMap((each) => each || []);
  return [apiVersion.includes("/") ? "/apis" : "/api", apiVersion, ...segments.map(encodeURIComponent)].join("/");
}

export class ClusterClient {
  /** The API server's URL. */
  readonly server: string;
  private readonly url: URL;
  private readonly cluster: Entry;
  private readonly user: Entry;
  private readonly discovered = new Map<string, Promise<{ name: string; kind: string }[]>>();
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

  /** The resources that an API version serves, without their subresources. */
  async discover(apiVersion: string): Promise<{ name: string; kind: string }[]> {
    const list = await this.get<{ resources: { name: string; kind: string }[] }>(apiPath(apiVersion));
    return list?.resources.filter(({ name }) => !name.includes("/")) ?? [];
  }

  /** An object of any kind. `metadataOnly` leaves out its content, which for a CRD is large. */
  async find<T extends KubeObject>(ref: ObjectRef, metadataOnly = false): Promise<T | undefined> {
    const { apiVersion, kind, namespace, name } = ref;
    // Only an answer that has the kind is kept, as a CRD may add the kind during this update.
    const resources = this.discovered.get(apiVersion) ?? this.discover(apiVersion);
    this.discovered.set(apiVersion, resources);
    const resource = (await resources).find((each) => each.kind === kind)?.name;
    if (!resource) return void this.discovered.delete(apiVersion);
    const accept = metadataOnly ? METADATA_TYPE : JSON_TYPE;
    return this.get<T>(apiPath(apiVersion, resource, namespace, name), REQUEST_TIMEOUT_MS, accept);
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

export function hasCondition(status: { conditions?: Condition[] } | undefined, type: string, value = "True"): boolean {
  return status?.conditions?.some((condition) => condition.type === type && condition.status === value) ?? false;
}

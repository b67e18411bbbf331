// A Kubernetes client that changes nothing: it reads, and asks for dry runs.
import { createHash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { jsonObject } from "../core/data";
import { asMergePatch, keptByDryRun } from "../core/managed-fields";
import { type LiveObject, type Manifest, type ObjectRef, refOf } from "../core/objects";
import { FIELD_MANAGER } from "../core/ownership";
import { Connection, type ConnectionOptions, keepUnlessFailed, NO_API_SERVER, type ProxiedRequest } from "./connection";
import { asClusterError, asForbidden, ClusterError, type FORBIDDEN } from "./errors";
import { chooseCluster, type ClusterChoice } from "./kubeconfig";
import type { KubeObject, ObjectMeta } from "./types";

const JSON_TYPE = "application/json";
const APPLY_TYPE = "application/apply-patch+yaml";
const MERGE_TYPE = "application/merge-patch+json";
const METADATA_TYPE = `${JSON_TYPE};as=PartialObjectMetadata;g=meta.k8s.io;v=v1,${JSON_TYPE}`;
const METADATA_LIST_TYPE = `${JSON_TYPE};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1`;

/**
 * An API path, such as `/apis/apps/v1/namespaces/prod/deployments/web`. Without `name` it is the path of the list, and
 * without `namespace` that of all namespaces.
 */
export function apiPath(apiVersion: string, resource = "", namespace?: string, name?: string): string {
  const segments = [namespace && "namespaces", namespace, resource, name].flatMap((each) => each || []);
  return [apiVersion.includes("/") ? "/apis" : "/api", apiVersion, ...segments.map(encodeURIComponent)].join("/");
}

/**
 * With this many single reads of one kind in one namespace, `find` lists the objects instead. A KnativeStack has fewer of
 * any kind. Where answers are kept, all reads so far count, and otherwise only those that are still under way.
 */
const MOST_SINGLE_READS = 16;
const LONGEST_LIST = 2_000;

/** As many objects as kubectl asks for at a time. */
const PAGE_SIZE = 500;

interface Page<T> {
  items?: T[];
  metadata?: { continue?: string };
}

interface ClientOptions extends ConnectionOptions {
  /** Told of each check that is left out because the user lacks a right. */
  onForbidden?(unchecked: string, error: ClusterError): void;
}

export type Refusal = NonNullable<ClusterError["answer"]>;

/** The objects of one kind in one namespace. */
interface Collection {
  singleReads: number;
  /** Set once the user may not list the objects, or there are too many. */
  isUnlistable?: boolean;
  /** The last list that was parsed, as many readers get the same answer. */
  last?: { text: string; byName: Map<string, KubeObject> | undefined };
}

export interface ServedResource {
  name: string;
  kind: string;
  namespaced: boolean;
}

export class ClusterClient {
  /** The API server's URL. */
  readonly server: string;
  /** Two clients with the same key log in to the same cluster as the same user. */
  readonly key: string;
  private readonly connection: Connection;
  private readonly discovered = new Map<string, Promise<ServedResource[]>>();
  /** By its path, the last answer to each list. A thousand applications may get the same one, which is parsed once. */
  private readonly lastPages = new Map<string, { text: string; answer: object }>();
  private readonly collections = new Map<string, Collection>();

  /** Throws a `ClusterError` where the kubeconfig names no cluster. Nothing is contacted yet. */
  constructor(
    choice: ClusterChoice,
    private readonly options: ClientOptions = {},
  ) {
    const access = chooseCluster(choice);
    this.connection = new Connection(access, options);
    this.server = this.connection.server;
    this.key = createHash("sha256").update(JSON.stringify(access)).digest("hex");
  }

  /** Undefined only for a 404. Every other failure throws, so that it is never mistaken for "not installed". */
  async get<T>(path: string, timeoutMs?: number, accept = JSON_TYPE): Promise<T | undefined> {
    const text = await this.connection.read({ path, accept, timeoutMs });
    if (text === undefined) return undefined;
    const last = this.lastPages.get(path);
    if (last?.text === text) return last.answer as T;
    const answer = jsonObject(text);
    if (answer.items) this.lastPages.set(path, { text, answer });
    if (Object.keys(answer).length === 0 && text.trim() !== "{}")
      throw new ClusterError(`${this.server} answered 200 to GET ${path}: ${NO_API_SERVER}`);
    return answer as T;
  }

  /** Reads text that we can do without, such as a log, so a failure is not retried. Undefined for a 404. */
  text(path: string, timeoutMs: number): Promise<string | undefined> {
    return this.connection.read({ path, accept: JSON_TYPE, timeoutMs, once: true });
  }

  /** A GET or HEAD through the API server's proxy. `askPod` in pod-proxy.ts makes sense of the answer. */
  proxied(request: ProxiedRequest): Promise<IncomingMessage> {
    return this.connection.open(request);
  }

  /** Empty where the kind does not exist. With `most`, it reads no further page once it has that many objects. */
  async list<T>(path: string, most = Infinity, accept = JSON_TYPE): Promise<T[]> {
    const firstPage = `${path}${path.includes("?") ? "&" : "?"}limit=${Math.min(most, PAGE_SIZE)}`;
    const items: T[] = [];
    let token = "";
    do {
      const pagePath = token ? `${firstPage}&continue=${encodeURIComponent(token)}` : firstPage;
      const page = await this.get<Page<T>>(pagePath, undefined, accept);
      items.push(...(page?.items ?? []));
      token = page?.metadata?.continue ?? "";
    } while (token && items.length < most);
    return items;
  }

  /** Like `list`, without the objects' content. */
  listMetadata(path: string): Promise<KubeObject[]> {
    return this.list(path, Infinity, METADATA_LIST_TYPE);
  }

  /** The metadata of a namespace's Secrets. */
  async listSecrets(namespace: string): Promise<ObjectMeta[]> {
    const page = await this.get<Page<KubeObject>>(apiPath("v1", "secrets", namespace), undefined, METADATA_LIST_TYPE);
    return page?.items?.map(({ metadata }) => metadata) ?? [];
  }

  /** An object of any kind. `metadataOnly` leaves out its content, which for a CRD is large. */
  async find<T extends KubeObject>(ref: ObjectRef, metadataOnly = false): Promise<T | undefined> {
    const resource = await this.resourceOf(ref);
    if (!resource) return undefined;
    // Of a Secret nothing but the metadata is ever asked for.
    const isSecret = ref.kind === "Secret";
    const path = apiPath(ref.apiVersion, resource, ref.namespace, ref.name);
    const readSingly = (): Promise<T | undefined> =>
      this.get<T>(path, undefined, metadataOnly || isSecret ? METADATA_TYPE : JSON_TYPE);
    if (isSecret) return readSingly();
    const listPath = `${apiPath(ref.apiVersion, resource, ref.namespace)}?limit=${LONGEST_LIST}`;
    return this.singlyOrListed(listPath, readSingly, (listed) => listed.get(ref.name) as T | undefined);
  }

  /**
   * Like `find`, for a kind that may have too many objects for one list, of which readers mostly want the few that match
   * `labelSelector`. An object that does not match is found too.
   */
  async findAmong<T extends KubeObject>(labelSelector: string, ref: ObjectRef): Promise<T | undefined> {
    const resource = await this.resourceOf(ref);
    if (!resource) return undefined;
    const query = `limit=${LONGEST_LIST}&labelSelector=${encodeURIComponent(labelSelector)}`;
    return this.singlyOrListed(
      `${apiPath(ref.apiVersion, resource, ref.namespace)}?${query}`,
      () => this.get<T>(apiPath(ref.apiVersion, resource, ref.namespace, ref.name)),
      (listed) => (listed.get(ref.name) as T | undefined) ?? this.find<T>(ref),
    );
  }

  /** Reads one object by itself, until so many objects of its list are wanted that the list is cheaper. */
  private async singlyOrListed<T>(
    listPath: string,
    readSingly: () => Promise<T>,
    fromList: (listed: Map<string, KubeObject>) => T | Promise<T>,
  ): Promise<T> {
    const collection = this.collections.get(listPath) ?? { singleReads: 0 };
    this.collections.set(listPath, collection);
    const prefersList = !collection.isUnlistable && collection.singleReads >= MOST_SINGLE_READS;
    const listed = prefersList && (await this.listByName(listPath, collection));
    if (listed) return fromList(listed);

    collection.singleReads++;
    try {
      return await readSingly();
    } finally {
      if (!this.options.keepsAnswers) collection.singleReads--;
    }
  }

  /**
   * Makes a dry run of a server-side apply, as the provider does in a preview, and gives the API server's refusal.
   * Undefined if the server accepts the object, lacks the object's kind or namespace, or does not let this user write.
   */
  tryApply(object: Manifest): Promise<Refusal | undefined> {
    return this.tryPatch(refOf(object), APPLY_TYPE, object, "&force=true");
  }

  /**
   * Like `tryApply`, but for the write as the provider really makes it. That write can remove fields of `live` which
   * the provider's own dry run keeps; core/managed-fields.ts explains why.
   */
  tryWrite(object: Manifest, live: ObjectMeta | LiveObject | undefined): Promise<Refusal | undefined> {
    if (!live || keptByDryRun(live, object).length === 0) return this.tryApply(object);
    return this.tryPatch(refOf(object), MERGE_TYPE, asMergePatch(live, object));
  }

  /** Throws if the server neither accepts nor refuses the object, as when a webhook is down. */
  private async tryPatch(ref: ObjectRef, contentType: string, patch: object, query = ""): Promise<Refusal | undefined> {
    const resource = await this.resourceOf(ref);
    if (!resource) return undefined;
    const path = `${apiPath(ref.apiVersion, resource, ref.namespace, ref.name)}?fieldManager=${FIELD_MANAGER}${query}`;
    try {
      await this.connection.read({ path, accept: JSON_TYPE, dryRun: { contentType, body: JSON.stringify(patch) } });
    } catch (error) {
      const { answer, passing } = asClusterError(error);
      if (!answer || passing) throw error;
      // A webhook or a policy that denies the object may answer 403 too.
      if (answer.statusCode !== 403 || answer.message.includes("denied")) return answer;
      this.unlessForbidden("whether the API server admits the objects")(error);
    }
    return undefined;
  }

  /**
   * For `catch`, after a read that the user may lack the right to make. It turns a 403 into `FORBIDDEN`, and throws any
   * other error again. `unchecked` tells the user what was not checked, such as `whether Knative is installed`.
   */
  unlessForbidden(unchecked: string): (error: unknown) => typeof FORBIDDEN {
    return (error) => {
      const forbidden: typeof FORBIDDEN = asForbidden(error);
      this.options.onForbidden?.(unchecked, asClusterError(error));
      return forbidden;
    };
  }

  /**
   * The objects by name. The connection sends one request for all readers that ask while that request waits in its queue.
   * After any failure the result is undefined, and the caller reads its object by itself, which reports what matters.
   */
  private async listByName(path: string, collection: Collection): Promise<Map<string, KubeObject> | undefined> {
    const text = (await this.connection.read({ path, accept: JSON_TYPE }).catch(() => undefined)) ?? "";
    if (collection.last?.text !== text) {
      const { items, metadata }: Page<KubeObject> = jsonObject(text);
      const isWhole = items && !metadata?.continue;
      collection.last = {
        text,
        byName: isWhole ? new Map(items.map((item) => [item.metadata.name, item])) : undefined,
      };
    }
    collection.isUnlistable ||= !collection.last.byName;
    return collection.last.byName;
  }

  /** The name of a kind in API paths, such as `services`. Undefined where the cluster does not serve the kind. */
  async resourceOf({ apiVersion, kind }: Pick<ObjectRef, "apiVersion" | "kind">): Promise<string | undefined> {
    const nameIn = (resources: ServedResource[]): string | undefined =>
      resources.find((each) => each.kind === kind)?.name;
    const previous = this.discovered.get(apiVersion);
    // If the previous answer lacks the kind, we ask again, as a CRD may have added the kind since.
    return (previous && nameIn(await previous)) ?? nameIn(await this.discover(apiVersion));
  }

  /** The resources that an API version serves, without their subresources. */
  discover(apiVersion: string): Promise<ServedResource[]> {
    const resources = this.get<{ resources: ServedResource[] }>(apiPath(apiVersion)).then(
      (list) => list?.resources.filter(({ name }) => !name.includes("/")) ?? [],
    );
    return keepUnlessFailed(this.discovered, apiVersion, resources);
  }
}

// A Kubernetes client that changes nothing: it reads, and asks for dry runs.
import { createHash } from "node:crypto";
import { jsonObject } from "../core/data";
import { asMergePatch, keptByDryRun } from "../core/managed-fields";
import { type LiveObject, type Manifest, type ObjectRef, refOf } from "../core/objects";
import { FIELD_MANAGER } from "../core/ownership";
import { Connection, type ConnectionOptions, keepUnlessFailed, NO_API_SERVER } from "./connection";
import { asClusterError, asForbidden, ClusterError, type FORBIDDEN } from "./errors";
import { chooseCluster, type ClusterChoice } from "./kubeconfig";
import type { KubeObject, ObjectMeta } from "./types";

const JSON_TYPE = "application/json";
const APPLY_TYPE = "application/apply-patch+yaml";
const MERGE_TYPE = "application/merge-patch+json";
const METADATA_TYPE = `${JSON_TYPE};as=PartialObjectMetadata;g=meta.k8s.io;v=v1,${JSON_TYPE}`;

/** The API path of a resource's objects, such as `deployments`, in one namespace or in all, or of one of them. */
export function apiPath(apiVersion: string, resource = "", namespace?: string, name?: string): string {
  const segments = [namespace && "namespaces", namespace, resource, name].flatMap((each) => each || []);
  return [apiVersion.includes("/") ? "/apis" : "/api", apiVersion, ...segments.map(encodeURIComponent)].join("/");
}

/** So many objects of one kind and namespace are read singly. That is more than a stack has of any kind. */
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

interface Collection {
  reads: number;
  /** Its objects by name. It resolves to undefined where they may not be listed, or are too many. */
  listed?: Promise<Map<string, KubeObject> | undefined>;
}

interface ServedResource {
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

  /** Undefined for a 404 alone. Every other failure throws, so that it is never taken for "not installed". */
  async get<T>(path: string, timeoutMs?: number, accept = JSON_TYPE): Promise<T | undefined> {
    const text = await this.connection.read({ path, accept, timeoutMs });
    if (text === undefined) return undefined;
    const answer = jsonObject(text);
    if (Object.keys(answer).length === 0 && text.trim() !== "{}")
      throw new ClusterError(`${this.server} answered 200 to GET ${path}: ${NO_API_SERVER}`);
    return answer as T;
  }

  /** One attempt, for an answer of any form that is only nice to have, such as a log. Undefined for a 404. */
  text(path: string, timeoutMs: number): Promise<string | undefined> {
    return this.connection.read({ path, accept: JSON_TYPE, timeoutMs, once: true });
  }

  /** Empty where the kind does not exist. With `most`, it reads no further page once it has that many objects. */
  async list<T>(path: string, most = Infinity): Promise<T[]> {
    const firstPage = `${path}${path.includes("?") ? "&" : "?"}limit=${Math.min(most, PAGE_SIZE)}`;
    const items: T[] = [];
    let token = "";
    do {
      const page = await this.get<Page<T>>(token ? `${firstPage}&continue=${encodeURIComponent(token)}` : firstPage);
      items.push(...(page?.items ?? []));
      token = page?.metadata?.continue ?? "";
    } while (token && items.length < most);
    return items;
  }

  /** An object of any kind. `metadataOnly` leaves out its content, which for a CRD is large. */
  async find<T extends KubeObject>(ref: ObjectRef, metadataOnly = false): Promise<T | undefined> {
    const resource = await this.resourceOf(ref);
    if (!resource) return undefined;
    // Of a Secret nothing but the metadata is ever asked for.
    const isSecret = ref.kind === "Secret";
    const listed = !isSecret && (await this.listedOnceMany(apiPath(ref.apiVersion, resource, ref.namespace)));
    if (listed) return listed.get(ref.name) as T | undefined;
    const path = apiPath(ref.apiVersion, resource, ref.namespace, ref.name);
    return this.get<T>(path, undefined, metadataOnly || isSecret ? METADATA_TYPE : JSON_TYPE);
  }

  /**
   * The API server's refusal of a server-side apply, which is the dry run that the provider makes. Undefined where it
   * would take the object, lacks the object's kind or namespace, or does not let this user write.
   */
  tryApply(object: Manifest): Promise<Refusal | undefined> {
    return this.tryPatch(refOf(object), APPLY_TYPE, object, "&force=true");
  }

  /** The same for the write as the provider really makes it, which can remove fields of `live` that its dry run keeps. */
  tryWrite(object: Manifest, live: ObjectMeta | LiveObject | undefined): Promise<Refusal | undefined> {
    if (!live || keptByDryRun(live, object).length === 0) return this.tryApply(object);
    return this.tryPatch(refOf(object), MERGE_TYPE, asMergePatch(live, object));
  }

  /** It throws where the dry run gets no verdict, as when a webhook is down. */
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
   * For `catch`, after a read that whoever deploys need not have the right to. `unchecked` says what then goes unchecked,
   * such as `whether Knative is installed`. Any other failure than a 403 is thrown again.
   */
  unlessForbidden(unchecked: string): (error: unknown) => typeof FORBIDDEN {
    return (error) => {
      const forbidden: typeof FORBIDDEN = asForbidden(error);
      this.options.onForbidden?.(unchecked, asClusterError(error));
      return forbidden;
    };
  }

  /** Where answers are kept, one list answers for all further objects of a collection that many readers ask for. */
  private listedOnceMany(path: string): Collection["listed"] {
    if (!this.options.keepsAnswers) return undefined;
    const collection = this.collections.get(path) ?? { reads: 0 };
    this.collections.set(path, collection);
    if (++collection.reads <= MOST_SINGLE_READS) return undefined;
    return (collection.listed ??= this.get<Page<KubeObject>>(`${path}?limit=${LONGEST_LIST}`).then(
      (list) =>
        list?.items && !list.metadata?.continue
          ? new Map(list.items.map((item) => [item.metadata.name, item]))
          : undefined,
      // The single reads then report what is wrong, if it is more than a missing right to list.
      () => undefined,
    ));
  }

  /** The name of a kind in API paths, such as `services`. Undefined where the cluster does not serve the kind. */
  async resourceOf({ apiVersion, kind }: Pick<ObjectRef, "apiVersion" | "kind">): Promise<string | undefined> {
    const nameIn = (resources: ServedResource[]): string | undefined =>
      resources.find((each) => each.kind === kind)?.name;
    const earlier = this.discovered.get(apiVersion);
    // An earlier answer that lacks the kind does not count, as a CRD may have added the kind since.
    return (earlier && nameIn(await earlier)) ?? nameIn(await this.discover(apiVersion));
  }

  /** The resources that an API version serves, without their subresources. */
  discover(apiVersion: string): Promise<ServedResource[]> {
    const resources = this.get<{ resources: ServedResource[] }>(apiPath(apiVersion)).then(
      (list) => list?.resources.filter(({ name }) => !name.includes("/")) ?? [],
    );
    return keepUnlessFailed(this.discovered, apiVersion, resources);
  }
}

// Finds the objects that applications use. However many applications there are, it takes one list for each kind.
import { groupsOf } from "../../core/data";
import { groupOf, type ObjectRef } from "../../core/objects";
import { apiPath, type ClusterClient, type ServedResource } from "../../kube/client";
import { asForbidden, FORBIDDEN } from "../../kube/errors";
import type { KubeObject } from "../../kube/types";

/** Only the metadata of these is read. */
const WITHOUT_CONTENT = ["Secret", "ConfigMap", "ServiceAccount"];

interface InventoryOptions {
  /** Whether to list each kind in all namespaces, or in each namespace that is asked for, or to read each object by itself. */
  reads: "cluster" | "namespace" | "object";
  /** Told of each resource that may not be read, such as `secrets`. */
  onForbidden(resource: string): void;
}

/** The objects that have one name, or one value of a label, by `<namespace>/<that name or value>`. */
type Index = Map<string, KubeObject[]>;

export class Inventory {
  private readonly resources = new Map<string, Promise<ServedResource[]>>();
  private readonly indexes = new Map<string, Promise<Index | typeof FORBIDDEN>>();
  /** For each kind in each namespace, the first read of a single object. It tells whether the others are worth a request. */
  private readonly firstReads = new Map<string, Promise<unknown>>();

  constructor(
    private readonly client: ClusterClient,
    private readonly options: InventoryOptions,
  ) {}

  /** Undefined where the object does not exist. A role that may get objects and not list them costs a request for each. */
  async find<T extends KubeObject>(wanted: ObjectRef): Promise<T | undefined | typeof FORBIDDEN> {
    const { name: resource, namespaced } = (await this.served(wanted)) ?? {};
    if (!resource) return undefined;
    const ref = namespaced ? wanted : { ...wanted, namespace: undefined };
    const listed = this.options.reads === "object" ? FORBIDDEN : await this.listed(ref, resource);
    const found = listed === FORBIDDEN ? await this.readSingly(ref) : listed[0];
    if (found === FORBIDDEN) this.noteForbidden(ref, resource);
    return found as T | undefined | typeof FORBIDDEN;
  }

  /** The objects of a kind in a namespace whose `label` has the value `ref.name`. */
  async labelled<T extends KubeObject>(label: string, ref: ObjectRef): Promise<T[] | typeof FORBIDDEN> {
    const resource = (await this.served(ref))?.name;
    if (!resource) return [];
    const found = await this.listed(ref, resource, label);
    if (found === FORBIDDEN) this.noteForbidden(ref, resource);
    return found as T[] | typeof FORBIDDEN;
  }

  private async served({ apiVersion, kind }: ObjectRef): Promise<ServedResource | undefined> {
    const resources = this.resources.get(apiVersion) ?? this.client.discover(apiVersion);
    this.resources.set(apiVersion, resources);
    return (await resources).find((each) => each.kind === kind);
  }

  private async listed(ref: ObjectRef, resource: string, label?: string): Promise<KubeObject[] | typeof FORBIDDEN> {
    const namespaces = this.options.reads === "cluster" ? [undefined, ref.namespace] : [ref.namespace];
    for (const namespace of namespaces) {
      const path = apiPath(ref.apiVersion, resource, namespace);
      const query = label ? `?labelSelector=${encodeURIComponent(label)}` : "";
      const reading = this.indexes.get(path + query) ?? this.readIndex(path + query, ref.kind, label);
      this.indexes.set(path + query, reading);
      const index = await reading;
      if (index !== FORBIDDEN) return index.get(`${ref.namespace}/${ref.name}`) ?? [];
    }
    return FORBIDDEN;
  }

  private async readIndex(path: string, kind: string, label?: string): Promise<Index | typeof FORBIDDEN> {
    const list = WITHOUT_CONTENT.includes(kind) ? this.client.listMetadata(path) : this.client.list<KubeObject>(path);
    const items = await list.catch(asForbidden);
    if (items === FORBIDDEN) return FORBIDDEN;
    const keyOf = ({ metadata }: KubeObject): string =>
      `${metadata.namespace}/${label ? metadata.labels?.[label] : metadata.name}`;
    return new Map(groupsOf(items, keyOf).map((group) => [keyOf(group[0]), group]));
  }

  private async readSingly(ref: ObjectRef): Promise<KubeObject | undefined | typeof FORBIDDEN> {
    const key = [ref.apiVersion, ref.kind, ref.namespace].join(" ");
    const first = this.firstReads.get(key);
    if (first && (await first) === FORBIDDEN) return FORBIDDEN;
    const read = this.client.find(ref, WITHOUT_CONTENT.includes(ref.kind)).catch(asForbidden);
    if (!first) this.firstReads.set(key, read);
    return read;
  }

  private noteForbidden(ref: ObjectRef, resource: string): void {
    this.options.onForbidden([resource, groupOf(ref)].filter(Boolean).join("."));
  }
}

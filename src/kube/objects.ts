// Objects as an API server gives them.
import { at, type Data, isData } from "../core/data";
import type { Labels, LiveObject } from "../core/objects";
import { FIELD_MANAGER } from "../core/ownership";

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

/** What a map in an object will hold once we have written `ours` in place of what we wrote before. The keys of others stay. */
export function afterOurWrite(object: KubeObject | undefined, path: string[], ours: Data = {}): Data {
  const now = at(object, ...path);
  const ofOthers = Object.entries(isData(now) ? now : {}).filter(([key]) => !isOurField(object, [...path, key]));
  return { ...Object.fromEntries(ofOthers), ...ours };
}

/** Whether we were the last to write a field. */
export function isOurField(object: KubeObject | undefined, path: string[]): boolean {
  const owned = object?.metadata.managedFields?.find(({ manager }) => manager === FIELD_MANAGER)?.fieldsV1;
  return at(owned, ...path.map((name) => `f:${name}`)) !== undefined;
}

export function isOwnedBy({ uid }: { uid: string }): (object: KubeObject) => boolean {
  return ({ metadata }) => metadata.ownerReferences?.some((owner) => owner.uid === uid) ?? false;
}

export function hasCondition(status: { conditions?: Condition[] } | undefined, type: string, value = "True"): boolean {
  return status?.conditions?.some((condition) => condition.type === type && condition.status === value) ?? false;
}

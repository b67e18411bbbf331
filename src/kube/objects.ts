// Objects as an API server gives them.
import type { Labels, LiveObject, ManagedFields, ObjectRef } from "../core/objects";

export interface KubeObject<Spec = unknown, Status = unknown> {
  metadata: {
    name: string;
    generateName?: string;
    namespace?: string;
    uid: string;
    generation?: number;
    deletionTimestamp?: string;
    finalizers?: string[];
    managedFields?: ManagedFields[];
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

export function liveObject(
  { apiVersion, kind }: Pick<ObjectRef, "apiVersion" | "kind">,
  object: KubeObject,
): LiveObject {
  const {
    name,
    namespace,
    labels = {},
    annotations = {},
    deletionTimestamp,
    generation,
    managedFields,
  } = object.metadata;
  const terminating = deletionTimestamp !== undefined;
  const heldBy = terminating ? holdsOn(object) : undefined;
  return { apiVersion, kind, name, namespace, labels, annotations, generation, managedFields, terminating, heldBy };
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

export function hasCondition(status: { conditions?: Condition[] } | undefined, type: string, value = "True"): boolean {
  return status?.conditions?.some((condition) => condition.type === type && condition.status === value) ?? false;
}

// Questions about any object that was read from a cluster.
import type { Labels, LiveObject, ObjectRef } from "../core/objects";
import type { Condition, KubeObject, LabelSelector } from "./types";

export type { Condition, KubeObject };

/** The status of any kind, as far as its conditions go. */
interface WithConditions {
  conditions?: Partial<Condition>[];
}

/** What the guards and checks need to know of an object. Its type is passed in, as the items of a list lack theirs. */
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
  const heldBy = terminating ? whatBlocksDeletion(object) : undefined;
  return { apiVersion, kind, name, namespace, labels, annotations, generation, managedFields, terminating, heldBy };
}

/** Why an object that is being deleted is still there: its finalizers and, for a namespace or a CRD, its remaining objects. */
function whatBlocksDeletion({ metadata: { finalizers = [] }, status }: KubeObject): string[] {
  const { conditions = [] }: WithConditions = status ?? {};
  return [
    ...finalizers.map((name) => `the finalizer ${name}`),
    ...conditions.flatMap(({ type = "", status: value, message }) =>
      /^(Namespace|Terminating)/.test(type) && value === "True" && message ? [message] : [],
    ),
  ];
}

/** A filter for the objects that have an owner reference to the object with this `uid`. */
export function isOwnedBy({ uid }: { uid: string }): (object: KubeObject) => boolean {
  return ({ metadata }) => metadata.ownerReferences?.some((owner) => owner.uid === uid) ?? false;
}

export function hasCondition(status: WithConditions | undefined, type: string, value = "True"): boolean {
  return status?.conditions?.some((condition) => condition.type === type && condition.status === value) ?? false;
}

/** Whether an object with these labels is among those of the selector. */
export function selects({ matchLabels = {}, matchExpressions = [] }: LabelSelector, labels: Labels): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key = "", operator = "", values }) => {
      const matches = Object.hasOwn(labels, key) && (!values?.length || values.includes(String(labels[key])));
      return matches === ["In", "Exists"].includes(operator);
    })
  );
}

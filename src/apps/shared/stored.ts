// Compares a planned object with the object on the cluster. The two are seldom equal, as Knative adds defaults to what it
// stores, and spells some values in its own way.
import type { StackChange } from "../../core/component";
import { at, type Data, isData, mapValues, sameData } from "../../core/data";
import { isOurField } from "../../core/managed-fields";
import { ANNOTATIONS } from "../../core/ownership";
import { problem, type Problem } from "../../core/problems";
import { parseQuantity } from "../../core/quantity";
import { pathTo, quote } from "../../core/text";
import { hasUnknown, isUnknown } from "../../core/unknown";
import { hasCondition } from "../../kube/objects";
import type { AppObject, RenderedApp } from "./app";
import type { Immutable, ObjectType } from "./kind";
import type { LiveApp } from "./readiness";

/** Whether a value is absent, false, 0, an empty text or an empty list. Knative drops such a value, or stores a default in its place. */
export function isZero(value: unknown): boolean {
  return !value || (Array.isArray(value) && value.length === 0);
}

/** The paths of the quantities in a pod. Knative respells these, and stores a CPU of `0.5` as `500m`. */
const QUANTITY_PATH = /\.(requests|limits)\..|\.(sizeLimit|divisor)$/;

/**
 * Whether `stored` has every value that `planned` sets. It may have further fields, but a list must have the same length.
 * Undefined where the answer depends on a value that is not known yet.
 */
export function isStoredIn(planned: unknown, stored: unknown, path = ""): boolean | undefined {
  if (isUnknown(planned)) return undefined;
  if (isZero(planned)) return true;
  if (typeof planned !== "object") {
    if (QUANTITY_PATH.test(path)) return parseQuantity(String(planned)) === parseQuantity(String(stored));
    return planned === stored;
  }
  const hasKnownLength = Array.isArray(planned) && !planned.some(isUnknown);
  if (hasKnownLength && planned.length !== (stored as unknown[] | undefined)?.length) return false;

  const answers = Object.entries(planned as Data).map(([key, inner]) =>
    isStoredIn(inner, (stored as Data | undefined)?.[key], `${path}.${key}`),
  );
  if (answers.includes(false)) return false;
  return answers.includes(undefined) ? undefined : true;
}

/**
 * Say that a Trigger runs with a subscriber's `ref` that has no namespace, and the plan has the Trigger's own namespace there.
 * Both mean the same, so the plan's `ref` loses its namespace, and the running object is not edited. Templates are left alone.
 */
export function withRefsAsStored(object: AppObject): AppObject {
  const visit = (planned: unknown, stored: unknown, key?: string): unknown => {
    if (key === "template") return planned;
    if (Array.isArray(planned))
      return planned.map((entry, index) => visit(entry, Array.isArray(stored) ? stored[index] : undefined));
    if (!isData(planned) || !isData(stored)) return planned;
    if (key !== "ref" && key !== "channel")
      return mapValues(planned, (inner, innerKey) => visit(inner, stored[innerKey], innerKey));
    const { namespace, ...withoutNamespace } = planned;
    return namespace === object.metadata.namespace && sameData(withoutNamespace, stored) ? withoutNamespace : planned;
  };
  return object.live ? { ...object, spec: visit(object.spec, object.live.spec) as Data } : object;
}

/**
 * Whether a failed update of ours has left an object that never had an address. Such an object holds no events, so
 * an edit of an immutable field may replace the object, where it would otherwise be refused.
 */
export function wasNeverReady(live: LiveApp, app: RenderedApp): boolean {
  const { [ANNOTATIONS.owner]: owner, [ANNOTATIONS.retained]: retained } = live.metadata.annotations ?? {};
  return owner !== undefined && !retained && app.settings.adopt !== true && !mayHoldEvents(live, app);
}

/** Whether the object has ever worked, or has a Kafka topic. That topic may be older than the object, and is deleted with it. */
export function mayHoldEvents({ metadata, status }: LiveApp, { facts: { previous } }: RenderedApp): boolean {
  const hasFinishedOnce =
    previous !== undefined && previous.name === metadata.name && previous.namespace === metadata.namespace;
  return (
    hasFinishedOnce ||
    Boolean(status?.address?.url) ||
    ["Ready", "TopicReady"].some((type) => hasCondition(status, type))
  );
}

/** The fields that cannot change, and in which the planned object differs from the object on the cluster. */
export function changedImmutables({ immutable = [] }: ObjectType, object: AppObject, stack: StackChange): Immutable[] {
  const { live } = object;
  if (!live) return [];
  const inOwnNamespace = (value: unknown): unknown => withNamespaces(value, String(object.metadata.namespace));
  return immutable.filter(({ keys, mayBeDefault }) => {
    const planned = at({ ...object, ...object.body }, ...keys);
    const stored = at(live, ...keys);
    if (hasUnknown(planned) || isUnknown(object.spec)) return false;
    if (planned !== undefined) return !sameData(inOwnNamespace(planned), inOwnNamespace(stored));
    // Leaving a field out changes it only if we wrote it, and Knative would not fill in the same value again.
    return stored !== undefined && isOurField(live.metadata, keys) && !mayBeDefault?.(stored, stack);
  });
}

/** The advice in place of moving or editing a KafkaSink. Removing the first sink, as for other kinds, may delete the topic. */
export const SECOND_SINK =
  "Add a second KafkaSink, and point the senders at that one. A sink that has partitions and replicationFactor deletes its topic when it is removed, so keep such a sink while its topic is in use. Other partitions need another topic.";

/** The refusal of an edit of a field that cannot change. The problem has the field's path in the object, and not in the args. */
export function immutableField({ kind, metadata, live }: AppObject, { keys, reason }: Immutable): Problem {
  const stored = at(live, ...keys);
  // The stored value may hold a URL with a credential, so only a single value is quoted, and never an object.
  const from = typeof stored === "object" || stored === undefined ? "" : ` from ${quote(stored)}`;
  const cause = `${reason ?? "Eventing does not let this change"}${from}`;
  // The only ConfigMap with such a field is the config of a Broker.
  const application = kind === "ConfigMap" ? "Broker" : kind;
  const fix =
    kind === "KafkaSink"
      ? `Leave it as it is. ${SECOND_SINK}`
      : `Leave it as it is. To get another value, add a second ${application}, move the senders and receivers over, and then remove this ${application}.`;
  return problem("immutable-field", { path: pathTo("", ...keys), cause, fix, subject: metadata.name });
}

/** The path of the kind's `replaceOnChange` field, if the plan changes that field of the object on the cluster. */
export function replacingPaths({ replaceOnChange: field }: ObjectType, { spec, live }: AppObject): string[] {
  return field && live && !sameData(live.spec?.[field], spec[field]) ? [`spec.${field}`] : [];
}

/** Gives every reference a namespace, for a comparison. Eventing fills in the namespace of some references, and not of others. */
export function withNamespaces(value: unknown, namespace: string): unknown {
  if (Array.isArray(value)) return value.map((entry) => withNamespaces(entry, namespace));
  if (!isData(value)) return value;
  const inner = mapValues(value, (each) => withNamespaces(each, namespace));
  return value.kind && value.name ? { namespace, ...inner } : inner;
}

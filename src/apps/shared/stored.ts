// Compares what is planned with the object as Knative has stored it, which has defaults and other spellings.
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

/** Knative stores none of these, or puts a default in its place. */
export function isZero(value: unknown): boolean {
  return !value || (Array.isArray(value) && value.length === 0);
}

/** Whether `stored` has all that `planned` sets. Undefined where that depends on what is not known yet. */
export function isStoredIn(planned: unknown, stored: unknown, path = ""): boolean | undefined {
  if (isUnknown(planned)) return undefined;
  if (isZero(planned)) return true;
  if (typeof planned !== "object") {
    const isQuantity = /\.(requests|limits)\..|\.(sizeLimit|divisor)$/.test(path);
    return isQuantity ? parseQuantity(String(planned)) === parseQuantity(String(stored)) : planned === stored;
  }
  if (
    Array.isArray(planned) &&
    !planned.some(isUnknown) &&
    planned.length !== (stored as unknown[] | undefined)?.length
  )
    return false;
  const parts = Object.entries(planned as Data).map(([key, inner]) =>
    isStoredIn(inner, (stored as Data | undefined)?.[key], `${path}.${key}`),
  );
  return parts.includes(false) ? false : parts.includes(undefined) ? undefined : true;
}

/** A reference that runs without a namespace stays so where it means its own object's, as adding that would edit what runs. */
export function withRefsAsStored(object: AppObject): AppObject {
  const visit = (planned: unknown, stored: unknown, key?: string): unknown => {
    if (Array.isArray(planned))
      return planned.map((entry, index) => visit(entry, Array.isArray(stored) ? stored[index] : undefined));
    if (!isData(planned) || !isData(stored)) return planned;
    if (key !== "ref")
      return mapValues(planned, (inner, name) => (name === "template" ? inner : visit(inner, stored[name], name)));
    const { namespace, ...rest } = planned;
    return namespace === object.metadata.namespace && sameData(rest, stored) ? rest : planned;
  };
  return object.live ? { ...object, spec: visit(object.spec, object.live.spec) as Data } : object;
}

/**
 * Whether a failed update of ours has left an object that never had an address. Such an object holds no event, so an edit of
 * an immutable field replaces it and is not refused.
 */
export function wasNeverReady({ metadata, status }: LiveApp, { facts, settings }: RenderedApp): boolean {
  const { [ANNOTATIONS.owner]: owner, [ANNOTATIONS.retained]: retained } = metadata.annotations ?? {};
  const { previous } = facts;
  const hasFinishedOnce =
    previous !== undefined && previous.name === metadata.name && previous.namespace === metadata.namespace;
  const hasWorked = hasFinishedOnce || Boolean(status?.address?.url) || hasCondition(status, "Ready");
  return owner !== undefined && !retained && settings.adopt !== true && !hasWorked;
}

/** The fields that cannot change, and in which an object differs from its live twin. */
export function changedImmutables({ immutable = [] }: ObjectType, object: AppObject, stack: StackChange): Immutable[] {
  const { live } = object;
  if (!live) return [];
  const inOwnNamespace = (value: unknown): unknown => withNamespaces(value, String(object.metadata.namespace));
  return immutable.filter(({ keys, mayBeDefault }) => {
    const planned = at({ ...object, ...object.body }, ...keys);
    const stored = at(live, ...keys);
    if (hasUnknown(planned) || isUnknown(object.spec)) return false;
    if (planned !== undefined) return !sameData(inOwnNamespace(planned), inOwnNamespace(stored));
    return stored !== undefined && isOurField(live.metadata, keys) && !mayBeDefault?.(stored, stack);
  });
}

/** The refusal of an edit of a field that cannot change. Its path is the field's in the object. */
export function immutableField({ kind, metadata, live }: AppObject, { keys, reason }: Immutable): Problem {
  const stored = at(live, ...keys);
  // The stored value may hold a URL with a credential, so only a plain word is quoted.
  const from = typeof stored === "object" || stored === undefined ? "" : ` from ${quote(stored)}`;
  const cause = `${reason ?? "Eventing does not let this change"}${from}`;
  const fix = `Leave it as it is. To get another, add a second ${kind === "ConfigMap" ? "Broker" : kind}, move what sends and receives to that, and then remove this one.`;
  return problem("immutable-field", { path: pathTo("", ...keys), cause, fix, subject: metadata.name });
}

/** The path of the kind's `replaceOnChange` field, if the object differs from its live twin there. */
export function replacingPaths({ replaceOnChange: field }: ObjectType, { spec, live }: AppObject): string[] {
  return field && live && !sameData(live.spec?.[field], spec[field]) ? [`spec.${field}`] : [];
}

/** Eventing fills in the namespace of some references, and not of others. */
function withNamespaces(value: unknown, namespace: string): unknown {
  if (!isData(value)) return value;
  const inner = mapValues(value, (each) => withNamespaces(each, namespace));
  return value.kind && value.name ? { namespace, ...inner } : inner;
}

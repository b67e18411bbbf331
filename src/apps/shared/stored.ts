// Compares what is planned with the object as Knative has stored it, which has defaults and other spellings.
import { at, type Data, isData, mapValues, sameData } from "../../core/data";
import { isOurField } from "../../core/managed-fields";
import { ANNOTATIONS } from "../../core/ownership";
import { problem, type Problems } from "../../core/problems";
import { parseQuantity } from "../../core/quantity";
import { pathTo, quote } from "../../core/text";
import { hasUnknown, isUnknown } from "../../core/unknown";
import { hasCondition } from "../../kube/objects";
import type { AppContext, Immutable, ObjectType, PlannedObject } from "./kind";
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

/** A reference that runs without its own object's namespace stays so, as spelling it out would be an edit of what runs. */
export function withRefsAsStored(own: PlannedObject, live: LiveApp | null | undefined): PlannedObject {
  const visit = (planned: unknown, stored: unknown, key?: string): unknown => {
    if (Array.isArray(planned))
      return planned.map((entry, index) => visit(entry, (stored as unknown[] | undefined)?.[index]));
    if (!isData(planned) || !isData(stored)) return planned;
    if (key !== "ref")
      return mapValues(planned, (inner, name) => (name === "template" ? inner : visit(inner, stored[name], name)));
    const { namespace, ...rest } = planned;
    return namespace === own.metadata.namespace && sameData(rest, stored) ? rest : planned;
  };
  return live ? { ...own, spec: visit(own.spec, live.spec) as Data } : own;
}

/** Whether a failed update of ours has left an object that never had an address, and so holds no event. */
export function wasNeverReady({ metadata, status }: LiveApp, { earlier, adopts }: AppContext): boolean {
  const { [ANNOTATIONS.owner]: owner, [ANNOTATIONS.retained]: retained } = metadata.annotations ?? {};
  const hasFinishedOnce =
    earlier !== undefined && earlier.name === metadata.name && earlier.namespace === metadata.namespace;
  const hasWorked = hasFinishedOnce || Boolean(status?.address?.url) || hasCondition(status, "Ready");
  return owner !== undefined && !retained && !adopts && !hasWorked;
}

/** The fields that cannot change, and that the plan changes. */
export function changedImmutables(
  { immutable = [] }: ObjectType,
  object: PlannedObject,
  context: AppContext,
  live: LiveApp,
): Immutable[] {
  const inOwnNamespace = (value: unknown): unknown => withNamespaces(value, String(object.metadata.namespace));
  return immutable.filter(({ keys, mayBeDefault }) => {
    const [planned, stored] = [{ ...object, ...object.body }, live].map((each) => at(each, ...keys));
    if (hasUnknown(planned) || isUnknown(object.spec)) return false;
    if (planned !== undefined) return !sameData(inOwnNamespace(planned), inOwnNamespace(stored));
    return stored !== undefined && isOurField(live.metadata, keys) && !mayBeDefault?.(stored, context);
  });
}

export function* checkImmutable(type: ObjectType, object: PlannedObject, context: AppContext, live: LiveApp): Problems {
  const { kind } = type;
  for (const { keys, reason = "Eventing does not let this change" } of changedImmutables(type, object, context, live)) {
    const stored = at(live, ...keys);
    // The stored value may hold a URL with a credential, so only a plain word is quoted.
    const now = typeof stored === "object" || stored === undefined ? "" : ` from ${quote(stored)}`;
    const fix = `Leave it as it is. To get another, add a second ${kind === "ConfigMap" ? "Broker" : kind}, move what sends and receives to that, and then remove this one.`;
    yield problem("immutable-field", {
      path: pathTo("", ...keys),
      cause: `${reason}${now}`,
      fix,
      subject: object.metadata.name,
    });
  }
}

/** Eventing fills in the namespace of some references, and not of others. */
function withNamespaces(value: unknown, namespace: string): unknown {
  if (!isData(value)) return value;
  const inner = mapValues(value, (each) => withNamespaces(each, namespace));
  return value.kind && value.name ? { namespace, ...inner } : inner;
}

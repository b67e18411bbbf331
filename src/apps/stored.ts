// Compares what is planned with the object as Knative has stored it, which has defaults and other spellings.
import { at, type Data, isData, mapValues, sameData } from "../core/data";
import { problem, type Problems } from "../core/problems";
import { parseQuantity } from "../core/quantity";
import { pathTo, quote } from "../core/text";
import { hasUnknown, isUnknown } from "../core/unknown";
import { isOurField } from "../kube/objects";
import type { AppContext, ObjectType, PlannedObject } from "./kind";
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

export function* checkImmutable(
  { immutable = [], kind }: ObjectType,
  object: PlannedObject,
  context: AppContext,
  live = context.live,
): Problems {
  for (const { keys, mayBeDefault, reason = "Eventing does not let this change" } of live ? immutable : []) {
    const [planned, stored] = [{ ...object, ...object.body }, live].map((each) => at(each, ...keys));
    if (hasUnknown(planned) || isUnknown(object.spec)) continue;
    const isRemoved = stored !== undefined && isOurField(live as LiveApp, keys) && !mayBeDefault?.(stored, context);
    const inOwnNamespace = (value: unknown): unknown => withNamespaces(value, String(object.metadata.namespace));
    if (planned === undefined ? !isRemoved : sameData(inOwnNamespace(planned), inOwnNamespace(stored))) continue;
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

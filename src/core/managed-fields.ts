// Which field manager owns which fields of an object. With server-side apply, a write that leaves a field out removes
// the field only if the writer's own field manager owns it.
//
// From version 4.29 on, the Kubernetes provider creates an object under a field manager of its own. In the object's
// first update it moves those fields to our manager, and in any update it moves kubectl's fields too. A dry run moves
// no field, so a dry run keeps some fields that the real update removes.
import { at, type Data, entriesOf, isData, isPartOf, jsonObject } from "./data";
import { type Field, valueAt } from "./fields";
import type { Labels, ManagedFields } from "./objects";
import { FIELD_MANAGER, ANNOTATIONS } from "./ownership";
import { isUnknown } from "./unknown";

const CREATING_MANAGER = "pulumi-kubernetes";

/**
 * Matches `<operation> <manager>` for the managers whose fields the provider moves to our manager. The start of a name
 * is enough.
 */
const TAKEN_OVER = /^(Apply kubectl|Update (kubectl|before-first-apply|pulumi-(resource-)?kubernetes))/;

/** The metadata of an object on a cluster. */
interface Metadata {
  annotations?: Labels;
  managedFields?: ManagedFields[];
}

/**
 * The entries of `managedFields` that the next update moves to our manager. There are none for an object without the
 * owner annotation: that object is still to be adopted, and the write that adopts it moves no field.
 */
function entriesToMove({ annotations, managedFields = [] }: Metadata): ManagedFields[] {
  if (annotations?.[ANNOTATIONS.owner] === undefined) return [];
  return managedFields.filter(
    ({ operation, manager, subresource }) => !subresource && TAKEN_OVER.test(`${operation} ${manager}`),
  );
}

function ourFields({ managedFields }: Metadata): Data | undefined {
  return managedFields?.find(({ manager }) => manager === FIELD_MANAGER)?.fieldsV1;
}

/** Whether our own field manager has written the whole object, or a dry run shows it as written by that manager. */
export function hasOurManager(metadata: Metadata): boolean {
  return at(ourFields(metadata), "f:metadata", "f:annotations", `f:${ANNOTATIONS.owner}`) !== undefined;
}

/** What our own field manager owns of an object. A write of just that changes no field. */
export function ourPartOf(object: { metadata: Metadata }): Data {
  const owned = ourFields(object.metadata);
  return owned ? (ownedPartOf(object, owned) as Data) : {};
}

/** The fields that the provider wrote when it created the object for us. Undefined once it has updated the object. */
export function createdFields(metadata: Metadata): Data | undefined {
  return entriesToMove(metadata).find(({ manager }) => manager === CREATING_MANAGER)?.fieldsV1;
}

/** Whether the program has written a field, either in an update or when it created the object. */
export function isOurField(metadata: Metadata, path: string[]): boolean {
  const keys = path.map((name) => `f:${name}`);
  return [ourFields(metadata), createdFields(metadata)].some((owned) => at(owned, ...keys) !== undefined);
}

/** Whether leaving a field out of our next write removes it, as no other field manager owns the field too. */
export function isOursAlone(metadata: Metadata, path: string[]): boolean {
  const ours = [...ourEntries(metadata), ...entriesToMove(metadata)];
  const managedFields = metadata.managedFields?.filter((entry) => !ours.includes(entry));
  return isOurField(metadata, path) && !hasOwner({ managedFields }, path);
}

/** Whether any field manager owns a field. None owns a default that a webhook has filled in. */
export function hasOwner({ managedFields = [] }: Metadata, path: string[]): boolean {
  const keys = path.map((name) => `f:${name}`);
  return managedFields.some(({ fieldsV1 }) => at(fieldsV1, ...keys) !== undefined);
}

/** The fields that Go writes even when they are empty. To own one of these is not to own what others have put into it. */
const ALWAYS_WRITTEN = ["f:metadata", "f:resources", "f:securityContext"];

/**
 * The place at which a field manager owns a field of `object`: the field itself, or a list or a map around the field that
 * can only be owned as a whole, such as a Service's `containers`. Undefined where the manager owns neither.
 */
function ownedPlace({ fieldsV1 = {} }: ManagedFields, object: unknown, field: Field): Field | undefined {
  let owned = fieldsV1;
  for (const [index, step] of field.entries()) {
    const place = field.slice(0, index + 1);
    const isEntry = (key: string): boolean =>
      key.startsWith("k:") && isPartOf(jsonObject(key.slice(2)), valueAt(object, place));
    const key = typeof step === "string" ? `f:${step}` : (Object.keys(owned).find(isEntry) ?? "");
    const inner = owned[key];
    if (!isData(inner)) return undefined;
    if (Object.keys(inner).length === 0) return ALWAYS_WRITTEN.includes(key) ? undefined : place;
    owned = inner;
  }
  return undefined;
}

/**
 * Which of these entries owns a field, and at which place. A manager that has lost all its keys of a map looks as if it
 * owned the map as a whole, so the nearest place wins. Among equals, the first entry wins.
 */
export function ownerOf(
  entries: ManagedFields[],
  object: unknown,
  field: Field,
): { entry: ManagedFields; place: Field } | undefined {
  const owners = entries.flatMap((entry) => {
    const place = ownedPlace(entry, object, field);
    return place ? [{ entry, place }] : [];
  });
  return owners.sort((a, b) => b.place.length - a.place.length)[0];
}

/** The entries of `managedFields` that hold what the program wrote, in an update or when it created the object. */
export function ourEntries({ managedFields = [] }: Metadata): ManagedFields[] {
  return managedFields.filter(({ manager }) => manager === FIELD_MANAGER || manager === CREATING_MANAGER);
}

/** Whether the next update moves this entry's fields to our manager, and so removes those that the program lacks. */
export function isTakenOver(metadata: Metadata, entry: ManagedFields): boolean {
  return entriesToMove(metadata).includes(entry);
}

/** The part of `value` that a field manager owns. `owned` is what its `fieldsV1` has at the place of `value`. */
export function ownedPartOf(value: unknown, owned: Data, key = ""): unknown {
  const keys = Object.keys(owned);
  // A value that can only be owned as a whole, such as a list of args, has no entries in `fieldsV1`.
  if (keys.length === 0) return ALWAYS_WRITTEN.includes(key) ? undefined : value;
  if (Array.isArray(value)) {
    return value.flatMap((entry) => {
      const entryKey = keys.find((each) => each.startsWith("k:") && isPartOf(jsonObject(each.slice(2)), entry));
      return entryKey ? [ownedPartOf(entry, owned[entryKey] as Data)] : [];
    });
  }
  const fields = keys.filter((each) => each.startsWith("f:"));
  return Object.fromEntries(
    fields.map((each) => [each.slice(2), ownedPartOf(at(value, each.slice(2)), owned[each] as Data, each)]),
  );
}

/**
 * What a map in an object, such as its annotations, will hold after our next write. `ours` replaces the keys that we
 * wrote before, and the keys of other field managers stay.
 */
export function afterOurWrite(object: { metadata: Metadata }, path: string[], ours: Data = {}): Data {
  const now = at(object, ...path);
  const ofOthers = Object.entries(isData(now) ? now : {}).filter(
    ([key]) => !isOurField(object.metadata, [...path, key]),
  );
  return { ...Object.fromEntries(ofOthers), ...ours };
}

/** Whether the object's next update moves any field to our manager. */
export function hasFieldsToMove(metadata: Metadata): boolean {
  return entriesToMove(metadata).length > 0;
}

/** The paths of the fields that an update to `planned` removes, and that a dry run of that update keeps. */
export function keptByDryRun(metadata: Metadata, planned: object): string[][] {
  return entriesToMove(metadata).flatMap(({ fieldsV1 }) => droppedPaths(fieldsV1, planned));
}

/**
 * The update to `planned` as a JSON merge patch. Such a patch removes a field with a null, whichever manager owns the
 * field.
 */
export function asMergePatch(metadata: Metadata, planned: object): Data {
  const patch = structuredClone(planned) as Data;
  for (const path of [...keptByDryRun(metadata, planned), ...droppedPaths(ourFields(metadata), planned)]) {
    const parent = at(patch, ...path.slice(0, -1)) as Data;
    // A list that only loses an entry needs no null, as a merge patch replaces each list as a whole.
    parent[String(path.at(-1))] ??= null;
  }
  return patch;
}

/**
 * The paths of the `owned` fields that `planned` lacks. Where a whole object is dropped, only the object's path is
 * given. Where an entry of a list or one of its fields is dropped, the path is the list's.
 */
function droppedPaths(owned: unknown, planned: unknown): string[][] {
  if (!isData(owned) || isUnknown(planned)) return [];
  return Object.entries(owned).flatMap(([key, inner]) => {
    const name = key.slice(2);
    // The key `k:{"name":"a"}` stands for the entry of a list that has this name.
    if (key.startsWith("k:")) {
      const entry = entriesOf(planned).find((each) => isPartOf(jsonObject(name), each));
      return !entry || droppedPaths(inner, entry).length > 0 ? [[]] : [];
    }
    if (!key.startsWith("f:") || !isData(planned)) return [];
    return planned[name] === undefined ? [[name]] : droppedPaths(inner, planned[name]).map((path) => [name, ...path]);
  });
}

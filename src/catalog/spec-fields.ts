// The fields that the applications' specs can have. `npm run catalog` derives them from Knative's CRDs and Kubernetes' types.
import type { FieldType, ObjectFields } from "../core/conform";
import { mapValues } from "../core/data";
import data from "./data/spec-fields.json";
import type { StoredObject, StoredType } from "./types";

/**
 * Each object by its name, such as `TriggerSpec`, `Destination` or `Container`. All fields that hold a destination have the very
 * object `FIELDS.Destination` as their type, so a walk over a spec can tell a destination by comparing with that.
 */
export const FIELDS = linked(data as Record<keyof typeof data, StoredObject>);

/** Replaces each `{ named }` by the object of that name. The objects are made first and filled later, as a filter holds filters. */
function linked<Name extends string>(stored: Record<Name, StoredObject>): Record<Name, ObjectFields> {
  const objects = mapValues<StoredObject, ObjectFields>(stored, ({ required }) => ({ fields: {}, required }));
  const link = (type: StoredType): FieldType => {
    if (typeof type === "string") return type;
    if ("named" in type) return objects[type.named] as ObjectFields;
    return "list" in type ? { list: link(type.list) } : { map: link(type.map) };
  };
  for (const [name, object] of Object.entries(objects)) object.fields = mapValues(stored[name as Name].fields, link);
  return objects as Record<Name, ObjectFields>;
}

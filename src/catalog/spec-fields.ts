// The fields that the applications' specs can have. `npm run catalog` derives them from Knative's CRDs and Kubernetes' types.
import type { FieldType, ObjectFields } from "../core/conform";
import data from "./data/spec-fields.json";
import type { StoredObject, StoredType } from "./types";

/**
 * Each object by its name, such as `TriggerSpec`, `Destination` or `Container`. All fields that hold a destination have the very
 * object `FIELDS.Destination` as their type, so a walk over a spec can tell a destination by comparing with that.
 */
export const FIELDS = linked(data as Record<keyof typeof data, StoredObject>);

/** Replaces each `{ named }` by the object of that name. The objects are made first and filled later, as a filter holds filters. */
function linked<Name extends string>(stored: Record<Name, StoredObject>): Record<Name, ObjectFields> {
  const objects = {} as Record<Name, ObjectFields>;
  const link = (type: StoredType): FieldType => {
    if (typeof type === "string") return type;
    if ("named" in type) return objects[type.named as Name];
    return "list" in type ? { list: link(type.list) } : { map: link(type.map) };
  };
  for (const name in stored) objects[name] = { fields: {}, required: stored[name].required };
  for (const name in stored) {
    const { fields } = stored[name];
    for (const key in fields) objects[name].fields[key] = link(fields[key] as StoredType);
  }
  return objects;
}

// For a table of fields that is written by hand. Those of Knative's own kinds are generated: see catalog/spec-fields.ts.
import type { FieldType, ObjectFields } from "../../core/conform";

/** Such as `{ stream: "string", groups: { list: "string" }, sink: FIELDS.Destination }`. */
export type Fields = Record<string, FieldType>;

export const object = (fields: Fields): ObjectFields => ({ fields });

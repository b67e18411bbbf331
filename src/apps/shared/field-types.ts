// Short ways to write down the fields that a spec can have.
import type { FieldType, ObjectFields } from "../../core/conform";

export const TEXT = "string";
export const NUMBER = "integer";
export const FLAG = "boolean";
export const TEXTS: FieldType = { list: TEXT };
export const TEXT_MAP: FieldType = { map: TEXT };

export type Fields = Record<string, FieldType>;

export const object = (fields: Fields, ...required: string[]): ObjectFields => ({ fields, required });
export const objects = (fields: Fields, ...required: string[]): FieldType => ({ list: object(fields, ...required) });

/** Fields of one type, with spaces between their names. */
export function all(type: FieldType, names: string): Fields {
  return Object.fromEntries(names.split(" ").map((name) => [name, type]));
}

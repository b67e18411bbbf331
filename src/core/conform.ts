// Checks free-form data against the fields of a CRD, so that a field which the API server would prune or refuse is found early.
import { isData, mapValues } from "./data";
import { type Fault, type Problem, problem } from "./problems";
import { didYouMean, pathTo } from "./text";
import { isUnknown, type Unknown, UNKNOWN_OBJECT } from "./unknown";

/** The type of a single value. `any` takes every value, lists and objects too. */
export type Scalar = "string" | "integer" | "boolean" | "int-or-string" | "any";

/** What a CRD accepts for a field. */
export type FieldType = Scalar | { list: FieldType } | { map: FieldType } | ObjectFields;

/**
 * A Kubernetes type as a program gives it, once it has been checked against its fields. Any field may be absent, and a single
 * value may be the stand-in for an unknown one. An unknown object is `UNKNOWN_OBJECT`, and an unknown list has that as its entry.
 */
export type Given<T> = T extends (infer Entry)[]
  ? Given<Entry>[]
  : T extends object
    ? string extends keyof T
      ? { [Key in keyof T]: Given<T[Key]> }
      : { [Key in keyof T]?: Given<T[Key]> }
    : T | Unknown;

export interface ObjectFields {
  fields: Record<string, FieldType>;
  required?: string[];
}

/** How one family of CRDs words and decides its problems. */
export interface FieldRules {
  /** The message for the field `key`, which the object at `path` cannot have. Without a fix, it suggests the nearest field. */
  ifUnknown(key: string, path: string): Pick<Fault, "cause"> & Partial<Fault>;
  /** The fields that the object at `path` must have. Default: those that its type requires. */
  requiredAt?(type: ObjectFields, path: string): string[];
}

const EXPECTED = {
  string: "text",
  integer: "a whole number",
  boolean: "true or false",
  "int-or-string": "a number or text",
  list: "a list",
  object: "an object",
};

/**
 * Adds a problem for each mistake, and returns a value that later checks can read safely. A value of the wrong type is dropped, and
 * so is an object that lacks a required field. A number or a boolean where text belongs becomes text. A misspelt field is kept.
 */
export type Conform = <T>(value: T, type: FieldType, path: string, problems: Problem[]) => T;

export function conformer({ ifUnknown, requiredAt = ({ required = [] }) => required }: FieldRules): Conform {
  return function conform<T>(value: T, type: FieldType, path: string, problems: Problem[]): T {
    const dropAsWrong = (expected: keyof typeof EXPECTED): T => {
      const cause = "the value has the wrong type";
      const fix = `Use ${EXPECTED[expected]}.`;
      problems.push(problem("invalid-value", { path, cause, fix, expected }));
      return undefined as T;
    };
    if (value === undefined || type === "any") return value;
    if (typeof type === "string") {
      if (isUnknown(value)) return value;
      const actual = Number.isInteger(value) ? "integer" : typeof value;
      if (actual === type || (type === "int-or-string" && actual === "integer")) return value;
      const takesText = type === "string" || type === "int-or-string";
      return takesText && typeof value !== "object" ? (String(value) as T) : dropAsWrong(type);
    }
    if (typeof value === "string" && isUnknown(value)) return ("list" in type ? [UNKNOWN_OBJECT] : UNKNOWN_OBJECT) as T;
    if ("list" in type) {
      if (!Array.isArray(value)) return dropAsWrong("list");
      const entries = value.map((entry, index) => conform<unknown>(entry, type.list, pathTo(path, index), problems));
      return entries.filter((entry) => entry !== undefined) as T;
    }
    if (!isData(value)) return dropAsWrong("object");
    if (isUnknown(value)) return value;
    if ("map" in type)
      return mapValues(value, (inner, key) => conform(inner, type.map, pathTo(path, key), problems)) as T;

    const checked = mapValues(value, (inner, key) => {
      if (Object.hasOwn(type.fields, key))
        return conform(inner, type.fields[key] ?? "any", pathTo(path, key), problems);
      const fields = { path: pathTo(path, key), subject: key, ...didYouMean(key, Object.keys(type.fields)) };
      problems.push(problem("unknown-field", { ...fields, ...ifUnknown(key, path) }));
      return inner;
    });
    const missing = requiredAt(type, path).filter((key) => checked[key] === undefined);
    // A field that was given and then dropped has its problem already.
    for (const key of missing.filter((name) => value[name] === undefined)) {
      problems.push(
        problem("invalid-value", { path: pathTo(path, key), cause: "this field is required", fix: "Add it." }),
      );
    }
    return (missing.length > 0 ? undefined : checked) as T;
  };
}

/** The type of a nested field. A list needs no index: `fieldAt(pod, "containers", "image")` is `string`. */
export function fieldAt(type: FieldType, ...keys: string[]): FieldType {
  const [key, ...rest] = keys;
  if (key === undefined) return type;
  if (typeof type === "string" || "map" in type) return "any";
  return "list" in type ? fieldAt(type.list, ...keys) : fieldAt(type.fields[key] ?? "any", ...rest);
}

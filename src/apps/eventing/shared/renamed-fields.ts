// Renames the two fields that our args call by another name than Eventing does. Only fields that the type lists are renamed, so a
// key that the user chose, such as an attribute `deadLetter` in a filter, keeps its name.
import type { FieldType } from "../../../core/conform";
import { isData } from "../../../core/data";

const FIELD_OF_ARG = new Map([
  ["deadLetter", "deadLetterSink"],
  ["caCerts", "CACerts"],
]);
const ARG_OF_FIELD = new Map([...FIELD_OF_ARG].map(([arg, field]) => [field, arg]));

type Keys = (string | number)[];

/** A value that stood at the keys `from`, and now stands at the keys `to`. */
interface Renamed {
  from: Keys;
  to: Keys;
  value: unknown;
}

/** An arg's value with Eventing's field names. `type` is the type of the field that the arg goes into. */
export function withFieldNames(arg: unknown, type: FieldType): { value: unknown; renamed: Renamed[] } {
  return rename(arg, type, FIELD_OF_ARG);
}

/** The reverse, for `import`: a field's value with the names that the args use. */
export function withArgNames(field: unknown, type: FieldType): unknown {
  return rename(field, type, ARG_OF_FIELD).value;
}

function rename(
  whole: unknown,
  wholeType: FieldType,
  names: Map<string, string>,
): { value: unknown; renamed: Renamed[] } {
  const renamed: Renamed[] = [];
  const visit = (value: unknown, type: FieldType, from: Keys, to: Keys): unknown => {
    if (typeof type === "string" || "map" in type) return value;
    if ("list" in type) {
      if (!Array.isArray(value)) return value;
      return value.map((entry, index) => visit(entry, type.list, [...from, index], [...to, index]));
    }
    if (!isData(value)) return value;
    const entries = Object.entries(value).map(([key, inner]) => {
      const field = FIELD_OF_ARG.get(key) ?? key;
      if (!Object.hasOwn(type.fields, field)) return [key, inner];
      const name = names.get(key) ?? key;
      const keys = { from: [...from, key], to: [...to, name] };
      const visited = visit(inner, type.fields[field] ?? "any", keys.from, keys.to);
      // An outer field is listed before the fields inside it, as the origin that is noted last wins.
      if (name !== key) renamed.unshift({ ...keys, value: visited });
      return [name, visited];
    });
    return Object.fromEntries(entries);
  };
  return { value: visit(whole, wholeType, [], []), renamed };
}

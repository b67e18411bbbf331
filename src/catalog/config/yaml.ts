// Config values that hold YAML, read as Knative reads them into its Go types.
import { CORE_SCHEMA, loadAll, Type, type YAMLException } from "js-yaml";
import { type Data, isData } from "../../core/data";
import { didYouMean, pathTo, quote } from "../../core/text";
import { Flaw, type Kind, refused } from "./section";

export type Shape = keyof typeof SCALARS | "any" | { list: Shape } | { map: Shape } | { fields: Record<string, Shape> };

export const listOf = (list: Shape): Shape => ({ list });
export const mapOf = (map: Shape): Shape => ({ map });
export const fields = (shapes: Record<string, Shape>): Shape => ({ fields: shapes });

/** For each kind of scalar, its name and what it takes. */
const SCALARS = {
  /** Most of Knative turns a number or a boolean into text where it wants text. */
  text: ["text", (value: unknown) => typeof value !== "object"],
  /** Eventing's defaults do not. */
  string: ["text, in quotes if it looks like a number or a boolean", (value: unknown) => typeof value === "string"],
  int32: ["a whole number", (value: unknown) => typeof value === "number" && value === (value | 0)],
  boolean: ["true or false", (value: unknown) => typeof value === "boolean"],
} as const;

const NUMBER = /^[+-]?(\d[\d_]*|\.\d+)$/;
const YES = /^(y|Y|yes|Yes|YES|on|On|ON)$/;
const NO = /^(n|N|no|No|NO|off|Off|OFF)$/;

/** Go reads YAML 1.1, which has merge keys, more words for true and false, and more ways to write a number. */
const SCHEMA = CORE_SCHEMA.extend({
  implicit: [
    new Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (text) => text === "<<" }),
    new Type("number", {
      kind: "scalar",
      resolve: (text) => NUMBER.test(text),
      construct: (text: string) => Number(text.replaceAll("_", "")),
    }),
    new Type("yes-or-no", {
      kind: "scalar",
      resolve: (text) => YES.test(text) || NO.test(text),
      construct: (text) => YES.test(text),
    }),
  ],
});

interface Walk {
  flaws: Flaw[];
  /** What each list or object was read as, so that aliases of it cost nothing more. */
  done: Map<unknown, { shape: Shape; value: unknown }>;
}

/**
 * The kind of a value that holds YAML. In the result, each field has the spelling that `shape` gives it, and null is
 * undefined. `find` may check the result further, and its flaw is reported in preference to a field that Knative
 * ignores.
 */
export function yaml<Value>(takes: string, shape: Shape, find?: (value: Value) => Flaw | undefined): Kind<Value> {
  return {
    takes,
    read(text) {
      let document: unknown;
      try {
        [document] = loadAll(text, undefined, { schema: SCHEMA, json: true });
      } catch (error) {
        const line = (error as YAMLException).mark?.line ?? 0;
        return refused(`it is not valid YAML at line ${line + 1}`, `Mend it, or pass ${takes} as plain data.`);
      }
      const walk: Walk = { flaws: [], done: new Map() };
      const value = readOnce(document, shape, "", walk) as Value;
      return walk.flaws.find(({ effect }) => effect === "refused") ?? find?.(value) ?? walk.flaws[0] ?? value;
    },
  };
}

function readOnce(given: unknown, shape: Shape, path: string, walk: Walk): unknown {
  const previous = walk.done.get(given);
  if (previous?.shape === shape) return previous.value;
  const value = read(given, shape, path, walk);
  if (typeof given === "object") walk.done.set(given, { shape, value });
  return value;
}

function read(value: unknown, shape: Shape, path: string, walk: Walk): unknown {
  const wrong = (expected: string): undefined => void walk.flaws.push(refused(`${path || "it"} must be ${expected}`));
  if (value === null || value === undefined || shape === "any") return value ?? undefined;
  if (typeof shape === "string") {
    const [expected, takes] = SCALARS[shape];
    if (!takes(value)) return wrong(expected);
    return shape === "text" ? String(value) : value;
  }
  if ("list" in shape) {
    if (!Array.isArray(value)) return wrong("a list");
    return value.map((item, index) => readOnce(item, shape.list, pathTo(path, index), walk));
  }
  // The parser turns a key that is itself an object, as in `{{.Name}}`, into this text.
  if (!isData(value) || Object.hasOwn(value, String({}))) return wrong("an object");
  if ("fields" in shape) return readFields(value, shape.fields, path, walk);
  const entries = Object.entries(value).map(([key, inner]) => [
    key,
    readOnce(inner, shape.map, pathTo(path, key), walk),
  ]);
  return Object.fromEntries(entries);
}

/** Go matches the names of fields in any case, and drops those that it does not know. */
function readFields(value: Data, shapes: Record<string, Shape>, path: string, walk: Walk): Data {
  const names = Object.keys(shapes);
  const known: Data = {};
  for (const [given, inner] of Object.entries(value)) {
    const name = names.find((each) => each.toLowerCase() === given.toLowerCase());
    if (name) known[name] = readOnce(inner, shapes[name] ?? "any", pathTo(path, given), walk);
    else if (walk.flaws.length === 0) {
      const reason = `${path || "it"} has no field ${quote(given)}`;
      walk.flaws.push(new Flaw("ignored", { reason, fix: didYouMean(given, names).fix, partly: true }));
    }
  }
  return known;
}

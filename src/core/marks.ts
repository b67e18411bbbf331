// Finds the places in args that a shape marks, such as those that take a destination, also inside lists.
import { z } from "zod";
import { isData } from "./data";
import type { InputShape } from "./shapes";
import { pathTo } from "./text";

/** The keys that lead to a place. `EACH` stands for every entry of a list. */
export type Place = string[];

const EACH = "[]";

export function placesOf(shape: z.core.$ZodType, isMarked: (shape: z.core.$ZodType) => boolean): Place[] {
  if (isMarked(shape)) return [[]];
  if (shape instanceof z.ZodOptional) return placesOf(shape.unwrap(), isMarked);
  if ("whenKnown" in shape) return placesOf((shape as InputShape).whenKnown, isMarked);
  const parts =
    shape instanceof z.ZodArray ? { [EACH]: shape.element } : shape instanceof z.ZodObject ? shape.shape : {};
  return Object.entries(parts).flatMap(([key, part]) =>
    placesOf(part as z.core.$ZodType, isMarked).map((place) => [key, ...place]),
  );
}

/** Lets `mapAt` go on inside a value that wraps another, as an Output does. */
export type Unwrap = (value: unknown, goOn: (inner: unknown) => unknown) => unknown;

/** A copy in which each value at a place is replaced. `replace` also gets the value's path as a user would write it. */
export function mapAt(
  value: unknown,
  place: Place,
  replace: (value: unknown, path: string) => unknown,
  unwrap: Unwrap = (plain, goOn) => goOn(plain),
): unknown {
  const step = (outer: unknown, [key, ...rest]: Place, path: string): unknown => {
    if (key === undefined) return replace(outer, path);
    return unwrap(outer, (inner) => {
      if (key === EACH)
        return Array.isArray(inner) ? inner.map((entry, index) => step(entry, rest, pathTo(path, index))) : inner;
      return isData(inner) && inner[key] !== undefined
        ? { ...inner, [key]: step(inner[key], rest, pathTo(path, key)) }
        : inner;
    });
  };
  return step(value, place, "");
}

/** The values at a place, each with its path. */
export function valuesAt(value: unknown, place: Place): [path: string, value: unknown][] {
  const found: [string, unknown][] = [];
  mapAt(value, place, (each, path) => found.push([path, each]));
  return found;
}

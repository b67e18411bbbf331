// Finds where in a component's args a certain shape is used, such as every arg that takes a destination, and replaces
// the values there.
import { z } from "zod";
import { isData } from "./data";
import type { InputShape } from "./shapes";

/** The path to an arg, such as `["steps", EACH, "reply"]`. `EACH` stands for every entry of a list. */
export type Place = string[];

const EACH = "[]";

/** The paths to all the shapes inside `shape` for which `isMarked` is true. */
export function placesOf(shape: z.core.$ZodType, isMarked: (shape: z.core.$ZodType) => boolean): Place[] {
  return [...(isMarked(shape) ? [[]] : []), ...placesInside(shape, isMarked)];
}

function placesInside(shape: z.core.$ZodType, isMarked: (shape: z.core.$ZodType) => boolean): Place[] {
  if (shape instanceof z.ZodOptional) return placesOf(shape.unwrap(), isMarked);
  if ("whenKnown" in shape) return placesOf((shape as InputShape).whenKnown, isMarked);
  if (shape instanceof z.ZodPipe) return placesOf(shape.out, isMarked);
  const parts =
    shape instanceof z.ZodArray ? { [EACH]: shape.element } : shape instanceof z.ZodObject ? shape.shape : {};
  return Object.entries(parts).flatMap(([key, part]) =>
    placesOf(part as z.core.$ZodType, isMarked).map((place) => [key, ...place]),
  );
}

/** Lets `mapAt` look inside a value that wraps another value, as an Output does. */
export type Unwrap = (value: unknown, goOn: (inner: unknown) => unknown) => unknown;

/** A copy of `value` in which `replace` has been applied to each value at `place`. */
export function mapAt(
  value: unknown,
  place: Place,
  replace: (value: unknown) => unknown,
  unwrap: Unwrap = (plain, goOn) => goOn(plain),
): unknown {
  const step = (outer: unknown, [key, ...rest]: Place): unknown => {
    if (key === undefined) return replace(outer);
    return unwrap(outer, (inner) => {
      if (key === EACH) return Array.isArray(inner) ? inner.map((entry) => step(entry, rest)) : inner;
      return isData(inner) && inner[key] !== undefined ? { ...inner, [key]: step(inner[key], rest) } : inner;
    });
  };
  return step(value, place);
}

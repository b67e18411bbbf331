// Walks a spec, for the checks that find destinations and deliveries by their paths.
import { type Data, isData } from "../../../core/data";
import { pathTo } from "../../../core/text";

/** Every object inside a value, with its path and the object that holds it. */
export function objectsIn(value: unknown, path: string, parent: Data = {}): [Data, string, Data][] {
  if (Array.isArray(value)) return value.flatMap((entry, index) => objectsIn(entry, pathTo(path, index), parent));
  if (!isData(value)) return [];
  const inner = Object.entries(value).flatMap(([key, each]) => objectsIn(each, pathTo(path, key), value));
  return [[value, path, parent], ...inner];
}

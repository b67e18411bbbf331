// A draft is the stack's args while `import` still works on them. These edit a draft by the paths that the checks use.
import type { Part } from "../../catalog/types";
import { type Data, isData } from "../../core/data";
import { entryName } from "../../core/merge";
import { pathTo } from "../../core/text";
import type { Spec } from "../../stack/model/spec";

export type Draft = Data & Partial<Record<Part, Data & { spec?: Spec }>>;

/**
 * A copy without the settings at some paths, and without the objects that this leaves empty. A path names a list's
 * entry by its name.
 */
export function without(draft: Draft, paths: string[]): Draft {
  return (prune(draft, "", new Set(paths)) ?? {}) as Draft;
}

function prune(value: unknown, path: string, paths: Set<string>): unknown {
  if (paths.has(path)) return undefined;
  if (Array.isArray(value)) {
    const kept = value.flatMap((entry, index) => {
      const name = entryName(entry);
      const rest = prune(entry, pathTo(path, name ?? index), paths);
      const onlyName = name !== undefined && size(rest) === 1 && size(entry) > 1;
      return rest === undefined || onlyName ? [] : [rest];
    });
    return kept.length === 0 && value.length > 0 ? undefined : kept;
  }
  if (!isData(value)) return value;
  const kept = Object.entries(value)
    .map(([key, inner]) => [key, prune(inner, pathTo(path, key), paths)])
    .filter(([, inner]) => inner !== undefined);
  return kept.length === 0 && size(value) > 0 ? undefined : Object.fromEntries(kept);
}

function size(value: unknown): number {
  return isData(value) ? Object.keys(value).length : 0;
}

/** Sets a value in place. Keys are the user's text, so none may reach a prototype. */
export function setAt(data: Data, [key = "", ...rest]: string[], value: unknown): void {
  const existing = Object.hasOwn(data, key) ? data[key] : {};
  const inner = rest.length > 0 ? existing : value;
  Object.defineProperty(data, key, { value: inner, enumerable: true, writable: true, configurable: true });
  if (rest.length > 0) setAt(inner as Data, rest, value);
}

import { pathTo } from "../../core/text";
import type { Target } from "./target";

/**
 * For the `import` command: a proposal to replace a piece of a raw spec with typed args. `import` renders both forms to
 * find out whether they mean the same.
 */
export interface Move {
  /** The paths to remove from `spec`. */
  from: string[];
  /** The args to set, each with its path. */
  to: [keys: string[], value: unknown][];
}

/**
 * Gives a function that builds a move for Serving or Eventing. For Serving, its `from` are paths under `serving.spec`
 * and its `to` is a path under `serving`. An absent value gives no move.
 */
export function moverFor({ part }: Target): (from: string[][], to: string[], value: unknown) => Move[] {
  return (from, to, value) => {
    const paths = from.map((keys) => pathTo(part, "spec", ...keys));
    return value === undefined ? [] : [{ from: paths, to: [[[part, ...to], value]] }];
  };
}

/** Joins several moves into one, where the meaning is kept only if all of them are made. */
export function together(moves: Move[]): Move[] {
  return moves.length > 0 ? [{ from: moves.flatMap(({ from }) => from), to: moves.flatMap(({ to }) => to) }] : [];
}

import { pathTo } from "../../core/text";
import type { Target } from "./target";

/** For `import`: a piece of a raw spec, and the typed args that may stand for it. Rendering both tells whether they do. */
export interface Move {
  /** The paths that it takes out of `spec`. */
  from: string[];
  /** The args that it sets, each by its keys. */
  to: [keys: string[], value: unknown][];
}

/** Builds the moves of one part, from keys under its `spec` to keys under the part. An absent value gives no move. */
export function moverFor({ part }: Target): (from: string[][], to: string[], value: unknown) => Move[] {
  return (from, to, value) => {
    const paths = from.map((keys) => pathTo(part, "spec", ...keys));
    return value === undefined ? [] : [{ from: paths, to: [[[part, ...to], value]] }];
  };
}

/** One move, for several that keep the meaning only if all of them are made. */
export function together(moves: Move[]): Move[] {
  return moves.length > 0 ? [{ from: moves.flatMap(({ from }) => from), to: moves.flatMap(({ to }) => to) }] : [];
}

// Moves settings from `spec` to typed args, wherever the rendered spec stays the same.
import { isError } from "../../core/judge";
import { specDifferences } from "../../stack/model/differences";
import type { Move } from "../../stack/model/moves";
import { type Plan, plan } from "../../stack/plan";
import { type Draft, setAt, without } from "./draft";
import { impliedMoves, mirrorMoves, plainMoves, pullSecretMoves, shorthandMoves } from "./moves";

/** `operatorMayChange` allows the args that reach the Operator's own pods too. */
export function withTypedArgs(start: Draft, operatorMayChange: boolean): Draft {
  const goal = plan(start);
  const stackWide = operatorMayChange ? [...mirrorMoves(goal.parts), ...pullSecretMoves(goal.parts)] : [];
  let draft = withSoundMoves(start, stackWide, goal);
  for (const movesOf of [impliedMoves, shorthandMoves, plainMoves]) {
    const moves = goal.parts.flatMap((planned) => movesOf(draft[planned.part]?.spec ?? {}, planned));
    draft = withSoundMoves(draft, moves, goal);
  }
  return draft;
}

/** Tries all moves at once, and halves them to find those that change something. */
function withSoundMoves(draft: Draft, moves: Move[], goal: Plan): Draft {
  if (moves.length === 0) return draft;
  const moved = without(
    draft,
    moves.flatMap(({ from }) => from),
  );
  for (const [keys, value] of moves.flatMap(({ to }) => to)) setAt(moved, keys, value);
  if (meansTheSame(plan(moved), goal)) return moved;
  if (moves.length === 1) return draft;
  const half = Math.ceil(moves.length / 2);
  return withSoundMoves(withSoundMoves(draft, moves.slice(0, half), goal), moves.slice(half), goal);
}

function meansTheSame(planned: Plan, goal: Plan): boolean {
  const refusals = ({ problems }: Plan): string =>
    String(
      problems
        .filter(isError)
        .map(({ id }) => id)
        .sort(),
    );
  return (
    refusals(planned) === refusals(goal) &&
    goal.parts.every(({ spec }, index) => specDifferences(spec, planned.parts[index]?.spec ?? {}).length === 0)
  );
}

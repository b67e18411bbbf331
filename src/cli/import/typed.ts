// Moves settings from `spec` to typed args, wherever the rendered spec stays the same.
import { plan, type Plan } from "../../plan";
import { specDifferences } from "../../plan/live/differences";
import { isError } from "../../plan/problems";
import { type Draft, setAt, without } from "./draft";
import { impliedMoves, mirrorMoves, type Move, plainMoves, pullSecretMoves, shorthandMoves } from "./moves";

/** `operatorMayChange` allows the args that reach the Operator's own pods too. */
export function withTypedArgs(start: Draft, operatorMayChange: boolean): Draft {
  const goal = plan(start);
  const stackWide = operatorMayChange ? [...mirrorMoves(goal.components), ...pullSecretMoves(goal.components)] : [];
  let draft = withSoundMoves(start, stackWide, goal);
  for (const movesOf of [impliedMoves, shorthandMoves, plainMoves]) {
    const moves = goal.components.flatMap((component) => movesOf(draft[component.part]?.spec ?? {}, component));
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
    goal.components.every(
      ({ spec }, index) => specDifferences(spec, planned.components[index]?.spec ?? {}).length === 0,
    )
  );
}

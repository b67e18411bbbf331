// The one place where waivers are matched and where a problem gets its level.
import { type CheckId, CHECKS, type Circumstance, type Level } from "./checks";
import { type Problem, problem, type Problems } from "./problems";
import { didYouMean, quote } from "./text";

/** What a judgement depends on, beside the table of checks. */
export interface JudgeContext {
  /** The entries of `skipChecks` and of KNATIVE_STACK_SKIP_CHECKS. */
  waivers: readonly string[];
  circumstances: readonly Circumstance[];
}

export interface JudgedProblem extends Problem {
  level: Level;
}

/** Drops the problems that are waived or that a circumstance turns off, and gives each of the others its level. */
export function judge(problems: Problems, { waivers, circumstances }: JudgeContext): JudgedProblem[] {
  return [...problems].flatMap((found) => {
    const { level, under = {} } = CHECKS[found.id];
    const levels = [...circumstances, ...(found.circumstances ?? [])].map((circumstance) => under[circumstance]);
    if (levels.includes("off") || isWaived(waivers, found.id, found.path, found.subject)) return [];
    return [{ ...found, level: levels.includes("warning") ? "warning" : level }];
  });
}

/** Whether a waiver names the check as a whole, or the check with one of these paths or subjects. */
export function isWaived(waivers: readonly string[], id: CheckId, ...names: (string | undefined)[]): boolean {
  return waivers.some((waiver) => {
    const [waived, ...rest] = waiver.split(":");
    return waived === id && (rest.length === 0 || CHECKS[id].waivedWhole || names.includes(rest.join(":")));
  });
}

/** A component's own waivers together with those of the environment. `problems` gets the misspelt ones. */
export function readWaivers(own: string[] = [], fromEnvironment: string[] = [], problems: Problem[]): string[] {
  problems.push(...checkWaivers(own, (index) => `skipChecks[${index}]`));
  problems.push(...checkWaivers(fromEnvironment, () => "KNATIVE_STACK_SKIP_CHECKS"));
  return [...own, ...fromEnvironment];
}

/** A misspelt waiver would waive nothing, so it is refused. `pathOf` says where the one at an index was written. */
function* checkWaivers(waivers: readonly string[], pathOf: (index: number) => string): Problems {
  for (const [index, waiver] of waivers.entries()) {
    const [id = ""] = waiver.split(":");
    if (Object.hasOwn(CHECKS, id)) continue;
    const cause = `${quote(id)} is not the id of a check`;
    yield problem("invalid-value", { path: pathOf(index), cause, ...didYouMean(id, Object.keys(CHECKS)) });
  }
}

/** Marks problems with a circumstance, if it holds. */
export function under(circumstance: Circumstance, holds: boolean, problems: Problems): Problem[] {
  const added = holds ? [circumstance] : [];
  return [...problems].map((found) => ({ ...found, circumstances: [...(found.circumstances ?? []), ...added] }));
}

/** For checks of which each makes the later ones pointless. A check that is waived lets the next one speak. */
export function firstUnwaived(context: JudgeContext, ...checks: Problems[]): Problem[] {
  return checks.map((problems) => judge(problems, context)).find((problems) => problems.length > 0) ?? [];
}

export function isError({ level }: JudgedProblem): boolean {
  return level === "error";
}

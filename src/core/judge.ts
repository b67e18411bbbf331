// Decides whether a problem is an error, a warning or waived. Checks only find problems, and no other file decides
// this.
import { type CheckId, CHECKS, type Circumstance, type Level } from "./checks";
import { type Problem, problem, type Problems } from "./problems";
import { didYouMean, quote } from "./text";

/** What the level of a problem depends on, besides the table in checks.ts. */
export interface JudgeContext {
  /** The entries of `skipChecks` and of KNATIVE_STACK_SKIP_CHECKS. */
  waivers: readonly string[];
  /** The facts about this run, such as `preview`, that make some checks milder. */
  circumstances: readonly Circumstance[];
}

export interface JudgedProblem extends Problem {
  level: Level;
}

/** Drops the problems that are waived, or whose check is off in this run, and gives each other problem its level. */
export function judge(problems: Problems, { waivers, circumstances }: JudgeContext): JudgedProblem[] {
  return [...problems].flatMap((found) => {
    const { level, under = {} } = CHECKS[found.id];
    const levels = [...circumstances, ...(found.circumstances ?? [])].map((circumstance) => under[circumstance]);
    if (levels.includes("off") || isWaived(waivers, found.id, found.path, found.subject)) return [];
    return [{ ...found, level: levels.includes("warning") ? "warning" : level }];
  });
}

/**
 * Whether a check is waived. The waiver `in-use` covers the whole check, and `in-use:eventing` covers only the problems
 * that have `eventing` among `names`, which are their path and their subject.
 */
export function isWaived(waivers: readonly string[], id: CheckId, ...names: (string | undefined)[]): boolean {
  return waivers.some((waiver) => {
    const [waived, ...rest] = waiver.split(":");
    return waived === id && (rest.length === 0 || CHECKS[id].waivedWhole || names.includes(rest.join(":")));
  });
}

/** A component's `skipChecks` together with the waivers from the environment. Adds a problem for each misspelt one. */
export function readWaivers(own: string[] = [], fromEnvironment: string[] = [], problems: Problem[]): string[] {
  problems.push(...checkWaivers(own, (index) => `skipChecks[${index}]`));
  problems.push(...checkWaivers(fromEnvironment, () => "KNATIVE_STACK_SKIP_CHECKS"));
  return [...own, ...fromEnvironment];
}

/**
 * A misspelt waiver would waive nothing, so it is refused. `pathOf` says where the user wrote the waiver at an index.
 */
function* checkWaivers(waivers: readonly string[], pathOf: (index: number) => string): Problems {
  for (const [index, waiver] of waivers.entries()) {
    const [id = ""] = waiver.split(":");
    if (Object.hasOwn(CHECKS, id)) continue;
    const cause = `${quote(id)} is not the id of a check`;
    yield problem("invalid-value", { path: pathOf(index), cause, ...didYouMean(id, Object.keys(CHECKS)) });
  }
}

/**
 * If `holds` is true, notes on each problem a fact, such as `no-patches`, by which `judge` may lower the problem's
 * level.
 */
export function under(circumstance: Circumstance, holds: boolean, problems: Problems): Problem[] {
  const added = holds ? [circumstance] : [];
  return [...problems].map((found) => ({ ...found, circumstances: [...(found.circumstances ?? []), ...added] }));
}

/**
 * The problems of the first check that finds any which are not waived. It is for a series of checks in which each
 * finding makes the later checks pointless.
 */
export function firstUnwaived(context: JudgeContext, ...checks: Problems[]): Problem[] {
  return checks.map((problems) => judge(problems, context)).find((problems) => problems.length > 0) ?? [];
}

export function isError({ level }: JudgedProblem): boolean {
  return level === "error";
}

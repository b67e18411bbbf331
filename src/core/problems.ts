// Problems that checks find, and how they are shown to the user.
import type { CheckId, Circumstance } from "./checks";
import { counted } from "./text";

/** What every error tells the user. */
export interface Fault {
  /** Where it is: an arg as the user wrote it, or a file with its line. */
  path?: string;
  cause: string;
  fix: string;
}

/** What a check found. Only `judge` decides whether it is an error, a warning or waived. */
export interface Problem extends Fault {
  id: CheckId;
  path: string;
  /** The name of the thing that the problem is about. The waiver `<id>:<subject>` covers only that thing. */
  subject?: string;
  /** The name that the user most likely meant. */
  guess?: string;
  /** The value that was refused, where the cause quotes it. */
  value?: unknown;
  /** The type that the value should have had. */
  expected?: string;
  /** Whether all that is wrong is a name or a choice that our tables lack, and that a newer Knative may have. */
  mayBeNewer?: boolean;
  /** Facts about this one problem, such as `depends-on`, that may make it milder. */
  circumstances?: Circumstance[];
}

/** What a check returns. Most checks are generators that yield each problem. */
export type Problems = Iterable<Problem>;

const MOST_SHOWN = 50;

/**
 * Matches the first line that `formatProblems` writes. The `summary` command finds our refusals by it, as Pulumi
 * reports an error only as text.
 */
export const REFUSAL = /Knative\w+ found \d+ problems?:\n/;

export function problem(id: CheckId, fields: Omit<Problem, "id">): Problem {
  return { id, ...fields };
}

export function invalid(path: string, cause: string, fix: string): Problem {
  return problem("invalid-value", { path, cause, fix });
}

/** Marks a problem as one that a newer Knative than the catalog's may not have. */
export function unlessNewer(found: Problem): Problem {
  return { ...found, mayBeNewer: true };
}

export function formatProblem({ id, path, cause, fix }: Problem): string {
  return `${path}: ${cause}. [${id}]\n${fix.replace(/^/gm, "  ")}`;
}

export function formatProblems(problems: Problem[], className: string): string {
  const lines = problems.slice(0, MOST_SHOWN).map((found) => formatProblem(found).replace(/^/gm, "  "));
  if (problems.length > MOST_SHOWN) lines.push(`  And ${problems.length - MOST_SHOWN} more.`);
  return [`${className} found ${counted(problems.length, "problem")}:`, ...lines].join("\n");
}

/** A failure whose message says all that a user needs, so it is shown without a stack trace. */
export class UserError extends Error {
  readonly faults: Fault[];

  constructor(...faults: Fault[]) {
    super(faults.map(({ path, cause, fix }) => `${path ? `${path}: ` : ""}${cause}.\n  ${fix}`).join("\n"));
    this.faults = faults;
  }
}

/** Reports a required arg that is absent, unless it is absent because `readArgs` has already refused its value. */
export function* checkRequired(path: string, value: unknown, fix: string, found: Problem[]): Problems {
  if (value === undefined && !isFaulty(path, found))
    yield problem("invalid-value", { path, cause: "this is required", fix });
}

/** Whether a problem was found in this arg or inside it. */
export function isFaulty(path: string, found: Problem[]): boolean {
  return found.some((other) => other.path === path || [".", "["].some((step) => other.path.startsWith(path + step)));
}

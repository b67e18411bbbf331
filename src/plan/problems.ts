import { distance } from "fastest-levenshtein";
import { type CheckId, CHECKS, type Level } from "./checks";

export interface Problem {
  id: CheckId;
  /** The arg, as the user wrote it. */
  path: string;
  cause: string;
  fix: string;
  /** What `id:subject` waives, beside the path: the name that the problem is about. */
  subject?: string;
  /** Overrides the check's own level. */
  level?: Level;
}

const MOST_SHOWN = 50;
const MOST_CHOICES = 20;

export function problem(id: CheckId, path: string, cause: string, fix: string, subject?: string): Problem {
  return { id, path, cause, fix, subject };
}

export function isError({ id, level }: Problem): boolean {
  return (level ?? CHECKS[id].level) === "error";
}

export function asWarning(found: Problem): Problem {
  return { ...found, level: "warning" };
}

export function withoutWaived(problems: Problem[], skipChecks: readonly string[]): Problem[] {
  const waived = new Set(skipChecks);
  return problems.filter(
    ({ id, path, subject = path }) => ![id, `${id}:${subject}`, `${id}:${path}`].some((waiver) => waived.has(waiver)),
  );
}

/** For checks of which each makes the later ones pointless. One that is waived must not silence those. */
export function firstUnwaived(skipChecks: readonly string[], ...checks: Problem[][]): Problem[] {
  return checks.map((problems) => withoutWaived(problems, skipChecks)).find((problems) => problems.length > 0) ?? [];
}

export function isWaived(skipChecks: readonly string[], id: CheckId, path: string): boolean {
  return withoutWaived([problem(id, path, "", "")], skipChecks).length === 0;
}

export function formatProblem({ id, path, cause, fix }: Problem): string {
  return `${path}: ${cause}. [${id}]\n${fix.replace(/^/gm, "  ")}`;
}

export function formatProblems(problems: Problem[]): string {
  const lines = problems.slice(0, MOST_SHOWN).map((found) => formatProblem(found).replace(/^/gm, "  "));
  if (problems.length > MOST_SHOWN) lines.push(`  And ${problems.length - MOST_SHOWN} more.`);
  return [`KnativeStack found ${problems.length === 1 ? "1 problem" : `${problems.length} problems`}:`, ...lines].join(
    "\n",
  );
}

/** A failure whose message says all that a user needs: it is shown without a stack trace. */
export class UserError extends Error {}

/** Appends keys to a path as JavaScript would write them. */
export function pathTo(base: string, ...keys: PropertyKey[]): string {
  return keys.reduce<string>((path, key) => {
    if (typeof key === "number") return `${path}[${key}]`;
    const name = String(key);
    if (!/^[\w-]+$/.test(name)) return `${path}[${quote(name)}]`;
    return path ? `${path}.${name}` : name;
  }, base);
}

/** A user's text, on one line and of a length fit for a message. */
export function quote(value: unknown): string {
  const shown = JSON.stringify(value) ?? String(value);
  return shown.length > 80 ? `${shown.slice(0, 77)}...` : shown;
}

export function listed(items: readonly string[], most = MOST_CHOICES): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

/** The choice that a name is most likely a misspelling of. */
export function nearest(name: string, choices: readonly string[]): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_.]/g, "");
  const typed = plain(name.slice(0, 256));
  const [best] = choices
    .map((choice) => ({ choice, edits: distance(typed, plain(choice)) }))
    .sort((a, b) => a.edits - b.edits);
  if (best && best.edits <= Math.max(2, typed.length / 3)) return best.choice;
  return typed.length > 3 ? choices.find((choice) => plain(choice).includes(typed)) : undefined;
}

export function didYouMean(name: string, choices: readonly string[]): string {
  const guess = nearest(name, choices);
  const all =
    choices.length > 1 ? `The choices are ${listed([...choices].sort())}.` : `The only choice is ${choices[0]}.`;
  if (choices.length === 0) return "Remove it.";
  return guess ? `Did you mean "${guess}"?${choices.length > MOST_CHOICES ? "" : ` ${all}`}` : all;
}

// Checks a component's args against their shape. The valid args become its settings, and each mistake becomes a
// problem.
import type { z } from "zod";
import type { CheckId } from "./checks";
import { type Data, isData, mapValues } from "./data";
import { builtInClassOf } from "./not-data";
import { type Problem, problem, unlessNewer } from "./problems";
import { didYouMean, pathTo, quote } from "./text";
import { isUnknown } from "./unknown";

const CONVERSIONS: Record<string, string> = {
  Buffer: "buffer.toString()",
  Date: "date.toISOString()",
  Map: "Object.fromEntries(map)",
  Set: "[...set]",
  URL: "url.href",
};

/** What a component knows about its args, besides their shape. */
export interface ArgHints {
  /** Names that users know from other tools, each with the name of our arg for the same thing. */
  otherNames?: Record<string, string>;
  /** The function that converts the value at a path, where the component does that itself, as for a config value. */
  spellerAt?(path: string[]): ((value: unknown) => unknown) | undefined;
  /** Whether an unknown arg or an unknown choice at this path stays in the result, as a newer Knative may know it. */
  passesOn?(id: CheckId, path: string): boolean;
}

/**
 * Checks the shape of the args, and adds to `problems`. A wrong arg is left out of the result, so that the later checks
 * can still look at the other args.
 */
export function readArgs<T>(shape: z.ZodType<T>, args: unknown, problems: Problem[], hints: ArgHints = {}): Partial<T> {
  const data = normalized(onlyData(args ?? {}, "", problems) ?? {}, [], hints);
  const passedOn: [path: PropertyKey[], value: unknown][] = [];

  for (;;) {
    const result = shape.safeParse(data, { reportInput: true });
    if (result.success) {
      for (const [path, value] of passedOn) putBack(result.data, path, value);
      return result.data;
    }
    const { issues } = result.error;
    for (const issue of issues)
      for (const [index, found] of describe(issue, hints).entries()) {
        const path = offendingPaths(issue)[index] ?? [];
        const isNewChoice =
          issue.code === "invalid_value" &&
          typeof issue.input === "string" &&
          /^\w/.test(issue.input) &&
          !isUnknown(issue.input);
        const passes = (isNewChoice || found.id === "unknown-arg") && hints.passesOn?.(found.id, found.path);
        if (passes) passedOn.push([path, valueAt(data, path)]);
        problems.push(passes ? unlessNewer(found) : found);
      }
    if (!isData(data)) return {};
    // Backwards, as removing from a list moves the entries after it.
    for (const path of issues.flatMap(offendingPaths).reverse()) remove(data, path);
  }
}

/**
 * Refuses and leaves out each Buffer, Date, Map and the like, at any depth. We would write such an object's fields, and
 * not its content.
 */
function onlyData(value: unknown, path: string, problems: Problem[]): unknown {
  const name = builtInClassOf(value);
  if (name) {
    const fix = `Use text, a number, a list or a plain object${name in CONVERSIONS ? `, as from ${CONVERSIONS[name]}` : ""}.`;
    problems.push(problem("invalid-value", { path: path || "args", cause: `this ${name} is not plain data`, fix }));
    return undefined;
  }
  if (Array.isArray(value)) return value.map((item, index) => onlyData(item, pathTo(path, index), problems));
  return isData(value) ? mapValues(value, (inner, key) => onlyData(inner, pathTo(path, key), problems)) : value;
}

/** Copies the args without their nulls. In YAML a key with nothing after it is null, and that means an absent arg. */
function normalized(value: unknown, path: string[], hints: ArgHints): unknown {
  const spell = hints.spellerAt?.(path);
  if (spell) return spell(value);
  if (Array.isArray(value))
    return value.filter((item) => item != null).map((item) => normalized(item, [...path, ""], hints));
  if (!isData(value)) return value ?? undefined;
  const entries = Object.entries(value).map(([key, inner]) => [key, normalized(inner, [...path, key], hints)]);
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}

function offendingPaths(issue: z.core.$ZodIssue): PropertyKey[][] {
  return issue.code === "unrecognized_keys" ? issue.keys.map((key) => [...issue.path, key]) : [issue.path];
}

function valueAt(data: unknown, path: PropertyKey[]): unknown {
  return path.reduce<unknown>((value, key) => (value as Data | undefined)?.[key as string], data);
}

function putBack(data: unknown, path: PropertyKey[], value: unknown): void {
  const parent = valueAt(data, path.slice(0, -1));
  if (isData(parent) && !isUnknown(parent)) parent[String(path.at(-1))] = value;
}

function remove(data: Data, path: PropertyKey[]): void {
  const parent = valueAt(data, path.slice(0, -1));
  if (Array.isArray(parent) && Number(path.at(-1)) < parent.length) parent.splice(Number(path.at(-1)), 1);
  else if (isData(parent)) delete parent[String(path.at(-1))];
  // Where a shape splits a text into a list, the path names an entry that the args do not have. The whole text goes.
  else if (parent !== undefined) remove(data, path.slice(0, -1));
}

function describe(issue: z.core.$ZodIssue, { otherNames = {} }: ArgHints): Problem[] {
  const path = pathTo("", ...issue.path) || "args";
  const value = issue.input;
  const invalid = (cause: string, fix: string): Problem[] => [problem("invalid-value", { path, cause, fix, value })];
  if (issue.code === "unrecognized_keys") {
    const known = issue.message.split(" ");
    return issue.keys.map((key) => {
      const ours = known.find((name) => name === otherNames[key]);
      const { fix, guess } = ours ? { fix: `Use "${ours}".`, guess: ours } : didYouMean(key, known);
      return problem("unknown-arg", {
        path: pathTo("", ...issue.path, key),
        cause: "there is no such arg",
        fix,
        guess,
        subject: key,
      });
    });
  }
  if (isUnknown(value)) {
    return invalid("this cannot be an Output or a promise", "It decides which resources exist, so pass a plain value.");
  }
  if (issue.code === "invalid_key") return invalid("the key is not valid", `Use ${issue.issues[0]?.message}.`);
  if (issue.code === "invalid_value") {
    const cause = `${quote(value)} is not one of the choices`;
    return [problem("invalid-value", { path, cause, value, ...didYouMean(String(value), issue.values.map(String)) })];
  }
  if (issue.path.at(-1) === "version" && (typeof value === "number" || /^1\.[23]$/.test(String(value)))) {
    const meant = /^1\.\d$/.test(String(value)) ? `${value}0` : String(value);
    return invalid(`the version arrived as the number ${value}`, `Quote it, as in "${meant}": unquoted, 1.20 is 1.2.`);
  }
  return invalid(`${shown(value, path)} is not valid here`, `Use ${issue.message}.`);
}

/**
 * A value as a message shows it. A list, an object and a text that may hold a credential are described, and not quoted.
 */
function shown(value: unknown, path: string): string {
  if (Array.isArray(value)) return "a list";
  if (isData(value) || typeof value === "function") return "an object";
  return /dockerConfigJson|baseUrl|(^|\.)env\b/.test(path) || /\/\/.*@/.test(String(value))
    ? "this value"
    : quote(value);
}

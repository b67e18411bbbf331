// The few forms that the checks of a rendered object take. Each passes over what is not known yet.
import { groupsOf } from "../../core/data";
import { invalid, type Problem, problem, type Problems } from "../../core/problems";
import { didYouMean, listed, pathTo, quote } from "../../core/text";
import { isUnknown, type Unknown } from "../../core/unknown";

/** The entries of a list that are known, each with its path. */
export function known<Entry>(list: Entry[] | undefined, path: string): [entry: Entry, path: string][] {
  return (list ?? [])
    .map((entry, index): [Entry, string] => [entry, pathTo(path, index)])
    .filter(([entry]) => !isUnknown(entry));
}

/** Whether a value is known to be set. Knative takes an empty text, list or zero for none. */
export function isSet<Value>(value: Value): value is Exclude<NonNullable<Value>, Unknown> {
  return Boolean(value) && !isUnknown(value) && !(Array.isArray(value) && value.every(isUnknown));
}

/** For what Knative admits, and then cannot make ready. */
export function neverReady(path: string, cause: string, fix: string): Problem {
  return problem("never-ready", { path, cause, fix });
}

export function ignored(path: string, cause: string, fix: string): Problem {
  return problem("ignored-setting", { path, cause, fix });
}

export function* checkGiven<Holder extends object>(
  holder: Holder | undefined,
  path: string,
  keys: (keyof Holder & string)[],
  refuse = invalid,
): Problems {
  if (!holder || isUnknown(holder)) return;
  for (const key of keys.filter((each) => !holder[each]))
    yield refuse(pathTo(path, key), "this is required", "Add it.");
}

export function* checkOneOf<Holder extends object>(
  holder: Holder,
  path: string,
  keys: readonly (keyof Holder & string)[],
  refuse = invalid,
): Problems {
  const given = keys.filter((key) => isSet(holder[key]));
  if (isUnknown(holder) || given.length === 1 || (given.length === 0 && keys.some((key) => holder[key]))) return;
  yield refuse(
    path,
    given.length === 0 ? "this says too little" : `this has ${listed(given)}`,
    `Give it one of ${listed(keys)}.`,
  );
}

export function* checkChoice(value: string | undefined, path: string, choices: string[], refuse = invalid): Problems {
  if (isSet(value) && !choices.includes(value))
    yield refuse(path, `${quote(value)} is not one of the choices`, didYouMean(value, choices).fix);
}

export const MOST_INT32 = 2 ** 31 - 1;

export function* checkRange(
  value: unknown,
  path: string,
  least: number,
  most = MOST_INT32,
  refuse = invalid,
): Problems {
  if (typeof value !== "number" || (value >= least && value <= most)) return;
  const range = most === MOST_INT32 && value < least ? `${least} or more` : `from ${least} to ${most}`;
  yield refuse(path, `${value} is out of range`, `Use ${range}.`);
}

/** `names` has the name of each entry with its path. */
export function* checkUnique(
  names: [name: string | undefined, path: string][],
  what: string,
  refuse = invalid,
): Problems {
  for (const [, ...later] of groupsOf(
    names.filter(([name]) => isSet(name)),
    ([name]) => name,
  ))
    for (const [name, path] of later)
      yield refuse(path, `there is another ${what} ${quote(name)}`, "Keep one, or change this one.");
}

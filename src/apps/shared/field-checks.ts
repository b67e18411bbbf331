// The building blocks of the checks of a rendered object. None of them refuses a value that is not known yet.
// Where a check takes `refuse`, that function makes the problem: `invalid` for what a webhook refuses, or `neverReady`.
import { groupsOf } from "../../core/data";
import { invalid, type Problem, problem, type Problems, unlessNewer } from "../../core/problems";
import { didYouMean, listed, pathTo, quote } from "../../core/text";
import { isUnknown, type Unknown } from "../../core/unknown";

/** The entries of a list that are known, each with its path. */
export function known<Entry>(list: Entry[] | undefined, path: string): [entry: Entry, path: string][] {
  return (list ?? [])
    .map((entry, index): [Entry, string] => [entry, pathTo(path, index)])
    .filter(([entry]) => !isUnknown(entry));
}

/** Whether a value is known to be set. As in Knative, an empty text, an empty list, zero and false count as not set. */
export function isSet<Value>(value: Value): value is Exclude<NonNullable<Value>, Unknown> {
  return Boolean(value) && !isUnknown(value) && !(Array.isArray(value) && value.every(isUnknown));
}

/** For a mistake that Knative's webhook admits, and that then keeps the object from turning ready. */
export function neverReady(path: string, cause: string, fix: string): Problem {
  return problem("never-ready", { path, cause, fix });
}

/** For a setting that Knative admits, and that has no effect, or not the effect that it seems to have. */
export function ignored(path: string, cause: string, fix: string): Problem {
  return problem("ignored-setting", { path, cause, fix });
}

/** An object that is present must have each of `keys`. */
export function* checkGiven<Parent extends object>(
  object: Parent | undefined,
  path: string,
  keys: (keyof Parent & string)[],
  refuse = invalid,
): Problems {
  if (!object || isUnknown(object)) return;
  for (const key of keys.filter((each) => !object[each]))
    yield refuse(pathTo(path, key), "this is required", "Add it.");
}

/** The object must have exactly one of `keys`. */
export function* checkOneOf<Parent extends object>(
  object: Parent,
  path: string,
  keys: readonly (keyof Parent & string)[],
  refuse = invalid,
): Problems {
  const given = keys.filter((key) => isSet(object[key]));
  const mayHaveOne = given.length === 0 && keys.some((key) => object[key]);
  if (isUnknown(object) || given.length === 1 || mayHaveOne) return;
  yield refuse(
    path,
    given.length === 0 ? "a required field is missing" : `this has ${listed(given)}`,
    `Give it one of ${listed(keys)}.`,
  );
}

/** A newer Knative may have more choices where its webhook is the one that refuses. */
export function* checkChoice(value: string | undefined, path: string, choices: string[], refuse = invalid): Problems {
  if (!isSet(value) || choices.includes(value)) return;
  const { fix, guess } = didYouMean(value, choices);
  const found = refuse(path, `${quote(value)} is not one of the choices`, fix);
  yield refuse === invalid ? unlessNewer({ ...found, guess }) : found;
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

/** Refuses each name that an earlier entry has too. `what` is the noun for an entry, such as "volume". */
export function* checkUnique(
  names: [name: string | undefined, path: string][],
  what: string,
  refuse = invalid,
): Problems {
  const knownNames = names.filter(([name]) => isSet(name));
  for (const [, ...later] of groupsOf(knownNames, ([name]) => name))
    for (const [name, path] of later)
      yield refuse(path, `there is another ${what} ${quote(name)}`, "Keep one, or change this one.");
}

// The words in which the tables of this folder say what Kubernetes refuses in a pod.
import { isDnsLabel, isSubdomain, labelsFlaw } from "../../../catalog/config/kubernetes";
import { at, isData, knownEntries } from "../../../core/data";
import type { Labels } from "../../../core/objects";
import type { Problems } from "../../../core/problems";
import { pathTo, quote } from "../../../core/text";
import { isUnknown } from "../../../core/unknown";
import {
  checkChoice,
  checkGiven,
  checkRange,
  checkUnique,
  known,
  MOST_INT32,
  neverReady,
} from "../../shared/field-checks";

/** Checks a value that is there and is known. The values inside it may be absent or unknown. */
export type Rule<Value = never> = (value: Value, path: string) => Problems;

/**
 * Rules by the fields that they apply to. The key `secret|configMap.items.*.path` stands for the `path` of each of the `items`
 * of both `secret` and `configMap`.
 */
export function fields(table: Record<string, Rule>): Rule<unknown> {
  const rows = Object.entries(table).map(([way, rule]) => ({ steps: stepsOf(way), rule }));
  return (value, path) =>
    rows.flatMap(({ steps, rule }) =>
      follow(value, path, steps).flatMap((found) => [...rule(found[0] as never, found[1])]),
    );
}

function stepsOf(way: string): string[][] {
  return way.split(".").map((step) => step.split("|"));
}

/** The known values at the end of the steps, each with its path. */
function follow(value: unknown, path: string, [keys, ...rest]: string[][]): [value: unknown, path: string][] {
  if (value === undefined || isUnknown(value)) return [];
  if (!keys) return [[value, path]];
  if (keys[0] === "*")
    return Array.isArray(value) ? value.flatMap((entry, index) => follow(entry, pathTo(path, index), rest)) : [];
  return keys.flatMap((key) => (at(value, key) === undefined ? [] : follow(at(value, key), pathTo(path, key), rest)));
}

export function all(...rules: Rule[]): Rule {
  return (value, path) => rules.flatMap((rule) => [...rule(value, path)]);
}

export function required(...keys: string[]): Rule<Record<string, unknown>> {
  return (value, path) => (isData(value) ? checkGiven(value, path, keys, neverReady) : []);
}

export function choice(...choices: string[]): Rule<string> {
  return (value, path) => checkChoice(value, path, choices, neverReady);
}

export function range(least: number, most = MOST_INT32): Rule<unknown> {
  return (value, path) => checkRange(value, path, least, most, neverReady);
}

/** Refuses a value for which `isWrong` holds. With `field`, the problem is reported at that field of the value. */
export function refuse<Value>(
  isWrong: (value: Value) => unknown,
  cause: string,
  fix: string,
  field?: string,
): Rule<Value> {
  return (value, path) => (isWrong(value) ? [neverReady(field ? pathTo(path, field) : path, cause, fix)] : []);
}

/** For a text that must have a certain form. `noun` is a text such as "IP address". */
export function form(noun: string, isValid: (text: string) => boolean, fix: string): Rule<string> {
  return (text, path) => (isValid(String(text)) ? [] : [neverReady(path, `${quote(text)} is no ${noun}`, fix)]);
}

/** For a list in which no two entries have the same `field`. `what` is the noun for an entry. */
export function unique(field: string, what: string): Rule<Record<string, string>[]> {
  return (list, path) =>
    checkUnique(
      known(list, path).map(([entry, place]) => [entry[field], pathTo(place, field)]),
      what,
      neverReady,
    );
}

/** An empty text counts as an absent one. */
export function unlessEmpty(rule: Rule<string>): Rule<string> {
  return (text, path) => (text === "" ? [] : rule(text, path));
}

export function isLabelKey(key: string): boolean {
  return !labelsFlaw({ [key]: "" });
}

export const labelKey = form("key of a label", isLabelKey, "Use a key such as team or example.com/team.");

export const labelValue = form(
  "value of a label",
  (value) => !labelsFlaw({ key: value }),
  "Use at most 63 letters, digits, dashes, dots and underscores, with a letter or a digit at each end.",
);

export function* labels(given: Labels, path: string): Problems {
  const fix =
    "Use a key such as example.com/team, and for a label a value of at most 63 letters, digits, dashes, dots and underscores.";
  for (const [key, value] of knownEntries(given))
    if (typeof value !== "string" || labelsFlaw({ [key]: isUnknown(value) ? "" : value }))
      yield neverReady(pathTo(path, key), "Kubernetes refuses this key or its value", fix);
}

function nameOf(noun: string, isValid: (name: string) => boolean, fix: string): Rule<string> {
  return (name, path) =>
    isValid(String(name)) ? [] : [neverReady(path, `no ${noun} can be called ${quote(name)}`, fix)];
}

export const objectName = unlessEmpty(
  nameOf("object", isSubdomain, "Use lower-case letters, digits, dashes and dots."),
);

/** The name of a container, a volume or a namespace. */
export function shortName(noun: string): Rule<string> {
  return nameOf(noun, isDnsLabel, "Use at most 63 lower-case letters, digits and dashes.");
}

export function goesUp(path: string): boolean {
  return path.split("/").includes("..");
}

export function pathInside(what: string): Rule<string> {
  return refuse(
    (path) => path.startsWith("/") || goesUp(path),
    `this leads out of ${what}`,
    'Use a relative path without "..".',
  );
}

/** A `fieldPath` that is one of `choices`, or a label or an annotation such as `metadata.labels['team']`. */
export function podField(...choices: string[]): Rule<unknown> {
  const fieldPath: Rule<string> = (text, path) => {
    const [, map, key] = /^metadata\.(labels|annotations)\['(.*)'\]$/s.exec(text) ?? [];
    if (key !== undefined) return labelKey(map === "labels" ? key : key.toLowerCase(), path);
    // Kubernetes still takes spec.host for spec.nodeName.
    return choice(...choices)(text === "spec.host" ? "spec.nodeName" : text, path);
  };
  return all(required("fieldPath"), fields({ apiVersion: choice("v1"), fieldPath })) as Rule<unknown>;
}

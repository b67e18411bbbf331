// The kinds of single values that Knative's config keys take.
import { parseQuantity } from "../../core/quantity";
import { listed, nearest, quote } from "../../core/text";
import { type IntegerType, parseBool, parseDuration, parseFloat64, parseInteger, SECOND } from "./go-values";
import { type Effect, Flaw, type Kind, type Reading, refused } from "./section";

interface Bounds<Bound> {
  min?: Bound;
  above?: Bound;
  max?: Bound;
}

export function kind<Value>(takes: string, parse: (text: string) => Value | Flaw | undefined): Kind<Value> {
  return { takes, read: (text) => parse(text) ?? refused() };
}

/** A kind that Go parses into a type of its own. `hint` may explain a text that does not parse. */
function parsed<Value>(
  takes: string,
  parse: (text: string) => Value | undefined,
  hint?: (text: string) => Flaw | undefined,
): Kind<Value> {
  return { ...kind(takes, (value) => parse(value) ?? hint?.(value)), parse };
}

/** Adds a condition to a kind. `find` gives a flaw, or nothing. */
export function checked<Value>(
  base: Kind<Value>,
  find: (value: Value, reading: Reading) => Flaw | false | undefined,
  takes = base.takes,
): Kind<Value> {
  const read = (text: string, reading: Reading): Value | Flaw => {
    const value = base.read(text, reading);
    return value instanceof Flaw ? value : find(value, reading) || value;
  };
  return { ...base, takes, read };
}

/** For a key whose wrong values do not stop Knative: they have `effect` instead. An empty value counts as not set. */
export function tolerated(base: Kind, effect: Effect, reason?: string): Kind {
  const read = (text: string, reading: Reading): unknown => {
    const value = base.read(text, reading);
    if (!(value instanceof Flaw) || value.effect !== "refused") return value;
    return text === "" ? undefined : new Flaw(effect, { ...value.details, reason: reason ?? value.details.reason });
  };
  return { ...base, read };
}

/** For a key that is read in another way from some minor on. */
export function changedIn(minor: number, before: Kind, since: Kind): Kind {
  return { ...since, read: (text, reading) => (reading.minor < minor ? before : since).read(text, reading) };
}

/** For a key that also takes a word, which then stands for `value`. */
export function or<Value>(base: Kind<Value>, word: Kind, value: Value): Kind<Value> {
  const read = (text: string, reading: Reading): Value | Flaw =>
    word.read(text, reading) instanceof Flaw ? base.read(text, reading) : value;
  return { takes: `${base.takes}, or ${word.takes}`, read, spell: word.spell };
}

/** For a key that Knative takes as not set when it is empty. */
export function orEmpty<Value>(base: Kind<Value>): Kind<Value | undefined> {
  return { ...base, read: (text, reading) => (text === "" ? undefined : base.read(text, reading)) };
}

/** From 1.19 on, Knative drops the white space around most texts. */
export function trimmed<Value>(base: Kind<Value>): Kind<Value> {
  return { ...base, read: (text, reading) => base.read(text.trim(), reading) };
}

/** Adds bounds to a kind of number. NaN passes them, as it passes Knative's own comparisons. */
function bounded<Bound>(base: Kind<number>, bounds: Bounds<Bound>, amount: (bound: Bound) => unknown): Kind<number> {
  const { min, above, max } = bounds;
  const [low, floor, high] = [min, above, max].map((bound) => (bound === undefined ? NaN : Number(amount(bound))));
  const limits = [
    min !== undefined && `at least ${min}`,
    above !== undefined && `above ${above}`,
    max !== undefined && `at most ${max}`,
  ].filter(Boolean);
  const isOutside = (value: number): boolean => value < Number(low) || value <= Number(floor) || value > Number(high);
  const takes = limits.length > 0 ? `${base.takes}, ${limits.join(" and ")}` : base.takes;
  return checked(base, (value) => isOutside(value) && refused("it is out of range"), takes);
}

export function text(takes = "text"): Kind<string> {
  return kind(takes, (value) => value.trim());
}

export function matching(takes: string, pattern: RegExp): Kind<string> {
  return kind(takes, (value) => (pattern.test(value) ? value : undefined));
}

export const boolean = parsed("true or false", parseBool);

export const quantity = parsed('a quantity such as "500m" or "256Mi"', parseQuantity);

export function whole(type: IntegerType, bounds: Bounds<number> = {}): Kind<number> {
  const min = bounds.min ?? (type.startsWith("uint") ? 0 : undefined);
  const base = parsed("a whole number", (value) => parseInteger(value, type));
  return bounded(base, { ...bounds, min }, Number);
}

export function number(bounds: Bounds<number> = {}): Kind<number> {
  return bounded(parsed("a number", parseFloat64), bounds, Number);
}

export function duration(bounds: Bounds<string> = {}): Kind<number> {
  const withoutUnit = (value: string): Flaw | undefined =>
    /^\d{1,9}$/.test(value) ? refused("a duration needs a unit", `For seconds, write "${value}s".`) : undefined;
  const base = parsed('a duration such as "90s" or "1h30m"', parseDuration, withoutUnit);
  return bounded(base, bounds, parseDuration);
}

export function wholeSeconds(bounds: Bounds<string>): Kind<number> {
  const base = duration(bounds);
  const takes = `${base.takes}, in whole seconds`;
  return checked(base, (value) => value % SECOND !== 0 && refused("it has a fraction of a second"), takes);
}

/** One of some words, in their exact case. */
export function exactly(...words: string[]): Kind<string> {
  const takes = listed(words.map(quote)).replace(/ and (?=\S+$)/, " or ");
  const wrong = (value: string): Flaw => {
    const guess = nearest(value, words);
    return refused(undefined, guess && value ? `Did you mean "${guess}"? It takes ${takes}.` : undefined);
  };
  const spell = (value: unknown): string | undefined =>
    typeof value === "boolean" ? words.find((word) => word === (value ? "enabled" : "disabled")) : undefined;
  return { ...kind(takes, (value) => (words.includes(value) ? value : wrong(value))), spell };
}

/** One of some words, in any case. */
export function oneOf(...words: string[]): Kind<string> {
  const base = exactly(...words);
  const inItsCase = (value: string): string =>
    words.find((word) => word.toLowerCase() === value.toLowerCase()) ?? value;
  return { ...base, read: (value, reading) => base.read(inItsCase(value), reading) };
}

export const featureFlag = tolerated(oneOf("enabled", "allowed", "disabled"), "ignored");

export function commaSeparated(item: Kind): Kind<unknown[]> {
  return {
    takes: `a list, or text with commas between its items, each ${item.takes}`,
    read(value, reading) {
      const items = value.split(",").map((each) => item.read(each.trim(), reading));
      return items.find((each) => each instanceof Flaw) ?? items;
    },
    spell: (value) =>
      Array.isArray(value) && value.every((each) => typeof each !== "object") ? value.join(",") : undefined,
  };
}

/** An item of a list that holds no white space. Where one does, the list was written with something other than commas. */
export function word(takes: string): Kind {
  return tolerated(matching(takes, /^[^\s[\]"']*$/), "ignored", "only commas separate its items");
}

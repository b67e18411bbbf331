// The values of CloudEvents SQL, with their casts and functions, as Eventing has them.
// Go counts and cuts a text by its bytes. So a text here has one character for each byte of its UTF-8.
import { quote } from "../../../core/text";
import { upperCase, type Value } from "./cesql";

/** An error in an expression. Eventing takes the whole expression for false. */
export class SqlError extends Error {}

/** What Eventing's code does not expect. It aborts the delivery, whatever filters stand around the expression. */
export class SqlPanic extends Error {}

export function toBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

function fromBytes(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}

export function show(value: Value): string {
  return typeof value === "string" ? quote(fromBytes(value)) : String(value);
}

function integerOf(value: Value): number | undefined {
  const number = typeof value !== "string" || /^[+-]?\d+$/.test(value) ? Number(value) : NaN;
  return (number | 0) === number ? number | 0 : undefined;
}

function booleanOf(value: Value): boolean | undefined {
  if (typeof value !== "string") return Boolean(value);
  return /^(true|false)$/i.test(value) ? /^t/i.test(value) : undefined;
}

function fail(message: string): never {
  throw new SqlError(message);
}

export function asInteger(value: Value): number {
  return integerOf(value) ?? fail(`${show(value)} is no whole number of 32 bits`);
}

export function asBoolean(value: Value): boolean {
  return booleanOf(value) ?? fail(`${show(value)} is neither true nor false`);
}

export function asTypeOf(model: Value, value: Value): Value {
  return typeof model === "string" ? String(value) : typeof model === "number" ? asInteger(value) : asBoolean(value);
}

/** The bytes of one character, or a single byte that is left of one. */
const CHARACTER = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^]/g;

function eachCharacter(value: Value, change: (character: string) => string): string {
  return String(value).replace(CHARACTER, (bytes) => toBytes(change(fromBytes(bytes))));
}

function trim(value: Value): string {
  const characters = String(value).match(CHARACTER) ?? [];
  const isKept = characters.map((bytes) => !/\p{White_Space}/u.test(fromBytes(bytes)));
  return characters.slice(isKept.indexOf(true), isKept.lastIndexOf(true) + 1).join("");
}

function count(value: Value): number {
  return asInteger(value) < 0 ? fail(`the length ${show(value)} is negative`) : asInteger(value);
}

function substring(text: string, position: number, length = Infinity): string {
  if (position === 0) return "";
  if (Math.abs(position) > text.length) fail(`${show(text)} has no position ${position}`);
  if (length < 0) throw new SqlPanic(`the length ${length} is negative`);
  const start = position < 0 ? text.length + position : position - 1;
  return text.slice(start, start + length);
}

/** By their names, and the number of their arguments where that is fixed. */
const FUNCTIONS: Record<string, (...args: Value[]) => Value> = {
  "INT 1": asInteger,
  "BOOL 1": asBoolean,
  "STRING 1": String,
  "IS_INT 1": (value) => integerOf(value) !== undefined,
  "IS_BOOL 1": (value) => booleanOf(value) !== undefined,
  "ABS 1": (value) => asInteger(Math.abs(asInteger(value))),
  "LENGTH 1": (text) => String(text).length,
  "LOWER 1": (text) => eachCharacter(text, (each) => each.toLowerCase().slice(0, each.length)),
  "UPPER 1": (text) => eachCharacter(text, upperCase),
  "TRIM 1": trim,
  "LEFT 2": (text, length) => String(text).slice(0, count(length)),
  "RIGHT 2": (text, length) => String(text).slice(Math.max(0, String(text).length - count(length))),
  "SUBSTRING 2": (text, position) => substring(String(text), asInteger(position)),
  "SUBSTRING 3": (text, position, length) => substring(String(text), asInteger(position), asInteger(length)),
  CONCAT: (...texts) => texts.join(""),
  CONCAT_WS: (separator = fail("CONCAT_WS needs a separator"), ...texts) => texts.join(String(separator)),
};

export function functionOf(name: string, args: number): (...args: Value[]) => Value {
  return FUNCTIONS[`${name} ${args}`] ?? FUNCTIONS[name] ?? fail(`no function ${name} takes that many arguments`);
}

/**
 * Whether a text fits a pattern of LIKE. No regular expression can stand in: where the text has a `%` at the place of
 * the pattern's `%`, Eventing uses the two up as equal characters.
 */
export function isLike(text: string, pattern: string): boolean {
  let place = 0;
  let retry: { index: number; place: number } | undefined;
  for (let index = 0; index < text.length;) {
    const character = text.charAt(index);
    const isEscaped = "_%".includes(character) && pattern.startsWith(`\\${character}`, place);
    if (isEscaped || pattern[place] === "_" || pattern[place] === character) {
      place += isEscaped ? 2 : 1;
      index++;
    } else if (pattern[place] === "%") retry = { index, place: ++place };
    else if (retry) [index, place] = [++retry.index, retry.place];
    else return false;
  }
  return /^%*$/.test(pattern.slice(place));
}

// Parses CloudEvents SQL as Eventing does. JavaScript has no maintained library for it.
import { parseInteger } from "../../../catalog/config/go-values";
import { quote } from "../../../core/text";

/** The functions that give a text or a number. */
export const VALUE_FUNCTIONS = "ABS CONCAT CONCAT_WS INT LEFT LENGTH LOWER RIGHT STRING SUBSTRING TRIM UPPER".split(
  " ",
);
const FUNCTIONS = [...VALUE_FUNCTIONS, "BOOL", "IS_BOOL", "IS_INT"];

const KEYWORD = /^(AND|OR|XOR|NOT|LIKE|EXISTS|IN|TRUE|FALSE)$/;
const STRING = String.raw`"(?:\\[^]|""|[^"\\])*"|'(?:\\[^]|''|[^'\\])*'`;

/** From the loosest to the tightest. AND is no tighter than OR, and the first three group to the right. */
const OPERATORS = [/^(AND|OR|XOR)$/, /^([=<>]|!=|<>|<=|>=)$/, /^[-+]$/, /^[*/%]$/];

/** Where several of these patterns match at one place, the longest match is the token. */
const TOKENS = [STRING, String.raw`[+-]?\d+`, "[A-Z0-9]+", "[A-Z][A-Z_]*", `!=|<>|<=|>=|[-+*/%=<>(),'"]`].map(
  (pattern) => new RegExp(pattern, "y"),
);

const MAX_DEPTH = 200;

export type Value = string | number | boolean;

type Form =
  | { form: "literal"; value: Value }
  | { form: "attribute" | "exists"; name: string }
  | { form: "call"; name: string; args: Term[] }
  | { form: "not" | "negate"; operand: Term }
  | { form: "like"; operand: Term; pattern: string }
  | { form: "in"; operand: Term; choices: Term[] }
  | { form: "binary"; operator: string; left: Term; right: Term };

/** A part of an expression, with its text as it was written. */
export type Term = Form & { text: string };

/** The terms directly inside a term, from left to right. */
export function partsOf(term: Term): Term[] {
  return Object.values(term).flatMap((field) => (typeof field === "object" ? (field as Term | Term[]) : []));
}

export interface Expression {
  /** Undefined where the expression cannot be parsed. */
  tree?: Term;
  /** Why the expression cannot be parsed. */
  error?: string;
  /** The characters that Eventing silently drops, such as the `!` of `!done`. */
  dropped: string[];
  unknownFunctions: string[];
  /** The texts after LIKE. */
  patterns: string[];
}

interface Token {
  /** In upper case. */
  word: string;
  start: number;
  end: number;
}

/** Ends the parsing at a token that is out of place. */
class OutOfPlace extends Error {}

export function readExpression(text: string): Expression {
  const { tokens, dropped } = tokensOf(upperCase(text));
  const unknownFunctions: string[] = [];
  const patterns: string[] = [];
  let next = 0;
  const peek = (ahead = 0): string => tokens[next + ahead]?.word ?? "";
  const textFrom = (first: number): string => text.slice(tokens[first]?.start, tokens[next - 1]?.end);
  const term = (first: number, form: Form): Term => ({ ...form, text: textFrom(first) });

  // Each of the functions below moves `next` past what it reads.
  const take = (pattern: RegExp): boolean => pattern.test(peek()) && ++next > 0;
  const need = (pattern: RegExp): string => {
    if (!take(pattern)) throw new OutOfPlace();
    return textFrom(next - 1);
  };
  const name = (): string => {
    if (KEYWORD.test(peek())) throw new OutOfPlace();
    return need(/^(?!\d+$)[A-Z0-9]+$/).toLowerCase();
  };
  const string = (): string => {
    const quoted = need(/^["'][^]+/);
    return quoted.slice(1, -1).replaceAll(`\\${quoted.charAt(0)}`, quoted.charAt(0));
  };
  const restOfList = (depth: number): Term[] => {
    const terms = [expression(depth)];
    while (take(/^,$/)) terms.push(expression(depth));
    need(/^\)$/);
    return terms;
  };
  const atom = (depth: number): Form => {
    const word = peek();
    if (peek(1) === "(" && /^[A-Z][A-Z_]*$/.test(word) && !KEYWORD.test(word)) {
      if (!FUNCTIONS.includes(word) && !word.startsWith("KN_")) unknownFunctions.push(word);
      next += 2;
      return { form: "call", name: word, args: take(/^\)$/) ? [] : restOfList(depth) };
    }
    if (take(/^\($/)) {
      const inner = expression(depth);
      need(/^\)$/);
      return inner;
    }
    if (take(/^EXISTS$/)) return { form: "exists", name: name() };
    if (take(/^(TRUE|FALSE)$/)) return { form: "literal", value: word === "TRUE" };
    if (/^["']/.test(word)) return { form: "literal", value: string() };
    if (!/^[+-]?\d+$/.test(word)) return { form: "attribute", name: name() };
    if (parseInteger(word, "int32") === undefined) throw new OutOfPlace();
    return { form: "literal", value: Number(need(/^/)) | 0 };
  };
  /** NOT and the minus sign are tighter than all else, so `NOT a = b` is `(NOT a) = b`. */
  const unary = (depth: number): Term => {
    const first = next;
    while (take(/^(NOT|-)$/));
    const start = next;
    let operand = term(start, atom(depth));
    for (let index = start - 1; index >= first; index--)
      operand = term(index, { form: tokens[index]?.word === "NOT" ? "not" : "negate", operand });
    return operand;
  };
  const likeOrIn = (operand: Term, depth: number): Form => {
    if (take(/^LIKE$/)) {
      const pattern = string();
      patterns.push(pattern);
      return { form: "like", operand, pattern };
    }
    need(/^IN$/);
    need(/^\($/);
    return { form: "in", operand, choices: restOfList(depth) };
  };
  const postfix = (depth: number): Term => {
    const first = next;
    let operand = unary(depth);
    while (/^(NOT|LIKE|IN)$/.test(peek())) {
      const isNegated = take(/^NOT$/);
      operand = term(first, likeOrIn(operand, depth));
      if (isNegated) operand = term(first, { form: "not", operand });
    }
    return operand;
  };
  const binary = (level: number, depth: number): Term => {
    const operators = OPERATORS[level];
    if (!operators) return postfix(depth);
    const first = next;
    let left = binary(level + 1, depth);
    for (let operator = peek(); take(operators); operator = peek())
      left = term(first, { form: "binary", operator, left, right: binary(level === 0 ? 0 : level + 1, depth) });
    return left;
  };
  const expression = (outer: number): Term => {
    if (outer >= MAX_DEPTH) throw new OutOfPlace();
    return binary(0, outer + 1);
  };

  const found = { dropped, unknownFunctions, patterns };
  try {
    const tree = expression(0);
    if (next === tokens.length) return { ...found, tree };
  } catch (error) {
    // A RangeError is the end of the stack, after thousands of operators.
    if (!(error instanceof OutOfPlace || error instanceof RangeError)) throw error;
  }
  const error = next < tokens.length ? `${quote(peek().toLowerCase())} is out of place` : "it ends too soon";
  return { ...found, error };
}

/** As in Go, each letter stays one letter, so `ß` is kept. */
export function upperCase(text: string): string {
  return text.replace(/[^]/gu, (letter) => {
    const upper = letter.toUpperCase();
    return upper.length === letter.length ? upper : letter;
  });
}

function tokensOf(text: string): { tokens: Token[]; dropped: string[] } {
  const tokens: Token[] = [];
  const dropped: string[] = [];
  for (let index = 0; index < text.length;) {
    const word = tokenAt(text, index);
    // Eventing takes a `!` for the start of `!=`. Where no `=` follows, it drops the next character along with the `!`.
    const piece = word ?? text.slice(index, index + (text[index] === "!" ? 2 : 1));
    if (word) tokens.push({ word, start: index, end: index + word.length });
    else if (!/^[ \t\r\n]$/.test(piece)) dropped.push(piece.charAt(0));
    index += piece.length;
  }
  return { tokens, dropped };
}

function tokenAt(text: string, index: number): string | undefined {
  const matches = TOKENS.flatMap((pattern) => {
    pattern.lastIndex = index;
    return pattern.exec(text)?.[0] ?? [];
  });
  return matches.sort((a, b) => b.length - a.length)[0];
}

// Parses CloudEvents SQL as far as Eventing's webhook does. JavaScript has no maintained library for it.
import { parseInteger } from "../../../catalog/config/go-values";
import { quote } from "../../../core/text";

const FUNCTIONS =
  "ABS BOOL CONCAT CONCAT_WS INT IS_BOOL IS_INT LEFT LENGTH LOWER RIGHT STRING SUBSTRING TRIM UPPER".split(" ");

const KEYWORD = /^(AND|OR|XOR|NOT|LIKE|EXISTS|IN|TRUE|FALSE)$/;
const STRING = String.raw`"(?:\\[^]|""|[^"\\])*"|'(?:\\[^]|''|[^'\\])*'`;
const OPERATOR = /^([-+*/%=<>]|!=|<>|<=|>=|AND|OR|XOR)$/;

/** Where several of these patterns match at one place, the longest match is the token. */
const TOKENS = [STRING, String.raw`[+-]?\d+`, "[A-Z0-9]+", "[A-Z][A-Z_]*", `!=|<>|<=|>=|[-+*/%=<>(),'"]`].map(
  (pattern) => new RegExp(pattern, "y"),
);

const MAX_DEPTH = 200;

export interface Expression {
  /** Why the expression cannot be parsed. */
  error?: string;
  /** The characters that Eventing silently drops, such as the `!` of `!done`. */
  dropped: string[];
  unknownFunctions: string[];
  /** The texts after LIKE. */
  patterns: string[];
}

export function readExpression(text: string): Expression {
  const { tokens, dropped } = tokensOf(text.toUpperCase());
  const unknownFunctions: string[] = [];
  let next = 0;
  // Each of the functions below moves `next` past what it reads, and returns whether it found what it is named for.
  const take = (pattern: RegExp): boolean => pattern.test(tokens[next] ?? "") && ++next > 0;
  const takeName = (): boolean => !KEYWORD.test(tokens[next] ?? "") && take(/^(?!\d+$)[A-Z0-9]+$/);
  const takeString = (): boolean => take(/^["'][^]+/);
  const restOfList = (depth: number): boolean => {
    do if (!expression(depth)) return false;
    while (take(/^,$/));
    return take(/^\)$/);
  };
  const operand = (depth: number): boolean => {
    while (take(/^(NOT|-)$/));
    const token = tokens[next] ?? "";
    if (tokens[next + 1] === "(" && /^[A-Z][A-Z_]*$/.test(token) && !KEYWORD.test(token)) {
      if (!FUNCTIONS.includes(token) && !token.startsWith("KN_")) unknownFunctions.push(token);
      next += 2;
      return take(/^\)$/) || restOfList(depth);
    }
    if (take(/^\($/)) return expression(depth) && take(/^\)$/);
    if (take(/^EXISTS$/)) return takeName();
    const isInteger = /^[+-]?\d+$/.test(token);
    return isInteger
      ? parseInteger(token, "int32") !== undefined && ++next > 0
      : take(/^(TRUE|FALSE)$/) || takeString() || takeName();
  };
  const expression = (outer: number): boolean => {
    const depth = outer + 1;
    do {
      if (depth > MAX_DEPTH || !operand(depth)) return false;
      while (/^(NOT|LIKE|IN)$/.test(tokens[next] ?? "")) {
        take(/^NOT$/);
        if (!(take(/^LIKE$/) ? takeString() : take(/^IN$/) && take(/^\($/) && restOfList(depth))) return false;
      }
    } while (take(OPERATOR));
    return true;
  };
  const found = { dropped, unknownFunctions, patterns: tokens.filter((_, index) => tokens[index - 1] === "LIKE") };
  if (expression(0) && next === tokens.length) return found;
  const error = next < tokens.length ? `${quote(tokens[next]?.toLowerCase())} is out of place` : "it ends too soon";
  return { ...found, error };
}

function tokensOf(text: string): { tokens: string[]; dropped: string[] } {
  const tokens: string[] = [];
  const dropped: string[] = [];
  for (let index = 0; index < text.length;) {
    const token = tokenAt(text, index);
    // Eventing takes a `!` for the start of `!=`. Where no `=` follows, it drops the next character along with the `!`.
    const piece = token ?? text.slice(index, index + (text[index] === "!" ? 2 : 1));
    if (token) tokens.push(token);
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

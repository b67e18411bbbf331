// Reads CloudEvents SQL as far as Eventing's webhook does. No library for it is kept in JavaScript.
import { parseInteger } from "../../../catalog/config/go-values";
import { quote } from "../../../core/text";

const FUNCTIONS =
  "ABS BOOL CONCAT CONCAT_WS INT IS_BOOL IS_INT LEFT LENGTH LOWER RIGHT STRING SUBSTRING TRIM UPPER".split(" ");

const KEYWORD = /^(AND|OR|XOR|NOT|LIKE|EXISTS|IN|TRUE|FALSE)$/;
const STRING = String.raw`"(?:\\[^]|""|[^"\\])*"|'(?:\\[^]|''|[^'\\])*'`;
const OPERATOR = /^([-+*/%=<>]|!=|<>|<=|>=|AND|OR|XOR)$/;

/** Of the words that could start at a place, the longest counts. */
const TOKENS = [STRING, String.raw`[+-]?\d+`, "[A-Z0-9]+", "[A-Z][A-Z_]*", `!=|<>|<=|>=|[-+*/%=<>(),'"]`].map(
  (pattern) => new RegExp(pattern, "y"),
);

const DEEPEST = 200;

export interface Expression {
  /** Why it cannot be parsed. */
  error?: string;
  /** The characters that Eventing drops without a word, such as the `!` of `!done`. */
  dropped: string[];
  unknownFunctions: string[];
  /** The texts after LIKE. */
  patterns: string[];
}

export function readExpression(text: string): Expression {
  const { tokens, dropped } = tokensOf(text.toUpperCase());
  const unknownFunctions: string[] = [];
  let next = 0;
  const take = (pattern: RegExp): boolean => pattern.test(tokens[next] ?? "") && ++next > 0;
  const takeName = (): boolean => !KEYWORD.test(tokens[next] ?? "") && take(/^(?!\d+$)[A-Z0-9]+$/);
  const takeString = (): boolean => take(/^["'][^]+/);
  const list = (depth: number): boolean => {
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
      return take(/^\)$/) || list(depth);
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
      if (depth > DEEPEST || !operand(depth)) return false;
      while (/^(NOT|LIKE|IN)$/.test(tokens[next] ?? "")) {
        take(/^NOT$/);
        if (!(take(/^LIKE$/) ? takeString() : take(/^IN$/) && take(/^\($/) && list(depth))) return false;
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
  const [tokens, dropped]: [string[], string[]] = [[], []];
  for (let index = 0; index < text.length;) {
    const [token] = TOKENS.flatMap(
      (pattern) => Object.assign(pattern, { lastIndex: index }).exec(text)?.[0] ?? [],
    ).sort((a, b) => b.length - a.length);
    // A `!` could have been the start of `!=`, so the character after it is lost too.
    const piece = token ?? text.slice(index, index + (text[index] === "!" ? 2 : 1));
    if (token) tokens.push(token);
    else if (!/^[ \t\r\n]$/.test(piece)) dropped.push(piece.charAt(0));
    index += piece.length;
  }
  return { tokens, dropped };
}

// Runs as much of a Go template as templates of names use. For the rest it says that it cannot tell.
import { type Data, isData } from "../../../core/data";
import { listed, nearest, quote } from "../../../core/text";
import { DOT, type Node, type Operand, type Pipeline, TemplateError } from "./parse";

/** A Go map of texts, which gives `missing` for every key. A plain object is a Go struct. */
export class TextMap {
  constructor(readonly missing: string | undefined) {}
}

/** A value that Go has and that is not modelled here. */
export const OPAQUE = Symbol("opaque");

class CannotTell extends Error {}

/** A name is far shorter, and `print` could double a text with each action. */
const MOST_CHARACTERS = 10_000;

type Scope = Map<string, { value: unknown }>;

/** Undefined where it cannot tell. Throws a TemplateError where Go would fail. */
export function runTemplate(nodes: Node[], data: Data): string | undefined {
  try {
    return run(nodes, new Map([DOT, "$"].map((name) => [name, { value: data }])));
  } catch (error) {
    if (error instanceof CannotTell) return undefined;
    throw error;
  }
}

function cannotTell(): never {
  throw new CannotTell();
}

function fail(reason: string): never {
  throw new TemplateError(reason);
}

function run(nodes: Node[], scope: Scope): string {
  const outputs = nodes.map((node) => {
    if (typeof node === "string") return node;
    if (node.type === "other") return cannotTell();
    const inner = node.type === "print" ? scope : new Map(scope);
    const value = evaluate(node.pipeline, inner);
    if (node.type === "print") return node.pipeline.assigns.length > 0 ? "" : printed(value ?? "<no value>");
    if (node.type === "range" && typeof value === "string") return fail("it ranges over a text");
    if (node.type === "range" && (isTrue(value) || !(value instanceof TextMap))) return cannotTell();
    if (!isTrue(value)) return run(node.otherwise, inner);
    return run(node.body, node.type === "with" ? inner.set(DOT, { value }) : inner);
  });
  return outputs.join("");
}

function printed(value: unknown): string {
  if (value instanceof TextMap) return isTrue(value) ? cannotTell() : "map[]";
  if (isData(value))
    return `{${Object.values(value)
      .map((field) => (field === OPAQUE ? "" : printed(field)))
      .join(" ")}}`;
  const isPlain = typeof value === "string" ? !value.includes("\\") : ["number", "boolean"].includes(typeof value);
  return isPlain && String(value).length < MOST_CHARACTERS ? String(value) : cannotTell();
}

function isTrue(value: unknown): boolean {
  if (value === OPAQUE) return cannotTell();
  return value instanceof TextMap ? value.missing !== undefined : Boolean(value);
}

function evaluate({ assigns, commands }: Pipeline, scope: Scope): unknown {
  const [value] = commands.reduce<unknown[]>((piped, operands) => [command(operands, piped, scope)], []);
  // Declaring a variable again is taken as assigning to it, which differs only where an inner one hides an outer.
  for (const name of assigns) scope.set(name, Object.assign(scope.get(name) ?? {}, { value }));
  return value;
}

function command([first, ...rest]: Operand[], piped: unknown[], scope: Scope): unknown {
  if (!first) return undefined;
  if (first.type === "literal" && first.value === null) return fail("nil is not a command");
  const args = [...rest.map((operand) => () => valueOf(operand, scope)), ...piped.map((value) => () => value)];
  if (first.type === "function" && first.fields.length === 0) return call(first.name, args);
  const value = valueOf(first, scope);
  if (args.length === 0) return value;
  return value === OPAQUE || value === undefined ? cannotTell() : fail("it gives arguments to what is no function");
}

function valueOf(operand: Operand, scope: Scope): unknown {
  return operand.fields.reduce(fieldOf, startOf(operand, scope));
}

function startOf(operand: Operand, scope: Scope): unknown {
  if (operand.type === "literal") return operand.value;
  if (operand.type === "function") return call(operand.name, []);
  return operand.type === "variable" ? scope.get(operand.name)?.value : evaluate(operand.pipeline, scope);
}

function fieldOf(value: unknown, name: string): unknown {
  if (value === OPAQUE || value === undefined) return value;
  if (value instanceof TextMap) return value.missing;
  if (!isData(value)) return fail(`it asks a text for the field ${quote(name)}`);
  if (Object.hasOwn(value, name)) return value[name];
  const names = Object.keys(value);
  const choices = listed([nearest(name, names) ?? names].flat().map((each) => `.${each}`));
  return fail(`there is no field ${quote(name)}, but ${choices}`);
}

/** The arguments come unevaluated, because `and` and `or` stop at the first that decides. */
function call(name: string, args: (() => unknown)[]): unknown {
  if (args.length === 0 && !/^(print|println|html|js|urlquery)$/.test(name)) return fail(`${name} lacks its arguments`);
  if (name === "and" || name === "or") {
    let value: unknown;
    for (const arg of args) if (isTrue((value = arg())) === (name === "or")) break;
    return value;
  }
  const values = args.map((arg) => arg());
  const [first, ...rest] = values;
  const allTexts = values.every((value) => typeof value === "string");
  if (name === "not" && rest.length === 0) return !isTrue(first);
  if (name === "eq" && allTexts && rest.length > 0) return rest.includes(first as string);
  if (name === "ne" && allTexts && rest.length === 1) return first !== rest[0];
  if (name === "print" && allTexts) return values.map(printed).join("");
  if (name === "len" && allTexts && rest.length === 0) return Buffer.byteLength(String(first));
  if (name === "index" && first instanceof TextMap && rest.length === 1 && typeof rest[0] === "string")
    return first.missing ?? "";
  if (name === "index" && typeof first === "string" && typeof rest[0] === "string") return fail("it indexes a text");
  const verbs = String(first).match(/%.?/g) ?? [];
  if (name === "printf" && allTexts && verbs.length === rest.length && verbs.every((verb) => /%[sv]/.test(verb)))
    return printed(first).replace(/%./g, () => printed(rest.shift()));
  return cannotTell();
}

// Config values that are Go templates, such as `{{.Name}}.{{.Namespace}}.{{.Domain}}`.
//
// This is no implementation of Go's text/template. It refuses what is certainly broken. It fills in a template that prints
// fields, labels and annotations, and that asks for them with `{{if}}`. What any other template gives is left to Knative.
import { listed, nearest, quote } from "../../core/text";
import { kind } from "./kinds";
import { Flaw, type Kind, refused } from "./section";

/** Labels or annotations in which every key has the same value, or in which there is no key at all. */
export interface SampleMap {
  valueOfEveryKey: string | undefined;
}

export const NO_ENTRIES: SampleMap = { valueOfEveryKey: undefined };
export const EVERY_ENTRY: SampleMap = { valueOfEveryKey: "x" };

/** The fields that a template is tried on. `null` is a field that exists, and for which we have no sample value. */
export type Sample = Record<string, string | SampleMap | null>;

const OTHER_METADATA =
  "GenerateName SelfLink UID ResourceVersion Generation CreationTimestamp DeletionTimestamp DeletionGracePeriodSeconds OwnerReferences Finalizers ManagedFields";

/** What a template sees of a Kubernetes object's metadata. */
export function metadata(name: string, namespace: string, entries: SampleMap): Sample {
  const others = OTHER_METADATA.split(" ").map((field) => [field, null]);
  return { Name: name, Namespace: namespace, Labels: entries, Annotations: entries, ...Object.fromEntries(others) };
}

/** Gives the template's output for a sample, a refusal where Go would fail, or undefined where we cannot tell. */
export type Render = (sample: Sample) => string | Flaw | undefined;

/** The kind of a config value that is a template. `findFlaw` may render the template, to check its output. */
export function template(takes: string, findFlaw?: (render: Render) => Flaw | false | undefined): Kind<string> {
  return kind(takes, (text) => {
    const pieces = parse(text);
    return pieces instanceof Flaw ? pieces : findFlaw?.((sample) => render(pieces, sample)) || text;
  });
}

/** Undefined for a template whose syntax is certainly wrong. */
export function parsedTemplate(text: string): unknown {
  const pieces = parse(text);
  return pieces instanceof Flaw ? undefined : pieces;
}

/** What a template gives for these fields. Undefined where Go would fail, or where we cannot tell. */
export function filledTemplate(text: string, sample: Sample): string | undefined {
  const pieces = parse(text);
  const output = pieces instanceof Flaw ? undefined : render(pieces, sample);
  return typeof output === "string" ? output : undefined;
}

/** What stands between `{{` and `}}`. */
interface Action {
  source: string;
  /** Its names and numbers. For `if eq "a" .Name` they are `if`, `eq` and `.Name`. */
  words: string[];
}

type Piece = string | Action;

const BLOCKS = ["if", "with", "range", "define", "block"];
const FUNCTIONS = "and call eq ge gt html index js le len lt ne not or print printf println slice urlquery".split(" ");
const KNOWN_WORDS = [...BLOCKS, ...FUNCTIONS, "else", "end", "template", "break", "continue", "true", "false", "nil"];

const NAME = String.raw`[\p{L}\p{Nd}_]+`;
const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`/g;

/** An action or a comment, with the marks that trim the space before and after it, as in `{{- .Name -}}`. */
const ACTION = new RegExp(
  String.raw`^\{\{(?<trimsBefore>-\s)?(?:/\*[^]*?\*/|(?<source>(?:${QUOTED.source}|[^"'\`])*?))(?<trimsAfter>\s-)?\}\}`,
);

/** `.`, `.Labels.team`, `$x.Name` or `printf`. The group is the name of a function or a keyword. */
const OPERAND = new RegExp(String.raw`^(?:\.|(?:\$(?:${NAME})?|(${NAME}))?(?:\.${NAME})*)$`, "u");
const NUMBER = /^([+-]|\.?\d)/;

/** The actions whose output we know: `.Name`, `.Labels.team` and `index .Labels "team"`. */
const FIELD = new RegExp(String.raw`^\.(?!\d)(${NAME})(\.${NAME})?$`, "u");
const INDEX = new RegExp(String.raw`^index\s+\.(${NAME})\s+"[^"\\]*"$`, "u");

/** What Go prints for `.Labels.team` where there is no such label. With `index` it prints nothing. */
const NO_VALUE = "<no value>";

function parse(text: string): Piece[] | Flaw {
  const pieces: Piece[] = [];
  const openBlocks: string[] = [];
  const variables = new Set(["$"]);
  let rest = text;
  for (let start = rest.indexOf("{{"); start >= 0; start = rest.indexOf("{{")) {
    const match = ACTION.exec(rest.slice(start));
    if (!match)
      return refused(`it has a ${rest.includes("}}", start) ? "quote that nothing" : "{{ that no }}"} closes`);
    const { trimsBefore, source, trimsAfter } = match.groups ?? {};
    const before = rest.slice(0, start);
    const after = rest.slice(start + match[0].length);
    pieces.push(trimsBefore ? before.trimEnd() : before);
    rest = trimsAfter ? after.trimStart() : after;
    const isComment = source === undefined;
    if (isComment) continue;

    const action = { source: source.trim(), words: wordsOf(source) };
    // To refuse only what is certain, every variable of an assignment counts as defined from there on, in any block.
    if (source.includes("=")) for (const name of variablesIn(action)) variables.add(name);
    const flaw = syntaxFlaw(action, variables, openBlocks.length > 0);
    if (flaw) return flaw;
    const [keyword = ""] = action.words;
    if (BLOCKS.includes(keyword)) openBlocks.push(keyword);
    if (keyword === "end") openBlocks.pop();
    pieces.push(action);
  }
  if (openBlocks.length > 0) return refused(`it has an {{${openBlocks.at(-1)}}} without its {{end}}`);
  return [...pieces, rest];
}

function wordsOf(source: string): string[] {
  // In `(pipeline).Name`, the field belongs to the pipeline's value. As `$.Name` it is not taken for a field of the sample.
  const unquoted = source.replace(QUOTED, " ").replaceAll(").", () => ") $.");
  return unquoted.split(/[\s|(),]|:?=/).filter(Boolean);
}

function variablesIn({ words }: Action): string[] {
  return words.flatMap((word) => /^\$[^.]*/.exec(word) ?? []);
}

function syntaxFlaw(action: Action, definedVariables: Set<string>, inBlock: boolean): Flaw | undefined {
  const { source, words } = action;
  const [keyword = ""] = words;
  if (source === "") return refused("it has nothing between a {{ and its }}");
  if (["else", "end"].includes(keyword) && !inBlock) return refused(`it has an {{${keyword}}} that belongs to nothing`);
  for (const word of words.filter((each) => !NUMBER.test(each))) {
    const [operand, name] = OPERAND.exec(word) ?? [];
    if (!operand) return refused(`${quote(word)} is no field, function or variable`);
    if (name && !KNOWN_WORDS.includes(name))
      return refused(`there is no function ${quote(name)}, and a field starts with a dot`);
  }
  const unquoted = source.replace(QUOTED, "");
  if (unquoted.split("(").length !== unquoted.split(")").length) return refused("its parentheses do not match");
  const variable = variablesIn(action).find((name) => !definedVariables.has(name));
  return variable ? refused(`it never defines ${quote(variable)}`) : undefined;
}

function render(pieces: Piece[], sample: Sample): ReturnType<Render> {
  /** For each open block, whether its present branch runs. Undefined where we cannot tell. */
  const branches: (boolean | undefined)[] = [];
  const outputs: ReturnType<Render>[] = [];
  for (const piece of pieces) {
    const mayRun = !branches.includes(false);
    const runs = mayRun && !branches.includes(undefined);
    const [keyword = "", ...operands] = typeof piece === "string" ? [] : piece.words;
    if (keyword === "end") branches.pop();
    else if (keyword === "else") {
      const ranBefore = branches.pop();
      branches.push(ranBefore === undefined || operands.length > 0 ? undefined : !ranBefore);
    } else if (typeof piece !== "string" && BLOCKS.includes(keyword)) {
      const condition = runs && keyword === "if" ? truthOf(piece.source.slice("if".length).trim(), sample) : undefined;
      if (runs) outputs.push(unknownField(piece, sample) ?? (condition === undefined ? undefined : ""));
      branches.push(condition);
    } else if (!runs) outputs.push(mayRun ? undefined : "");
    else
      outputs.push(typeof piece === "string" ? piece : (unknownField(piece, sample) ?? outputOf(piece.source, sample)));
  }
  const flaw = outputs.find((output) => output instanceof Flaw);
  return flaw ?? (outputs.includes(undefined) ? undefined : outputs.join(""));
}

/** To Go, an empty text, an absent key and a map without entries are false. */
function truthOf(condition: string, sample: Sample): boolean | undefined {
  const map = sample[condition.slice(1)];
  if (condition.startsWith(".") && typeof map === "object" && map) return map.valueOfEveryKey !== undefined;
  const output = outputOf(condition, sample);
  return typeof output === "string" ? output !== "" && output !== NO_VALUE : undefined;
}

/** Go fails on an unknown field only when it gets there, and `and` and `or` may stop before. */
function unknownField({ words }: Action, sample: Sample): Flaw | undefined {
  if (words.includes("and") || words.includes("or")) return undefined;
  const fields = words.flatMap((word) => /^\.([^.\d][^.]*)/.exec(word)?.[1] ?? []);
  const unknown = fields.find((field) => !Object.hasOwn(sample, field));
  if (unknown === undefined) return undefined;
  const known = Object.keys(sample);
  const guess = nearest(unknown, known);
  const choices = (guess ? [guess] : known).map((field) => `.${field}`);
  return refused(`there is no field ${quote(unknown)}, but ${listed(choices)}`);
}

function outputOf(source: string, sample: Sample): ReturnType<Render> {
  const index = INDEX.exec(source);
  const [, field, key] = index ?? FIELD.exec(source) ?? [];
  const value = field ? sample[field] : undefined;
  if (value === undefined || value === null) return undefined;
  if (!index && !key) return typeof value === "string" ? value : undefined;
  if (typeof value === "string") return refused(`it looks up a key in .${field}, which is a text`);
  return value.valueOfEveryKey ?? (index ? "" : NO_VALUE);
}

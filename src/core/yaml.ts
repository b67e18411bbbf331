// Reads users' YAML and JSON as Kubernetes does, for `import` and for local manifests alike.
import type { Document, Node, Tags } from "yaml";
import { type Data, isData } from "./data";
import { LIMITS } from "./limits";

/** Few programs have a local manifest, so the parser is loaded only when there is a file to read. */
// eslint-disable-next-line @typescript-eslint/no-require-imports -- Args are checked in a constructor, which cannot await.
export const yamlLibrary = (): typeof import("yaml") => require("yaml");

/** Real files use an anchor a few dozen times at most. */
const MAX_ALIASES = 1000;
const MAX_EXPANDED_BYTES = LIMITS.expandedYaml.bytes;

/** The start of a Helm or Jinja tag, `{{` or `{%`, outside quotes and comments. */
const BARE_TAG = /^[^#"']*?(\{\{|\{%)/;

/**
 * Characters that copying from a web page leaves behind, each with its fix. The parser's own message would not name
 * them.
 */
const PASTED: [RegExp, string][] = [
  [/\0/, "Save it as UTF-8 text: there is a null byte"],
  [/^```/, "Remove the Markdown fence"],
  [/^ *\u00A0|:\u00A0/, "Replace the no-break space"],
];

/** `what` continues a sentence that starts with the file's name, as in `is not valid YAML`. */
export class YamlError extends Error {
  constructor(readonly fault: { what: string; line?: number; reason?: string; fix: string }) {
    super(fault.what);
  }
}

export const UNRENDERED = {
  what: "is a template that has not been rendered",
  fix: 'Render it first, as with "helm template". If the braces are meant as text, quote the value.',
};

/** A number together with its spelling, where reading it would lose something: the version `1.20` is not `1.2`. */
export class Numeral {
  constructor(
    readonly value: number,
    readonly toString: () => string,
  ) {}
}

export function isMapping(value: unknown): value is Data {
  return isData(value) && !(value instanceof Numeral);
}

const written = new WeakMap<object, { key: string; line: number }[]>();

/** Each key of a mapping as it was written, with its line. A repeated key is there twice. */
export function writtenKeys(mapping: object): { key: string; line: number }[] {
  return written.get(mapping) ?? [];
}

/** Kubernetes reads YAML 1.1, but keeps dates and base-60 numbers as text. */
function customTags(tags: Tags): Tags {
  return tags.filter((tag) => typeof tag === "string" || !(tag.format === "TIME" || tag.tag.endsWith(":timestamp")));
}

/** The documents of a file. If a key is repeated, the last value counts, as with kubectl. */
export function parseDocuments(source: string, { numerals = false } = {}): unknown[] {
  const { LineCounter, parseAllDocuments } = yamlLibrary();
  // Files that were joined end to end keep their byte order marks.
  const text = source.replace(/^\uFEFF/gm, "");
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const options = { version: "1.1", uniqueKeys: false, prettyErrors: false, customTags, lineCounter } as const;
  return parseAllDocuments(text, options).map((document) => {
    const [error] = document.errors;
    // A line that is indented too far makes a key of two lines, and that key's end is the place to look.
    const longKey = document.errors.find(
      ({ code, pos }) => code === "MULTILINE_IMPLICIT_KEY" && pos[0] === error?.pos[0],
    );
    const reason = longKey ? "bad indentation, or a missing colon" : error?.message;
    if (reason) throw syntaxError(text.split("\n"), lineAt(longKey?.pos[1] ?? error?.pos[0]), reason);
    const value = toValue(document, numerals, (node) => lineAt(node.range?.[0]));
    rememberKeys(document.contents, value, lineAt);
    return value;
  });
}

function syntaxError(lines: string[], line: number, message: string): YamlError {
  const tag = lines.findIndex((each, index) => Math.abs(index + 1 - line) <= 1 && BARE_TAG.test(each));
  if (tag >= 0) return new YamlError({ ...UNRENDERED, line: tag + 1 });
  const [fix = "Mend that line or the one before it."] = PASTED.flatMap(([pattern, advice]) => {
    const index = lines.findIndex((each) => pattern.test(each));
    return index < 0 ? [] : `${advice} on line ${index + 1}.`;
  });
  // After a colon the library quotes the text at fault, which may be a secret.
  return new YamlError({ what: "is not valid YAML", line, reason: message.split(": ")[0], fix });
}

function toValue(document: Document, numerals: boolean, lineOf: (node: Node) => number): unknown {
  const what = `has aliases that are undefined, contain themselves or expand to more than ${MAX_ALIASES} copies or 64 MiB`;
  const aliasError = new YamlError({ what, fix: "Write the settings out." });
  let aliases = 0;
  yamlLibrary().visit(document, {
    // To YAML, `name: {{ name }}` is a mapping whose key is a mapping.
    Map(role, node) {
      if (role === "key") throw new YamlError({ ...UNRENDERED, line: lineOf(node) });
    },
    Alias(_role, { source }, ancestors) {
      if (++aliases > MAX_ALIASES || ancestors.some((node) => (node as Node).anchor === source)) throw aliasError;
    },
    Scalar(role, node) {
      const { value, source = "" } = node;
      if (typeof value !== "number" || String(value) === source) return;
      if (role === "key" || !Number.isFinite(value)) node.value = source;
      else if (numerals) node.value = new Numeral(value, () => source);
    },
  });
  try {
    const [start = 0, end = 0] = document.range ?? [];
    return document.toJS({ maxAliasCount: Math.min(MAX_ALIASES, MAX_EXPANDED_BYTES / (end - start)) });
  } catch {
    throw aliasError;
  }
}

function rememberKeys(node: unknown, value: unknown, lineAt: (offset?: number) => number): void {
  const { isMap, isScalar, isSeq } = yamlLibrary();
  if (isSeq(node) && Array.isArray(value))
    node.items.forEach((item, index) => rememberKeys(item, value[index], lineAt));
  if (!isMap(node) || !isMapping(value)) return;
  const keys = node.items.flatMap(({ key, value: inner }) => {
    if (!isScalar(key) || typeof key.value === "symbol") return [];
    rememberKeys(inner, value[String(key.value)], lineAt);
    return { key: String(key.value), line: lineAt(key.range?.[0]) };
  });
  written.set(value, keys);
}

/** The objects in a document. An array, or a kind such as `List`, is replaced by its items. */
export function unwrapLists(value: unknown): unknown[] {
  const items = isMapping(value) && String(value.kind).endsWith("List") ? value.items : value;
  if (Array.isArray(items)) return items.flatMap(unwrapLists);
  return value === null || value === undefined ? [] : [value];
}

// Reads YAML and JSON as Kubernetes does, and remembers the line of each key.
import { CORE_SCHEMA, type EventType, loadAll, type State, Type, YAMLException } from "js-yaml";
import { isData } from "../../plan/data";
import { UserError } from "../../plan/problems";
import { refuseTemplateLines } from "./templates";

export const MAX_MIB = 16;
const MAX_DEPTH = 200;

/** A number whose spelling says more than its value, such as the version `1.20`. */
export class Numeral {
  /** Without a tag of its own, the parser would turn it into "[object Object]" as a key. */
  readonly [Symbol.toStringTag] = "Numeral";

  constructor(
    readonly value: number,
    readonly text: string,
  ) {}

  toString(): string {
    return this.text;
  }
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return isData(value) && !(value instanceof Numeral);
}

// Kubernetes reads YAML 1.1, but keeps dates and base-60 numbers as text.
const TRUE = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const NUMBER = /^[-+]?(0x[\da-f]+|0o[0-7]+|0b[01]+|(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?)$/i;

function numberType(tag: string): Type {
  return new Type(`tag:yaml.org,2002:${tag}`, {
    kind: "scalar",
    resolve: (text: string | null) => /^[-+.\d]/.test(text ?? "") && NUMBER.test(String(text).replaceAll("_", "")),
    construct: (text: string) => {
      const digits = text.replace(/^[-+]|_/g, "").replace(/^0(?=[0-7]+$)/, "0o");
      const value = (text.startsWith("-") ? -1 : 1) * Number(digits);
      return String(value) === text ? value : new Numeral(value, text);
    },
  });
}

const SCHEMA = CORE_SCHEMA.extend({
  implicit: [
    new Type("tag:yaml.org,2002:bool", {
      kind: "scalar",
      resolve: (text: string) => TRUE.test(text) || FALSE.test(text),
      construct: (text: string) => TRUE.test(text),
    }),
    numberType("int"),
    numberType("float"),
    new Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (text: string) => text === "<<" }),
  ],
});

/** Each key of a mapping as it was written, with its line. A repeated key is there twice. */
type Written = { key: unknown; line: number }[];

const written = new WeakMap<object, Written>();

export function writtenKeys(mapping: object): { key: string; line: number }[] {
  return (written.get(mapping) ?? []).map(({ key, line }) => ({ key: String(key), line }));
}

/** The documents of a file. Of a repeated key the last one counts, as with kubectl. */
export function parseDocuments(text: string, name: string): unknown[] {
  const open: Written[] = [[]];
  let mappingAsKey = false;
  const listener = (event: EventType, { result, kind, line }: State): void => {
    if (event === "open") return void open.push([]);
    const children = open.pop() ?? [];
    if (kind === "mapping" && !written.has(result as object)) {
      const keys = children.filter(({ key }, index) => index % 2 === 0 && key !== null);
      mappingAsKey ||= keys.some(({ key }) => isMapping(key));
      written.set(result as object, keys);
    }
    open.at(-1)?.push({ key: result, line: line + 1 });
  };
  let documents: unknown[];
  try {
    // Files that were joined end to end keep their byte order marks.
    documents = loadAll(text.replace(/^\uFEFF/gm, ""), null, { schema: SCHEMA, json: true, listener });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const line = error.mark && error.mark.line + 1;
    refuseTemplateLines(text, name, line);
    // The library's own message quotes the lines around the fault, which may hold a secret.
    const fix = fixFor(text, error.reason);
    throw new UserError(`${name}${line ? `:${line}` : ""}: this is not valid YAML: ${error.reason}.\n  ${fix}`);
  }
  // To YAML, `name: {{ name }}` is a mapping whose key is a mapping.
  if (mappingAsKey) refuseTemplateLines(text, name);
  const { bytes, depth } = measure(documents, new Map());
  if (bytes > MAX_MIB * 1024 * 1024 || depth > MAX_DEPTH) {
    const limit = depth > MAX_DEPTH ? `${MAX_DEPTH} levels` : `${MAX_MIB} MiB`;
    throw new UserError(`${name}: its aliases expand to more than ${limit}.\n  Write the settings out.`);
  }
  return documents;
}

/** What copying from a web page leaves behind cannot be seen in the parser's reason. */
function fixFor(text: string, reason: string): string {
  const lineOf = (pattern: RegExp): number => text.split("\n").findIndex((line) => pattern.test(line)) + 1;
  const [fence, space] = [lineOf(/^```/), lineOf(/^ *\u00A0|:\u00A0/)];
  if (/null byte|non-printable/.test(reason)) return "Save it as UTF-8 text.";
  if (fence) return `Remove the Markdown fence on line ${fence}.`;
  if (space) return `Replace the no-break space on line ${space} with a plain one.`;
  return "Mend that line or the one before it.";
}

interface Extent {
  bytes: number;
  depth: number;
}

/** About what a value takes with its aliases written out. Each shared node is visited once. */
function measure(value: unknown, known: Map<unknown, Extent>): Extent {
  if (!Array.isArray(value) && !isMapping(value)) return { bytes: String(value ?? "").length + 1, depth: 0 };
  const met = known.get(value);
  if (met) return met;
  // A node that is met again before it is measured contains itself.
  known.set(value, { bytes: Infinity, depth: 0 });
  const extent = { bytes: 1, depth: 1 };
  for (const [key, inner] of Object.entries(value)) {
    const { bytes, depth } = measure(inner, known);
    extent.bytes += bytes + (Array.isArray(value) ? 0 : key.length);
    extent.depth = Math.max(extent.depth, depth + 1);
  }
  known.set(value, extent);
  return extent;
}

// Args as a TypeScript program, or as stack config. Every value comes out as text, never as code.
import { PARTS } from "../../catalog/types";
import { STACK_CLASS } from "../../core/component";
import { type Data, isData } from "../../core/data";
import { UserError } from "../../core/problems";
import { pathTo, shellWord } from "../../core/text";
import type { Draft } from "./draft";
import { SecretArg } from "./secrets";

/** The name of the package, and of the Pulumi project at its root. */
const PACKAGE = "knative-stack";
const WIDTH = 80;
const JOIN = '.join("\\n")';

/** The args that choose what is installed are printed first, and the raw spec last. The others keep their order. */
const FIRST = ["enabled", "version", "name", "namespace", "createNamespace", "ingress", "ingressClass", "sources"];
const LAST = ["config", "workloads", "services", "disruptionBudgets", "additionalManifests", "spec"];

/** The args in reading order, without the parts that set nothing. */
export function arranged(draft: Draft): Data {
  const rank = (key: string): number =>
    FIRST.includes(key) ? FIRST.indexOf(key) - FIRST.length : LAST.indexOf(key) + 1;
  const filled = (entries: [string, unknown][]): Data =>
    Object.fromEntries(entries.filter(([, value]) => value !== undefined && JSON.stringify(value) !== "{}"));
  const parts = (["operator", ...PARTS] as const).map((part): [string, unknown] => [
    part,
    filled(Object.entries(draft[part] ?? {}).sort(([a], [b]) => rank(a) - rank(b))),
  ]);
  return filled([["adopt", draft.adopt], ["registry", draft.registry], ...parts, ["skipChecks", draft.skipChecks]]);
}

/** Stands in the args for an expression that we wrote, such as a variable. */
export class Code {
  constructor(readonly text: string) {}
}

/** The construction of one component. */
export interface Statement {
  className: string;
  name: string;
  variable?: string;
  args: Data;
}

/** The whole program. Where it has an install, each application gets that in its `dependsOn`. */
export function asProgram(install: Data | undefined, apps: Statement[], hasSecrets: boolean): string {
  const stack = install && {
    className: STACK_CLASS,
    name: "knative",
    variable: apps.length > 0 ? "knative" : undefined,
    args: install,
  };
  const all = [...(stack ? [stack] : []), ...apps];
  const statements = all.map((each) => {
    const { className, name, variable } = each;
    const args = withoutUndefined(each.args) as Data;
    const options = stack && each !== stack ? ", { dependsOn: [knative] }" : "";
    const given = Object.keys(args).length > 0 ? `, ${block(args, "")}` : options && ", {}";
    return `${variable ? `const ${variable} = ` : ""}new ${className}(${stringLiteral(name)}${given}${options});\n`;
  });
  const classes = [...new Set(all.map(({ className }) => className))].sort();
  const oneLine = `import { ${classes.join(", ")} } from "${PACKAGE}";\n`;
  const own =
    oneLine.length <= WIDTH
      ? oneLine
      : `import {\n${classes.map((each) => `  ${each},\n`).join("")}} from "${PACKAGE}";\n`;
  const head = hasSecrets
    ? `import * as pulumi from "@pulumi/pulumi";\n${own}\nconst config = new pulumi.Config();\n`
    : own;
  return [head, ...statements].join("\n");
}

function isLeaf(value: unknown): boolean {
  return typeof value !== "object" || value === null || value instanceof SecretArg || value instanceof Code;
}

function withoutUndefined(value: unknown): unknown {
  if (isLeaf(value)) return value;
  if (Array.isArray(value)) return value.map(withoutUndefined);
  return Object.fromEntries(
    Object.entries(value as Data).flatMap(([key, inner]) =>
      inner === undefined ? [] : [[key, withoutUndefined(inner)]],
    ),
  );
}

function stringLiteral(text: string): string {
  const escaped = JSON.stringify(text).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => {
    return `\\u{${character.codePointAt(0)?.toString(16)}}`;
  });
  if (!text.includes('"') || text.includes("'")) return escaped;
  return `'${escaped.slice(1, -1).replace(/\\(.)/g, (pair, next) => (next === '"' ? '"' : pair))}'`;
}

function keyLiteral(key: string): string {
  // Written plainly, this key would set the object's prototype.
  if (key === "__proto__") return `["${key}"]`;
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : stringLiteral(key);
}

/** The lines of a text that has several. */
function linesOf(value: unknown): string[] | undefined {
  return typeof value === "string" && value.trimEnd().includes("\n") ? value.split("\n") : undefined;
}

/** A value on one line. Undefined for what reads better on several: nested objects, and lists of them. */
function inline(value: unknown): string | undefined {
  if (value instanceof SecretArg) return `config.requireSecret("${value.key}")`;
  if (value instanceof Code) return value.text;
  const lines = linesOf(value);
  if (lines) return `${inline(lines)}${JOIN}`;
  if (typeof value === "string") return stringLiteral(value);
  if (typeof value !== "object" || value === null) return String(value);
  const inner = Object.values(value);
  const nested = inner.some((each) => linesOf(each) ?? !isLeaf(each));
  if (nested && !(Array.isArray(value) && inner.length === 1 && inline(inner[0]))) return undefined;
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  const fields = Object.entries(value).map(([key, each]) => `${keyLiteral(key)}: ${inline(each)}`);
  return fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}";
}

function block(value: unknown, indent: string): string {
  const lines = linesOf(value);
  if (lines) return `${block(lines, indent)}${JOIN}`;
  const deeper = `${indent}  `;
  const entries = Object.entries(value as object).map(([key, inner]) => {
    const label = Array.isArray(value) ? "" : `${keyLiteral(key)}: `;
    const short = inline(inner);
    if (short !== undefined && (deeper + label + short).length < WIDTH) return `${deeper}${label}${short},\n`;
    if (inner instanceof SecretArg)
      return `${deeper}${label}config.requireSecret(\n${deeper}  "${inner.key}",\n${deeper}),\n`;
    if (linesOf(inner) ?? !isLeaf(inner)) return `${deeper}${label}${block(inner, deeper)},\n`;
    // As Prettier has it: long text goes under its key, unless that would gain next to nothing.
    const under = typeof inner === "string" && label.length > "name: ".length;
    return `${deeper}${under ? `${label.trimEnd()}\n${deeper}  ` : label}${short},\n`;
  });
  return Array.isArray(value) ? `[\n${entries.join("")}${indent}]` : `{\n${entries.join("")}${indent}}`;
}

/**
 * JSON and stack config cannot refer to a secret, so each secret is left out of them, until `pulumi config set` adds
 * it.
 */
export function withoutSecretArgs(args: Data): Data {
  return JSON.parse(JSON.stringify(args, (_, value: unknown) => (value instanceof SecretArg ? undefined : value)));
}

/** The command that asks for a secret's value, and stores it where the output in this form expects it. */
export function commandToSet({ key, path }: SecretArg, inProgram: boolean): string {
  return `pulumi config set --secret ${inProgram ? key : `--path ${shellWord(`${PACKAGE}:${path}`)}`}`;
}

export function asStackConfig(args: Data): Data {
  refuseSecureKey(args, "");
  return { config: Object.fromEntries(Object.entries(args).map(([key, value]) => [`${PACKAGE}:${key}`, value])) };
}

/** Pulumi takes an object whose only key is `secure` for an encrypted value, and would fail to decrypt it. */
function refuseSecureKey(value: unknown, path: string): void {
  if (typeof value !== "object" || value === null) return;
  if (isData(value) && String(Object.keys(value)) === "secure") {
    throw new UserError({
      path,
      cause: 'stack config takes a lone key "secure" for a secret',
      fix: "Import it as TypeScript.",
    });
  }
  for (const [key, inner] of Object.entries(value)) refuseSecureKey(inner, pathTo(path, key));
}

// Writes what is generated from the source: the API report, the names that editors complete, the reference pages of the args and the checks, and the preview role's rules for applications.
// With --check it writes nothing, and fails where a file is out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import ts from "typescript";
import { objectTypesOf } from "../src/apps/kind";
import { APP_KINDS } from "../src/apps/kinds";
import { OTHER_KINDS, RESOURCE_CLASS } from "../src/apps/kinds/resource";
import { APP_CHECKS, type Check, type CheckId, CLUSTER_CHECKS, PLAN_CHECKS } from "../src/core/checks";
import { groupsOf } from "../src/core/data";
import { groupOf } from "../src/core/objects";
import { ADVICE } from "./check-advice";
import { completionsSource } from "./completions";

const ROOT = join(__dirname, "..");
const MARKER = "<!-- The rest of this page is written by `npm run reference`. -->";
const ROLE = "examples/github-actions/preview-role.yaml";
const ROLE_MARKER =
  "  # Whose the applications' objects are, and their addresses. `npm run reference` writes the rest.";

const entry = join(ROOT, "src/index.ts");
const program = ts.createProgram([entry], {
  module: ts.ModuleKind.Node16,
  strict: true,
  resolveJsonModule: true,
  types: [],
});
const checker = program.getTypeChecker();
const exported = checker
  .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry) as ts.Node) as ts.Symbol)
  .map((alias) => checker.getAliasedSymbol(alias));

type Owner = ts.InterfaceDeclaration | ts.ClassDeclaration;
type Member = ts.PropertySignature | ts.PropertyDeclaration | ts.GetAccessorDeclaration;

const owners = new Map(
  exported.flatMap(({ name, declarations = [] }) =>
    declarations
      .filter((node) => ts.isInterfaceDeclaration(node) || ts.isClassDeclaration(node))
      .map((node) => [name, node as Owner] as const),
  ),
);

function membersOf({ members }: Owner): Member[] {
  return [...members].filter(
    (member) => ts.isPropertySignature(member) || ts.isPropertyDeclaration(member) || ts.isGetAccessor(member),
  );
}

function basesOf(owner: Owner): string[] {
  return (owner.heritageClauses ?? []).flatMap(({ types }) => types.map(({ expression }) => expression.getText()));
}

/** The public surface without its comments, so that any change to it shows in review. */
function apiReport(): string {
  const declarations = [...exported]
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, declarations: nodes = [] }) => {
      const owner = owners.get(name);
      if (!owner)
        return nodes
          .map((node) => `${ts.isVariableDeclaration(node) ? "export const " : ""}${node.getText()}`)
          .join("\n");
      const constructors = [...owner.members]
        .filter(ts.isConstructorDeclaration)
        .map(({ parameters }) => `constructor(${parameters.map((parameter) => parameter.getText()).join(", ")});`);
      const bases = basesOf(owner).join(", ");
      const head = `export ${ts.isClassDeclaration(owner) ? "class" : "interface"} ${name}${bases && ` extends ${bases}`}`;
      return [
        `${head} {`,
        ...constructors.map((line) => `  ${line}`),
        ...membersOf(owner).map((member) => `  ${member.getText().replace(/ \{\n[^]*/, ";")}`),
        "}",
      ].join("\n");
    });
  return `${declarations.join("\n\n")}\n`;
}

function docsOf(name: ts.Node | undefined): { text: string; fallback?: string } {
  const symbol = name && checker.getSymbolAtLocation(name);
  const oneLine = (parts?: ts.SymbolDisplayPart[]): string => ts.displayPartsToString(parts).replace(/\s+/g, " ");
  const fallback = symbol?.getJsDocTags().find((tag) => tag.name === "default");
  return { text: oneLine(symbol?.getDocumentationComment(checker)), fallback: fallback && oneLine(fallback.text) };
}

const link = (name: string): string => `[${name}](#${name.toLowerCase()})`;

function typeCell(member: Member): string {
  // To a reader, a map whose keys complete is a map.
  const written = String(member.type?.getText())
    .replace("ConfigSection", "pulumi.Input<Record<string, any>>")
    .replace(/Completing<\w+/, "Record<string")
    .replace(/^Destination$/, "pulumi.Input<DestinationArgs>, a resource or a URL")
    .replace(/^Step\[\]$/, "list of StepArgs, resources or URLs")
    .replace(/( \| (Addressable|KnativeService))? \| pulumi.CustomResource$/, " or a resource");
  let type = written.replace(" | undefined", "").replace(/k8s\.(types\.input\.)?(\w+\.)+/g, "");
  while (/pulumi\.(In|Out)put</.test(type))
    type = type.replace(/pulumi\.(?:In|Out)put<((?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*)>/, "$1");
  const shown = type.replace(/Record<string, (.*)>/, "map of $1").replace(/Record<string, (.*)>/, "maps of $1");
  const choices = exported.find(({ name }) => name === shown && !owners.has(name));
  const values =
    choices &&
    (checker.getDeclaredTypeOfSymbol(choices) as ts.UnionType).types.map((each) => `\`${checker.typeToString(each)}\``);
  const text = values?.join(", ") ?? shown.replace(/\w+Args/, link).replace(" | ", " or ");
  return /^pulumi\.Input|^any$/.test(written) ? `${text} †` : text;
}

function section(name: string, owner: Owner): string {
  const rows = membersOf(owner).map((member) => {
    const { text, fallback } = docsOf(member.name);
    const shown = fallback && (/^("[^"]*"|\w+)$/.test(fallback) ? `\`${fallback}\`` : fallback);
    return `| \`${member.name.getText()}\` | ${typeCell(member)} | ${text}${shown ? ` Default: ${shown}.` : ""} |`;
  });
  const bases = basesOf(owner).filter((base) => owners.has(base));
  const inherits = bases.length > 0 ? ` Also takes all of ${bases.map(link).join(" and ")}.` : "";
  const outputs = name === "KnativeStack" ? "Outputs" : `Outputs of ${name}`;
  const title = ts.isClassDeclaration(owner) ? outputs : name;
  return [
    `## ${title}`,
    "",
    docsOf(owner.name).text + inherits,
    "",
    "| Name | Type | Meaning |",
    "|-|-|-|",
    ...rows,
  ].join("\n");
}

/** From the top-level args outwards, so that a type stands after its first use. */
function argsAndOutputs(...classes: string[]): string {
  const order = new Set(classes.map((name) => `${name}Args`));
  for (const name of order) {
    const text = String(owners.get(name)?.getText()).replace(/: (Destination|Step)\b/g, ": $1Args");
    for (const [used] of text.matchAll(/\b[A-Z]\w+Args\b/g)) order.add(used);
  }
  return [...order, ...classes].map((name) => section(name, owners.get(name) as Owner)).join("\n\n");
}

function checks(): string {
  const table = (title: string, all: Record<string, Check>): string => {
    const rows = Object.entries(all).map(
      ([id, { level, about, under }]) =>
        `| \`${id}\` | ${level}${under?.["foreign-operator"] ? " ‡" : ""} | ${about} | ${ADVICE[id as CheckId].join(" | ")} |`,
    );
    return [
      `## ${title}`,
      "",
      "| Id | Level | What it finds | What would happen | The fix |",
      "|-|-|-|-|-|",
      ...rows,
    ].join("\n");
  };
  return [
    table("Without a cluster", PLAN_CHECKS),
    table("Against the cluster", CLUSTER_CHECKS),
    table("Of an application", APP_CHECKS),
  ].join("\n\n");
}

async function formatted(path: string, text: string): Promise<string> {
  return format(text, { ...(await resolveConfig(join(ROOT, path))), filepath: path });
}

async function page(path: string, generated: string): Promise<string> {
  const [introduction] = readFileSync(join(ROOT, path), "utf8").split(MARKER);
  return formatted(path, `${introduction}${MARKER}\n\n${generated}\n`);
}

/** A preview reads each object of an application, to learn whose it is and what its addresses are. */
function previewRole(): string {
  const [own] = readFileSync(join(ROOT, ROLE), "utf8").split(ROLE_MARKER);
  // A KnativeResource can be of any kind in Knative's own groups.
  const rules = groupsOf(APP_KINDS.flatMap(objectTypesOf), groupOf).flatMap((types) => [
    `  - apiGroups: [${groupOf(types[0]) || '""'}]`,
    `    resources: [${groupOf(types[0]) in OTHER_KINDS ? '"*"' : [...new Set(types.map(({ plural }) => plural))].join(", ")}]`,
    "    verbs: [get]",
  ]);
  return [own + ROLE_MARKER, ...rules, ""].join("\n");
}

async function main(): Promise<void> {
  const files = {
    "api/report.txt": apiReport(),
    "src/stack/args/completions.ts": await formatted("src/args/completions.ts", completionsSource()),
    "docs/configuration.md": await page("docs/configuration.md", argsAndOutputs("KnativeStack")),
    "docs/applications.md": await page(
      "docs/applications.md",
      argsAndOutputs(...APP_KINDS.map(({ className }) => className), RESOURCE_CLASS),
    ),
    [ROLE]: previewRole(),
    "docs/checks.md": await page("docs/checks.md", checks()),
  };
  for (const [name, content] of Object.entries(files)) {
    const path = join(ROOT, name);
    if (!process.argv.includes("--check")) writeFileSync(path, content);
    else if (!existsSync(path) || readFileSync(path, "utf8") !== content) {
      console.error(`${name} is out of date. Run "npm run reference", and read the difference before you commit it.`);
      process.exitCode = 1;
    }
  }
}

void main();

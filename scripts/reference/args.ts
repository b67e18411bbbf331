// The public types, as a report for review and as tables for readers.
import { join } from "node:path";
import ts from "typescript";

const entry = join(__dirname, "../../src/index.ts");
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
export function apiReport(): string {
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

function docsOf(name: ts.Node | undefined): string {
  const symbol = name && checker.getSymbolAtLocation(name);
  return ts.displayPartsToString(symbol?.getDocumentationComment(checker)).replace(/\s+/g, " ");
}

const link = (name: string): string => `[${name}](#${name.toLowerCase()})`;

function typeCell(member: Member): string {
  // To a reader, a map whose keys complete is a map.
  const written = String(member.type?.getText())
    .replace("ConfigSection", "pulumi.Input<Record<string, any>>")
    .replace(/Completing<\w+/, "Record<string")
    .replace(/^SkipChecks$/, "string[]")
    .replace(/^Destination$/, "pulumi.Input<DestinationArgs>, a resource or a URL")
    .replace(/ \| Addressable \| k8s\..*/, " or a resource")
    .replace(/^Step\[\]$/, "list of StepArgs, resources or URLs")
    .replace(/( \| (Addressable|KnativeService))? \| pulumi.CustomResource$/, " or a resource");
  let type = written.replace(/ \| undefined$/, "").replace(/k8s\.(types\.input\.)?(\w+\.)+/g, "");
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
  const rows = membersOf(owner).map(
    (member) => `| \`${member.name.getText()}\` | ${typeCell(member)} | ${docsOf(member.name)} |`,
  );
  const bases = basesOf(owner).filter((base) => owners.has(base));
  const inherits = bases.length > 0 ? ` Also takes all of ${bases.map(link).join(" and ")}.` : "";
  const outputs = name === "KnativeStack" ? "Outputs" : `Outputs of ${name}`;
  const title = ts.isClassDeclaration(owner) ? outputs : name;
  return [`## ${title}`, "", docsOf(owner.name) + inherits, "", "| Name | Type | Meaning |", "|-|-|-|", ...rows].join(
    "\n",
  );
}

/** From the top-level args outwards, so that a type stands after its first use. */
export function argsAndOutputs(...classes: string[]): string {
  const order = new Set(classes.map((name) => `${name}Args`));
  for (const name of order) {
    const text = String(owners.get(name)?.getText()).replace(/: (Destination|Step)\b/g, ": $1Args");
    for (const [used] of text.matchAll(/\b[A-Z]\w+Args\b/g)) order.add(used);
  }
  return [...order, ...classes].map((name) => section(name, owners.get(name) as Owner)).join("\n\n");
}

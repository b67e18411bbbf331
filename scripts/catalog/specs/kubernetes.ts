// Reads Kubernetes' own types, such as a pod and a Job, from the typings of @pulumi/kubernetes.
import { readFileSync } from "node:fs";
import ts from "typescript";
import type { Definitions, Type } from "./definitions";

/** Defines the types `roots`, such as `batch.v1.Job`, and all that they contain. Each is named without its group and version. */
export function addKubernetesTypes(definitions: Definitions, roots: string[]): void {
  const file = require.resolve("@pulumi/kubernetes/types/output.d.ts");
  const source = ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest);
  const interfaces = new Map(interfacesIn(source, []));

  function define(fullName: string): Type {
    const name = fullName.slice(fullName.lastIndexOf(".") + 1);
    const declaration = interfaces.get(fullName);
    if (!declaration) throw new Error(`@pulumi/kubernetes has no type ${fullName}`);
    if (!definitions.has(name)) {
      const fields: Record<string, Type> = {};
      definitions.set(name, { fields, kubernetes: fullName });
      for (const member of declaration.members.filter(ts.isPropertySignature))
        fields[member.name.getText(source)] = typeOf(member.type);
    }
    return { named: name };
  }

  function typeOf(node: ts.TypeNode | undefined): Type {
    if (!node) return "any";
    if (ts.isArrayTypeNode(node)) return { list: typeOf(node.elementType) };
    if (ts.isTypeLiteralNode(node)) return { map: typeOf(node.members.find(ts.isIndexSignatureDeclaration)?.type) };
    const text = node.getText(source);
    if (ts.isTypeReferenceNode(node)) return define(text.replace(/^outputs\./, ""));
    // Every number in a pod or a Job is whole.
    if (text === "number") return "integer";
    if (text === "number | string") return "int-or-string";
    if (text === "string" || ts.isLiteralTypeNode(node)) return "string";
    return text === "boolean" ? "boolean" : "any";
  }

  roots.forEach(define);
}

function* interfacesIn(node: ts.Node, namespaces: string[]): Iterable<[fullName: string, ts.InterfaceDeclaration]> {
  if (ts.isInterfaceDeclaration(node)) yield [[...namespaces, node.name.text].join("."), node];
  else if (ts.isModuleDeclaration(node) && node.body) yield* interfacesIn(node.body, [...namespaces, node.name.text]);
  else if (ts.isSourceFile(node) || ts.isModuleBlock(node))
    for (const statement of node.statements) yield* interfacesIn(statement, namespaces);
}

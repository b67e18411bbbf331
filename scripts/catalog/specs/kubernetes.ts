// Reads Kubernetes' own types, such as a pod and a Job, from the Go source that a Knative release vendors.
// The webhooks decode a spec into these very types, so they know no field that a later Kubernetes has added.
import { type Definitions, nameIn, type Type } from "./definitions";

/** Gives the text of a file under `vendor/`. */
export type ReadVendored = (path: string) => string;

/** The Go packages, by the names that @pulumi/kubernetes has for them. */
const FILES = {
  "core.v1": "k8s.io/api/core/v1/types.go",
  "batch.v1": "k8s.io/api/batch/v1/types.go",
  "meta.v1": "k8s.io/apimachinery/pkg/apis/meta/v1/types.go",
};

/** Go's own types, and those of Kubernetes that are written as a single value. */
const SCALARS: Record<string, Type> = {
  string: "string",
  bool: "boolean",
  int32: "integer",
  int64: "integer",
  IntOrString: "int-or-string",
  Quantity: "int-or-string",
  Time: "string",
  UID: "string",
  FieldsV1: "any",
};

/** Matches `type Probe struct { … }` and `type Protocol string`. */
const DECLARATION = /^type (\w+) (?:struct \{$([^]*?)^\}|(\S+))/gm;

/** Matches a struct's line ``Ports []ContainerPort `json:"ports,omitempty"` ``. An embedded struct has no name in JSON. */
const FIELD = /^\t(?:\w+ +)?(\S+) +`json:"(\w*)[,"]/gm;

/** Defines the type `root`, such as `Job`, and all types that it contains. */
export function addKubernetesTypes(definitions: Definitions, root: string, read: ReadVendored): void {
  const declarations = new Map(
    Object.entries(FILES).flatMap(([group, path]) =>
      [...read(path).matchAll(DECLARATION)].map(([, name, struct, alias]) => [name, { group, struct, alias }] as const),
    ),
  );

  function typeOf(goType: string): Type {
    const [, entry] = /^\[\](.+)/.exec(goType) ?? [];
    if (entry) return { list: typeOf(entry) };
    const [, value] = /^map\[.+?\](.+)/.exec(goType) ?? [];
    if (value) return { map: typeOf(value) };

    // `*metav1.LabelSelector` gives `LabelSelector`.
    const name = goType.replace(/^\*?(\w+\.)?/, "");
    if (SCALARS[name]) return SCALARS[name];
    const declaration = declarations.get(name);
    if (!declaration) throw new Error(`Kubernetes' source has no type ${goType} in the files that are read`);
    if (declaration.alias) return typeOf(declaration.alias);
    if (!definitions.has(name))
      definitions.set(name, { fields: fieldsOf(declaration.struct), kubernetes: `${declaration.group}.${name}` });
    return { named: name };
  }

  function fieldsOf(struct = ""): Record<string, Type> {
    const fields: Record<string, Type> = {};
    for (const [, goType = "", key] of struct.matchAll(FIELD)) {
      const type = typeOf(goType);
      if (key) fields[key] = type;
      else Object.assign(fields, definitions.named(String(nameIn(type))).fields);
    }
    return fields;
  }

  typeOf(root);
}

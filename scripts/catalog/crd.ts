// Reads the fields that a CustomResourceDefinition accepts.
import type { FieldType } from "../../src/core/conform";

interface Schema {
  type?: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  required?: string[];
  "x-kubernetes-int-or-string"?: boolean;
}

export interface Crd {
  metadata: { name: string };
  spec: { versions: { name: string; schema: { openAPIV3Schema: Schema } }[] };
}

/** The fields of `spec` in one version of a CRD, such as `v1`. */
export function specOf(crd: Crd, version: string): FieldType {
  const spec = crd.spec.versions.find(({ name }) => name === version)?.schema.openAPIV3Schema.properties?.spec;
  if (!spec) throw new Error(`${crd.metadata.name} has no spec in the version ${version}`);
  return fieldType(spec);
}

function fieldType(schema: Schema): FieldType {
  if (schema["x-kubernetes-int-or-string"]) return "int-or-string";
  if (schema.items) return { list: fieldType(schema.items) };
  if (schema.additionalProperties) return { map: fieldType(schema.additionalProperties) };
  if (schema.properties) {
    const names = Object.keys(schema.properties).sort();
    const fields = Object.fromEntries(names.map((name) => [name, fieldType(schema.properties?.[name] ?? {})]));
    return { fields, required: schema.required };
  }
  return schema.type === "string" || schema.type === "integer" || schema.type === "boolean" ? schema.type : "any";
}

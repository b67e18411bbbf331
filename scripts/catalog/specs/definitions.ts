// The form in which the generator holds the specs: each object has a name, by which other objects refer to it.
import type { Scalar } from "../../../src/core/conform";

export type Type =
  | Scalar
  | { list: Type }
  | { map: Type }
  | { named: string }
  /** Has its type in TypeScript, while the field table takes any value for it. */
  | { unchecked: Type };

export interface Definition {
  fields: Record<string, Type>;
  required?: string[];
  /** The Kubernetes type that this is, or is a part of, such as `core.v1.Probe`. */
  kubernetes?: string;
}

export class Definitions extends Map<string, Definition> {
  /** Throws where upstream has dropped or renamed a type that the generator mentions. */
  named(name: string): Definition {
    const definition = this.get(name);
    if (!definition) throw new Error(`Neither the CRDs nor Kubernetes' types define ${name}`);
    return definition;
  }
}

/** The type of the entries, for a list or a map, and otherwise the type itself. */
export function innermost(type: Type): Type {
  if (typeof type === "string" || "named" in type || "unchecked" in type) return type;
  return innermost("list" in type ? type.list : type.map);
}

/** `Container`, for a container and for a list of containers. */
export function nameIn(type: Type | undefined): string | undefined {
  const inner = type && innermost(type);
  return typeof inner === "object" && "named" in inner ? inner.named : undefined;
}

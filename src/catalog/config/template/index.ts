// The kind of a value that is a Go template.
import type { Data } from "../../../core/data";
import { kind } from "../kinds";
import { Flaw, type Kind, refused } from "../section";
import { parseTemplate, TemplateError } from "./parse";
import { OPAQUE, runTemplate, TextMap } from "./run";

export const NO_ENTRIES = new TextMap(undefined);
export const EVERY_ENTRY = new TextMap("x");

const OTHER_METADATA =
  "GenerateName SelfLink UID ResourceVersion Generation CreationTimestamp DeletionTimestamp DeletionGracePeriodSeconds OwnerReferences Finalizers ManagedFields";

/** What a template sees of a Kubernetes object's metadata. */
export function metadata(name: string, namespace: string, entries: TextMap): Data {
  const others = OTHER_METADATA.split(" ").map((field) => [field, OPAQUE]);
  return { Name: name, Namespace: namespace, Labels: entries, Annotations: entries, ...Object.fromEntries(others) };
}

/** Gives the output for some data, a refusal where Go would fail, or undefined where that cannot be told. */
export type Render = (data: Data) => string | Flaw | undefined;

/** `find` may render the template, to look at what it gives. */
export function template(takes: string, find?: (render: Render) => Flaw | false | undefined): Kind<string> {
  return kind(takes, (text) => {
    const nodes = orRefusal(() => parseTemplate(text));
    return nodes instanceof Flaw ? nodes : find?.((data) => orRefusal(() => runTemplate(nodes, data))) || text;
  });
}

/** Undefined for a text that is no template. */
export function parsedTemplate(text: string): unknown {
  const nodes = orRefusal(() => parseTemplate(text));
  return nodes instanceof Flaw ? undefined : nodes;
}

function orRefusal<Result>(work: () => Result): Result | Flaw {
  try {
    return work();
  } catch (error) {
    if (error instanceof RangeError) return refused("it is nested too deeply");
    if (error instanceof TemplateError) return refused(error.message);
    throw error;
  }
}

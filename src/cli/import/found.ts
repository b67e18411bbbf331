// An object of the input, and the way back from a setting to its line.
import type { Data } from "../../core/data";
import { entryName } from "../../core/merge";
import { type Labels, LAST_APPLIED } from "../../core/objects";
import { UserError } from "../../core/problems";
import { pathTo } from "../../core/text";
import { isMapping, writtenKeys } from "../../core/yaml";
import { sectionName } from "../../stack/model/spec";

/** What other tools and Kubernetes write on an object for their own use. */
const BOOKKEEPING = [
  /^(pulumi\.com|knative-stack|meta\.helm\.sh|helm\.sh|[\w.]+\.fluxcd\.io|kapp\.k14s\.io|config\.k8s\.io)\//,
  /^(internal\.)?config\.kubernetes\.io\//,
  /^argocd\.argoproj\.io\/(tracking-id|instance)$/,
  /^(app\.kubernetes\.io\/managed-by|kubernetes\.io\/metadata\.name|manifestival)$/,
  /^(openshift\.io\/sa\.scc\.|security\.openshift\.io\/Minimally|olm\.operatorgroup\.uid\/)/,
];

export class Found {
  private lines: Map<string, number> | undefined;

  constructor(
    readonly data: Data,
    /** The file, or the object's name on a cluster. */
    readonly source: string,
  ) {}

  /** Whether it was read from text, and not from a cluster. */
  get written(): boolean {
    return writtenKeys(this.data).length > 0;
  }

  get(...keys: string[]): unknown {
    return keys.reduce<unknown>((value, key) => (isMapping(value) ? value[key] : undefined), this.data) ?? undefined;
  }

  /** A scalar, as it was written. */
  text(...keys: string[]): string | undefined {
    const value = this.get(...keys);
    if (isMapping(value) || Array.isArray(value)) this.refuse(pathTo("", ...keys), "this is not text", "Use text.");
    return value === undefined ? undefined : String(value);
  }

  /** A mapping of scalars, as they were written. */
  texts(...keys: string[]): Labels {
    const value = this.get(...keys) ?? {};
    if (!isMapping(value)) this.refuse(pathTo("", ...keys), "this is not a mapping", "Use key: value pairs.");
    return Object.fromEntries(Object.keys(value).map((key) => [key, this.text(...keys, key) ?? ""]));
  }

  /** The labels or annotations that are settings. */
  metadata(field: "labels" | "annotations"): Labels {
    const entries = Object.entries(this.texts("metadata", field));
    return Object.fromEntries(
      entries.filter(([key]) => key !== LAST_APPLIED && !BOOKKEEPING.some((pattern) => pattern.test(key))),
    );
  }

  /**
   * `file:line` of a path, or of its nearest parent that has a line. A path may name a list's entry by its index or by
   * its name.
   */
  where(path = "kind"): string {
    this.lines ??= indexLines(this.data, [""], new Map());
    let known = path;
    while (known && !this.lines.has(known)) known = known.slice(0, Math.max(0, known.search(/[.[][^.[]*$/)));
    const line = this.lines.get(known || "kind");
    return line ? `${this.source}:${line}` : this.source;
  }

  place(path: string): string {
    return `${this.where(path)}: ${path}`;
  }

  remark(path: string, text: string): string {
    return `${this.place(path)}: ${text}`;
  }

  refuse(path: string, cause: string, fix: string): never {
    throw new UserError({ path: this.place(path), cause, fix });
  }
}

/** Records each key's line under several paths: the path as it was written, and the path as the checks name it. */
function indexLines(value: unknown, paths: string[], lines: Map<string, number>): Map<string, number> {
  const under = (...keys: (string | number | undefined)[]): string[] => [
    ...new Set(
      keys.flatMap((key) => (key === undefined ? [] : [paths[0], paths.at(-1)].map((p) => pathTo(p ?? "", key)))),
    ),
  ];
  const mark = (at: string[], line?: number): void => at.forEach((path) => line && lines.set(path, line));
  if (Array.isArray(value)) {
    value.forEach((entry, index) => {
      const at = under(index, entryName(entry));
      if (isMapping(entry)) mark(at, writtenKeys(entry)[0]?.line);
      indexLines(entry, at, lines);
    });
  } else if (isMapping(value)) {
    const keyLines = new Map(writtenKeys(value).map(({ key, line }) => [key, line]));
    for (const [key, inner] of Object.entries(value)) {
      const at = under(key, key === "deployments" ? "workloads" : sectionName(key));
      mark(at, keyLines.get(key));
      indexLines(inner, at, lines);
    }
  }
  return lines;
}

// Reads and checks the entries of `additionalManifests`.
import { z } from "zod";
import { extractBundle, WORKLOAD_KINDS } from "../../catalog/extract";
import { minorOf } from "../../catalog/releases";
import type { Part } from "../../catalog/types";
import { type Manifest, VERSION_LABEL } from "../../core/objects";
import { type Problem, problem } from "../../core/problems";
import { pathTo, quote } from "../../core/text";
import { parseDocuments, unwrapLists, YamlError } from "../../core/yaml";
import { contentId, type FileContent, isUrl, type LocalManifest, manifestText } from "../model/manifests";

const MEND = "Mend the file. It must hold Kubernetes objects, with no template syntax.";

const object = (fields: z.ZodRawShape): z.ZodType => z.looseObject(fields).partial().nullish();
const list = (fields: z.ZodRawShape): z.ZodType => z.array(z.looseObject(fields).partial()).nullish();
const terms = z.array(z.looseObject({ podAffinityTerm: z.looseObject({}) })).nullish();
const affinity = object({ podAntiAffinity: object({ preferredDuringSchedulingIgnoredDuringExecution: terms }) });
const pod = object({ spec: object({ containers: list({ env: list({}) }), affinity }) });

/** The lists that `extractBundle` reads. The API server checks the rest when the Operator applies it. */
const WORKLOAD = object({ spec: object({ template: pod }) });
const OTHER = object({ aggregationRule: object({ clusterRoleSelectors: list({}) }) });

export interface ManifestContext {
  part: Part;
  version: string | undefined;
  ownOperator: boolean;
  readFile: (path: string) => FileContent;
}

/** Gives the local files, and adds what it finds to `problems`. */
export function planManifests(entries: string[], context: ManifestContext, problems: Problem[]): LocalManifest[] {
  return entries.flatMap((entry, index) => {
    const path = `${context.part}.additionalManifests[${index}]`;
    const refuse = (cause: string, fix: string): [] => {
      problems.push(problem("additional-manifest", { path, cause, fix }));
      return [];
    };
    if (isUrl(entry))
      return entry.includes(",") ? refuse("the Operator splits a URL at a comma", "Write it as %2C.") : [];
    if (/^\w+:\/\//.test(entry))
      return refuse("the Operator downloads only http and https", "Use such a URL, or a local file.");
    if (!context.ownOperator)
      return refuse("a local file cannot reach an Operator that someone else runs", "Serve the file, and use its URL.");
    const file = context.readFile(entry);
    if ("error" in file)
      return refuse(`${quote(entry)} ${file.error}`, "Name a YAML file, by a path from the project's folder.");
    try {
      const { objects, text } = readObjects(file.text);
      problems.push(...objects.flatMap((each) => checkObject(each, path, context.version)));
      const versioned = objects.some(({ metadata }) => metadata.labels?.[VERSION_LABEL]);
      const holdsSecret = objects.some(({ kind }) => kind === "Secret");
      return [{ entry, id: contentId(text), text, bundle: extractBundle(objects), versioned, holdsSecret }];
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      const { what, line, reason, fix } = error.fault;
      return refuse(`${quote(entry)} ${what}${line ? ` at line ${line}` : ""}${reason ? `: ${reason}` : ""}`, fix);
    }
  });
}

/** The Operator cannot apply a List, so a file that has one is mounted as its items. Any other is mounted as it is. */
function readObjects(text: string): { objects: Manifest[]; text: string } {
  const refuse = (reason: string, line?: number): YamlError =>
    new YamlError({ what: "is no manifest", line, reason, fix: MEND });
  const documents = parseDocuments(text);
  const objects = unwrapLists(documents) as Manifest[];
  if (objects.length === 0) throw refuse("it is empty");
  for (const [index, each] of objects.entries()) {
    if (!each.kind || !each.apiVersion || typeof (each.metadata?.name ?? each.metadata?.generateName) !== "string")
      throw refuse(`object ${index + 1} lacks apiVersion, kind or metadata.name`);
    const [issue] = (WORKLOAD_KINDS.includes(each.kind) ? WORKLOAD : OTHER).safeParse(each).error?.issues ?? [];
    if (issue?.code !== "invalid_type") continue;
    const expected = issue.expected === "array" ? "a list" : "an object";
    throw refuse(`${pathTo("", ...issue.path)} of ${each.kind} ${quote(each.metadata.name)} must be ${expected}`);
  }
  const isPlain = objects.every((each) => documents.includes(each));
  return { objects, text: isPlain ? text : manifestText(objects) };
}

function checkObject({ kind, metadata: { name = "", labels } }: Manifest, path: string, version?: string): Problem[] {
  if (kind === "ConfigMap" && name.length < "config-".length) {
    const cause = `the ConfigMap ${quote(name)} has a name of under 7 characters, which crashes the Operator`;
    return [problem("operator-crash", { path, cause, fix: "Give it a longer name.", subject: name })];
  }
  const label = labels?.[VERSION_LABEL];
  if (!label || !version || minorOf(String(label).replace(/^v/, "")) === minorOf(version)) return [];
  const cause = `${kind} ${quote(name)} is labelled as version ${quote(label)}, which the Operator refuses under ${minorOf(version)}`;
  const fix = `Use the file for this minor, or remove its ${VERSION_LABEL} label.`;
  return [problem("additional-manifest", { path, cause, fix })];
}

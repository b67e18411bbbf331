// Moves an object, and the references in it, from an earlier API version to the version that Knative serves today.
import { APP_KINDS, KINDS_WITHOUT_CLASS } from "../../../apps/kinds";
import { VISIBILITY_LABEL } from "../../../apps/serving/render";
import type { StoredApp } from "../../../apps/shared/kind";
import { FIELDS } from "../../../catalog/spec-fields";
import { conformer, type ObjectFields } from "../../../core/conform";
import { type Data, isData, mapValues } from "../../../core/data";
import { groupOf, type ObjectRef } from "../../../core/objects";
import type { Problem } from "../../../core/problems";
import { listed, pathTo } from "../../../core/text";
import type { Found } from "../found";
import { describe } from "../install";

type KindName = Pick<ObjectRef, "apiVersion" | "kind">;

const CURRENT: KindName[] = [...APP_KINDS, ...KINDS_WITHOUT_CLASS];

/** By an API group, the group that its kinds had at first. */
const FORMER_GROUPS: Record<string, string> = {
  "sources.knative.dev": "sources.eventing.knative.dev",
  "messaging.knative.dev": "eventing.knative.dev",
  "flows.knative.dev": "messaging.knative.dev",
};

/** By a kind that Knative has removed, what takes its place. */
const REMOVED_KINDS = new Map([
  ["CronJobSource", "Use a KnativePingSource."],
  ...["Build", "BuildTemplate", "ClusterBuildTemplate"].map(
    (kind) => [kind, "Build the image before the Service, as with Tekton."] as const,
  ),
]);

/** What to do about the fields that only earlier versions have. */
const FORMER_FIELDS: [path: RegExp, fix: string][] = [
  [
    /^spec\.(runLatest|release|pinned)$/,
    "Move its configuration.revisionTemplate to spec.template, and make container the list containers.",
  ],
  [/\.container$/, "Make container the list containers."],
  [/^spec\.jsonData$/, 'Use data, with contentType: "application/json".'],
  [/\.sourceAndType$/, "Rename sourceAndType to attributes."],
  [/\.(sink|subscriber|reply|steps\[\d+\])\.(apiVersion|kind|name)$/, "Put apiVersion, kind and name under ref."],
  [/^spec\.(image|args|env)$/, "Move the container's fields to spec.template.spec.containers."],
];

/** The label that made a Service private in the first releases. */
const FORMER_VISIBILITY_LABEL = "serving.knative.dev/visibility";

const NO_SUCH_FIELD = "no such field";
const conform = conformer({ ifUnknown: () => ({ cause: NO_SUCH_FIELD }) });

/** The API version in which a program names this kind. For a kind that we do not know, that is the given version. */
export function currentVersion({ apiVersion, kind }: KindName): string {
  const group = groupOf({ apiVersion });
  const current = CURRENT.find(
    (each) => each.kind === kind && [groupOf(each), FORMER_GROUPS[groupOf(each)]].includes(group),
  );
  return current && /\/v1(alpha|beta)\d$/.test(apiVersion) ? current.apiVersion : apiVersion;
}

/** `apiVersion` is the version in which the program writes the object. */
export function inVersion(apiVersion: string, stored: StoredApp, found: Found, notes: string[]): StoredApp {
  const replacement = REMOVED_KINDS.get(String(found.data.kind));
  if (replacement) notes.push(found.remark("kind", `Knative no longer has this kind. ${replacement}`));
  if (apiVersion !== found.data.apiVersion) notes.push(found.remark("apiVersion", moveOf(apiVersion, stored, found)));
  // An object on a cluster is adopted as it runs, and some of its references cannot change.
  if (!found.written) return stored;

  const spec = withCurrentReferences(stored.spec, "spec", found, notes) as Data;
  const { [FORMER_VISIBILITY_LABEL]: visibility, ...labels } = stored.labels;
  if (!visibility || !apiVersion.startsWith("serving.")) return { ...stored, spec };
  const path = pathTo("metadata.labels", FORMER_VISIBILITY_LABEL);
  notes.push(found.remark(path, `Serving no longer reads this label, so it is written as ${VISIBILITY_LABEL}.`));
  return { ...stored, spec, labels: { [VISIBILITY_LABEL]: visibility, ...labels } };
}

/** Says that the object has moved, and which of its fields the new version lacks. */
function moveOf(apiVersion: string, { spec }: StoredApp, found: Found): string {
  const moved = `${describe(found)} is written as ${apiVersion}, in place of ${String(found.data.apiVersion)}`;
  const kind = found.data.kind === "Configuration" || found.data.kind === "Route" ? "Service" : found.data.kind;
  const fields = (FIELDS as Record<string, ObjectFields | undefined>)[`${String(kind)}Spec`];
  if (!fields) return `${moved}.`;
  const problems: Problem[] = [];
  conform(spec, fields, "spec", problems);
  const lacking = problems.filter(({ cause }) => cause === NO_SUCH_FIELD).map(({ path }) => String(path));
  if (lacking.length === 0) return `${moved}. Both versions have its fields.`;
  const fixes = FORMER_FIELDS.filter(([pattern]) => lacking.some((path) => pattern.test(path))).map(([, fix]) => fix);
  const cause = `The two versions differ: the new version has no ${listed(lacking)}, so the preview will refuse the program`;
  return [`${moved}.`, `${cause}.`, ...fixes, "Mend the manifest, and import it again."].join(" ");
}

function withCurrentReferences(value: unknown, path: string, found: Found, notes: string[]): unknown {
  if (Array.isArray(value))
    return value.map((entry, index) => withCurrentReferences(entry, pathTo(path, index), found, notes));
  if (!isData(value)) return value;
  const copy = mapValues(value, (inner, key) => withCurrentReferences(inner, pathTo(path, key), found, notes));
  const { apiVersion, kind } = value;
  if (typeof apiVersion !== "string" || typeof kind !== "string") return copy;
  const current = currentVersion({ apiVersion, kind });
  if (current === apiVersion) return copy;
  notes.push(found.remark(pathTo(path, "apiVersion"), `this is written as ${current}, in place of ${apiVersion}.`));
  return { ...copy, apiVersion: current };
}

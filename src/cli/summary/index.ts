// `knative-stack summary`: the JSON of a preview in, a pull-request comment out.
//
// In a preview any value, an object or a list too, may be replaced by a text: "[secret]", or the engine's marker for an
// unknown value. Kubernetes' types would be wrong there, so this folder reads objects as `Data`, through the `at()` of
// preview.ts.
import { type Data, sameData } from "../../core/data";
import { inMiB } from "../../core/limits";
import { PARTS } from "../../catalog/types";
import { counted } from "../../core/text";
import { TITLES } from "../../stack/model/spec";
import { EXIT_CODES } from "../exit-codes";
import { readBytes, sourceName, textOf } from "../input";
import { applicationLines, destructiveApplicationLines } from "./applications";
import { groupChanges } from "./children";
import { destructiveLines } from "./destructive";
import {
  errorEntries,
  isOverwrite,
  isRefusal,
  isUnchecked,
  overwriteEntries,
  releaseEntries,
  warningEntries,
} from "./diagnostics";
import { flowEntries } from "./flow";
import { code, fit, item, type Section } from "./markdown";
import { operatorLines } from "./operator-lines";
import { isRollback, partLines } from "./part-lines";
import { ACTIONS, at, type Change, holds, parsePreview, type Preview, SECRET } from "./preview";
import { withSharedSettings } from "./shared-settings";

const MAX_MIB = inMiB("preview");

const UNCHECKED =
  "**This preview was not checked against the cluster**, so the update may refuse it, or change more than is shown.";

const OVERWRITING = "**This update overwrites edits that were made on the cluster.**";

export async function runSummary(file: string, options: { failOnDestructive?: boolean }): Promise<number> {
  const name = sourceName(file);
  const preview = parsePreview(textOf(await readBytes(file, MAX_MIB), name), name);
  const { markdown, destructive } = summarize(preview);
  process.stdout.write(markdown);
  return destructive && options.failOnDestructive ? EXIT_CODES.destructive.code : 0;
}

export function summarize(preview: Preview): { markdown: string; destructive: boolean } {
  const { stacks, applications, others } = groupChanges(preview.changes);
  const of = (name: string): string => (stacks.length > 1 ? ` (${code(name)})` : "");
  const destructive = [
    ...stacks.flatMap((stack) => destructiveLines(stack).map((text) => item("destructive", text + of(stack.name)))),
    ...destructiveApplicationLines(applications),
  ];
  const parts = stacks
    .flatMap((stack) =>
      withSharedSettings([
        ...PARTS.map((part) => ({ heading: TITLES[part], entries: partLines(stack, part) })),
        { heading: "Operator", entries: operatorLines(stack) },
      ]).map(({ heading, entries }): Section => ({ heading: heading + of(stack.name), entries })),
    )
    .filter(({ entries }) => entries.length > 0)
    .sort((a, b) => Number(b.entries.some(isRollback)) - Number(a.entries.some(isRollback)));
  const refused = preview.diagnostics.some(isRefusal);
  const markdown = fit(opening(preview, refused, destructive.length > 0, parts.length + applications.length > 0), [
    { heading: "Destructive", entries: destructive },
    { heading: refused ? "Refused" : "Errors", entries: errorEntries(preview.diagnostics) },
    { heading: "Hand edits that are overwritten", entries: overwriteEntries(preview.diagnostics) },
    ...parts,
    { heading: "Applications", entries: applicationLines(applications) },
    { heading: "Releases", entries: releaseEntries(preview.diagnostics) },
    { heading: "Flow of events", entries: flowEntries(applications, preview.unchanged) },
    { heading: "Warnings", entries: warningEntries(preview.diagnostics) },
    { heading: "Outside Knative", entries: others.length > 0 ? [item("change", tally(others))] : [] },
  ]);
  return { markdown, destructive: destructive.length > 0 };
}

function opening({ failed, diagnostics }: Preview, refused: boolean, destructive: boolean, changes: boolean): string {
  if (failed) {
    return `## Knative preview: ${refused ? "refused" : "failed"}\n\nThe preview did not finish, so there may be changes that are not shown.`;
  }
  const heading = `## Knative preview: ${destructive ? "destructive changes" : changes ? "changes" : "no changes"}`;
  // These stand above the warnings, which a long comment cuts.
  const notes = [diagnostics.some(isUnchecked) && UNCHECKED, diagnostics.some(isOverwrite) && OVERWRITING];
  return [heading, ...notes].filter(Boolean).join("\n\n");
}

/** The provider gives a Secret new data by replacing it. That is a rotation, and nothing is lost by it. */
function isRotation({ type, action, before, after }: Change): boolean {
  const identity = (inputs: Data): unknown[] => ["name", "namespace"].map((field) => at(inputs, "metadata", field));
  const hasNewData = ["data", "stringData"].some(
    (field) => !sameData(before[field], after[field]) || holds(after[field], SECRET),
  );
  const isReplacedSecret = type === "kubernetes:core/v1:Secret" && action === "replace";
  return isReplacedSecret && hasNewData && sameData(identity(before), identity(after));
}

function tally(changes: Change[]): string {
  const rotations = changes.filter(isRotation).length;
  const counts = ACTIONS.flatMap((action) => {
    const count = changes.filter((change) => change.action === action && !isRotation(change)).length;
    return count > 0 ? [`${count} to ${action}`] : [];
  });
  if (rotations > 0) counts.push(`${counted(rotations, "Secret")} with new data`);
  return `${counted(changes.length, "resource")}: ${counts.join(", ")}. See the full preview.`;
}

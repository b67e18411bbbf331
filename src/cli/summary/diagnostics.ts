// Refusals, other errors and warnings, in the words that they came in.
import { OVERWRITTEN } from "../../apps/pipeline/hand-edits";
import { ANNOUNCEMENT } from "../../apps/shared/release";
import { groupsOf } from "../../core/data";
import { parseUrn } from "../../core/ownership";
import { REFUSAL } from "../../core/problems";
import { listed } from "../../core/text";
import { COMPONENT_TYPES } from "./children";
import { codeBlock, type Entry } from "./markdown";
import type { Diagnostic } from "./preview";

const MOST_SOURCES = 2;

export function isRefusal({ severity, message }: Diagnostic): boolean {
  return severity === "error" && REFUSAL.test(message);
}

/** Whether a component warns that it could not read the cluster. */
export function isUnchecked({ severity, message }: Diagnostic): boolean {
  return severity === "warning" && message.includes("[cluster-unreadable]");
}

/** Whether an application warns that this update overwrites what someone has edited on the cluster. */
export function isOverwrite({ severity, message }: Diagnostic): boolean {
  return severity === "warning" && message.includes(`${OVERWRITTEN}. [hand-edit]`);
}

/** These are cut last from a long comment, as nothing else in a pull request shows them. */
export function overwriteEntries(diagnostics: Diagnostic[]): Entry[] {
  return entries(diagnostics.filter(isOverwrite), "error");
}

/** What each release will do: its checks, its steps and how long they take. */
export function releaseEntries(diagnostics: Diagnostic[]): Entry[] {
  return entries(
    diagnostics.filter(({ severity, message }) => severity === "info" && message.startsWith(ANNOUNCEMENT)),
    "change",
  );
}

/** Any resource's error ends the preview, so all are shown. */
export function errorEntries(diagnostics: Diagnostic[]): Entry[] {
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const explained = errors.filter((error) => bodyOf(error) !== "preview failed");
  return entries(explained.length > 0 ? explained : errors, "error");
}

export function warningEntries(diagnostics: Diagnostic[]): Entry[] {
  const ours = diagnostics.filter(
    ({ severity, urn = "" }) =>
      severity === "warning" && COMPONENT_TYPES.some((type) => parseUrn(urn).types.includes(type)),
  );
  // A component's own warnings say what to do, and so come before those that the engine gives for its children.
  const isOwn = ({ urn = "" }: Diagnostic): number => Number(COMPONENT_TYPES.includes(parseUrn(urn).type));
  return entries(
    ours.filter((each) => !isOverwrite(each)).toSorted((a, b) => isOwn(b) - isOwn(a)),
    "warning",
  );
}

/** One block for each problem, however many resources have it, so that a long list is cut between two. */
function entries(diagnostics: Diagnostic[], rank: Entry["rank"]): Entry[] {
  const problems = diagnostics.flatMap((diagnostic) =>
    problemsIn(bodyOf(diagnostic)).map((text) => ({ text, urn: diagnostic.urn })),
  );
  return groupsOf(problems, ({ text }) => text).map((group) => {
    const urns = new Set(group.flatMap(({ urn }) => urn || []));
    const sources = listed(
      [...urns].map((urn) => parseUrn(urn).name),
      MOST_SOURCES,
    );
    const [{ text }] = group;
    const needsSources = sources && !text.startsWith(`${ANNOUNCEMENT}${sources}:`);
    return { text: codeBlock(needsSources ? `${sources}: ${text}` : text), rank };
  });
}

/** Without the engine's prefix, and without a stack trace. */
function bodyOf({ message }: Diagnostic): string {
  return message
    .replace(/^(error|warning): /, "")
    .replace(/\n {4}at .*/g, "")
    .trimEnd();
}

function problemsIn(body: string): string[] {
  const start = REFUSAL.exec(body);
  if (!start) return [body];
  return body
    .slice(start.index + start[0].length)
    .replace(/^ {2}/gm, "")
    .split(/\n(?=\S)/);
}

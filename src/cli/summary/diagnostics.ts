// Refusals, other errors and warnings, in the words that they came in.
import { parseUrn } from "../../model/objects";
import { REFUSAL } from "../../model/problems";
import { STACK_TYPE } from "./children";
import { codeBlock, type Entry } from "./markdown";
import type { Diagnostic } from "./preview";

export function isRefusal({ severity, message }: Diagnostic): boolean {
  return severity === "error" && REFUSAL.test(message);
}

/** Any resource's error ends the preview, so all are shown. */
export function errorEntries(diagnostics: Diagnostic[]): Entry[] {
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const explained = errors.filter((error) => bodyOf(error) !== "preview failed");
  return entries(explained.length > 0 ? explained : errors, "error");
}

export function warningEntries(diagnostics: Diagnostic[]): Entry[] {
  const ours = diagnostics.filter(
    ({ severity, urn = "" }) => severity === "warning" && parseUrn(urn).types.includes(STACK_TYPE),
  );
  return entries(ours, "warning");
}

/** One block for each problem, so that a long list is cut between two. */
function entries(diagnostics: Diagnostic[], rank: Entry["rank"]): Entry[] {
  const texts = diagnostics.flatMap((diagnostic) => {
    const source = diagnostic.urn ? `${parseUrn(diagnostic.urn).name}: ` : "";
    return problemsIn(bodyOf(diagnostic)).map((problem) => source + problem);
  });
  return [...new Set(texts)].map((text) => ({ text: codeBlock(text), rank }));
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

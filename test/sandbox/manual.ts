// Follows a page of the manual as a reader does: saves its files, runs its commands, and compares what they print.
//
// | Block     | What is done with it                                                             |
// | --------- | -------------------------------------------------------------------------------- |
// | `ts`      | It is saved as the file that its first line names, such as `// index.ts`         |
// | `diff`    | It edits the file that its first line names, which has its old lines just once   |
// | `sh`      | It runs in bash, and must succeed                                                |
// | `text`    | It is what the `sh` block before it has printed. See `isShownBy` for what varies |
// | `mermaid` | Nothing                                                                          |
//
// A comment such as `<!-- CI: fails -->` just before an `sh` block changes how it runs. `MARKS` has them all.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Child, type Result, start } from "./processes";
import { CHECKOUT, type Project } from "./project";

export const TUTORIALS = ["docs/tutorials/first-release.md", "docs/tutorials/first-event-flow.md"];

const MARKS = [
  // It must end with an exit code other than 0.
  "fails",
  // It is tried again until it prints what the page shows, as a reader would who is told to wait.
  "repeats",
  // It runs beside the next blocks, until its section ends.
  "second terminal",
  // It cannot run in a sandbox. The test of the page names each such block.
  "not run",
] as const;

const REPEAT_SECONDS = 90;

export interface Block {
  language: string;
  code: string;
  mark?: (typeof MARKS)[number];
  /** The `text` block that follows. */
  shown?: string;
}

export interface Section {
  heading: string;
  blocks: Block[];
}

const HEADING_OR_BLOCK =
  /^#+ (?<heading>.*)|^(?:<!-- CI: (?<mark>.*) -->\n+)?```(?<language>\w*)\n(?<code>[^]*?)^```/gm;

/** The sections of a page that have something to do. */
export function sectionsOf(page: string): Section[] {
  const sections: Section[] = [];
  for (const match of readFileSync(join(CHECKOUT, page), "utf8").matchAll(HEADING_OR_BLOCK)) {
    const { heading, language, code } = match.groups!;
    const mark = match.groups!.mark as Block["mark"];
    if (heading) {
      sections.push({ heading, blocks: [] });
      continue;
    }
    const { blocks } = sections.at(-1)!;
    const last = blocks.at(-1);
    if (mark && !MARKS.includes(mark)) throw new Error(`${page} has the unknown mark "${mark}".`);
    if (["ts", "diff", "sh"].includes(language)) blocks.push({ language, code, mark });
    else if (language === "text" && last && isAwaited(last) && !last.shown) last.shown = code;
    else if (language !== "mermaid") throw new Error(`Nothing would check this block of ${page}:\n${code}`);
  }
  return sections.filter(({ blocks }) => blocks.length > 0);
}

function isAwaited({ language, mark }: Block): boolean {
  return language === "sh" && mark !== "not run" && mark !== "second terminal";
}

/** The blocks of a page, or only those under one heading. */
export function blocksOf(page: string, heading?: string): Block[] {
  const sections = sectionsOf(page).filter((section) => heading === undefined || section.heading === heading);
  if (sections.length === 0) throw new Error(`${page} has no block under "${heading}".`);
  return sections.flatMap(({ blocks }) => blocks);
}

/** Carries out a `ts` or a `diff` block in a folder. */
export function edit({ language, code }: Block, folder: string): void {
  const [, name, body] = /^ ?\/\/ ([\w-]+\.ts)\n([^]*)/.exec(code) ?? [];
  if (!name) throw new Error(`This block does not begin with the name of its file:\n${code}`);
  const file = join(folder, name);
  writeFileSync(file, language === "ts" ? code : patched(readFileSync(file, "utf8"), body));
}

function patched(text: string, diff: string): string {
  const linesWithout = (sign: string) =>
    diff
      .split(/(?<=\n)/)
      .filter((line) => !line.startsWith(sign))
      .map((line) => line.replace(/^[-+ ]/, ""))
      .join("");
  const around = text.split(linesWithout("+"));
  if (around.length !== 2) throw new Error(`This edit fits ${around.length - 1} places:\n${diff}\nin:\n${text}`);
  return around.join(linesWithout("-"));
}

/** What differs from one run to the next. */
const VARYING = [
  /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/g, // An event's id
  /\b\d{4}-\d\d-\d\dT[\d:.]+Z/g, // A time
  /\b(\d+m)?\d+[sm]\b/g, // An age or a duration
  /\b\d+(?= requests\b)/g,
];

/**
 * Whether a page may show this for that output. `…` stands for any text in its line, and on a line of its own for any
 * number of lines. Blank lines and the width of spaces do not count.
 */
export function isShownBy(shown: string, output: string): boolean {
  const linesOf = (text: string) =>
    VARYING.reduce((rest, pattern) => rest.replace(pattern, "#"), text)
      .split("\n")
      .map((line) => line.trim().replace(/\s+/g, " "))
      .filter(Boolean);
  const patternOf = (line: string) =>
    line === "…" ? "(?:.*\n)*" : `${line.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replaceAll("…", ".*")}\n`;
  const printed = linesOf(output).map((line) => `${line}\n`);
  return new RegExp(`^${linesOf(shown).map(patternOf).join("")}$`).test(printed.join(""));
}

function paste({ code }: Block, { folder, env }: Project): Child {
  // The reader answers Pulumi's question with yes.
  const options = { cwd: folder, env: { ...env, PULUMI_SKIP_CONFIRMATIONS: "true" } };
  return start("bash", ["-e", "-o", "pipefail", "-c", code], options);
}

function complaintAbout({ mark, shown }: Block, { code, output }: Result): string | undefined {
  if ((code !== 0) !== (mark === "fails")) return `ended with the exit code ${code}`;
  if (shown && !isShownBy(shown, output)) return `did not print what the page shows:\n${shown}`;
  return undefined;
}

async function runAndCompare(block: Block, project: Project) {
  const deadline = Date.now() + (block.mark === "repeats" ? 1000 * REPEAT_SECONDS : 0);
  for (;;) {
    const result = await paste(block, project).ended;
    const complaint = complaintAbout(block, result);
    if (!complaint) return;
    if (Date.now() >= deadline) throw new Error(`${block.code}${complaint}\nIt printed:\n${result.output}`);
    await sleep(1000);
  }
}

/** Does what the blocks of one section say, in the folder of a project. */
export async function follow(blocks: Block[], project: Project): Promise<void> {
  const terminals: Child[] = [];
  try {
    for (const block of blocks) {
      if (block.language !== "sh") edit(block, project.folder);
      else if (block.mark === "second terminal") terminals.push(paste(block, project));
      else if (block.mark !== "not run") await runAndCompare(block, project);
    }
  } finally {
    await Promise.all(terminals.map((terminal) => terminal.stop()));
  }
}

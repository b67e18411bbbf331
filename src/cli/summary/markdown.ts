// Markdown in which users' text stays text, at a length that GitHub takes.
import { counted } from "../../core/text";
import { COMPUTED } from "./preview";

/** A comment holds 65,536 characters. The rest is for a workflow's own marker or footer. */
const MAX_CHARACTERS = 65_000;

/** Room for the line that says what was cut. */
const NOTE_CHARACTERS = 100;

const LONGEST_SPAN = 200;
const LONGEST_BLOCK = 4_000;

/** When a comment is too long, entries are dropped from the end of this list first. */
const RANKS = ["destructive", "error", "change", "warning", "diagram", "detail", "setting"] as const;

export interface Entry {
  /** A list item or a code block. */
  text: string;
  rank: (typeof RANKS)[number];
  /** A shorter text, for a comment that has no room for the whole one. */
  short?: string;
  /** For a setting of one workload: its name, and the change as it would read for any workload. */
  workload?: { name: string; change: string };
}

export interface Section {
  heading: string;
  entries: Entry[];
}

/** Control characters, line breaks and marks that reorder text, written as escapes. */
function visible(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, (character) =>
    character === "\n" ? "\\n" : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

function shortened(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 3).replace(/\p{Cs}$/u, "")}...` : text;
}

/** More backticks than the text has in a row, so that nothing in it closes them. */
function fenceFor(text: string, least: number): string {
  return "`".repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)));
}

/** GitHub reads no markup, link or mention inside a code span. */
export function code(text: string): string {
  const shown = visible(shortened(text, LONGEST_SPAN));
  const fence = fenceFor(shown, 1);
  const pad = /^[` ]|[` ]$|^$/.test(shown) ? " " : "";
  return fence + pad + shown + pad + fence;
}

export function codeBlock(text: string): string {
  const shown = shortened(text, LONGEST_BLOCK).split(/\r?\n/).map(visible).join("\n");
  const fence = fenceFor(shown, 3);
  return `${fence}text\n${shown}\n${fence}`;
}

/** A real version is shown without a code span. Any other text gets one, as it could hold markup. */
export function version(value: unknown): string {
  if (value === undefined) return "the Operator's default";
  if (value === COMPUTED) return "an unknown version";
  return /^[\d.]{1,20}$/.test(String(value)) ? String(value) : code(String(value));
}

export function item(rank: Entry["rank"], text: string): Entry {
  return { rank, text: `- ${text}` };
}

/**
 * The whole comment. Where it is too long, entries go from the lowest rank up, and those that stay may be shortened.
 */
export function fit(opening: string, sections: Section[]): string {
  const all = sections
    .flatMap((section) => section.entries.map((entry) => ({ section, entry })))
    .sort((a, b) => RANKS.indexOf(a.entry.rank) - RANKS.indexOf(b.entry.rank));
  const headingOf = ({ heading }: Section): string => `\n### ${heading}\n\n`;
  const kept = new Map<Entry, string>();
  const headed = new Set<Section>();
  let room = MAX_CHARACTERS - NOTE_CHARACTERS - opening.length;
  // Every object is named before any gets its whole line.
  const isNaming = ({ entry }: (typeof all)[number]): boolean => RANKS.indexOf(entry.rank) <= RANKS.indexOf("change");
  const turns = [
    ...all.filter(isNaming).map((each) => ({ ...each, text: each.entry.short ?? each.entry.text })),
    ...all.map((each) => ({ ...each, text: each.entry.text })),
  ];
  for (const { section, entry, text } of turns) {
    room -= text.length - (kept.get(entry)?.length ?? -1) + (headed.has(section) ? 0 : headingOf(section).length);
    if (room < 0) break;
    kept.set(entry, text);
    headed.add(section);
  }
  const body = sections
    .filter((section) => headed.has(section))
    .flatMap((section) => [
      headingOf(section),
      ...section.entries.filter((entry) => kept.has(entry)).map((entry) => `${kept.get(entry)}\n`),
    ]);
  const cut = all.filter(({ entry }) => kept.get(entry) !== entry.text).length;
  const note = cut > 0 ? `\nThis comment has no room for ${counted(cut, "more item")}. See the full preview.\n` : "";
  return `${opening}\n${body.join("")}${note}`;
}

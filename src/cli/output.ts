// Results go to standard output, and all else to standard error.

export type Format = "table" | "json" | "yaml";

const COLOURS = { green: 32, red: 31 };

/** Removes control characters, with which text from a file or a cluster could send commands to the terminal. */
export function harmless(text: string): string {
  return text.replace(/(?!\n)\p{Cc}/gu, " ");
}

export function tell(message: string): void {
  process.stderr.write(`${harmless(message)}\n`);
}

export function explainUnreadable(reason: string): string {
  return `the cluster cannot be read: ${reason}.\n  Check --kubeconfig and --context, and that user's rights.`;
}

/** Go's YAML parser, which Pulumi uses, reads more spellings as a number or a date than js-yaml does. */
function isNumberOrDateToGo(text: string): boolean {
  const number = /^[-+]?(0[box][-+]?[\da-f]+|(\.\d+|\d+\.?\d*)(e[-+]?\d+)?)$/i;
  return number.test(text.replaceAll("_", "")) || /^\d{4}-\d\d?-\d\d?($|[Tt ])/.test(text);
}

async function asYaml(result: unknown): Promise<string> {
  const { DEFAULT_SCHEMA, dump, Type } = await import("js-yaml");
  // js-yaml quotes each text that a type of its schema would read as something else, so Go's spellings are added as a type.
  const schema = DEFAULT_SCHEMA.extend({
    implicit: [new Type("!go", { kind: "scalar", resolve: isNumberOrDateToGo })],
  });
  return dump(result, { schema, lineWidth: -1, noRefs: true, skipInvalid: true, quotingType: '"' });
}

/** JSON.stringify leaves the control characters from U+007F on as they are, and a terminal obeys some of those. */
function asJson(result: unknown): string {
  const escaped = (character: string): string => `\\u00${character.charCodeAt(0).toString(16)}`;
  return JSON.stringify(result, null, 2).replace(/[\x7f-\x9f]/g, escaped);
}

/** Prints a result as data, or as the blocks of text that `blocks` makes of it. */
export async function print(format: Format, result: unknown, blocks: () => string[]): Promise<void> {
  if (format === "yaml") process.stdout.write(await asYaml(result));
  else if (format === "json") process.stdout.write(`${asJson(result)}\n`);
  else process.stdout.write(`${blocks().filter(Boolean).join("\n\n")}\n`);
}

/** Aligned columns under a header. Empty without rows. */
export function table(header: string[], rows: (string | undefined)[][]): string {
  if (rows.length === 0) return "";
  const lines = [header, ...rows].map((row) => row.map((cell) => harmless(cell || "-").replaceAll("\n", " ")));
  const widths = header.map((_, column) => lines.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const aligned = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("   ");
  return lines.map((row) => aligned(row).trimEnd()).join("\n");
}

export function coloured(colour: keyof typeof COLOURS, text: string): string {
  const wanted = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  return wanted ? `\x1b[${COLOURS[colour]}m${text}\x1b[0m` : text;
}

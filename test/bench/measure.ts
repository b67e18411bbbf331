// What the benchmarks measure with.
import { readFileSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { join } from "node:path";

export const RECORD_USAGE = `process.on("exit", () => require("fs").writeFileSync("usage", JSON.stringify(process.resourceUsage())));`;

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export type Figures = Record<string, number>;

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The peak memory in MiB, and the CPU time in seconds, of the last run of a program that starts with `RECORD_USAGE`. */
export function usageOf({ folder }: { folder: string }) {
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(readFileSync(join(folder, "usage"), "utf8"));
  return { memory: maxRSS / 1024, cpu: (userCPUTime + systemCPUTime) / 1e6 };
}

/** A table's cell: the median, with the least and the most. */
export function withSpread(values: number[], unit: string): string {
  const shown = (value: number) => value.toFixed(unit === "s" ? (value < 10 ? 2 : 1) : 0);
  const spread = values.length > 1 ? ` (${shown(Math.min(...values))} to ${shown(Math.max(...values))})` : "";
  return values.length === 0 ? "" : `${shown(median(values))} ${unit}${spread}`;
}

export const machine = (rounds: string) =>
  `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}; median of ${rounds}.`;

/** The contenders that `--only` names, in their usual order. Without that flag, all of them. */
export function chosen<Contender>(all: Record<string, Contender>, only: string | undefined): [string, Contender][] {
  const names = only?.split(",") ?? Object.keys(all);
  const unknown = names.find((name) => !Object.hasOwn(all, name));
  if (unknown !== undefined)
    throw new Error(`--only takes some of ${Object.keys(all).join(",")}, and not "${unknown}"`);
  return Object.entries(all).filter(([name]) => names.includes(name));
}

/** A table's cell: one median, divided by another. Empty where either was not measured, or did not end. */
export function ratioOf(values: number[], base: number[]): string {
  const medians = [median(values), median(base)];
  return medians.every(Number.isFinite) ? (medians[0] / medians[1]).toFixed(2) : "";
}

/** Every value that was measured, by the table's row and by the contender. */
export class Samples {
  private readonly rows = new Map<string, Record<string, number[]>>();

  add(row: string, contender: string, value: number): void {
    console.error(`${row}, ${contender}: ${value.toFixed(2)}`);
    const ofRow = this.rows.get(row) ?? {};
    this.rows.set(row, { ...ofRow, [contender]: [...this.of(row, contender), value] });
  }

  has(row: string): boolean {
    return this.rows.has(row);
  }

  of(row: string, contender: string): number[] {
    return this.rows.get(row)?.[contender] ?? [];
  }

  ratio(row: string, contender: string, base: string): string {
    return ratioOf(this.of(row, contender), this.of(row, base));
  }
}

export function markdownTable(head: string[], rows: string[][]): string {
  return [head, head.map(() => "-"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

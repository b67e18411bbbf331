// What the benchmarks measure with.
import { readFileSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { join } from "node:path";
import type { Project } from "../sandbox/project";

export const RECORD_MEMORY = `process.on("exit", () => require("fs").writeFileSync("peak-kib", String(process.resourceUsage().maxRSS)));`;

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export type Figures = Record<string, number>;

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** In MiB, of the last run of a program that starts with `RECORD_MEMORY`. */
export const peakMemory = ({ folder }: Project) => Number(readFileSync(join(folder, "peak-kib"), "utf8")) / 1024;

/** A table's cell: the median, with the least and the most. */
export function withSpread(values: number[], unit: string): string {
  const shown = (value: number) => value.toFixed(unit === "s" ? 1 : 0);
  const spread = values.length > 1 ? ` (${shown(Math.min(...values))} to ${shown(Math.max(...values))})` : "";
  return values.length === 0 ? "" : `${shown(median(values))} ${unit}${spread}`;
}

export const machine = (rounds: string) =>
  `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}; median of ${rounds}.`;

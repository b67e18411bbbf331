// What the benchmarks measure with.
import { readFileSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { join } from "node:path";
import type { Project } from "../sandbox/project";

export const RECORD_USAGE = `process.on("exit", () => require("fs").writeFileSync("usage", JSON.stringify(process.resourceUsage())));`;

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export type Figures = Record<string, number>;

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The peak memory in MiB, and the CPU time in seconds, of the last run of a program that starts with `RECORD_USAGE`. */
export function usageOf({ folder }: Project) {
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(readFileSync(join(folder, "usage"), "utf8"));
  return { memory: maxRSS / 1024, cpu: (userCPUTime + systemCPUTime) / 1e6 };
}

/** A table's cell: the median, with the least and the most. */
export function withSpread(values: number[], unit: string): string {
  const shown = (value: number) => value.toFixed(unit === "s" ? 1 : 0);
  const spread = values.length > 1 ? ` (${shown(Math.min(...values))} to ${shown(Math.max(...values))})` : "";
  return values.length === 0 ? "" : `${shown(median(values))} ${unit}${spread}`;
}

export const machine = (rounds: string) =>
  `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}; median of ${rounds}.`;

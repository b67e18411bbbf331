// npm run bench [-- --rounds N] [--only component,handWritten] [--simulated]: prints the tables of docs/performance.md.
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { startRealSandbox } from "../sandbox/real";
import { continueIsolated } from "../sandbox/real/isolation";
import { startSimulatedSandbox } from "../sandbox/simulated";
import { exitWithError } from "../sandbox/tools";
import { component, type Figures, handWritten, helmAndKubectl } from "./contenders";
import { median, planningTable } from "./planning";

const CONTENDERS = { component, handWritten, helmAndKubectl };

async function main() {
  const {
    rounds = "3",
    only,
    simulated,
  } = parseArgs({
    options: { rounds: { type: "string" }, only: { type: "string" }, simulated: { type: "boolean" } },
  }).values;
  if (!simulated) await continueIsolated();
  const planning = planningTable();
  const results: Record<string, Figures[]> = {};
  // In turns, so that a slow minute of the machine falls on all three.
  for (let round = 1; round <= Number(rounds); round++) {
    for (const [name, measure] of Object.entries(CONTENDERS).filter(
      ([each]) => !only || only.split(",").includes(each),
    )) {
      const sandbox = await (simulated ? startSimulatedSandbox({ briefCrds: false }) : startRealSandbox());
      const figures = await measure(sandbox).finally(() => sandbox.stop());
      console.error(`Round ${round}, ${name}:`, figures);
      (results[name] ??= []).push(figures);
    }
  }

  const of = (name: string, figure: string) => median((results[name] ?? []).map((figures) => figures[figure]));
  const row = (title: string, figure: string, unit = "s") => {
    const [ours, ...others] = Object.keys(CONTENDERS).map((name) => of(name, figure));
    const shown = (value: number) => value.toFixed(unit === "s" ? 1 : 0);
    const cells = Object.keys(CONTENDERS).map((name) => {
      const all = (results[name] ?? []).flatMap((figures) => figures[figure] ?? []);
      const spread = all.length > 1 ? ` (${shown(Math.min(...all))} to ${shown(Math.max(...all))})` : "";
      return all.length === 0 ? "" : `${shown(median(all))} ${unit}${spread}`;
    });
    return `| ${[title, ...cells, ...others.map((value) => (value === undefined ? "" : (ours / value).toFixed(2)))].join(" | ")} |`;
  };
  const ten = of("component", "previewOfTen");
  console.log(
    [
      `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}; median of ${rounds}.`,
      "",
      "| Whole command | KnativeStack | (a) By hand | (b) Helm | Of (a) | Of (b) |",
      "|-|-|-|-|-|-|",
      row("First `up`", "up"),
      row("`destroy`", "destroy"),
      row("`preview` on an empty cluster", "preview"),
      row("Peak memory of the program", "memory", "MiB"),
      "",
      `A preview of 10 stacks takes ${ten?.toFixed(1)} s, ${(ten / of("component", "preview")).toFixed(1)} times that of one.`,
      "",
      ...planning,
    ].join("\n"),
  );
}

main().catch(exitWithError);

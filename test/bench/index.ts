// npm run bench [-- --rounds N] [--only component]: prints the tables of docs/performance.md.
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { startRealSandbox } from "../sandbox/real";
import { continueIsolated } from "../sandbox/real/isolation";
import { exitWithError } from "../sandbox/tools";
import { component, type Figures, handWritten, helmAndKubectl } from "./contenders";
import { median, planningTable } from "./planning";

const CONTENDERS = { component, handWritten, helmAndKubectl };

async function main() {
  const { rounds = "3", only } = parseArgs({
    options: { rounds: { type: "string" }, only: { type: "string" } },
  }).values;
  await continueIsolated();
  const planning = planningTable();
  const results: Record<string, Figures[]> = {};
  // In turns, so that a slow minute of the machine falls on all three.
  for (let round = 1; round <= Number(rounds); round++) {
    for (const [name, measure] of Object.entries(CONTENDERS).filter(([each]) => !only || each === only)) {
      const sandbox = await startRealSandbox();
      const figures = await measure(sandbox).finally(() => sandbox.stop());
      console.error(`Round ${round}, ${name}:`, figures);
      (results[name] ??= []).push(figures);
    }
  }

  const of = (name: string, figure: string) => median((results[name] ?? []).map((figures) => figures[figure]));
  const row = (title: string, figure: string, unit = "s") => {
    const [ours, ...others] = Object.keys(CONTENDERS).map((name) => of(name, figure));
    const cells = [ours, ...others].map((value) =>
      value === undefined ? "" : `${value.toFixed(unit === "s" ? 1 : 0)} ${unit}`,
    );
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

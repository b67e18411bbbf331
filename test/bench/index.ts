// npm run bench [-- --rounds N] [--only component,handWritten] [--simulated]: prints the tables of docs/performance.md.
import { parseArgs } from "node:util";
import { startRealSandbox } from "../sandbox/real";
import { continueIsolated } from "../sandbox/real/isolation";
import { startSimulatedSandbox } from "../sandbox/simulated";
import { exitWithError } from "../sandbox/tools";
import { component, handWritten, helmAndKubectl } from "./contenders";
import { type Figures, machine, median, withSpread } from "./measure";
import { planningTable } from "./planning";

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
    const cells = Object.keys(CONTENDERS).map((name) =>
      withSpread(
        (results[name] ?? []).flatMap((figures) => figures[figure] ?? []),
        unit,
      ),
    );
    return `| ${[title, ...cells, ...others.map((value) => (value === undefined ? "" : (ours / value).toFixed(2)))].join(" | ")} |`;
  };
  const ten = of("component", "previewOfTen");
  console.log(
    [
      machine(rounds),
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

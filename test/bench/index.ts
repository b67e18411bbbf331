// npm run bench [-- --rounds N] [--only component,handWritten] [--simulated]: prints the table of docs/performance.md, and how long planning takes.
import { parseArgs } from "node:util";
import { startRealSandbox } from "../sandbox/real";
import { continueIsolated } from "../sandbox/real/isolation";
import { FORMATS } from "../sandbox/released";
import { startSimulatedSandbox } from "../sandbox/simulated";
import { exitWithError } from "../sandbox/machine";
import { component, handWritten, helmAndKubectl, released } from "./contenders";
import { type Figures, machine, median, withSpread } from "./measure";
import { planningTable } from "./planning";

const CONTENDERS = { component, released, handWritten, helmAndKubectl };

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
  // In turns, so that a slow minute of the machine falls on all.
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
    const ratios = ["component", "released"].map((name) => (of(name, figure) / of("handWritten", figure)).toFixed(2));
    const cells = Object.keys(CONTENDERS).map((name) =>
      withSpread(
        (results[name] ?? []).flatMap((figures) => figures[figure] ?? []),
        unit,
      ),
    );
    return `| ${[title, ...cells, ...ratios].join(" | ")} |`;
  };
  console.log(
    [
      machine(rounds),
      "",
      `| Whole command | Now | ${FORMATS[2]} | By hand | Helm | Now, of by hand | ${FORMATS[2]}, of by hand |`,
      "|-|-|-|-|-|-|-|",
      row("First `up`", "up"),
      row("`destroy`", "destroy"),
      row("`preview` on an empty cluster", "preview"),
      row("Peak memory of the program", "memory", "MiB"),
      "",
      ...planning,
    ].join("\n"),
  );
}

main().catch(exitWithError);

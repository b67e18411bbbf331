// npm run bench [-- --rounds N] [--only now,a500efa,plain,helm] [--preview] [--simulated]
// Prints the install's table of docs/performance.md, and how long planning takes. --preview times only the first preview.
import { rmSync } from "node:fs";
import { parseArgs } from "node:util";
import type { Sandbox } from "../sandbox/base";
import { exitWithError } from "../sandbox/machine";
import type { Project } from "../sandbox/project";
import { startRealSandbox } from "../sandbox/real";
import { continueIsolated } from "../sandbox/real/isolation";
import { startSimulatedSandbox } from "../sandbox/simulated";
import { BASELINE } from "./baseline";
import { CONTENDERS, PROGRAMS } from "./contenders";
import { chosen, machine, markdownTable, Samples, seconds, usageOf, withSpread } from "./measure";
import { planningTable } from "./planning";

const ROWS = {
  up: "First `up`",
  destroy: "`destroy`",
  preview: "`preview` on an empty cluster",
  cpu: "CPU time of the program in that preview",
  memory: "Peak memory of the program",
};

const { values: flags } = parseArgs({
  options: {
    rounds: { type: "string" },
    only: { type: "string" },
    preview: { type: "boolean" },
    simulated: { type: "boolean" },
  },
});
const rounds = Number(flags.rounds ?? (flags.preview ? 7 : 3));

function startSandbox(): Promise<Sandbox> {
  return flags.simulated ? startSimulatedSandbox({ briefCrds: false }) : startRealSandbox();
}

/** Each install gets a new sandbox. The contenders take turns, so that a slow minute of the machine falls on all. */
async function timeInstalls(samples: Samples): Promise<void> {
  for (let round = 1; round <= rounds; round++) {
    for (const [name, measure] of chosen(CONTENDERS, flags.only)) {
      const sandbox = await startSandbox();
      const figures = await measure(sandbox).finally(() => sandbox.stop());
      for (const [figure, value] of Object.entries(figures)) samples.add(figure, name, value);
    }
  }
}

/** A preview leaves the cluster empty, so one sandbox serves for all. */
async function timePreviews(samples: Samples): Promise<void> {
  const programs = chosen(PROGRAMS, flags.only);
  const sandbox = await startSandbox();
  const projects: [string, Project][] = [];
  for (const [name, prepare] of programs) projects.push([name, await prepare(sandbox)]);
  // The first run reads the packages from the disk, and is not timed.
  for (const [, project] of projects) await project.pulumi("preview");
  for (let round = 1; round <= rounds; round++) {
    for (const [name, project] of projects) {
      // A first preview has to download the release.
      rmSync(sandbox.env.KNATIVE_STACK_CACHE_DIR, { recursive: true, force: true });
      samples.add("preview", name, await seconds(() => project.pulumi("preview")));
      for (const [figure, value] of Object.entries(usageOf(project))) samples.add(figure, name, value);
    }
  }
  await sandbox.stop();
}

function table(samples: Samples): string {
  const names = chosen<unknown>(flags.preview ? PROGRAMS : CONTENDERS, flags.only).map(([name]) => name);
  const compared = names.includes("plain") ? ["now", BASELINE].filter((name) => names.includes(name)) : [];
  const rows = Object.entries(ROWS)
    .filter(([figure]) => samples.has(figure))
    .map(([figure, title]) => [
      title,
      ...names.map((name) => withSpread(samples.of(figure, name), figure === "memory" ? "MiB" : "s")),
      ...compared.map((name) => samples.ratio(figure, name, "plain")),
    ]);
  return markdownTable(["Whole command", ...names, ...compared.map((name) => `${name} / plain`)], rows);
}

async function main() {
  if (!flags.simulated) await continueIsolated();
  const planning = flags.preview ? [] : ["", ...planningTable()];
  const samples = new Samples();
  await (flags.preview ? timePreviews(samples) : timeInstalls(samples));
  console.log([machine(String(rounds)), "", table(samples), ...planning].join("\n"));
}

main().catch(exitWithError);

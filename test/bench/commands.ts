// npm run bench:commands [-- --rounds N] [--only now,a500efa] [--applications N] [--match TEXT] [--cpu] [--profile FOLDER]
// Times whole commands on N applications and on ten times as many. --match chooses commands by a part of their line, --cpu
// gives CPU time in place of the time that passes, and --profile saves a CPU profile of each run. It needs no sandbox.
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { dump } from "js-yaml";
import { exitWithError } from "../sandbox/machine";
import { removeAfterExit, start, succeeded } from "../sandbox/processes";
import { CHECKOUT } from "../sandbox/project";
import { releaseYaml } from "../sandbox/small-release";
import { manifests, NAMESPACE, onOneBroker, previewOfEdits, serveApplications } from "./applications";
import { BASELINE, baselineFolder } from "./baseline";
import {
  chosen,
  machine,
  markdownTable,
  ratioOf,
  RECORD_USAGE,
  Samples,
  seconds,
  usageOf,
  withSpread,
} from "./measure";

/** A command that takes longer is ended, and the table says so. */
const MOST_SECONDS = 45;

const PACKAGES = { now: async () => CHECKOUT, [BASELINE]: baselineFolder };

const WITHOUT_INPUT = ["--help", "versions", "images --release-file operator.yaml"];
/** The earlier release has no such command, and one application is no event flow. */
const SEND = `send events-0 -n ${NAMESPACE} --type order.v1 --dry-run --kubeconfig one-broker`;
const WITH_INPUT = [
  `status -n ${NAMESPACE}`,
  `status -n ${NAMESPACE} -o json`,
  "summary preview.json",
  "import applications.yaml",
  `import -n ${NAMESPACE} --no-install`,
  SEND,
];

const { values: flags } = parseArgs({
  options: {
    rounds: { type: "string", default: "1" },
    only: { type: "string" },
    applications: { type: "string", default: "100" },
    match: { type: "string", default: "" },
    cpu: { type: "boolean" },
    profile: { type: "string" },
  },
});

/** A folder with the inputs of all commands, for this many applications. */
async function inputsFor(count: number): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "knative-stack-bench-"));
  removeAfterExit(folder);
  const documents = manifests(count).map((each) => dump(each, { noRefs: true }));
  const files = {
    "applications.yaml": documents.join("---\n"),
    "preview.json": JSON.stringify(previewOfEdits(count), null, 4),
    kubeconfig: JSON.stringify(await serveApplications(manifests(count))),
    "one-broker": JSON.stringify(await serveApplications(onOneBroker(manifests(count)))),
    "operator.yaml": releaseYaml("1.23.0"),
    "record-usage.js": RECORD_USAGE,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

/** The seconds that a command takes. Infinite where it was ended. */
async function time(packageFolder: string, line: string, folder: string): Promise<number> {
  const profiling = flags.profile ? ["--cpu-prof", `--cpu-prof-dir=${resolve(flags.profile)}`] : [];
  const args = [...profiling, "-r", "./record-usage.js", join(packageFolder, "dist/cli/main.js"), ...line.split(" ")];
  const env = { PATH: process.env.PATH, HOME: folder, KUBECONFIG: join(folder, "kubeconfig") };
  let wasEnded = false;
  const passed = await seconds(async () => {
    const child = start(process.execPath, args, { cwd: folder, env });
    const limit = setTimeout(() => {
      wasEnded = true;
      void child.stop();
    }, 1000 * MOST_SECONDS);
    const result = await child.ended;
    clearTimeout(limit);
    if (!wasEnded) succeeded(line, result);
  });
  if (wasEnded) return Infinity;
  return flags.cpu ? usageOf({ folder }).cpu : passed;
}

const rowOf = (line: string, count: number) => `${line} on ${count}`;

async function main() {
  const packages: [name: string, folder: string][] = [];
  for (const [name, folderOf] of chosen(PACKAGES, flags.only)) packages.push([name, await folderOf()]);
  const counts = [1, Number(flags.applications), 10 * Number(flags.applications)];
  const runs: { line: string; count: number; folder: string }[] = [];
  for (const count of counts) {
    const folder = await inputsFor(count);
    const lines = count === 1 ? [...WITHOUT_INPUT, ...WITH_INPUT.filter((line) => line !== SEND)] : WITH_INPUT;
    runs.push(...lines.filter((line) => line.includes(flags.match)).map((line) => ({ line, count, folder })));
  }

  const samples = new Samples();
  for (let round = 1; round <= Number(flags.rounds); round++) {
    for (const { line, count, folder } of runs) {
      // A short run is repeated, as chance has a larger share in it. The packages take turns.
      for (let repeat = count === 1 ? 5 : 1; repeat > 0; repeat--)
        for (const [name, packageFolder] of packages)
          if (line !== SEND || name !== BASELINE)
            samples.add(rowOf(line, count), name, await time(packageFolder, line, folder));
    }
  }
  const names = packages.map(([name]) => name);
  console.log([machine(flags.rounds), everydayTable(samples, names), growthTable(samples, names, counts)].join("\n\n"));
}

function cell(values: number[]): string {
  return values.includes(Infinity) ? `over ${MOST_SECONDS} s` : withSpread(values, "s");
}

function everydayTable(samples: Samples, names: string[]): string {
  const rows = [...WITHOUT_INPUT, ...WITH_INPUT]
    .filter((line) => samples.has(rowOf(line, 1)))
    .map((line) => [
      `\`${line}\`${WITH_INPUT.includes(line) ? ", one Service" : ""}`,
      ...names.map((name) => cell(samples.of(rowOf(line, 1), name))),
      samples.ratio(rowOf(line, 1), "now", BASELINE),
    ]);
  return markdownTable(["Whole command", ...names, `now / ${BASELINE}`], rows);
}

function growthTable(samples: Samples, names: string[], [, few, many]: number[]): string {
  const rows = WITH_INPUT.filter((line) => samples.has(rowOf(line, many))).map((line) => [
    `\`${line}\``,
    ...names.flatMap((name) => {
      const ofFew = samples.of(rowOf(line, few), name);
      const ofMany = samples.of(rowOf(line, many), name);
      return [cell(ofFew), cell(ofMany), ratioOf(ofMany, ofFew)];
    }),
    samples.ratio(rowOf(line, many), "now", BASELINE),
  ]);
  const shown = many.toLocaleString("en");
  const head = names.flatMap((name) => [
    `${name}, ${few.toLocaleString("en")}`,
    `${name}, ${shown}`,
    `${name}, growth`,
  ]);
  return markdownTable(["Whole command", ...head, `now / ${BASELINE}, ${shown}`], rows);
}

main().catch(exitWithError);

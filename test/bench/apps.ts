// npm run bench:apps [-- --rounds N] [--only now,a500efa,plain,floor] [--small] [--services N]
// Many KnativeServices against as many plain custom resources. --small leaves out the rows for ten times as many.
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Sandbox } from "../sandbox/base";
import { countedLogin } from "../sandbox/counted-login";
import { exitWithError } from "../sandbox/machine";
import type { Project } from "../sandbox/project";
import { startSimulatedSandbox } from "../sandbox/simulated";
import { answerForServing } from "../sandbox/simulated/controllers";
import { BASELINE, useBaseline } from "./baseline";
import { chosen, machine, markdownTable, RECORD_USAGE, Samples, seconds, usageOf, withSpread } from "./measure";

const OURS = `
  const { KnativeService } = require("knative-stack");
  const urlOf = (name, namespace, image) => new KnativeService(name, { namespace, image }).url;`;

/** It waits for Ready too, as a program that is written by hand would. */
const CUSTOM_RESOURCE = `
  const { CustomResource } = require("@pulumi/kubernetes").apiextensions;
  const annotations = { "pulumi.com/waitFor": "jsonpath={.status.conditions[?@.type=='Ready'].status}=True" };
  const service = (name, namespace, image, options) => new CustomResource(name, {
    apiVersion: "serving.knative.dev/v1", kind: "Service", status: undefined,
    metadata: { name, namespace, annotations },
    spec: { template: { spec: { containers: [{ image }] } } },
  }, options);`;

/** Each defines `urlOf`, which declares one Service, and loads only the packages that it needs. */
const PROGRAMS = {
  now: OURS,
  [BASELINE]: OURS,
  plain: `${CUSTOM_RESOURCE}
    const urlOf = (name, namespace, image) => service(name, namespace, image).status.url;`,
  // The least that any component costs: the engine has a second resource to register, and its outputs to save.
  floor: `${CUSTOM_RESOURCE}
    class Wrapper extends require("@pulumi/pulumi").ComponentResource {
      constructor(name, namespace, image) {
        super("bench:index:Wrapper", name);
        this.url = service(name, namespace, image, { parent: this }).status.url;
        this.registerOutputs({ url: this.url });
      }
    }
    const urlOf = (name, namespace, image) => new Wrapper(name, namespace, image).url;`,
};

/** Each contender has a namespace of its own name, so that all can be deployed at once. */
interface Contender {
  name: string;
  project: Project;
  /** Writes the program, with this many Services. The first has the image tag `firstTag`. */
  declare(count: number, firstTag?: string): void;
}

async function prepare(sandbox: Sandbox, kubeconfig: string, name: string, program: string): Promise<Contender> {
  await sandbox.api.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
  const project = (await sandbox.project(name)).file("kubeconfig", kubeconfig);
  project.env.KUBECONFIG = join(project.folder, "kubeconfig");
  if (name === BASELINE) await useBaseline(project);
  const declare = (count: number, firstTag = "1") =>
    project.file(
      "index.js",
      `${RECORD_USAGE} ${program}
      const imageOf = (index) => "dev.local/app:" + (index === 0 ? "${firstTag}" : "1");
      exports.urls = Array.from({ length: ${count} }, (_, index) => urlOf("app-" + index, "${name}", imageOf(index)));`,
    );
  // The first run reads the packages from the disk, and is not timed.
  declare(1);
  await project.pulumi("preview");
  return { name, project, declare };
}

/** The titles of the table's rows, in its order. */
function rowsFor(count: number) {
  const many = (10 * count).toLocaleString("en");
  return {
    one: "First `preview` of one Service",
    first: `First \`preview\` of ${count}`,
    firstOfMany: `First \`preview\` of ${many}`,
    deployed: `\`preview\` of ${count} that are deployed`,
    up: `First \`up\` of ${count}`,
    edit: `One Service edited among ${count}, \`up\` with its preview`,
    destroy: `\`destroy\` of ${count}`,
    cpu: `The program's CPU time in a first preview of ${count}`,
    cpuOfMany: `The program's CPU time in a first preview of ${many}`,
    memory: `The program's peak memory in a first preview of ${count}`,
    memoryOfMany: `The program's peak memory in a first preview of ${many}`,
  };
}

async function main() {
  const { values: flags } = parseArgs({
    options: {
      rounds: { type: "string", default: "1" },
      only: { type: "string" },
      small: { type: "boolean" },
      services: { type: "string", default: "100" },
    },
  });
  const programs = chosen(PROGRAMS, flags.only);
  const count = Number(flags.services);
  const rows = rowsFor(count);

  const sandbox = await startSimulatedSandbox();
  await (await sandbox.project("knative")).stack({ eventing: { enabled: false } }).up();
  const stopAnswering = answerForServing(sandbox.api);
  const { kubeconfig, takeCount } = countedLogin(sandbox);
  const contenders: Contender[] = [];
  for (const [name, program] of programs) contenders.push(await prepare(sandbox, kubeconfig, name, program));

  const samples = new Samples();
  let mostLogins = 0;
  /** The contenders take turns at each command, so that a slow minute of the machine falls on all. */
  const time = async (row: string, services: number, command: string[], firstTag?: string) => {
    for (const { name, project, declare } of contenders) {
      declare(services, firstTag);
      takeCount();
      samples.add(row, name, await seconds(() => project.pulumi(...command)));
      if (command[0] === "preview" && name === "now") mostLogins = Math.max(mostLogins, takeCount());
    }
  };
  const noteUsage = (cpuRow: string, memoryRow: string) => {
    for (const { name, project } of contenders) {
      samples.add(cpuRow, name, usageOf(project).cpu);
      samples.add(memoryRow, name, usageOf(project).memory);
    }
  };
  for (let round = 1; round <= Number(flags.rounds); round++) {
    await time(rows.one, 1, ["preview"]);
    await time(rows.first, count, ["preview"]);
    noteUsage(rows.cpu, rows.memory);
    await time(rows.up, count, ["up", "--yes", "--skip-preview"]);
    await time(rows.deployed, count, ["preview"]);
    await time(rows.edit, count, ["up", "--yes"], "2");
    await time(rows.destroy, count, ["destroy", "--yes", "--skip-preview"]);
  }
  // These take minutes, so each contender has one, however many rounds there are.
  if (!flags.small) {
    await time(rows.firstOfMany, 10 * count, ["preview"]);
    noteUsage(rows.cpuOfMany, rows.memoryOfMany);
  }
  stopAnswering();
  await sandbox.stop();

  const names = contenders.map(({ name }) => name);
  console.log(`${machine(flags.rounds)}\n\n${table(samples, Object.values(rows), names)}`);
  if (names.includes("now")) console.log(`\nThe most logins of the package in one preview: ${mostLogins}.`);
}

function table(samples: Samples, rows: string[], names: string[]): string {
  const comparisons = [
    ["now", "plain"],
    [BASELINE, "plain"],
    ["floor", "plain"],
    ["now", "floor"],
  ].filter((pair) => pair.every((name) => names.includes(name)));
  const cellsOf = (row: string) => [
    row,
    ...names.map((name) => withSpread(samples.of(row, name), row.includes("memory") ? "MiB" : "s")),
    ...comparisons.map(([name, base]) => samples.ratio(row, name, base)),
  ];
  return markdownTable(
    ["Whole command", ...names, ...comparisons.map((pair) => pair.join(" / "))],
    rows.filter((row) => samples.has(row)).map(cellsOf),
  );
}

main().catch(exitWithError);

// npm run bench:apps [-- --rounds N]: many KnativeServices against as many plain custom resources.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { countedLogin } from "../sandbox/counted-login";
import { succeeded } from "../sandbox/processes";
import type { Project } from "../sandbox/project";
import { startSimulatedSandbox } from "../sandbox/simulated";
import { answerForServing } from "../sandbox/simulated/controllers";
import { exitWithError } from "../sandbox/machine";
import { type Figures, machine, median, RECORD_USAGE, seconds, usageOf, withSpread } from "./measure";

const IMAGE = "dev.local/app";

/** The plain resource waits for Ready too, as a program that is written by hand would. Each loads only its own package. */
const PROGRAMS = {
  ours: `new (require("knative-stack").KnativeService)(name, { image: "${IMAGE}" }).url`,
  plain: `new (require("@pulumi/kubernetes").apiextensions.CustomResource)(name, {
    apiVersion: "serving.knative.dev/v1", kind: "Service", status: undefined,
    metadata: { name, annotations: { "pulumi.com/waitFor": "jsonpath={.status.conditions[?@.type=='Ready'].status}=True" } },
    spec: { template: { spec: { containers: [{ image: "${IMAGE}" }] } } },
  }).status.url`,
};

const ROWS = {
  first: "First `preview` of 100",
  unchanged: "`preview` of 100 that are deployed",
  up: "First `up` of 100",
  first1000: "First `preview` of 1,000",
  unsaved1000: "The same with `PULUMI_SKIP_CHECKPOINTS`",
  cpu: "The program's CPU time in a preview of 100",
  cpu1000: "The same of 1,000",
  memory: "The program's peak memory in a preview of 100",
  memory1000: "The same of 1,000",
  logins: "The package's logins in a preview of 100",
};

async function measure(project: Project, service: string, takeCount: () => number): Promise<Figures> {
  const withServices = (count: number) =>
    project.file(
      "index.js",
      `${RECORD_USAGE} exports.urls = Array.from({ length: ${count} }, (_, index) => "app-" + index).map((name) => ${service});`,
    );
  const preview = (more = {}) =>
    seconds(async () =>
      succeeded("preview", await project.start(["preview"], { env: { ...project.env, ...more } }).ended),
    );
  withServices(1000);
  const [first1000, { cpu: cpu1000, memory: memory1000 }] = [await preview(), usageOf(project)];
  const unsaved1000 = await preview({ PULUMI_SKIP_CHECKPOINTS: "true" });
  withServices(100);
  takeCount();
  const [first, usage, logins] = [await preview(), usageOf(project), takeCount()];
  const [up, unchanged] = [await seconds(() => project.up()), await preview()];
  await project.destroy();
  return { first, unchanged, up, first1000, unsaved1000, cpu1000, memory1000, ...usage, logins };
}

async function main() {
  const { rounds = "3" } = parseArgs({ options: { rounds: { type: "string" } } }).values;
  const sandbox = await startSimulatedSandbox();
  await (await sandbox.project("knative")).stack({ eventing: { enabled: false } }).up();
  const stopAnswering = answerForServing(sandbox.api);
  const { kubeconfig, takeCount } = countedLogin(sandbox);

  const results: Record<string, Figures[]> = { ours: [], plain: [] };
  // In turns, so that a slow minute of the machine falls on both.
  for (let round = 1; round <= Number(rounds); round++) {
    for (const [name, service] of Object.entries(PROGRAMS)) {
      const project = (await sandbox.project(`${name}-${round}`)).file("kubeconfig", kubeconfig);
      project.env.KUBECONFIG = join(project.folder, "kubeconfig");
      results[name].push(await measure(project, service, takeCount));
      console.error(`Round ${round}, ${name}:`, results[name].at(-1));
    }
  }
  stopAnswering();
  await sandbox.stop();

  const rows = Object.entries(ROWS).map(([figure, title]) => {
    const [ours, plain] = Object.values(results).map((all) => all.map((figures) => figures[figure]));
    if (figure === "logins") return `| ${title} | ${Math.max(...ours)} | | |`;
    const unit = figure.startsWith("memory") ? "MiB" : "s";
    return `| ${title} | ${withSpread(ours, unit)} | ${withSpread(plain, unit)} | ${(median(ours) / median(plain)).toFixed(2)} |`;
  });
  console.log(
    [machine(rounds), "", "| Whole command | KnativeService | Plain | Ratio |", "|-|-|-|-|", ...rows].join("\n"),
  );
}

main().catch(exitWithError);

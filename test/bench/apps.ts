// npm run bench:apps [-- --rounds N]: many KnativeServices against as many plain custom resources, for docs/performance.md.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { countedLogin } from "../sandbox/counted-login";
import type { Project } from "../sandbox/project";
import { startSimulatedSandbox } from "../sandbox/simulated";
import { answerForServing } from "../sandbox/simulated/serving";
import { exitWithError } from "../sandbox/tools";
import { type Figures, machine, median, peakMemory, RECORD_MEMORY, seconds, withSpread } from "./measure";

const IMAGE = "dev.local/app";

/** The plain resource waits for Ready too, as a program that is written by hand would. */
const PROGRAMS = {
  ours: `new KnativeService(name, { image: "${IMAGE}" }).url`,
  plain: `new k8s.apiextensions.CustomResource(name, {
    apiVersion: "serving.knative.dev/v1", kind: "Service", status: undefined,
    metadata: { name, annotations: { "pulumi.com/waitFor": "jsonpath={.status.conditions[?@.type=='Ready'].status}=True" } },
    spec: { template: { spec: { containers: [{ image: "${IMAGE}" }] } } },
  }).status.url`,
};

const ROWS = {
  first: "First `preview` of 100",
  up: "First `up` of 100",
  unchanged: "`preview` of 100 that are deployed",
  first1000: "First `preview` of 1,000",
  memory: "Peak memory in a preview of 100",
  memory1000: "Peak memory in a preview of 1,000",
  logins: "Our logins in a preview of 100",
};

async function measure(project: Project, service: string, takeCount: () => number): Promise<Figures> {
  const withServices = (count: number) =>
    project.program(
      `${RECORD_MEMORY} exports.urls = Array.from({ length: ${count} }, (_, index) => "app-" + index).map((name) => ${service});`,
    );
  const preview = () => seconds(() => project.pulumi("preview"));
  withServices(1000);
  const [first1000, memory1000] = [await preview(), peakMemory(project)];
  withServices(100);
  takeCount();
  const [first, memory, logins] = [await preview(), peakMemory(project), takeCount()];
  const [up, unchanged] = [await seconds(() => project.up()), await preview()];
  await project.destroy();
  return { first, up, unchanged, first1000, memory, memory1000, logins };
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

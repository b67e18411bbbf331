// npm run set-up && npx tsx test/bench/releases.ts [--rounds N]
// What a broken revision costs its users, and what the checks cost a good one, on Knative's own programs.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { exitWithError } from "../sandbox/machine";
import { startRealSandbox } from "../sandbox/real";
import { APP_IMAGE, call } from "../sandbox/real/apps";
import { continueIsolated } from "../sandbox/real/isolation";
import { machine, markdownTable, Samples, seconds, withSpread } from "./measure";

const PER_SECOND = 100;

const CHECKS = {
  neither: {},
  "liveness probe": { livenessProbe: { path: "/" } },
  "smoke test": { smokeTests: [{ path: "/" }] },
  steps: { canary: { steps: [5, 25, 50] } },
};

const ROWS = {
  up: ["`up` of a good edit", "s"],
  failed: ["Requests that a broken revision fails", "requests"],
  span: ["From the first of those to the last", "s"],
  rate: ["Requests sent", "a second"],
};

const { values: flags } = parseArgs({ options: { rounds: { type: "string", default: "3" } } });

/** Sends each request when the clock says so, however slow the answers are. It goes on for a while, for late failures. */
async function underLoad(request: () => Promise<{ status: number }>, work: () => Promise<unknown>) {
  const start = performance.now();
  const elapsed = () => (performance.now() - start) / 1000;
  const failedAt: number[] = [];
  const sent: Promise<unknown>[] = [];
  const timer = setInterval(() => {
    while (sent.length < elapsed() * PER_SECOND)
      sent.push(request().then(({ status }) => status === 200 || failedAt.push(elapsed())));
  }, 2);
  await work()
    .then(() => sleep(2_000))
    .finally(() => clearInterval(timer));
  const rate = sent.length / elapsed();
  await Promise.all(sent);
  return { failed: failedAt.length, span: (failedAt.at(-1) ?? 0) - (failedAt[0] ?? 0), rate };
}

async function measure(samples: Samples): Promise<void> {
  const sandbox = await startRealSandbox();
  try {
    const knative = await sandbox.project("knative");
    const config = { domain: { "apps.test": "" }, observability: { "request-metrics-protocol": "prometheus" } };
    await knative.stack({ serving: { config }, timeoutSeconds: 120 }).up();
    const { ingressIp } = await knative.outputs();

    let edits = 0;
    const deployed = async (checks: string) => {
      const name = checks.replace(" ", "-");
      const project = await sandbox.project(name);
      const edit = (failPercent: number) => {
        const env = Object.entries({ WORD: ++edits, FAIL_PERCENT: failPercent });
        const args = { image: APP_IMAGE, namespace: "default", timeoutSeconds: 3, ...CHECKS[checks] };
        const withEnv = { ...args, env: env.map(([key, value]) => ({ name: key, value: String(value) })) };
        return project.program(`new KnativeService("${name}", ${JSON.stringify(withEnv)});`);
      };
      await edit(0).up();
      return { edit, request: () => call(`http://${ingressIp}`, { headers: { host: `${name}.default.apps.test` } }) };
    };
    const services: Record<string, Awaited<ReturnType<typeof deployed>>> = {};
    for (const checks of Object.keys(CHECKS)) services[checks] = await deployed(checks);

    const inTurns = async (names: string[], work: (checks: string) => Promise<void>) => {
      for (let round = 1; round <= Number(flags.rounds); round++) for (const checks of names) await work(checks);
    };
    await inTurns(["smoke test", "steps"], async (checks) => {
      const { edit, request } = services[checks];
      // This wakes the stable revision.
      await request();
      const figures = await underLoad(request, async () => {
        const output = await edit(100).upFails();
        if (!output.includes("failed its release")) throw new Error(output);
      });
      for (const [figure, value] of Object.entries(figures)) samples.add(figure, checks, value);
    });
    await inTurns(["neither", "liveness probe", "smoke test"], async (checks) => {
      const { edit, request } = services[checks];
      await request();
      await underLoad(request, async () => samples.add("up", checks, await seconds(() => edit(0).up())));
    });
  } finally {
    await sandbox.stop();
  }
}

async function main() {
  await continueIsolated();
  const samples = new Samples();
  await measure(samples);
  const names = Object.keys(CHECKS);
  const rows = Object.entries(ROWS).map(([figure, [title, unit]]) => [
    title,
    ...names.map((name) => withSpread(samples.of(figure, name), unit)),
  ]);
  console.log([machine(flags.rounds), "", markdownTable(["", ...names], rows)].join("\n"));
}

main().catch(exitWithError);

// A seeded random walk on one cluster. After every `up` that succeeds, what the program describes exists and runs.
// After every one that fails, doing what it prints leads to one that succeeds.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { type Project, UP } from "../sandbox/project";
import { followKubectl, kubectl, respelledProvider, servingFaults, useSandbox } from "./support";

const sandbox = useSandbox({ checkpoints: true });
let project: Project;
let respelled: string;

const STEPS = Number(process.env.KNATIVE_STACK_WALK_STEPS ?? 3);
const SEED = Number(process.env.KNATIVE_STACK_WALK_SEED ?? 1);
const MOST_RETRIES = 5;

const program = { version: "1.22", maxScale: 10, explicitProvider: false };

function write(opts = "") {
  const { version, maxScale, explicitProvider } = program;
  const serving = { config: { autoscaler: { "max-scale": maxScale } } };
  const args = { version, operator: { version: "1.23.0" }, timeoutSeconds: 60, serving, eventing: { enabled: false } };
  const provider = `provider: new k8s.Provider("c", ${respelled}), `;
  project.stack(args, `{ ${explicitProvider ? provider : ""}${opts} }`);
}

/** Runs `up`, and holds the invariant if it succeeds. Gives the output of one that fails. */
async function up(...flags: string[]): Promise<string | undefined> {
  const { code, output } = await project.start([...UP, ...flags]).ended;
  if (code !== 0) return output;
  expect(await servingFaults(sandbox), output).toEqual([]);
  // The version is read from a Deployment, as a pass of the Operator that loses a write can put back an older status.
  const { metadata } = await sandbox.api.get("Deployment", "knative-serving/controller");
  const config = await sandbox.api.get("ConfigMap", "knative-serving/config-autoscaler");
  expect(metadata.labels["app.kubernetes.io/version"], output).toContain(`${program.version}.`);
  if (!output.includes("[drift]")) expect(config.data["max-scale"], output).toBe(String(program.maxScale));
}

async function upFollowingAdvice(...flags: string[]) {
  let failure = await up(...flags);
  for (let retries = 0; failure && retries < MOST_RETRIES; retries++) {
    expect(failure).toMatch(
      /\[(missing|terminating|ghost-role|namespace-removal|adopt-provider)\]|`import`|already exists/,
    );
    await followKubectl(sandbox, failure);
    if (failure.includes("[terminating]")) await sleep(5000);
    failure = await up(...(failure.includes("pulumi up --refresh") ? ["--refresh"] : []));
  }
  expect(failure).toBeUndefined();
}

async function interrupted(stop: "interrupt" | "stop", afterMs: number) {
  program.version = program.version === "1.22" ? "1.23" : "1.22";
  write();
  const update = project.start(UP);
  if (!(await Promise.race([sleep(afterMs), update.ended]))) update[stop]();
  await update.ended;
  // A killed update leaves its lock behind.
  if (stop === "stop") await project.start(["cancel", "--yes"]).ended;
}

const deleting =
  (...what: string[]) =>
  async () =>
    void (await kubectl(sandbox, "delete", ...what));
const replacing = (name: string) => async () => ["--replace", await project.urn(name)];

/** Each may give flags for the `up` that follows it. `amount` is from 0 to 99. */
const MOVES: Record<string, (amount: number) => Promise<string[] | void> | void> = {
  "edit a setting": (amount) => void (program.maxScale = 100 + amount),
  "change the version": () => void (program.version = program.version === "1.22" ? "1.23" : "1.22"),
  "press Ctrl-C in an update": (amount) => interrupted("interrupt", 3000 + 60 * amount),
  "kill an update": (amount) => interrupted("stop", 3000 + 60 * amount),
  "edit the custom resource": async () => {
    const spec = { config: { autoscaler: { "max-scale": "99" } } };
    await sandbox.api.patch("KnativeServing", "knative-serving/knative-serving", { spec });
  },
  "delete the custom resource": deleting("knativeserving", "-n", "knative-serving", "knative-serving"),
  "delete Serving's namespace": deleting("namespace", "knative-serving", "--wait=false"),
  "delete the Operator's namespace": deleting("namespace", "knative-operator"),
  "delete the Operator's Deployment": deleting("deployment", "-n", "knative-operator", "knative-operator"),
  "delete the Operator's CRD": deleting("crd", "knativeservings.operator.knative.dev"),
  "replace the custom resource": replacing("knative-serving"),
  "replace the Operator's Deployment": replacing("knative-operator-deployment-knative-operator"),
  "replace Serving's namespace": replacing("knative-serving-namespace"),
  "change the provider": async () => {
    const change = () => (program.explicitProvider = !program.explicitProvider);
    change();
    write();
    expect(await project.fails("preview")).toContain("[provider-change]");
    expect(await up()).toBeDefined();
    for (let update = 1; update <= 2; update++) {
      change();
      write("retainOnDelete: true");
      await upFollowingAdvice();
    }
  },
};

const walk = fc.sample(fc.noBias(fc.tuple(fc.constantFrom(...Object.keys(MOVES)), fc.nat(99))), {
  seed: SEED,
  numRuns: STEPS,
});

beforeAll(async () => {
  project = await sandbox.project("walk");
  respelled = await respelledProvider(sandbox, project);
  project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
  write();
  await upFollowingAdvice();
});

it.each(walk.map(([move, amount], index) => [index + 1, move, amount] as const))(
  "step %i: %s (%i)",
  async (_, move, amount) => {
    const flags = (await MOVES[move](amount)) ?? [];
    write();

    await upFollowingAdvice(...flags);
  },
);

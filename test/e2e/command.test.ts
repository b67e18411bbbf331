import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { run, start, until } from "../sandbox/processes";
import { CHECKOUT, type Project } from "../sandbox/project";
import { UNPULLABLE } from "../sandbox/simulated/kubelet";
import { knativePods, kubectl, namespace, resourceUids, useSandbox } from "./support";

const resource = (kind: string, name: string, spec: object) => ({
  apiVersion: "operator.knative.dev/v1beta1",
  kind,
  metadata: { name, namespace: name },
  spec,
});

const WORDS = { name: "WORDS", value: "`${a}` */ \"'" };

/** Runs the command that `import` has printed for the variable, whose value may be a credential. */
async function setSecret({ folder, env }: Project, notes: string) {
  const [, command] = /Set it with: (.+)/.exec(notes)!;
  await run("sh", ["-c", `${command} -- "$0"`, WORDS.value], { cwd: folder, env });
}

const INSTALL = [
  namespace("knative-serving"),
  namespace("knative-eventing"),
  resource("KnativeServing", "knative-serving", {
    version: "1.22",
    "high-availability": { replicas: 2 },
    ingress: { kourier: { enabled: true } },
    config: {
      "config-network": { "ingress-class": "kourier.ingress.networking.knative.dev" },
      domain: { "apps.example.com": "" },
    },
    deployments: [
      { name: "controller", env: [{ container: "controller", envVars: [WORDS] }] },
      {
        name: "webhook",
        topologySpreadConstraints: [{ maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "ScheduleAnyway" }],
      },
      { name: "domain-mapping", replicas: 2 },
    ],
  }),
  resource("KnativeEventing", "knative-eventing", {}),
];

describe("the command, on an install made by kubectl", () => {
  const sandbox = useSandbox();
  const command = (...args: string[]) =>
    start(process.execPath, [join(CHECKOUT, "dist/cli/main.js"), ...args], { env: sandbox.env }).ended;
  const budgets = async () => (await sandbox.api.list("PodDisruptionBudget")).map(({ spec }) => spec);

  it("finds nothing on an empty cluster", async () => {
    expect(await command("status")).toMatchObject({ code: 4, stdout: expect.stringContaining("Neither Serving") });
    expect(await command("import")).toMatchObject({ code: 1, output: expect.stringContaining("is not installed") });
  });

  it("waits until the install is healthy, and describes it", async () => {
    const waiting = command("status", "--wait", "--timeout", "100s", "-o", "json");
    await kubectl(sandbox, "apply", "--server-side", "-f", `${sandbox.releases.url}/knative-v1.23.0/operator.yaml`);
    const limits = ["KUBE_API_QPS=200", "KUBE_API_BURST=400"];
    await kubectl(sandbox, "set", "env", "deployment/knative-operator", "-n", "knative-operator", ...limits);
    const files = await sandbox.project("files");
    files.file("install.json", JSON.stringify({ apiVersion: "v1", kind: "List", items: INSTALL }));
    await kubectl(sandbox, "apply", "-f", join(files.folder, "install.json"));

    const { code, stdout, output } = await waiting;

    expect(output).toMatch(/^Waiting \(\d+s\): /m);
    expect(code).toBe(0);
    expect(JSON.parse(stdout).parts).toMatchObject([
      { part: "operator", namespace: "knative-operator", version: "1.23.0", ready: true },
      {
        part: "serving",
        version: "1.22.1",
        managedBy: "kubectl",
        ingress: { enabled: ["kourier"] },
        settings: { "high-availability.replicas": 2 },
      },
      { part: "eventing", version: "1.23.0", sources: [] },
    ]);
  });

  it("prints stack config that the root project previews", async () => {
    const project = await sandbox.project("config", (created) => created.asRootProject());
    project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
    const settings = readFileSync(join(project.folder, "Pulumi.config.yaml"), "utf8");
    const { stdout, output } = await command("import", "-o", "yaml");
    await setSecret(project.file("Pulumi.config.yaml", settings + stdout), output);

    const { changes } = await project.preview();

    // With a secret in it, Pulumi masks the whole spec. An adoption is refused where it drops a setting or changes the version.
    expect(changes).toContain("create knative-serving");
    const serving = JSON.parse((await project.pulumi("config", "get", "serving")).stdout);
    expect(serving).toMatchObject({
      version: "1.22.1",
      domain: "apps.example.com",
      workloads: { controller: { env: [WORDS] } },
    });
    expect(stdout).not.toContain("${a}");
  });

  it("prints a program that adopts it with no Knative pod restarted", async () => {
    await sandbox.api.patch("ConfigMap", "knative-serving/config-gc", { data: { "min-non-active-revisions": "7" } });
    const before = [await knativePods(sandbox), await resourceUids(sandbox), await budgets()];

    const { code, stdout, output } = await command("import");
    const project = await sandbox.project("imported", (created) =>
      created.file("Pulumi.yaml", "name: imported\nruntime: nodejs\n").file("index.ts", stdout),
    );
    project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
    await setSecret(project, output);
    await project.up();

    expect(code).toBe(0);
    expect(stdout).toContain('gc: { "min-non-active-revisions": "7" }');
    expect(output).toContain('has no workload "domain-mapping"');
    expect(output).not.toContain("will refuse");
    expect([await knativePods(sandbox), await resourceUids(sandbox), await budgets()]).toEqual(before);
    const status = await command("status");
    expect(status.stdout).toMatch(/Serving +knative-serving +1\.22\.1 +yes +Pulumi stack imported\/imported/);
    expect(status.stdout).toMatch(/kourier +\S+ +127\.0\.0\.80/);
  });

  it("gives the reason when a pod cannot start, although the Operator says Ready", async () => {
    const spec = { registry: { override: { "autoscaler/autoscaler": `registry.test/${UNPULLABLE}` } } };
    await sandbox.api.patch("KnativeServing", "knative-serving/knative-serving", { spec });

    const { code } = await until("the reason", async () => {
      const result = await command("status");
      return result.stdout.includes("Deployment autoscaler: ImagePullBackOff") ? result : undefined;
    });

    expect(code).toBe(3);
  });
});

import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { run } from "../sandbox/processes";
import type { Project } from "../sandbox/project";
import { helmChart } from "../sandbox/release-server";
import { tool } from "../sandbox/tools";
import { knativePods, kubectl, resourceUids, useSandbox } from "./support";

const SERVING = {
  apiVersion: "operator.knative.dev/v1beta1",
  kind: "KnativeServing",
  metadata: { name: "knative-serving", namespace: "knative-serving" },
  spec: {
    version: "1.22",
    ingress: { kourier: { enabled: true } },
    config: {
      "config-network": { "ingress-class": "kourier.ingress.networking.knative.dev" },
      gc: { "min-non-active-revisions": "5" },
    },
    deployments: [{ name: "controller", labels: { team: "a" } }],
  },
};
const serving = {
  version: "1.22.1",
  config: { gc: { "min-non-active-revisions": 5 } },
  workloads: { controller: { labels: { team: "a" } } },
};
const SAME = { version: "1.23", serving, eventing: { enabled: false } };

async function installServing(sandbox, project: Project, ...flags: string[]) {
  await kubectl(
    sandbox,
    "set",
    "env",
    "deployment/knative-operator",
    "-n",
    "knative-operator",
    "KUBE_API_QPS=200",
    "KUBE_API_BURST=400",
  );
  await kubectl(sandbox, "create", "namespace", "knative-serving");
  await kubectl(
    sandbox,
    "apply",
    ...flags,
    "-f",
    join(project.file("serving.json", JSON.stringify(SERVING)).folder, "serving.json"),
  );
  await kubectl(sandbox, "wait", "knativeserving", "-A", "--all", "--for=condition=Ready", "--timeout=120s");
}

describe("an install made by kubectl", () => {
  const sandbox = useSandbox();
  let project: Project, before: unknown;
  const running = async () => [await knativePods(sandbox), await resourceUids(sandbox)];

  it("is refused without adopt", async () => {
    project = await sandbox.project("adoption");
    project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
    await kubectl(sandbox, "apply", "--server-side", "-f", `${sandbox.releases.url}/knative-v1.23.0/operator.yaml`);
    await installServing(sandbox, project);
    before = await running();

    expect(await project.stack(SAME).upFails()).toMatch(
      /KnativeServing knative-serving\/knative-serving exists already, made by another tool/,
    );
  });

  it("is refused with another version, another ingress or fewer settings, and the difference is shown", async () => {
    const output = await project
      .stack({ ...SAME, adopt: true, serving: { ingress: "external", ingressClass: "ours" } })
      .upFails();

    expect(output).toContain('Set serving.version to "1.22.1"');
    expect(output).toContain("would also change the ingress from kourier");
    expect(output).toContain('spec.config.gc.min-non-active-revisions: "5" -> (unset)');
    expect(output).toContain('spec.workloads.controller.labels.team: "a" -> (unset)');
  });

  it("is adopted with no Knative pod restarted", async () => {
    await project.stack({ ...SAME, adopt: true }).up();

    expect(await running()).toEqual(before);
    expect((await sandbox.api.get("ClusterRole", "knative-serving-admin")).rules.length).toBeGreaterThan(1);
  });

  it("stays when the adoption is reverted", async () => {
    await project.program("").up();

    expect(await running()).toEqual(before);
    expect(await sandbox.api.names("Deployment", "knative-operator")).toHaveLength(2);
  });

  it("is managed like our own once adopt is removed: a deleted line goes, whoever first wrote it", async () => {
    await project.stack({ ...SAME, adopt: true }).up();
    await project.stack({ ...SAME, serving: { ...serving, config: {} } }).up();

    const { spec } = await sandbox.api.get("KnativeServing", "knative-serving/knative-serving");
    expect(Object.keys(spec.config)).toEqual(["network"]);
    expect(spec).not.toHaveProperty("deployments");
    expect(await running()).toEqual(before);
  });
});

describe("an install made by Helm", () => {
  const sandbox = useSandbox();

  it("is adopted, with the command that retires Helm's record, and a warning for a line that only Helm can delete", async () => {
    const project = await sandbox.project("adoption");
    project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
    const chart = helmChart(sandbox.config, "1.23.0", join(sandbox.folder, "chart"));
    await run(await tool("helm"), ["install", "operator", chart, "-n", "knative-operator", "--create-namespace"], {
      env: sandbox.env,
    });
    await installServing(sandbox, project, "--field-manager=helm");
    const pods = await knativePods(sandbox);

    const output = await project.stack({ ...SAME, adopt: true }).up();

    const [, command] = /retire the record alone: kubectl (.*)/.exec(output)!;
    expect(await kubectl(sandbox, ...command.split(" "))).toMatch(/sh.helm.release.v1.operator.v1" deleted/);
    expect(await project.stack({ ...SAME, serving: { ...serving, config: {} } }).up()).toMatch(
      /\[stale-setting\]\n\s+spec.config.gc/,
    );
    expect(await knativePods(sandbox)).toEqual(pods);
  });
});

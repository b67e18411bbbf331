// Previews as a pull request runs them: with the shipped read-only role, and through `knative-stack summary`.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { previewRole } from "../../src/cli/role";
import { Api, pathOf } from "../sandbox/api";
import { start, until } from "../sandbox/processes";
import { CHECKOUT, type Project } from "../sandbox/project";
import { readerKubeconfig, useSandbox } from "./support";

describe("a pull request's preview", () => {
  const sandbox = useSandbox();
  let project: Project;
  let reader: Api;
  let kubeconfig: string;

  beforeAll(async () => {
    kubeconfig = await readerKubeconfig(sandbox, previewRole());
    reader = new Api(sandbox.api.server, sandbox.api.ca, (await sandbox.api.serviceAccountToken("ci", "preview"))!);
    project = await sandbox.project("review");
    return () => reader.close();
  });

  /** `serving` and `eventing` are JavaScript. */
  function edit(version: string, { serving = "{}", eventing = "{}", password = "first-password" } = {}) {
    const login = JSON.stringify({ auths: { "registry.test": { password } } });
    project.program(`
      new KnativeStack("knative", {
        version: "${version}",
        operator: { version: "1.23.0" },
        registry: { dockerConfigJson: pulumi.secret(${JSON.stringify(login)}) },
        serving: ${serving},
        eventing: ${eventing},
      });`);
  }

  async function review(...flags: string[]) {
    const env = { ...project.env, KUBECONFIG: kubeconfig };
    const preview = await project.start(["preview", "--json", ...flags], { env }).ended;
    expect(preview.stdout).not.toContain("cluster-unreadable");
    const file = join(dirname(project.folder), "preview.json");
    writeFileSync(file, preview.stdout);
    const command = [join(CHECKOUT, "dist", "cli", "main.js"), "summary", file, "--fail-on-destructive"];
    const { code, output } = await start(process.execPath, command, { env }).ended;
    return { markdown: output, code, previewCode: preview.code };
  }

  /** The uids of the pods of each Deployment and StatefulSet that has some. */
  async function podsByWorkload() {
    const { api } = sandbox;
    const pods = (await api.list("Pod")).filter(({ metadata }) => !metadata.deletionTimestamp);
    const entries = [...(await api.list("Deployment")), ...(await api.list("StatefulSet"))].map(
      ({ metadata: { name, namespace }, spec }): [string, string[]] => [
        name,
        pods
          .filter(({ metadata }) => metadata.namespace === namespace)
          .filter(({ metadata }) =>
            Object.entries(spec.selector.matchLabels).every(([key, value]) => metadata.labels[key] === value),
          )
          .map(({ metadata }) => metadata.uid),
      ],
    );
    return new Map(entries.filter(([, uids]) => uids.length > 0));
  }

  /** Runs the update. Among the workloads that run pods, those that the summary names lose them, and no other does. */
  async function expectRestartsAsSaid(markdown: string) {
    const said = [...markdown.matchAll(/Restarts (.*)/g)].flatMap(([, names]) => names.match(/(?<=`)[\w-]+(?=`)/g)!);
    const before = await podsByWorkload();
    await project.up();
    const after = await podsByWorkload();
    const restarted = [...before].filter(([name, uids]) => uids.some((uid) => !after.get(name)?.includes(uid)));

    expect(restarted.length).toBeGreaterThan(0);
    expect(restarted.map(([name]) => name).sort()).toEqual(said.filter((name) => before.has(name)).sort());
  }

  it("shows a first install", async () => {
    edit("1.21");

    const { markdown, code } = await review();

    expect(markdown).toMatch(/### Serving\n\n- Installs 1\.21\.\d+ in `knative-serving`\n- Ingress: kourier\n/);
    expect(markdown).toMatch(/### Eventing\n\n- Installs 1\.21\.\d+ in `knative-eventing`\n/);
    expect(markdown).toMatch(/### Operator\n\n- Installs 1\.23\.0 in `knative-operator` \(\d+ objects\)\n$/);
    expect(code).toBe(0);
    await project.up();
  });

  it("shows an upgrade with its steps, and names the workloads that then restart", async () => {
    edit("1.23");

    const { markdown, code } = await review();

    for (const part of ["Serving", "Eventing"]) {
      expect(markdown).toMatch(
        new RegExp(`### ${part}\n\n- Upgrade: 1\\.21\\.\\d+ → 1\\.23\\.0\n- Steps: through 1\\.22\\.\\d+\n- Restarts `),
      );
    }
    expect(markdown).not.toContain("### Operator");
    expect(code).toBe(0);
    await expectRestartsAsSaid(markdown);
  });

  it("shows no change where only the records of those steps go", async () => {
    expect(await review()).toEqual({ markdown: "## Knative preview: no changes\n", code: 0, previewCode: 0 });
  });

  const tuned = (secret: string) => ({
    serving: `{
      config: { autoscaler: { "max-scale": 20, "max-sclae": 1 }, logging: { "loglevel.controller": pulumi.secret("${secret}") } },
      workloads: { activator: { resources: { requests: { cpu: "400m" } } }, controller: { replicas: 2 } },
    }`,
    eventing: `{ spec: { sinkBindingSelectionMode: "inclusion" } }`,
  });

  it("shows each changed setting and a warning, and names the workloads that then restart", async () => {
    edit("1.23", tuned("dpanic"));

    const { markdown, code } = await review();

    expect(markdown).toMatch(/### Warnings\n\n```text\nknative: serving\.config\.autoscaler.*\[unknown-config-key]/);
    expect(markdown).toContain('- `config.autoscaler.max-scale`: unset → `"20"`\n');
    expect(markdown).toContain('- `workloads.activator.resources.activator.requests.cpu`: unset → `"400m"`\n');
    expect(markdown).toContain("- `workloads.controller.replicas`: unset → `2`\n");
    expect(markdown).not.toContain("dpanic");
    expect(code).toBe(0);
    await expectRestartsAsSaid(markdown);
  });

  it("says that secrets change without showing them, even under --show-secrets, and what is not known yet", async () => {
    const eventing = `{ spec: { sinkBindingSelectionMode: "inclusion" }, defaultBrokerClass: new k8s.core.v1.ConfigMap("new").id }`;
    edit("1.23", { ...tuned("fatal"), eventing, password: "second-password" });

    const { markdown, code } = await review("--show-secrets");

    expect(markdown).toContain('- `config.logging["loglevel.controller"]`: secret, changed\n');
    expect(markdown).toContain("- New credentials in the pull Secret\n- No workload restarts\n");
    expect(markdown).toContain("- `defaultBrokerClass`: unset → unknown until the update\n");
    expect(markdown).toContain("### Outside Knative\n\n- 1 resource: 1 to create.");
    expect(markdown).not.toMatch(/dpanic|fatal|-password/);
    expect(code).toBe(0);
  });

  it("shows the refusal to remove a component that is in use", async () => {
    const broker = { apiVersion: "eventing.knative.dev/v1", kind: "Broker", metadata: { name: "b", namespace: "ci" } };
    await sandbox.api.apply(broker);
    edit("1.23", { serving: "{ enabled: false }", eventing: "{ enabled: false }" });

    const { markdown, previewCode } = await review();

    expect(previewCode).not.toBe(0);
    expect(markdown).toMatch(/^## Knative preview: refused\n/);
    expect(markdown).toContain("eventing.enabled: Eventing is still needed by Broker ci/b. [in-use]\n");
    const path = pathOf("Broker", "ci/b", broker.apiVersion);
    await sandbox.api.call("DELETE", path);
    await until("the Broker to go", async () => !(await sandbox.api.call("GET", path)));
  });

  it("puts a removal first, and fails on it", async () => {
    edit("1.23", { ...tuned("dpanic"), eventing: "{ enabled: false }" });

    const { markdown, code, previewCode } = await review();

    expect(markdown).toMatch(
      /^## Knative preview: destructive changes\n\n### Destructive\n\n- \*\*Deletes Eventing\*\*.*\n- \*\*Deletes the namespace `knative-eventing`\*\*.*\n\n/,
    );
    expect({ code, previewCode }).toEqual({ code: 2, previewCode: 0 });
  });

  it("has a role that can neither write nor read a Secret", async () => {
    const serving = "knative-serving/knative-serving";
    expect(await reader.get("KnativeServing", serving)).toBeDefined();

    await expect(reader.get("Secret", "knative-serving/knative-stack-registry")).rejects.toThrow(": 403 ");
    await expect(reader.list("Secret")).rejects.toThrow(": 403 ");
    await expect(reader.patch("KnativeServing", serving, { spec: { version: "1.22" } })).rejects.toThrow(": 403 ");
    await expect(reader.delete("Namespace", "knative-eventing")).rejects.toThrow(": 403 ");
    const { rules } = await sandbox.api.get("ClusterRole", "knative-stack-preview");
    expect(new Set(rules.flatMap(({ verbs }) => verbs))).toEqual(new Set(["get", "list"]));
  });
});

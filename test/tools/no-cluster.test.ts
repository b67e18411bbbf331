// What the real engine and provider do where no cluster may be read. The ambient one counts its callers, and hangs up.
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { load } from "js-yaml";
import { beforeAll, expect, it } from "vitest";
import { Api } from "../sandbox/api";
import { run } from "../sandbox/processes";
import { CHECKOUT, type Project } from "../sandbox/project";
import { CORE_TOOLS } from "../sandbox/tool-list";
import { tools } from "../sandbox/tools";
import { openWorkspace } from "../sandbox/workspace";

let project: Project;
let calls = 0;

beforeAll(async () => {
  const decoy = createServer((socket) => (calls++, socket.destroy())).listen(0, "127.0.0.1");
  await once(decoy, "listening");
  const workspace = await openWorkspace(await tools(CORE_TOOLS));
  const server = `https://127.0.0.1:${(decoy.address() as AddressInfo).port}`;
  writeFileSync(workspace.kubeconfig, new Api(server, "", "token").kubeconfig());
  project = await workspace.project("no-cluster");
  return () => (decoy.close(), workspace.stop());
});

const node = (...args: string[]) => run(process.execPath, args, { cwd: project.folder, env: project.env });

it("reads no cluster under mocks", async () => {
  const test = `
    const pulumi = require("@pulumi/pulumi");
    pulumi.runtime.setMocks({ newResource: ({ name, inputs }) => ({ id: name, state: inputs }), call: () => ({}) }).then(() =>
      new (require("knative-stack").KnativeStack)("knative").servingVersion.apply(console.log));`;

  expect([(await node("-e", test)).stdout, calls]).toEqual(["1.23.0\n", 0]);
});

it("reports every mistake in the args in one error, without a stack trace", async () => {
  const serving = {
    ingres: "kourier",
    workloads: { activater: { replicas: 2 } },
    config: { autoscalar: { "max-scale": 2 } },
  };
  const output = await project.stack({ serving }).fails("preview");

  expect(output).toMatch(/error: KnativeStack found 3 problems:/);
  expect(output.match(/^\s+error:/gm)).toHaveLength(1);
  expect(output).not.toMatch(/^\s+at /m);
});

it("renders to a directory without reading a cluster", async () => {
  const provider = `new k8s.Provider("files", { renderYamlToDirectory: "out" })`;
  project.env.KUBECONFIG = undefined;

  await project.program(`new KnativeStack("knative", {}, { provider: ${provider} });`).up();

  const files = readdirSync(join(project.folder, "out"), { recursive: true });
  expect(files.filter((name) => /\.yaml$/.test(String(name)))).toHaveLength(38);
});

it("lists the Operator's images from its release", async () => {
  const command = join(CHECKOUT, "dist/cli/main.js");

  const { stdout } = await node(command, "images", "1.23", "--mirror", "registry.test/knative", "-o", "pairs");

  expect(stdout.match(/ registry\.test\/knative\/\S+\/operator\/cmd\/\w+@sha256:/g)).toHaveLength(2);
});

it("renders a Service's files and secrets to a directory, with their contents", async () => {
  const service = `{ image: "app:1", files: { "/etc/motd": "a greeting" }, env: [{ name: "TOKEN", value: pulumi.secret("hunter2") }] }`;

  await project
    .program(
      `new KnativeService("web", ${service}, { provider: new k8s.Provider("apps", { renderYamlToDirectory: "apps" }) });`,
    )
    .up();

  const folder = join(project.folder, "apps", "1-manifest");
  const objects = readdirSync(folder).map((name) => load(readFileSync(join(folder, name), "utf8")) as any);
  const [files, secrets] = ["ConfigMap", "Secret"].map((kind) => objects.find((object) => object.kind === kind));
  expect([files.data, secrets.data]).toEqual([{ "etc.motd": "a greeting" }, { TOKEN: btoa("hunter2") }]);
  for (const { metadata } of [files, secrets])
    expect(JSON.stringify(objects.find(({ kind }) => kind === "Service"))).toContain(metadata.name);
});

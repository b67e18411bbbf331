import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { summarize } from "../../src/cli/summary";
import { parsePreview } from "../../src/cli/summary/preview";
import { countedLogin } from "../sandbox/counted-login";
import { run } from "../sandbox/processes";
import type { Project } from "../sandbox/project";
import { namespace, useSandbox } from "./support";

const sandbox = useSandbox();
let project: Project;

/** The ambient cluster: it counts its callers, and hangs up. */
let calls = 0;
const decoy = createServer((socket) => (calls++, socket.destroy()));

const OPERATOR_ONLY = { serving: { enabled: false }, eventing: { enabled: false } };
const withProvider = (settings: string, args = {}, opts = "{ provider }") =>
  project.program(
    `const provider = new k8s.Provider("cluster", ${settings}); new KnativeStack("knative", ${JSON.stringify(args)}, ${opts});`,
  );

/** Two contexts; the current one is the decoy. */
function twoClusters(user?: object) {
  const config = JSON.parse(sandbox.api.kubeconfig(user));
  config.clusters.push({
    name: "decoy",
    cluster: { server: `https://127.0.0.1:${(decoy.address() as AddressInfo).port}` },
  });
  config.contexts.push({ name: "decoy", context: { cluster: "decoy", user: "sandbox" } });
  return JSON.stringify({ ...config, "current-context": "decoy" });
}

beforeAll(async () => {
  await once(decoy.listen(0, "127.0.0.1"), "listening");
  project = await sandbox.project("providers");
  project.file("ambient", twoClusters());
  project.env.KUBECONFIG = join(project.folder, "ambient");
});
afterAll(() => void decoy.close());

it("previews every child while the kubeconfig is unknown, and an unknown value hides only its own check", async () => {
  const program = (cpu) => `
    const other = new k8s.Provider("other", { kubeconfig: ${JSON.stringify(sandbox.kubeconfig)} });
    const unknown = new k8s.core.v1.ConfigMap("cluster", {}, { provider: other }).id;
    const provider = new k8s.Provider("cluster", { kubeconfig: unknown });
    const workloads = { activator: { resources: { requests: { cpu: pulumi.output("${cpu}"), memory: unknown } } } };
    new KnativeStack("knative", { serving: { domain: unknown, workloads } }, { providers: [provider] });`;

  const { changes, json } = await project.program(program("400m")).preview();
  const output = await project.program(program("lots")).fails("preview");

  expect(changes.filter((change) => change.startsWith("create knative"))).toHaveLength(44);
  expect(json.match(/the cluster's checks were skipped/g)).toHaveLength(1);
  expect(output).toMatch(
    /found 1 problem:\n\s+serving.workloads.activator.resources.requests.cpu: "lots" is not a quantity/,
  );
  expect(output).not.toMatch(/^\s+at /m);
  expect(calls).toBe(0);
});

it("says of each application that a preview could not check, and so does its summary", async () => {
  const { json } = await project
    .program(
      `const other = new k8s.Provider("other", { kubeconfig: ${JSON.stringify(sandbox.kubeconfig)} });
      const unknown = new k8s.core.v1.ConfigMap("cluster", {}, { provider: other }).id;
      new KnativeService("no-cluster", { image: "app:1" }, { provider: new k8s.Provider("cluster", { kubeconfig: unknown }) });
      new KnativeBroker("no-namespace", { namespace: unknown }, { provider: other });
      const reference = new k8s.Provider("reference", { kubeconfig: ${JSON.stringify(sandbox.kubeconfig)} });
      delete reference.kubeconfig;
      new KnativeBroker("no-settings", {}, { provider: reference });
      new KnativeBroker("checked", {}, { provider: other });`,
    )
    .preview();

  const { markdown } = summarize(parsePreview(json, "preview"));
  expect(markdown).toMatch(/^## Knative preview: changes\n\n\*\*This preview was not checked against the cluster/);
  expect(markdown.match(/^.*?is not known( yet)?/gm)?.sort()).toEqual([
    "no-cluster: provider: its kubeconfig is not known yet",
    "no-namespace: provider: the namespace is not known yet",
    "no-settings: provider: the component was given only a reference to it, so its cluster is not known",
  ]);
});

it("refuses two applications with one object or one domain on a cluster, whatever their providers", async () => {
  const kubeconfigs = [
    sandbox.api.kubeconfig(),
    sandbox.api.kubeconfig().replace(sandbox.api.server, `${sandbox.api.server}/`),
  ];
  await sandbox.api.apply(namespace("other"));
  const withApps = (apps: string) =>
    project.program(`const [a, b] = ${JSON.stringify(kubeconfigs)}.map((kubeconfig, index) => ({ provider: new k8s.Provider("p" + index, { kubeconfig }) }));
      const web = new KnativeService("web", { image: "app:1", domains: ["web.example.com"] }, a);
      b.dependsOn = [web];
      ${apps}`);

  expect(await withApps(`new KnativeService("twin", { name: "web", image: "app:1" }, b);`).fails("preview")).toMatch(
    /name: urn:.*::web has Service default\/web too. \[duplicate-object\]/,
  );
  expect(
    await withApps(
      `new KnativeService("web-2", { namespace: "other", image: "app:1", domains: ["web.example.com"] }, b);`,
    ).fails("preview"),
  ).toMatch(/domains: urn:.*::web has ClusterDomainClaim web.example.com too. \[duplicate-object\]/);
  const { changes } = await withApps(
    `new KnativeBroker("web", {}, b); new KnativeService("far", { name: "web", namespace: "other", image: "app:1" }, b);`,
  ).preview();
  expect(changes).toEqual(expect.arrayContaining(["create web-service", "create web-broker", "create far-service"]));
});

it("checks what an application needs in a program of the Automation API too", async () => {
  const inline = await sandbox.project("inline");
  inline.file(
    "run.js",
    `const { LocalWorkspace } = require("@pulumi/pulumi/automation"), { KnativeBroker } = require("knative-stack");
    async function preview(namespace) {
      const program = async () => void new KnativeBroker("events", { namespace });
      const stack = await LocalWorkspace.createOrSelectStack({ projectName: "inline", stackName: "inline", program });
      return stack.preview().then(() => "passed", ({ message }) => /needs Namespace \\w+/.exec(message)?.[0] ?? message);
    }
    (async () => console.log(JSON.stringify([await preview("nowhere"), await preview("default")])))();`,
  );

  const { stdout } = await run(process.execPath, ["run.js"], { cwd: inline.folder, env: inline.env });

  expect(JSON.parse(stdout)).toEqual(["needs Namespace nowhere", "passed"]);
});

it("logs in once for a stack and its applications, also through two providers", async () => {
  const { kubeconfig, takeCount } = countedLogin(sandbox);

  const { changes, json } = await project
    .program(
      `const providers = ["a", "b"].map((name) => new k8s.Provider(name, ${JSON.stringify({ kubeconfig })}));
      new KnativeStack("knative", ${JSON.stringify(OPERATOR_ONLY)}, { provider: providers[0] });
      for (let index = 0; index < 20; index++) new KnativeService("app-" + index, { image: "app:1" }, { provider: providers[index % 2] });`,
    )
    .preview();

  expect(changes).toContain("create app-19-service");
  expect(json).not.toContain("[cluster-unreadable]");
  expect(takeCount()).toBe(1);
});

it("contacts only the provider's context, logs in through its exec plugin, and applies transforms", async () => {
  const credential = {
    apiVersion: "client.authentication.k8s.io/v1",
    kind: "ExecCredential",
    status: { token: sandbox.api.token },
  };
  const exec = {
    apiVersion: credential.apiVersion,
    interactiveMode: "Never",
    command: "echo",
    args: [JSON.stringify(credential)],
  };
  const settings = JSON.stringify({ kubeconfig: twoClusters({ exec }), context: "sandbox" });
  const transform = `({ type, props, opts }) => type.endsWith(":Namespace") ? { props: { ...props, metadata: { ...props.metadata, labels: { by: "transform" } } }, opts } : undefined`;

  await withProvider(settings, OPERATOR_ONLY, `{ provider, transforms: [${transform}] }`).up();
  const output = await withProvider(settings, { ...OPERATOR_ONLY, operator: { createNamespace: false } }).fails(
    "preview",
  );

  expect((await sandbox.api.get("Namespace", "knative-operator")).metadata.labels.by).toBe("transform");
  expect(output).toContain("[namespace-removal]");
  expect(calls).toBe(0);
});

it("takes the default provider's cluster from stack config before the ambient files", async () => {
  project = Object.assign(await sandbox.project("default-provider"), { env: project.env });
  await project.pulumi("config", "set", "kubernetes:context", "sandbox");

  expect(await project.stack(OPERATOR_ONLY).fails("preview")).toContain("[already-installed]");
  expect(calls).toBe(0);
});

it("reads no cluster for a provider whose environment is mapped, and warns of client-side apply", async () => {
  const { output } = await project
    .program(
      `
      const args = ${JSON.stringify({ ...OPERATOR_ONLY, operator: { enabled: false } })};
      const mapped = new k8s.Provider("mapped", { context: "sandbox" }, { envVarMappings: { OTHER: "KUBECONFIG" } });
      new KnativeStack("a", args, { provider: mapped });
      new KnativeStack("b", args, { provider: new k8s.Provider("plain", { context: "sandbox", enableServerSideApply: false }) });`,
    )
    .pulumi("preview");

  expect(output).toMatch(/warning: provider: its envVarMappings set KUBECONFIG.*\[cluster-unreadable\]/);
  expect(output).toMatch(/warning: provider: with enableServerSideApply false.*\[client-side-apply\]/);
  expect(calls).toBe(0);
});

it("never takes a failed read for an empty cluster: a warning in preview, a failure in up", async () => {
  const nobody = await sandbox.api.serviceAccountToken("default", "default");
  withProvider(JSON.stringify({ kubeconfig: sandbox.api.kubeconfig({ token: nobody }) }), OPERATOR_ONLY);
  expect(await project.upFails()).toMatch(
    /error: KnativeStack found 1 problem:\n\s+provider: .* answered 403 .*\[cluster-unreadable\]/,
  );

  const { output } = await withProvider("{}").pulumi("preview");
  expect(output).toMatch(/warning: provider: https:\/\/127.0.0.1:\d+ cannot be reached/);
  expect(calls).toBeGreaterThan(0);
});

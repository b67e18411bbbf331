// Whatever makes Pulumi replace the children: it must not end with Knative deleted.
import { beforeAll, expect, it, onTestFinished } from "vitest";
import type { Project } from "../sandbox/project";
import { startSimulatedSandbox } from "../sandbox/simulated";
import { knativePods, resourceUids, respelledProvider, servingFaults, useSandbox } from "./support";

const sandbox = useSandbox();
let project: Project;
let respelled: string;

const ARGS = { eventing: { enabled: false }, timeoutSeconds: 90 };
const provider = (name = "c", settings = "{}", opts = "{}") =>
  `provider: new k8s.Provider("${name}", { upsertExistingObjects: true, ...${settings} }, ${opts})`;

async function uids() {
  const kinds = ["Namespace", "CustomResourceDefinition", "ClusterRole", "Deployment"];
  const objects = (await Promise.all(kinds.map((kind) => sandbox.api.list(kind)))).flat();
  return [objects.map(({ metadata }) => metadata.uid), await resourceUids(sandbox), await knativePods(sandbox)];
}

beforeAll(async () => {
  project = await sandbox.project("replacement");
  respelled = await respelledProvider(sandbox, project);
  // From 4.29 on, the provider needs this to take over its predecessor's objects.
  project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
  await project.stack(ARGS).up();
});

it("passes another provider that names the cluster in the same words, as the engine then replaces nothing", async () => {
  const { changes } = await project.stack(ARGS, `{ ${provider()} }`).preview();

  expect(changes).toContain("update knative-serving");
  expect(changes.filter((change) => !change.startsWith("update"))).toEqual(["create c"]);
});

it("refuses another provider for the same cluster, and keeps every uid on the way that it prints", async () => {
  const before = await uids();
  const other = provider("c", respelled);
  project.stack(ARGS, `{ ${other} }`);

  expect(await project.fails("preview")).toMatch(/\[provider-change\][^]*1\. With the old .* retainOnDelete: true/);
  // Without a preview it is the engine that refuses, as the namespaces are registered with `import`.
  expect(await project.upFails()).toContain("`import`");
  expect(await uids()).toEqual(before);

  await project.stack(ARGS, "{ retainOnDelete: true }").up();
  await project.stack(ARGS, `{ ${other}, retainOnDelete: true }`).up();
  await project.stack(ARGS, `{ ${other} }`).up();

  expect(await uids()).toEqual(before);
  const { metadata } = await sandbox.api.get("Namespace", "knative-serving");
  expect(metadata.annotations).not.toHaveProperty("knative-stack/retained");
});

it("passes a provider that is renamed with an alias and edited", async () => {
  const renamed = provider(
    "d",
    `{ ...${respelled}, suppressDeprecationWarnings: true }`,
    `{ aliases: [{ name: "c" }] }`,
  );

  const { changes } = await project.stack(ARGS, `{ ${renamed} }`).preview();

  expect(changes.filter((change) => !change.startsWith("update"))).toEqual([]);
  project.stack(ARGS, `{ ${provider("c", respelled)} }`);
});

it("refuses to replace a namespace or a CRD", async () => {
  const before = await uids();
  const namespace = ["--replace", await project.urn("knative-serving-namespace")];
  const crd = await project.urn("knative-operator-customresourcedefinition-knativeservings.operator.knative.dev");

  const preview = await project.fails("preview", ...namespace, "--replace", crd);
  expect(await project.upFails(...namespace)).toContain("`import`");

  expect(preview).toMatch(/replacing Namespace knative-serving deletes .*\[namespace-removal\]/);
  expect(preview).toMatch(/replacing CustomResourceDefinition knativeservings.* \[operator-removal\]/);
  expect(await uids()).toEqual(before);
});

it.each([
  ["knative-operator-deployment-knative-operator", "Deployment", "knative-operator/knative-operator"],
  ["knative-serving", "KnativeServing", "knative-serving/knative-serving"],
])("brings %s back after --replace", async (name, kind, id) => {
  const before = await sandbox.api.get(kind, id);

  await project.up("--replace", await project.urn(name));

  expect((await sandbox.api.get(kind, id)).metadata.uid).not.toBe(before.metadata.uid);
  expect(await servingFaults(sandbox)).toEqual([]);
});

it("refuses a provider that an edit replaces, by the stamps and so without a preview too", async () => {
  const before = await uids();

  expect(await project.stack(ARGS, `{ ${provider()} }`).upFails()).toContain("[provider-change]");

  expect(await uids()).toEqual(before);
});

it("moves to another cluster, where Knative runs before it leaves this one", async () => {
  const other = await startSimulatedSandbox();
  onTestFinished(() => other.stop());
  let faultsThere: Promise<string[]> | undefined;
  const stops = ["KnativeServing", "Namespace", "Deployment"].map((kind) =>
    sandbox.api.watch(kind, (type, { metadata }) => {
      if (type === "DELETED" || metadata.deletionTimestamp) faultsThere ??= servingFaults(other);
    }),
  );
  const edited = { ...ARGS, serving: { config: { autoscaler: { "max-scale": 7 } } } };

  await project.stack(edited, `{ ${provider("c", JSON.stringify({ kubeconfig: other.kubeconfig }))} }`).up();
  stops.forEach((stop) => stop());

  expect(await faultsThere).toEqual([]);
  expect(await servingFaults(other)).toEqual([]);
  expect((await other.api.get("ConfigMap", "knative-serving/config-autoscaler")).data["max-scale"]).toBe("7");
  expect((await sandbox.api.names("Namespace")).join()).not.toContain("knative");
});

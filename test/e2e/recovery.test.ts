// The cluster and the stack's state part ways: `up` says so, and what it prints leads back.
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { run, until } from "../sandbox/processes";
import { CHECKOUT, type Project, UP } from "../sandbox/project";
import { followKubectl, kubectl, resourceUids, servingFaults, useSandbox } from "./support";

const sandbox = useSandbox();
let project: Project;

const SERVING = "knative-serving/knative-serving";
const argsWith = (maxScale: number, more = {}) => ({
  timeoutSeconds: 90,
  serving: { config: { autoscaler: { "max-scale": maxScale } } },
  eventing: { enabled: false },
  ...more,
});
const maxScale = async () => (await sandbox.api.get("KnativeServing", SERVING)).spec.config.autoscaler["max-scale"];

beforeAll(async () => {
  project = await sandbox.project("recovery");
});

it("lets at most one of two racing stacks succeed, and the one that stays adopts the install", async () => {
  const rival = await sandbox.project("rival");
  // Each has read the empty cluster before either writes: its first namespace waits for the other's.
  const meeting = (own, other) => `{ transforms: [async ({ type }) => {
    const fs = require("fs");
    if (type.endsWith(":Namespace")) fs.writeFileSync(${JSON.stringify(join(own.folder, "ready"))}, "");
    while (type.endsWith(":Namespace") && !fs.existsSync(${JSON.stringify(join(other.folder, "ready"))}))
      await new Promise((resolve) => setTimeout(resolve, 20));
  }] }`;
  project.stack(argsWith(10), meeting(project, rival));
  rival.stack(argsWith(10), meeting(rival, project));

  const results = await Promise.all([project, rival].map((each) => each.start(UP).ended));

  const failures = results.filter(({ code }) => code !== 0);
  expect(failures.length).toBeGreaterThan(0);
  // From 4.29 on, the provider itself turns the second one away.
  for (const { output } of failures) expect(output).toMatch(/\[concurrent-install\]|already exists/);
  project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
  await project.stack(argsWith(10, { adopt: true })).up();
  delete project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS;
  await project.stack(argsWith(10)).up();
  expect(await servingFaults(sandbox)).toEqual([]);
});

it("warns of a value that was edited on the cluster, which --refresh undoes", async () => {
  await sandbox.api.patch("KnativeServing", SERVING, { spec: { config: { autoscaler: { "max-scale": "99" } } } });

  // With a plan, the engine also holds the update to the options that the children had in the preview.
  const preview = await project.pulumi("preview", "--save-plan", "plan.json");
  for (const output of [preview.output, await project.up("--plan", "plan.json")])
    expect(output).toMatch(/warning: serving: .*\[drift\][^]*max-scale: "99" -> "10"\n.*pulumi up --refresh/);

  expect(await project.up("--refresh")).not.toContain("[drift]");
  expect(await maxScale()).toBe("10");
});

it("fails where the custom resource was deleted by hand, with or without an edit, until --refresh", async () => {
  await kubectl(sandbox, "delete", "knativeserving", "-n", "knative-serving", "knative-serving");
  await until("its Deployments to go", async () => !(await sandbox.api.names("Deployment", "knative-serving"))[0]);
  const advice = /in the stack's state, and gone from the cluster.*\[missing\]\n.*pulumi up --refresh/;
  // Whether Kubernetes writes a deleted role again is chance, so this makes sure of one such ghost.
  await sandbox.api.apply({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: "knative-serving-admin" },
  });

  expect(await project.upFails()).toMatch(advice);
  expect(await project.stack(argsWith(11)).fails("preview")).toMatch(advice);

  await project.pulumi("up", "--yes", "--refresh");
  expect(await servingFaults(sandbox)).toEqual([]);
  expect(await maxScale()).toBe("11");
});

it("does the same for the Operator's namespace", async () => {
  const uids = await resourceUids(sandbox);
  await kubectl(sandbox, "delete", "namespace", "knative-operator");

  expect(await project.upFails()).toMatch(/operator: Namespace knative-operator is .*\[missing\]\n.*up --refresh/);

  await project.up("--refresh");
  expect(await servingFaults(sandbox)).toEqual([]);
  expect(await resourceUids(sandbox)).toEqual(uids);
});

it("takes back its own objects that the state has lost, and says what the provider needs for that", async () => {
  const uids = await resourceUids(sandbox);
  await project.forget(
    "knative-serving-namespace",
    "knative-operator-customresourcedefinition-knativeservings.operator.knative.dev",
  );
  project.stack(argsWith(12));

  const refusal = await project.fails("preview");
  expect(refusal).toMatch(/\[adopt-provider\]\n.*PULUMI_K8S_UPSERT_EXISTING_OBJECTS=true/);
  expect(refusal).toContain('waive "namespace-exists:knative-serving" for one update');

  project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
  await project.stack(argsWith(12, { skipChecks: ["namespace-exists:knative-serving"] })).pulumi("up", "--yes");
  delete project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS;
  expect(await resourceUids(sandbox)).toEqual(uids);
  expect(await maxScale()).toBe("12");
});

it("says the same after a destroy that retained everything", async () => {
  const program = `new KnativeStack("knative", ${JSON.stringify(argsWith(12))}, { retainOnDelete: true });`;
  await project.program(program).up();
  await project.destroy();

  const refusal = await project.program(program).fails("preview");

  expect(refusal).toMatch(/found 1 problem:\n.*\[adopt-provider\]/);
  project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
  await project.stack(argsWith(12)).up();
  expect(await servingFaults(sandbox)).toEqual([]);
});

it("prints the way to a clean cluster after a destroy that knew nothing of the custom resource", async () => {
  await project.forget("knative-serving");
  const destroy = project.start(["destroy", "--yes", "--skip-preview"]);
  await until("the CRD to hang", async () => {
    const crd = await sandbox.api.get("CustomResourceDefinition", "knativeservings.operator.knative.dev");
    return (
      crd.metadata.deletionTimestamp && (await sandbox.api.get("KnativeServing", SERVING)).metadata.deletionTimestamp
    );
  });
  const status = await run("node", [join(CHECKOUT, "dist/cli/main.js"), "status"], { env: sandbox.env }).catch(String);
  // The destroy holds the stack's lock for as long as it hangs.
  const twin = await sandbox.project("twin");
  const refusal = await twin.stack(argsWith(12)).fails("preview");

  expect(refusal).toMatch(
    /KnativeServing .* is being deleted, and is held by: the finalizer knativeservings.*\[terminating\]/,
  );
  expect(status).toMatch(/is held by: the finalizer knativeservings[^]*to finish its deletion, run: kubectl patch/);
  expect(await followKubectl(sandbox, refusal)).toHaveLength(2);
  expect((await destroy.ended).code).toBe(0);
  for (const kind of [
    "Namespace",
    "ClusterRole",
    "ClusterRoleBinding",
    "MutatingWebhookConfiguration",
    "ValidatingWebhookConfiguration",
  ])
    expect((await sandbox.api.names(kind)).filter((name) => /knative|kourier/.test(name))).toEqual([]);
});

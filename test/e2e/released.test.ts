// What users' state holds: the children's URNs, and an install that the first release made on an old CLI.
// The applications of the second release need real Knative, so test/real takes those over.
import { delimiter, dirname, join } from "node:path";
import { expect, it } from "vitest";
import { CHECKOUT, type Project } from "../sandbox/project";
import { FORMATS, useRelease } from "../sandbox/released";
import { tool } from "../sandbox/tools";
import { resourceUids, respelledProvider, useSandbox } from "./support";

const sandbox = useSandbox();

const observability = { "metrics-protocol": "prometheus" };
const ARGS = { serving: { namespace: "apps", config: { observability } }, eventing: { config: { observability } } };

const REPORTED = "exports.reported = stack.serving.status.version;";

const podUids = async () =>
  (await sandbox.api.list("Pod"))
    .filter(({ spec }) => spec.restartPolicy === "Always")
    .map(({ metadata }) => metadata.uid);

it("keeps the URN of every child of a full stack, which users' state holds", async () => {
  const project = await sandbox.project("urns");
  const serving = { serviceAccounts: { controller: { annotations: { a: "b" } } }, additionalManifests: ["extra.yaml"] };
  project.file("extra.yaml", "{ apiVersion: v1, kind: ConfigMap, metadata: { name: extra-config } }");

  const { json } = await project.stack({ registry: { dockerConfigJson: '{"auths":{}}' }, serving }).preview();

  const urns = JSON.parse(json).steps.map(({ urn }) => urn.replace("urn:pulumi:urns::urns::", ""));
  const list = urns.filter((urn) => urn.startsWith("knative-stack:")).sort();
  await expect(`${list.join("\n")}\n`).toMatchFileSnapshot(join(CHECKOUT, "api", "urns.txt"));
});

let project: Project;
let respelled: string;
let before: unknown[];
const running = async () => [await podUids(), await resourceUids(sandbox), await project.outputs()];

it("refuses an old CLI before it touches what the first release installed with that", async () => {
  project = await sandbox.project("released", async ({ env }) => {
    env.PATH = dirname(await tool("old-pulumi")) + delimiter + env.PATH;
    // The two CLIs would make different keys of the quick passphrase.
    env.PULUMI_CONFIG_PASSPHRASE = "released";
  });
  respelled = await respelledProvider(sandbox, project);
  const backToWorkingTree = await useRelease(project, FORMATS[1]);
  await project.stack(ARGS, "{}", REPORTED).up();
  before = await running();
  backToWorkingTree();

  expect(await project.upFails()).toMatch(/this Pulumi CLI is older than 3.182.0.*\[old-pulumi\]\n\s+Upgrade it/);
  expect(await running()).toEqual(before);
});

it("has nothing replaced, deleted or restarted, even by another provider, and gives its program the same status", async () => {
  project.env.PATH = sandbox.env.PATH;
  const { changes } = await project.preview();
  // Its stamps name no provider, so it is the engine that shows the replacement in a preview, and refuses it in `up`.
  project.stack(ARGS, `{ provider: new k8s.Provider("other", ${respelled}) }`);
  expect(await project.fails("preview")).toContain("[provider-change]");
  expect(await project.upFails()).toContain("`import`");
  await project.stack(ARGS, "{}", REPORTED).up();

  expect(changes).toContain("create knative-serving-drain");
  expect(changes.filter((change) => !/^(create|update) /.test(change))).toEqual([]);
  expect(await running()).toEqual(before);
  expect(before[2]).toMatchObject({ reported: "1.23.0" });
  expect((await project.preview()).changes).toEqual([]);
});

// What users' state holds: the children's URNs, and an install that the first release made and the working tree updates.
import { mkdirSync, symlinkSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { run } from "../sandbox/processes";
import { CHECKOUT } from "../sandbox/project";
import { resourceUids, useSandbox } from "./support";

const sandbox = useSandbox();

/** The commit of format version 1, which is built from this repository's history. */
const RELEASED = "305e5cd";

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

it("has nothing replaced, deleted or restarted, even by another provider, and gives its program the same status", async () => {
  const project = await sandbox.project("released");
  // TypeScript emits no JSON from under node_modules, so it is built beside that and linked in.
  const [old, link] = [join(project.folder, "released"), join(project.folder, "node_modules", "knative-stack")];
  for (const folder of [old, dirname(link)]) mkdirSync(folder);
  await run("sh", ["-c", `git archive ${RELEASED} src package.json tsconfig.json | tar -x -C "$0"`, old], {
    cwd: CHECKOUT,
  });
  // What only that release depends on is among the devDependencies.
  symlinkSync(join(CHECKOUT, "node_modules"), join(old, "node_modules"));
  await run(join(CHECKOUT, "node_modules/.bin/tsc"), ["--noCheck"], { cwd: old });
  symlinkSync(old, link);
  project.stack(ARGS, "{}", REPORTED);
  await project.up();
  const before = [await podUids(), await resourceUids(sandbox), await project.outputs()];

  unlinkSync(link);
  const { changes } = await project.preview();
  // Its stamps name no provider, so it is the engine that shows the replacement in a preview, and refuses it in `up`.
  project.stack(ARGS, `{ provider: new k8s.Provider("other", {}) }`);
  expect(await project.fails("preview")).toContain("[provider-change]");
  await project.upFails();
  await project.stack(ARGS, "{}", REPORTED).up();

  expect(changes).toContain("create knative-serving-drain");
  expect(changes.filter((change) => !/^(create|update) /.test(change))).toEqual([]);
  expect([await podUids(), await resourceUids(sandbox), await project.outputs()]).toEqual(before);
  expect(before[2]).toMatchObject({ reported: "1.23.0" });
  expect((await project.preview()).changes).toEqual([]);
});

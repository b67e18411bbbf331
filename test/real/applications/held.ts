// Four Services go from a good version to one that is Ready and answers 502. Each is rolled back with another tool.
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { kubectl } from "../../e2e/support";
import { pathOf } from "../../sandbox/api";
import { skipAfterFailure } from "../../sandbox/in-order";
import { until } from "../../sandbox/processes";
import { underRequests } from "../support";
import { apps, sandbox } from "./knative";

skipAfterFailure();
const NAMES = ["shop", "patched", "applied", "kn"];
let prod: Awaited<ReturnType<typeof apps>>;
let asEditor: string[];

beforeAll(async () => {
  prod = await apps("held");
  const metadata = { name: "on-call", namespace: "held" };
  const rbac = "rbac.authorization.k8s.io";
  await sandbox.api.apply({ apiVersion: "v1", kind: "ServiceAccount", metadata });
  await sandbox.api.apply({
    ...{ apiVersion: `${rbac}/v1`, kind: "RoleBinding", metadata },
    roleRef: { apiGroup: rbac, kind: "ClusterRole", name: "edit" },
    subjects: [{ kind: "ServiceAccount", ...metadata }],
  });
  const token = await sandbox.api.serviceAccountToken("held", "on-call");
  prod.project.file("on-call.json", sandbox.api.kubeconfig({ token }));
  asEditor = ["-n", "held", "--kubeconfig", "on-call.json"];
  return () => sandbox.api.delete("Namespace", "held");
});

const failing = (percent: number) => ({ env: [{ name: "FAIL_PERCENT", value: String(percent) }] });
const BROKEN = failing(100);

/** `ofShop` are further args of the Service `shop`. */
const write = (args: object, ofShop = {}, names = NAMES) =>
  prod.write(`for (const name of ${JSON.stringify(names)}) {
    new KnativeService(name, { ...app, ...${JSON.stringify(args)}, ...(name === "shop" && ${JSON.stringify(ofShop)}) });
  }`);

const answerOf = async (name: string) => (await prod.request(name)).body.trim().replace("Hello from ", "");
const answers = () => Promise.all(NAMES.map(answerOf));
/** The sandbox's ingress may report a route a moment before it serves it. */
const untilAnswered = (...revisions: string[]) =>
  Promise.all(revisions.map((each) => until(each, async () => (await answerOf(each.split("-")[0])) === each, 30)));
const FIRST_REVISIONS = NAMES.map((name) => `${name}-00001`);
const toFirst = (name: string) => [{ revisionName: `${name}-00001`, latestRevision: false, percent: 100 }];
const servedBy = async (name: string) =>
  (await prod.get("Service", name)).status.traffic.map(({ revisionName, percent }) => `${revisionName} ${percent}`);

it("rolls back with the role edit, and refuses a revision whose ConfigMap is gone", async () => {
  const config = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings", namespace: "held" } };
  await sandbox.api.apply(config);
  await write({}, { envFrom: [{ configMapRef: { name: "settings" } }] }).up();
  await write(BROKEN).up();
  await until("502", async () => (await answers()).every((answer) => answer === "the database is gone"));

  await sandbox.api.delete("ConfigMap", "held/settings");
  expect(await prod.command("rollback", "shop", ...asEditor)).toMatchObject({
    code: 1,
    output: expect.stringContaining("shop-00001 cannot start, so nothing was written: it needs ConfigMap settings"),
  });
  await sandbox.api.apply(config);
  const { code, output } = await prod.command("rollback", "shop", ...asEditor);

  expect([code, await servedBy("shop")], output).toEqual([0, ["shop-00001 100"]]);
  await untilAnswered("shop-00001");
  expect(output).toContain("shop now serves 100% shop-00001, in place of 100% shop-00002.");
  expect(output).toContain("knative-stack resume shop -n held");
});

it("keeps a rollback by our command, by kubectl and by kn through a preview, an unrelated update and a refresh", async () => {
  const patch = JSON.stringify({ spec: { traffic: toFirst("patched") } });
  await kubectl(sandbox, "patch", "ksvc", "patched", "-n", "held", "--type=merge", "-p", patch);
  const { apiVersion, kind, spec } = await prod.get("Service", "applied");
  const metadata = { name: "applied", namespace: "held" };
  const manifest = { apiVersion, kind, metadata, spec: { ...spec, traffic: toFirst("applied") } };
  prod.project.file("applied.json", JSON.stringify(manifest));
  await kubectl(sandbox, "apply", "-f", join(prod.project.folder, "applied.json"));
  const whole = await prod.get("Service", "kn");
  whole.spec.traffic = toFirst("kn");
  await sandbox.api.call("PUT", `${pathOf(kind, "held/kn", apiVersion)}?fieldManager=kn`, whole);
  await untilAnswered(...FIRST_REVISIONS);

  const { changes, json } = await prod.project.preview();
  expect(changes).toEqual([]);
  prod.project.file("preview.json", json);
  const summary = (await prod.command("summary", "preview.json")).stdout;
  for (const name of NAMES) expect(summary).toContain(`is held at 100% ${name}-00001`);

  let sent = 0;
  const request = () => prod.request(NAMES[sent++ % NAMES.length]);
  const { lost } = await underRequests(request, async () => {
    await write({ ...BROKEN, labels: { owner: "a" } }).pulumi("up", "--yes");
    await prod.project.pulumi("refresh", "--yes", "--skip-preview");
    await write({ ...BROKEN, labels: { owner: "b" } }).up("--refresh");
  });

  expect([lost, await answers()]).toEqual([[], FIRST_REVISIONS]);
  expect((await prod.list("Service")).map((each) => each.metadata.labels.owner)).toEqual(NAMES.map(() => "b"));
  expect(await prod.list("Revision")).toHaveLength(2 * NAMES.length);
});

it("refuses a new revision until the traffic is resumed, or a canary ends the hold", async () => {
  const refusal = await write(failing(0)).fails("preview");
  expect(refusal.match(/does not get the requests that the program asks for. \[held-traffic\]/g)).toHaveLength(4);

  for (const name of ["patched", "kn"]) {
    const { output } = await prod.command("resume", name, ...asEditor);
    expect(output).toContain(`${name} now serves 100% ${name}-00002`);
  }
  const output = await write(failing(0), { canary: { percent: 10 } }, ["shop", "patched", "kn"]).up();

  expect(output).toContain("This update's canary ends the hold, with shop-00001 as its stable revision.");
  expect(await servedBy("shop")).toEqual(["shop-00001 90", "shop-00003 10"]);
  await untilAnswered("patched-00003", "kn-00003");
});

it("rolls a canary back to its stable revision, resumes it, and promotes it", async () => {
  await prod.command("rollback", "shop", ...asEditor);
  expect(await servedBy("shop")).toEqual(["shop-00001 100"]);
  await prod.command("resume", "shop", ...asEditor);
  expect(await servedBy("shop")).toEqual(["shop-00001 90", "shop-00003 10"]);

  expect(await write(failing(0), {}, ["shop"]).up()).not.toContain("[held-traffic]");

  expect(await servedBy("shop")).toEqual(["shop-00003 100"]);
  expect((await prod.project.preview()).changes).toEqual([]);
});

it("passes over the revision that was rolled back before, and says when there is no way further back", async () => {
  const { stdout } = await prod.command("rollback", "shop", ...asEditor, "-o", "json");

  expect(JSON.parse(stdout)).toMatchObject({ traffic: [{ revision: "shop-00001", percent: 100 }], held: true });
  expect((await prod.command("rollback", "shop", ...asEditor)).output).toContain(
    "shop-00001 serves now, and no older revision that has served is left",
  );
});

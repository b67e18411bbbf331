// Releases of one Service on Knative's own programs, under steady requests.
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, it } from "vitest";
import { skipAfterFailure } from "../../sandbox/in-order";
import { until } from "../../sandbox/processes";
import { apps, sandbox } from "./knative";
import { underRequests } from "../support";

skipAfterFailure();
let shop: Awaited<ReturnType<typeof apps>>;

beforeAll(async () => {
  shop = await apps("releases");
});

/** Each version has a file and a secret of its own. `more` is code. */
const write = (version: number, canary?: object, more = "") =>
  shop.write(`
    const web = new KnativeService("web", {
      ...app,
      env: [{ name: "TOKEN", value: pulumi.secret("hunter${version}-token") }],
      files: { "/etc/web/version": "file ${version}", "/etc/web/key": pulumi.secret("hunter${version}-key") },
      scale: { windowSeconds: 6 },
      canary: ${JSON.stringify(canary)},
      ${more}
    });
    Object.assign(exports, { traffic: web.traffic, tagUrls: web.tagUrls, revision: web.revision });`);

/** Runs the update under requests, none of which may be lost, and after which there is nothing left to do. Gives who answered. */
async function release(...program: Parameters<typeof write>) {
  write(...program);
  const answers: string[] = [];
  const request = async () => {
    const answer = await shop.request("web");
    answers.push(revisionIn(answer.body));
    return answer;
  };
  const { result, lost } = await underRequests(request, () => shop.project.up());

  expect(lost).toEqual([]);
  expect(result).not.toMatch(/\[[a-z-]+\]$|hunter\d/m);
  expect((await shop.project.preview()).changes).toEqual([]);
  return answers;
}

const revisionIn = (body: string) => body.trim().replace("Hello from ", "");
const served = async () =>
  (await shop.project.outputs()).traffic.map(({ revision, percent }) => `${revision} ${percent}`);

/** How many of 200 requests a revision answers. */
async function countOf(revision: string) {
  let count = 0;
  for (let sent = 0; sent < 200; sent++) count += Number(revisionIn((await shop.request("web")).body) === revision);
  return count;
}

const contentsAt = (target: string) =>
  Promise.all(
    ["/env/TOKEN", "/file/etc/web/version", "/file/etc/web/key"].map(
      async (path) => (await shop.request(target, path)).body,
    ),
  );
const contentsOf = (version: number) => [`hunter${version}-token`, `file ${version}`, `hunter${version}-key`];

/** The owners of each of the Service's Secrets and ConfigMaps. */
async function holders(): Promise<string[]> {
  const all = [...(await sandbox.api.list("Secret", "releases")), ...(await sandbox.api.list("ConfigMap", "releases"))];
  return all
    .filter(({ metadata }) => metadata.name.startsWith("web-"))
    .map(({ metadata }) =>
      [metadata.name.split("-")[1], ...(metadata.ownerReferences ?? []).map(({ name }) => name).sort()].join(" "),
    )
    .sort();
}

it("gives a first revision all requests, whatever the canary says, and keeps its secrets out of all but a Secret", async () => {
  await write(1, { percent: 10 }).up();

  expect(await served()).toEqual(["web-00001 100"]);
  expect(await contentsAt("web")).toEqual(contentsOf(1));
  expect((await shop.project.preview()).changes).toEqual([]);
  const readable = [
    await shop.list("Service"),
    await shop.list("Revision"),
    await sandbox.api.list("Deployment", "releases"),
    await sandbox.api.list("ConfigMap", "releases"),
  ];
  expect(JSON.stringify(readable) + (await shop.project.state())).not.toContain("hunter1");
});

it("sends a tenth to a canary, then half, and then promotes it", async () => {
  await release(2, { percent: 10, tag: "next" });
  expect(await served()).toEqual(["web-00001 90", "web-00002 10"]);
  expect((await shop.project.outputs()).tagUrls).toEqual({ next: "http://next-web.releases.apps.test" });
  expect(await contentsAt("next-web")).toEqual(contentsOf(2));
  // Chance alone would leave these bounds less than once in a million runs.
  expect(await countOf("web-00002")).toSatisfy((count: number) => count > 2 && count < 45);

  await release(2, { percent: 50, tag: "next" });
  expect(await countOf("web-00002")).toSatisfy((count: number) => count > 64 && count < 136);

  await release(2);
  expect(await shop.project.outputs()).toEqual({
    traffic: [{ revision: "web-00002", percent: 100 }],
    tagUrls: {},
    revision: "web-00002",
  });
});

it("keeps the stable revision through an edit of the next canary, and through its abort", async () => {
  await release(3, { percent: 20 });
  await release(4, { percent: 20 });
  expect(await served()).toEqual(["web-00002 80", "web-00004 20"]);

  await release(4, { percent: 0 });

  expect(await served()).toEqual(["web-00002 100"]);
  expect(await countOf("web-00002")).toBe(200);
  await shop.project.pulumi("refresh", "--yes", "--skip-preview", "--expect-no-changes");
  expect((await shop.project.preview()).changes).toEqual([]);
});

it("starts the stable revision from zero with its own files and secrets", async () => {
  const podsOfStable = async () =>
    (await sandbox.api.list("Pod", "releases")).filter(({ metadata }) => metadata.name.startsWith("web-00002"));
  await until("the stable revision to have no pod", async () => (await podsOfStable()).length === 0, 150);

  expect(await contentsAt("web")).toEqual(contentsOf(2));
});

it("sends no request to the aborted canary while the revert of its edit starts", async () => {
  const answers = await release(2);

  expect(answers).not.toContain("web-00004");
  expect(await served()).toEqual(["web-00005 100"]);
  expect(await contentsAt("web")).toEqual(contentsOf(2));
});

it("fails on a canary that cannot start, without a word of its secret, and lets it be aborted", async () => {
  const crashing = `env: [{ name: "LAST_WORDS", value: pulumi.secret("hunter6-token") }]`;
  write(2, { percent: 10, tag: "next" }, crashing);
  const { result, lost } = await underRequests(
    () => shop.request("web"),
    () => shop.project.upFails(),
  );
  expect(result).toMatch(/Revision web-00006: .*\s+cannot use \[secret\]/);
  expect(lost).toEqual([]);

  const output = await write(2, { percent: 0, tag: "next" }, crashing).up();

  expect(output).toMatch(/Revision web-00006: it has failed, and gets no requests/);
  expect(await served()).toEqual(["web-00005 100"]);
});

it("leaves each revision's files and secrets to go with it, and the last ones with the Service", async () => {
  const ofEach = (kind: string, owners: string[]) => owners.map((each) => `${kind} ${each}`);
  const earlier = ["web-00001", "web-00002", "web-00003", "web-00004"];
  expect(await holders()).toEqual([
    ...ofEach("files", ["web web-00005 web-00006", ...earlier]),
    ...ofEach("secrets", ["web web-00006", ...earlier, "web-00005"]),
  ]);

  await shop.remove("Revision", "web-00003");
  await until("those of that revision to go", async () => (await holders()).length === 9);
  await sleep(1000);
  expect((await holders()).join()).not.toContain("web-00003");

  await shop.project.destroy();
  await until("the rest to go", async () => (await holders()).length === 0);
});

// Verified releases on Knative's own programs: smoke tests, liveness probes and steps, under steady requests.
import { join } from "node:path";
import { expect, it } from "vitest";
import { recordsOf } from "../../../src/apps/serving/release/record";
import { until } from "../../sandbox/processes";
import { UP } from "../../sandbox/project";
import { underRequests } from "../support";
import { apps, sandbox, withoutRevisions } from "./knative";

const STEPS = "canary: { steps: [25, 50], stepSeconds: 5, maxErrorPercent: 5 }";

async function shop(name: string, test) {
  const made = await apps(name, test);
  const { project, get, request } = made;
  return {
    ...made,
    /** `checks` is code. */
    version: (word: string, checks: string, failPercent = 0) =>
      made.write(`const env = [{ name: "WORD", value: "${word}" }, { name: "FAIL_PERCENT", value: "${failPercent}" }];
        const kill = ({ name }) => void (name === process.env.KILL_AT && process.kill(process.pid, "SIGKILL"));
        const web = new KnativeService("web", { ...app, env, ${checks} }, { transformations: [kill] });
        Object.assign(exports, { traffic: web.traffic, tagUrls: web.tagUrls });`),
    loaded: <T>(work: () => Promise<T>) => underRequests(() => request("web"), work),
    served: async () =>
      (await get("Service", "web")).status.traffic
        .filter(({ percent }) => percent)
        .map(({ revisionName, percent }) => `${revisionName} ${percent}`),
    verdicts: async () =>
      recordsOf(await get("Service", "web")).map(({ revision, verdict }) => `${revision} ${verdict}`),
    expectEmptyPreview: async () => expect(await project.changesButRetained()).toEqual([]),
  };
}

it("keeps every request from a revision that fails a smoke test, until the app is mended", async (test) => {
  const { project, version, loaded, served, verdicts, expectEmptyPreview, command } = await shop("smoke", test);
  const tests = `files: { "/etc/key": pulumi.secret("hunter2-key") }, smokeTests: [
    { path: "/header/x-key", headers: { "X-Key": pulumi.secret("hunter2-token") }, contains: "hunter2" },
    { path: "/file/absent", method: "HEAD", status: 404 },
    { path: "/" },
  ]`;
  await version("one", tests).up();
  await expectEmptyPreview();

  const { result, lost } = await loaded(() => version("two", tests, 100).upFails());

  expect(lost).toEqual([]);
  expect(result).toMatch(/web-00002 failed its release: smokeTests\[2\] was answered with 502\.\s+Request: GET \/\s/);
  expect(result).toContain("Answer: 502, the database is gone");
  expect(await served()).toEqual(["web-00001 100"]);
  expect(await project.upFails()).toContain("[failed-release]");
  expect((await command("status", "web", "-n", "smoke")).output).toMatch(/web-00002 .* failed/);

  const secretAnswer = tests.replace(`{ path: "/" }`, `{ path: "/file/etc/key", contains: "other" }`);
  const retried = await version("two", secretAnswer, 100).upFails();
  expect(retried).toContain("Answer: 200, [secret]");
  expect(retried).not.toMatch(/hunter2-/);

  // The commit is reverted.
  expect((await loaded(() => version("one", tests).up())).lost).toEqual([]);
  expect(await served()).toEqual(["web-00003 100"]);
  await project.pulumi("refresh", "--yes", "--skip-preview");
  await expectEmptyPreview();

  // The refreshed state must not make the provider take back what the release's patches have written.
  expect(await version("one", `${tests}, labels: { team: "b" }`).up()).not.toMatch(/held-traffic|Release of/);
  expect(await served()).toEqual(["web-00003 100"]);
  expect(await verdicts()).toEqual(["web-00003 verified", "web-00002 failed", "web-00001 verified"]);
  await expectEmptyPreview();
});

it("releases after each refresh, and keeps all that the program has set", async (test) => {
  const { project, version, get, request, served, verdicts, expectEmptyPreview } = await shop("refreshed", test);
  const checks = `smokeTests: [{ path: "/" }], labels: { team: "b" }`;
  await version("one", checks).up();

  await version("two", checks).up("--refresh");
  await project.pulumi("refresh", "--yes", "--skip-preview");
  await version("three", checks).pulumi("preview", "--save-plan=plan.json");
  await project.up("--plan=plan.json");

  expect((await request("web", "/env/WORD")).body).toBe("three");
  expect((await get("Service", "web")).metadata.labels).toMatchObject({ team: "b" });
  expect(await verdicts()).toEqual(["web-00003 verified", "web-00002 verified", "web-00001 verified"]);
  await expectEmptyPreview();

  // The kill leaves the name of a patch's field manager on the Service, where the refresh finds it.
  version("four", checks);
  await project.start(UP, { env: { ...project.env, KILL_AT: "web-release-restore" } }).ended;
  await version("five", checks, 100).upFails("--refresh");
  expect(await served()).toEqual(["web-00004 100"]);
  expect(await verdicts()).toEqual(expect.arrayContaining(["web-00005 failed", "web-00004 verified"]));
});

it("tests a cluster-local revision from zero pods, and leaves it free to scale to zero", async (test) => {
  const { write, get, verdicts } = await shop("asleep", test);
  const program = (path: string) =>
    write(
      `new KnativeService("web", { ...app, scale: { windowSeconds: 6 }, visibility: "cluster-local", smokeTests: [{ path: "${path}" }] });`,
    );
  expect(await program("/file/absent").upFails()).toContain("No other revision takes its place");
  const autoscaler = "/apis/autoscaling.internal.knative.dev/v1alpha1/namespaces/asleep/podautoscalers/web-00001";
  await until("no pod", async () => (await sandbox.api.call("GET", autoscaler)).status.desiredScale === 0, 120);
  await until("the pod to go", async () =>
    (await sandbox.api.list("Pod", "asleep")).every(({ metadata }) => metadata.deletionTimestamp),
  );

  await program("/").up();

  expect(await verdicts()).toEqual(["web-00001 verified"]);
  expect((await get("Revision", "web-00001")).metadata.annotations).not.toHaveProperty([
    "autoscaling.knative.dev/min-scale",
  ]);
});

it("fails on a wrong liveness probe while the old revision serves, and keeps a canary's share and a transform's edit", async (test) => {
  const { project, write, loaded, served, request, expectEmptyPreview } = await shop("liveness", test);
  const program = (path: string, more = "") =>
    write(`const addWord = ({ type, props, opts }) => {
        if (!type.endsWith(":Service")) return undefined;
        props.spec.template.spec.containers[0].env = [{ name: "WORD", value: "transformed" }];
        return { props, opts };
      };
      const livenessProbe = { path: "${path}", periodSeconds: 2, failureThreshold: 2 };
      new KnativeService("web", { ...app, env: [{ name: "WORD", value: "plain" }], livenessProbe, ${more} }, { transforms: [addWord] });`);
  await program("/").up();

  const { result, lost } = await loaded(() => program("/file/absent").upFails());

  expect(result).toContain("the liveness probe of the container user-container is answered with 404");
  expect(lost).toEqual([]);

  await program("/env/WORD").up();
  expect(await served()).toEqual(["web-00003 100"]);
  expect((await request("web", "/env/WORD")).body).toBe("transformed");
  await expectEmptyPreview();
  await project.destroy();
});

it("widens, aborts and promotes a canary that has passed its smoke tests, in revisions that are named by hand", async (test) => {
  const { project, version, served, expectEmptyPreview } = await shop("manual", test);
  const checks = (name: string, canary = "undefined") =>
    `revisionName: "web-${name}", smokeTests: [{ path: "/" }], canary: ${canary}`;
  await version("one", checks("blue")).up();

  await version("two", checks("green", `{ percent: 10, tag: "next" }`)).up();
  expect(await served()).toEqual(["web-blue 90", "web-green 10"]);
  expect((await project.outputs()).tagUrls).toEqual({ next: "http://next-web.manual.apps.test" });
  await expectEmptyPreview();

  await version("two", checks("green", `{ percent: 0, tag: "next" }`)).up();
  expect(await served()).toEqual(["web-blue 100"]);
  await version("two", checks("green")).up();
  expect(await served()).toEqual(["web-green 100"]);
  await expectEmptyPreview();

  // The last check is removed during a canary, so that the release's field manager and ours share the traffic.
  await version("three", checks("red", "{ percent: 10 }")).up();
  await version("three", `revisionName: "web-red", canary: { percent: 10 }`).up();
  await version("three", `revisionName: "web-red"`).up();
  expect(await served()).toEqual(["web-red 100"]);
});

it("takes a good revision through its steps by an update plan, and goes back from a broken one", async (test) => {
  const { project, version, loaded, served, verdicts, expectEmptyPreview, command } = await shop("steps", test);
  const upByPlan = async (up: "up" | "upFails") => {
    const { output: announced } = await project.pulumi("preview", "--save-plan", "plan.json");
    return { announced, ...(await loaded(() => project[up]("--plan", "plan.json"))) };
  };
  await version("one", STEPS).up();

  version("two", STEPS);
  project.file("preview.json", (await project.preview()).json);
  const { stdout: summary } = await command("summary", "preview.json");
  expect(summary).toMatch(/### Releases\s+```\w*\s+Release of web: the newest revision gets 25% and 50%/);
  expect(summary).not.toMatch(/traffic 100%|web-release-/);
  const good = await upByPlan("up");
  expect(good.announced).toContain("gets 25% and 50% of the requests for 5 s each, 10 s in all, and then 100%");
  expect(good.result).toMatch(/At 25%, web-00002 failed 0 of [1-9]\d* requests, and web-00001 failed 0 of [1-9]/);
  expect(good.lost).toEqual([]);
  expect((await project.outputs()).traffic).toEqual([{ revision: "web-00002", percent: 100 }]);
  await expectEmptyPreview();

  version("three", STEPS, 100);
  const broken = await upByPlan("upFails");
  expect(broken.result).toMatch(
    /web-00003 failed its release: at \d+% it failed (\d+) of \1 requests, and web-00002 failed 0 of/,
  );
  expect(await served()).toEqual(["web-00002 100"]);
  expect(await project.upFails()).toContain("[failed-release]");
  expect(await served()).toEqual(["web-00002 100"]);

  // Without requests there is nothing to judge.
  const idle = await version("four", "canary: { steps: [50], stepSeconds: 5 }").up();
  expect(idle).toMatch(/warning: web-00004 is not verified: .*It now gets all requests/);
  expect(await verdicts()).toEqual([
    "web-00004 unverified",
    "web-00003 failed",
    "web-00002 verified",
    "web-00001 unverified",
  ]);
});

it("ends right after an update was killed at any stage, and stops where a person sets the traffic", async (test) => {
  const { project, version, served, verdicts, get, command, expectEmptyPreview } = await shop("halted", test);
  const checks = `smokeTests: [{ path: "/" }], canary: { steps: [25], stepSeconds: 5 }`;
  const killAt = (resource: string) => project.start(UP, { env: { ...project.env, KILL_AT: resource } }).ended;
  await version("one", checks).up();

  version("two", checks);
  const starting = project.start(UP);
  await until("the new revision", () => get("Revision", "web-00002"));
  await starting.stop();
  await project.start(["cancel", "--yes"]).ended;
  await killAt("web-release-25-percent");
  expect(await served()).toEqual(["web-00001 100"]);
  await killAt("web-release-verdict");
  expect(await served()).toEqual(["web-00001 75", "web-00002 25"]);
  await killAt("web-release-end");
  expect(await verdicts()).toContain("web-00002 unverified");
  await project.up();
  expect(await served()).toEqual(["web-00002 100"]);
  await expectEmptyPreview();

  // Killed in a step, and then reverted.
  version("three", checks);
  await killAt("web-release-verdict");
  version("two", checks.replace("stepSeconds: 5", "stepSeconds: 60"));
  const stopped = project.upFails();
  await until("the step", async () => (await served()).includes("web-00004 25"));
  expect(await served()).toEqual(["web-00002 75", "web-00004 25"]);
  await command("rollback", "web", "-n", "halted");

  expect(await stopped).toContain(
    "The release of web-00004 has stopped, as someone has set the traffic to 100% web-00002",
  );
  await project.up();
  await command("resume", "web", "-n", "halted");
  expect(await served()).toEqual(["web-00002 100"]);
  expect((await verdicts()).join()).not.toMatch(/web-0000[34]/);
});

it("keeps a gradual rollout beside a probe, and refuses smoke tests before any write where the role has no proxy", async (test) => {
  const { project, version, served, get } = await shop("narrow", test);
  const probe = `livenessProbe: { path: "/" }`;
  await version("one", probe).up();

  const seen = new Set<string>();
  const watch = setInterval(async () => seen.add((await served()).join()), 200);
  await version("two", `${probe}, rolloutSeconds: 5`)
    .up()
    .finally(() => clearInterval(watch));
  expect([...seen].filter((traffic) => traffic.includes(",")).length).toBeGreaterThan(2);

  project.file("narrow", await withoutRevisions("narrow"));
  const asDeployer = (...args: string[]) =>
    project.start(args, { env: { ...project.env, KUBECONFIG: join(project.folder, "narrow") } }).ended;
  version("three", `smokeTests: [{ path: "/" }]`);
  expect((await asDeployer("preview")).code).toBe(0);
  expect((await asDeployer(...UP)).output).toMatch(
    /smokeTests: a new revision cannot be asked: .* pods\/proxy.*\[cannot-verify\]/,
  );
  expect(await get("Revision", "web-00003")).toBeUndefined();

  version("three", probe);
  expect(await asDeployer(...UP)).toMatchObject({
    code: 0,
    output: expect.stringContaining("web-00003 is not verified"),
  });
  expect(await served()).toEqual(["web-00003 100"]);
});

// One program of a stack and its applications, from an empty cluster to its removal.
import { beforeAll, expect, it } from "vitest";
import { until } from "../sandbox/processes";
import type { Project } from "../sandbox/project";
import { APP_IMAGE, call, receivedEvents, sendEvent } from "../sandbox/real/apps";
import { TRAEFIK, withTraefik } from "../sandbox/real/prerequisites";
import { QUICK_EVENTING, underRequests, useRealSandbox } from "./support";

const sandbox = useRealSandbox();
let project: Project;

const URL = "http://hello.default.apps.test";
const SECRET = "hunter2-in-env";

/** A pod's grace period is its request timeout, so a short one makes the removal quick. */
const APP = { image: APP_IMAGE, timeoutSeconds: 5, scale: { min: 1 }, readyTimeoutSeconds: 120 };

const deploy = (hello: { env?: object[]; traffic?: object[] } = {}) =>
  project.stack(
    { serving: { ...TRAEFIK, domain: "apps.test" }, eventing: QUICK_EVENTING, timeoutSeconds: 120 },
    "{}",
    `const app = ${JSON.stringify(APP)}, own = ${JSON.stringify(hello)}, after = { dependsOn: [stack] };
     const env = [{ name: "TOKEN", value: pulumi.secret("${SECRET}") }, ...(own.env ?? [])];
     const hello = new KnativeService("hello", { ...app, ...own, env, domains: ["hello.example.test"] }, after);
     const dead = new KnativeService("dead", { ...app, visibility: "cluster-local" }, after);
     const broker = new KnativeBroker("events", { delivery: { retry: 1, backoffDelay: "PT0.1S", deadLetter: dead } }, after);
     new KnativeTrigger("orders", { broker, filter: { type: "order" }, subscriber: hello });
     new KnativeTrigger("refunds", { broker, filter: { type: "refund" }, subscriber: "http://nobody.apps.test" });
     new k8s.apiextensions.CustomResource("tick", {
       apiVersion: "sources.knative.dev/v1",
       kind: "PingSource",
       metadata: { name: "tick", namespace: broker.namespace },
       spec: { schedule: "0 0 1 1 *", sink: { ref: broker.ref } },
     });
     const { url, internalUrl, revision } = hello;
     exports.apps = { url, internalUrl, revision, dead: dead.url, broker: broker.url };`,
  );

/** Traefik reports a route ready a moment before it serves it. */
const answersFrom = (url: string, revision: string) =>
  until(`${revision} at ${url}`, async () => (await call(url)).body === `Hello from ${revision}\n`);

beforeAll(async () => {
  project = await sandbox.project("apps");
});

it("previews on an empty cluster, and then deploys a Service that answers at its URL and its domain", async () => {
  const { changes } = await deploy().preview();
  const output = await withTraefik(sandbox.api, project.up());

  expect(changes).toEqual(expect.arrayContaining(["create hello-service", "create orders-trigger"]));
  expect(output).not.toMatch(/is stuck|\[[a-z-]+\]$/m);
  expect((await project.outputs()).apps).toEqual({
    url: URL,
    internalUrl: "http://hello.default.svc.cluster.local",
    revision: "hello-00001",
    dead: "http://dead.default.svc.cluster.local",
    broker: "http://broker-ingress.knative-eventing.svc.cluster.local/default/events",
  });
  await answersFrom(URL, "hello-00001");
  await answersFrom("http://hello.example.test", "hello-00001");
  expect((await call("http://dead.default.apps.test")).status).toBe(404);
  expect(output + (await project.state())).not.toContain(SECRET);
});

it("delivers an event to its subscriber, and a refused one to the dead-letter sink", async () => {
  const { broker, dead } = (await project.outputs()).apps;
  await answersFrom(dead, "dead-00001");

  const [order, refund] = [await sendEvent(broker, "order"), await sendEvent(broker, "refund")];

  await until("both events", async () => (await receivedEvents(URL)).length && (await receivedEvents(dead)).length);
  expect([await receivedEvents(URL), await receivedEvents(dead)]).toEqual([[order], [refund]]);
});

it("fails on a revision that cannot start, and again on a rerun, while the old one answers every request", async () => {
  // Go's runtime ends a program at once over this value.
  deploy({ env: [{ name: "GOMEMLIMIT", value: "plenty" }] });

  const { result, sent, lost } = await underRequests(
    () => call(URL),
    async () => [await project.upFails(), await project.upFails()],
  );

  for (const output of result) {
    expect(output).toMatch(
      /Service default\/hello cannot roll out.\n\s+Revision hello-00002: [^]*malformed GOMEMLIMIT/,
    );
    expect(output.match(/^\s+error: /gm)).toHaveLength(1);
  }
  expect(sent).toBeGreaterThan(100);
  expect(lost).toEqual([]);
});

it("recovers with a new revision, which shares the requests 90 to 10 with the first", async () => {
  const traffic = [
    { latest: true, percent: 90 },
    { revision: "hello-00001", percent: 10 },
  ];

  await deploy({ env: [{ name: "GOMEMLIMIT", value: "1GiB" }], traffic }).up();

  expect((await project.outputs()).apps).toMatchObject({ url: URL, revision: "hello-00003" });
  await answersFrom(URL, "hello-00003");
  const bodies: string[] = [];
  for (let count = 0; count < 300; count++) bodies.push((await call(URL)).body.trim());
  const old = bodies.filter((body) => body === "Hello from hello-00001").length;
  expect(new Set(bodies)).toEqual(new Set(["Hello from hello-00001", "Hello from hello-00003"]));
  // Chance alone would leave these bounds less than once in a million runs.
  expect(old).toBeGreaterThan(5);
  expect(old).toBeLessThan(60);
});

it("has nothing to do in a second preview, whose outputs are known, or after a refresh", async () => {
  const { stdout } = await project.pulumi("preview", "--diff", "--expect-no-changes");
  await project.pulumi("preview", "--refresh", "--expect-no-changes");

  expect(stdout).not.toMatch(/output<|\[unknown\]|hello-0000/);
});

it("removes the whole program, and leaves no object of Knative's kinds", async () => {
  await project.destroy();

  const crds = (await sandbox.api.list("CustomResourceDefinition")).map(({ spec }) => spec);
  const left = crds.map(async ({ group, names, versions }) => {
    const apiVersion = `${group}/${versions.find(({ storage }) => storage).name}`;
    const { items } = await sandbox.api.call("GET", `/apis/${apiVersion}/${names.plural}`);
    return items.map(({ metadata }) => `${names.kind} ${metadata.name}`);
  });
  expect(crds.map(({ names }) => names.kind)).toEqual(expect.arrayContaining(["Route", "Subscription"]));
  expect((await Promise.all(left)).flat()).toEqual([]);
});

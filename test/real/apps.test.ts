// One program of a stack and its applications, from an empty cluster to its removal.
import { beforeAll, expect, it } from "vitest";
import { summarize } from "../../src/cli/summary";
import { parsePreview } from "../../src/cli/summary/preview";
import { pathOf } from "../sandbox/api";
import { until } from "../sandbox/processes";
import type { Project } from "../sandbox/project";
import { APP_IMAGE, call, receivedEvents, sendEvent } from "../sandbox/real/apps";
import { TRAEFIK, withTraefik } from "../sandbox/real/prerequisites";
import { underRequests, useRealSandbox } from "./support";

const sandbox = useRealSandbox();
let project: Project;

const URL = "http://hello.default.apps.test";
const SECRET = "hunter2-in-env";

const APP = {
  image: APP_IMAGE,
  scale: { min: 1 },
  resources: { limits: { cpu: "0.5", memory: "1024Mi" } },
  // The Services are behind Traefik. It cannot route a custom domain, which is left to the stand-in for Kourier.
  annotations: { "networking.knative.dev/ingress.class": TRAEFIK.ingressClass },
  // A pod's grace period is its request timeout, so a short one makes the removal quick.
  timeoutSeconds: 5,
  readyTimeoutSeconds: 120,
};

interface Edits {
  hello?: object;
  dead?: object;
  features?: object;
  /** The code for the Broker of the Trigger `refunds`. */
  refundsBroker?: string;
}

const deploy = ({
  hello = {},
  dead = { visibility: "cluster-local" },
  features,
  refundsBroker = "broker",
}: Edits = {}) =>
  project.stack(
    { serving: { domain: "apps.test", config: { features } }, timeoutSeconds: 120 },
    "{}",
    `const app = ${JSON.stringify(APP)}, own = ${JSON.stringify(hello)}, after = { dependsOn: [stack] };
     const env = [{ name: "TOKEN", value: pulumi.secret("${SECRET}") }, ...(own.env ?? [])];
     const hello = new KnativeService("hello", { ...app, ...own, env, domains: ["hello.example.com"] }, after);
     const dead = new KnativeService("dead", { ...app, ...${JSON.stringify(dead)} }, after);
     const broker = new KnativeBroker("events", { delivery: { retry: 1, backoffPolicy: "linear", backoffDelay: "PT0.1S", deadLetter: dead } }, after);
     new KnativeTrigger("orders", { broker, filter: { type: "order" }, subscriber: hello });
     new KnativeTrigger("refunds", { broker: ${refundsBroker}, filter: { type: "refund" }, subscriber: "http://nobody.apps.test" });
     new k8s.apiextensions.CustomResource("tick", {
       apiVersion: "sources.knative.dev/v1",
       kind: "PingSource",
       metadata: { name: "tick", namespace: broker.namespace },
       spec: { schedule: "0 0 1 1 *", sink: { ref: broker.ref } },
     });
     const urls = { url: hello.url, internalUrl: hello.internalUrl, dead: dead.url, broker: broker.url };
     // A preview shows a change to these wherever it does not know an output.
     new k8s.core.v1.ConfigMap("urls", { data: urls });
     new k8s.core.v1.ConfigMap("revision", { data: { revision: hello.revision } });
     exports.apps = { ...urls, revision: hello.revision };`,
  );

/** Traefik reports a route ready a moment before it serves it. */
const answersFrom = (url: string, revision: string, headers = {}) =>
  until(`${revision} at ${url}`, async () => (await call(url, { headers })).body === `Hello from ${revision}\n`);

beforeAll(async () => {
  project = await sandbox.project("apps");
});

it("previews on an empty cluster, and then deploys a Service that answers at its URL and its domain", async () => {
  const { changes, json } = await deploy().preview();
  const output = await withTraefik(sandbox.api, project.up());

  expect(changes).toEqual(expect.arrayContaining(["create hello-service", "create orders-trigger"]));
  const { markdown } = summarize(parsePreview(json, "preview"));
  expect(markdown).toContain("- Creates Service `default/hello`: public");
  expect(markdown).toMatch(/^- Creates DomainMapping `default\/.+`$/m);
  expect(markdown).toContain('- Creates Trigger `default/orders`: `type = "order"` of `Broker events`');
  expect(output).not.toMatch(/is stuck|\[[a-z-]+\]$/m);
  const { apps, ingressIp } = await project.outputs();
  expect(apps).toEqual({
    url: URL,
    internalUrl: "http://hello.default.svc.cluster.local",
    revision: "hello-00001",
    dead: "http://dead.default.svc.cluster.local",
    broker: "http://broker-ingress.knative-eventing.svc.cluster.local/default/events",
  });
  await answersFrom(URL, "hello-00001");
  await answersFrom(`http://${ingressIp}`, "hello-00001", { host: "hello.example.com" });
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
  deploy({ hello: { env: [{ name: "GOMEMLIMIT", value: "plenty" }] } });

  const { result, sent, lost } = await underRequests(
    () => call(URL),
    async () => [await project.upFails(), await project.upFails()],
  );

  for (const output of result) {
    expect(output).toMatch(
      /Service default\/hello cannot roll out.\n\s+Revision hello-00002: ExitCode2: Container failed/,
    );
    expect(output.match(/^\s+error: /gm)).toHaveLength(1);
  }
  expect(sent).toBeGreaterThan(100);
  expect(lost).toEqual([]);
});

const RECOVERED = {
  env: [{ name: "GOMEMLIMIT", value: "1GiB" }],
  traffic: [
    { latest: true, percent: 90 },
    { revision: "hello-00001", percent: 10 },
  ],
};

it("recovers with a new revision, which shares the requests 90 to 10 with the first", async () => {
  await deploy({ hello: RECOVERED }).up();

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

it("gives the new URL after a change of visibility, which is no new generation", async () => {
  await deploy({ hello: RECOVERED, dead: {} }).up();

  expect((await project.outputs()).apps.dead).toBe("http://dead.default.apps.test");
});

it("has nothing to do in a second preview, whose outputs are known, or in a refresh", async () => {
  expect((await project.preview()).changes).toEqual([]);
  await project.pulumi("refresh", "--yes", "--skip-preview", "--expect-no-changes");
});

it("previews what the cluster would refuse as it is now: a field whose flag is turned on, and another Broker", async () => {
  const spec = { template: { spec: { nodeSelector: { pool: "system" } } } };
  const features = { "kubernetes.podspec-nodeselector": "enabled" };

  const { changes } = await deploy({
    hello: { spec },
    dead: {},
    features,
    refundsBroker: `new KnativeBroker("other", {}, after)`,
  }).preview();

  const changed = new Set(changes.map((change) => change.split(" ")[1].replace(/(-renew)-.*/, "$1")));
  expect(changed).toEqual(
    new Set([
      "knative-serving",
      "hello-service",
      "hello-secrets-of-revision",
      "revision",
      "refunds-trigger",
      "refunds-renew",
      "other",
      "other-broker",
    ]),
  );
  expect(changes).toContain("replace refunds-trigger");
});

it("removes the applications before Knative, and leaves no object of its kinds", async () => {
  const order: string[] = [];
  const watch = (kind: string, apiVersion?: string) =>
    sandbox.api.watchPath(pathOf(kind, "", apiVersion), (type, { metadata }) => {
      if (apiVersion ? type === "DELETED" : metadata.deletionTimestamp) order.push(`${kind} ${metadata.name}`);
    });
  const stops = [
    ...["KnativeServing", "KnativeEventing"].map((kind) => watch(kind)),
    ...["Trigger", "Broker"].map((kind) => watch(kind, "eventing.knative.dev/v1")),
    watch("Service", "serving.knative.dev/v1"),
  ];

  sandbox.shortenDrains();
  await project.destroy();
  stops.forEach((stop) => stop());

  const beforeKnative = order.slice(
    0,
    order.findIndex((entry) => entry.startsWith("Knative")),
  );
  expect(beforeKnative.toSorted()).toEqual([
    "Broker events",
    "Service dead",
    "Service hello",
    "Trigger orders",
    "Trigger refunds",
  ]);
  for (const [first, then] of [
    ["Trigger orders", "Broker events"],
    ["Trigger orders", "Service hello"],
    ["Broker events", "Service dead"],
  ])
    expect(order.indexOf(first)).toBeLessThan(order.indexOf(then));
  const crds = (await sandbox.api.list("CustomResourceDefinition")).map(({ spec }) => spec);
  const left = crds.map(async ({ group, names, versions }) => {
    const apiVersion = `${group}/${versions.find(({ storage }) => storage).name}`;
    const { items } = await sandbox.api.call("GET", `/apis/${apiVersion}/${names.plural}`);
    return items.map(({ metadata }) => `${names.kind} ${metadata.name}`);
  });
  expect(crds.map(({ names }) => names.kind)).toEqual(expect.arrayContaining(["Route", "Subscription"]));
  expect((await Promise.all(left)).flat()).toEqual([]);
});

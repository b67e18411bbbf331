// Ways of breaking a flow, in a seeded order. After each, `status` names the cause, and is content again once it is mended.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import fc from "fast-check";
import { afterAll, beforeAll, expect, it } from "vitest";
import { WALK_SEED } from "../../first-edits";
import { pathOf } from "../../sandbox/api";
import { until } from "../../sandbox/processes";
import { APP_IMAGE, sendEvent } from "../../sandbox/real/apps";
import { NODE_IP } from "../../sandbox/real/network";
import { apps, sandbox } from "./knative";

const namespace = "broken";

const VERSIONS = {
  Service: "serving.knative.dev/v1",
  Broker: "eventing.knative.dev/v1",
  Trigger: "eventing.knative.dev/v1",
  Channel: "messaging.knative.dev/v1",
  Subscription: "messaging.knative.dev/v1",
  Sequence: "flows.knative.dev/v1",
  Parallel: "flows.knative.dev/v1",
  PingSource: "sources.knative.dev/v1",
  ContainerSource: "sources.knative.dev/v1",
  JobSink: "sinks.knative.dev/v1alpha1",
};

/** Stands behind each Kubernetes Service. As a registry, it has no image. */
const server = createServer(({ method }, response) => response.writeHead(method === "POST" ? 202 : 404).end());
const port = () => (server.address() as AddressInfo).port;

const core = (kind: string, name: string, more = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, namespace },
  ...more,
});
const knative = (kind: keyof typeof VERSIONS, name: string, spec = {}) => ({
  ...core(kind, name, { spec }),
  apiVersion: VERSIONS[kind],
});
const to = ({ apiVersion, kind, metadata }) => ({ ref: { apiVersion, kind, name: metadata.name } });
const plain = (name: string, number = 80) =>
  core("Service", name, { spec: { ports: [{ name: "http", port: number }] } });
const endpoints = (name: string, ready = true) => ({
  apiVersion: "discovery.k8s.io/v1",
  kind: "EndpointSlice",
  metadata: { name, namespace, labels: { "kubernetes.io/service-name": name } },
  addressType: "IPv4",
  ports: [{ name: "http", port: port() }],
  endpoints: [{ addresses: [NODE_IP], conditions: { ready } }],
});
const pod = (container = {}, more = {}) => ({
  containers: [{ name: "main", image: APP_IMAGE, ...container }],
  ...more,
});
const service = (name: string, container = {}, more = {}) =>
  knative("Service", name, { template: { spec: pod(container, { timeoutSeconds: 1, ...more }) } });
const jobSink = (name: string, container: object) =>
  knative("JobSink", name, {
    job: { spec: { backoffLimit: 0, template: { spec: pod(container, { restartPolicy: "Never" }) } } },
  });
const trigger = (name: string, subscriber: object, more = {}) =>
  knative("Trigger", name, { broker: "events", filter: { attributes: { type: name } }, subscriber, ...more });
const ping = (name: string, sink: object) => knative("PingSource", name, { schedule: "0 0 1 1 *", sink });

const CRASHING = { env: [{ name: "LAST_WORDS", value: "the database" }] };
const PLAIN = ["billing", "mailer", "dead", "late", "step", "branch", "audit"];

const [webKey, jobKey] = ["web-key", "job-key"].map((name) => core("Secret", name));
const [webSettings, feedSettings] = ["web-settings", "feed-settings"].map((name) => core("ConfigMap", name));
const account = core("ServiceAccount", "runner");
const envFrom = [{ secretRef: { name: "web-key" } }, { configMapRef: { name: "web-settings" } }];
const web = service("web", { envFrom }, { serviceAccountName: "runner" });
const events = knative("Broker", "events", { delivery: { deadLetterSink: to(plain("dead")) } });
const [spare, lonely] = ["spare", "lonely"].map((name) => knative("Broker", name));
const [orders, answers] = ["orders", "answers"].map((name) => knative("Channel", name));
const jobs = jobSink("jobs", { envFrom: [{ secretRef: { name: "job-key" } }] });
const feed = pod({ envFrom: [{ configMapRef: { name: "feed-settings" } }] }, { terminationGracePeriodSeconds: 1 });

const FLOW = [
  ...[webKey, jobKey, webSettings, feedSettings, account, ...PLAIN.map((name) => plain(name))],
  ...[web, events, spare, lonely, orders, answers, jobs, jobSink("failing", CRASHING)],
  trigger("to-web", to(web)),
  trigger("to-jobs", to(jobs)),
  trigger("to-billing", to(plain("billing")), {
    delivery: { deadLetterSink: { uri: `http://late.${namespace}.svc` } },
  }),
  trigger("to-mailer", { uri: `http://mailer.${namespace}.svc.cluster.local/send` }),
  trigger("of-lonely", to(plain("audit")), { broker: "lonely" }),
  knative("Subscription", "all", { channel: to(orders).ref, subscriber: to(plain("audit")), reply: to(answers) }),
  knative("Sequence", "steps", { steps: [to(plain("audit")), to(plain("step"))] }),
  knative("Parallel", "branches", { branches: [{ subscriber: to(plain("branch")) }] }),
  ping("nightly", { uri: `http://broker-ingress.knative-eventing.svc.cluster.local/${namespace}/spare` }),
  knative("ContainerSource", "feed", { template: { spec: feed }, sink: to(events) }),
];

const pathTo = ({ apiVersion, kind, metadata }) => pathOf(kind, `${namespace}/${metadata.name}`, apiVersion);
const apply = (object: object) => sandbox.api.apply(object);
async function remove(object) {
  await sandbox.api.call("DELETE", `${pathTo(object)}?propagationPolicy=Background`);
  await until(`${object.metadata.name} to go`, async () => !(await sandbox.api.call("GET", pathTo(object))));
}

interface Way {
  harm(): Promise<unknown>;
  mend(): Promise<unknown>;
}

const deleted = (object): Way => ({ harm: () => remove(object), mend: () => apply(object) });
/** Kubernetes deletes the endpoints of a Service with it. */
const deletedPlain = (name: string): Way => ({
  harm: () => remove(plain(name)),
  mend: () => apply(plain(name)).then(() => apply(endpoints(name))),
});
const added = (make: () => object): Way => ({ harm: () => apply(make()), mend: () => remove(make()) });
const subscribed = (name: string, container: () => object): Way => ({
  harm: () => Promise.all([service(name, container()), trigger(name, to(service(name)))].map(apply)),
  mend: () => Promise.all([service(name), trigger(name, {})].map(remove)),
});
const gone = (start: string, what: string) => `${start} leads to ${what}, which does not exist`;

const WAYS: Record<string, [Way, string | RegExp]> = {
  "a Service's Secret is deleted": [deleted(webKey), /Revision web-\d+: it needs Secret web-key, which does not/],
  "a Service's ConfigMap is deleted": [deleted(webSettings), /Revision web-\d+: it needs ConfigMap web-settings/],
  "a Service's account is deleted": [deleted(account), /Revision web-\d+: it needs ServiceAccount runner/],
  "a JobSink's Secret is deleted": [deleted(jobKey), "JobSink jobs: it needs Secret job-key"],
  "a source's ConfigMap is deleted": [deleted(feedSettings), "ContainerSource feed: it needs ConfigMap feed-settings"],
  "a Knative Service that subscribes is deleted": [deleted(web), gone("to-web: its subscriber", "Service broken/web")],
  "a JobSink that subscribes is deleted": [deleted(jobs), gone("to-jobs: its subscriber", "JobSink broken/jobs")],
  "a Kubernetes Service that subscribes is deleted": [
    deletedPlain("billing"),
    gone("to-billing: its subscriber", "Kubernetes Service broken/billing"),
  ],
  "the Service behind a URL is deleted": [
    deletedPlain("mailer"),
    gone("to-mailer: its subscriber", "Kubernetes Service broken/mailer"),
  ],
  "a Trigger's Broker is deleted": [deleted(lonely), gone("of-lonely: its broker", "Broker broken/lonely")],
  "the Broker behind a URL is deleted": [deleted(spare), gone("nightly: its sink", "Broker broken/spare")],
  "a channel is deleted": [deleted(orders), gone("all: its channel", "Channel broken/orders")],
  "the channel for replies is deleted": [deleted(answers), gone("all: its reply", "Channel broken/answers")],
  "a Broker's dead-letter sink is deleted": [
    deletedPlain("dead"),
    gone("events: its delivery.deadLetterSink", "Kubernetes Service broken/dead"),
  ],
  "a dead-letter sink behind a URL is deleted": [
    deletedPlain("late"),
    gone("to-billing: its delivery.deadLetterSink", "Kubernetes Service broken/late"),
  ],
  "a Sequence's step is deleted": [deletedPlain("step"), gone("steps: its steps[1]", "Kubernetes Service broken/step")],
  "a Parallel's branch is deleted": [
    deletedPlain("branch"),
    gone("its branches[0].subscriber", "Kubernetes Service broken/branch"),
  ],
  "a Kubernetes Service has no ready endpoint": [
    { harm: () => apply(endpoints("billing", false)), mend: () => apply(endpoints("billing")) },
    "Kubernetes Service broken/billing, which has no ready endpoint",
  ],
  "a Kubernetes Service changes its port": [
    { harm: () => apply(plain("mailer", 8080)), mend: () => apply(plain("mailer")) },
    "Kubernetes Service broken/mailer, which has no port 80",
  ],
  "a URL has a misspelt namespace": [
    added(() => ping("typo", { uri: "http://web.borken.svc.cluster.local" })),
    gone("typo: its sink", "Kubernetes Service borken/web"),
  ],
  "a subscriber crashes": [
    subscribed("crasher", () => CRASHING),
    /cannot use the database.*See: kubectl logs -n broken -l serving.knative.dev\/revision=crasher-00001/,
  ],
  "a subscriber's image is not in its registry": [
    subscribed("unpulled", () => ({ image: `${NODE_IP}:${port()}/absent:v1` })),
    /Revision unpulled-00001: ContainerMissing: Unable to fetch image/,
  ],
  "a Job fails": [
    {
      harm: async () => sendEvent((await flow.get("JobSink", "failing")).status.address.url, "work"),
      mend: () => sandbox.api.call("DELETE", `${pathOf("Job", `${namespace}/`)}?propagationPolicy=Background`),
    },
    /Job (failing\S+): it has failed \(BackoffLimitExceeded\).* kubectl logs -n broken -l job-name=\1/,
  ],
};

let flow: Awaited<ReturnType<typeof apps>>;

/** Runs `status` until its exit code is `code`, and it prints the cause where one is given. */
async function statusGives(code: number, cause: string | RegExp = "") {
  const names = (text: string) => (typeof cause === "string" ? text.includes(cause) : cause.test(text));
  let last = { code: -1, output: "" };
  const isAsExpected = async () => {
    last = await flow.command("status", "-n", namespace);
    return last.code === code && names(last.output);
  };
  // The assertion below shows the last output, which a timeout would not.
  await until(`status to exit with ${code}`, isAsExpected).catch(() => undefined);
  expect([last.code, names(last.output)], last.output).toEqual([code, true]);
}

beforeAll(async () => {
  await once(server.listen(0, NODE_IP), "listening");
  flow = await apps(namespace);
  for (const object of [...FLOW, ...PLAIN.map((name) => endpoints(name))]) await apply(object);
});

afterAll(async () => {
  server.close();
  for (const name of [namespace, `${namespace}-2`]) await sandbox.api.delete("Namespace", name);
});

it("is content with the whole flow", () => statusGives(0, "Ready: 18 applications"));

const titles = Object.keys(WAYS);
const [order] = fc.sample(fc.shuffledSubarray(titles, { minLength: titles.length }), { seed: WALK_SEED, numRuns: 1 });

it.each(order)("names the cause where %s", async (title) => {
  const [{ harm, mend }, cause] = WAYS[title];

  await harm();
  const harmedAt = Date.now();
  try {
    await statusGives(3, cause);
    // These are the figures of docs/performance.md.
    console.log(`status names the cause after ${(Date.now() - harmedAt) / 1000} s where ${title}`);
  } finally {
    await mend();
  }

  await statusGives(0);
});

it("names the attribute for which a filter matches nothing", async () => {
  const { stdout } = await flow.command("send", "broker/events", "-n", namespace, "--type", "to-wbe", "--dry-run");

  expect(stdout).toMatch(/Trigger to-web does not match: .*type.*to-web/);
  expect(stdout).toContain("No subscriber gets this event.");
});

it("prints no filter, URL or image that the program gave as a secret", async (test) => {
  const { project, write, command } = await apps("hushed", test);
  await write(`const secret = pulumi.secret;
    const web = new KnativeService("web", { ...app, image: secret("${APP_IMAGE}:hunter2"), canary: { percent: 100, tag: secret("hunter2") } });
    const broker = new KnativeBroker("events", here);
    new KnativeTrigger("value", { broker, subscriber: web, filters: [{ exact: { tenant: secret("hunter2"), type: "open" } }] });
    new KnativeTrigger("whole", { broker, subscriber: secret("http://hunter2.hushed.svc"), filters: secret([{ cesql: "hunter2 = 1" }]) });`).up();
  expect((await project.preview()).changes).toEqual([]);

  const formats = ["table", "json", "mermaid"].map((format) => ["-n", "hushed", "-o", format]);
  const results = await Promise.all([...formats, ["web", "-n", "hushed"]].map((args) => command("status", ...args)));

  for (const { output } of results) expect(output).not.toContain("hunter2");
  expect(results[0].stdout).toContain('tenant = a secret and type = "open"');
  expect(results[0].stdout).toContain("Trigger whole: its subscriber leads to [secret], which does not exist");
});

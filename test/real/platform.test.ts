// One install behind Traefik, under restricted Pod Security and with a priority class, from its first request to its removal.
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, it } from "vitest";
import { kubectl, priorityClass } from "../e2e/support";
import { pathOf } from "../sandbox/api";
import { until } from "../sandbox/processes";
import type { Project } from "../sandbox/project";
import { applyReady, call, deployApp, receivedEvents, referenceTo, sendEvent, subscribe } from "../sandbox/real/apps";
import { TRAEFIK } from "../sandbox/real/prerequisites";
import { livePods, restartedBy, underRequests, useRealSandbox } from "./support";

const sandbox = useRealSandbox();
let project: Project;
let url: string;
let installedAt: number;

const args: any = {
  version: "1.22",
  operator: { version: "1.23.0" },
  timeoutSeconds: 120,
  podSecurity: "restricted",
  scheduling: { priorityClassName: "platform" },
  serving: { ...TRAEFIK, domain: "apps.test", config: { autoscaler: { "scale-to-zero-grace-period": "6s" } } },
  eventing: { workloads: { "eventing-webhook": { maxReplicas: 2 } } },
};
const up = () => project.stack(args).up();
const answers = (address: string) =>
  until(`an answer from ${address}`, async () => (await call(address)).status === 200);
const podsOf = async (app: string) =>
  (await livePods(sandbox, "default")).filter(({ metadata }) => metadata.labels["serving.knative.dev/service"] === app);

beforeAll(async () => {
  project = await sandbox.project("platform");
  await sandbox.api.apply(priorityClass("platform"));
  // The sandbox has 1.23's programs alone. Under the manifests of Eventing 1.22 they lack this one right.
  const [apiVersion, apiGroup] = ["rbac.authorization.k8s.io/v1", "rbac.authorization.k8s.io"];
  const metadata = { name: "endpoint-slices" };
  const rules = [{ apiGroups: ["discovery.k8s.io"], resources: ["endpointslices"], verbs: ["get", "list", "watch"] }];
  await sandbox.api.apply({ apiVersion, kind: "ClusterRole", metadata, rules });
  await sandbox.api.apply({
    ...{ apiVersion, kind: "ClusterRoleBinding", metadata },
    roleRef: { apiGroup, kind: "ClusterRole", ...metadata },
    subjects: [{ apiGroup, kind: "Group", name: "system:serviceaccounts:knative-eventing" }],
  });
});

it("is done when a Service can be deployed at once, and answers through Traefik", async () => {
  const output = await up();
  installedAt = Date.now();
  await sandbox.installTraefik();
  url = await deployApp(sandbox.api, "hello", { "autoscaling.knative.dev/min-scale": "1" });
  await answers(url);

  expect(output).not.toMatch(/is stuck|cannot roll out|\[[a-z-]+\]$/m);
  expect(url).toBe("http://hello.default.apps.test");
  expect(await call(url)).toEqual({ status: 200, body: "Hello from hello-00001\n" });
});

it("scales a Service to zero, and back for a request", async () => {
  const sleepy = await deployApp(sandbox.api, "sleepy", { "autoscaling.knative.dev/window": "6s" });
  await until("no pod", async () => (await podsOf("sleepy")).length === 0);

  expect(await call(sleepy)).toEqual({ status: 200, body: "Hello from sleepy-00001\n" });
});

it("delivers an event through a Broker, and not one that the Trigger filters out", async () => {
  const broker = await subscribe(sandbox.api, "hello", "wanted");

  await sendEvent(broker, "unwanted");
  const id = await sendEvent(broker, "wanted");
  await until("the event", async () => (await receivedEvents(url)).includes(id));
  await sleep(1000);

  expect(await receivedEvents(url)).toEqual([id]);
});

it("has every pod at its priority, and the Operator at rest, a minute after the install", async () => {
  const passes = async () => {
    const log = await kubectl(sandbox, "logs", "-n", "knative-operator", "deployment/knative-operator");
    return log.match(/Reconciling Knative(Serving|Eventing)/g)?.length;
  };
  await sleep(Math.max(0, installedAt + 50_000 - Date.now()));
  const before = await passes();
  await sleep(10_000);

  expect(before).toBeGreaterThan(1);
  expect(await passes()).toBe(before);
  for (const name of ["knative-operator", "knative-serving", "knative-eventing"]) {
    const { metadata } = await sandbox.api.get("Namespace", name);
    const priorities = (await livePods(sandbox, name)).map(({ spec }) => spec.priority);
    expect([metadata.labels["pod-security.kubernetes.io/enforce"], ...new Set(priorities)]).toEqual([
      "restricted",
      1000,
    ]);
  }
  expect((await sandbox.api.get("HorizontalPodAutoscaler", "knative-eventing/eventing-webhook")).spec.maxReplicas).toBe(
    2,
  );
});

const ADAPTER = "knative-eventing/pingsource-mt-adapter";

/** Whether nothing writes the ping adapter for five seconds, once it has the controller's value. In a fight both do. */
async function pingAdapterComesToRest(protocol: string) {
  const read = () => sandbox.api.get("Deployment", ADAPTER);
  const rests = async () => {
    const [before, after] = [await read(), await sleep(5000).then(read)];
    const { env } = after.spec.template.spec.containers[0];
    const { value = "{}" } = env.find(({ name }) => name === "K_OBSERVABILITY_CONFIG");
    return JSON.parse(value).metrics?.protocol === protocol && before.metadata.generation === after.metadata.generation;
  };
  return until("the ping adapter to be left alone", rests, 45);
}

it("comes to rest with a PingSource", async () => {
  const spec = { schedule: "* * * * *", sink: referenceTo("hello") };
  await applyReady(sandbox.api, "sources.knative.dev/v1", "PingSource", "tick", spec);

  expect(await pingAdapterComesToRest("none")).toBe(true);
});

it("loses no request in an upgrade of one minor", async () => {
  args.version = "1.23";

  const { sent, lost } = await underRequests(() => call(url), up);

  expect(await project.outputs()).toMatchObject({ servingVersion: "1.23.0", eventingVersion: "1.23.0" });
  expect(sent).toBeGreaterThan(100);
  expect(lost).toEqual([]);
});

it("serves metrics after `up` alone, and puts a new domain into a Service's URL", async () => {
  const metrics = async () => {
    const pods = [...(await livePods(sandbox, "knative-serving")), ...(await livePods(sandbox, "knative-eventing"))];
    const asked = pods.map(async ({ metadata, spec, status }) => {
      const port = spec.containers[0].ports?.find(({ name }) => name === "metrics")?.containerPort;
      return [metadata.name, port && (await call(`http://${status.podIP}:${port}/metrics`)).status];
    });
    return (await Promise.all(asked)).flatMap(([name, status]) =>
      status === 200 ? name.replace(/-\w+-\w+$/, "") : [],
    );
  };
  expect(await metrics()).toEqual([]);
  Object.assign(args, { observability: { metrics: { protocol: "prometheus" } } });
  args.serving.domain = "new.test";

  const restarted = await restartedBy(sandbox, "knative-eventing", up);

  expect(await metrics()).toEqual(
    expect.arrayContaining([
      "activator",
      "autoscaler",
      "controller",
      "webhook",
      "eventing-controller",
      "imc-dispatcher",
    ]),
  );
  expect(restarted).not.toContain("request-reply");
  const service = pathOf("Service", "default/hello", "serving.knative.dev/v1");
  url = "http://hello.default.new.test";
  await until("the new URL", async () => (await sandbox.api.call("GET", service)).status.url === url);
  await answers(url);
});

it("is still at rest with the PingSource, at the new version and with the new observability", async () => {
  expect(await pingAdapterComesToRest("prometheus")).toBe(true);
});

it("loses no request in a change of replicas and scheduling", async () => {
  args.serving.replicas = 2;
  args.scheduling.nodeSelector = { pool: "system" };

  const { sent, lost } = await underRequests(() => call(url), up);

  const pods = await livePods(sandbox, "knative-serving");
  expect(pods.map(({ spec }) => spec.nodeSelector)).toEqual(Array(2 * 5).fill({ pool: "system" }));
  expect(sent).toBeGreaterThan(100);
  expect(lost).toEqual([]);
});

it("is done only when the autoscaler has raised the activator to its new minimum", async () => {
  args.serving.workloads = { activator: { replicas: 3 } };

  await up();

  expect((await sandbox.api.get("Deployment", "knative-serving/activator")).status.availableReplicas).toBe(3);
});

it("removes the namespaces within 15 s of the install's last pod", async () => {
  await kubectl(sandbox, "delete", "pingsource,trigger,broker,ksvc", "--all", "-n", "default");
  const [lastPod, gone] = [{}, {}];
  const stops = [
    sandbox.api.watch("Pod", (type, { metadata }) => type === "DELETED" && (lastPod[metadata.namespace] = Date.now())),
    sandbox.api.watch("Namespace", (type, { metadata }) => type === "DELETED" && (gone[metadata.name] = Date.now())),
  ];

  await project.destroy();
  stops.forEach((stop) => stop());

  const namespaces = ["knative-eventing", "knative-operator", "knative-serving"];
  expect(Object.keys(gone).sort()).toEqual(namespaces);
  // Pulumi deletes one level of dependencies at a time, so every namespace waits for the slowest pod of any.
  const last = (times) => Math.max(...namespaces.map((name) => times[name]));
  expect(last(gone) - last(lastPod)).toBeLessThanOrEqual(15_000);
});

// Kafka, Gateway API, restricted Pod Security and the fields that the Operator lacks, together on one install.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { load } from "js-yaml";
import { beforeAll, expect, it } from "vitest";
import { idOf, pathOf } from "../sandbox/api";
import { start, until } from "../sandbox/processes";
import { CHECKOUT, type Project } from "../sandbox/project";
import { answerFor } from "../sandbox/simulated/controllers";
import { recordOf } from "../unit/events/support";
import { addGateway, installGatewayApi, inventory, namespace, priorityClass, useSandbox } from "./support";

const sandbox = useSandbox();
let project: Project;
let pristine: string[];

const args: any = {
  version: "1.21",
  operator: { version: "1.23.0" },
  timeoutSeconds: 120,
  podSecurity: "restricted",
  scheduling: { priorityClassName: "platform" },
  registry: { mirror: "mirror.test" },
  serving: {
    ingress: "gateway-api",
    gatewayApi: {
      externalGateway: { name: "public", namespace: "gateways", className: "envoy" },
      localGateway: { name: "private", namespace: "gateways", className: "envoy" },
    },
    // Kourier runs beside it, for the fields of its Service.
    spec: { ingress: { kourier: { enabled: true } } },
    kourier: { externalTrafficPolicy: "Local", loadBalancerSourceRanges: ["203.0.113.0/24"] },
    workloads: {
      activator: { replicas: 3, maxReplicas: 7, priorityClassName: "traffic" },
      "3scale-kourier-gateway": { maxReplicas: 4 },
      controller: { securityContext: { runAsUser: 1234, fsGroup: 99 } },
    },
  },
  eventing: {
    replicas: 2,
    kafka: { bootstrapServers: ["a.kafka:9092", "b.kafka:9092"], authSecret: "sasl", partitions: 4 },
    defaultBrokerClass: "Kafka",
    workloads: { "mt-broker-ingress": { maxReplicas: 6 } },
  },
};
const up = () => project.stack(args).up();

const command = (...words: string[]) =>
  start(process.execPath, [join(CHECKOUT, "dist/cli/main.js"), ...words], { env: sandbox.env }).ended;

async function summary(): Promise<string> {
  const { json } = await project.stack(args).preview();
  return (await command("summary", join(project.file("preview.json", json).folder, "preview.json"))).stdout;
}

/** The specs of the pods that are meant to keep running, by name. */
async function pods(): Promise<Record<string, any>> {
  const all = await sandbox.api.list("Pod");
  const running = all.filter(({ metadata, spec }) => !metadata.deletionTimestamp && spec.restartPolicy === "Always");
  return Object.fromEntries(running.map(({ metadata, spec }) => [metadata.name, spec]));
}
const podOf = async (workload: string) =>
  Object.entries(await pods()).find(([name]) => name.startsWith(`${workload}-`))?.[1];
const priorities = async () => [...new Set(Object.values(await pods()).map((spec) => spec.priorityClassName))].sort();
const kafkaWorkloads = async () =>
  [...(await sandbox.api.names("Deployment")), ...(await sandbox.api.names("StatefulSet"))]
    .filter((name) => name.startsWith("kafka-"))
    .sort();
const dataOf = async (id: string) => (await sandbox.api.get("ConfigMap", id)).data;
const kourierService = async () => (await sandbox.api.get("Service", "knative-serving/kourier")).spec;
const budgets = async () => (await sandbox.api.names("PodDisruptionBudget", "knative-eventing")).sort();

async function bounds() {
  const autoscalers = await sandbox.api.list("HorizontalPodAutoscaler");
  return Object.fromEntries(
    autoscalers.map(({ metadata, spec }) => [metadata.name, [spec.minReplicas, spec.maxReplicas]]),
  );
}

async function expectEveryField() {
  expect(await priorities()).toEqual(["platform", "traffic"]);
  expect(await podOf("activator")).toMatchObject({ priorityClassName: "traffic" });
  expect(await podOf("controller")).toMatchObject({
    securityContext: { fsGroup: 99 },
    containers: [{ securityContext: { runAsUser: 1234, runAsNonRoot: true } }],
  });
  // The API server admits these two only with what was added for the restricted level.
  expect(Object.keys(await pods())).toEqual(expect.arrayContaining(["request-reply-1", "kafka-source-dispatcher-0"]));
  expect(await bounds()).toMatchObject({
    activator: [3, 7],
    "3scale-kourier-gateway": [1, 4],
    "broker-ingress-hpa": [2, 6],
  });
  expect(await kourierService()).toMatchObject(args.serving.kourier);
}

beforeAll(async () => {
  project = await sandbox.project("platform");
  await installGatewayApi(sandbox);
  for (const object of [namespace("gateways"), priorityClass("platform"), priorityClass("traffic", 2000)])
    await sandbox.api.apply(object);
  await addGateway(sandbox, "public");
  await until("the namespace's own objects", () => sandbox.api.get("ConfigMap", "gateways/kube-root-ca.crt"));
  await until("the namespace's own account", () => sandbox.api.get("ServiceAccount", "gateways/default"));
  pristine = await inventory(sandbox);
});

it("installs all of it in one update, and reports a Gateway that is missing or has no address", async () => {
  // The Operator's second write to this workload comes late, and until its patch Pod Security refuses its pods for
  // longer than the gate would bear. A patch that did not wait would show as a change in the refresh below.
  const stop = sandbox.api.watch("StatefulSet", async (event, { metadata }) => {
    if (event !== "ADDED" || metadata.name !== "request-reply") return;
    sandbox.operator.stopFor(22);
    // An earlier pass may have been refused while a role's rules were still to come. The outage must not make that last.
    await sleep(2000);
    await sandbox.api.setStatus("KnativeServing", "knative-serving/knative-serving", { conditions: [] });
    await sandbox.api.setStatus("KnativeEventing", "knative-eventing/knative-eventing", { conditions: [] });
  });

  const output = await up().finally(stop);

  await expectEveryField();
  for (const { metadata } of await sandbox.api.list("Namespace"))
    expect(metadata.labels["pod-security.kubernetes.io/enforce"] === "restricted").toBe(/^knative/.test(metadata.name));
  expect(output).toMatch(/serving.gatewayApi.externalGateway: Gateway gateways\/public has no address.*\[gateway\]/);
  expect(output).toMatch(
    /serving.gatewayApi.localGateway: Gateway gateways\/private is not on the cluster.*\[gateway\]/,
  );
  expect(await command("status")).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/kafka-broker-receiver[^]*public has no address\n.*private is not on the cluster/),
  });
});

it("has Kafka's data planes, its cluster as the default of Brokers, and budgets", async () => {
  expect(await kafkaWorkloads()).toEqual([
    ...["kafka-broker-dispatcher", "kafka-broker-receiver", "kafka-channel-dispatcher", "kafka-channel-receiver"],
    ...["kafka-controller", "kafka-sink-receiver", "kafka-source-dispatcher", "kafka-webhook-eventing"],
  ]);
  const connection = { "bootstrap.servers": "a.kafka:9092,b.kafka:9092", "auth.secret.ref.name": "sasl" };
  expect(await dataOf("knative-eventing/kafka-channel-config")).toEqual(connection);
  expect(await dataOf("knative-eventing/kafka-broker-config")).toMatchObject({
    ...connection,
    "default.topic.partitions": "4",
  });
  expect(load((await dataOf("knative-eventing/config-br-defaults"))["default-br-config"])).toMatchObject({
    clusterDefault: { brokerClass: "Kafka", name: "kafka-broker-config" },
  });
  expect(await budgets()).toEqual([
    "eventing-webhook",
    ...[
      "imc-dispatcher",
      "kafka-broker-receiver",
      "kafka-channel-receiver",
      "kafka-sink-receiver",
      "mt-broker-filter",
      "mt-broker-ingress",
    ].map((name) => `knative-stack-${name}`),
  ]);
});

it("is healthy once the Gateways have addresses, with nothing to change even after a refresh", async () => {
  await addGateway(sandbox, "public", "192.0.2.80");
  await addGateway(sandbox, "private", "192.0.2.81");

  const { stdout } = await project.pulumi("preview", "--refresh", "--json");

  const changed = JSON.parse(stdout).steps.filter(({ op }) => !["same", "refresh"].includes(op));
  expect(changed.map(({ op, urn }) => `${op} ${urn}`)).toEqual([]);
  expect(stdout).not.toContain("[gateway]");
  expect(await command("status")).toMatchObject({ code: 0 });
});

it("upgrades by two minors, with Kafka at its controller's version in each", async () => {
  const seen = new Set<string>();
  const stop = sandbox.api.watch("Deployment", (_, { metadata, spec }) => {
    const host = spec.template.spec.containers[0].image.split("/")[0];
    if (metadata.name === "kafka-broker-receiver")
      seen.add(`${metadata.labels["app.kubernetes.io/version"]} from ${host}`);
  });
  args.version = "1.23";

  await up().finally(stop);

  expect([...seen]).toEqual(["1.21.5", "1.22.3", "1.23.0"].map((version) => `${version} from mirror.test`));
  expect(await project.outputs()).toMatchObject({ eventingVersion: "1.23.0", ingressIp: "192.0.2.80" });
  await expectEveryField();
});

it("changes scheduling at once in one update, although a Job is done and another never starts", async () => {
  const jobs = async () => (await sandbox.api.list("Job")).filter(({ metadata }) => metadata.name.endsWith("1.23.0"));
  sandbox.kubelet.hold = ({ metadata, spec }) => metadata.name.startsWith("cleanup") && !spec.nodeSelector;
  // The Operator makes both again, and the Deployment comes back without our fields.
  await sandbox.api.delete("Job", "knative-serving/cleanup-serving-serving-1.23.0");
  await sandbox.api.delete("Deployment", "knative-serving/controller");
  await until("the Job", () => sandbox.api.get("Job", "knative-serving/cleanup-serving-serving-1.23.0"));
  args.scheduling.nodeSelector = { pool: "system" };

  await up();

  expect((await jobs()).map(({ spec }) => spec.template.spec.nodeSelector)).toEqual(Array(5).fill({ pool: "system" }));
  expect(await podOf("kafka-broker-dispatcher")).toMatchObject({ nodeSelector: { pool: "system" } });
  await expectEveryField();
});

it("takes every arg of Kafka's kinds through their CRDs, and refuses what cannot change", async ({
  onTestFinished,
}) => {
  // Kubernetes' collector reads another version of a KafkaSource, through a webhook that does not run here. This does its part.
  const sourceAt = (id: string) => pathOf("KafkaSource", id, recordOf("KafkaSource").apiVersion);
  const collect = (event: string, source: any) =>
    event !== "DELETED" &&
    source.metadata.deletionTimestamp &&
    sandbox.api.call(
      "PATCH",
      sourceAt(idOf(source)),
      { metadata: { finalizers: null } },
      "application/merge-patch+json",
    );
  onTestFinished(sandbox.api.watchPath(sourceAt(""), collect));
  const address = () => ({ address: { url: "http://kafka.test/a" } });
  for (const kind of ["Broker", "KafkaSink"]) onTestFinished(answerFor(sandbox.api, recordOf(kind), address));
  onTestFinished(answerFor(sandbox.api, recordOf("KafkaSource")));
  const apps = await sandbox.project("kafka-apps");
  const program = (partitions: number, edit = "") =>
    apps.program(`
      const bootstrapServers = ["a.kafka:9092"], key = (key) => ({ name: "login", key });
      const topic = { bootstrapServers, partitions: ${partitions}, replicationFactor: 1, authSecret: "login" };
      const broker = new KnativeBroker("events", { kafka: topic });
      const audit = new KnativeKafkaSink("audit", { ...topic, topic: "audit", contentMode: "structured", ${edit && "authSecret: undefined"} });
      new KnativeKafkaSource("orders", {
        ...{ bootstrapServers, topics: ["orders"], consumerGroup: "shop", consumers: 2, initialOffset: "earliest", ordering: "unordered" },
        sasl: { user: key("user"), password: key("password"), type: key("type") },
        tls: { caCert: key("ca"), cert: key("cert"), key: key("key") },
        ceOverrides: { extensions: { team: "a" } },
        delivery: { retry: 2, backoffPolicy: "linear", backoffDelay: "PT1S", timeout: "PT5S", deadLetter: audit },
        sink: broker,
        ${edit}
      });
      exports.url = audit.url;`);

  await program(4).up();

  expect(await apps.outputs()).toEqual({ url: "http://kafka.test/a" });
  expect(await dataOf("default/events-kafka-config")).toMatchObject({ "default.topic.partitions": "4" });
  await apps.pulumi("preview", "--refresh", "--expect-no-changes");
  expect(await program(8).fails("preview")).toMatch(/\[immutable-field\]/);

  await program(4, `sink: "http://elsewhere.test", tls: undefined, ceOverrides: undefined`).pulumi("up", "--yes");
  const source = await sandbox.api.call("GET", sourceAt("default/orders"));
  const sink = await sandbox.api.call("GET", pathOf("KafkaSink", "default/audit", recordOf("KafkaSink").apiVersion));
  expect([source.spec.sink, source.spec.net.tls, source.spec.ceOverrides, sink.spec.auth]).toEqual([
    { uri: "http://elsewhere.test" },
    undefined,
    undefined,
    undefined,
  ]);
  await apps.destroy();
});

it("refuses to turn a piece of Kafka off while its objects exist, and then removes Kafka", async () => {
  const [apiVersion, metadata] = ["eventing.knative.dev/v1alpha1", { name: "audit", namespace: "default" }];
  await sandbox.api.apply({ apiVersion, kind: "KafkaSink", metadata, spec: { topic: "a", bootstrapServers: ["a:1"] } });
  Object.assign(args.eventing.kafka, { broker: true, channel: true });
  expect(await project.stack(args).upFails()).toContain(
    "eventing.kafka.sink: Kafka's sink is still needed by KafkaSink default/audit",
  );
  await sandbox.api.call("DELETE", pathOf("KafkaSink", "default/audit", apiVersion));
  delete args.eventing.kafka;
  delete args.eventing.defaultBrokerClass;
  // A pod with two budgets cannot be evicted, so ours makes way.
  const selector = {
    matchExpressions: [{ key: "app.kubernetes.io/component", operator: "In", values: ["broker-filter"] }],
  };
  const own = { metadata: { name: "own", namespace: "knative-eventing" }, spec: { maxUnavailable: 1, selector } };
  await sandbox.api.apply({ apiVersion: "policy/v1", kind: "PodDisruptionBudget", ...own });

  await up();

  expect(await kafkaWorkloads()).toEqual([]);
  expect(await budgets()).toEqual([
    "eventing-webhook",
    "knative-stack-imc-dispatcher",
    "knative-stack-mt-broker-ingress",
    "own",
  ]);
});

it("takes the fields back when their lines are deleted, and has rolled that out when it ends", async () => {
  delete args.scheduling.priorityClassName;
  delete args.serving.workloads;
  delete args.serving.kourier;
  delete args.eventing.workloads;
  const told = await summary();
  sandbox.kubelet.podDelayMs = 1000;

  await up().finally(() => (sandbox.kubelet.podDelayMs = 0));

  expect(await priorities()).toEqual([undefined]);
  expect((await podOf("controller")).containers[0].securityContext).not.toHaveProperty("runAsUser");
  expect(await bounds()).toMatchObject({
    activator: [1, 20],
    "3scale-kourier-gateway": [1, 10],
    "broker-ingress-hpa": [2, 11],
  });
  expect(await kourierService()).toMatchObject({ externalTrafficPolicy: "Cluster" });
  expect(await kourierService()).not.toHaveProperty("loadBalancerSourceRanges");
  expect(told).toMatch(/Restarts .*`mt-broker-filter`/);
  expect(told).toMatch(/^- `priorityClassName`: `"platform"` → unset, on \d+ workloads/m);
  expect(told).toContain("`activator.maxReplicas`: `7` → unset");
});

it("leaves restricted Pod Security and the Gateway API", async () => {
  delete args.podSecurity;
  args.serving = {};

  await up();

  expect((await podOf("request-reply")).containers[0]).not.toHaveProperty(["securityContext", "runAsNonRoot"]);
  expect(JSON.stringify(await sandbox.api.list("Namespace"))).not.toContain("pod-security");
  expect((await sandbox.api.names("Deployment")).join()).not.toContain("net-gateway-api");
});

it("is destroyed with nothing left", async () => {
  await project.destroy();

  expect((await inventory(sandbox)).filter((line) => !pristine.includes(line))).toEqual([]);
});

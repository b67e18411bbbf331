// A read that fails never means that nothing is there. The applications are on an Eventing in a namespace of its own.
import { afterAll, beforeAll, expect, it } from "vitest";
import { pathOf } from "../sandbox/api";
import type { Project } from "../sandbox/project";
import { answerFor } from "../sandbox/simulated/controllers";
import { recordOf } from "../unit/events/support";
import { readerKubeconfig, useSandbox } from "./support";

const sandbox = useSandbox();
let knative: Project;
let project: Project;
let stops: (() => void)[];

const get = (kind: string, name: string) =>
  sandbox.api.call("GET", pathOf(kind, `default/${name}`, recordOf(kind).apiVersion));

const BROKER = `new KnativeBroker("events", { delivery: { deadLetter: "http://dead" } });`;
const trigger = (subscriber = `"http://a"`) =>
  `new KnativeTrigger("all", { broker: "events", subscriber: ${subscriber} });`;

/** Code that has the engine fail each call of one of its own functions. */
const failing = (token: string) => `
  const monitor = pulumi.runtime.getMonitor(), invoke = monitor.invoke.bind(monitor);
  monitor.invoke = (request, done) => request.getTok() === "pulumi:pulumi:${token}" ? done({ details: "the backend is down" }) : invoke(request, done);`;

beforeAll(async () => {
  [knative, project] = await Promise.all([sandbox.project("knative"), sandbox.project("apps")]);
  const clusterDefault = {
    ...{ brokerClass: "MTChannelBasedBroker", apiVersion: "v1", kind: "ConfigMap" },
    ...{ name: "config-br-default-channel", namespace: "events", delivery: { retry: 7 } },
  };
  const eventing = { namespace: "events", config: { "br-defaults": { "default-br-config": { clusterDefault } } } };
  await knative.stack({ serving: { enabled: false }, eventing }).up();
  stops = ["Broker", "Trigger"].map((kind) => answerFor(sandbox.api, recordOf(kind)));
  await project.program(BROKER + trigger()).up();
});
afterAll(() => stops.forEach((stop) => stop()));

it("reads the defaults of Brokers in the namespace that Eventing is in", async () => {
  expect((await get("Broker", "events")).spec.delivery).toEqual({ retry: 7, deadLetterSink: { uri: "http://dead" } });
});

it("takes no application for new whose earlier outputs cannot be read", async () => {
  project.program(`${failing("getResource")} new KnativeBroker("events", { name: "moved" });`);

  expect(await project.upFails()).toMatch(/cannot be read: the backend is down. \[state-unreadable\]/);
  expect([await get("Broker", "events"), await get("Broker", "moved")]).toEqual([expect.anything(), undefined]);
});

it("deletes nothing that is in use where the state cannot be read", async () => {
  const service = `const service = { apiVersion: "v1", kind: "Service", name: "by-hand" };`;
  const byHand = `new k8s.core.v1.Service("by-hand", { metadata: { name: "by-hand" }, spec: { type: "ExternalName", externalName: "a.test" } });`;
  const apps = service + BROKER + trigger("{ ref: service }");
  await project.program(apps + byHand).up();

  expect(await project.program(failing("readStackResourceOutputs") + apps).upFails()).toContain("[state-unreadable]");
  expect(await sandbox.api.get("Service", "default/by-hand")).toBeDefined();
});

it("writes no object with a secret whose dry run gets no answer, and warns of that in a preview", async () => {
  const silent = `const https = require("node:https"), { request } = https;
    https.request = (url, options) => options.method === "PATCH" ? request(url, options).destroy(new Error("hung up")) : request(url, options);`;
  const before = await get("Trigger", "all");
  project.program(silent + BROKER + trigger(`pulumi.secret("http://b/hunter2")`));

  expect((await project.pulumi("preview")).output).toMatch(
    /warning: provider: .* cannot be reached: hung up. \[cluster-unreadable\]/,
  );
  expect(await project.upFails()).toMatch(/found 1 problem:\n.* cannot be reached: hung up. \[cluster-unreadable\]/);
  expect((await get("Trigger", "all")).spec).toEqual(before.spec);
});

it("refuses a field that the CRD lacks, which the provider's create would drop in silence", async () => {
  const policy = `{ apiVersion: "eventing.knative.dev/v1alpha1", kind: "EventPolicy", spec: { form: [{ sub: "a" }] } }`;

  const output = await project.program(`${BROKER} new KnativeResource("senders", ${policy});`).fails("preview");

  expect(output).toMatch(/rejects EventPolicy default\/senders: .*\.spec\.form: field not declared.*\[rejected\]/);
});

it("says once what a narrow role leaves unchecked, and passes", async () => {
  const rules = [{ apiGroups: ["eventing.knative.dev"], resources: ["*"], verbs: ["get", "list"] }];
  const role = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: "narrow" }, rules };
  const env = { ...project.env, KUBECONFIG: await readerKubeconfig(sandbox, JSON.stringify(role)) };

  const { code, output } = await project.program(BROKER + trigger()).start(["preview"], { env }).ended;

  const [, diagnostics] = output.split("Diagnostics:");
  expect(code, output).toBe(0);
  expect(
    diagnostics.match(/Not checked, .* may not get mutatingwebhookconfigurations: whether Knative is still installed/g),
  ).toHaveLength(1);
  expect(diagnostics.match(/Not checked, .* may not get namespaces: whether each Namespace/g)).toHaveLength(1);
});

it("fails the preview and the update of an application whose Knative was destroyed, although it still says Ready", async () => {
  await project.program(BROKER).up();
  await knative.destroy();

  for (const output of [await project.fails("preview"), await project.upFails()])
    expect(output).toMatch(/the cluster has no Knative Eventing. \[prerequisite\]/);
  expect((await get("Broker", "events")).status.conditions).toMatchObject([{ type: "Ready", status: "True" }]);
});

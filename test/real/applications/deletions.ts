// An update deletes nothing that events are still sent to or that a pod needs, and no destination is Ready and wrong.
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, it } from "vitest";
import { APP_KINDS } from "../../../src/apps/kinds";
import { addPlugin } from "../../sandbox/consumer";
import { until } from "../../sandbox/processes";
import { sendEvent } from "../../sandbox/real/apps";
import { NODE_IP } from "../../sandbox/real/network";
import { apps, sandbox } from "./knative";

const apiVersionOf = (kind: string) => APP_KINDS.find((each) => each.kind === kind)!.apiVersion;

/** Applies an object as another team would. */
function applyOutside(kind: string, id: string, spec: object, labels = {}) {
  const [namespace, name] = id.split("/");
  return sandbox.api.apply({ apiVersion: apiVersionOf(kind), kind, metadata: { name, namespace, labels }, spec });
}

/** The causes of the refusals with this id. */
const causes = (output: string, id = "in-use") =>
  [
    ...new Set([...output.matchAll(new RegExp(`^ +(\\S+: .*)\\. \\[${id}\\]$`, "gm"))].map(([, cause]) => cause)),
  ].sort();

/** A kubeconfig that may read Knative's objects in one namespace only. */
async function readerOf(namespace: string) {
  const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name: "reader", namespace } };
  const apiGroups = [...new Set(APP_KINDS.map(({ apiVersion }) => apiVersion.split("/")[0]))];
  await sandbox.api.apply({ ...rbac, apiVersion: "v1", kind: "ServiceAccount" });
  await sandbox.api.apply({ ...rbac, kind: "Role", rules: [{ apiGroups, resources: ["*"], verbs: ["get", "list"] }] });
  const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: "reader" };
  const subjects = [{ kind: "ServiceAccount", name: "reader", namespace }];
  await sandbox.api.apply({ ...rbac, kind: "RoleBinding", roleRef, subjects });
  return sandbox.api.kubeconfig({ token: await sandbox.api.serviceAccountToken(namespace, "reader") });
}

it("refuses to delete or move what another team's objects point at, down to the last application", async (test) => {
  const { project, write, get, remove } = await apps("edge", test);
  delete project.env.PULUMI_SKIP_CHECKPOINTS;
  const web = (args = "") => `new KnativeService("web", { ...app, ${args} });`;
  const routing = (broker = `"events", here`) => `
    const broker = new KnativeBroker(${broker});
    new KnativeTrigger("own", { broker, subscriber: "http://edge.invalid" });
    new KnativeChannel("in", here);
    new KnativeJobSink("job", { ...here, image: app.image });
    new KnativeSequence("flow", { ...here, steps: ["http://edge.invalid"] });`;
  await write(web() + routing()).pulumi("up", "--yes");

  const urlOf = async (kind: string, name: string) => (await get(kind, name)).status.address.url;
  const refTo = (kind: string, name: string) => ({ apiVersion: apiVersionOf(kind), kind, name, namespace: "edge" });
  const never = { schedule: "0 0 29 2 *" };
  const subscriber = { uri: "http://edge.invalid" };
  await applyOutside("Trigger", "edge/theirs", { broker: "events", subscriber });
  await applyOutside(
    "Trigger",
    "edge/passing",
    { broker: "events", subscriber },
    { "knative-stack/temporary": "true" },
  );
  await applyOutside("Subscription", "edge/theirs", {
    channel: { ...refTo("Channel", "in"), namespace: undefined },
    subscriber,
  });
  await applyOutside("Channel", "edge-2/out", { delivery: { deadLetterSink: { uri: "http://web.edge.svc/hunter2" } } });
  await applyOutside("PingSource", "edge-2/nightly", { ...never, sink: { uri: await urlOf("JobSink", "job") } });
  await applyOutside("PingSource", "edge-2/other", { ...never, sink: { uri: `${await urlOf("Broker", "events")}-2` } });
  await applyOutside("Sequence", "edge-2/steps", { steps: [{ ref: refTo("Sequence", "flow") }] });

  const deletes = (text: string) => `name: ${text}, which this update deletes`;
  const ofWeb = deletes("Channel edge-2/out needs Service edge/web");
  const ofBroker = deletes("Trigger edge/theirs needs Broker edge/events");
  const ofChannel = deletes("Subscription edge/theirs needs Channel edge/in");
  const ofAll = [
    ...[ofWeb, ofBroker, ofChannel],
    deletes("PingSource edge-2/nightly needs JobSink edge/job"),
    deletes("Sequence edge-2/steps needs Sequence edge/flow"),
  ].sort();
  for (const output of [await write("").fails("preview"), await project.upFails()]) {
    expect(causes(output)).toEqual(ofAll);
    expect(output).not.toContain("hunter2");
  }
  expect(causes(await write(web(`name: "moved"`) + routing()).fails("preview"))).toEqual([ofWeb]);
  expect((await get("Broker", "events")).metadata).not.toHaveProperty("deletionTimestamp");

  const KUBECONFIG = join(write("").file("reader", await readerOf("edge")).folder, "reader");
  const { output: narrow } = await project.start(["preview"], { env: { ...project.env, KUBECONFIG } }).ended;
  expect(causes(narrow)).toEqual([ofChannel, ofBroker]);
  expect(narrow).toMatch(/Not checked, .* may not list .* in all namespaces: whether those outside edge use what/);

  // An alias deletes nothing, so nothing is listed across the namespaces.
  const logged = `const https = require("node:https"), { request } = https;
    https.request = (...args) => { const sent = request(...args); console.log("asked", sent.path.split("?")[0]); return sent; };`;
  const renamed = routing(`"renamed", { ...here, name: "events" }, { aliases: [{ name: "events" }] }`);
  const { output: aliased } = await write(logged + web() + renamed).pulumi("preview");
  expect(aliased).toContain("asked /apis/eventing.knative.dev/v1/namespaces/edge/brokers/events");
  expect(aliased).not.toMatch(/asked \/apis(\/(?!operator)[^/\s]+\/\w+\/\w+)?$/m);

  await Promise.all([
    ...[remove("Trigger", "theirs"), remove("Subscription", "theirs")],
    ...[remove("Channel", "edge-2/out"), remove("Sequence", "edge-2/steps")],
  ]);
  project.env.KNATIVE_STACK_SKIP_CHECKS = "in-use:job";
  await write("").up();
  expect([await get("Broker", "events"), await get("JobSink", "job")]).toEqual([undefined, undefined]);
});

it("refuses the same for a move in the plugin of other languages", async (test) => {
  const { project, write, get } = await apps("remote", test);
  symlinkSync(join(project.folder, "../../node_modules"), join(project.folder, "node_modules"));
  addPlugin(project);
  const named = (name: string) =>
    write(`process.prependListener("unhandledRejection", () => process.exit(1));
      const args = { ...here, name: "${name}", image: app.image, skipChecks: ["unsafe-move"] };
      new pulumi.ComponentResource("knative-stack:index:KnativeJobSink", "job", args, {}, true);`);
  await named("first").up();
  expect(await project.state()).toMatch(/"lastWrite": \{[^}]*"ciphertext"/);
  const ref = { apiVersion: apiVersionOf("JobSink"), kind: "JobSink", name: "first" };
  await applyOutside("PingSource", "remote/theirs", { schedule: "0 0 29 2 *", sink: { ref } });

  expect(await named("second").upFails()).toMatch(
    /PingSource remote\/theirs needs JobSink remote\/first, .*\[in-use\]/,
  );
  expect([await get("JobSink", "first"), await get("JobSink", "second")]).toEqual([expect.anything(), undefined]);
});

it("refuses to delete what the program's own pods and URLs use, and a pod's Secret that does not exist", async (test) => {
  const { write, get } = await apps("needed", test);
  const secret = (name: string) => `new k8s.core.v1.Secret("${name}", { metadata: { name: "${name}", namespace } });`;
  const pod = (name: string) =>
    `...here, image: app.image, envFrom: [{ secretRef: { name: "${name}" } }], imagePullSecrets: [{ name: "pull" }, { name: "absent" }]`;
  const brokerUrl = "http://broker-ingress.knative-eventing.svc.cluster.local/needed/events";
  const byHand = (sink: string) => `new k8s.apiextensions.CustomResource("by-hand", {
    apiVersion: "sources.knative.dev/v1", kind: "PingSource", metadata: { name: "by-hand", namespace },
    spec: { schedule: "0 0 29 2 *", sink: { uri: "${sink}" } } });`;
  const users = `new KnativeJobSink("job", { ${pod("login")} });
    new KnativeChannel("out", { ...here, delivery: { deadLetter: "http://plain.needed:8080/dead" } });
    new KnativeSequence("flow", { ...here, steps: ["${brokerUrl}"] });`;
  const broker = `new KnativeBroker("events", here);`;
  const used = `${secret("login")} ${secret("pull")}
    new k8s.core.v1.Service("plain", { metadata: { name: "plain", namespace }, spec: { type: "ExternalName", externalName: "needed.invalid" } });`;
  await write(users + used + broker + byHand(brokerUrl)).up();

  const deletes = (text: string) => `${text}, which this update deletes`;
  expect(causes(await write(users + byHand(brokerUrl)).upFails())).toEqual([
    deletes("delivery.deadLetter: it needs Service needed/plain"),
    deletes("name: PingSource needed/by-hand needs Broker needed/events"),
    deletes("spec.job.spec.template: its pod needs Secret needed/login"),
    deletes("spec.job.spec.template: its pod needs Secret needed/pull"),
    deletes("steps[0]: it needs Broker needed/events"),
  ]);
  expect(await get("Broker", "events")).toBeDefined();

  // The same update turns the hand-written source elsewhere, so the Broker may go.
  const misspelt = `new KnativeJobSink("job", { ${pod("logni")} });
    new KnativeContainerSource("source", { ${pod("logni")}, sink: "http://needed.invalid" });`;
  const output = await write(used + misspelt + byHand("http://needed.invalid")).fails("preview");
  const lacks = "its pod needs Secret needed/logni, which does not exist and is not in the program";
  expect(causes(output, "prerequisite")).toEqual([`spec.job.spec.template: ${lacks}`, `spec.template: ${lacks}`]);
  expect(causes(output)).toEqual([]);
});

it("refuses a Kubernetes Service without port 80, and delivers to a path beside a resource and to a URL with a login", async (test) => {
  const { project, write, get } = await apps("ports", test);
  const seen = new Set<string>();
  const receiver = createServer(({ url, headers }, response) => {
    seen.add(`${url} ${atob(headers.authorization?.replace("Basic ", "") ?? "")}`.trim());
    response.end();
  }).listen(0, NODE_IP);
  test.onTestFinished(() => void receiver.close());
  await once(receiver, "listening");
  const { port } = receiver.address() as AddressInfo;
  const program = (servicePort: number, login = `subscriber: "http://me:hunter2@${NODE_IP}:${port}/login"`) =>
    write(`
      const broker = new KnativeBroker("events", here);
      const metadata = { name: "plain", namespace, annotations: { "pulumi.com/skipAwait": "true" } };
      const plain = new k8s.core.v1.Service("plain", { metadata, spec: { ports: [{ name: "p${servicePort}", port: ${servicePort} }] } });
      const web = new KnativeService("web", { ...app, env: [{ name: "REPORT_TO", value: "http://${NODE_IP}:${port}" }] });
      new KnativeTrigger("plain", { broker, subscriber: plain, filter: { type: "none" } });
      new KnativeTrigger("path", { broker, subscriber: { ref: web, uri: "/orders" } });
      new KnativeTrigger("login", { broker, ${login} });`);
  const refusal = [
    "subscriber: Eventing sends to port 80 of the Kubernetes Service ports/plain, which has no such port",
  ];

  expect(causes(await program(8080).fails("preview"), "undeliverable")).toEqual(refusal);
  expect(causes(await project.upFails(), "undeliverable")).toEqual(refusal);
  await program(80).pulumi("up", "--yes");

  expect((await get("Trigger", "path")).status.subscriberUri).toBe("http://web.ports.svc.cluster.local/orders");
  const id = await sendEvent((await get("Broker", "events")).status.address.url, "any");
  await until("both events", () => seen.has(`/${id}`) && seen.has("/login me:hunter2"));

  // Without a preview, a Trigger that runs is not even written.
  expect(await program(8080, "subscriber: plain, readyTimeoutSeconds: 2").upFails()).toContain("has no such port");
  expect((await get("Trigger", "login")).spec.subscriber).not.toHaveProperty("ref");
});

// `send` to each kind of target: the event arrives, and the explanation agrees with who got it.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it } from "vitest";
import { until } from "../../sandbox/processes";
import { NODE_IP } from "../../sandbox/real/network";
import { apps, sandbox } from "./knative";

const namespace = "sending";
let here: Awaited<ReturnType<typeof apps>>;

/** Each request to a subscriber, which is the first segment of its path. The sandbox's app reports an id as the second. */
const arrivals: { id: string; to: string; headers: object; body: string }[] = [];
const subscribers = createServer(async (request, response) => {
  const [, to, reported] = request.url!.split("/");
  const id = reported ?? request.headers["ce-id"];
  arrivals.push({ id, to, headers: request.headers, body: await text(request) });
  const answer = { "ce-specversion": "1.0", "ce-id": id, "ce-type": "answered", "ce-source": to };
  response.writeHead(to === "failing" ? 500 : 200, to.startsWith("answers") ? answer : {}).end();
});

const gotten = (id: string) => arrivals.flatMap((each) => (each.id === id ? each.to : [])).sort();
const arrives = (id: string, expected: string[]) =>
  expect.poll(() => gotten(id), { timeout: 60_000 }).toEqual(expected);
const send = (target: string, id: string, ...flags: string[]) =>
  here.command("send", target, "-n", namespace, "--id", id, "--type", "order.made", ...flags);
const hopsOf = (hop: any): any[] => [hop, ...hop.next.flatMap(hopsOf)];
const lines = (stdout: string) =>
  stdout
    .replace(/URL [\d.:]+/g, "URL")
    .trimEnd()
    .split("\n");

beforeAll(async () => {
  await once(subscribers.listen(0, NODE_IP), "listening");
  here = await apps(namespace);
  await here
    .write(
      `const to = (name) => "http://${NODE_IP}:${(subscribers.address() as AddressInfo).port}/" + name;
      const reporting = (name) => [{ name: "REPORT_TO", value: to(name) }];
      const broker = new KnativeBroker("events", here);
      const trigger = (name, args) => new KnativeTrigger(name, { broker, subscriber: to(name), ...args });
      trigger("big", { filters: [{ cesql: "type LIKE 'order.%' AND total > 100" }] });
      trigger("made", { filters: [{ exact: { type: "order.made" } }] });
      trigger("paid", { filters: [{ exact: { type: "order.paid" } }] });
      trigger("hidden", { filters: [{ exact: { tenant: pulumi.secret("hunter2") } }] });
      trigger("failing", { filters: [{ exact: { type: "bad" } }], delivery: { retry: 0 } });
      const channel = new KnativeChannel("news", here);
      new KnativeSubscription("reader", { channel, subscriber: to("answers"), reply: to("reply") });
      new KnativeSubscription("failing", { channel, subscriber: to("failing"), delivery: { retry: 0, deadLetter: to("dead") } });
      new KnativeSequence("steps", { ...here, steps: [to("answers"), to("second")] });
      new KnativeParallel("fan", { ...here, branches: [{ subscriber: to("left") }, { filter: to("answers"), subscriber: to("right") }] });
      new KnativeJobSink("job", { ...here, image: app.image, env: reporting("job") });
      new KnativeService("web", { ...app, env: reporting("web"), spec: { template: { metadata: { annotations: { "autoscaling.knative.dev/window": "6s" } } } } });`,
    )
    .up();
});

afterAll(async () => {
  subscribers.close();
  await sandbox.api.delete("Namespace", namespace);
});

it("sends to a Broker, whose Triggers get the event as it explains", async () => {
  here.project.file("order.json", `{"item":"Käse"}`);
  const { code, stdout, output } = await send(
    "broker/events",
    "b1",
    "--extension",
    "total=120",
    "--data",
    "@order.json",
  );

  expect(lines(stdout), output).toEqual([
    "worked out  Broker events gets the event",
    "worked out  │  If a subscriber answers with an event, that event goes to Broker events too.",
    `worked out  ├─ Trigger big matches: type LIKE 'order.%' AND total > 100 is true, as type is "order.made" and total is "120"`,
    "worked out  │  └─ URL gets the event",
    `worked out  ├─ Trigger failing does not match: type is "order.made", not "bad"`,
    "worked out  ├─ Trigger hidden does not match: its filter is a secret",
    `worked out  ├─ Trigger made matches: type is "order.made"`,
    "worked out  │  └─ URL gets the event",
    `worked out  └─ Trigger paid does not match: type is "order.made", not "order.paid"`,
    "seen        Broker events accepted the event with HTTP 202. Its id is b1.",
    "",
    "Sent. No hop on the event's way has a problem.",
  ]);
  expect(code).toBe(0);
  await arrives("b1", ["big", "made"]);
  expect(arrivals.find(({ id }) => id === "b1")).toMatchObject({
    body: `{"item":"Käse"}`,
    headers: { "content-type": "application/json", "ce-total": "120", "ce-knativearrivaltime": expect.any(String) },
  });
});

it("tells of an event that no Trigger takes or that a subscriber fails on, and sends none in a dry run", async () => {
  const dry = await send("events", "dry", "--dry-run", "-o", "json", "--extension", "tenant=other");
  const unmatched = await send("events", "none", "--type", "order.lost", "--extension", "total=7");
  const failed = await send("events", "bad", "--type", "bad");

  expect(dry.stdout).not.toContain("hunter2");
  expect(hopsOf(JSON.parse(dry.stdout).way).filter(({ outcome }) => outcome === "matches")).toMatchObject([
    { name: "made" },
  ]);
  expect(unmatched).toMatchObject({
    code: 6,
    stdout: expect.stringContaining(`total > 100 is false, as total is "7"`),
  });
  expect(failed).toMatchObject({ code: 3, output: expect.stringContaining("when a delivery has failed") });
  expect([gotten("dry"), gotten("none"), [...new Set(gotten("bad"))]]).toEqual([[], [], ["failing"]]);
});

it.each([
  ["channel/news", ["answers", "dead", "failing", "reply"], ["gets", "dead letters may-get", "gets", "reply may-get"]],
  ["sequence/steps", ["answers", "second"], ["step 1 gets", "step 2 may-get"]],
  ["parallel/fan", ["answers", "left", "right"], ["branch 1 gets", "branch 2 filter gets", "branch 2 may-get"]],
  ["jobsink/job", ["job"], []],
])("sends to %s", async (target, receivers, explained) => {
  const id = target.split("/")[0];
  const { code, stdout, output } = await send(target, id, "-o", "json");

  expect(code, output).toBe(0);
  const urls = hopsOf(JSON.parse(stdout).way).filter(({ kind }) => kind === "URL");
  expect(urls.map(({ role = "", outcome }) => `${role} ${outcome}`.trim())).toEqual(explained);
  await arrives(id, receivers);
});

it("wakes a Service, and reaches one that runs with a role for its namespace alone", async () => {
  const apiVersion = "rbac.authorization.k8s.io/v1";
  const metadata = { name: "developer", namespace };
  const rules = [{ apiGroups: ["*"], resources: ["*"], verbs: ["get", "list", "create"] }];
  const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: metadata.name };
  await sandbox.api.apply({ apiVersion: "v1", kind: "ServiceAccount", metadata });
  await sandbox.api.apply({ apiVersion, kind: "Role", metadata, rules });
  await sandbox.api.apply({
    apiVersion,
    kind: "RoleBinding",
    metadata,
    roleRef,
    subjects: [{ kind: "ServiceAccount", ...metadata }],
  });
  here.project.file(
    "narrow",
    await sandbox.api.kubeconfig({ token: await sandbox.api.serviceAccountToken(namespace, metadata.name) }),
  );
  const pods = async () => (await here.get("Revision", "web-00001")).status.actualReplicas ?? 0;

  const { code, output } = await send("events", "narrow", "--kubeconfig", "narrow");
  expect(output).toContain("you may not create services/proxy in the namespace knative-eventing");
  expect(code).toBe(5);
  await until("no pod", async () => (await pods()) === 0);
  expect(await send("web", "woken")).toMatchObject({ code: 0, stdout: expect.stringContaining("web-00001 accepted") });
  // The pod must stay, however slow the next command is.
  const kept = { metadata: { annotations: { "autoscaling.knative.dev/min-scale": "1" } } };
  const revision = `/apis/serving.knative.dev/v1/namespaces/${namespace}/revisions/web-00001`;
  await sandbox.api.call("PATCH", revision, kept, "application/merge-patch+json");
  await until("a pod", async () => (await pods()) > 0);
  expect(await send("web", "running", "--kubeconfig", "narrow")).toMatchObject({ code: 0 });
  expect([gotten("narrow"), gotten("woken"), gotten("running")]).toEqual([[], ["web"], ["web"]]);
});

it("names the first hop that is not ready", async () => {
  await here.remove("Service", "web");
  const subscriber = { ref: { apiVersion: "serving.knative.dev/v1", kind: "Service", name: "web" } };
  const trigger = { metadata: { name: "orphan", namespace }, spec: { broker: "events", subscriber } };
  await sandbox.api.apply({ apiVersion: "eventing.knative.dev/v1", kind: "Trigger", ...trigger });

  const { code, stdout } = await send("events", "orphan");

  expect([code, lines(stdout).at(-1)]).toEqual([
    3,
    "The first hop that is not ready is Service web: it does not exist",
  ]);
  await arrives("orphan", ["made"]);
});

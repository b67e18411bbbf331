// A Service's `sink` and SinkBindings, judged by the events that arrive and the requests that are answered.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, expect, it } from "vitest";
import { until } from "../../sandbox/processes";
import { NODE_IP } from "../../sandbox/real/network";
import { apps, sandbox } from "./knative";

/** Each event as the path that it was posted to and its id, such as `/old first`. */
const arrived = new Set<string>();
const collector = createServer(
  ({ url, headers }, response) => (arrived.add(`${url} ${headers["ce-id"]}`), response.end()),
);
let collectorUrl: string;

beforeAll(async () => {
  await once(collector.listen(0, NODE_IP), "listening");
  collectorUrl = `http://${NODE_IP}:${(collector.address() as AddressInfo).port}`;
});
afterAll(() => void collector.close());

async function arrivesAnew(event: string) {
  arrived.delete(event);
  await until(`the event ${event}`, async () => arrived.has(event));
}

/** The metadata of the ConfigMaps and Secrets with pods' files and secret variables. */
async function contentsIn(namespace: string): Promise<any[]> {
  const lists = ["configmaps", "secrets"].map((plural) =>
    sandbox.api.call("GET", `/api/v1/namespaces/${namespace}/${plural}?labelSelector=knative-stack/app`),
  );
  return (await Promise.all(lists)).flatMap(({ items }) => items.map(({ metadata }) => metadata));
}

/** `broker(name)` passes its events on to `/name`, and a pod with `sending(id)` sends one each second. */
const helpers = () => `
  const broker = (name) => {
    const made = new KnativeBroker(name, here);
    new KnativeTrigger(name, { broker: made, subscriber: "${collectorUrl}/" + name });
    return made;
  };
  const sending = (id) => ({ ...app, scale: { min: 1 }, env: [{ name: "SEND_ID", value: id }] });`;

it("gives a Service its sink in one revision, and keeps the sink of a canary's stable revision", async (test) => {
  const { project, write, list, request, command } = await apps("sink", test);
  const program = (code: string) => write(helpers() + code);

  await program(`new KnativeService("web", { ...sending("own"), sink: broker("old") });`).pulumi("up", "--yes");
  await arrivesAnew("/old own");
  expect(await list("Revision")).toHaveLength(1);
  expect((await project.preview()).changes).toEqual([]);
  expect((await command("status", "-n", "sink")).stdout).toMatch(/Service web .*Broker old/);

  const canary = `new KnativeService("web", { ...sending("own"), sink: broker("new"), canary: { percent: 10 } });`;
  expect(await program(canary).fails("preview")).toMatch(/the revision web-00001 needs Broker sink\/old, .*\[in-use\]/);

  // The Broker is no component, so that its address appears only while the Service waits for it.
  await program(`
    const plain = new k8s.apiextensions.CustomResource("plain", { apiVersion: "eventing.knative.dev/v1", kind: "Broker", metadata: here });
    new KnativeTrigger("plain", { ...here, broker: plain.metadata.name, subscriber: "${collectorUrl}/plain" });
    const log = new k8s.core.v1.Service("log", { metadata: here, spec: { type: "ExternalName", externalName: "log.test" } });
    new KnativeService("other", { ...app, scale: { min: 1 }, sink: { ref: log, uri: pulumi.secret("/in?key=hunter2") } });
    new KnativeService("web", { ...sending("own"), sink: plain });`).pulumi("up", "--yes");
  await arrivesAnew("/plain own");
  expect((await request("other", "/env/K_SINK")).body).toMatch(/^http:\/\/log-\w+\.sink\.svc\/in\?key=hunter2$/);
  expect(JSON.stringify(await list("Revision")) + (await project.state())).not.toContain("hunter2");
});

it("keeps the old sink and the files of a revision that a SinkBinding has made, while a canary's traffic stays there", async (test) => {
  const { write, list, request } = await apps("bound", test);
  const program = (word: string, brokers: string, more = "") =>
    write(`${helpers()}
      const web = new KnativeService("web", { ...sending("bound"), files: { "/etc/word": "${word}", "/etc/key": pulumi.secret("${word}") }, ${more} });
      new KnativeSinkBinding("web", { subject: web, sink: ${brokers}.map(broker).at(-1) });`);
  const ownersOfContents = async () =>
    (await contentsIn("bound"))
      .map(({ ownerReferences }) =>
        ownerReferences
          .map(({ name }) => name)
          .sort()
          .join(),
      )
      .sort();
  await program("first", `["old"]`).up();
  await arrivesAnew("/old bound");

  const held = "canary: { percent: 0 }";
  expect(await program("second", `["new"]`, held).fails("preview")).toMatch(
    /the revision web-00002 needs Broker bound\/old, .*\[in-use\]/,
  );
  expect(
    await program("second", `["new"]`, `traffic: [{ revision: "web-00002", percent: 100 }]`).fails("preview"),
  ).toContain("[in-use]");
  expect(await program("second", `["old", "new"]`, held).up()).toContain("whose traffic stays with web-00002");
  expect(await ownersOfContents()).toEqual([
    "web,web-00003",
    "web,web-00003",
    "web-00001,web-00002",
    "web-00001,web-00002",
  ]);

  // As Serving's garbage collection would. Only a new pod shows that the files are still there.
  await sandbox.api.call("DELETE", "/apis/serving.knative.dev/v1/namespaces/bound/revisions/web-00001");
  await until("one owner to remain", async () => (await ownersOfContents()).at(-2) === "web-00002");
  await sandbox.api.call(
    "DELETE",
    "/api/v1/namespaces/bound/pods?labelSelector=serving.knative.dev/revision=web-00002&gracePeriodSeconds=0",
  );
  await until("the files", async () => (await request("web", "/file/etc/key")).body === "first");
  await arrivesAnew("/old bound");

  // The Service has owned these contents from their creation, and lets go of them all the same.
  await program("third", `["new"]`).up();
  await arrivesAnew("/new bound");
  expect(await ownersOfContents()).toContain("web-00003,web-00004");
  expect((await list("Broker")).map(({ metadata }) => metadata.name)).toEqual(["new"]);
});

it("gives a SinkBinding's workloads what a fresh deploy would, after an edit of its subject, its overrides and its sink", async (test) => {
  const { project, write } = await apps("rebound", test);
  const program = (binding: string) =>
    write(`
      const dependsOn = ["one", "two", "three"].map((name) => {
        const labels = { name, team: "shop" }, env = [{ name: "SEND_ID", value: name }, { name: "PORT", value: "8080" }];
        const template = { metadata: { labels }, spec: { terminationGracePeriodSeconds: 0, containers: [{ name, image: app.image, env }] } };
        const spec = { replicas: name === "one" ? 1 : 0, selector: { matchLabels: labels }, template };
        return new k8s.apps.v1.Deployment(name, { metadata: { ...here, name, labels, annotations: { "pulumi.com/skipAwait": "true" } }, spec });
      });
      const type = { apiVersion: "apps/v1", kind: "Deployment" };
      new KnativeSinkBinding("bound", { ...here, ${binding} }, { dependsOn });`);
  const added = async (plural: string) => {
    const { items } = await sandbox.api.call(
      "GET",
      `/${plural === "pods" ? "api" : "apis/apps"}/v1/namespaces/rebound/${plural}`,
    );
    const entries = items
      .filter(({ metadata }) => !metadata.deletionTimestamp)
      .map(({ metadata, spec }) => [metadata.labels.name, (spec.template?.spec ?? spec).containers[0].env.slice(2)]);
    return Object.fromEntries(entries);
  };
  await program(
    `subject: { ...type, selector: { matchLabels: { team: "shop" } } }, sink: "${collectorUrl}/all", ceOverrides: { extensions: { team: "shop" } }`,
  ).up();
  await arrivesAnew("/all one");

  await program(`subject: { ...type, name: "one" }, sink: "${collectorUrl}/only"`).pulumi("up", "--yes");

  const bound = [{ name: "K_SINK", value: `${collectorUrl}/only` }, { name: "K_CE_OVERRIDES" }];
  expect(await added("pods")).toEqual({ one: bound });
  expect(await added("deployments")).toEqual({ one: bound, two: [], three: [] });
  await arrivesAnew("/only one");
  expect(await project.changesButRetained()).toEqual([]);
});

it("leaves no Secret and no ConfigMap without an owner after updates that were killed", async (test) => {
  const { write, request } = await apps("killed", test);
  const program = (word: string, isKilled = false) =>
    write(`const killAtService = ({ type }) => void (${isKilled} && type.endsWith(":Service") && process.kill(process.pid, "SIGKILL"));
      const files = { "/etc/word": "${word}", "/etc/key": pulumi.secret("${word}") };
      new KnativeService("web", { ...app, scale: { min: 1 }, files }, { transformations: [killAtService] });`);
  const ownerCounts = async () =>
    (await contentsIn("killed")).map(({ ownerReferences = [] }) => Math.min(ownerReferences.length, 1));

  await program("first", true).upFails();
  expect(await ownerCounts()).toEqual([0, 0]);
  await program("second").up();
  expect(await ownerCounts()).toEqual([1, 1, 1, 1]);
  const project = program("third", true);
  await project.upFails();
  expect(await ownerCounts()).toEqual([1, 1, 1, 1, 1, 1]);
  expect((await request("web", "/file/etc/key")).body).toBe("second");

  await project.destroy();
  await until("the contents to go", async () => (await contentsIn("killed")).length === 0);
});

// The edits that make Pulumi delete an application's object: none may lose what runs.
import { beforeAll, expect, it } from "vitest";
import { respelledProvider } from "../../e2e/support";
import { until } from "../../sandbox/processes";
import { APP_IMAGE, applyReady, call, receivedEvents, sendEvent } from "../../sandbox/real/apps";
import { apps, sandbox } from "./knative";
import { underRequests } from "../support";

/** Go's runtime ends a program at once over this value. */
const CRASHING = `env: [{ name: "GOMEMLIMIT", value: "plenty" }], readyTimeoutSeconds: 10`;

const CRASHED = /(cannot|did not) roll out.*\n\s+Revision [\w-]+: .*(ExitCode2|exited with 2)/;

/** Without a preview it is the engine that refuses a replacement, as the object is registered with `import`. */
const PINNED = "previously-imported resources that still specify an ID may not be replaced";

/** The args of an object that passes our checks, and that the cluster's own policy refuses. */
const FORBIDDEN = `labels: { forbidden: "yes" }`;

beforeAll(async () => {
  const named = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name: "labels" } };
  const rule = { apiGroups: ["eventing.knative.dev"], apiVersions: ["*"], operations: ["CREATE"], resources: ["*"] };
  const matchConstraints = { resourceRules: [rule], objectSelector: { matchLabels: { forbidden: "yes" } } };
  const validations = [{ expression: "false", message: "not with this label" }];
  await sandbox.api.apply({ ...named, kind: "ValidatingAdmissionPolicy", spec: { matchConstraints, validations } });
  const binding = { policyName: "labels", validationActions: ["Deny"] };
  await sandbox.api.apply({ ...named, kind: "ValidatingAdmissionPolicyBinding", spec: binding });
});

const uidOf = async (object: Promise<any>) => (await object)?.metadata.uid;

it("refuses another provider and --replace, and changes the provider on the way that it prints", async (test) => {
  const { project, write, get } = await apps("provider", test);
  const other = `provider: new k8s.Provider("other", ${await respelledProvider(sandbox, project)})`;
  const program = (opts = "") =>
    write(`const opts = { ${opts} };
      const subscriber = new KnativeService("web", app, opts);
      new KnativeTrigger("all", { broker: new KnativeBroker("events", here, opts), subscriber }, opts);`);
  const uids = () => Promise.all([get("Service", "web"), get("Broker", "events"), get("Trigger", "all")].map(uidOf));
  await program().up();
  const before = await uids();

  const replaceTrigger = ["--replace", await project.urn("all-trigger")];
  expect(await project.fails("preview", ...replaceTrigger)).toMatch(
    /delete Trigger provider\/all .*\[provider-change\]/,
  );
  expect(await project.upFails(...replaceTrigger)).toContain(PINNED);
  expect(await program(other).fails("preview")).toMatch(/\[provider-change\][^]*1\. With the old .* retainOnDelete/);
  expect(await project.upFails()).toContain(PINNED);
  expect(await uids()).toEqual(before);

  await program("retainOnDelete: true").up();
  project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
  const output = await program(`${other}, retainOnDelete: true`).up();
  await program(other).up();
  expect(await uids()).toEqual(before);
  expect(output).not.toContain("conflict");

  // An edit of the provider replaces it, and with it everything that is on it.
  const edited = `provider: new k8s.Provider("other", { kubeconfig: ${JSON.stringify(sandbox.kubeconfig)} })`;
  expect(await program(edited).fails("preview")).toContain("[provider-change]");
  expect(await project.upFails()).toContain(PINNED);
  await project.up();
  expect(await uids()).toEqual(before);

  project.env.KNATIVE_STACK_SKIP_CHECKS = "provider-change";
  await project.up(...replaceTrigger);
  expect((await uids()).map((uid) => before.includes(uid))).toEqual([true, true, false]);
});

it("moves a Service with no request lost, and keeps it through a move that fails and is reverted", async (test) => {
  const { project, write, get, list, request } = await apps("move", test);
  const program = (args = "") =>
    write(`new KnativeService("web", { ...app, scale: { min: 1 }, domains: ["move.example.com"], ${args} });`);
  const names = async () => (await list("Service")).map(({ metadata }) => metadata.name);
  await program().up();
  const uid = await uidOf(get("Service", "web"));

  const { lost, sent } = await underRequests(
    () => request("move.example.com"),
    async () => {
      expect(await program(`name: "broken", ${CRASHING}`).upFails()).toMatch(CRASHED);
      expect(await program(`name: "worse", ${CRASHING}`).upFails()).toMatch(CRASHED);
      await program().up();
      expect([await names(), await uidOf(get("Service", "web"))]).toEqual([["web"], uid]);

      await program(`name: "shop"`).up();
      expect(await names()).toEqual(["shop"]);
      expect((await project.preview()).changes).toEqual([]);
      expect(await program(`name: "shop", namespace: "move-2"`).fails("preview")).toMatch(
        /move.example.com can be served from only one namespace .*\[unsafe-move\]/,
      );
    },
  );
  expect(sent).toBeGreaterThan(100);
  expect(lost).toEqual([]);

  await program(`name: "shop", namespace: "move-2", skipChecks: ["unsafe-move"]`).up();
  expect([await names(), (await request("move.example.com")).body]).toEqual([[], "Hello from shop-00001\n"]);
});

it("keeps a moved Broker through an alias and a new name of its stack, and an old one through an update that skips or fails its successor", async (test) => {
  const { project, write, list } = await apps("skipped", test);
  const program = (name: string, args = "", more = "") =>
    write(
      `new KnativeBroker("${name}", { ...here, skipChecks: ["unsafe-move:first"], ${args} }, { aliases: [{ name: "first" }] }); ${more}`,
    );
  const uids = async () => (await list("Broker")).map(({ metadata }) => metadata.uid);
  await write(`new KnativeBroker("first", here);`).up();
  const first = await uids();

  // The first is refused in the constructor, which must not make the stack forget where the Broker is.
  for (const [mistake, message] of [
    ["delivery: { retry: -1 }", /delivery.retry: .*\[invalid-value\]/],
    [FORBIDDEN, /not with this label[^]*\[unsafe-move\]|\[unsafe-move\][^]*not with this label/],
  ] as const)
    expect(await program("first", `name: "second", ${mistake}`).upFails("--continue-on-error")).toMatch(message);
  expect(await program("first", `name: "second"`).upFails("--target", await project.urn("first-broker"))).toMatch(
    /Broker skipped\/second was not created.*\[unsafe-move\]/,
  );
  expect(await uids()).toEqual(first);

  await project.up();
  const second = await uids();
  await program("renamed", `name: "second"`).up();
  expect([await uids(), second.length, (await project.preview()).changes]).toEqual([second, 1, []]);

  await project.pulumi("stack", "rename", "other");
  project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
  await program("renamed", `name: "second", adopt: true`).up();
  expect(await uids()).toEqual(second);
});

it("refuses a namespace that nothing makes, and takes one that the program makes", async (test) => {
  const { project, write, get, request } = await apps("nowhere", test);
  await write(`new KnativeService("web", app);`).up();

  write(`new KnativeService("web", { ...app, namespace: "nowhere-3", readyTimeoutSeconds: 3 });`);
  expect(await project.fails("preview")).toMatch(/namespace: it needs Namespace nowhere-3, .*\[prerequisite\]/);
  expect(await project.upFails()).toContain("Namespace nowhere-3, for namespace: it does not exist");
  expect((await request("web")).status).toBe(200);

  const moved = `new KnativeService("web", { ...app, namespace: "nowhere-3" });`;
  await write(`${moved} new k8s.core.v1.Namespace("new", { metadata: { name: "nowhere-3" } });`).pulumi("up", "--yes");
  expect([await get("Service", "web"), await get("Service", "nowhere-3/web")]).toMatchObject([undefined, {}]);
  expect(await write(moved).fails("preview")).toMatch(/Namespace nowhere-3, which this update deletes. \[in-use\]/);
  await sandbox.api.delete("Namespace", "nowhere-3");
});

it("replaces a Trigger only for a Broker that is there, and does not move a Broker", async (test) => {
  const { project, write, get } = await apps("typo", test);
  const program = (trigger: string, broker = "", more = "") =>
    write(`const events = new KnativeBroker("events", { ...here, ${broker} }), web = new KnativeService("web", app);
      new KnativeTrigger("all", { ...here, broker: "events", subscriber: web, readyTimeoutSeconds: 4, ${trigger} }, { dependsOn: events });
      ${more}`);
  await program("readyTimeoutSeconds: 60").up();
  const { uid, generation } = (await get("Trigger", "all")).metadata;

  expect(await program(`broker: "evnts"`).fails("preview")).toMatch(
    /broker: it needs Broker typo\/evnts, .*\[prerequisite\]/,
  );
  expect(await project.upFails()).toContain("Broker typo/evnts, for broker: it does not exist");
  expect(await program(`subscriber: refTo("wbe")`).upFails()).toContain(
    "Service typo/wbe, for subscriber: it does not exist",
  );
  const second = `new KnativeBroker("second", here);`;
  const invalid = `broker: "second", readyTimeoutSeconds: 60, ${FORBIDDEN}`;
  expect(await program(invalid, "", second).upFails()).toMatch(
    /rejects Trigger typo\/all: .*not with this label.*\[rejected\]/,
  );
  expect(await program("", `name: "other"`).upFails()).toMatch(
    /moving Broker typo\/events deletes it .*\[unsafe-move\]/,
  );
  expect((await get("Trigger", "all")).metadata).toMatchObject({ uid, generation });

  await program(`broker: "second", readyTimeoutSeconds: 60`, "", second).up();
  const id = await sendEvent((await get("Broker", "second")).status.address.url, "any");
  await until("the event", async () => (await receivedEvents("http://web.typo.svc.cluster.local")).includes(id));
});

it("refuses to remove a Broker, a Service or a domain's claim that the program still uses", async (test) => {
  const { project, write, get } = await apps("used", test);
  const broker = `new KnativeBroker("events", here);`;
  const web = (args = "") => `new KnativeService("web", { ...app, domains: ["used.example.com"], ${args} });`;
  const trigger = `new KnativeTrigger("all", { ...here, broker: "events", subscriber: refTo("web") });`;
  // The Broker comes last, and only after a wait.
  await write(
    `${trigger} ${web()} exports.late = require("node:timers/promises").setTimeout(1500).then(() => void ${broker.slice(0, -1)});`,
  ).up();
  expect((await project.preview()).changes).toEqual([]);

  const output = await write(trigger).upFails();
  expect(output).toMatch(/broker: it needs Broker used\/events, which this update deletes. \[in-use\]/);
  expect(output).toMatch(/subscriber: it needs Service used\/web, which this update deletes. \[in-use\]/);
  expect(await write(trigger + broker + web(`name: "other"`)).fails("preview")).toMatch(
    /Service used\/web, .*\[in-use\]/,
  );
  expect(await write(trigger + broker + web("claimDomains: false")).upFails()).toMatch(
    /claimDomains: the domain used.example.com needs ClusterDomainClaim .*\[in-use\]/,
  );
  const objects = [get("Broker", "events"), get("Service", "web"), get("ClusterDomainClaim", "/used.example.com")];
  expect(await Promise.all(objects)).not.toContain(undefined);
});

it("passes a domain from one Service to another in one update, with no request lost", async (test) => {
  const { project, write, request } = await apps("passing", test);
  const service = (name: string, has: boolean) =>
    `new KnativeService("${name}", { ...app, scale: { min: 1 }, domains: ${has ? `["pass.example.com"]` : "[]"} });`;
  await write(service("blue", true)).up();

  const { lost } = await underRequests(
    () => request("pass.example.com"),
    async () => {
      expect(await write(service("green", true) + service("blue", true)).upFails()).toContain("[duplicate-object]");
      await write(service("blue", false) + service("green", true)).pulumi("up", "--yes");
      expect((await request("pass.example.com")).body).toBe("Hello from green-00001\n");
      await write(service("blue", true)).up();
    },
  );

  expect(lost).toEqual([]);
  expect((await request("pass.example.com")).body).toBe("Hello from blue-00001\n");
  expect((await project.preview()).changes).toEqual([]);
});

it("keeps what it has taken over, through a failure and a revert", async () => {
  const { project, write, get, remove } = await apps("adopt");
  const template = { spec: { timeoutSeconds: 3, containers: [{ image: APP_IMAGE }] } };
  const { metadata, status } = await applyReady(sandbox.api, "serving.knative.dev/v1", "Service", "theirs", {
    template,
  });
  const program = (args: string) => write(`new KnativeService("theirs", { ...anywhere, ${args} });`);

  expect(await program("").fails("preview")).toMatch(/\[already-installed\]/);
  project.env.PULUMI_K8S_UPSERT_EXISTING_OBJECTS = "true";
  expect(await program(`skipChecks: ["already-installed:theirs"], ${CRASHING}`).upFails()).toMatch(CRASHED);
  await write("").up();
  expect(await uidOf(get("Service", "default/theirs"))).toBe(metadata.uid);
  expect((await call(status.address.url)).status).toBe(200);

  await remove("Service", "default/theirs");
  const broker = await applyReady(sandbox.api, "eventing.knative.dev/v1", "Broker", "theirs", {});
  await write(`new KnativeBroker("theirs", { adopt: true });`).up();
  expect((await project.pulumi("preview")).output).toMatch(/there is nothing to adopt.*\[adoption\]/);
  await write("").up();
  expect(await uidOf(get("Broker", "default/theirs"))).toBe(broker.metadata.uid);
});

it("refuses to adopt what another resource of the stack would delete", async (test) => {
  const { project, write } = await apps("kept-by-hand", test);
  const first = `new KnativeBroker("first", here);`;
  const args = {
    apiVersion: "eventing.knative.dev/v1",
    kind: "Broker",
    metadata: { name: "events", namespace: "kept-by-hand" },
  };
  await write(`${first} new k8s.apiextensions.CustomResource("by-hand", ${JSON.stringify(args)});`).up();

  write(`${first} new KnativeBroker("events", { ...here, skipChecks: ["already-installed"] });`);

  expect(await project.upFails()).toMatch(/\[renamed\]\s+Take that resource .* pulumi state delete .*::by-hand/);
});

it("puts a new application into the context's namespace, and moves none for a context or a destination", async (test) => {
  const { project, write, list, useFormat } = await apps("context", test);
  const kubeconfig = JSON.parse(sandbox.api.kubeconfig());
  kubeconfig.contexts[0].context.namespace = "context";
  project.file("kubeconfig", JSON.stringify(kubeconfig)).env.KUBECONFIG = `${project.folder}/kubeconfig`;
  const program = (subscriber: string, more = "") =>
    write(`const provider = new k8s.Provider("second", { namespace: "context-2" });
      const far = new KnativeService("far", anywhere, { provider }), near = new KnativeService("near", app);
      const dependsOn = [new KnativeBroker("old", { delivery: { retry: 1, deadLetter: far } }), new KnativeBroker("context-old", {})];
      new KnativeTrigger("all", { broker: "old", subscriber: ${subscriber} }, { dependsOn });
      ${more}`);
  const places = async () => {
    const objects = await Promise.all(
      ["default", "context", "context-2"].flatMap((each) => [list("Broker", each), list("Trigger", each)]),
    );
    return objects
      .flat()
      .map(({ metadata }) => `${metadata.namespace}/${metadata.name}`)
      .filter((id) => id.includes("context"));
  };
  const toWorkingTree = await useFormat(2);
  await program("far").up();
  toWorkingTree();

  const output = await program("near", `new KnativeBroker("new", { delivery: { retry: 1, deadLetter: far } });`).up();

  expect(await places()).toEqual(["default/context-old", "context/new", "context-2/old", "context-2/all"]);
  expect(output).toMatch(/it stays in default, while a new stack would put it into context. \[kept-namespace\]/);
  expect((await project.preview()).changes).toEqual([]);
});

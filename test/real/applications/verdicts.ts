// Whether `up` is green exactly when an application works, says what helps when it is not, and keeps its secrets.
import { generateKeyPairSync } from "node:crypto";
import { describe, expect, it } from "vitest";
import { until } from "../../sandbox/processes";
import { call } from "../../sandbox/real/apps";
import { apps, sandbox } from "./knative";

const TOKEN = "t0ken-in-a-url";
const SECRET_URL = `pulumi.secret("http://sink.example.com/hook?token=${TOKEN}")`;

it("keeps a secret destination out of the state, also where Knative copies it to a Trigger", async (test) => {
  const { project, write, get, useFormat } = await apps("status", test);
  const program = (type: string) =>
    write(`const broker = new KnativeBroker("events", { ...here, delivery: { retry: 1, deadLetter: ${SECRET_URL} } });
      new KnativeTrigger("own", { broker, subscriber: ${SECRET_URL}, filter: { type: "${type}" } });
      new KnativeTrigger("plain", { ...here, broker: "events", subscriber: "http://plain" }, { dependsOn: broker });`);
  const refresh = () => project.pulumi("refresh", "--yes", "--skip-preview", "--diff");
  const toWorkingTree = await useFormat(2);
  await program("a").up();
  await refresh();
  expect(await project.state()).toContain(TOKEN);
  toWorkingTree();
  await project.up();

  const outputs = [
    await program("b").up("--diff"),
    await project.state(),
    (await refresh()).output,
    await project.state(),
  ];

  expect((await get("Trigger", "plain")).status.deadLetterSinkUri).toContain(TOKEN);
  expect(outputs.filter((output) => output.includes(TOKEN))).toEqual([]);
});

it("quotes no secret from a webhook's refusal, neither the new value nor the old", async (test) => {
  const { project, write } = await apps("webhook", test);
  const program = (value: string) =>
    write(`const args = ["--key", pulumi.secret("${value}")], skipChecks = ["revision-name"];
      new KnativeService("web", { ...app, revisionName: "web-one", args, skipChecks });`);
  await program("first-hunter2").up();

  const outputs = [await program("later-hunter3").fails("preview"), await project.upFails()];

  for (const output of outputs) expect(output).not.toContain("hunter");
  expect(outputs[0]).toMatch(/rejects Service webhook\/web: .*without a name change.*\[rejected\]/);
});

it("sends traffic only to revisions that can start", async (test) => {
  const { project, write, request } = await apps("revisions", test);
  const program = (word: string, traffic = "undefined", opts = "{}") =>
    write(`const config = new k8s.core.v1.ConfigMap("config", { metadata: here, data: { word: "${word}" } }, ${opts});
      const env = [{ name: "WORD", valueFrom: { configMapKeyRef: { name: config.metadata.name, key: "word" } } }];
      new KnativeService("web", { ...app, env, traffic: ${traffic}, readyTimeoutSeconds: ${traffic.includes("100") ? 3 : 60} });`);
  const retained = "{ retainOnDelete: true }";
  const allTo = (revision: string) => `[{ revision: "${revision}", percent: 100 }]`;
  const canaryOf = (revision: string) => `[{ revision: "${revision}", percent: 90 }, { latest: true, percent: 10 }]`;
  await program("one").up();

  expect(await program("two", canaryOf("web-00001")).fails("preview")).toMatch(
    /traffic\[0\]: the revision web-00001 needs ConfigMap revisions\/config-\w+, which this update deletes. \[in-use\]/,
  );
  // The option comes too late for the ConfigMap that this update replaces.
  expect(await program("two", canaryOf("web-00001"), retained).fails("preview")).toContain("[in-use]");
  await program("two", "undefined", retained).up();
  expect(await program("two", allTo("web-00001"), retained).fails("preview")).toMatch(
    /web-00001 needs ConfigMap .*\[prerequisite\]/,
  );
  expect(await project.upFails()).toMatch(/ConfigMap .*, for the revision web-00001: it does not exist/);
  expect(await program("two", allTo("web-00004")).fails("preview")).toMatch(
    /there is no revision web-00004 .*\[traffic-split\]/,
  );
  expect((await request("web")).body).toBe("Hello from web-00002\n");

  await program("three", canaryOf("web-00002"), retained).pulumi("up", "--yes");
  expect((await sandbox.api.names("ConfigMap", "revisions")).filter((name) => name.startsWith("config-"))).toHaveLength(
    2,
  );
});

it("has each change of a delivery in force when up ends, and keeps the default retries beside a dead-letter sink", async (test) => {
  const { project, write, list } = await apps("delivery", test);
  const program = (ofBroker: string, ofTrigger: string) =>
    write(`const broker = new KnativeBroker("events", { ...here, delivery: ${ofBroker} });
      new KnativeTrigger("a", { broker, subscriber: "http://a" });
      new KnativeTrigger("b", { broker, subscriber: "http://b", delivery: ${ofTrigger} });`);
  const deliveries = async () =>
    (await list("Subscription")).map(
      ({ spec, status }) => status?.conditions.at(-1).status === "True" && spec.delivery,
    );
  const defaults = { retry: 10, backoffPolicy: "exponential", backoffDelay: "PT0.2S" };
  const [dead, deadLetterSink] = [`deadLetter: "http://dead"`, { uri: "http://dead" }];

  await program(`{ ${dead} }`, `{ deadLetter: "http://own" }`).up();
  expect(await deliveries()).toEqual([
    { ...defaults, deadLetterSink },
    { ...defaults, deadLetterSink: { uri: "http://own" } },
  ]);

  await program(`{ retry: 2, ${dead} }`, `{ deadLetter: "http://own" }`).up();
  expect(await deliveries()).toEqual([
    { retry: 2, deadLetterSink },
    { retry: 2, deadLetterSink: { uri: "http://own" } },
  ]);

  const { changes } = await program("{ retry: 2 }", "{ retry: 2 }").preview();
  await project.up();
  expect(changes.filter((change) => /^(create|update) (events|b)-renew-/.test(change))).not.toEqual([]);
  expect(await deliveries()).toEqual([{ retry: 2 }, { retry: 2 }]);

  await program("undefined", `{ ${dead} }`).up();
  await program("undefined", "undefined").up();
  expect(await deliveries()).toEqual([defaults, defaults]);
  await project.up();
  expect((await project.preview()).changes).toEqual([]);
});

it("leaves a Broker that runs without retries as it is, and says so", async (test) => {
  const { project, write, useFormat } = await apps("retries", test);
  const toWorkingTree = await useFormat(2);
  await write(`new KnativeBroker("events", { ...here, delivery: { deadLetter: "http://dead" } });`).up();
  toWorkingTree();

  const { changes, json } = await project.preview();

  expect(changes).toEqual([]);
  expect(json).toMatch(/this has no retries.*\[no-retries\]/);
});

it("gives the right URL after a change of labels, also to a deployer who may not read the Ingress", async (test) => {
  const { project, write, request } = await apps("labels", test);
  const { api } = sandbox;
  const [metadata, rbac] = [{ name: "deployer", namespace: "labels" }, "rbac.authorization.k8s.io"];
  const rules = [{ apiGroups: ["serving.knative.dev"], resources: ["services"], verbs: ["*"] }];
  await api.apply({ apiVersion: "v1", kind: "ServiceAccount", metadata });
  await api.apply({ apiVersion: `${rbac}/v1`, kind: "Role", metadata, rules });
  const binding = {
    roleRef: { apiGroup: rbac, kind: "Role", name: "deployer" },
    subjects: [{ kind: "ServiceAccount", ...metadata }],
  };
  await api.apply({ apiVersion: `${rbac}/v1`, kind: "RoleBinding", metadata, ...binding });
  const token = await api.serviceAccountToken("labels", "deployer");
  project.file("kubeconfig", api.kubeconfig({ token })).env.KUBECONFIG = `${project.folder}/kubeconfig`;
  const program = (args: string) =>
    write(`exports.url = new KnativeService("web", { ...app, ${args} }).url;
      exports.url.apply((url) => console.log("The URL is", url));`);

  expect(await program(`labels: { team: "a" }`).up()).toContain("The URL is http://web.labels.team.test");
  expect((await program("").pulumi("preview")).output).not.toContain("The URL is");
  expect(await project.up()).toContain("The URL is http://web.labels.apps.test");
  expect(await program(`visibility: "cluster-local"`).up()).toContain("The URL is http://web.labels.svc.cluster.local");
  expect((await request("web")).status).toBe(404);
});

it("names --refresh for an edit of an object that was deleted by hand", async (test) => {
  const { project, write, get, remove } = await apps("deleted", test);
  const program = (retry: number) => write(`new KnativeBroker("events", { ...here, delivery: { retry: ${retry} } });`);
  await program(1).up();
  await remove("Broker", "events");
  await until("the Broker to go", async () => !(await get("Broker", "events")));

  for (const output of [await program(2).fails("preview"), await project.upFails()])
    expect(output).toMatch(/\[missing\]\s+.*pulumi up --refresh/);
  await project.up("--refresh");

  expect((await get("Broker", "events")).spec.delivery).toEqual({ retry: 2 });
});

// These mostly wait, so they do it together.
describe.concurrent("a slow start and the faults that cannot pass", () => {
  it("waits for an app that crashes once and then starts slowly", async (test) => {
    const { write } = await apps("slow", test);
    const pod = {
      volumes: [{ name: "data", emptyDir: {} }],
      containers: [{ volumeMounts: [{ name: "data", mountPath: "/data" }] }],
    };
    const args = { env: [{ name: "CRASH_ONCE", value: "/data/crashed" }], spec: { template: { spec: pod } } };

    await write(`new KnativeService("web", { ...app, ...${JSON.stringify(args)} });`).up();

    test.expect((await call("http://web.slow.svc.cluster.local")).status).toBe(200);
  });

  it("quotes a crashing container without its key, and not at all where it reads a Secret", async (test) => {
    const { project, write } = await apps("words", test);
    const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
      type: "pkcs8",
      format: "pem",
    }) as string;
    const program = (source: string) =>
      `new KnativeService("web", { ...app, env: [{ name: "LAST_WORDS", ${source} }] });`;
    const second = await apps("words-b", test);
    await sandbox.api.apply({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: "words", namespace: "words-b" },
      stringData: { key },
    });

    const [given, read] = await Promise.all([
      write(program(`value: pulumi.secret(${JSON.stringify(key)})`)).upFails(),
      second.write(program(`valueFrom: { secretKeyRef: { name: "words", key: "key" } }`)).upFails(),
    ]);

    await project.pulumi("refresh", "--yes", "--skip-preview");
    const all = given + read + (await project.state());
    test.expect(key.split("\n").filter((line) => line && all.includes(line))).toEqual([]);
    test
      .expect(given)
      .toMatch(/cannot roll out.\s+Revision web-00001: ExitCode1: Container failed with: cannot use \[secret\]/);
    test.expect(read).toContain("output that may hold a secret. See: kubectl logs -n words-b");
  });

  it("gives up on a class that nobody serves, and on a channel that never comes up", async (test) => {
    const { write } = await apps("class", test);
    const second = await apps("channel", test);
    const template = { apiVersion: "messaging.knative.dev/v1", kind: "InMemoryChannel", spec: { subscribers: [{}] } };
    const data = { "channel-template-spec": JSON.stringify(template) };
    await sandbox.api.apply({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "channel", namespace: "channel" },
      data,
    });
    const config = { apiVersion: "v1", kind: "ConfigMap", name: "channel", namespace: "channel" };

    const [ofClass, ofChannel] = await Promise.all([
      write(`new KnativeBroker("events", { ...here, brokerClass: "Nobody", readyTimeoutSeconds: 70 });`).upFails(),
      second
        .write(
          `new KnativeBroker("events", { ...here, spec: ${JSON.stringify({ config })}, readyTimeoutSeconds: 70 });`,
        )
        .upFails(),
    ]);

    test.expect(ofClass).toMatch(/cannot roll out.\s+Broker events: no controller of the class "Nobody"/);
    test.expect(ofChannel).toMatch(/cannot roll out.\s+Broker events: ChannelFailure/);
  });

  it("says that only a new revision helps once the progress deadline has passed", async (test) => {
    const { project, write, get } = await apps("deadline", test);
    const spec = { template: { metadata: { annotations: { "serving.knative.dev/progress-deadline": "5s" } } } };
    const env = [{ name: "KEY", valueFrom: { configMapKeyRef: { name: "late", key: "key" } } }];
    write(`new KnativeService("web", { ...app, ...${JSON.stringify({ spec, env })} });`);
    test.expect(await project.upFails()).toMatch(/cannot roll out.\s+Revision web-00001: .*late/);
    const isInactive = ({ type, status }) => type === "Active" && status === "False";
    await until("Serving to give up", async () =>
      (await get("Revision", "web-00001")).status.conditions.some(isInactive),
    );
    await sandbox.api.apply({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "late", namespace: "deadline" },
      data: { key: "" },
    });

    const output = await project.upFails();

    test.expect(output).toMatch(/a rerun cannot help. .* make a new revision/);
    test.expect(output).not.toContain("run the update again");
  });
});

// `import` for applications, from files. test/real adopts a namespace with it.
import { expect, it } from "vitest";
import { command, folderOf, importText, resource, yaml } from "./command";

const object =
  (apiVersion: string) =>
  (kind: string, name: string, spec?: object, metadata = {}) => ({
    ...{ apiVersion, kind },
    metadata: { name, ...metadata },
    spec,
  });
const [serving, eventing, sources] = ["serving", "eventing", "sources"].map((group) =>
  object(`${group}.knative.dev/v1`),
);
const service = (name: string, container = {}, metadata = {}) =>
  serving("Service", name, { template: { spec: { containers: [{ image: "app:1", ...container }] } } }, metadata);
const refTo = ({ apiVersion, kind, metadata }: any) => ({ ref: { apiVersion, kind, name: metadata.name } });
const imported = (...objects: object[]) => importText(yaml(...objects), "typescript");

it("makes references variables, each after what it uses", async () => {
  const [web, broker] = [service("web-shop"), eventing("Broker", "default")];
  const steps = object("flows.knative.dev/v1")("Sequence", "steps", {
    steps: [refTo(web), { uri: "http://last.shop" }],
  });
  const trigger = { broker: "default", filter: { attributes: { type: "order" } }, subscriber: refTo(steps) };
  const { stdout, stderr } = await imported(eventing("Trigger", "orders", trigger), steps, web, broker);

  expect(stdout.slice(stdout.indexOf("const"))).toBe(`const defaultBroker = new KnativeBroker("default");

const webShop = new KnativeService("web-shop", {
  image: "app:1",
});

const steps = new KnativeSequence("steps", {
  steps: [webShop, "http://last.shop"],
});

new KnativeTrigger("orders", {
  broker: defaultBroker,
  filter: { type: "order" },
  subscriber: steps,
});
`);
  expect(stderr).toBe("");
});

it("makes annotations args, and leaves out what a cluster has added", async () => {
  const container = {
    name: "user-container",
    image: "app:1",
    readinessProbe: { successThreshold: 1, tcpSocket: { port: 0 } },
    resources: {},
  };
  const template = {
    metadata: { annotations: { "autoscaling.knative.dev/minScale": "1" }, creationTimestamp: null },
    spec: { containerConcurrency: 0, timeoutSeconds: 300, enableServiceLinks: false, containers: [container] },
  };
  const metadata = {
    uid: "1",
    labels: { "networking.knative.dev/visibility": "cluster-local" },
    annotations: {
      "serving.knative.dev/creator": "admin",
      "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(service("web")),
    },
    managedFields: [{ manager: "kubectl", fieldsV1: { "f:spec": { "f:template": {} } } }],
  };
  const spec = { template, traffic: [{ latestRevision: true, percent: 100 }] };
  const { stdout } = await imported({ ...serving("Service", "web", spec, metadata), status: { url: "http://a.shop" } });

  expect(stdout).toContain(`new KnativeService("web", {
  image: "app:1",
  scale: { min: 1 },
  visibility: "cluster-local",
});`);
});

it("keeps what has no arg in spec, and another kind as a KnativeResource", async () => {
  const policy = object("eventing.knative.dev/v1alpha1")("EventPolicy", "all", { from: [{ sub: "*" }] });
  const { stdout } = await imported(service("web", { terminationMessagePath: "/end" }), policy);

  expect(stdout).toMatch(/spec: \{[^]*terminationMessagePath: "\/end"/);
  expect(stdout).toMatch(/new KnativeResource\("all", \{\n {2}apiVersion: .*\n {2}kind: "EventPolicy",\n {2}spec: /);
});

it("folds a DomainMapping into its Service", async () => {
  const web = service("web");
  const spec = { ...refTo(web), tls: { secretName: "shop-tls" } };
  const { stdout } = await imported(
    web,
    object("serving.knative.dev/v1beta1")("DomainMapping", "shop.example.com", spec),
  );

  expect(stdout).toContain('domains: ["shop.example.com"],\n');
  expect(stdout).toContain('certificates: { "shop.example.com": "shop-tls" },\n');
  expect(stdout).not.toContain("KnativeResource");
});

it("prints no credential", async () => {
  const env = [
    { name: "DB_PASSWORD", value: "hunter2hunter2" },
    { name: "GREETING", value: "a long and harmless text" },
  ];
  const ping = sources("PingSource", "tick", {
    schedule: "* * * * *",
    sink: { uri: "https://me:hunter2hunter2@a.test" },
  });
  const { stdout, stderr } = await imported(service("web", { env }), ping);

  expect(stdout + stderr).not.toContain("hunter2");
  expect(stdout).toContain('config.requireSecret("webDbPassword")');
  expect(stdout).toContain("a long and harmless text");
  expect(stderr).toContain("pulumi config set --secret tickSinkUri");
});

it("names what is not Knative's, and what another object owns", async () => {
  const owned = eventing("Trigger", "made", {}, { ownerReferences: [{ kind: "Other", name: "a" }] });
  const { stdout, stderr } = await imported(service("web"), object("v1")("ConfigMap", "settings"), owned);

  expect(stdout).not.toContain("KnativeTrigger");
  expect(stderr).toMatch(/left to it: 1 of the kind Trigger[^]*ConfigMap settings/);
});

it("names one of two that lead to each other as text", async () => {
  const sequence = (name: string, next: string) =>
    object("flows.knative.dev/v1")("Sequence", name, {
      steps: [{ ref: { apiVersion: "flows.knative.dev/v1", kind: "Sequence", name: next } }],
    });
  const { stdout, stderr } = await imported(sequence("a", "b"), sequence("b", "a"));

  expect(stdout).toMatch(
    /const b = new KnativeSequence\("b"[^]*name: "a"[^]*new KnativeSequence\("a", \{\n {2}steps: \[b\]/,
  );
  expect(stderr).toContain("lead to each other");
});

it("puts applications after the install that comes with them", async () => {
  const files = { "install.yaml": yaml(resource("eventing")), "apps/broker.yaml": yaml(eventing("Broker", "events")) };
  const { stdout } = await command("import", folderOf(files));

  expect(stdout).toMatch(
    /const knative = new KnativeStack[^]*new KnativeBroker\("events", \{\}, \{ dependsOn: \[knative\] \}\)/,
  );
});

it("gives the same program for a file as Windows saves it", async () => {
  const text = yaml(service("web", { args: ["one\ntwo\n"] }));

  expect(await importText(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "typescript")).toEqual(
    await importText(text, "typescript"),
  );
});

it.each([
  [yaml(service("${NAME}")), /name has the placeholder "\$\{NAME\}"/],
  [yaml(service("web", {}, { namespace: "<your namespace>" })), /namespace has the placeholder/],
  [yaml(service("web", { image: "<registry/image:tag>" })), /image has the placeholder "<registry\/image:tag>"/],
  [yaml(service("web")).replace("app:1", "{{ .Values.image }}"), /template/],
  [yaml(service("web"), service("web", { image: "app:2" })), /Service web is there twice/],
])("refuses with the cause: %#", async (text, cause) => {
  expect(await importText(text, "typescript")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(cause),
  });
});

it("gives the pod of a JobSink and of a ContainerSource its args for scheduling and security", async () => {
  const pod = {
    containers: [{ name: "main", image: "app:1" }],
    nodeSelector: { pool: "batch" },
    tolerations: [{ key: "batch", operator: "Exists" }],
    priorityClassName: "low",
    automountServiceAccountToken: false,
    securityContext: { fsGroup: 1000 },
  };
  const job = { spec: { template: { spec: { ...pod, restartPolicy: "Never" } } } };
  const { stdout, stderr } = await imported(
    object("sinks.knative.dev/v1alpha1")("JobSink", "report", { job }),
    sources("ContainerSource", "feed", { template: { spec: pod }, sink: { uri: "http://sink.shop" } }),
  );

  for (const arg of [
    "nodeSelector",
    "tolerations",
    "priorityClassName",
    "automountServiceAccountToken",
    "podSecurityContext",
  ])
    expect(stdout.match(new RegExp(`^  ${arg}: `, "gm")), arg).toHaveLength(2);
  expect(stdout).not.toContain("spec:");
  expect(stderr).toBe("");
});

it.each([
  [undefined, "keepJobs: true"],
  [600, "ttlSecondsAfterFinished: 600"],
])("leaves a JobSink's Jobs their life of %s seconds", async (ttlSecondsAfterFinished, arg) => {
  const template = { spec: { restartPolicy: "Never", containers: [{ name: "main", image: "app:1" }] } };
  const spec = { job: { spec: { template, completions: 1, parallelism: 1, ttlSecondsAfterFinished } } };
  const { stdout, stderr } = await imported(object("sinks.knative.dev/v1alpha1")("JobSink", "report", spec));

  expect([stdout.match(/keepJobs.*\b|ttlSeconds.*\b|spec/g), stderr]).toEqual([[arg], ""]);
});

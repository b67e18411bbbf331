// What `import` must not change or print in an application, and what it need not leave in the raw spec.
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { importApps } from "../../../src/cli/import/apps";
import { planOf } from "../../../src/cli/import/apps/typed";
import { Found } from "../../../src/cli/import/found";
import { Objects } from "../../../src/cli/import/install";
import { command, folderOf, importText, resource, yaml } from "./command";

const service = (container = {}, pod = {}, metadata = {}, template = {}) => ({
  apiVersion: "serving.knative.dev/v1",
  kind: "Service",
  metadata: { name: "web", ...metadata },
  spec: { template: { ...template, spec: { containers: [{ image: "app:1", ...container }], ...pod } } },
});
const imported = (...objects: object[]) => importText(yaml(...objects), "typescript");

function fromCluster(object) {
  const notes: string[] = [];
  const found = new Found({ ...object, metadata: { uid: "1", ...object.metadata } }, "Service web");
  return { ...importApps(new Objects([found]), notes)[0], notes };
}

describe("a value that equals a shipped default", () => {
  const pod = { timeoutSeconds: 300, containerConcurrency: 0 };
  const owning = (fields) => ({ managedFields: [{ fieldsV1: { "f:spec": { "f:template": { "f:spec": fields } } } }] });
  const applied = (object) => ({
    annotations: { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(object) },
  });

  it.each([{}, { uid: "1" }, { uid: "1", ...applied(service()) }])("is kept from a file: %#", async (metadata) => {
    const { stdout } = await imported(service({ name: "user-container" }, pod, metadata));

    for (const arg of ["timeoutSeconds: 300", "containerConcurrency: 0", 'containerName: "user-container"'])
      expect(stdout).toContain(arg);
  });

  it.each([
    ["a manager owns it", owning({ "f:timeoutSeconds": {} }), [300, undefined]],
    ["no manager owns it", owning({ "f:containers": {} }), [undefined, undefined]],
    ["kubectl applied it", applied(service({}, { containerConcurrency: 0 })), [undefined, 0]],
    ["nothing tells", {}, [300, 0]],
  ])("from a cluster, where %s", (_, metadata, expected) => {
    const { args } = fromCluster(service({}, pod, metadata));

    expect([args.timeoutSeconds, args.containerConcurrency]).toEqual(expected);
  });
});

describe("a Service of Cloud Run's", () => {
  const annotated = (settings) => ({
    annotations: Object.fromEntries(Object.entries(settings).map(([key, text]) => [`run.googleapis.com/${key}`, text])),
  });

  it.each([
    [{ ingress: "internal" }, true],
    [{ ingress: "internal-and-cloud-load-balancing", "invoker-iam-disabled": "true" }, true],
    [{ ingress: "all" }, true],
    [{ "iap-enabled": "true", "invoker-iam-disabled": "true" }, true],
    [{ ingress: "all", "invoker-iam-disabled": "true" }, false],
    [{}, false],
  ])("with %j is private: %s", async (settings, isPrivate) => {
    const { stdout, stderr } = await imported(service({}, {}, annotated(settings)));

    expect([stdout, stderr].map((text) => text.includes('visibility: "cluster-local"'))).toEqual([
      isPrivate,
      isPrivate,
    ]);
  });

  it("loses what only Cloud Run reads, with a note for each", async () => {
    const env = [{ name: "DB_PASS", valueFrom: { secretKeyRef: { name: "db", key: "latest" } } }];
    const { stdout, stderr } = await imported(
      service(
        { env },
        { serviceAccountName: "web@shop.iam.gserviceaccount.com", timeoutSeconds: "60" },
        { namespace: "123456", ...annotated({ ingress: "internal", minScale: "1" }) },
        { metadata: annotated({ "cloudsql-instances": "shop:db" }) },
      ),
    );

    expect(stdout).toMatch(/scale: \{ min: 1 \}[^]*timeoutSeconds: 60/);
    expect(stdout).not.toMatch(/google|gserviceaccount|123456|spec/);
    for (const setting of ["ingress", "minScale", "cloudsql-instances", "serviceAccountName"])
      expect(stderr).toMatch(new RegExp(`${setting}\\S*: only Cloud Run reads this`));
    expect(stderr).toContain("Secret Manager");
    expect(stderr).not.toContain("the preview will");
  });

  it("is known by its project's number alone", async () => {
    const { stdout } = await imported(service({}, {}, { namespace: "123456789012" }));

    expect(stdout).toContain('visibility: "cluster-local"');
    expect(stdout).not.toContain("123456789012");
  });

  it("is adopted as it runs, where it runs on Knative already", () => {
    const { args, notes } = fromCluster(service({}, {}, annotated({ ingress: "internal" })));

    expect([args.visibility, args.annotations]).toEqual([undefined, { "run.googleapis.com/ingress": "internal" }]);
    expect(notes[0]).toContain("The Service is public");
  });
});

describe("credentials", () => {
  const header = (name, value) => ({ readinessProbe: { httpGet: { path: "/", httpHeaders: [{ name, value }] } } });

  it.each([
    { args: ["--password=hunter2"] },
    { args: ["--token", "hunter2"] },
    { args: ["--db.pass", "hunter2"] },
    { args: ["--jwt-secret=hunter2"] },
    { args: ["--key", "hunter2"] },
    { args: ["--psk", "hunter2"] },
    { args: ["--token-string=hunter2"] },
    { args: ["--token", "-hunter2hunter2x"] },
    { args: ["--url=amqp://app:a/hunter2@queue"] },
    { args: ["--notify=https://chat.test/hooks/hunter2hunter2x"] },
    header("X-Session-Id", "hunter2"),
    ...["jwtSecret", "JWTSECRET", "DB_PW", "db.pass"].map((name) => ({ env: [{ name, value: "hunter2" }] })),
    { args: ["-Dspring.datasource.password=hunter2"] },
    { args: ["-H", "X-Auth-Key: hunter2"] },
    { args: ["--db", "app:hunter2@tcp(db:3306)/shop"] },
    { command: ["app", "--apiKey"], args: ["hunter2"] },
    { command: ["sh", "-c", "exec app --client-secret 'hunter2' --port 80"] },
    { command: ["curl", "-u", "me:hunter2"] },
    { command: ["mysql", "-phunter2"] },
    { livenessProbe: { exec: { command: ["redis-cli", "-a", "hunter2", "ping"] } } },
    header("Authorization", "Token hunter2"),
    header("X-API-Key", "hunter2"),
    header("Cookie", "id=hunter2"),
    { readinessProbe: { httpGet: { path: "/health?full=1&key=hunter2" } } },
    { env: [{ name: "HOOK_URL", value: "https://a.test/run?code=hunter2hunter2hunter2" }] },
    { env: [{ name: "DB", value: "Server=db;Pwd=hunter2;" }] },
    { env: [{ name: "DB", value: "redis://:hunter2@db" }] },
  ])("are not printed from %j", async (container) => {
    const { stdout, stderr } = await imported(service(container));

    expect(stdout + stderr).not.toContain("hunter2");
    expect(stdout.match(/requireSecret/g)).toHaveLength(1);
  });

  it.each([
    { image: "example.com/team/auth-token:1" },
    { args: ["--password-file", "/etc/db/password", "--max-tokens=100", "--tokenizer", "bert", "-p", "8080"] },
    { args: ["--password=$(DB_PASS)", "--key", "/etc/tls/tls.key", "--auth=none", "--sort-key", "name"] },
    { args: ["--token", "--verbose", "--secret-name", "db", "--user", "1000:1000", "the basic plan"] },
    { args: ['{"key": "colour"}', "ssh://git@example.com/shop", "http://auth-token:8080"] },
    header("Accept", "application/json"),
    {
      args: ["http://npm:4873/@shop/ui", "https://hooks.test/orders/v2"],
      env: [{ name: "pullSecret", value: "corp" }],
    },
    { env: [{ name: "DB", value: "postgres://db/shop?sslmode=disable&since=2024-01-01" }] },
  ])("are not seen in %j", async (container) => {
    expect((await imported(service(container))).stdout).toMatch(/^(?![^]*requireSecret)[^]*KnativeService/);
  });

  it("are not printed where the program that made the object had a secret", async () => {
    const annotations = { "knative-stack/secret": '["spec.template.spec.containers[0].args[1]"]' };
    const { stdout } = await imported(service({ args: ["serve", "hunter2"] }, {}, { annotations }));

    expect(stdout).toContain('args: ["serve", config.requireSecret("webArgs")]');
  });

  it.each(["typescript", "yaml", "json"])("are in no note of the output %s", async (format) => {
    const ping = {
      apiVersion: "sources.knative.dev/v1",
      kind: "PingSource",
      metadata: { name: "tick" },
      spec: { sink: { uri: "/run?sig=hunter2" }, ceOverrides: { extensions: { secret: "hunter2" } } },
    };
    const web = service({ args: ["--token", "${TOKEN:-hunter2}"] });
    const { code, stdout, stderr } = await importText(yaml(resource("eventing"), ping, web), format);

    expect(code).toBe(0);
    expect(stdout + stderr).not.toContain("hunter2");
  });
});

describe("no raw spec, and the same template on adoption", () => {
  const mounts = {
    volumeMounts: ["/var/b", "/etc/a"].map((mountPath) => ({ name: mountPath.at(-1), mountPath, readOnly: true })),
  };
  const volumes = [
    { name: "b", secret: { secretName: "b" } },
    { name: "a", configMap: { name: "a" } },
  ];
  const probes = (port) => ({
    readinessProbe: { httpGet: { path: "/", port, scheme: "HTTP" } },
    livenessProbe: { tcpSocket: { port } },
  });

  it.each([
    ["named ports", service({ ports: [{ name: "h2c", containerPort: 9000 }], ...probes("h2c") })],
    ["the name of a nameless port", service(probes("http"))],
    [
      "a volume that is mounted twice",
      service(
        { volumeMounts: ["/tmp", "/cache"].map((mountPath) => ({ name: "tmp", mountPath })) },
        { volumes: [{ name: "tmp", emptyDir: {} }] },
      ),
    ],
    ["mounts in any order", service(mounts, { volumes })],
    ["a named revision", service({ ...mounts, ...probes("http") }, { volumes }, {}, { metadata: { name: "web-a" } })],
  ])("%s", (_, object) => {
    const { app, args, notes } = fromCluster(object);

    expect([args.spec, notes]).toEqual([undefined, []]);
    expect(planOf(app, args).main.spec.template).toEqual(object.spec.template);
  });

  it("keeps the order of mounts beside another raw field", () => {
    const object = service({ ...mounts, terminationMessagePath: "/end" }, { volumes });
    const { app, args } = fromCluster(object);

    expect(args.spec).toEqual({ template: { spec: { containers: [{ terminationMessagePath: "/end" }] } } });
    expect(planOf(app, args).main.spec.template).toEqual(object.spec.template);
  });
});

describe("an earlier API version", () => {
  const old = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: "old" }, spec });
  const ref = { apiVersion: "serving.knative.dev/v1alpha1", kind: "Service", name: "elsewhere" };

  it.each([
    old("serving.knative.dev/v1beta1", "Service", service().spec),
    old("serving.knative.dev/v1alpha1", "Route", { traffic: [{ revisionName: "web-a", percent: 100 }] }),
    old("eventing.knative.dev/v1beta1", "Trigger", { broker: "default", subscriber: { ref } }),
    old("sources.knative.dev/v1beta2", "PingSource", { schedule: "* * * * *", sink: { ref } }),
    old("messaging.knative.dev/v1alpha1", "Sequence", { steps: [{ ref }] }),
    old("messaging.knative.dev/v1beta1", "InMemoryChannel", {}),
  ])("moves, with its references: $apiVersion $kind", async (object) => {
    const { stdout, stderr } = await imported(object);

    expect(stdout).toMatch(/^(?![^]*v1(alpha|beta))[^]*new Knative/);
    expect(stderr).toContain(`in place of ${object.apiVersion}`);
    expect(stderr).not.toMatch(/differ|will refuse/);
  });

  it.each([
    [old("serving.knative.dev/v1alpha1", "Service", { runLatest: { configuration: {} } }), /no spec.runLatest.*Move/],
    [
      old("sources.knative.dev/v1alpha2", "PingSource", { jsonData: "{}", sink: { ref } }),
      /no spec.jsonData.*Use data/,
    ],
    [old("sources.eventing.knative.dev/v1alpha1", "CronJobSource", {}), /no longer has this kind.*PingSource/],
  ])("says what differs: %#", async (object, note) => {
    expect((await imported(object)).stderr).toMatch(note);
  });

  it("keeps a Service private that has the first releases' label", async () => {
    const { stdout } = await imported(
      service({}, {}, { labels: { "serving.knative.dev/visibility": "cluster-local" } }),
    );

    expect(stdout).toContain('visibility: "cluster-local"');
  });
});

it("says what a func.yaml is, alone, in a folder and beside a manifest", async () => {
  const files = { "func.yaml": yaml({ specVersion: "0.36.0", name: "hello", runtime: "go" }) };
  const results = [
    await command("import", join(folderOf(files), "func.yaml")),
    await command("import", folderOf(files)),
    await command("import", folderOf({ ...files, "web.yaml": yaml(service()) })),
  ];

  expect(results.map(({ code }) => code)).toEqual([1, 1, 0]);
  for (const { stderr } of results) expect(stderr).toMatch(/Knative Function[^]*--namespace/);
});

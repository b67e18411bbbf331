// What a Service's args do on Knative's own programs.
import { expect, it } from "vitest";
import { mapValues } from "../../../src/core/data";
import { call } from "../../sandbox/real/apps";
import { service } from "../../unit/service/support";
import { apps, sandbox } from "./knative";

it("runs a sidecar and mounts a Secret", async (context) => {
  const { project, write, request } = await apps("whole", context);
  await write(`
    const tls = new k8s.core.v1.Secret("tls", { metadata: here, stringData: { "ca.crt": "a certificate" } });
    const settings = new k8s.core.v1.ConfigMap("settings", { metadata: here, data: { LEVEL: "info" } });
    new KnativeService("web", {
      ...app,
      protocol: "http1",
      envFrom: [{ prefix: "LOG_", configMapRef: { name: settings.metadata.name } }],
      env: [{ name: "HOST", value: "db" }, { name: "URL", value: pulumi.secret("sql://me:hunter2@$(HOST)/shop") }],
      mounts: { "/etc/tls": { secret: tls.metadata.name }, "/cache": { emptyDir: {} } },
      readinessProbe: { path: "/events" },
      livenessProbe: { path: "/", periodSeconds: 5 },
      startupProbe: { path: "/", periodSeconds: 1, failureThreshold: 30 },
      initContainers: [{ name: "migrate", image: "dev.local/done" }],
      sidecars: { helper: { image: app.image, env: [{ name: "PORT", value: "9000" }], files: { "/etc/helper.conf": "for the helper" } } },
      resources: { requests: { cpu: "0.1" } },
    });`).up();

  const paths = ["/file/etc/tls/ca.crt", "/env/LOG_LEVEL", "/env/URL", "/port/9000/file/etc/helper.conf"];
  const answers = await Promise.all(paths.map((path) => request("web", path)));
  expect(answers.map(({ body }) => body)).toEqual([
    "a certificate",
    "info",
    "sql://me:hunter2@db/shop",
    "for the helper",
  ]);
  const { output } = await project.pulumi("refresh", "--yes", "--skip-preview");
  // The record of a retained patch is of its moment, so a refresh may find that the Service has changed since.
  expect(output.match(/\S+ updated \(/g)).toEqual(["web-release-verdict updated ("]);
  expect(await project.changesButRetained()).toEqual([]);
});

it.concurrent.for([
  ["readiness", `readinessProbe: { path: "/file/healthz" }`, /its readiness probe fails: .*status code: 404/],
  [
    "startup",
    `startupProbe: { path: "/file/healthz", periodSeconds: 1, failureThreshold: 2 }`,
    /its startup probe is answered with 404/,
  ],
  [
    "deployment",
    `env: [{ name: "A=1" }], skipChecks: ["never-ready"]`,
    /failed to create deployment .*env\[0\].name: Invalid value/,
  ],
  [
    "init",
    `initContainers: [{ name: "migrate", image: app.image, env: [{ name: "LAST_WORDS", value: "the database" }] }]`,
    /.*migrate exited with 1: cannot use the database/,
  ],
] as const)("fails with the reason where a revision does not start: %s", async ([name, args, reason], context) => {
  const { write } = await apps(name, context);

  const output = await write(`new KnativeService("web", { ...app, ${args} });`).upFails();

  expect(output).toMatch(new RegExp(`cannot roll out.\\n\\s+Revision web-00001: ${reason.source}`));
});

it("serves a domain with its own certificate, and redirects plain HTTP there too", async (context) => {
  const { project, write, request, ingressIp } = await apps("domain", context);
  const host = "secure.example.com";
  // Any certificate will do that only its Secret can have brought to the gateway.
  const { cert, key } = mapValues(sandbox.servingCertificate, String);
  const program = (more: string) => `
    const tls = new k8s.core.v1.Secret("tls", {
      metadata: { ...here, name: "shop-tls" },
      type: "kubernetes.io/tls",
      stringData: ${JSON.stringify({ "tls.crt": cert, "tls.key": key })},
    });
    new KnativeService("web", { ...app, domains: ["${host}"], ${more} });`;
  const overTls = () =>
    call(`https://${ingressIp}`, {
      headers: { host },
      servername: host,
      ca: cert,
      checkServerIdentity: () => undefined,
    });

  write(program(`certificates: { "${host}": "shop-tsl" }`));
  expect(await project.fails("preview")).toMatch(
    /certificates\["secure.example.com"\]: the domain secure.example.com needs Secret domain\/shop-tsl/,
  );

  await write(program(`certificates: { "${host}": tls.metadata.name }`)).up();
  expect([(await overTls()).body, (await request(host)).status]).toEqual(["Hello from web-00001\n", 200]);

  await write(
    program(`certificates: { "${host}": tls.metadata.name }, redirectHttp: true, skipChecks: ["no-certificate"]`),
  ).up();
  expect([await request(host), await request("web"), await overTls()].map(({ status }) => status)).toEqual([
    301, 301, 200,
  ]);
});

it("refuses by the cluster's own flags and limits, and leaves no Secret where the API server refuses", async (context) => {
  const { project, write } = await apps("limits", context);
  write(
    `new KnativeService("web", { ...app, timeoutSeconds: 3600, spec: { template: { spec: { schedulerName: "own" } } } });`,
  );

  const output = await project.fails("preview");

  expect(output).toMatch(
    /timeoutSeconds: this Serving allows at most 600 seconds.*\n.*in Serving's ConfigMap config-defaults/,
  );
  expect(output).toMatch(/schedulerName: Serving accepts this only with the feature flag/);
  write(
    `new KnativeService("web", { ...app, timeoutSeconds: 3600, skipChecks: ["above-limit"], files: { "/key": pulumi.secret("a") } });`,
  );
  expect(await project.upFails()).toMatch(/the API server rejects Service limits\/web: .*timeoutSeconds/);
  expect(await sandbox.api.list("Secret", "limits")).toEqual([]);
});

it("routes a revision that is named by hand anew, and refuses an edit under its name", async (context) => {
  const { project, write, list } = await apps("named", context);
  const program = (more = "") => write(`new KnativeService("web", { ...app, revisionName: "web-blue", ${more} });`);
  await program().up();

  await program(`traffic: [{ latest: true, percent: 100, tag: "a" }]`).up();
  expect((await project.preview()).changes).toEqual([]);
  expect(await list("Revision")).toHaveLength(1);
  expect(await program(`args: ["-v"]`).fails("preview")).toMatch(/revisionName: .*\[revision-name\]/);
});

it("has Kubernetes refuse the pods of what we say is never ready", async () => {
  const mistakes = {
    tolerations: { tolerations: [{ key: "a", operator: "exists" }] },
    keyless: { tolerations: [{ value: "a" }] },
    spread: { topologySpreadConstraints: [{ maxSkew: 1, topologyKey: "zone" }] },
    name: { containerName: "My App" },
    resource: { resources: { limits: { ram: "1Gi" } } },
    both: { env: [{ name: "A", value: "1", valueFrom: { secretKeyRef: { name: "a", key: "a" } } }] },
    equals: { env: [{ name: "A=1" }] },
    nameless: { envFrom: [{ secretRef: { optional: true } }] },
    threshold: { livenessProbe: { port: 80, successThreshold: 2 } },
    scheme: { livenessProbe: { httpGet: { port: 80, scheme: "https" } } },
    field: { env: [{ name: "A", valueFrom: { fieldRef: { fieldPath: "status.podIp" } } }] },
    amount: { env: [{ name: "A", valueFrom: { resourceFieldRef: { resource: "cpu" } } }] },
    source: { envFrom: [{ secretRef: { name: "my_secret" } }] },
    seccomp: { securityContext: { seccompProfile: { type: "runtime/default" } } },
    subPath: { mounts: { "/a": { emptyDir: {}, subPath: "../a" } } },
    twice: {
      initContainers: [
        { name: "a", image: "app:1" },
        { name: "a", image: "app:1" },
      ],
    },
  };
  const verdictsOn = async (args: object) => {
    const { objects, problems } = service({ containerName: "app", ...args });
    const pod = { apiVersion: "v1", kind: "Pod", metadata: { name: "trial" }, spec: objects[0].spec.template.spec };
    const answer = await sandbox.api
      .call("POST", "/api/v1/namespaces/default/pods?dryRun=All", pod)
      .then(() => "admitted", String);
    return [problems.map(({ id }) => id), /is invalid|admitted/.exec(answer)?.[0] ?? answer];
  };

  expect(await verdictsOn({})).toEqual([[], "admitted"]);
  for (const [name, args] of Object.entries(mistakes))
    expect([name, ...(await verdictsOn(args))]).toEqual([name, ["never-ready"], "is invalid"]);
});

// TLS with cert-manager's own controllers, behind the stand-in for Kourier's gateway.
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { request } from "node:https";
import { beforeAll, expect, it } from "vitest";
import { pathOf } from "../sandbox/api";
import { until } from "../sandbox/processes";
import type { Project } from "../sandbox/project";
import { call, deployApp, receivedEvents, subscribe } from "../sandbox/real/apps";
import { restartedBy, underRequests, useRealSandbox } from "./support";

const sandbox = useRealSandbox();
let project: Project;
let get: (path?: string) => ReturnType<typeof call>;

const withTls = (tls?: object, eventing: object = {}, skipChecks = ["tls-gap"]) =>
  project.stack({
    timeoutSeconds: 120,
    skipChecks,
    serving: { domain: "apps.test", tls },
    eventing,
  });
const LOCAL_URL = "http://hello.default.svc.cluster.local";

beforeAll(async () => {
  project = await sandbox.project("tls");
  // Not in the usual namespace, which the CA's Secret must follow.
  await sandbox.installCertManager("security");
});

it("answers through the default ingress", async () => {
  await withTls().up();
  const { ingressIp } = await project.outputs();
  const { host } = new URL(await deployApp(sandbox.api, "hello", { "autoscaling.knative.dev/min-scale": "1" }));
  get = () => call(`http://${ingressIp}`, { headers: { host } });

  expect(await get()).toMatchObject({ status: 200 });
});

it("refuses an issuer that is absent, and a plain self-signed one where a CA is needed", async () => {
  const metadata = { name: "plain" };
  await sandbox.api.apply({
    apiVersion: "cert-manager.io/v1",
    kind: "ClusterIssuer",
    metadata,
    spec: { selfSigned: {} },
  });

  const output = await withTls({ external: { issuer: "absent" }, systemInternal: { issuer: "plain" } }).fails(
    "preview",
  );

  expect(output).toContain('serving.tls.external: the ClusterIssuer "absent" is not on the cluster. [prerequisite]');
  expect(output).toContain(
    'serving.tls.systemInternal: the ClusterIssuer "plain" signs each certificate with its own key',
  );
});

it("turns on internal TLS with no issuer named: a refusal, and with its waiver certificates first and then 200", async () => {
  const order: string[] = [];
  const note = (event: string) => order.includes(event) || order.push(event);
  const stops = [
    sandbox.api.watch("Secret", (_, { metadata }) => metadata.name === "routing-serving-certs" && note("certificate")),
    sandbox.api.watchPath("/apis/networking.internal.knative.dev/v1alpha1/ingresses", (_, { spec }) =>
      note(`route to ${spec.rules[0].http.paths[0].splits[0].servicePort}`),
    ),
    sandbox.api.watch("Pod", (_, { metadata, status }) => {
      if (metadata.labels.app === "activator" && status.containerStatuses?.[0].restartCount) note("activator crashed");
    }),
  ];
  const strict = { config: { features: { "transport-encryption": "strict" } } };
  const refusal = await withTls({ systemInternal: {} }, {}, []).fails("preview");
  const update = () => withTls({ systemInternal: {}, clusterLocal: {} }, strict).up();

  const { result: restarted, lost } = await underRequests(get, () => restartedBy(sandbox, "knative-serving", update));
  stops.forEach((stop) => stop());
  // This is the figure in the warning and in docs/guides/tls.md.
  console.info(`${lost.length} requests failed, over ${(lost.at(-1)?.at ?? 0) - (lost[0]?.at ?? 0)} ms.`);

  expect(await get()).toMatchObject({ status: 200 });
  expect(refusal).toMatch(/serving.tls.systemInternal: turning this on fails requests .*\[tls-gap\]/);
  expect(order).toEqual(["route to 80", "certificate", "route to 443"]);
  expect(restarted).toEqual(["activator", "controller"]);
});

it("has a cluster-local certificate from the same CA", async () => {
  const certificateIn = ({ data }) => new X509Certificate(Buffer.from(data["tls.crt"], "base64"));
  const ca = certificateIn(await sandbox.api.get("Secret", "security/knative-stack-serving-ca"));
  const local = await until("the route's certificate", async () =>
    (await sandbox.api.list("Secret", "default")).find(({ metadata }) => /^route-.*-local$/.test(metadata.name)),
  );

  expect(certificateIn(local).subjectAltName).toContain("DNS:hello.default.svc.cluster.local");
  expect(certificateIn(local).verify(ca.publicKey)).toBe(true);
});

it("delivers an event that is sent over Eventing's TLS to the Service's https address", async () => {
  await subscribe(sandbox.api, "hello", "secure");
  const trigger = await sandbox.api.call("GET", pathOf("Trigger", "default/hello", "eventing.knative.dev/v1"));
  const broker = await sandbox.api.call("GET", pathOf("Broker", "default/default", "eventing.knative.dev/v1"));
  const { url, CACerts: ca } = broker.status.address;
  const headers = { "ce-specversion": "1.0", "ce-id": "over-tls", "ce-type": "secure", "ce-source": "test" };

  const [response] = await once(request(url, { method: "POST", ca, headers, agent: false }).end(), "response");

  expect([new URL(url).protocol, response.resume().statusCode]).toEqual(["https:", 202]);
  await until("the event", async () => (await receivedEvents(LOCAL_URL)).includes("over-tls"), 30);
  expect(trigger.status.subscriberUri).toBe("https://hello.default.svc.cluster.local");
  expect((await project.preview()).changes.filter((change) => change.includes("issuer"))).toEqual([]);
});

it("turns it off again, and answers when the update ends", async () => {
  await withTls().up();

  expect(await get()).toMatchObject({ status: 200 });
  expect(await sandbox.api.names("ClusterIssuer")).toEqual(["plain"]);
});

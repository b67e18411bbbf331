import { beforeAll, describe, expect, it } from "vitest";
import { until } from "../sandbox/processes";
import { type Project, UP } from "../sandbox/project";
import { clusterIssuer, knativePods, minimalCrd, namespace, resourceUids, useSandbox } from "./support";

const sandbox = useSandbox();
let project: Project;

const MIRROR = "registry.test/knative";
const CREDENTIALS = JSON.stringify({ auths: { "registry.test": { auth: "c2VjcmV0LWF1dGg=" } } });
const identity = { annotations: { "eks.amazonaws.com/role-arn": "arn:aws:iam::1:role/knative" } };

const program = (serving = {}, more = {}, opts = "{}", before = "") =>
  project.program(`
    ${before}
    const args = ${JSON.stringify({
      registry: { mirror: MIRROR, pullSecrets: ["users-own"], dockerConfigJson: CREDENTIALS },
      serving: {
        domain: "apps.example.com",
        registryCa: { secret: "users-own" },
        serviceAccounts: { controller: identity },
        ...serving,
      },
      eventing: { sources: { kafka: true } },
      ...more,
    })};
    const endpoint = pulumi.secret("http://token-abc@otel");
    args.serving.config = { observability: { "tracing-protocol": "http/protobuf", "tracing-endpoint": endpoint } };
    const stack = new KnativeStack("knative", args, ${opts});
    new k8s.core.v1.Secret("users-own", { metadata: { name: "users-own", namespace: stack.servingNamespace } });
    new k8s.core.v1.ConfigMap("dns", { metadata: { name: "dns" }, data: { cname: stack.ingressHostname.apply(String) } });`);

const dns = async () => (await sandbox.api.get("ConfigMap", "default/dns"))?.data.cname;

beforeAll(async () => {
  project = await sandbox.project("production");
});

describe("a mirrored install with a domain", () => {
  const accountsAtStart: Promise<any>[] = [];
  let output: string;

  it("lets the program put a Secret that the pods wait for into Serving's namespace, and waits for the address", async () => {
    const { api, kubelet } = sandbox;
    const secrets = new Set();
    const stops = [
      api.watch("Secret", (_, { metadata }) => secrets.add(`${metadata.namespace}/${metadata.name}`)),
      api.watch("Pod", (type, { spec }) => {
        if (type === "ADDED" && spec.serviceAccountName === "controller")
          accountsAtStart.push(api.get("ServiceAccount", "knative-serving/controller"));
      }),
    ];
    kubelet.address = undefined;
    kubelet.hold = ({ metadata }) =>
      !secrets.has(`${metadata.namespace}/knative-stack-registry`) ||
      (metadata.namespace === "knative-serving" && !secrets.has("knative-serving/users-own"));

    const update = program().start(UP);
    await until("the wait for an address", () =>
      /Waiting for the address of Service knative-serving\/kourier|error/.test(update.output()),
    );
    kubelet.address = { hostname: "lb.example.test" };
    const { code } = await update.ended;
    output = update.output();
    stops.forEach((stop) => stop());
    kubelet.hold = () => false;

    expect(code, output).toBe(0);
    expect(await dns()).toBe("lb.example.test");
    expect((await api.get("ConfigMap", "knative-serving/config-domain")).data["apps.example.com"]).toBe("");
  });

  it("has no image outside the mirror, and keeps every digest", async () => {
    const objects = await Promise.all(
      ["Deployment", "StatefulSet", "Job", "ConfigMap"].map((kind) => sandbox.api.list(kind)),
    );
    const cached = (await sandbox.api.call("GET", "/apis/caching.internal.knative.dev/v1alpha1/images")).items;
    const contents = [...objects.flat(), ...cached].map(
      ({ spec, data: { _example, ...data } = {} as any }) => spec ?? data,
    );
    const images = JSON.stringify(contents).match(/[\w./-]+(@sha256:\w{64}|\/envoy:[\w.-]+)/g)!;

    expect(images.length).toBeGreaterThan(40);
    expect(images.filter((image) => !image.startsWith(`${MIRROR}/`))).toEqual([]);
    expect(JSON.stringify(contents)).not.toMatch(/gcr\.io|docker\.io/);
    for (const { spec } of await sandbox.api.list("Pod")) {
      expect(spec.containers[0].image).toMatch(
        /^registry.test\/knative\/(knative-releases\/.*@sha256:\w{64}|envoyproxy\/envoy:.*)$/,
      );
      expect(spec.imagePullSecrets).toEqual([{ name: "users-own" }, { name: "knative-stack-registry" }]);
    }
  });

  it("keeps the credentials and a secret config value out of the state and the output", async () => {
    const { data } = await sandbox.api.get("Secret", "knative-eventing/knative-stack-registry");
    const visible = output + (await project.state());

    expect(atob(data[".dockerconfigjson"])).toBe(CREDENTIALS);
    for (const secret of ["c2VjcmV0LWF1dGg", data[".dockerconfigjson"], "token-abc"])
      expect(visible).not.toContain(secret);
    expect(visible).toContain("apps.example.com");
  });

  it("previews no change to the record that the address feeds", async () => {
    expect((await project.preview()).changes).toEqual([]);
  });

  it("takes new credentials under protect with nothing else replaced or restarted", async () => {
    const before = [await knativePods(sandbox), await resourceUids(sandbox)];
    const registry = { mirror: MIRROR, pullSecrets: ["users-own"], dockerConfigJson: '{"auths":{}}' };

    expect(await program({}, { registry }, "{ protect: true }").up()).toMatch(/\+-3 replaced\n/);
    expect([await knativePods(sandbox), await resourceUids(sandbox)]).toEqual(before);
  });

  it("restarts exactly the pods that need it when TLS is turned on, with cert-manager made in the same update", async () => {
    const crd = minimalCrd("cert-manager.io", "ClusterIssuer", "clusterissuers", ["v1"]);
    const certManager = `
      const crd = new k8s.apiextensions.v1.CustomResourceDefinition("cert-manager", ${JSON.stringify(crd)});
      const issuer = new k8s.apiextensions.CustomResource("issuer", ${JSON.stringify(clusterIssuer("acme"))}, { dependsOn: crd });`;
    program({ tls: { external: { issuer: "acme", redirectHttp: true } } }, {}, "{ dependsOn: [issuer] }", certManager);
    const before = await knativePods(sandbox);

    const preview = await project.pulumi("preview");
    await project.up();

    expect(preview.output).toMatch(/warning: serving.tls: this needs cert-manager/);
    const restarted = Object.keys(await knativePods(sandbox)).filter((name) => !before[name]);
    expect(restarted).toEqual([expect.stringMatching(/^controller-/)]);
    const { data } = await sandbox.api.get("ConfigMap", "knative-serving/config-network");
    expect(data).toMatchObject({ "external-domain-tls": "Enabled" });
  });

  it("had the ServiceAccount's annotation before the first pod, and still has after the Operator's passes", async () => {
    const accounts = [
      ...(await Promise.all(accountsAtStart)),
      await sandbox.api.get("ServiceAccount", "knative-serving/controller"),
    ];

    expect(accounts.length).toBeGreaterThan(4);
    for (const { metadata } of accounts) expect(metadata).toMatchObject(identity);
    expect(accounts.at(-1).metadata.ownerReferences[0].kind).toBe("KnativeServing");
  });
});

describe("other ingresses", () => {
  const balancer = (name, namespace) => ({
    apiVersion: "v1",
    kind: "Service",
    metadata: { name, namespace },
    spec: { type: "LoadBalancer", ports: [{ port: 80 }] },
  });
  const servingOnly = { eventing: { enabled: false } };

  it("reaches Ready with Istio in another namespace, and takes the address from Istio's Service", async () => {
    const { api, kubelet } = sandbox;
    kubelet.address = { hostname: "istio.example.test" };
    await api.apply(minimalCrd("networking.istio.io", "Gateway", "gateways", ["v1beta1", "v1"]));
    await api.apply(minimalCrd("security.istio.io", "PeerAuthentication", "peerauthentications", ["v1beta1", "v1"]));
    await api.apply(namespace("mesh"));
    await api.apply(balancer("edge", "mesh"));
    const istio = { namespace: "mesh", externalGateway: { service: "edge", selector: { app: "edge" } } };

    await program(
      { ingress: "istio", istio, tls: { external: { secret: "wildcard", redirectHttp: true } } },
      servingOnly,
    ).up();

    expect(await dns()).toBe("istio.example.test");
    expect((await api.get("Service", "mesh/knative-local-gateway")).spec.selector).toEqual({ app: "edge" });
    const { spec } = await api.call(
      "GET",
      "/apis/networking.istio.io/v1beta1/namespaces/knative-serving/gateways/knative-ingress-gateway",
    );
    expect(spec).toMatchObject({
      selector: { app: "edge" },
      servers: [{ tls: { httpsRedirect: true } }, { tls: { mode: "SIMPLE", credentialName: "wildcard" } }],
    });
  });

  it("reaches Ready with Contour, and warns when its load balancer gets no address in time", async () => {
    const { api, kubelet } = sandbox;
    kubelet.address = undefined;
    await api.apply(minimalCrd("projectcontour.io", "TLSCertificateDelegation", "tlscertificatedelegations", ["v1"]));
    await api.apply(namespace("contour-external"));
    await api.apply(balancer("envoy", "contour-external"));

    const operatorsRights: string[] = [];
    const stop = api.watch("ClusterRole", (_, { metadata, rules }) => {
      if (metadata.name === "knative-serving-operator-aggregated-stable") operatorsRights.push(JSON.stringify(rules));
    });

    const output = await program({ ingress: "contour" }, { ...servingOnly, timeoutSeconds: 20 }).up();
    stop();

    expect(output).toMatch(/Service contour-external\/envoy has no address.*\[no-address\]/);
    expect((await api.names("Deployment", "knative-serving")).filter((name) => name.startsWith("net-"))).toEqual([
      "net-contour-controller",
    ]);
    expect(await api.names("Service", "mesh")).toEqual(["edge"]);
    // The Operator usually wins the race with the loss of Istio's role, so this shows that there is no race.
    expect(operatorsRights.find((rights) => !rights.includes("virtualservices"))).toContain('"gateways"');
    expect((await api.names("ClusterRole")).filter((name) => name.includes("istio"))).toEqual([]);
  });

  it("removes all of it", async () => {
    await project.destroy();

    expect((await sandbox.api.names("Namespace")).filter((name) => name.startsWith("knative"))).toEqual([]);
  });
});

import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { convert } from "../../../src/cli/import/convert";
import { objectsInText } from "../../../src/cli/import/files";
import { Objects } from "../../../src/cli/import/install";
import { isError } from "../../../src/core/judge";
import { specDifferences } from "../../../src/stack/model/differences";
import { plan } from "../../../src/stack/plan";
import { anyArgs } from "../../arbitrary-args";
import { importText, kourier, KOURIER_CLASS, operator, resource, yaml } from "./command";

/** Imports objects, and holds the result to its own preview. */
async function imported(...objects: object[]) {
  const { args, stderr } = await importText(yaml(...objects));
  expect(args, stderr).toBeDefined();
  const planned = plan(args);
  expect(planned.problems.filter(isError)).toEqual([]);
  return { args, stderr, serving: args.serving, spec: planned.parts[0].spec as any };
}

const serving = (spec?: object, metadata?: object) => imported(resource("serving", spec, metadata));

it("gives the same spec again after a render", () => {
  const property = fc.property(anyArgs, (args) => {
    const { parts, problems } = plan(args);
    fc.pre(!problems.some(isError));
    const text = yaml(...parts.map(({ part, spec, namespace }) => resource(part, spec, { namespace })));

    const again = plan(convert({ objects: new Objects(objectsInText(text, "in", [])), live: false }, []));

    expect(again.problems.filter(isError)).toEqual([]);
    expect(again.parts.map(({ spec }, index) => specDifferences(parts[index].spec, spec))).toEqual([[], []]);
  });
  fc.assert(property, { seed: 7, numRuns: 20 });
});

it("leaves out what the component writes by itself to restart pods and to calm the ping adapter", async () => {
  const config = { observability: { "metrics-protocol": "prometheus" } };
  const [, { spec }] = plan({ version: "1.23", eventing: { config } }).parts;

  expect((await imported(resource("eventing", spec))).args.eventing).toEqual({ version: "1.23.0", config });
});

describe("the ingress", () => {
  it("is Istio where none is given, and an absent part stays off", async () => {
    expect((await serving()).args).toEqual({ serving: { ingress: "istio" }, eventing: { enabled: false } });
  });

  it.each([
    [{ ingress: { contour: { enabled: true } } }, { ingress: "contour" }],
    [
      { ingress: {}, config: { network: { "ingress.class": "kong", "ingress-class": "ours" } } },
      { ingress: "external", ingressClass: "ours" },
    ],
    [
      { config: { network: { "ingress-class": KOURIER_CLASS } } },
      { ingress: "external", ingressClass: KOURIER_CLASS, spec: { ingress: { istio: { enabled: true } } } },
    ],
    [
      kourier({ ingress: { istio: { enabled: true }, kourier: { enabled: true } } }),
      { ingress: "kourier", spec: { ingress: { istio: { enabled: true } } } },
    ],
  ])("is the one that answers to the class: %j", async (spec, expected) => {
    expect((await serving(spec)).serving).toEqual(expected);
  });
});

describe("typed args", () => {
  it("take all that they can", async () => {
    const { args } = await serving(
      kourier({
        ingress: { kourier: { enabled: true, "service-type": "NodePort", "http-port": 31080 } },
        config: { "config-domain": { "a.test": "" }, network: { "domain-template": "{{.Name}}.{{.Domain}}" } },
        "controller-custom-certs": { type: "Secret", name: "ca" },
        registry: { imagePullSecrets: [{ name: "corp" }], override: { "webhook/webhook": "corp.test/webhook" } },
        deployments: [{ name: "controller", labels: { a: "old", b: "b" }, nodeSelector: { old: "x" } }],
        workloads: [
          { name: "controller", labels: { a: "new" }, nodeSelector: { new: "x" } },
          { name: "activator", replicas: 3, livenessProbes: [{ container: "activator", periodSeconds: 5 }] },
        ],
        podDisruptionBudgets: [{ name: "activator-pdb", maxUnavailable: 1 }],
        services: [{ name: "kourier", annotations: { lb: "nlb" } }],
        additionalManifests: [{ URL: "https://example.test/${VERSION}.yaml" }],
      }),
    );

    expect(args.registry).toEqual({ pullSecrets: ["corp"] });
    expect(args.serving).toEqual({
      ingress: "kourier",
      kourier: { serviceType: "NodePort", httpNodePort: 31080 },
      domain: "a.test",
      domainTemplate: "{{.Name}}.{{.Domain}}",
      registryCa: { secret: "ca" },
      workloads: {
        controller: { labels: { a: "new", b: "b" }, nodeSelector: { new: "x" } },
        activator: { replicas: 3, livenessProbe: { periodSeconds: 5 } },
        webhook: { image: "corp.test/webhook" },
      },
      services: { kourier: { annotations: { lb: "nlb" } } },
      additionalManifests: ["https://example.test/${VERSION}.yaml"],
    });
  });

  it("take a mirror of every image", async () => {
    const registry = { mirror: "corp.test/knative" };
    const [{ spec }] = plan({ registry }).parts;

    const { args } = await serving(spec);

    expect([args.registry, args.serving]).toEqual([registry, { version: spec.version, ingress: "kourier" }]);
  });

  it("take Istio's namespace and gateways", async () => {
    const istio = { namespace: "mesh", externalGateway: { service: "edge" } };
    const [{ spec }] = plan({ serving: { ingress: "istio", istio } }).parts;

    expect((await serving(spec)).serving.istio).toEqual(istio);
  });

  it.each([
    {
      workloads: [
        {
          name: "webhook",
          topologySpreadConstraints: [{ maxSkew: 1, topologyKey: "z", whenUnsatisfiable: "DoNotSchedule" }],
        },
      ],
    },
    { workloads: [{ name: "webhook", readinessProbes: [{ container: "webhook" }] }] },
    { ingress: { istio: { "knative-ingress-gateway": { selector: { istio: "edge" } } } } },
    { additionalManifests: [{ URL: "/knative-custom-manifest" }] },
  ])("leave to spec what they would change: %j", async (spec) => {
    const ingress = { istio: { ...spec.ingress?.istio, enabled: true } };

    expect((await serving({ ...spec, ingress })).serving).toEqual({ ingress: "istio", spec });
  });

  it("do not loosen the shipped disruption budgets", async () => {
    const { spec } = await serving({ "high-availability": { replicas: 3 } });

    expect(spec.podDisruptionBudgets.map(({ minAvailable }) => minAvailable)).toEqual(["80%", "80%"]);
  });
});

describe("a setting that never had an effect", () => {
  it.each([
    [
      { workloads: [{ name: "activater", replicas: 2 }] },
      'no workload "activater". Left out, as it has no effect. Did',
    ],
    [{ workloads: [{ name: "webhook", env: [{ container: "x", envVars: [{ name: "A" }] }] }] }, 'no container "x"'],
    [{ workloads: [{ name: "webhook", version: "1" }] }, "spec.workloads.webhook.version: the Operator never reads"],
    [{ services: [{ name: "kourier", labels: { a: "b" } }] }, "belongs to kourier, which is off"],
    [{ ingress: { istio: { enabled: true }, kourier: { "service-type": "NodePort" } } }, "kourier is off"],
    [{ podDisruptionBudgets: [{ name: "webhook-pdb" }] }, "this sets no bound"],
    [{ config: { nework: { a: "b" } } }, 'no config section "nework"'],
    [{ config: { gc: { _example: "a: b" } } }, "Knative reads nothing under _example"],
    [{ config: { domain: { "a.test": null } } }, 'in.yaml:9: spec.config.domain["a.test"]: Kubernetes drops a key'],
    [{ registry: { override: { "domain-mapping": "x" } } }, "no container or image variable"],
    [{ highAvailability: { replicas: 2 } }, 'no such field, so it has no effect. Left out. Did you mean "high-av'],
  ])("is left out and reported: %j", async (spec, note) => {
    const result = await serving(spec);

    expect(result.serving).toEqual({ ingress: "istio" });
    expect(result.stderr).toContain(note);
  });

  it("is the short spelling of a section that has both", async () => {
    const { serving: args, stderr } = await serving({ config: { gc: { a: "1" }, "config-gc": { b: "2" } } });

    expect(args.config).toEqual({ gc: { b: "2" } });
    expect(stderr).toContain('the Operator reads only "config-gc"');
  });

  it("stays where a manifest may bring what it names", async () => {
    const spec = { additionalManifests: [{ URL: "https://example.test/a.yaml" }], config: { extra: { a: "b" } } };

    expect((await serving(spec)).serving.config).toEqual(spec.config);
  });
});

it("waives a check that refuses what does have an effect", async () => {
  const manifests = [{ URL: "https://example.test/core.yaml" }];
  const { args, spec } = await serving({ version: "1.23.0", manifests });

  expect(spec.manifests).toEqual(manifests);
  expect(args.skipChecks).toEqual(["custom-manifests:serving.spec.manifests"]);
});

it("keeps a placeholder as text, and says what it does to a key", async () => {
  const config = { domain: { "${DOMAIN}": "" } };
  const { serving: args, stderr } = await serving({ config });

  expect(args.spec).toEqual({ config });
  expect(stderr).toMatch(/serving\.spec\.config\.domain: a ConfigMap's keys[^]*\$\{DOMAIN\}: kept as text/);
});

it("converts the fields of v1alpha1", async () => {
  const selector = { istio: "edge" };
  const alpha = { "cluster-local-gateway": { selector }, resources: [{ container: "controller", limits: { cpu: 2 } }] };
  const { serving: args, spec } = await imported({
    ...resource("serving", alpha),
    apiVersion: "operator.knative.dev/v1alpha1",
  });

  expect(spec.ingress.istio).toEqual({ enabled: true, "knative-local-gateway": { selector } });
  expect(args.workloads).toEqual({
    controller: { resources: { limits: { cpu: "2" } } },
    "net-istio-controller": { resources: { limits: { cpu: "2" } } },
  });
});

it("folds in Knative's ConfigMaps and the Namespace, under the resource's own settings", async () => {
  const configMap = (name, namespace, data) => ({ kind: "ConfigMap", metadata: { name, namespace }, data });
  const { args, stderr } = await imported(
    { kind: "Namespace", metadata: { name: "knative-serving", labels: { "istio-injection": "enabled" } } },
    resource("serving", { config: { logging: { "loglevel.webhook": "warn" } } }),
    resource("eventing"),
    configMap("config-logging", "knative-serving", { "loglevel.webhook": "info", "loglevel.activator": "debug" }),
    configMap("config-logging", "knative-eventing", { "loglevel.webhook": "error", _example: "words" }),
    configMap("config-logging", "shop", { "loglevel.webhook": "fatal" }),
  );

  expect(args.serving.config).toEqual({ logging: { "loglevel.webhook": "warn", "loglevel.activator": "debug" } });
  expect(args.serving.namespaceLabels).toEqual({ "istio-injection": "enabled" });
  expect(args.eventing.config).toEqual({ logging: { "loglevel.webhook": "error" } });
  expect(stderr).toMatch(/writes the resource's value over this[^]*ConfigMap config-logging is no setting/);
});

describe("the Operator", () => {
  it.each([
    ["latest", undefined],
    ["1.21.1", undefined],
    ["v1.17", { version: "1.17.8" }],
    ["1.14.0", { version: "1.16.6" }],
    ["1.11.0", { enabled: false }],
    ["1.40", { version: "1.40" }],
  ])("is one that can carry %s", async (version, expected) => {
    expect((await serving({ version })).args.operator).toEqual(expected);
  });

  it("is the one whose Deployment is in the input", async () => {
    const { args } = await imported(resource("serving"), operator("1.22.3", { replicas: 2 }, "ops"));

    expect(args.operator).toEqual({
      version: "1.22.3",
      namespace: "ops",
      workloads: { "knative-operator": { replicas: 2 } },
    });
  });

  it("is left to OLM where the input subscribes to it", async () => {
    const subscription = { kind: "Subscription", spec: { name: "serverless-operator" } };

    expect((await imported(resource("eventing"), subscription)).args.operator).toEqual({ enabled: false });
  });
});

describe("notes on what may not be meant", () => {
  const notesFor = async (spec, part: any = "serving") => (await importText(yaml(resource(part, spec)))).stderr;
  const override = (key, image) => ({ registry: { override: { [key]: image } } });

  it.each(["./more.yaml", "more.yaml", "/etc/more"])("says who reads the path %s", async (URL) => {
    expect(await notesFor({ additionalManifests: [{ URL }] })).toContain("a file in the Operator's pod");
  });

  it.each([
    [override("controller", "r.test/controller:v1.17.2"), /images of 1.17 would run under the manifests of 1.\d+\./],
    [{ version: "1.22", ...override("webhook/webhook", "r.test:5000/w:1.21") }, /images of 1.21 .* manifests of 1.22/],
    [{ version: "1.22", registry: { default: "r.test/${NAME}:v1.20.1" } }, /images of 1.20 .* manifests of 1.22/],
  ])("names tags of another version: %j", async (spec, note) => {
    expect(await notesFor(spec)).toMatch(note);
  });

  it.each([
    { version: "1.22", ...override("controller", "r.test/controller:v1.22.0") },
    kourier(override("kourier-gateway", "r.test/envoy:v1.34.1")),
    override("controller", "r.test/controller:stable"),
  ])("says nothing of tags that fit, or that are not Knative's: %j", async (spec) => {
    expect(await notesFor(spec)).not.toContain("by their tags");
  });

  it("says that a ConfigMap's name under domain becomes a domain", async () => {
    expect(await notesFor({ config: { domain: { "config-domain": 'a.test: ""' } } })).toContain(
      'its key "config-domain" then ends the host names of routes',
    );
  });

  it.each([
    ["serving", { version: "1.9.2", workloads: [{ name: "domainmapping-webhook", replicas: 2 }] }],
    ["eventing", { version: "1.11.0", config: { tracing: { backend: "zipkin" } } }],
  ])("makes no claim about a %s that is older than the catalog", async (part, spec) => {
    expect(await notesFor(spec, part)).not.toMatch(/domainmapping-webhook|backend|Left out/);
  });
});

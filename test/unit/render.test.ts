import fc from "fast-check";
import { load } from "js-yaml";
import { describe, expect, it } from "vitest";
import { shippedFor } from "../../src/catalog/bundles";
import { bundledVersions, OPERATOR_VERSIONS } from "../../src/catalog/releases";
import { PARTS } from "../../src/catalog/types";
import { addressSource, SWITCHED } from "../../src/stack/addons";
import { plan } from "../../src/stack/plan";
import { mirrored } from "../../src/stack/plan/render/registry";
import { anyArgs } from "../arbitrary-args";
import { eventingSpec, NEXT_MINOR, servingSpec } from "./support";

const workload = (spec, name) => spec.workloads?.find((entry) => entry.name === name);

describe("with no args", () => {
  it("is Serving with Kourier and its class, and no Istio", () => {
    expect(servingSpec()).toEqual({
      version: "1.23.0",
      ingress: { kourier: { enabled: true }, istio: { enabled: false }, contour: { enabled: false } },
      config: { network: { "ingress-class": "kourier.ingress.networking.knative.dev" } },
    });
  });

  it("is Eventing with all six sources written as off, and the ping adapter's variable left to its controller", () => {
    expect(eventingSpec()).toEqual({
      version: "1.23.0",
      source: Object.fromEntries(SWITCHED.eventing.map((name) => [name, { enabled: false }])),
      workloads: [
        {
          name: "pingsource-mt-adapter",
          env: [{ container: "dispatcher", envVars: [{ name: "K_OBSERVABILITY_CONFIG" }] }],
        },
      ],
    });
    expect(eventingSpec({}, { version: "1.18" })).not.toHaveProperty("workloads");
  });
});

describe("versions", () => {
  it.each([
    [{ version: "1.22" }, ["1.22.3", "1.22.1", "1.22.2"]],
    [{ operator: { version: "1.21.0" } }, ["1.21.0", "1.21.0", "1.21.0"]],
    [
      { version: "1.20", operator: { version: "1.23" }, eventing: { version: "1.21.1" } },
      ["1.23.0", "1.20.3", "1.21.1"],
    ],
    [{ version: NEXT_MINOR }, [`${NEXT_MINOR}.0`, NEXT_MINOR, NEXT_MINOR]],
    [{ operator: { enabled: false } }, [undefined, undefined, undefined]],
    [{ version: "1.22", operator: { enabled: false } }, [undefined, "1.22", "1.22"]],
  ])("%j pins %j", (args, versions) => {
    const { operator, parts } = plan(args);
    expect([operator?.version, ...parts.map(({ spec }) => spec.version)]).toEqual(versions);
  });

  it("keeps the seven aggregated roles beyond the catalog, or an upgrade would delete them", () => {
    const roles = (args) => plan(args).parts.flatMap((component) => component.roles);
    expect(roles({})).toHaveLength(7);
    expect(roles({ version: NEXT_MINOR })).toEqual(roles({}));
  });
});

describe("the ingress", () => {
  it.each(["kourier", "istio", "contour", "gateway-api"])("%s is alone, with its class", (ingress) => {
    const spec = servingSpec({ ingress });
    expect(Object.keys(spec.ingress).filter((name) => spec.ingress[name].enabled)).toEqual([ingress]);
    expect(spec.config.network["ingress-class"]).toBe(`${ingress}.ingress.networking.knative.dev`);
  });

  it("is none when external, which an absent field would turn into Istio", () => {
    const spec = servingSpec({ ingress: "external", ingressClass: "ours" });
    expect([spec.ingress.istio, spec.config.network]).toEqual([{ enabled: false }, { "ingress-class": "ours" }]);
  });

  it("sets all that depends on Istio's namespace", () => {
    expect(servingSpec({ ingress: "istio", namespace: "apps", istio: { namespace: "mesh" } }).config.istio).toEqual({
      "gateway.apps.knative-ingress-gateway": "istio-ingressgateway.mesh.svc.cluster.local",
      "local-gateway.apps.knative-local-gateway": "knative-local-gateway.mesh.svc.cluster.local",
    });
  });

  it.each([
    [{}, "Service knative-serving/kourier"],
    [{ ingress: "istio" }, "Service istio-system/istio-ingressgateway"],
    [{ ingress: "istio", config: { istio: { "external-gateways": [{ service: "a.b.svc" }] } } }, "Service b/a"],
    [{ ingress: "contour" }, "Service contour-external/envoy"],
    [{ ingress: "contour", config: { contour: { visibility: { ExternalIP: { service: "a/b" } } } } }, "Service a/b"],
    [
      { ingress: "gateway-api", config: { gateway: { "external-gateways": [{ gateway: "a/g", service: "a/s" }] } } },
      "Service a/s",
    ],
    [{ ingress: "gateway-api", config: { gateway: { "external-gateways": [{ gateway: "a/g" }] } } }, "Gateway a/g"],
    [{ ingress: "external", ingressClass: "ours" }, undefined],
  ])("%j has its address on %s", (serving, expected) => {
    const source = addressSource(servingSpec(serving), "knative-serving");
    expect(source && `${source.kind} ${source.namespace}/${source.name}`).toBe(expected);
  });

  it.each([
    ["1.18", "0.0.0.0"],
    ["1.23", "::"],
  ])("gives Kourier %s a bootstrap for its namespace", (version, statsAddress) => {
    const bootstrap: any = load(
      servingSpec({ namespace: "apps" }, { version }).config["kourier-bootstrap"]["envoy-bootstrap.yaml"],
    );
    const [{ endpoint }] = bootstrap.static_resources.clusters[1].load_assignment.endpoints[0].lb_endpoints;
    expect(endpoint.address.socket_address).toEqual({ address: "net-kourier-controller.apps", port_value: 18000 });
    expect(bootstrap.static_resources.listeners[0].address.socket_address.address).toBe(statsAddress);
  });
});

describe("config", () => {
  it("takes scalars, objects and lists, under either spelling", () => {
    const config = {
      "config-autoscaler": { "enable-scale-to-zero": false, "max-scale": 20 },
      domain: { "a.test": { selector: { b: "on", a: 1 } }, "b.test": null },
    };
    expect(servingSpec({ config }).config).toMatchObject({
      autoscaler: { "enable-scale-to-zero": "false", "max-scale": "20" },
      domain: { "a.test": "selector:\n  a: 1\n  b: 'on'\n", "b.test": "" },
    });
  });

  it("keeps any text in an object as that text", () => {
    fc.assert(
      fc.property(fc.string({ unit: "grapheme" }), (text) => {
        expect(load(servingSpec({ config: { domain: { "a.test": { text } } } }).config.domain["a.test"])).toEqual({
          text,
        });
      }),
      { seed: 5, numRuns: 100 },
    );
  });
});

describe("the raw spec", () => {
  it("merges last: maps by key, named entries by name, other lists whole", () => {
    const spec = servingSpec({
      config: { autoscaler: { "min-scale": 1, "max-scale": 5 } },
      workloads: {
        controller: {
          labels: { a: "1" },
          tolerations: [{ key: "a" }],
          env: [
            { name: "A", value: "1" },
            { name: "B", value: "1" },
          ],
        },
      },
      spec: {
        config: { "config-autoscaler": { "max-scale": 20 } },
        workloads: [
          {
            name: "controller",
            labels: { b: "2" },
            tolerations: [{ key: "b" }],
            env: [{ container: "controller", envVars: [{ name: "B", valueFrom: { fieldRef: { fieldPath: "x" } } }] }],
          },
        ],
      },
    });

    expect(spec.config.autoscaler).toEqual({ "min-scale": "1", "max-scale": "20" });
    expect(workload(spec, "controller")).toMatchObject({ labels: { a: "1", b: "2" }, tolerations: [{ key: "b" }] });
    expect(workload(spec, "controller").env[0].envVars).toEqual([
      { name: "A", value: "1" },
      { name: "B", valueFrom: { fieldRef: { fieldPath: "x" } } },
    ]);
  });

  it("replaces a default budget, so that it never has both bounds", () => {
    const spec = servingSpec({
      replicas: 3,
      spec: { podDisruptionBudgets: [{ name: "webhook-pdb", minAvailable: 1 }] },
    });
    expect(spec.podDisruptionBudgets).toContainEqual({ name: "webhook-pdb", minAvailable: 1 });
    expect(spec.podDisruptionBudgets).toContainEqual({ name: "activator-pdb", maxUnavailable: 1 });
  });
});

describe("workloads", () => {
  it("need no container name where it differs from the workload's", () => {
    const spec = servingSpec({
      workloads: { "3scale-kourier-gateway": { image: "envoy:1", resources: { limits: { cpu: 2 } } } },
    });
    expect(spec.registry.override).toEqual({ "3scale-kourier-gateway/kourier-gateway": "envoy:1" });
    expect(spec.workloads).toEqual([
      { name: "3scale-kourier-gateway", resources: [{ container: "kourier-gateway", limits: { cpu: "2" } }] },
    ]);
  });

  it("set KUBERNETES_MIN_VERSION everywhere when that check is waived", () => {
    const { operator, parts } = plan({ skipChecks: ["kubernetes-version"] });
    const all = [...operator!.overrides, ...parts.flatMap(({ spec }) => spec.workloads!)];
    expect(all).toHaveLength(22);
    for (const { env } of all)
      expect(env![0].envVars).toContainEqual({ name: "KUBERNETES_MIN_VERSION", value: "1.0.0" });
  });

  it("restart when their ServiceAccount's annotations change, and only those", () => {
    const spec = (role) => servingSpec({ serviceAccounts: { activator: { annotations: { role } } } });
    expect(spec("a").workloads.map(({ name }) => name)).toEqual(["activator"]);
    expect(spec("a")).not.toEqual(spec("b"));
  });

  it("keep the Operator's stock request rate beside a source that never rests", () => {
    const rate = (sources) => plan({ eventing: { sources } }).operator!.overrides[0].env![0].envVars![0];
    expect([rate({ kafka: true }), rate({ redis: true })]).toEqual(
      ["200", "10"].map((value) => ({ name: "KUBE_API_QPS", value })),
    );
  });
});

describe("TLS", () => {
  it("writes the issuer, the redirect and the wildcard selector, and marks the controller", () => {
    const spec = servingSpec({
      tls: { external: { issuer: "acme", redirectHttp: true, wildcardNamespaceSelector: {} } },
    });
    expect(spec.config).toMatchObject({
      certmanager: { issuerRef: "kind: ClusterIssuer\nname: acme\n" },
      network: {
        "external-domain-tls": "Enabled",
        "http-protocol": "Redirected",
        "namespace-wildcard-cert-selector": "{}\n",
      },
    });
    expect(spec.workloads.map(({ name }) => name)).toEqual(["controller"]);
  });

  it("gives a Secret to Kourier by the means that its version reads", () => {
    const spec = (version) => servingSpec({ tls: { external: { secret: "certs/wildcard" } } }, { version });
    expect(spec("1.19").config.kourier).toEqual({ "certs-secret-name": "wildcard", "certs-secret-namespace": "certs" });
    expect(spec("1.19").workloads).toBeUndefined();
    expect(workload(spec("1.18"), "net-kourier-controller").env[0].envVars).toContainEqual({
      name: "CERTS_SECRET_NAME",
      value: "wildcard",
    });
  });

  it("gives a Secret to Contour with its namespace", () => {
    expect(servingSpec({ ingress: "contour", tls: { external: { secret: "a" } } }).config.contour).toEqual({
      "default-tls-secret": "knative-serving/a",
    });
  });
});

describe("a mirror", () => {
  it.each([
    ["gcr.io/a/b@sha256:1", "m.test/k/a/b@sha256:1"],
    ["docker.io/envoyproxy/envoy:v1", "envoy.test/envoy:v1"],
    ["docker.io/library/nginx:1", "hub.test/library/nginx:1"],
    ["docker.io/envoyproxyfake/x:1", "hub.test/envoyproxyfake/x:1"],
    ["localhost:5000/a:1", "m.test/k/a:1"],
    ["library/nginx:1", "m.test/k/library/nginx:1"],
  ])("moves %s to %s", (image, moved) => {
    expect(
      mirrored(image, {
        mirror: "m.test/k/",
        rewrites: { "docker.io": "hub.test", "docker.io/envoyproxy/": "envoy.test" },
      }),
    ).toBe(moved);
  });

  it("covers every image of every release in the catalog, and keeps its path and digest", () => {
    let count = 0;
    for (const operator of OPERATOR_VERSIONS) {
      for (const [part, version] of PARTS.flatMap((each) =>
        bundledVersions(operator, each).map((bundled) => [each, bundled] as const),
      )) {
        const { core, addons } = shippedFor(operator, part, version);
        const names = SWITCHED[part].filter((name) => addons[name]);
        const switches = {
          [part === "serving" ? "ingress" : "source"]: Object.fromEntries(
            names.map((name) => [name, { enabled: true }]),
          ),
        };
        const off = { serving: { enabled: false }, eventing: { enabled: false } };
        const args = {
          operator: { version: operator },
          registry: { mirror: "m.test" },
          ...off,
          [part]: { version, spec: switches },
        };
        const spec: any = plan(args).parts[0].spec;

        const pairs = [core, ...names.map((name) => addons[name])].flatMap(({ images, workloads }) => [
          ...workloads
            .flatMap(({ name, containers }) => containers.map((container) => `${name}/${container.name}`))
            .map((key) => [images.overrides[key], spec.registry.override[key]]),
          ...Object.entries(images.overrides).map(([key, image]) => [image, spec.registry.override[key]]),
          ...Object.entries(images.config).flatMap(([map, keys]) =>
            Object.entries(keys).map(([key, image]) => [image, spec.config[map.replace(/^config-/, "")][key]]),
          ),
        ]);
        expect(pairs.filter(([image, moved]) => moved !== image.replace(/^[^/]+/, "m.test"))).toEqual([]);
        if (part === "serving") expect(spec.config.deployment["queue-sidecar-image"]).toMatch(/^m\.test\/.*@sha256:/);
        count += pairs.length;
      }
    }
    expect(count).toBeGreaterThan(30_000);
  });
});

it("gives the same bytes for equal args, whatever their key order", () => {
  const reversed = (value) =>
    Array.isArray(value)
      ? value.map(reversed)
      : typeof value === "object" && value
        ? Object.fromEntries(
            Object.entries(value)
              .reverse()
              .map(([key, inner]) => [key, reversed(inner)]),
          )
        : value;
  const bytes = (args) => JSON.stringify(plan(args).parts.map(({ spec }) => spec));
  fc.assert(
    fc.property(anyArgs, (args) => void expect(bytes(reversed(args))).toBe(bytes(args))),
    { seed: 6, numRuns: 150 },
  );
});

describe("newer than the catalog", () => {
  const registry = { mirror: "m.test" };

  it("mirrors a new patch by its tag, and never runs the images of the patch before", () => {
    const { version, registry: rendered, config } = servingSpec({}, { version: "1.23.1", registry });

    expect(version).toBe("1.23.1");
    expect(rendered.override["activator/activator"]).toBe(
      "m.test/knative-releases/knative.dev/serving/cmd/activator:v1.23.1",
    );
    expect(config.deployment["queue-sidecar-image"]).toMatch(/queue:v1\.23\.1$/);
  });

  it("pins a minor to the patch whose images it mirrors, and only with a mirror", () => {
    const args = { version: "1.22", operator: { version: "1.23.1" } };

    expect(servingSpec({}, { ...args, registry })).toEqual(
      servingSpec({}, { version: "1.22", operator: { version: "1.23.0" }, registry }),
    );
    expect(servingSpec({}, args).version).toBe("1.22");
  });

  it("leaves Envoy's bootstrap to an Operator from 1.24 on, whichever Serving it runs", () => {
    const sections = (operator) =>
      Object.keys(
        servingSpec({ namespace: "knative-serving-prod", version: "1.23" }, { operator: { version: operator } }).config,
      );

    expect(sections("1.23")).toContain("kourier-bootstrap");
    expect(sections("1.24")).not.toContain("kourier-bootstrap");
  });
});

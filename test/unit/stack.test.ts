// Wiring, under Pulumi's mocks. Order, waiting and deletion are in test/e2e.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { KnativeStack } from "../../src";
import { UNKNOWN } from "../../src/core/unknown";
import { inputOf } from "../../src/pulumi/inputs";
import { Reporter } from "../../src/engine/report";
import { awaitOutput } from "../../src/pulumi/await-output";
import { aliasesOf } from "../../src/pulumi/resources";
import { withShortStackTraces } from "../../src/pulumi/speed";
import { argsFromConfig } from "../../src/stack/install/config";
import { plan } from "../../src/stack/plan";
import { releaseYaml, scratch } from "./support";

let children: Record<string, pulumi.runtime.MockResourceArgs>;
let release: { file: string };

beforeEach(async () => {
  children = {};
  release = { file: join(scratch(), "operator.yaml") };
  writeFileSync(release.file, releaseYaml());
  const newResource = (args) => ({ id: (children[args.name] = args).name, state: args.inputs });
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "infra", "prod");
});

// Lets every registration finish before the next test replaces the mocks.
afterEach(() => pulumi.runtime.disconnect());

const valueOf = async (output) => (await awaitOutput(output)).value;

async function install(args: any = {}, opts = {}) {
  const stack = new KnativeStack("k", { ...args, operator: { release, ...args.operator } }, opts);
  await Promise.all([stack.operatorVersion, stack.servingVersion, stack.eventingVersion].map(valueOf));
  return stack;
}

/** A secret reaches a mock as a wrapper around its value. */
const isSecret = (value) => value?.["4dabf18193072939515e22adb298388d"] !== undefined;

describe("KnativeStack", () => {
  it("resolves its outputs", async () => {
    const stack = await install({ serving: { version: "1.22", namespace: "apps" }, eventing: { enabled: false } });
    const outputs = [
      stack.operatorVersion,
      stack.servingVersion,
      stack.eventingVersion,
      stack.servingNamespace,
      stack.ingressClass,
      stack.ingressIp,
    ];

    expect(await Promise.all(outputs.map(valueOf))).toEqual([
      "1.23.0",
      "1.22.1",
      undefined,
      "apps",
      "kourier.ingress.networking.knative.dev",
      "192.0.2.1",
    ]);
    expect(await valueOf(stack.serving!.metadata)).toMatchObject({ name: "knative-serving", namespace: "apps" });
    expect(stack.eventing).toBeUndefined();
  });

  it.each([
    [{ kourier: { loadBalancerIp: "203.0.113.7" } }, ["203.0.113.7", "ingress.knative.test"]],
    [{ ingress: "istio" }, ["192.0.2.1", "ingress.knative.test"]],
    [{ kourier: { serviceType: "NodePort" } }, [undefined, undefined]],
    [{ ingress: "external", ingressClass: "a.test" }, [undefined, undefined]],
  ])("has an address under mocks where it would have one on a cluster: %j", async (serving, address) => {
    const stack = await install({ serving });

    expect(await Promise.all([stack.ingressIp, stack.ingressHostname].map(valueOf))).toEqual(address);
  });

  it("has exact versions under mocks with someone else's Operator", async () => {
    const stack = await install({ operator: { enabled: false }, serving: { version: "1.22" } });

    expect(await valueOf(stack.servingVersion)).toMatch(/^1\.22\.\d+$/);
    expect(await valueOf(stack.eventingVersion)).toMatch(/^1\.\d+\.\d+$/);
  });

  it("has registered every child when it has finished", async () => {
    const stack = new KnativeStack("k", { replicas: 2, scheduling: { priorityClassName: "a" }, operator: { release } });

    await stack.finished;
    const names = Object.keys(children);
    await pulumi.runtime.disconnect();

    expect(names).toEqual(
      expect.arrayContaining(["k-serving", "k-eventing", "k-operator-deployment-operator-webhook"]),
    );
    expect(Object.keys(children)).toEqual(names);
  });

  it("still loads a release that a test names, and refuses a missing one", async () => {
    const stack = new KnativeStack("k", { operator: { release: { file: `${release.file}.gone` } } });

    await expect(stack.finished).rejects.toThrow(/operator.release.file: .* does not exist/);
  });

  it.each([
    [Buffer.from("a"), "a: this Buffer is not plain data", "buffer.toString()"],
    [new Date(0), "a: this Date is not plain data", "date.toISOString()"],
    [new Map([["b", "c"]]), "a: this Map is not plain data", "Object.fromEntries(map)"],
    [{ b: [new Set([1])] }, "a.b[0]: this Set is not plain data", "[...set]"],
  ])("refuses a config value whose content would be lost: %#", (a, cause, fix) => {
    const construct = () => new KnativeStack("k", { serving: { config: { gc: { a } } } });

    expect(construct).toThrow(`found 1 problem:\n  serving.config.gc.${cause}`);
    expect(construct).toThrow(fix);
  });

  it("gives each object its own type, and the provider of the component", async () => {
    await install({}, { provider: new k8s.Provider("cluster", {}) });
    const { k, cluster, ...objects } = children;

    expect(objects["k-operator-clusterrole-gathered"].type).toBe("kubernetes:rbac.authorization.k8s.io/v1:ClusterRole");
    expect(objects["k-operator-configmap-config-logging"].type).toBe("kubernetes:core/v1:ConfigMap");
    expect(objects["k-operator-thing-added-later"].type).toBe("kubernetes:example.test/v1:Thing");
    for (const { provider } of Object.values(objects)) expect(provider).toContain("::cluster::");
  });

  it("creates no namespace that is built in or the user's own, and nothing of an Operator that is off", async () => {
    await install({
      operator: { enabled: false },
      serving: { namespace: "default" },
      eventing: { createNamespace: false },
    });

    expect(Object.keys(children).sort()).toEqual(["k", "k-eventing", "k-serving"]);
    expect(children["k-serving"].inputs.metadata.annotations["pulumi.com/waitFor"]).not.toContain("version");
  });

  it("mirrors, schedules and speeds up the Operator's own Deployments", async () => {
    const workloads = { "operator-webhook": { image: "mine:1", hostNetwork: true } };
    await install({
      registry: { mirror: pulumi.output("m.test") },
      scheduling: { nodeSelector: { a: "b" } },
      operator: { workloads },
    });
    const [operator, webhook] = ["knative-operator", "operator-webhook"].map(
      (name) => children[`k-operator-deployment-${name}`].inputs.spec.template.spec,
    );

    expect(operator).toMatchObject({
      nodeSelector: { a: "b" },
      containers: [{ image: expect.stringMatching(/^m.test\/test\/knative-operator@sha256:/) }],
    });
    expect(operator.containers[0].env).toContainEqual({ name: "KUBE_API_QPS", value: "200" });
    expect(webhook).toMatchObject({ dnsPolicy: "ClusterFirstWithHostNet", containers: [{ image: "mine:1" }] });
  });

  it("throws for plain mistakes at once", () => {
    expect(
      () => new KnativeStack("k", { serving: { workloads: { activater: {} } }, version: pulumi.output("1.23") as any }),
    ).toThrow(/found 2 problems:\n {2}version: this cannot be an Output[^]*activater/);
  });

  it("names a resource that was passed where its name belongs", () => {
    const issuer: any = new k8s.core.v1.ConfigMap("issuer");
    expect(() => new KnativeStack("k", { serving: { tls: { clusterLocal: { issuer } } } })).toThrow(
      /issuer: an object is not valid here/,
    );
  });

  it("reads its args when it is constructed, so one object can serve several components", async () => {
    const args = { operator: { enabled: false }, serving: { domain: pulumi.output("a.test"), labels: { n: "1" } } };
    const stack = new KnativeStack("k", args);
    args.serving.labels.n = "2";
    await valueOf(stack.servingVersion);

    expect(children["k-serving"].inputs.metadata.labels).toEqual({ n: "1" });
  });

  it.each([
    '{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"}}',
    "{ apiVersion: v1, kind: Secret, metadata: { name: a } }",
    "{ apiVersion: v1, kind: List, metadata: { name: a }, items: [{ apiVersion: v1, kind: Secret, metadata: { name: b } }] }",
  ])("keeps a manifest with a Secret secret: %s", async (text) => {
    const file = join(scratch(), "manifest.yaml");
    writeFileSync(file, text);

    await install({ serving: { additionalManifests: [file] } });

    const [{ inputs }] = Object.values(children).filter(({ name }) => name.includes("-manifest-"));
    expect([inputs.kind, isSecret(inputs.stringData)]).toEqual(["Secret", true]);
  });

  it("notes on the custom resource where its secrets are, and not what they are", async () => {
    const config = { gc: { a: pulumi.secret("s3cret"), b: pulumi.output("open") } };
    await install({ serving: { config, domain: pulumi.secret("s3cret.test") } });

    const paths = children["k-serving"].inputs.metadata.annotations["knative-stack/secret"];
    expect(JSON.parse(paths)).toEqual(["spec.config.domain", "spec.config.gc.a"]);
  });

  it("keeps the credentials secret, although they were given as plain text", async () => {
    await install({ registry: { dockerConfigJson: '{"auths":{}}' } });
    const secrets = Object.values(children).filter(({ type }) => type.endsWith(":Secret"));

    expect(secrets.map(({ inputs }) => [inputs.metadata.namespace, isSecret(inputs.stringData)]).sort()).toEqual(
      ["knative-eventing", "knative-operator", "knative-serving"].map((name) => [name, true]),
    );
  });
});

describe("secrets", () => {
  const secretsIn = async (value, path = ""): Promise<string[]> => {
    if (pulumi.Output.isInstance(value)) return (await pulumi.isSecret(value)) ? [path] : [];
    if (typeof value !== "object") return [];
    return (await Promise.all(Object.entries(value).map(([key, inner]) => secretsIn(inner, `${path}/${key}`)))).flat();
  };

  it.each<[(secret) => object, any, string[]]>([
    [(value) => ({ config: { gc: { a: value, b: "open" } } }), "s", ["/config/gc/a"]],
    [(value) => ({ config: { gc: { a: { nested: value } } } }), "s", ["/config/gc/a"]],
    [(value) => ({ config: { gc: value } }), { a: "s" }, ["/config/gc"]],
    [(value) => ({ domain: value }), "s.test", ["/config/domain"]],
    [
      (value) => ({ workloads: { webhook: { env: [{ name: "A", value }] } } }),
      "s",
      ["/workloads/0/env/0/envVars/0/value"],
    ],
    [(value) => ({ spec: value }), { config: { gc: { a: "s" } } }, [""]],
  ])("mark just what is made from them: %#", async (serving, value, paths) => {
    const spec = (given) => plan({ serving: serving(given) }).parts[0].spec;
    expect(await secretsIn(inputOf({ real: spec(value), masked: spec(UNKNOWN) }))).toEqual(paths);
  });

  it("are checked, and left out of the message", () => {
    const problems = (memory) =>
      plan({ serving: { workloads: { webhook: { resources: { limits: { memory } } }, typo: {} } } }).problems;
    const report = new Reporter(new pulumi.ComponentResource("a:b:C", "c"), "c", plan({}), "KnativeStack");

    expect(() => report.problems(problems('hun"ter2'), problems(UNKNOWN))).toThrow(
      /^(?![^]*ter2)[^]*"typo"[^]*limits.memory: a secret value fails this check/,
    );
  });

  it("are shown as [secret] in a message that names them", () => {
    const existsIn = (namespace) => [{ id: "renamed" as const, path: "name", cause: `${namespace}/a exists`, fix: "" }];
    const report = new Reporter(new pulumi.ComponentResource("a:b:C", "d"), "d", plan({}), "KnativeStack");

    expect(() => report.problems(existsIn("hidden"), existsIn(UNKNOWN))).toThrow("name: [secret]/a exists.");
  });
});

it("knows a component's old URNs through the aliases of its ancestors", async () => {
  const top = new pulumi.ComponentResource(
    "my:index:New",
    "new",
    {},
    { aliases: [{ type: "my:index:Old", name: "old" }] },
  );
  const middle = new pulumi.ComponentResource("my:index:Middle", "new-middle", {}, { parent: top });
  const leaf = new pulumi.ComponentResource("my:index:Leaf", "new-middle-leaf", {}, { parent: middle });

  expect(await Promise.all(aliasesOf(leaf))).toEqual([
    "urn:pulumi:prod::infra::my:index:Old$my:index:Middle$my:index:Leaf::old-middle-leaf",
  ]);
});

it("takes args from stack config, with a secret key's plain args left plain", async () => {
  const serving = JSON.stringify({ ingress: "istio", workloads: { webhook: { image: "a" } } });
  pulumi.runtime.setAllConfig(
    { "infra:version": "1.20", "infra:replicas": "2", "infra:serving": serving, "kubernetes:context": "a" },
    ["infra:serving"],
  );

  const args: any = argsFromConfig();

  expect(args).toMatchObject({ version: "1.20", replicas: 2, serving: { ingress: "istio" } });
  expect(Object.keys(args)).toHaveLength(3);
  expect(await pulumi.isSecret(args.serving.workloads.webhook.image)).toBe(true);
});

it("shortens stack traces only while a child is constructed, and keeps the frame that threw", () => {
  const { stackTraceLimit } = Error;
  const usersTransformation = () => {
    throw new Error("refused");
  };

  expect(() => withShortStackTraces(usersTransformation)).toThrow(
    expect.objectContaining({ stack: expect.stringMatching(/^Error: refused\n.*usersTransformation.*$/) }),
  );
  expect(Error.stackTraceLimit).toBe(stackTraceLimit);
});

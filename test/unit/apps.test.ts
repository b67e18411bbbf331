// The applications' wiring, under Pulumi's mocks. Order, waiting and deletion are in test/real.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { afterEach, beforeEach, expect, it } from "vitest";
import { KnativeBroker, KnativeService, KnativeStack, KnativeTrigger } from "../../src";
import { SERVICE } from "../../src/apps/serving";
import { PLAIN_PROVIDER } from "../../src/core/ownership";
import { guardOwnedObjects } from "../../src/engine/guards/before-writes";
import { publishedFor } from "../../src/engine/published";
import { awaitOutput } from "../../src/pulumi/await-output";
import { planApp } from "./pipeline";
import { lines, releaseYaml, scratch } from "./support";

let children: Record<string, pulumi.runtime.MockResourceArgs>;

const image = "app:1";
const status = { url: "http://public", address: { url: "http://internal" }, latestReadyRevisionName: "hello-00001" };
const valueOf = async (output) => (await awaitOutput(output)).value;

beforeEach(async () => {
  children = {};
  const newResource = (args) => ({ id: (children[args.name] = args).name, state: { ...args.inputs, status } });
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "infra", "prod");
});

// Lets every registration finish before the next test replaces the mocks.
afterEach(() => pulumi.runtime.disconnect());

it("gives its outputs from the status that the mock returns", async () => {
  const [hello, broker] = [new KnativeService("hello", { image }), new KnativeBroker("events")];

  expect(
    await Promise.all([hello.url, hello.internalUrl, hello.revision, broker.url, broker.ref].map(valueOf)),
  ).toEqual([
    ...["http://public", "http://internal", "hello-00001", "http://internal"],
    { apiVersion: "eventing.knative.dev/v1", kind: "Broker", name: "events", namespace: "default" },
  ]);
});

it("gives a Service the address of its sink, which a mock has for a component and not for a bare reference", async () => {
  const sinks = {
    a: new KnativeBroker("events"),
    b: { ref: { apiVersion: "sinks.knative.dev/v1", kind: "Any", name: "any" } },
  };
  await Promise.all(Object.entries(sinks).map(([name, sink]) => new KnativeService(name, { image, sink }).finished));

  expect(["a", "b"].map((name) => children[`${name}-service`].inputs.spec.template.spec.containers[0].env)).toEqual([
    [{ name: "K_SINK", value: "http://internal" }],
    [{ name: "K_SINK", value: "http://any.default.svc.cluster.local" }],
  ]);
});

it("keeps the types and names that users' state holds", async () => {
  const subscriber = new KnativeService("a", {
    image,
    domains: ["a.example.com"],
    files: { "/a": "", "/b": pulumi.secret("b") },
  });
  await valueOf(new KnativeTrigger("c", { broker: new KnativeBroker("b"), subscriber }).name);

  expect(
    Object.values(children)
      .map(({ name, type }) => `${name} ${type}`)
      .sort(),
  ).toEqual([
    "a knative-stack:index:KnativeService",
    "a-claim-a.example.com kubernetes:networking.internal.knative.dev/v1alpha1:ClusterDomainClaim",
    "a-domain-a.example.com kubernetes:serving.knative.dev/v1beta1:DomainMapping",
    "a-files kubernetes:core/v1:ConfigMap",
    "a-files-in-use kubernetes:core/v1:ConfigMapPatch",
    "a-secrets kubernetes:core/v1:Secret",
    "a-secrets-in-use kubernetes:core/v1:SecretPatch",
    "a-service kubernetes:serving.knative.dev/v1:Service",
    "b knative-stack:index:KnativeBroker",
    "b-broker kubernetes:eventing.knative.dev/v1:Broker",
    "c knative-stack:index:KnativeTrigger",
    "c-trigger kubernetes:eventing.knative.dev/v1:Trigger",
  ]);
});

it("gives a Trigger the namespace and the provider of its Broker, and gives no sender those of a destination", async () => {
  const [provider, other] = ["cluster", "other"].map((name) => new k8s.Provider(name, { namespace: "shop" }));
  const broker = new KnativeBroker("events", { name: "main" }, { provider });
  const subscriber = new KnativeService("hello", { image, namespace: "web" }, { provider });
  const triggers = [
    new KnativeTrigger("both", { broker, subscriber }),
    new KnativeTrigger("named", { broker: "default", subscriber }),
    new KnativeTrigger("own", { broker, subscriber }, { provider: other }),
    new KnativeBroker("dead", { delivery: { deadLetter: subscriber } }),
  ];

  expect(await Promise.all(triggers.map(({ namespace }) => valueOf(namespace)))).toEqual([
    "shop",
    "default",
    "shop",
    "default",
  ]);
  const providers = ["both-trigger", "named-trigger", "own-trigger", "dead-broker"].map((name) =>
    children[name].provider?.split("::").at(-1),
  );
  expect(providers).toEqual(["cluster", "", "other", ""]);
  expect(children["both-trigger"].inputs.spec).toEqual({
    broker: "main",
    subscriber: { ref: { apiVersion: "serving.knative.dev/v1", kind: "Service", name: "hello", namespace: "web" } },
  });
});

it("takes a Kubernetes resource or an Output of a URL as a destination", async () => {
  const subscriber = new k8s.core.v1.Service("sink", { metadata: { name: "sink" } });
  const delivery = { deadLetter: pulumi.output("http://dead") };

  await valueOf(new KnativeTrigger("t", { broker: "default", subscriber, delivery }).name);

  expect(children["t-trigger"].inputs).toMatchObject({
    metadata: { namespace: "default" },
    spec: {
      subscriber: { ref: { apiVersion: "v1", kind: "Service", name: "sink" } },
      delivery: { deadLetterSink: { uri: "http://dead" } },
    },
  });
});

it("keeps a secret in env secret, and out of the component and its outputs", async () => {
  const hello = new KnativeService("hello", { image, env: [{ name: "KEY", value: pulumi.secret("hunter2") }] });

  expect(await awaitOutput(hello.url)).toMatchObject({ secret: false });
  const { "hello-secrets": secret, ...others } = children;
  // A secret reaches a mock as a wrapper around the value that holds it.
  expect(secret.inputs.stringData).toEqual({
    "4dabf18193072939515e22adb298388d": expect.any(String),
    value: { KEY: "hunter2" },
  });
  expect(others["hello-service"].inputs.spec.template.spec.containers[0].env).toEqual([
    { name: "KEY", valueFrom: { secretKeyRef: { name: secret.inputs.metadata.name, key: "KEY" } } },
  ]);
  expect(JSON.stringify(others)).not.toContain("hunter2");
});

it("keeps a secret that only a Service can hold secret there", async () => {
  await new KnativeService("hello", { image, args: ["--token", pulumi.secret("hunter2")] }).finished;

  expect(Object.keys(children["hello-service"].inputs.spec)).toContain("4dabf18193072939515e22adb298388d");
});

it("gives plausible traffic where the mock returns no status", async () => {
  await pulumi.runtime.setMocks({ newResource: ({ name, inputs }) => ({ id: name, state: inputs }), call: () => ({}) });
  const hello = new KnativeService("hello", { image, canary: { percent: 10, tag: "new" } });
  const url = "http://new-hello.default.svc.cluster.local";

  expect(await valueOf(hello.traffic)).toEqual([{ revision: "hello-00001", percent: 100, tag: "new", url }]);
  expect(await valueOf(hello.tagUrls)).toEqual({ new: url });
});

it("gives a plausible digest, which is a secret only where the image is one", async () => {
  const pinned = `registry.test/app:1@sha256:${"a".repeat(64)}`;
  const services = [
    new KnativeService("a", { image: "registry.test:5000/app:1", args: [pulumi.secret("hunter2")] }),
    new KnativeService("b", { image: pulumi.secret(pinned) }),
  ];

  expect(await Promise.all(services.map(({ imageDigest }) => awaitOutput(imageDigest)))).toMatchObject([
    { value: `registry.test:5000/app@sha256:${"0".repeat(64)}`, secret: false },
    { value: pinned, secret: true },
  ]);
});

it("refuses plain mistakes at once and together, unless they are waived", () => {
  const args = { image, port: 8012, scale: { min: 2, max: 1 } };

  expect(() => new KnativeService("a", args)).toThrow(/^KnativeService found 2 problems:/);
  expect(() => new KnativeService("b", { ...args, skipChecks: ["reserved"] })).toThrow(/found 1 problem:\n {2}scale/);
  expect(() => new KnativeTrigger("c", undefined as never)).toThrow(/subscriber: this is required[^]*broker: this is/);
});

it("gives a Trigger with only a dead-letter sink the retries of its Broker", async () => {
  const broker = new KnativeBroker("events", { delivery: { retry: 3 } });

  await new KnativeTrigger("t", { broker, subscriber: "http://a", delivery: { deadLetter: "http://dead" } }).finished;

  expect(children["t-trigger"].inputs.spec.delivery).toEqual({ retry: 3, deadLetterSink: { uri: "http://dead" } });
});

it.each([
  { ignoreChanges: ["image"] },
  { import: "default/hello" },
  { customTimeouts: { create: "1m" } },
  { replaceOnChanges: ["*"] },
  { deleteBeforeReplace: true },
  { additionalSecretOutputs: ["url"] },
])("refuses %j, which would do nothing", (opts) => {
  const refusal = new RegExp(`${Object.keys(opts)}: this resource option would have no effect .*unsupported-option`);

  expect(() => new KnativeService("a", { image }, opts)).toThrow(refusal);
  expect(() => new KnativeStack("b", {}, opts)).toThrow(refusal);
});

it("takes the empty options of a plugin's caller", async () => {
  await new KnativeBroker("events", {}, { ignoreChanges: [], customTimeouts: { create: "" } }).finished;

  expect(children).toHaveProperty("events-broker");
});

it("finds the feature flags of the stack in dependsOn that has its provider", async () => {
  const file = join(scratch(), "operator.yaml");
  writeFileSync(file, releaseYaml());
  const stackWith = (flag: string, opts = {}) =>
    new KnativeStack(
      flag,
      { operator: { release: { file } }, serving: { config: { features: { [flag]: true } } } },
      opts,
    );
  const elsewhere = stackWith("autodetect-http2", { provider: new k8s.Provider("other", {}) });
  const here = stackWith("multi-container-probing");
  const featuresWith = async (dependsOn) =>
    (await publishedFor(new pulumi.ComponentResource("test:index:App", "app", {}, { dependsOn }), { dependsOn })).parts
      ?.serving?.config.features;

  for (const dependsOn of [[elsewhere, here], here, Promise.resolve([here.serving])])
    expect(await featuresWith(dependsOn)).toEqual({ "multi-container-probing": "enabled" });
  expect(await featuresWith([elsewhere])).toBeUndefined();
  await Promise.all([elsewhere, here].flatMap((stack) => [stack.servingVersion, stack.eventingVersion]).map(valueOf));
});

it("refuses an object that is another's, and a cluster without Serving", () => {
  const urn = "urn:pulumi:prod::infra::knative-stack:index:KnativeService::app";
  const identity = { urn, aliases: [urn.replace(/app$/, "old")], provider: PLAIN_PROVIDER };
  const refusals = (owner?: string, { served = true, adopt = false } = {}) => {
    const live: any = {
      metadata: { name: "app", namespace: "default", annotations: { "knative-stack/owner": owner } },
    };
    const observed = { writesNothing: false, cluster: { identity, servesKind: served, hasPart: served } };
    const facts = { resourceName: "app", defaultNamespace: "default", live, observed };
    const { ownedObjects, problems } = planApp(SERVICE, { image, adopt }, facts);
    const guarded = guardOwnedObjects({ ...identity, ownedObjects, waivers: [], type: { runs: "it" } as never });
    return lines([...guarded, ...problems]).join();
  };

  for (const owner of [urn, ...identity.aliases]) expect(refusals(owner)).toBe("");
  expect(refusals(urn.replace(/app$/, "web"))).toMatch(/\[renamed\] .*aliases: \[".*::web"\]/);
  expect(refusals()).toMatch(/Service default\/app exists already.*\[already-installed\]/);
  expect(refusals(undefined, { adopt: true })).toBe("");
  expect(refusals(urn.replace(/app$/, "web"), { adopt: true })).toContain("[renamed]");
  expect(refusals(urn, { served: false })).toMatch(/the cluster has no Knative Serving. \[prerequisite\]/);
});

it("keeps two Outputs apart whose keys differ only after a long start, and the secret one out of the ConfigMap", async () => {
  const folder = `/etc/${"long/".repeat(20)}`;
  const files = {
    [`${folder}a`]: pulumi.secret("hunter2"),
    [`${folder}b`]: pulumi.output("open"),
    [`${folder}c`]: pulumi.secret("hunter3"),
  };

  await new KnativeService("hello", { image, files }).finished;

  const { data } = children["hello-files"].inputs;
  const { stringData } = children["hello-secrets"].inputs;
  expect([Object.values(data), Object.values(stringData.value)]).toEqual([["open"], ["hunter2", "hunter3"]]);
});

it("takes a Broker that is constructed inside an apply as a destination", async () => {
  const subscriber = pulumi.output("other").apply((name) => new KnativeBroker(name));

  await new KnativeTrigger("all", { broker: "events", subscriber }).finished;

  expect(children["all-trigger"].inputs.spec.subscriber.ref).toMatchObject({ kind: "Broker", name: "other" });
});

// The wiring of Eventing's kinds, under Pulumi's mocks. Events pass through them in test/real.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import * as knative from "../../../src";
import { Program } from "../../../src/engine/program";
import { awaitOutput } from "../../../src/pulumi/await-output";
import { LEAST_ARGS, recordOf } from "./support";

const { KnativeBroker, KnativeChannel, KnativeJobSink, KnativeParallel, KnativePingSource, KnativeResource } = knative;
const { KnativeSequence, KnativeService, KnativeSinkBinding, KnativeStack, KnativeSubscription } = knative;

let children: Record<string, pulumi.runtime.MockResourceArgs>;
const valueOf = async (output) => (await awaitOutput(output)).value;

beforeEach(async () => {
  children = {};
  const newResource = (args) => ({ id: (children[args.name] = args).name, state: args.inputs });
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) });
});

afterEach(() => pulumi.runtime.disconnect());

it.each(Object.entries(LEAST_ARGS))(
  "gives a %s the names that users' state holds, and plausible outputs",
  async (kind, args) => {
    const { apiVersion, addressable } = recordOf(kind);
    const component = new knative[`Knative${kind}`]("app", args);
    await component.finished;

    expect(children.app.type).toBe(`knative-stack:index:Knative${kind}`);
    expect(children[`app-${kind.toLowerCase()}`].type).toBe(`kubernetes:${apiVersion}:${kind}`);
    expect([await valueOf(component.name), await valueOf(component.namespace)]).toEqual(["app", "default"]);
    expect("ref" in component).toBe(addressable === true);
    if (addressable) expect(await valueOf(component.url)).toMatch(/^http:\/\/.*app.*default|default\/app$/);
  },
);

it("takes any addressable component as a destination, also in lists and in Outputs", async () => {
  const web = new KnativeService("web", { image: "app:1" });
  const job = new KnativeJobSink("job", { image: "app:1" });
  const broker = new KnativeBroker("events");
  const steps = new KnativeSequence("steps", {
    steps: [web, { ref: job.ref, delivery: { deadLetter: broker } }],
    reply: broker,
  });
  await new KnativeParallel("ways", { branches: pulumi.output([{ filter: web, subscriber: steps }]) }).finished;

  const to = (kind, name) => ({ ref: { kind, name, namespace: "default" } });
  expect(children["steps-sequence"].inputs.spec).toMatchObject({
    steps: [to("Service", "web"), { ...to("JobSink", "job"), delivery: { deadLetterSink: to("Broker", "events") } }],
    reply: to("Broker", "events"),
  });
  expect(children["ways-parallel"].inputs.spec.branches).toMatchObject([
    { filter: to("Service", "web"), subscriber: to("Sequence", "steps") },
  ]);
});

it("warns of two Brokers whose Triggers send to each other", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => undefined);
  const [a, b] = [new KnativeBroker("a"), new KnativeBroker("b")];
  await new knative.KnativeTrigger("there", { broker: a, subscriber: b }).finished;
  await new knative.KnativeTrigger("back", { broker: b, subscriber: a }).finished;

  expect(warn.mock.calls.join()).toMatch(/subscriber: .*Broker default\/b to Broker default\/a to Broker default\/b/);
  warn.mockRestore();
});

it("puts a Subscription beside its Channel, and a binding beside its Service", async () => {
  const channel = new KnativeChannel("in", { namespace: "shop" });
  const web = new KnativeService("web", { image: "app:1", namespace: "shop" });
  const worker = new k8s.apps.v1.Deployment("worker", {
    metadata: { name: "worker" },
    spec: { selector: {}, template: {} },
  });
  const all = [
    new KnativeSubscription("a", { channel, subscriber: web }),
    new KnativeSinkBinding("b", { subject: web, sink: channel }),
    new KnativeSinkBinding("c", { subject: worker, sink: channel }),
  ];

  expect(await Promise.all(all.map(({ namespace }) => valueOf(namespace)))).toEqual(["shop", "shop", "default"]);
  expect(children["a-subscription"].inputs.spec.channel).toEqual({
    apiVersion: "messaging.knative.dev/v1",
    kind: "Channel",
    name: "in",
  });
  expect(children["b-sinkbinding"].inputs.spec.subject).toMatchObject({ kind: "Service", name: "web" });
  expect(children["c-sinkbinding"].inputs.spec.subject).toEqual({
    apiVersion: "apps/v1",
    kind: "Deployment",
    name: "worker",
  });
});

it("turns the resources in a KnativeResource's spec into references", async () => {
  const broker = new KnativeBroker("events");
  const ping = new KnativePingSource("tick", { schedule: "* * * * *", sink: broker });
  const kind = { apiVersion: "eventing.knative.dev/v1alpha1", kind: "EventPolicy" };
  const policy = new KnativeResource("policy", { ...kind, spec: { from: [{ ref: ping }], sink: broker } });

  expect(await valueOf(policy.ref)).toEqual({ ...kind, name: "policy", namespace: "default" });
  expect(children["policy-eventpolicy"].inputs.spec).toMatchObject({
    from: [{ ref: { kind: "PingSource", name: "tick" } }],
    sink: { ref: { kind: "Broker", name: "events" } },
  });
});

it("keeps a secret variable of a Job out of its sink", async () => {
  await new KnativeJobSink("job", { image: "app:1", env: [{ name: "KEY", value: pulumi.secret("hunter2") }] }).finished;

  expect(JSON.stringify(children["job-secrets"].inputs)).toContain("hunter2");
  expect(JSON.stringify(children["job-jobsink"].inputs)).not.toContain("hunter2");
});

it.each([
  ["Broker", { enabled: false }, /does not install Eventing.*\n.*eventing.enabled/],
  ["KafkaSource", {}, /does not install what a KafkaSource needs.*\n.*eventing.sources.kafka/],
  ["KafkaSink", {}, /does not install what a KafkaSink needs.*\n.*eventing.kafka.sink/],
])("refuses a %s that its stack has nothing to run", async (kind, eventing, message) => {
  const stack = new KnativeStack("knative", { eventing });

  await expect(new knative[`Knative${kind}`]("app", LEAST_ARGS[kind], { dependsOn: [stack] }).finished).rejects.toThrow(
    message,
  );
});

it("keeps a secret namespace out of a ClusterRole that only a secret spec asks for", async () => {
  const { resources, sink } = LEAST_ARGS.ApiServerSource;
  const spec = pulumi.secret({ namespaceSelector: { matchLabels: { a: "b" } } });
  await new knative.KnativeApiServerSource("w", { namespace: pulumi.secret("hidden-ns"), resources, sink, spec })
    .finished;

  const withoutSecrets = (inputs) =>
    JSON.stringify(inputs, (_, value) => (pulumi.runtime.isRpcSecret(value) ? "" : value));
  expect(JSON.stringify(children["w-clusterrole"].inputs)).toContain("hidden-ns");
  expect(
    Object.values(children)
      .map(({ inputs }) => withoutSecrets(inputs))
      .join(),
  ).not.toContain("hidden-ns");
});

it("finds an object of the program beside a custom resource that has no metadata", async () => {
  const type = { apiVersion: "eventing.knative.dev/v1", kind: "Broker" };
  const named = new k8s.apiextensions.CustomResource("a", { ...type, metadata: { name: "a", namespace: "shop" } });
  const unnamed = new k8s.apiextensions.CustomResource("b", type);
  const program = new Program([named, unnamed], false);

  expect(await program.has({ ...type, name: "a", namespace: "shop" }, undefined, named)).toBe(true);
});

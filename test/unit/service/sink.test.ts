// A Service's `sink`, and what a SinkBinding plans for its subjects.
import { describe, expect, it } from "vitest";
import { SINK_BINDING } from "../../../src/apps/eventing/sink-binding";
import { SERVICE } from "../../../src/apps/serving";
import { routesOf } from "../../../src/cli/flow/routes";
import { typedArgsOf } from "../../../src/cli/import/apps/typed";
import { UNKNOWN } from "../../../src/core/unknown";
import { FORBIDDEN } from "../../../src/kube/errors";
import { selects } from "../../../src/kube/objects";
import { planApp } from "../pipeline";
import { podOf, service } from "./support";

const broker = { apiVersion: "eventing.knative.dev/v1", kind: "Broker", name: "events" };
const other = { apiVersion: "serving.knative.dev/v1", kind: "Service", name: "log" };
const BROKER_URL = "http://ingress.test/default/events";
const PEM = "-----BEGIN CERTIFICATE-----";

const addressed = (address: object) => ({ status: { address } });
const seeing = (
  object: unknown,
  { bindings = [], writesNothing = true, revisions = new Map(), live = null }: any = {},
) => ({
  live,
  observed: { writesNothing, cluster: { seen: { revisions, release: {}, sink: { object, bindings } } } },
});
const envOf = ({ env }) => Object.fromEntries(env.map(({ name, value }) => [name, value]));
const causes = ({ problems }) => problems.map(({ id, path, cause }) => `${id} ${path}: ${cause}`);

describe("the arg sink", () => {
  it.each([
    ["a URL", "https://example.com/in", undefined, { K_SINK: "https://example.com/in" }],
    ["an object", { ref: broker }, addressed({ url: BROKER_URL }), { K_SINK: BROKER_URL }],
    ["a path", { ref: other, uri: "/in?a=b" }, addressed({ url: "http://log" }), { K_SINK: "http://log/in?a=b" }],
    ["an object that is still to come", { ref: broker }, undefined, { K_SINK: UNKNOWN }],
    [
      "an object's CA",
      { ref: other },
      addressed({ url: "https://log", CACerts: PEM }),
      { K_SINK: "https://log", K_CA_CERTS: PEM },
    ],
    [
      "a Kubernetes Service",
      { ref: { ...other, apiVersion: "v1" }, caCerts: PEM },
      undefined,
      { K_SINK: "https://log.default.svc", K_CA_CERTS: PEM },
    ],
  ])("gives every container the variables for %s", (_, sink, object, expected) => {
    const { containers, initContainers } = podOf(
      { sink, port: 80, sidecars: { proxy: { image: "proxy" } }, initContainers: [{ name: "first", image: "first" }] },
      seeing(object),
    );

    expect([...containers, ...initContainers].map(envOf)).toEqual([expected, expected, expected]);
  });

  it("keeps an address with a secret path in the Secret", () => {
    const masked = { image: "app:1", sink: { ref: other, uri: UNKNOWN } };
    const planned = service(
      { sink: { ref: other, uri: "/hunter2" } },
      { ...seeing(addressed({ url: "http://log" })), masked },
    );

    expect(planned.contents.Secret).toEqual({ K_SINK: "http://log/hunter2" });
    expect(JSON.stringify(planned.main.spec)).not.toContain("hunter2");
  });

  it.each([
    [{ sink: "example.com" }, {}, "invalid-value sink: this is neither an object nor a whole URL"],
    [{ sink: { uri: "https://a", caCerts: "a" } }, {}, "invalid-value sink.caCerts: this holds no certificate"],
    [{ sink: { ref: broker, uri: "/x" } }, {}, "undeliverable sink.uri: this changes the path"],
    [{ sink: { uri: "http://a", audience: "a" } }, {}, "never-ready sink.audience: only a SinkBinding"],
    [
      { sink: "http://a", env: [{ name: "K_SINK", value: "b" }] },
      {},
      "invalid-value env[0]: this sets K_SINK, and so does sink",
    ],
    [
      { sink: { ref: broker } },
      seeing(addressed({ url: BROKER_URL, audience: "a" })),
      "never-ready sink: Broker default/events asks",
    ],
    [
      { sink: { ref: broker } },
      seeing(undefined, { writesNothing: false }),
      "prerequisite sink: Broker default/events does not exist",
    ],
    [{ sink: { ref: broker } }, seeing(FORBIDDEN), "prerequisite sink: Broker default/events cannot be read"],
    [
      { sink: { ref: broker } },
      { observed: { writesNothing: false } },
      "prerequisite sink: Broker default/events cannot be read",
    ],
    [
      { sink: "http://a" },
      seeing(undefined, { bindings: ["old"] }),
      "two-sinks sink: the SinkBinding old overwrites K_SINK",
    ],
  ])("refuses %j", (args, given, expected) => {
    expect(causes(service(args, given))).toEqual([expect.stringContaining(expected)]);
  });

  it.each([
    ["changed", "http://b"],
    ["removed", undefined],
  ])("starts a canary with a sink that is %s", (_, sink) => {
    const first = service({ sink: "http://a", canary: { percent: 10 } }, { live: null }).main;
    const status = {
      latestReadyRevisionName: "hello-00001",
      traffic: [{ revisionName: "hello-00001", latestRevision: true, percent: 100 }],
    };

    const { spec } = service({ sink, canary: { percent: 10 } }, { live: { ...first, status } }).main;

    expect(spec.traffic.map(({ percent }) => percent)).toEqual([90, 10]);
  });

  it.each([[{ uri: "http://example.com/in" }], [{ ref: broker }], [{ ref: other, uri: "/in" }]])(
    "imports %j",
    (sink) => {
      const args = {
        sink,
        env: [{ name: "A", value: "b" }],
        port: 80,
        sidecars: { proxy: { image: "proxy" } },
        containerName: "app",
      };
      const { spec } = service(args, seeing(addressed({ url: "uri" in sink ? "http://log" : BROKER_URL }))).main;
      const stored: any = { kind: SERVICE, name: "hello", namespace: "default", labels: {}, annotations: {}, spec };

      expect(typedArgsOf(stored)).toEqual({ ...args, image: "app:1", namespace: "default" });
    },
  );

  it("is a way that events take", () => {
    const waysOf = (sink) =>
      routesOf({ kind: "Service", name: "hello" }, service({ sink }).main.spec).map(
        ({ to }) => `${to.kind} ${to.name}`,
      );

    expect([{ ref: broker }, "http://example.com/token", undefined].map(waysOf)).toEqual([
      ["Broker events"],
      ["URL example.com"],
      [],
    ]);
  });
});

it("keeps the sink of a bound Service's revision that the traffic names before a SinkBinding makes the next", () => {
  const env = [{ name: "K_SINK", value: BROKER_URL }, { name: "K_CE_OVERRIDES" }];
  const live = {
    metadata: { name: "hello" },
    spec: { template: { spec: { containers: [{ image: "app:0", env }] } } },
    status: { latestCreatedRevisionName: "hello-00002" },
  };

  const { destinationUrls } = service(
    { traffic: [{ revision: "hello-00003", percent: 100 }] },
    seeing(undefined, { live }),
  );

  expect(destinationUrls).toEqual([{ url: BROKER_URL, path: "traffic", user: "the revision hello-00003" }]);
});

it("lets a bound Service's traffic follow its newest revision again, after an update has named one", () => {
  const env = [{ name: "K_SINK", value: BROKER_URL }, { name: "K_CE_OVERRIDES" }];
  const traffic = [{ revisionName: "hello-00003", latestRevision: false, percent: 100 }];
  const ofCanary = service({ canary: { percent: 10 } }, { live: null }).main.metadata.annotations;
  const annotations = { ...ofCanary, "knative-stack/traffic": JSON.stringify(traffic) };
  const managedFields = [{ manager: "pulumi-knative-stack", fieldsV1: { "f:spec": { "f:traffic": {} } } }];
  const trafficFor = (container: object) => {
    const spec = { template: { spec: { containers: [{ image: "app:1", ...container }] } }, traffic };
    const status = { latestCreatedRevisionName: "hello-00003", latestReadyRevisionName: "hello-00003", traffic };
    return service({}, { live: { metadata: { name: "hello", annotations, managedFields }, spec, status } }).main.spec
      .traffic;
  };

  expect([trafficFor({}), trafficFor({ env })]).toEqual([traffic, undefined]);
});

describe("a SinkBinding", () => {
  const type = { apiVersion: "apps/v1", kind: "Deployment" };
  const template = { spec: { containers: [{ env: [{ name: "K_SINK", value: "http://old" }] }] } };
  const workload = (name: string, labels = {}) => ({ metadata: { name, uid: name, labels }, spec: { template } });
  const edit = (from: object, to: object, former: object[], facts = {}) =>
    planApp(
      SINK_BINDING,
      { subject: { ...type, ...to }, sink: "http://new" },
      {
        ...{ resourceName: "bound", defaultNamespace: "default", ...facts },
        live: {
          metadata: { name: "bound" },
          spec: { subject: { ...type, ...from }, sink: { uri: "http://old" } },
          status: { sinkUri: "http://old" },
        },
        observed: { cluster: { seen: { former, services: [] } } },
      },
    );

  it("unbinds its former subject by a temporary binding with the old address", () => {
    expect(edit({ name: "a" }, { name: "b" }, [workload("a")]).main.transition.temporary).toEqual({
      spec: { subject: { ...type, name: "a" }, sink: { uri: "http://old" } },
      owner: { ...type, name: "a", uid: "a" },
    });
  });

  it("leaves the workloads that stay out of the temporary binding", () => {
    const former = [workload("a", { tier: "web" }), workload("b", { tier: "db" }), workload("c")];
    const { selector } = edit({ selector: {} }, { selector: { matchLabels: { tier: "web" } } }, former).main.transition
      .temporary.spec.subject;

    expect(former.map(({ metadata }) => selects(selector, metadata.labels))).toEqual([false, true, true]);
    expect(edit({ name: "a" }, { selector: {} }, former.slice(0, 1)).main.transition).toBeUndefined();
  });

  it("refuses to unbind workloads that no selector tells from one that stays", () => {
    const former = ["a", "b", "c"].map((name) => workload(name));

    expect(causes(edit({ selector: {} }, { name: "a" }, former))).toEqual([
      expect.stringContaining("unsafe-move subject: b and c must lose K_SINK"),
    ]);
  });

  it.each([
    ["http://new", [], ["K_SINK"]],
    ["http://old", [], []],
    ["http://new", [{ metadata: { name: "rival" }, spec: { subject: { ...type, name: "a" } } }], []],
  ])("with the address %s and the other bindings %j, finds outdated: %j", async (sinkUri, bindings, expected) => {
    const client = {
      resourceOf: async () => "deployments",
      find: async () => workload("a"),
      list: async () => bindings,
    };
    const live = { metadata: {}, status: { sinkUri, conditions: [{ type: "Ready", status: "True" }] } };
    const poll: any = { client, live, ref: { apiVersion: SINK_BINDING.apiVersion, name: "bound" } };

    const derived = await SINK_BINDING.derived![0]!.read(poll, { subject: { ...type, name: "a" } });

    expect(derived.map(({ outdated }) => outdated)).toEqual(expected);
  });

  it("refuses a Service that has a sink of its own", () => {
    const subjectService = service({ sink: "http://a" }).passesOn.subjectService;

    expect(causes(edit({ name: "a" }, { name: "a" }, [], { subjectService }))).toEqual([
      expect.stringContaining("two-sinks subject: the Service hello has the arg sink"),
    ]);
  });
});

// What the applications' args become, and what is refused in them.
import { describe, expect, it } from "vitest";
import { BROKER } from "../../src/apps/kinds/broker";
import { SERVICE } from "../../src/apps/kinds/service";
import { checkFeatures } from "../../src/apps/kinds/service/features";
import { TRIGGER } from "../../src/apps/kinds/trigger";
import { planApp } from "../../src/apps/plan";
import { SERVING_SECTIONS } from "../../src/catalog/config/tables/serving";
import { UNKNOWN, UNKNOWN_OBJECT } from "../../src/core/unknown";
import { lines } from "./support";

const around = { name: "hello", namespace: "default" };
const service = (args = {}, more = {}): any => planApp(SERVICE, { image: "app:1", ...args }, { ...around, ...more });
const trigger = (args = {}, more = {}): any =>
  planApp(TRIGGER, { broker: "events", subscriber: "http://sink", ...args }, { ...around, ...more });
const broker = (args = {}): any => planApp(BROKER, args, around);
const withPod = (spec: object) => ({ spec: { template: { spec } } });
const podOf = (args: object) => service(args).objects[0].spec.template.spec;

describe("a Service's spec", () => {
  it("holds only the image by default", () => {
    const { objects, problems } = service();

    expect(problems).toEqual([]);
    expect(objects).toMatchObject([{ metadata: around }]);
    expect(objects[0].spec).toEqual({ template: { spec: { containers: [{ image: "app:1" }] } } });
  });

  it("has each arg under Knative's own name", () => {
    const traffic = [
      { latest: true, percent: 90 },
      { revision: "hello-00001", percent: 10, tag: "old" },
    ];
    const pod = { serviceAccountName: "app", containerConcurrency: 0, timeoutSeconds: 30 };
    const args = { ...pod, port: 3000, scale: { min: 0, max: 5, target: 0.5 }, visibility: "cluster-local", traffic };

    const [{ metadata, spec }] = service({ ...args, env: [{ name: "N", value: 3 }], labels: { team: "a" } }).objects;

    expect(metadata.labels).toEqual({ "networking.knative.dev/visibility": "cluster-local", team: "a" });
    expect(spec.template.metadata.annotations).toEqual({
      "autoscaling.knative.dev/min-scale": "0",
      "autoscaling.knative.dev/max-scale": "5",
      "autoscaling.knative.dev/target": "0.5",
    });
    expect(spec.template.spec).toEqual({
      ...pod,
      containers: [{ image: "app:1", ports: [{ containerPort: 3000 }], env: [{ name: "N", value: "3" }] }],
    });
    expect(spec.traffic).toEqual([
      { latestRevision: true, percent: 90 },
      { revisionName: "hello-00001", percent: 10, tag: "old" },
    ]);
  });

  it("merges a raw container into the app's, and keeps a sidecar apart", () => {
    const valueFrom = { secretKeyRef: { name: "s", key: "k" } };
    const sidecar = { name: "proxy", image: "proxy:1" };
    const own = { env: [{ name: "B", valueFrom }], ports: [{ name: "h2c" }] };
    const env = [
      { name: "A", value: "1" },
      { name: "B", value: "2" },
    ];

    expect(podOf({ port: 3000, env, ...withPod({ containers: [sidecar, own] }) }).containers).toEqual([
      { image: "app:1", env: [env[0], { name: "B", valueFrom }], ports: [{ containerPort: 3000, name: "h2c" }] },
      sidecar,
    ]);
  });

  it("keeps an empty volume source, and two mounts of one volume", () => {
    const volumes = [{ name: "data", emptyDir: {} }];
    const volumeMounts = ["/a", "/b"].map((mountPath) => ({ name: "data", mountPath }));

    expect(podOf(withPod({ volumes, containers: [{ volumeMounts }] }))).toEqual({
      volumes,
      containers: [{ image: "app:1", volumeMounts }],
    });
  });

  it("is spelt as the webhook stores it, so that a refresh finds no change", () => {
    const limitOf = (memory) => podOf({ resources: { limits: { memory } } }).containers[0].resources.limits.memory;
    const given = [0.5, "1.1", "1000m", "2000", "1.5Gi", "1024Mi", "256Mi", "0", "1e3", UNKNOWN];

    expect(given.map(limitOf)).toEqual(["500m", "1100m", "1", "2k", "1536Mi", "1Gi", "256Mi", "0", "1e3", UNKNOWN]);
    expect(podOf({ env: [{ name: "A", value: "" }] }).containers[0].env).toEqual([{ name: "A" }]);
  });

  it("gives each domain one mapping, and a claim unless that is turned off", () => {
    const kinds = (args) => service(args).objects.map(({ kind }) => kind);
    const domains = ["a.example.com", "a.example.com"];

    expect(kinds({ domains })).toEqual(["Service", "ClusterDomainClaim", "DomainMapping"]);
    expect(kinds({ domains, claimDomains: false })).toEqual(["Service", "DomainMapping"]);
  });
});

it("renders a Broker and a Trigger", () => {
  const delivery = { retry: 3, backoffDelay: "PT0.5S" };
  const [{ metadata, spec }] = broker({
    brokerClass: "Kafka",
    delivery: { ...delivery, deadLetter: "http://dead" },
  }).objects;

  expect(metadata.annotations).toEqual({ "eventing.knative.dev/broker.class": "Kafka" });
  expect(spec).toEqual({ delivery: { ...delivery, deadLetterSink: { uri: "http://dead" } } });
  expect(trigger({ filter: { type: "order" } }).objects[0].spec).toEqual({
    broker: "events",
    filter: { attributes: { type: "order" } },
    subscriber: { uri: "http://sink" },
  });
});

describe("a delivery without retry", () => {
  const deadLetter = "http://dead";
  const deliveryOf = (kind, args, more = {}) => planApp(kind, args, { ...around, ...more }).objects[0].spec.delivery;
  const brokerDefaults = JSON.stringify({
    clusterDefault: {
      name: "a",
      delivery: { retry: 1 },
      brokerClasses: { Other: { name: "b", delivery: { retry: 2 } } },
    },
    namespaceDefaults: {
      own: { brokerClass: "Own", name: "c", delivery: { retry: 3 } },
      bare: { brokerClass: "Other" },
    },
  });

  it("keeps the retries that Eventing ships, and its own backoff", () => {
    expect(deliveryOf(BROKER, { delivery: { deadLetter, backoffDelay: "PT1S" } })).toEqual({
      ...{ retry: 10, backoffPolicy: "exponential", backoffDelay: "PT1S" },
      deadLetterSink: { uri: deadLetter },
    });
    expect(deliveryOf(BROKER, { delivery: { retry: 0 } })).toEqual({ retry: 0 });
    expect(deliveryOf(BROKER, {})).toBeUndefined();
  });

  it.each([
    [{}, 1],
    [{ brokerClass: "Other" }, 2],
    [{ namespace: "own" }, 3],
    [{ namespace: "own", brokerClass: "Other" }, 2],
    [{ namespace: "bare" }, 2],
  ])("keeps those that the cluster has for %j", (args, retry) => {
    expect(deliveryOf(BROKER, { ...args, delivery: { deadLetter } }, { brokerDefaults })).toEqual({
      retry,
      deadLetterSink: { uri: deadLetter },
    });
  });
});

it.each([
  ["a new one", {}, {}, "usual"],
  ["one of format 2", {}, { earlier: { namespace: "was" }, providerNamespace: "usual" }, "was"],
  ["one under another kubeconfig", {}, { earlier: { namespace: "was", namedNamespace: "" } }, "was"],
  [
    "one whose provider is given a namespace",
    {},
    { earlier: { namespace: "was", namedNamespace: "" }, providerNamespace: "usual" },
    "usual",
  ],
  ["one whose namespace is removed", {}, { earlier: { namespace: "was", namedNamespace: "was" } }, "usual"],
  ["one that is given a namespace", { namespace: "own" }, { earlier: { namespace: "was" } }, "own"],
])("chooses the namespace of %s", (_, args, context, namespace) => {
  const { objects, problems } = service(args, { namespace: "usual", ...context });

  expect(objects[0].metadata.namespace).toBe(namespace);
  expect(problems.map(({ id }) => id)).toEqual(namespace === "was" ? ["kept-namespace"] : []);
});

describe("a mistake", () => {
  const ref = { apiVersion: "v1", kind: "Service", name: "sink" };

  it.each([
    [
      service({ traffic: [{ latest: true, percent: 90 }] }),
      /traffic: the shares add up to 90 percent. \[traffic-split\]/,
    ],
    [service({ spec: { traffic: [{ percent: 60 }, { percent: 60 }] } }), /spec.traffic: the shares add up to 120/],
    [service({ traffic: [{ percent: 100 }] }), /traffic\[0\]: this names no revision/],
    [service({ traffic: [{ latest: true, revision: "a", percent: 100 }] }), /traffic\[0\]: this names both/],
    [
      service({ traffic: [0, 100].map((percent) => ({ latest: true, percent, tag: "a" })) }),
      /traffic\[1\].tag: an earlier/,
    ],
    [service({ traffic: [{ latest: true, percent: "100%" }] }), /traffic\[0\].percent: "100%" is not valid/],
    [
      service({ scale: { min: 3, max: 2 } }),
      /scale: the minimum of 3 pods is above the maximum of 2. \[scale-bounds\]/,
    ],
    [service({ scale: { minScale: 1 } }), /scale.minScale: there is no such arg/],
    [service({ port: 9090 }), /port: Serving keeps the port 9090.*\[reserved\]/],
    [service(withPod({ containers: [{ ports: [{ containerPort: 8012 }] }] })), /spec.template.spec.containers: .*8012/],
    [service({ env: [{ name: "PORT", value: "80" }] }), /env\[0\].name: Serving sets PORT itself.*set port/],
    [service({ env: [{ value: "1" }] }), /env\[0\].name: this is required/],
    [service({ env: [{ name: "A", value: "1", valueFrom: {} }] }), /env\[0\]: "A" has both/],
    [service({ env: "TOKEN=hunter2" }), /env: this value is not valid here.*Use a list/],
    [service({ image: undefined }), /image: this is required/],
    [service({ image: "" }), /image: "" is not valid here/],
    [service({ resources: { limits: { memory: "1GB" } } }), /resources.limits.memory: "1GB" is not a quantity/],
    [service({ visibility: "clusterLocal" }), /visibility: .*Did you mean "cluster-local"/],
    [service({ domains: ["https://a.example.com"] }), /domains\[0\]: .*no scheme/],
    [service({ domains: UNKNOWN }), /domains: this cannot be an Output/],
    [service({}, { name: "myApp" }), /name: no Service can be called "myApp".*Set name to/],
    [service({ skipChecks: ["reserve"] }), /skipChecks\[0\]: .*Did you mean "reserved"/],
    [broker({ delivery: { backoffDelay: "2s" } }), /delivery.backoffDelay: .*"PT0.5S"/],
    [
      broker({ delivery: { deadLetter: "failures" } }),
      /delivery.deadLetter: this is neither an object nor a whole URL/,
    ],
    [trigger({ broker: undefined }), /broker: this is required/],
    [trigger({ subscriber: undefined }), /subscriber: this is required/],
    [trigger({ subscriber: {} }), /subscriber: this is neither/],
    [trigger({ subscriber: { ref, uri: "http://sink" } }), /subscriber: this has both a ref and a whole URL/],
    [trigger({ subscriber: { ref: { ...ref, kind: undefined } } }), /subscriber.ref.kind: this is required/],
    [trigger({ filter: { eventType: "a" } }), /filter.eventType: the key is not valid.*lower-case/],
    [trigger({ namespace: "a" }, { inheritedNamespace: "b" }), /namespace: the Broker is in b/],
  ])("is refused once, with its path: $1", ({ problems }, message) => {
    expect(lines(problems)).toEqual([expect.stringMatching(new RegExp(`^error ${message.source}`))]);
  });

  it.each([
    ["a minimum beside no bound", service({ scale: { min: 3, max: 0 } })],
    ["an unknown share", service({ traffic: [{ latest: true, percent: UNKNOWN }] })],
    ["an unknown target", service({ traffic: [UNKNOWN, { latest: true, percent: 10 }] })],
    ["an unknown scale, env and port", service({ scale: UNKNOWN, env: UNKNOWN, port: UNKNOWN, resources: UNKNOWN })],
    ["an image in the raw spec", service({ image: undefined, ...withPod({ containers: [{ image: "app:1" }] }) })],
    ["a path beside a ref", trigger({ subscriber: { ref, uri: "/events" } })],
    ["an unknown subscriber and delivery", trigger({ subscriber: UNKNOWN, delivery: UNKNOWN })],
  ])("is not found in %s", (_, { problems }) => {
    expect(problems).toEqual([]);
  });
});

describe("feature flags", () => {
  const flagsFor = (pod, features = {}) => checkFeatures(pod, features).map(({ subject }) => subject);
  const nodeSelector = { pool: "apps" };

  it("are named with the setting that turns them on, where a stack says which are on", () => {
    const args = withPod({ nodeSelector });

    expect(lines(service(args, { features: {} }).problems)).toEqual([
      'error spec.template.spec.nodeSelector: Serving accepts this only with the feature flag kubernetes.podspec-nodeselector. [feature-flag] In the KnativeStack, set serving.config.features["kubernetes.podspec-nodeselector"] to "enabled".',
    ]);
    expect(service(args).problems).toEqual([]);
    expect(service(args, { features: UNKNOWN_OBJECT }).problems).toEqual([]);
  });

  it("are known for every field that the table of flags has", () => {
    const flags = Object.entries(SERVING_SECTIONS.features.keys).filter(([, { about }]) =>
      /Knative Service may/.test(about),
    );
    const fields = flags.flatMap(([, { about }]) => /may set (?:its pod's )?`(\w+)`/.exec(about)?.[1] ?? []);
    const sources = { csi: {}, emptyDir: {}, ephemeral: {}, hostPath: {}, image: {}, persistentVolumeClaim: {} };
    const container = {
      env: [{ valueFrom: { fieldRef: {} } }],
      volumeMounts: [{ mountPropagation: "None" }],
      securityContext: { capabilities: { add: ["NET_ADMIN"] } },
      ports: [{}],
    };
    const containers = [container, { readinessProbe: {} }];
    const pod = {
      ...Object.fromEntries(fields.map((name) => [name, true])),
      volumes: [sources],
      containers,
      initContainers: [{}],
    };

    const named = flagsFor(pod, Object.fromEntries(flags.map(([flag]) => [flag, "disabled"])));

    expect(named.sort()).toEqual(flags.map(([flag]) => flag).sort());
  });

  it("count as Serving reads them", () => {
    const volumes = [{ emptyDir: {} }, { hostPath: {} }];
    const allowed = { "kubernetes.podspec-nodeselector": "Allowed", "kubernetes.podspec-volumes-hostpath": "allowed" };

    expect(flagsFor({ nodeSelector, volumes, hostNetwork: false }, allowed)).toEqual([
      "kubernetes.podspec-volumes-hostpath",
    ]);
    expect(flagsFor({ securityContext: {} }, { "secure-pod-defaults": "enabled" })).toEqual([]);
  });
});

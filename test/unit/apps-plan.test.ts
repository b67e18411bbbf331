// What the applications' args become, and what is refused in them.
import { describe, expect, it } from "vitest";
import { BROKER } from "../../src/apps/eventing/broker";
import { SERVICE } from "../../src/apps/serving";
import { TRIGGER } from "../../src/apps/eventing/trigger";
import { planApp } from "./pipeline";
import { UNKNOWN } from "../../src/core/unknown";
import { lines } from "./support";

const around = { resourceName: "hello", defaultNamespace: "default" };
const service = (args = {}, more = {}): any => planApp(SERVICE, { image: "app:1", ...args }, { ...around, ...more });
const trigger = (args = {}, more = {}): any =>
  planApp(TRIGGER, { broker: "events", subscriber: "http://sink.shop", ...args }, { ...around, ...more });
const broker = (args = {}): any => planApp(BROKER, args, around);

it("renders a Broker and a Trigger", () => {
  const delivery = { retry: 3, backoffDelay: "PT0.5S" };
  const [{ metadata, spec }] = broker({
    brokerClass: "Kafka",
    delivery: { ...delivery, deadLetter: "http://dead.shop" },
  }).objects;

  expect(metadata.annotations).toEqual({ "eventing.knative.dev/broker.class": "Kafka" });
  expect(spec).toEqual({ delivery: { ...delivery, deadLetterSink: { uri: "http://dead.shop" } } });
  expect(trigger({ filter: { type: "order" } }).objects[0].spec).toEqual({
    broker: "events",
    filter: { attributes: { type: "order" } },
    subscriber: { uri: "http://sink.shop" },
  });
});

describe("a delivery without retry", () => {
  const deadLetter = "http://dead.shop";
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
  ["one of format 2", {}, { previous: { namespace: "was" }, providerNamespace: "usual" }, "was"],
  ["one under another kubeconfig", {}, { previous: { namespace: "was", namedNamespace: "" } }, "was"],
  [
    "one whose provider is given a namespace",
    {},
    { previous: { namespace: "was", namedNamespace: "" }, providerNamespace: "usual" },
    "usual",
  ],
  ["one whose namespace is removed", {}, { previous: { namespace: "was", namedNamespace: "was" } }, "usual"],
  ["one that is given a namespace", { namespace: "own" }, { previous: { namespace: "was" } }, "own"],
])("chooses the namespace of %s", (_, args, context, namespace) => {
  const { objects, problems } = service(args, { defaultNamespace: "usual", ...context });

  expect(objects[0].metadata.namespace).toBe(namespace);
  expect(problems.map(({ id }) => id)).toEqual(namespace === "was" ? ["kept-namespace"] : []);
});

describe("a mistake", () => {
  const ref = { apiVersion: "v1", kind: "Service", name: "sink" };

  it.each([
    [service({ domains: UNKNOWN }), /domains: this cannot be an Output/],
    [service({}, { resourceName: "myApp" }), /name: no Service can be called "myApp".*Set name to/],
    [service({ skipChecks: ["reserve"] }), /skipChecks\[0\]: .*Did you mean "reserved"/],
    [broker({ delivery: { backoffDelay: "2s" } }), /delivery.backoffDelay: .*"PT0.5S"/],
    [
      broker({ delivery: { deadLetter: "failures" } }),
      /delivery.deadLetter: this is neither an object nor a whole URL/,
    ],
    [broker({ spec: { config: { apiVersion: "v1", name: "a" } } }), /spec.config.kind: this is required/],
    [trigger({ broker: undefined }), /broker: this is required/],
    [trigger({ subscriber: undefined }), /subscriber: this is required/],
    [trigger({ subscriber: { uri: "/events" } }), /subscriber: this is neither/],
    [trigger({ subscriber: { ref, uri: "http://sink.shop" } }), /subscriber: this has both a ref and a whole URL/],
    [trigger({ subscriber: { ref: { ...ref, kind: undefined } } }), /subscriber.ref.kind: this is required/],
    [trigger({ filter: { eventType: "a" } }), /filter.eventType: the key is not valid.*lower-case/],
    [trigger({ namespace: "a" }, { inheritedNamespace: "b" }), /namespace: the Broker is in b/],
  ])("is refused once, with its path: $1", ({ problems }, message) => {
    expect(lines(problems)).toEqual([expect.stringMatching(new RegExp(`^error ${message.source}`))]);
  });

  it.each([
    ["a path beside a ref", trigger({ subscriber: { ref, uri: "/events" } })],
    ["an unknown subscriber and delivery", trigger({ subscriber: UNKNOWN, delivery: UNKNOWN })],
  ])("is not found in %s", (_, { problems }) => {
    expect(problems).toEqual([]);
  });
});

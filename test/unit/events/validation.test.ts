// The messages for what Eventing refuses or ignores. test/tools compares the validation with Eventing's own code.
import fc from "fast-check";
import { expect, it } from "vitest";
import { APP_KINDS } from "../../../src/apps/kinds";
import { resourceKind } from "../../../src/apps/resource";
import { planApp } from "../pipeline";
import { lines } from "../support";
import { app } from "./support";

const onStack = {
  parts: { eventing: { config: {} } },
  lacks: { Kafka: "eventing.kafka.broker" },
  hasHeardFromStack: true,
};
const running = (spec: object, annotations = {}) => ({ live: { metadata: { name: "app", annotations }, spec } });
const resource = (args, facts = {}) =>
  planApp(resourceKind(args, APP_KINDS), args, { resourceName: "app", defaultNamespace: "shop", ...facts });
const policy = { apiVersion: "eventing.knative.dev/v1alpha1", kind: "EventPolicy" };

it.each([
  [app("PingSource", { schedule: "61 * * * *" }), /^error schedule: "61 \* \* \* \*" is no schedule/],
  [app("PingSource", { schedule: "0 0 * * 7" }), /^error schedule: .*0 for Sunday/],
  [app("PingSource", { schedule: "@every 5m" }), /^error schedule: /],
  [app("PingSource", { schedule: "0 0 30 2 *" }), /^warning schedule: that day never comes/],
  [app("PingSource", { timezone: "europe/paris" }), /^error timezone: .*Did you mean "Europe\/Paris"/],
  [app("PingSource", { data: "[1]", contentType: "application/json" }), /^error data: .*only a JSON object/],
  [app("PingSource", { spec: { jsonData: "{}" } }), /^error spec.jsonData: a PingSource has no such field/],
  [app("Trigger", { filter: { type: "order.*" } }), /^warning filter.type: a \* is matched as it is/],
  [app("Trigger", { filter: { type: ["a", "b"] } }), /^error filter.type: .*filters: \[\{ any:/],
  [app("Trigger", { filter: { type: "a" }, filters: [{ exact: { source: "b" } }] }), /^warning filter: beside filters/],
  [app("Trigger", { filter: { type: "a,b" } }), /^warning filter.type: this is matched as one type/],
  [
    app("Trigger", { filters: [{ cesql: "type LIKE 'a.*'" }] }),
    /^warning filters\[0\].cesql: after LIKE a \*.*Write %/,
  ],
  [
    app("Trigger", { filters: [{ exact: { type: "a" } }, { exact: { type: "b" } }] }),
    /^warning filters\[1\].exact.type: no type can match both.*any:/,
  ],
  [
    app("ApiServerSource", { filters: [{ all: [{ suffix: { type: ".add" } }, { suffix: { type: ".update" } }] }] }),
    /^warning filters\[0\].all\[1\].suffix.type: no type can match both/,
  ],
  [
    app("PingSource", { sink: { ref: { apiVersion: "apps/v1", kind: "Deployment", name: "web" } } }, onStack),
    /^error sink: the kind Deployment has no address/,
  ],
  [app("JobSink", { image: "docker://app:1" }), /^error image: no image can be pulled by a URL/],
  [
    app("Trigger", { filters: [{ all: [{ prefx: { type: "a" } }] }] }),
    /^error filters\[0\].all\[0\].prefx: .*"prefix"/,
  ],
  [
    app("Trigger", { filters: [{ exact: { type: "a" }, cesql: "a = 1" }] }),
    /^error filters\[0\]: .*a filter takes one/,
  ],
  [app("Trigger", { filters: [{ cesql: "total >" }] }), /^error filters\[0\].cesql: .*it ends too soon/],
  [
    app("Trigger", { filters: [{ cesql: "LOWR(type) = 'a'" }] }),
    /^warning filters\[0\].cesql: there is no function LOWR/,
  ],
  [
    app("Trigger", { delivery: { retryAfterMax: "PT5S" } }, onStack),
    /^error delivery.retryAfterMax: .*delivery-retryafter/,
  ],
  [app("KafkaSource", { sink: "orders" }), /^error sink: this is neither/],
  [app("KafkaSource", { delivery: { backoffDelay: "5s" } }), /^error delivery.backoffDelay: "5s" is not a duration/],
  [app("KafkaSource", { delivery: { deadLetter: "lost" } }), /^error delivery.deadLetter: this is neither/],
  [app("Sequence", { steps: [] }), /^error steps: this is required/],
  [app("Sequence", { steps: ["http://a.shop", "b"] }), /^error steps\[1\]: this is neither/],
  [
    app("Parallel", { branches: [{ subscriber: "http://a.shop", delivery: { deadLetter: "b" } }] }),
    /^error branches\[0\].delivery.deadLetter: /,
  ],
  [
    app("SinkBinding", { subject: { apiVersion: "apps/v1", kind: "Deployment" } }),
    /^error subject: a required field is missing/,
  ],
  [app("ContainerSource", { image: undefined }), /^error image: this is required/],
  [app("KafkaSink", { bootstrapServers: ["kafka"] }), /^error bootstrapServers\[0\]: this is not a host with its port/],
  [app("KafkaSink", { partitions: 3 }), /^warning partitions: .*only with both/],
  [app("Broker", { brokerClass: "ChannelBasedBroker" }, onStack), /^warning brokerClass: .*"MTChannelBasedBroker"/],
  [app("Broker", { brokerClass: "Kafka" }, onStack), /^warning brokerClass: .*Set eventing.kafka.broker/],
  [app("Broker", { kafka: {} }, { hasHeardFromStack: true }), /^error kafka.bootstrapServers: this is required/],
  [
    app("Broker", { brokerClass: "Kafka" }, running({}, { "eventing.knative.dev/broker.class": "Other" })),
    /^error brokerClass: .*from "Other".*immutable-field/,
  ],
  [
    app("Channel", { delivery: { retry: 2 } }, running({ delivery: { retry: 1 } })),
    /^error delivery: .*add a second Channel/,
  ],
  [app("KafkaSink", {}, running({ topic: "before" })), /^error topic: .*immutable-field/],
  [resource({ ...policy, kind: "EventPolcy" }), /^error kind: .*Did you mean "EventPolicy"/],
  [resource({ ...policy, apiVersion: "apps/v1" }), /^error apiVersion: /],
  [
    resource(policy, { previous: { name: "app", namespace: "shop", ref: { ...policy, kind: "EventType" } } }),
    /^error kind: this was of the kind EventType/,
  ],
])("says once, with the path of the arg: $1", ({ problems }, message) => {
  expect(lines(problems)).toEqual([expect.stringMatching(message)]);
});

it("assumes no flag where the config is not known", () => {
  expect(app("Trigger", { delivery: { retryAfterMax: "PT5S" } }).problems).toEqual([]);
});

it("takes any kind for a destination where Eventing may map it to an address", () => {
  const sink = { ref: { apiVersion: "v1", kind: "Pod", name: "web" } };
  const mapping = { parts: { eventing: { config: { features: { "kreference-mapping": "enabled" } } } } };

  expect([{}, mapping].flatMap((facts) => app("PingSource", { sink }, facts).problems)).toEqual([]);
});

it("warns of two filters exactly where no event can pass both", () => {
  const tests = { exact: (a, b) => a === b, prefix: (a, b) => a.startsWith(b), suffix: (a, b) => a.endsWith(b) };
  const condition = fc.tuple(fc.constantFrom(...Object.keys(tests)), fc.stringMatching(/^[ab]{1,2}$/));

  fc.assert(
    fc.property(condition, condition, (...both) => {
      const [[, first], [, second]] = both;
      const passes = [first, second, first + second, second + first].some((type) =>
        both.every(([matcher, value]) => tests[matcher](type, value)),
      );
      const filters = both.map(([matcher, type]) => ({ [matcher]: { type } }));

      expect(app("Trigger", { filters }).problems).toHaveLength(passes ? 0 : 1);
      expect(app("Trigger", { filters: [{ any: filters }] }).problems).toEqual([]);
    }),
    { seed: 25, numRuns: 200 },
  );
});

it("lets a KafkaSource choose among its sink's addresses, as its CRD does and a PingSource's does not", () => {
  const ref = { apiVersion: "eventing.knative.dev/v1", kind: "Broker", name: "events", address: "https" };
  const args = { sink: undefined, spec: { sink: { ref } } };

  expect(app("KafkaSource", args).problems).toEqual([]);
  expect(lines(app("PingSource", args).problems)).toEqual([
    expect.stringMatching(/address: a PingSource has no such field/),
  ]);
});

it.each(["0 0 31 2/1 *", "0 0 31 feb/3 *"])("takes %s for a day that comes, in a later month", (schedule) => {
  expect(app("PingSource", { schedule }).problems).toEqual([]);
});

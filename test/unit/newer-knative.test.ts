// What our tables lack, on a Knative that the catalog has and on a newer one. test/e2e has the same against an API server.
import * as pulumi from "@pulumi/pulumi";
import { afterEach, describe, expect, it } from "vitest";
import { KnativeBroker } from "../../src";
import { NOTHING_OBSERVED } from "../../src/apps/pipeline/observed";
import { CATALOG_MINORS, minorNumber } from "../../src/catalog/releases";
import { at } from "../../src/core/data";
import { UNKNOWN } from "../../src/core/unknown";
import { app } from "./events/support";
import { service, withPod } from "./service/support";

const KNOWN = `${CATALOG_MINORS.at(-1)}.9`;
const NEWER = `1.${minorNumber(KNOWN) + 1}.0`;

const stackOf = (version) => ({ parts: { serving: { version, config: {} }, eventing: { version, config: {} } } });
const found = ({ problems }) => problems.map(({ id, path }) => `${id} ${path}`);
const planned = (kind, args, given) => (kind === "Service" ? service(args, given) : app(kind, args, given));

describe.each([
  ["Broker", { delivery: { retry: 3, newField: "PT1M" } }, "unknown-arg delivery.newField", '"newField":"PT1M"'],
  [
    "Trigger",
    { spec: { delivery: { newField: "PT1M" } } },
    "unknown-field spec.delivery.newField",
    '"newField":"PT1M"',
  ],
  [
    "Sequence",
    { steps: [{ uri: "http://a", delivery: { newField: 1 } }] },
    "unknown-arg steps[0].delivery.newField",
    '"newField":1',
  ],
  [
    "Broker",
    { delivery: { backoffPolicy: "jitter" } },
    "invalid-value delivery.backoffPolicy",
    '"backoffPolicy":"jitter"',
  ],
  ["ApiServerSource", { spec: { mode: "Diff" } }, "invalid-value spec.mode", '"mode":"Diff"'],
  ["Service", withPod({ newField: true }), "unknown-field spec.template.spec.newField", '"newField":true'],
  ["Service", { scale: { metric: "latency" } }, "invalid-value scale.metric", '/metric":"latency"'],
  [
    "Service",
    { podAnnotations: { "networking.knative.dev/new": "a" } },
    'invalid-value podAnnotations["networking.knative.dev/new"]',
    '/new":"a"',
  ],
])("a %s with %j", (kind, args, refusal, written) => {
  it("is refused on a known minor, and where no version is known", () => {
    expect(found(planned(kind, args, stackOf(KNOWN)))).toEqual([refusal]);
    expect(found(planned(kind, args, {}))).toEqual([refusal]);
  });

  it("is written with a warning on a newer minor", () => {
    const plan = planned(kind, args, stackOf(NEWER));

    expect(found(plan)).toEqual([refusal.replace(/^\S+/, "beyond-catalog")]);
    expect(JSON.stringify(plan.main.spec)).toContain(written);
  });
});

it("still refuses on a newer minor what no Knative would take", () => {
  const args = { imagePullPolicy: "Sometimes", replicas: 2, resources: { requests: { "nvidia.com/gpu": "1" } } };

  expect(found(service(args, stackOf(NEWER))).sort()).toEqual([
    "invalid-value imagePullPolicy",
    'never-ready resources.requests["nvidia.com/gpu"]',
    "unknown-arg replicas",
  ]);
});

it("goes on ignoring an unknown arg whose check is waived", () => {
  const { main } = app("Broker", { delivery: { retry: 3, newField: 1 }, skipChecks: ["unknown-arg"] }, stackOf(NEWER));

  expect(main.spec.delivery).toEqual({ retry: 3 });
});

it("keeps a new field from the dry run of a preview until the same update has upgraded Knative", () => {
  const deliveryOn = (version, writesNothing) => {
    const observed = { ...NOTHING_OBSERVED, writesNothing, cluster: { version } };
    return app("Broker", { delivery: { retry: 3, newField: 1 } }, { ...stackOf(NEWER), live: null, observed }).main.spec
      .delivery;
  };

  expect(deliveryOn(KNOWN, true)).toBe(UNKNOWN);
  expect(at(deliveryOn(NEWER, true), "newField")).toBe(1);
  expect(at(deliveryOn(KNOWN, false), "newField")).toBe(1);
});

describe("under mocks", () => {
  afterEach(() => pulumi.runtime.disconnect());

  it("throws at once for a misspelt field, unless a stack may still tell its version", async () => {
    await pulumi.runtime.setMocks({
      newResource: ({ name, inputs }) => ({ id: name, state: inputs }),
      call: () => ({}),
    });
    const args = { spec: { delivery: { rety: 3 } } };

    expect(() => new KnativeBroker("a", args)).toThrow('Did you mean "retry"?');
    const later = new KnativeBroker("b", args, { dependsOn: [new KnativeBroker("c")] });
    await expect(later.finished).rejects.toThrow('Did you mean "retry"?');
  });
});

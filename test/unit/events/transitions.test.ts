// Which edits get further writes. test/real/applications shows that those writes lose no event.
import { describe, expect, it } from "vitest";
import { CONTAINER_SOURCE } from "../../../src/apps/eventing/container-source";
import { PARALLEL } from "../../../src/apps/eventing/parallel";
import { SEQUENCE } from "../../../src/apps/eventing/sequence";
import { compareSubscription } from "../../../src/apps/eventing/shared/subscriptions";
import { TRIGGER } from "../../../src/apps/eventing/trigger";
import { withoutKubernetesDefaults } from "../../../src/apps/pod/defaults";
import { isData } from "../../../src/core/data";
import { ownedPartOf } from "../../../src/core/managed-fields";
import { FIELD_MANAGER } from "../../../src/core/ownership";
import { planApp } from "../pipeline";

const FACTS = { resourceName: "app", defaultNamespace: "shop" };
const IN_MEMORY = { apiVersion: "messaging.knative.dev/v1", kind: "InMemoryChannel" };
const KAFKA = { apiVersion: "messaging.knative.dev/v1beta1", kind: "KafkaChannel" };

/** The plan for `after`, where the object runs as `before` has made it. */
function edit(kind, before: object, after: object, { ready = "True", manager = FIELD_MANAGER } = {}) {
  const [{ spec }] = planApp(kind, before, FACTS).objects;
  const fieldsOf = (value) =>
    isData(value) ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [`f:${key}`, fieldsOf(inner)])) : {};
  const managedFields = [{ manager, fieldsV1: fieldsOf({ spec }) }];
  const metadata = { name: "app", namespace: "shop", uid: "0a1b2c3d-0000", generation: 4, managedFields };
  const live = { metadata, spec, status: { conditions: [{ type: "Ready", status: ready }] } };
  return planApp(kind, after, { ...FACTS, live });
}

const url = (name: string) => `http://${name}.test`;
const steps = (names: string, channelTemplate = IN_MEMORY) => ({ channelTemplate, steps: [...names].map(url) });
const branches = (names: string, channelTemplate = IN_MEMORY) => ({
  channelTemplate,
  branches: [...names].map((name) => ({ subscriber: url(name) })),
});

describe("a flow", () => {
  const CASES = [
    [SEQUENCE, steps, "ab", "ax", false],
    [SEQUENCE, steps, "ab", "aa", false],
    [SEQUENCE, steps, "ab", "abc", true],
    [SEQUENCE, steps, "ab", "a", true],
    [SEQUENCE, steps, "ab", "ba", true],
    [PARALLEL, branches, "ab", "xb", false],
    [PARALLEL, branches, "ab", "abc", false],
    [PARALLEL, branches, "ab", "a", false],
    [PARALLEL, branches, "ab", "b", true],
    [PARALLEL, branches, "ab", "axb", true],
  ] as const;

  it.each(CASES)(
    "case %#: takes a detour in memory, and is refused on Kafka, only where it is rearranged",
    (kind, args, before, after, isRearranged) => {
      const inMemory = edit(kind, args(before), args(after));
      const onKafka = edit(kind, args(before, KAFKA), args(after, KAFKA));

      expect(inMemory.main.transition?.temporary !== undefined).toBe(isRearranged);
      expect(inMemory.problems).toEqual([]);
      expect(onKafka.problems.map(({ id }) => id)).toEqual(isRearranged ? ["unsafe-move"] : []);
      expect(onKafka.main.transition).toBeUndefined();
    },
  );

  it("is written at once where it is not ready, as the edit may mend it", () => {
    expect(edit(SEQUENCE, steps("ab"), steps("b"), { ready: "False" }).main.transition).toBeUndefined();
  });

  it("sends through the temporary Parallel only the branches that change", () => {
    const { temporary, steps } = edit(PARALLEL, branches("abc"), branches("ac")).main.transition;

    expect(temporary.spec.branches).toEqual([{ subscriber: { uri: url("c") } }]);
    expect(steps.map(({ fields }) => fields.branches.map(({ filter }) => filter?.ref.name))).toEqual([
      [undefined, "temporary-0a1b2c3d-4", "temporary-0a1b2c3d-4"],
      [undefined, "temporary-0a1b2c3d-4"],
    ]);
  });
});

describe("a Trigger's filter", () => {
  const transition = (before: object, after: object) => {
    const base = { broker: "events", subscriber: url("a") };
    return edit(TRIGGER, { ...base, ...before }, { ...base, ...after }).main.transition;
  };

  it("takes the old and the new events first", () => {
    const any = [{ all: [{ cesql: "EXISTS tenant" }, { exact: { type: "a" } }] }, { all: [{ prefix: { type: "b" } }] }];

    expect(transition({ filter: { type: "a", tenant: "" } }, { filters: [{ prefix: { type: "b" } }] })).toEqual({
      steps: [{ fields: { filters: [{ any }] } }],
      waitsForOthers: true,
    });
  });

  it("only waits where it narrows, or gets another subscriber", () => {
    const waits = { steps: [], waitsForOthers: true };

    expect(transition({}, { filter: { type: "a" } })).toEqual(waits);
    expect(transition({ filter: { type: "a" } }, { filter: { type: "b" }, subscriber: url("b") })).toEqual(waits);
  });

  it("is written at once where it only widens", () => {
    expect(transition({ filter: { type: "a", source: "s" } }, { filter: { type: "a" } })).toBeUndefined();
  });
});

it("removes a Subscription's dead-letter sink one level at a time, by its address", () => {
  const ref = { apiVersion: "v1", kind: "Service", name: "dead", namespace: "shop" };
  const live: any = {
    metadata: { name: "a", namespace: "shop" },
    spec: { delivery: { retry: 3, deadLetterSink: { ref } } },
    status: { physicalSubscription: { deadLetterSinkUri: "http://dead.shop" } },
  };

  const { outdated, repair = [] } = compareSubscription(live, { delivery: undefined });

  expect(outdated).toBe("delivery");
  expect(repair.map(({ spec }) => spec?.delivery)).toEqual([
    { retry: 4, deadLetterSink: { ref: { apiVersion: "v1x", kind: "Servicex", name: "deadx", namespace: "" } } },
    { retry: 3, deadLetterSink: { uri: "http://dead.shop" } },
    { retry: 3 },
    undefined,
  ]);
});

describe("a ContainerSource", () => {
  it.each([
    [{ a: "1" }, { a: "1", b: "2" }, false],
    [{ a: "1" }, { a: "2" }, true],
    [{ a: "1" }, undefined, true],
  ])("is made anew only where a label leaves the selector: %j to %j", (before, after, isReplaced) => {
    const args = (podLabels) => ({ image: "example.com/app", sink: url("a"), podLabels });

    expect(edit(CONTAINER_SOURCE, args(before), args(after)).main.replacingPaths.length > 0).toBe(isReplaced);
  });

  it("stays where the label is someone else's", () => {
    const args = { image: "example.com/app", sink: url("a") };

    expect(
      edit(CONTAINER_SOURCE, { ...args, podLabels: { a: "1" } }, args, { manager: "policy" }).main.replacingPaths,
    ).toEqual([]);
  });

  it("takes neither a default nor what a policy has added for a leftover", () => {
    const app = { name: "app", image: "example.com/app:1", args: ["old"], imagePullPolicy: "IfNotPresent" };
    const pod = {
      dnsPolicy: "ClusterFirst",
      containers: [{ ...app, resources: { limits: { cpu: "1" } } }, { name: "proxy" }],
    };
    const ofApp = Object.fromEntries([...Object.keys(app), "resources"].map((key) => [`f:${key}`, {}]));
    const owned = { "f:dnsPolicy": {}, "f:containers": { 'k:{"name":"app"}': { ".": {}, ...ofApp } } };

    expect(withoutKubernetesDefaults(ownedPartOf(pod, owned))).toEqual({
      containers: [{ name: "app", image: "example.com/app:1", args: ["old"] }],
    });
  });
});

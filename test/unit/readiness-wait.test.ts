// The rollout gate's decisions, on a clock that moves only when the gate sleeps.
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { waitUntilReady } from "../../src/engine/readiness-wait";
import { ClusterError } from "../../src/kube/errors";
import { STACK } from "../../src/stack/install/update";
import { plan } from "../../src/stack/plan";

vi.mock("node:timers/promises", () => ({ setTimeout: async (ms) => void vi.setSystemTime(Date.now() + ms) }));
beforeEach(() => void vi.useFakeTimers({ now: 0, toFake: ["Date"] }));
afterEach(() => void vi.useRealTimers());

const slow = {
  kind: "Deployment",
  what: "Deployment activator",
  detail: "0/1 ready",
  stuck: false,
  neverRolledOut: true,
};
const unwell = { ...slow, neverRolledOut: false };

/** Runs the gate over what `at` gives for each second, and says how and when it ended. */
async function gate(at: (second: number) => any, args = {}, failedElsewhere = false) {
  const said: string[] = [];
  const report: any = {
    problems: (found) => said.push(...found.map(({ id }) => id)),
    warn: (text) => said.push(text),
    progress: () => undefined,
    fail: (text) => new Error(text),
    throwIfFailed() {
      if (failedElsewhere && Date.now() > 5000) throw new Error("the other part");
    },
  };
  const progress = async () => ({ written: true, pending: [], ...at(Date.now() / 1000) });
  const update = { report, type: STACK, plan: plan({ timeoutSeconds: 100, ...args }) };
  const error = await waitUntilReady(update, "Serving", "serving", progress).then(
    () => undefined,
    ({ message }) => message,
  );
  return { error, said, seconds: Math.floor(Date.now() / 1000) };
}

it("ends as soon as nothing is pending", async () => {
  expect(await gate((second) => (second < 30 ? { pending: [slow] } : {}))).toEqual({ said: [], seconds: 30 });
});

it("fails at the timeout with what is pending, and warns once of what is stuck", async () => {
  const stuck = { ...slow, kind: "StatefulSet", what: "StatefulSet a", detail: "ErrImagePull: no", stuck: true };

  const { error, said, seconds } = await gate(() => ({ pending: [stuck] }));

  expect(error).toMatch(
    /^Serving did not roll out within 100 s.\n {2}StatefulSet a: ErrImagePull: no\n.*delete that pod/,
  );
  expect([said, seconds]).toEqual([["Serving: StatefulSet a is stuck: ErrImagePull: no"], 100]);
});

it.each([
  'FailedCreate: create Pod kafka-broker-dispatcher-0 in StatefulSet kafka-broker-dispatcher failed error: Internal error occurred: failed calling webhook "pods.defaulting.webhook.kafka.eventing.knative.dev"',
  'FailedMount: MountVolume.SetUp failed for volume "contract-resources" : configmap "kafka-broker-dispatcher-0" not found',
])("warns of a dispatcher that waits for Kafka's webhook or controller only after minutes: %#", async (detail) => {
  const waiting = { ...slow, kind: "StatefulSet", what: "StatefulSet kafka-broker-dispatcher", detail, stuck: true };
  const waitFor = (seconds: number) => {
    vi.setSystemTime(0);
    return gate((second) => (second < seconds ? { pending: [waiting] } : {}), { timeoutSeconds: 600 });
  };

  expect((await waitFor(120)).said).toEqual([]);
  expect((await waitFor(240)).said).toEqual([expect.stringContaining("is stuck")]);
});

it("fails early on a refusal that lasts, and names it first", async () => {
  const refused = { ...slow, what: "the Operator", detail: "denied", stuck: true, refused: true };

  const { error, seconds } = await gate(() => ({ pending: [slow, refused] }));

  expect([error.split("\n").slice(0, 2), seconds]).toEqual([
    ["Serving cannot roll out.", "  The Operator: denied"],
    20,
  ]);
});

it("fails for an earlier update's write that never rolled out", async () => {
  expect((await gate(() => ({ pending: [slow], written: false }))).error).toContain(
    "An earlier update made this change",
  );
});

it.each([
  ["that fell ill after its rollout", { pending: [unwell] }, {}, 20],
  ["that is stuck after its rollout", { pending: [{ ...unwell, stuck: true }] }, {}, 0],
  ["whose write was skipped", { pending: [slow], skipped: true }, {}, 0],
  ["with the check waived", { pending: [slow] }, { skipChecks: ["not-ready:serving"] }, 20],
])("only reports an unchanged install %s", async (_, progress, args, seconds) => {
  expect(await gate(() => ({ ...progress, written: false }), args)).toEqual({ said: ["not-ready"], seconds });
});

it("never takes an unreadable cluster for a finished rollout", async () => {
  const unreadableUntil = (end) => (second) => {
    if (second < end) throw new ClusterError("no answer");
  };

  expect(await gate(unreadableUntil(10))).toMatchObject({ error: undefined, seconds: 10 });
  expect((await gate(unreadableUntil(Infinity))).error).toContain("The API server: no answer");
});

it("stops when the other part has failed", async () => {
  expect(await gate(() => ({ pending: [slow] }), {}, true)).toMatchObject({ error: "the other part", seconds: 5 });
});

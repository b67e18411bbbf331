import { describe, expect, it } from "vitest";
import { FaultWatch } from "../../src/engine/faults";
import { lastMessage } from "../../src/kube/diagnosis";
import { isRefusal } from "../../src/kube/health";
import { pendingFor } from "../../src/stack/plan/live/rollout";
import { installed } from "./live";

const waiting = (what, more = {}) => ({ what, detail: "", stuck: false, neverRolledOut: true, ...more });
const refused = waiting("the Operator", { refused: true });
const crashing = (restarts) => waiting("webhook", { crashing: true, restarts });
const starting = waiting("autoscaler", { starting: true });

/** The second of the first look at which the watch gives up. */
function givesUpAt(looks: Record<number, object[]>, written = true) {
  const watch = new FaultWatch(0);
  const found = Object.entries(looks).find(
    ([second, pending]) => watch.hopeless(pending as any, 1000 * Number(second), written).length > 0,
  );
  return found && Number(found[0]);
}

describe("a wait", () => {
  // prettier-ignore
  it.each<[string, Record<number, object[]>, number | undefined, boolean?]>([
    ["a refusal that lasts", { 1: [refused], 20: [refused], 21: [refused] }, 21],
    ["refusals that pass", { 1: [refused], 15: [waiting("the Operator")], 16: [refused], 35: [refused] }, undefined],
    ["a crash loop", { 0: [starting], 2: [crashing(1)], 13: [crashing(2)], 25: [crashing(2)], 34: [crashing(3)] }, 34],
    ["crashes while another image is pulled", { 0: [starting], 34: [crashing(3), starting], 200: [crashing(5), starting], 210: [crashing(5)] }, undefined],
    ["a crash after that", { 200: [crashing(5), starting], 210: [crashing(5)], 360: [crashing(6)] }, 360],
    ["crashes until what it needs is ready", { 0: [starting], 30: [crashing(2), waiting("autoscaler")], 34: [crashing(3)], 70: [crashing(3)] }, undefined],
    ["crashes from before the update that may mend them", { 0: [crashing(7)], 250: [crashing(7)] }, undefined],
    ["the same crashes, in an update that changed nothing", { 0: [crashing(7)], 20: [crashing(7)] }, 20, false],
    ["a neighbour that is ready for a moment between its crashes", { 0: [starting], 5: [crashing(1), waiting("b")], 6: [crashing(1)], 14: [crashing(2), waiting("b")], 34: [crashing(3)] }, 34],
  ])("with %s", (_, looks, second, written) => expect(givesUpAt(looks, written)).toBe(second));
});

// prettier-ignore
it.each([
  [true, 'admission webhook "config.webhook.serving.knative.dev" denied the request: validation failed'],
  [true, "ValidatingAdmissionPolicy 'images' with binding 'all' denied request: no"],
  [true, 'Deployment.apps "activator" is invalid: spec.template.spec.tolerations[0].effect: Unsupported value'],
  [true, 'pods "a-1" is forbidden: violates PodSecurity "restricted:latest"'],
  [false, 'Internal error occurred: failed calling webhook "config.webhook.serving.knative.dev": connection refused'],
  [false, 'Operation cannot be fulfilled on deployments.apps "webhook": the object has been modified'],
  [false, ".rules accessor error: <nil> is of the type <nil>"],
  [false, "Waiting on deployments: webhook"],
  [false, 'pods "a-1" is forbidden: exceeded quota: compute'],
  [false, 'Job.batch "cleanup-serving-serving-1.23.0" is invalid: spec.template: field is immutable'],
])("is it a refusal: %s for %s", (expected, message) => expect(isRefusal(message)).toBe(expected));

// prettier-ignore
it.each([
  ['{"level":"info","msg":"starting"}\n{"severity":"EMERGENCY","message":"Failed to start","error":"bad\\nkey","stacktrace":"main.go"}\n', "Failed to start: bad key"],
  ["starting\npanic: nil map\n\ngoroutine 1 [running]:\nmain.main()\n\t/main.go:4 +0x1\n", "panic: nil map"],
  ["2026/01/01 Please install cert-manager\r\n\r\n", "2026/01/01 Please install cert-manager"],
  ["\u001b[31mred", "[31mred"],
  ["x".repeat(5000), `${"x".repeat(600)}...`],
  ["", ""],
])("quotes the last message of a log: %#", (log, message) => expect(lastMessage(log)).toBe(message));

describe("a change is unfinished", () => {
  const { live, workloads } = installed({ version: "1.23" });
  const neverRolledOut = (resource, change = {}) =>
    pendingFor(
      { resource: { ...live, ...resource }, workloads: [{ ...workloads[0], ...change }] },
      { version: "1.23.0" },
    ).some((pending) => pending.neverRolledOut);
  const unavailable = { ready: false, message: "Waiting on deployments: activator" };

  it("until it has rolled out once", () => {
    expect(neverRolledOut({ observed: false })).toBe(true);
    expect(neverRolledOut({ ...unavailable, version: undefined })).toBe(true);
    expect(neverRolledOut({ ready: false, message: 'Service "kourier" is invalid' })).toBe(true);
    expect(neverRolledOut({}, { done: false, rolledOut: false })).toBe(true);
  });

  it("and not where the install fell ill later", () => {
    expect(neverRolledOut(unavailable, { done: false, rolledOut: true })).toBe(false);
  });
});

it.each([
  [1, 3, ["its autoscaler has not yet raised it from 1 to 3 pods"]],
  [3, 3, []],
  [5, 3, []],
  [0, 3, []],
])("with %i ready pods and an autoscaler's minimum of %i, waits for %j", (replicas, minimum, expected) => {
  const { live, workloads } = installed({ version: "1.23" });
  const health = {
    resource: live,
    workloads: [{ ...workloads[0], replicas }],
    minReplicas: new Map([[workloads[0].name, minimum]]),
  };

  expect(pendingFor(health).map(({ detail }) => detail)).toEqual(expected);
});

// A liveness probe that only the kubelet can make. Pauses only move a fake clock here.
import { expect, it, onTestFinished, vi } from "vitest";
import { checkLiveness } from "../../../src/apps/serving/release/liveness";
import { ClusterClient } from "../../../src/kube/client";

vi.mock("node:timers/promises", () => ({ setTimeout: async (ms) => void vi.advanceTimersByTime(ms) }));

/** The kubelet reports a failed probe of the pod `uid`, and restarts the container, at these seconds. */
async function check({ failsAt = Infinity, restartsAt = Infinity, uid = "web", probe = {} }) {
  vi.useFakeTimers({ now: 0, toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const seconds = () => Date.now() / 1000;
  const pod = () => ({
    metadata: { name: "web", namespace: "shop", uid: "web" },
    spec: { containers: [{ name: "app", livenessProbe: { exec: { command: ["check"] }, ...probe } }] },
    status: { containerStatuses: [{ name: "app", restartCount: Number(seconds() >= restartsAt) }] },
  });
  const event = { involvedObject: { uid }, message: "Liveness probe failed: password hunter2" };
  const notes: string[] = [];
  const client = {
    unlessForbidden: ClusterClient.prototype.unlessForbidden,
    list: async (path) => (path.includes("/pods") ? [pod()] : seconds() >= failsAt ? [event] : []),
  };
  const tools = { client, progress: () => {}, note: (text) => notes.push(text) };
  const candidate: any = { name: "web-00002", ref: pod().metadata, tools, readyPod: async () => pod() };
  const result = await checkLiveness(candidate).catch((error) => error);
  return { result, seconds: seconds(), notes };
}

it("passes once the kubelet has had the time for its first probe", async () => {
  expect(await check({})).toEqual({ result: true, seconds: 13, notes: [] });
});

it("fails when the kubelet restarts the container, and leaves out the command's output", async () => {
  const { result, seconds } = await check({ failsAt: 10, restartsAt: 31 });

  expect([result.reason, seconds]).toEqual(["the liveness probe of the container app fails", 31]);
  expect(JSON.stringify(result)).not.toContain("hunter2");
});

it("passes after a failure that the kubelet has forgiven", async () => {
  expect(await check({ failsAt: 10 })).toMatchObject({ result: true, seconds: 47 });
});

it("takes no other pod's failure for its own", async () => {
  expect((await check({ failsAt: 1, restartsAt: 2, uid: "other" })).result).toBe(true);
});

it("does not wait for a probe that starts late, and says so", async () => {
  expect(await check({ probe: { initialDelaySeconds: 60 } })).toEqual({
    result: false,
    seconds: 0,
    notes: [expect.stringMatching(/^Not checked/)],
  });
});

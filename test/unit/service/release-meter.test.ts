// The counts of a revision's requests, while its pods come, restart and go.
import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, it } from "vitest";
import { countsIn, Meter } from "../../../src/apps/serving/release/meter";

const line = (status: number, count: number | string) =>
  `http_server_request_duration_seconds_count{http_request_method="GET",http_response_status_code="${status}"} ${count}\n`;

/** A revision whose pods a test edits. `restarts` is what a pod's status tells. */
function revision() {
  const pods = new Map<string, any>();
  const asked: string[] = [];
  const client: any = {
    list: async () =>
      [...pods].map(([name, { isDraining, restarts }]) => ({
        metadata: { name, uid: name, namespace: "a", deletionTimestamp: isDraining ? "now" : undefined },
        status: {
          conditions: [{ type: "Ready", status: "True" }],
          containerStatuses: [{ name: "queue-proxy", restartCount: restarts }],
        },
      })),
    proxied: async ({ path }) => {
      const name = /pods\/(.*):9091\/proxy\/metrics$/.exec(path)![1];
      asked.push(name);
      const { good, bad, isUnreadable } = pods.get(name);
      if (isUnreadable) throw new Error("socket hang up");
      return Object.assign(Readable.from([Buffer.from(line(200, good) + line(502, bad))]), { statusCode: 200 });
    },
  };
  const meter = new Meter(client, { name: "hello-00001", namespace: "a" });
  const set = (name: string, state = {}) =>
    pods.set(name, { good: 0, bad: 0, restarts: 0, ...pods.get(name), ...state });
  return { pods, asked, meter, set };
}

it("reads the counts of Serving from 1.19 on, and of earlier releases", () => {
  const others = `# TYPE http_server_request_duration_seconds histogram
http_server_request_duration_seconds_bucket{http_response_status_code="500",le="1"} 77
http_client_request_duration_seconds_count{http_response_status_code="500"} 77
revision_app_request_count{response_code="500"} 77
`;
  const old = `revision_request_count{response_code="404",response_code_class="4xx"} 5
revision_request_count{pod_name="a",response_code="503",response_code_class="5xx"} 2
`;

  expect(countsIn(others + line(200, "1e+06") + line(499, 2) + line(500, 3))).toEqual({
    requests: 1_000_005,
    failed: 3,
  });
  expect(countsIn(others + old)).toEqual({ requests: 7, failed: 2 });
  expect(countsIn(others)).toEqual({ requests: 0, failed: 0 });
});

// A pod with 10 good requests from before the first read is read in each of these states.
it.each([
  ["goes on", [{ good: 14, bad: 1 }], 5, 1],
  ["restarts", [{ good: 2, bad: 1, restarts: 1 }], 3, 1],
  ["restarts, which its status tells late", [{ good: 2 }, { good: 3, restarts: 1 }], 3, 0],
  [
    "restarts, and has failed more than it had answered",
    [
      { good: 0, bad: 12 },
      { bad: 13, restarts: 1 },
    ],
    13,
    13,
  ],
  ["restarts unseen, so that some requests are missed", [{ good: 12 }, { good: 13, restarts: 1 }], 3, 0],
  ["drains", [{ good: 11, bad: 2, isDraining: true }], 3, 2],
  [
    "fails a read",
    [
      { good: 11, isUnreadable: true },
      { good: 12, isUnreadable: false },
    ],
    2,
    0,
  ],
])("counts for a pod that %s", async (_, states, requests, failed) => {
  const { meter, set } = revision();
  for (const state of [{ good: 10 }, ...states]) {
    set("one", state);
    await meter.read();
  }

  expect(meter.counts).toEqual({ requests, failed });
});

it("tells of a pod that cannot be read only while that pod serves, and of restarts since the first read", async () => {
  const { meter, set } = revision();
  set("one", { restarts: 3 });
  expect(await meter.read()).toBeUndefined();

  set("one", { isUnreadable: true, restarts: 5 });
  expect(await meter.read()).toMatch(/^the pod one: /);
  set("one", { isDraining: true });
  expect([await meter.read(), meter.restarts]).toEqual([undefined, 2]);
});

it("reads five pods of many, and another in the place of one that goes", async () => {
  const { meter, set, pods, asked } = revision();
  for (const name of "abcdefgh") set(name, { good: 100, bad: 100 });
  await meter.read();
  for (const name of "abcdefgh") set(name, { good: 101 });
  pods.delete("a");
  await meter.read();

  expect([asked.join(""), meter.counts]).toEqual(["abcde" + "bcdef", { requests: 4, failed: 0 }]);
});

const eventsOf = (names: string, kinds: string[]) =>
  fc.array(
    fc.record({ name: fc.constantFrom(...names), kind: fc.constantFrom(...kinds), good: fc.nat(20), bad: fc.nat(20) }),
    { maxLength: 60, size: "max" },
  );

/** In each event a pod answers some requests, and is then read. Gives the meter's counts and the true ones. */
async function countsAfter(events) {
  const { meter, set, pods } = revision();
  const truth = { requests: 0, failed: 0 };
  const gone = new Set();
  set("a", { good: 7, bad: 3 });
  await meter.read();
  for (const { name, kind, good, bad } of events) {
    if (gone.has(name)) continue;
    set(name, { isUnreadable: false });
    const pod = pods.get(name);
    if (kind === "drain" || kind === "go" || kind === "restart") await meter.read();
    if (kind.startsWith("restart")) Object.assign(pod, { good: 0, bad: 0, untold: (pod.untold ?? 0) + 1 });
    if (kind === "restart") await meter.read();
    if (kind === "tell") Object.assign(pod, { restarts: pod.restarts + (pod.untold ?? 0), untold: 0 });
    pod.isDraining ||= kind === "drain";
    Object.assign(pod, { good: pod.good + good, bad: pod.bad + bad, isUnreadable: kind === "fail a read" });
    truth.requests += good + bad;
    truth.failed += bad;
    await meter.read();
    if (kind === "go" && pods.delete(name)) gone.add(name);
  }
  for (const pod of pods.values()) pod.isUnreadable = false;
  await meter.read();
  return { counted: meter.counts, truth };
}

const KINDS = ["answer", "restart", "tell", "drain", "go", "fail a read"];

it("has the true counts of up to five pods, where each restart shows in the counts", () =>
  fc.assert(
    fc.asyncProperty(eventsOf("abcde", KINDS), async (events) => {
      const { counted, truth } = await countsAfter(events);
      expect(counted).toEqual(truth);
    }),
    { seed: 1, numRuns: 60 },
  ));

it("counts no request twice, of any number of pods and after any restart", () =>
  fc.assert(
    fc.asyncProperty(eventsOf("aaabbcdefgh", [...KINDS, "restart unseen"]), async (events) => {
      const { counted, truth } = await countsAfter(events);
      expect(counted.failed).toBeLessThanOrEqual(Math.min(truth.failed, counted.requests));
      expect(counted.requests - counted.failed).toBeLessThanOrEqual(truth.requests - truth.failed);
    }),
    { seed: 1, numRuns: 60 },
  ));

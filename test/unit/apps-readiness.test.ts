// What the gate is told about an application, from an API server of canned objects.
import { expect, it } from "vitest";
import { BROKER } from "../../src/apps/eventing/broker";
import { SERVICE } from "../../src/apps/serving";
import { TRIGGER } from "../../src/apps/eventing/trigger";
import { pendingApp } from "../../src/apps/shared/readiness";
import { asForbidden, ClusterError } from "../../src/kube/errors";

const A_SERVICE = { apiVersion: "serving.knative.dev/v1", kind: "Service", name: "hello", namespace: "default" };
const A_TRIGGER = { ...A_SERVICE, apiVersion: "eventing.knative.dev/v1", kind: "Trigger" };
const FORBIDDEN = new ClusterError("forbidden", false, { statusCode: 403, message: "" });
const NEW_REVISION = { latestCreatedRevisionName: "hello-2", latestReadyRevisionName: "hello-1" };

const object = (ready: object, more = {}): any => ({
  metadata: { generation: 2 },
  spec: { broker: "events" },
  status: { observedGeneration: 2, conditions: [{ type: "Ready", ...ready }], ...more },
});

/** Each pending thing on one line, led by whether waiting can help. `found` is the one other object that is asked for. */
async function pendingOf(ref, live, found?: object, pod?: object, events: object[] = []) {
  const client: any = {
    unlessForbidden: () => asForbidden,
    find: async () => (found instanceof Error ? Promise.reject(found) : found),
    text: async () => "HTTP probe did not respond Ready, got status code: 404",
    list: async (path) =>
      /events/.test(path) ? events : !pod ? [] : [{ metadata: {}, ...(/pods/.test(path) && pod) }],
  };
  const pending = await pendingApp({ Service: SERVICE, Broker: BROKER, Trigger: TRIGGER }[ref.kind].readiness!, {
    client,
    ref,
    live,
  });
  return pending
    .map(
      ({ refused, patienceMs, what, detail }) =>
        `${patienceMs ? "doubt" : refused ? "fault" : "wait"} ${what}: ${detail}`,
    )
    .join();
}

const waiting = (reason) => ({ status: { containerStatuses: [{ state: { waiting: { reason, message: "why" } } }] } });

it("takes Ready only at the present generation, and with the newest revision", async () => {
  const ready = { status: "True" };

  expect(await pendingOf(A_SERVICE, object(ready))).toBe("");
  expect(await pendingOf(A_SERVICE, object(ready, { observedGeneration: 1 }))).toMatch(
    /^wait .*no controller has seen/,
  );
  expect(await pendingOf(A_SERVICE, object(ready, NEW_REVISION), object({ status: "Unknown" }))).toMatch(
    /^wait Revision hello-2/,
  );
});

it("quotes a revision that has crashed, with its container's last lines, and leaves the verdict to its restarts", async () => {
  const revision = object({ status: "False", reason: "ExitCode1", message: "Container failed with: a\u001b\nb\n" });

  expect(await pendingOf(A_SERVICE, object({ status: "False" }, NEW_REVISION), revision)).toBe(
    "wait Revision hello-2: ExitCode1: Container failed with: a \n  b",
  );
});

it.each([
  ["ImagePullBackOff", "fault Revision hello-2: ImagePullBackOff: why"],
  ["CreateContainerConfigError", "fault Revision hello-2: CreateContainerConfigError: why"],
  ["ContainerCreating", "wait Revision hello-2: Deploying"],
])("sees a pod in %s before Serving does", async (reason, expected) => {
  const revision = object({ status: "Unknown", reason: "Deploying" });

  expect(await pendingOf(A_SERVICE, object({ status: "Unknown" }, NEW_REVISION), revision, waiting(reason))).toBe(
    expected,
  );
});

it.each([
  [{ started: false }, undefined, "wait Revision hello-2: its startup probe has not passed yet"],
  [{ started: false }, "Startup", "wait Revision hello-2: its startup probe is answered with 404"],
  [{ started: true }, "Startup", "doubt Revision hello-2: its readiness probe fails"],
  [
    { state: { waiting: { reason: "CrashLoopBackOff" } } },
    "Liveness",
    "wait Revision hello-2: its liveness probe is answered with 404. CrashLoopBackOff",
  ],
])("names the probe that counts for a container that is %j", async (status, probe, expected) => {
  const state = { running: { startedAt: "2026-01-01T00:00:00Z" } };
  const pod = {
    status: {
      containerStatuses: [
        { state, ...status },
        { name: "queue-proxy", state },
      ],
    },
  };
  const events = [probe ?? [], "Readiness"].flat().map((kind) => ({
    involvedObject: {},
    message: `${kind} probe failed: HTTP probe failed with statuscode: 404`,
  }));
  const starting = { status: "Unknown" };

  expect(await pendingOf(A_SERVICE, object(starting, NEW_REVISION), object(starting), pod, events)).toContain(expected);
});

it("quotes the Service where the revision may not be read", async () => {
  const live = object({ status: "False", reason: "RevisionFailed" }, NEW_REVISION);

  expect(await pendingOf(A_SERVICE, live, FORBIDDEN)).toBe("doubt Service hello: RevisionFailed");
});

it("waits after a change of labels until the ingress has them, and serves the Service's URL", async () => {
  const labels = { "networking.knative.dev/visibility": "cluster-local" };
  const rules = [{ visibility: "ClusterLocal", hosts: ["hello.local"] }];
  const ingress = (own) => ({
    ...object({ status: "True" }),
    metadata: { generation: 2, labels: own },
    spec: { rules },
  });
  const waits = async (url, found) => {
    const revisions = { latestCreatedRevisionName: "hello-1", latestReadyRevisionName: "hello-1" };
    const live = {
      ...object({ status: "True" }, { url, address: { url: "https://hello.local" }, ...revisions }),
      metadata: { generation: 2, labels },
    };
    const client: any = {
      unlessForbidden: () => asForbidden,
      find: async () => (found instanceof Error ? Promise.reject(found) : found),
    };
    return (await pendingApp(SERVICE.readiness!, { client, ref: A_SERVICE, live, before: object({}) })).length > 0;
  };

  expect(await waits("http://hello.local", ingress({}))).toBe(true);
  expect(await waits("http://hello.example.com", ingress(labels))).toBe(true);
  expect(await waits("http://hello.local", ingress({ ...labels, "serving.knative.dev/route": "hello" }))).toBe(false);
  expect(await waits("http://hello.example.com", FORBIDDEN)).toBe(true);
  expect(await waits("http://hello.local", FORBIDDEN)).toBe(false);
  await expect(waits("http://hello.local", new ClusterError("no answer"))).rejects.toThrow("no answer");
});

it("tells a Trigger's faults from its waiting", async () => {
  const unseen = object({}, { observedGeneration: undefined });

  expect(await pendingOf(A_TRIGGER, object({ status: "False", reason: "Unable to get the Subscriber's URI" }))).toMatch(
    /^fault/,
  );
  expect(await pendingOf(A_TRIGGER, object({ status: "False", reason: "NotSubscribed" }))).toMatch(/^wait/);
  expect(await pendingOf(A_TRIGGER, unseen)).toBe("fault Trigger hello: there is no Broker events in its namespace");
  expect(await pendingOf(A_TRIGGER, unseen, {})).toMatch(/^doubt/);
});

// The reasons are those of Kafka's controller, which the sandbox cannot run.
it.each([
  ["Failed to get broker auth secret", "fault"],
  ["Topic is not present or invalid", "fault"],
  ["Failed to create topic: knative-broker-default-hello", "fault"],
  ['failed to get configmap default/config: configmap "config" not found', "doubt"],
  ["Data plane not available", "doubt"],
  ["NoAddress", "doubt"],
  ["ProbeStatus", "wait"],
])("takes a Broker's %j for a %s", async (reason, verdict) => {
  const found = await pendingOf({ ...A_TRIGGER, kind: "Broker" }, object({ status: "False", reason }));

  expect(found).toBe(`${verdict} Broker hello: ${reason}`);
});

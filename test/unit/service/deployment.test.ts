// The messages for what Kubernetes refuses in a revision's Deployment. test/tools has a real API server judge the rules.
import { expect, it } from "vitest";
import { formatProblem } from "../../../src/core/problems";
import { UNKNOWN } from "../../../src/core/unknown";
import { service } from "./support";

const stackWith = (config) => ({ parts: { serving: { config } } });
const shown = (args, given = {}) => service(args, given).problems.map(formatProblem).join("\n");

const LIMITED = { defaults: { "revision-memory-limit": "200M" } };
const QUEUE = "queue.sidecar.serving.knative.dev";

it("names the default limit that a request is above, in the stack or on the cluster", () => {
  const args = { resources: { requests: { memory: "2Gi" } } };

  expect(shown(args, stackWith(LIMITED))).toContain(
    "resources.requests.memory: the memory request 2Gi is above the limit 200M, from serving.config.defaults.revision-memory-limit of the KnativeStack.",
  );
  expect(shown(args, { config: LIMITED })).toContain(
    "from revision-memory-limit in Serving's ConfigMap config-defaults",
  );
  expect(shown(args)).toBe("");
});

it.each([
  [{ resources: { requests: { "nvidia.com/gpu": "1" } } }, "needs a limit that equals the request"],
  [{ resources: { limits: { "nvidia.com/gpu": "0.5" } } }, "is not a whole number of nvidia.com/gpu"],
  [{ resources: { limits: { "hugepages-2Mi": "4Mi" } } }, "only to a container with an amount of cpu or memory"],
  [{ podAnnotations: { [`${QUEUE}/cpu-resource-limit`]: "10m" } }, "the queue-proxy's cpu request 25m, from"],
])("refuses %j", (args, message) => {
  expect(shown(args, stackWith({}))).toContain(message);
});

it.each([
  { resources: { limits: { memory: "1288490188800m", "nvidia.com/gpu": "1" } } },
  { resources: { requests: { "nvidia.com/gpu": "1", memory: "2Gi" }, limits: UNKNOWN } },
  { resources: { limits: { "hugepages-2Mi": "4Mi" } } },
  { initContainers: [{ image: "setup:1", resources: { requests: { memory: "2Gi" } } }] },
  { startupProbe: { path: "/healthz" } },
  { readinessProbe: { httpGet: { scheme: "https" } } },
])("accepts %j under a default limit", (args) => {
  expect(shown(args, stackWith({ ...LIMITED, features: { "kubernetes.podspec-init-containers": "enabled" } }))).toBe(
    "",
  );
});

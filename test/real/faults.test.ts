// Faults that waiting cannot heal. The timeout is far away, so each failure here came by the diagnosis.
import { beforeAll, expect, it } from "vitest";
import type { Project } from "../sandbox/project";
import { useRealSandbox } from "./support";

const sandbox = useRealSandbox();
let project: Project;

const dependent = `new k8s.core.v1.ConfigMap("app", { metadata: { name: "app" } }, { dependsOn: [stack.serving] });`;
// The preview would refuse the bad values, and these tests are about what gets past it.
const skipChecks = ["config-value", "pod-security"];
const withServing = (serving: object, more = {}) =>
  project.stack({ serving, eventing: { enabled: false }, timeoutSeconds: 300, skipChecks, ...more }, "{}", dependent);
const BAD_VALUE = { config: { autoscaler: { "stable-window": "soon" } } };

beforeAll(async () => {
  sandbox.shortenDrains();
  project = await sandbox.project("faults");
});

it("quotes Pod Security's refusal of the Operator's own pods", async () => {
  const operator = { workloads: { "knative-operator": { securityContext: { runAsUser: 0 } } } };

  const output = await withServing({}, { podSecurity: "restricted", operator }).upFails();

  expect(output).toMatch(
    /Operator 1.23.0 cannot roll out.\n\s+Deployment knative-operator: .*violates PodSecurity.*runAsUser=0/,
  );
  expect(output.match(/^\s+error: /gm)).toHaveLength(1);
  await project.destroy();
});

it("quotes the last message of a container that crashes in a first install", async () => {
  const output = await withServing(BAD_VALUE).upFails();

  expect(output).toMatch(/Serving 1.23.0 cannot roll out.\n\s+Deployment [\w-]+: CrashLoopBackOff: .*stable-window/);
  expect(await sandbox.api.get("ConfigMap", "default/app")).toBeUndefined();
});

it("does not hold the earlier crashes against the update that mends them", async () => {
  await withServing({}).up();

  expect(await sandbox.api.get("ConfigMap", "default/app")).toBeDefined();
});

it("quotes a webhook's denial, and does so again on a rerun", async () => {
  const denial = /cannot roll out.\n\s+The Operator: .*denied the request: .*stable-window/;

  expect(await withServing(BAD_VALUE).upFails()).toMatch(denial);
  expect(await project.upFails()).toMatch(denial);
});

it("quotes the API server's refusal of an object", async () => {
  const output = await withServing({ kourier: { serviceType: "NodePort", httpNodePort: 80 } }).upFails();

  expect(output).toMatch(/cannot roll out.\n\s+The Operator: .*Service "kourier" is invalid: .*nodePort/);
});

// A stack and an application of each kind, which the second release deployed and the working tree takes over.
import { expect, it } from "vitest";
import { pathOf } from "../sandbox/api";
import { until } from "../sandbox/processes";
import { APP_IMAGE, call, receivedEvents, sendEvent } from "../sandbox/real/apps";
import { FORMATS, useRelease } from "../sandbox/released";
import { livePods, underRequests, useRealSandbox } from "./support";

const sandbox = useRealSandbox();

const APPS = `
  const after = { dependsOn: [stack] };
  const env = [{ name: "LEVEL", value: "info" }];
  new KnativeService("vault", { image: "${APP_IMAGE}", env: [{ name: "TOKEN", value: pulumi.secret("hunter2") }], timeoutSeconds: 3 }, after);
  const resources = { limits: { cpu: "0.5" } };
  const hello = new KnativeService("hello", { image: "${APP_IMAGE}", env, resources, scale: { min: 1 }, domains: ["hello.example.com"] }, after);
  const broker = new KnativeBroker("events", { delivery: { retry: 1, deadLetter: hello } }, after);
  const trigger = new KnativeTrigger("orders", { broker, filter: { type: "order" }, subscriber: hello }, { retainOnDelete: true });
  exports.apps = [hello.url, hello.internalUrl, hello.revision, hello.ref, broker.url, broker.ref, trigger.name, trigger.namespace];`;

const KINDS = {
  "operator.knative.dev/v1beta1": ["KnativeServing", "KnativeEventing"],
  "serving.knative.dev/v1": ["Service", "Revision"],
  "serving.knative.dev/v1beta1": ["DomainMapping"],
  "networking.internal.knative.dev/v1alpha1": ["ClusterDomainClaim"],
  "eventing.knative.dev/v1": ["Broker", "Trigger"],
};

/** Each object with what a replacement or a write would change, and each pod that keeps running. */
async function objects(): Promise<string[]> {
  const lists = Object.entries(KINDS).flatMap(([apiVersion, kinds]) =>
    kinds.map(async (kind) => {
      const { items } = await sandbox.api.call("GET", pathOf(kind, "", apiVersion));
      return items.map(
        ({ metadata }) =>
          `${kind} ${metadata.name} ${metadata.uid} ${kind === "KnativeServing" || metadata.generation}`,
      );
    }),
  );
  const pods = (await livePods(sandbox, ""))
    .map(({ metadata }) => `Pod ${metadata.name}`)
    .filter((pod) => !pod.startsWith("Pod knative-operator-"));
  // The Service with a secret gets a new revision, which is looked at apart.
  return [...(await Promise.all(lists)).flat(), ...pods].filter((line) => !line.includes(" vault"));
}

const SECRET_FILE = "{ apiVersion: v1, kind: Secret, metadata: { name: extra }, stringData: { key: hunter3 } }";

const ARGS = {
  serving: {
    domain: "apps.test",
    additionalManifests: ["secret.yaml"],
    kourier: { loadBalancerSourceRanges: ["10.0.0.0/8"] },
  },
  timeoutSeconds: 120,
};

it("replaces nothing, restarts only the Operator, and goes on answering and delivering", async () => {
  const project = await sandbox.project("released");
  const backToWorkingTree = await useRelease(project, FORMATS[2]);
  await project.file("secret.yaml", SECRET_FILE).stack(ARGS, "{}", APPS).up();
  const [before, outputs] = [await objects(), await project.outputs()];
  const [, internalUrl, , , brokerUrl] = outputs.apps;

  backToWorkingTree();
  const { changes } = await project.preview();
  const { result, lost } = await underRequests(
    () => call(`http://${outputs.ingressIp}`, { headers: { host: "hello.example.com" } }),
    () => project.up(),
  );

  // The manifest moves into a Secret, Kourier's Service gets its ranges as an annotation, and the Trigger the stamp that it is retained.
  // A secret of env moves into a Secret too.
  expect(changes.map((change) => change.replace(/-\w{12}$/, "")).sort()).toEqual([
    "create knative-operator-manifest",
    "create vault-secrets",
    "create vault-secrets-in-use",
    "create vault-secrets-of-revision",
    "delete knative-operator-manifest",
    "update knative-operator-deployment-knative-operator",
    "update knative-serving",
    "update orders-trigger",
    "update vault-service",
  ]);
  expect(lost).toEqual([]);
  expect(JSON.stringify(await sandbox.api.list("ConfigMap"))).not.toContain("hunter3");
  expect(result).not.toMatch(/\[[a-z-]+\]$/m);
  expect([await objects(), await project.outputs()]).toEqual([before, outputs]);
  expect(new Set(before.map((line) => line.split(" ")[0]))).toEqual(new Set([...Object.values(KINDS).flat(), "Pod"]));
  const vault = "http://vault.default.svc.cluster.local";
  expect([(await call(vault)).body, (await call(`${vault}/env/TOKEN`)).body]).toEqual([
    "Hello from vault-00002\n",
    "hunter2",
  ]);
  expect((await project.preview()).changes).toEqual([]);
  const id = await sendEvent(brokerUrl, "order");
  await until("the event", async () => (await receivedEvents(internalUrl)).includes(id));
});

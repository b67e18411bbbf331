// A cluster whose Eventing is newer than the catalog: a bare API server with a CRD that has a field which our tables lack.
import { afterAll, beforeAll, expect, it } from "vitest";
import { CATALOG_MINORS, minorNumber } from "../../src/catalog/releases";
import { openSandbox, type Sandbox } from "../sandbox/base";
import { until } from "../sandbox/processes";
import { CORE_TOOLS } from "../sandbox/tool-list";
import { tools } from "../sandbox/tools";

const KNOWN = `${CATALOG_MINORS.at(-1)}.0`;
const NEWER = `1.${minorNumber(KNOWN) + 1}.0`;

const object = (properties: object) => ({ type: "object", properties });
const spec = object({ delivery: object({ retry: { type: "integer" }, newField: { type: "string" } }) });
const BROKERS = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "brokers.eventing.knative.dev" },
  spec: {
    group: "eventing.knative.dev",
    scope: "Namespaced",
    names: { kind: "Broker", plural: "brokers" },
    versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: object({ spec }) } }],
  },
};

let sandbox: Sandbox;

beforeAll(async () => {
  sandbox = await openSandbox(await tools(CORE_TOOLS), {
    address: "127.0.0.1",
    serviceRange: "10.96.0.0/16",
    hasNode: false,
  });
  await sandbox.api.apply(BROKERS);
  await until("the CRD", () => sandbox.api.call("GET", "/apis/eventing.knative.dev/v1/brokers"));
});
afterAll(() => sandbox?.stop());

it("leaves a field to the CRD of a newer Eventing, and refuses it on a known one", async () => {
  const project = await sandbox.project("newer");
  const previewOn = async (version: string, field: string): Promise<string> => {
    await sandbox.api.apply({
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: "MutatingWebhookConfiguration",
      metadata: { name: "webhook.eventing.knative.dev", labels: { "app.kubernetes.io/version": version } },
    });
    project.file(
      "index.js",
      `new (require("knative-stack").KnativeBroker)("events", { delivery: { retry: 3, ${field}: "PT1M" } });`,
    );
    return project.pulumi("preview", "--diff").then(
      ({ output }) => `Passed: ${output}`,
      (error) => `Failed: ${error.message}`,
    );
  };

  const passed = await previewOn(NEWER, "newField");
  expect(passed).toMatch(/^Passed.*delivery.newField: this is new to knative-stack/s);
  expect(passed).toMatch(/newField *: "PT1M"/);
  expect(await previewOn(NEWER, "newFeild")).toMatch(/^Failed.*newFeild: field not declared in schema/s);
  expect(await previewOn(KNOWN, "newField")).toMatch(/^Failed.*delivery.newField: there is no such arg/s);
});

// The fields that the Operator's spec lacks, and the Gateway API's args.
import { load } from "js-yaml";
import { expect, it } from "vitest";
import { CATALOG_MINORS } from "../../src/catalog/releases";
import { UNKNOWN } from "../../src/core/unknown";
import { gatewaysOf } from "../../src/stack/addons";
import { operatorOf, plan } from "../../src/stack/plan";
import { workloadsNeedingBudgets } from "../../src/stack/plan/render/budgets";
import { addsFields, patchesOf } from "../../src/stack/plan/render/patches";
import { importText, resource, yaml } from "./cli/command";
import { eventingSpec, lines, pinned, servingSpec } from "./support";

const ENFORCE = "pod-security.kubernetes.io/enforce";
const patched = (args) =>
  plan(pinned(args))
    .parts.flatMap(patchesOf)
    .filter(addsFields)
    .map(({ name }) => name);

it("patches nothing unasked", () => {
  expect(patched({ replicas: 2, scheduling: { nodeSelector: { a: "b" } } })).toEqual([]);
});

it("adds for restricted Pod Security only what a pod lacks, by the arg or by the label", () => {
  const namespaceLabels = { [ENFORCE]: "restricted" };
  const { podPatches } = operatorOf(plan(pinned({ operator: { namespaceLabels } })));

  expect(patched({ podSecurity: "restricted" })).toEqual(["request-reply"]);
  expect(patched({ eventing: { namespaceLabels } })).toEqual(["request-reply"]);
  expect(podPatches["knative-operator"]).toEqual({
    containers: [{ name: "knative-operator", securityContext: { seccompProfile: { type: "RuntimeDefault" } } }],
  });
});

it("lets a part's own level win", () => {
  const args = { podSecurity: "restricted", eventing: { namespaceLabels: { [ENFORCE]: "baseline" } } };

  expect(patched(args)).toEqual([]);
  expect(plan(pinned(args)).namespaces.map(({ labels }) => labels?.[ENFORCE])).toEqual([
    "restricted",
    "restricted",
    "baseline",
  ]);
});

it.each(CATALOG_MINORS.slice(-8))("can run Knative %s with Kafka under restricted Pod Security", (version) => {
  const eventing = { kafka: { bootstrapServers: ["a:1"] } };
  expect(lines(plan({ version, podSecurity: "restricted", eventing }).problems)).toEqual([]);
});

it("refuses restricted Pod Security for a source that ships a field against it", () => {
  const { problems } = plan(pinned({ podSecurity: "restricted", eventing: { sources: { rabbitmq: true } } }));
  expect(lines(problems)).toContainEqual(
    expect.stringContaining("refuse the pods of rabbitmq-webhook, for their capabilities"),
  );
});

it.each([
  ["eventing-webhook", undefined, 3],
  ["eventing-webhook", 2, 2],
  // This autoscaler has another name than its workload, so the Operator gives it the larger count.
  ["mt-broker-filter", 2, 3],
])(
  "writes the autoscaler of %s, with %s of its own and 3 shared replicas, at the minimum %i",
  (name, replicas, minReplicas) => {
    const { manifests } = operatorOf(
      plan(pinned({ replicas: 3, eventing: { workloads: { [name]: { replicas, maxReplicas: 9 } } } })),
    );
    expect(manifests.map(({ text }) => load(text))).toMatchObject([{ spec: { minReplicas, maxReplicas: 9 } }]);
  },
);

it("mounts no autoscaler while a count is unknown", () => {
  const { operator, parts } = plan(pinned({ serving: { workloads: { activator: { maxReplicas: UNKNOWN } } } }));
  expect([operator?.manifests, parts[0].spec.additionalManifests]).toEqual([
    [],
    [{ URL: expect.stringContaining(UNKNOWN) }],
  ]);
});

it("gives the broker budgets and request-reply its replicas from two replicas on", () => {
  const budgeted = (args) =>
    plan(pinned(args)).parts.flatMap((part) => workloadsNeedingBudgets(part, part.spec).map(({ name }) => name));
  const replicasOf = (eventing) =>
    eventingSpec(eventing).workloads.find(({ name }) => name === "request-reply")?.replicas;

  expect(budgeted({})).toEqual([]);
  expect(budgeted({ replicas: 2 })).toEqual(["imc-dispatcher", "mt-broker-filter", "mt-broker-ingress"]);
  expect(
    [{}, { replicas: 3 }, { replicas: 3, workloads: { "request-reply": { replicas: 1 } } }].map(replicasOf),
  ).toEqual([undefined, 3, 1]);
});

it("renders the Gateways, knows which need an address, and imports them again", async () => {
  const gatewayApi = {
    externalGateway: { name: "public", namespace: "edge", className: "envoy" },
    localGateway: { name: "private", namespace: "edge", className: "envoy", service: "edge/inside" },
  };
  const bare = { ...gatewayApi, localGateway: { ...gatewayApi.localGateway, service: "inside" } };
  const spec = servingSpec({ ingress: "gateway-api", gatewayApi: bare });

  expect(load(spec.config.gateway["local-gateways"])).toEqual([
    { class: "envoy", gateway: "edge/private", service: "edge/inside" },
  ]);
  expect(gatewaysOf(spec).map(({ name, needsAddress }) => [name, needsAddress])).toEqual([
    ["public", true],
    ["private", false],
  ]);
  expect((await importText(yaml(resource("serving", spec)))).args.serving.gatewayApi).toEqual(gatewayApi);
});

// The generated fields of the applications' specs, and how the generator reads its sources.
import { describe, expect, it } from "vitest";
import { Definitions } from "../../scripts/catalog/specs/definitions";
import { addSpec } from "../../scripts/catalog/specs/knative";
import { addKubernetesTypes } from "../../scripts/catalog/specs/kubernetes";
import { tableRows, typesModule } from "../../scripts/catalog/specs/output";
import { FIELDS } from "../../src/catalog/spec-fields";
import { fieldAt } from "../../src/core/conform";

describe("the generated fields", () => {
  // A new release could bring a destination under a new name, which no check would then look at.
  it("have no destination or delivery but those that Eventing's checks know", () => {
    const having = (field) => Object.keys(FIELDS).filter((name) => field in FIELDS[name].fields);

    expect(having("uri")).toEqual(["Destination", "ExtendedDestination", "Step", "SubscriptionReply"]);
    expect(having("deadLetterSink")).toEqual(["BranchDelivery", "Delivery", "KafkaSourceDelivery"]);
  });

  it("share one object between all fields of a type", () => {
    expect(fieldAt(FIELDS.SequenceSpec, "steps", "delivery", "deadLetterSink")).toBe(FIELDS.Destination);
    expect(fieldAt(FIELDS.TriggerSpec, "filters", "any", "not")).toBe(FIELDS.Filter);
  });
});

describe("the generator", () => {
  const GO = [
    "type PodSpec struct {",
    '\tNamed `json:",inline"`',
    '\t// Old string `json:"old"`',
    '\tPorts []Port `json:"ports,omitempty"`',
    '\tLimits Amounts `json:"limits"`',
    "}",
    "type Named struct {",
    '\tName *string `json:"name"`',
    "}",
    "type Port struct {",
    '\tNumber   int32 `json:"number"`',
    '\tHostPort int32 `json:"hostPort"`',
    "}",
    "type Amounts map[string]resource.Quantity",
  ].join("\n");

  function withPod() {
    const definitions = new Definitions();
    addKubernetesTypes(definitions, "PodSpec", (path) => (path.includes("/core/") ? GO : ""));
    return definitions;
  }

  it("reads Go's structs, with their embedded structs, lists and maps", () => {
    expect(withPod().named("PodSpec").fields).toEqual({
      name: "string",
      ports: { list: { named: "Port" } },
      limits: { map: "int-or-string" },
    });
  });

  it("gives a shared type the fields from all of its places", () => {
    const definitions = new Definitions();
    addSpec(definitions, "OneSpec", { fields: { delivery: { fields: { retry: "integer" } } } });
    addSpec(definitions, "OtherSpec", { fields: { delivery: { fields: { timeout: "string" } } } });

    expect(tableRows(definitions, ["OneSpec"])).toEqual([
      ["Delivery", { fields: { retry: "integer", timeout: "string" } }],
      ["OneSpec", { fields: { delivery: { named: "Delivery" } } }],
    ]);
  });

  it("keeps of a pod what Serving's CRD lists, and takes from Kubernetes what the CRD leaves open", () => {
    const definitions = withPod();
    const spec = { fields: { ports: { list: { fields: { number: "integer" } } }, limits: "any", timeout: "integer" } };
    addSpec(definitions, "ServiceSpec", { fields: { template: { fields: { spec } } } } as never);

    expect(definitions.named("ServingPodSpec").fields).toEqual({
      ports: { list: { named: "ServingPort" } },
      limits: { map: "int-or-string" },
      timeout: "integer",
    });
    expect(definitions.named("ServingPort").fields).toEqual({ number: "integer" });
    expect(typesModule(definitions, ["ServiceSpec"])).toContain(
      "export type ServingPodSpec = Given<k8s.types.output.core.v1.PodSpec> & {\n  timeout?: number | Unknown;\n};",
    );
  });
});

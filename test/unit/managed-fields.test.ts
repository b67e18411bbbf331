// What an object's first update removes, after a provider from 4.29 on has created the object. The API server's part is in test/real.
import { expect, it } from "vitest";
import { asMergePatch, isOurField, keptByDryRun } from "../../src/core/managed-fields";
import { UNKNOWN } from "../../src/core/unknown";

const volumes = { 'k:{"name":"a"}': { ".": {}, "f:name": {}, "f:emptyDir": {} } };
const fieldsV1 = { "f:spec": { ".": {}, "f:sink": { ".": {}, "f:ref": { "f:name": {} } }, "f:volumes": volumes } };
const created = { sink: { ref: { name: "a" } }, volumes: [{ name: "a", emptyDir: {} }] };

const metadataOf = (manager = "pulumi-kubernetes", more = {}) => ({
  annotations: { "knative-stack/owner": "urn" },
  managedFields: [{ manager, operation: "Update", fieldsV1, ...more }],
});

it.each([
  ["no edit", {}, []],
  ["a new value", { sink: { ref: { name: "b" } } }, []],
  ["a value that is not known yet", { sink: UNKNOWN }, []],
  ["a swapped field", { sink: { uri: "http://b" } }, ["spec.sink.ref"]],
  ["a removed map", { sink: undefined }, ["spec.sink"]],
  ["another entry of a list", { volumes: [{ name: "b", emptyDir: {} }] }, ["spec.volumes"]],
  ["a swapped field in an entry of a list", { volumes: [{ name: "a", secret: {} }] }, ["spec.volumes"]],
])("finds what a dry run keeps after %s", (_, edit, paths) => {
  expect(keptByDryRun(metadataOf(), { spec: { ...created, ...edit } }).map((path) => path.join("."))).toEqual(paths);
});

it("counts only the managers whose fields the provider takes over, and none before an adoption", () => {
  const keeps = (metadata) => keptByDryRun(metadata, { spec: {} }).length > 0;

  expect([metadataOf(), metadataOf("kubectl-client-side-apply")].map(keeps)).toEqual([true, true]);
  expect(
    [metadataOf("helm"), metadataOf(undefined, { subresource: "status" }), { ...metadataOf(), annotations: {} }].map(
      keeps,
    ),
  ).toEqual([false, false, false]);
});

it("takes the fields of the create for the program's own, and not those of kubectl", () => {
  expect([metadataOf(), metadataOf("kubectl-patch")].map((each) => isOurField(each, ["spec", "sink"]))).toEqual([
    true,
    false,
  ]);
});

it("writes a removed field as a null, and a list as a whole", () => {
  const spec = { sink: { uri: "http://b" }, volumes: [{ name: "b" }] };

  expect(asMergePatch(metadataOf(), { spec })).toEqual({ spec: { ...spec, sink: { uri: "http://b", ref: null } } });
});

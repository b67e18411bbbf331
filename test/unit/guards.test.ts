import { expect, it } from "vitest";
import { PLAIN_PROVIDER } from "../../src/core/ownership";
import { UNKNOWN } from "../../src/core/unknown";
import { checkCreatedAgain, checkMissing, checkRivals } from "../../src/engine/guards/after-writes";
import { guardOwnedObjects } from "../../src/engine/guards/before-writes";
import { plan } from "../../src/stack/plan";
import { owner, cluster, EMPTY, object, URN } from "./live";
import { lines } from "./support";

const ARGS = { version: "1.23", eventing: { enabled: false } };
const OURS = { "knative-stack/owner": URN };
const RETAINED = { ...OURS, "knative-stack/retained": "true" };
const THEIRS = { "knative-stack/owner": URN.replace("prod", "other") };

const stackOn = (facts, provider = {}) => owner(plan(ARGS), facts, { provider: { ...PLAIN_PROVIDER, ...provider } });

/** The policies that a stack gives a namespace, a CRD and a custom resource. */
const { ownedObjects } = stackOn({ ...EMPTY, operatorObjects: [object("CustomResourceDefinition", "a")] });
const ids = (problems) => [...problems].map(({ id }) => id);
const child = (kind, hasId, annotations: object = OURS) => ({
  ...ownedObjects.find((owned) => owned.kind === kind),
  ...{ kind, name: "a", path: "serving", hasId },
  live: object(kind, "a", { annotations }),
});

it("misses what has an id and is gone or going, and not what is still to be created", () => {
  const children = [
    { ...child("Namespace", true), live: undefined },
    { ...child("ConfigMap", true), live: object("ConfigMap", "a", { terminating: true }) },
    { ...child("Service", false), live: undefined },
    child("Deployment", true),
  ];

  expect(lines(checkMissing(children))).toEqual([expect.stringContaining("Namespace a and ConfigMap a are in the")]);
});

it("takes another stack's owner annotation for a rival's, unless preflight saw that stack", () => {
  const taken = [object("Namespace", "a", { annotations: THEIRS })];

  expect(ids(checkRivals(stackOn(EMPTY), taken))).toEqual(["concurrent-install"]);
  expect(ids(checkRivals(stackOn(cluster(ARGS, THEIRS)), taken))).toEqual([]);
  expect(
    ids(checkRivals(stackOn(EMPTY), [object("Namespace", "a"), object("Role", "a", { annotations: {} })])),
  ).toEqual([]);
});

it.each<[string, string | undefined, object, boolean, object?]>([
  ["a replaced provider", "urn:c::1", { reference: "urn:c::2" }, true],
  ["a provider that a preview replaces", "urn:c::1", { reference: `urn:c::${UNKNOWN}` }, true],
  ["the same provider", "urn:c::1", { reference: "urn:c::1" }, false],
  ["a provider renamed with an alias", "urn:c::1", { reference: "urn:d::1" }, false],
  // For these three the engine asks the provider, so only the children's ids tell.
  ["default to explicit", "default", { reference: `urn:c::${UNKNOWN}` }, false],
  ["explicit to default", "urn:c::1", { reference: "default" }, false],
  ["another provider", "urn:c::1", { reference: "urn:d::2" }, false],
  ["retained objects", "urn:c::1", { reference: "urn:c::2" }, false, RETAINED],
  ["another stack's objects", "urn:c::1", { reference: "urn:c::2" }, false, THEIRS],
  ["an install without the provider annotation", undefined, { reference: "urn:c::1" }, false],
])("judges by the annotations: %s", (_, written, provider, refused, owner = OURS) => {
  const facts = cluster(ARGS, { ...owner, "knative-stack/provider": written });

  expect(ids(guardOwnedObjects(stackOn(facts, provider)))).toEqual(refused ? ["provider-change"] : []);
});

const [all, none] = [() => true, () => false];
const kept = child("Role", true);

// prettier-ignore
it.each<[string, any[], any, boolean, string[]]>([
  ["every child", [child("Namespace", false), child("KnativeServing", false)], undefined, true, ["provider-change"]],
  ["every retained child", [child("Namespace", false, RETAINED)], undefined, true, []],
  ["the same with a strict provider", [child("Namespace", false, RETAINED)], undefined, false, ["adopt-provider"]],
  ["a replaced custom resource", [kept, child("KnativeServing", false)], all, false, []],
  ["a replaced namespace", [kept, child("Namespace", false)], all, true, ["namespace-removal"]],
  ["a replaced CRD", [kept, child("CustomResourceDefinition", false)], all, true, ["operator-removal"]],
  ["a CRD that a killed update did not record", [kept, child("CustomResourceDefinition", false)], none, true, []],
  ["the same with a strict provider", [kept, child("CustomResourceDefinition", false)], none, false, ["adopt-provider"]],
  ["an object to adopt", [kept, child("Namespace", false, {})], none, false, []],
])("judges a preview that creates what exists: %s", (_, children, isInState, upserts, expected) => {
  expect(ids(checkCreatedAgain(children, stackOn(cluster(ARGS), { upserts }), isInState))).toEqual(expected);
});

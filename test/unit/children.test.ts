import { expect, it } from "vitest";
import { UNKNOWN } from "../../src/args/unknown";
import { plan } from "../../src/plan";
import { checkCreatedAgain, checkMissing, checkRivals } from "../../src/plan/live/children";
import { checkProviderChange, PLAIN_PROVIDER } from "../../src/plan/live/provider";
import { situationOf } from "../../src/plan/live/situation";
import { cluster, EMPTY, object, URN } from "./live";
import { lines } from "./support";

const ARGS = { version: "1.23", eventing: { enabled: false } };
const OURS = { "knative-stack/owner": URN };
const RETAINED = { ...OURS, "knative-stack/retained": "true" };
const THEIRS = { "knative-stack/owner": URN.replace("prod", "other") };

const situation = (facts, provider = {}) =>
  situationOf(plan(ARGS), facts, { urn: URN, aliases: [], provider: { ...PLAIN_PROVIDER, ...provider } });
const ids = (problems) => [...problems].map(({ id }) => id);
const child = (kind, hasId, annotations: object = OURS) => ({
  apiVersion: kind.startsWith("Knative") ? "operator.knative.dev/v1beta1" : "v1",
  ...{ kind, name: "a", part: "serving", hasId },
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

it("takes another stack's stamp for a rival's, unless preflight saw that stack", () => {
  const taken = [object("Namespace", "a", { annotations: THEIRS })];

  expect(ids(checkRivals(situation(EMPTY), taken))).toEqual(["concurrent-install"]);
  expect(ids(checkRivals(situation(cluster(ARGS, THEIRS)), taken))).toEqual([]);
  expect(
    ids(checkRivals(situation(EMPTY), [object("Namespace", "a"), object("Role", "a", { annotations: {} })])),
  ).toEqual([]);
});

it.each<[string, string | undefined, object, boolean, object?]>([
  ["default to explicit", "default", { stamp: `urn:c::${UNKNOWN}` }, true],
  ["explicit to default", "urn:c::1", { stamp: "default" }, true],
  ["a replaced provider", "urn:c::1", { stamp: "urn:c::2" }, true],
  ["a replaced provider on a new engine", "urn:c::1", { stamp: "urn:c::2", comparedByConfig: true }, true],
  ["another provider on a new engine", "urn:c::1", { stamp: "urn:d::2", comparedByConfig: true }, false],
  ["a provider renamed with an alias", "urn:c::1", { stamp: "urn:d::1" }, false],
  ["an alias of the default provider", "default", { stamp: "urn:c::1", wasDefault: true }, false],
  ["retained objects", "default", { stamp: "urn:c::1" }, false, RETAINED],
  ["another stack's objects", "default", { stamp: "urn:c::1" }, false, THEIRS],
  ["an install without the stamp", undefined, { stamp: "urn:c::1" }, false],
])("judges by the stamps: %s", (_, written, provider, refused, owner = OURS) => {
  const facts = cluster(ARGS, { ...owner, "knative-stack/provider": written });

  expect(ids(checkProviderChange(situation(facts, provider)))).toEqual(refused ? ["provider-change"] : []);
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
  expect(ids(checkCreatedAgain(children, situation(cluster(ARGS), { upserts }), isInState))).toEqual(expected);
});

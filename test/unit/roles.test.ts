import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { APPLICATION_ROLES, applicationChildOf, childName, STACK_ROLES, stackChildOf } from "../../src/core/roles";

/** Texts that are made of the table's own words, and of characters that mean something in a pattern. */
const WORDS = "serving operator eventing step role drain issuer trust files in-use renew service a.b ns/x ( $& * \n";
const awkward = fc
  .array(fc.constantFrom(...WORDS.split(" ")), { minLength: 1, maxLength: 4 })
  .map((words) => words.join("-"));

function subjectsOf({ name, subjects }, kind) {
  if (!name.includes("<subject>")) return fc.constant(undefined);
  // No text of the user's goes into the name of a release's patch.
  if (name.startsWith("release-")) return fc.constantFrom("5-percent", "end", "verdict", "wake-1", "sleep-1");
  if (subjects !== "kind") return subjects ? fc.constantFrom(...subjects) : awkward;
  const start = kind.toLowerCase();
  return fc.oneof(
    fc.constant(start),
    awkward.map((rest) => `${start}-${rest}`),
  );
}

/** A child of any role in the table, with the type of its resource. */
function childrenOf(roles, parts) {
  const each = Object.entries(roles).flatMap(([role, naming]) =>
    (naming.kinds ?? ["Service", "Deployment", "Trigger"]).map((kind) =>
      fc.record({
        child: fc.record({ role: fc.constant(role), part: parts, subject: subjectsOf(naming, kind) }),
        type: fc.constant(`kubernetes:group/v1:${kind}${naming.isPatch ? "Patch" : ""}`),
      }),
    ),
  );
  return fc.oneof(...each);
}

describe.each([
  ["a stack", childrenOf(STACK_ROLES, fc.constantFrom("operator", "serving", "eventing")), stackChildOf],
  ["an application", childrenOf(APPLICATION_ROLES, fc.constant(undefined)), applicationChildOf],
])("a child of %s", (_, children, childOf) => {
  it("has its role, part and subject read back from its name", () => {
    fc.assert(
      fc.property(awkward, children, (component, { child, type }) => {
        expect(childOf(component, { name: childName(component, child), type })).toEqual({ ...child });
      }),
      { seed: 32, numRuns: 2000 },
    );
  });

  it("is still known after the component was renamed", () => {
    fc.assert(
      fc.property(children, ({ child, type }) => {
        expect(childOf("new", { name: childName("old", child), type })).toEqual({ ...child });
      }),
      { seed: 33, numRuns: 500 },
    );
  });

  it("is not taken for a resource of the user's", () => {
    expect(childOf("shop", { name: "shop-serving-settings", type: "kubernetes:core/v1:ConfigMap" })).toBeUndefined();
    expect(childOf("shop", { name: "shop-serving-namespace", type: "aws:s3/bucket:Bucket" })).toBeUndefined();
  });
});

it.each([
  [{ role: "object", subject: "service-prod/shop" }, "shop-service-prod/shop"],
  [{ role: "domainClaim", subject: "example.com" }, "shop-claim-example.com"],
  [{ role: "domain", subject: "example.com" }, "shop-domain-example.com"],
  [{ role: "kafkaConfig" }, "shop-kafka-config"],
  [{ role: "access", subject: "rolebinding" }, "shop-rolebinding"],
  [{ role: "contents", subject: "files" }, "shop-files"],
  [{ role: "contentsInUse", subject: "secrets" }, "shop-secrets-in-use"],
  [{ role: "contentsOfRevision", subject: "files" }, "shop-files-of-revision"],
  [{ role: "repair", subject: "0a1b2c3d" }, "shop-renew-0a1b2c3d"],
  [{ role: "release", subject: "5-percent" }, "shop-release-5-percent"],
])("names %j as users' states do", (child, name) => {
  expect(childName("shop", child)).toBe(name);
});

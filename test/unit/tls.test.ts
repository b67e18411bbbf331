import { describe, expect, it } from "vitest";
import { judge } from "../../src/core/judge";
import { UNKNOWN } from "../../src/core/unknown";
import { partOf, plan } from "../../src/stack/plan";
import { clusterPlanOf } from "../../src/stack/plan/live/cluster-plan";
import { checkGaps } from "../../src/stack/plan/live/gaps";
import { planSteps, stepSpec } from "../../src/stack/plan/live/steps";
import { checkTls, makesDefaultIssuer } from "../../src/stack/plan/live/tls";
import { cluster, EMPTY, installed, object, WE } from "./live";
import { lines } from "./support";

const tls = (settings, more = {}) => ({ serving: { tls: settings }, ...more });
const internal = (issuer?: string, more = {}) => tls({ systemInternal: { issuer } }, more);
const encrypted = (mode) => ({ eventing: { config: { features: { "transport-encryption": mode } } } });
const issuer = (name, type, more = { annotations: {} }) => object("ClusterIssuer", name, { type, ...more });
const certManager = (facts, ...issuers) => ({
  ...facts,
  apiGroups: ["cert-manager.io"],
  certManagerNamespace: "cert-manager",
  issuers,
});
const oidc = (mode?: string) => ({
  eventing: { config: { features: { "authentication-oidc": "enabled", "default-authorization-mode": mode } } },
});
/** A cluster with an Eventing of these args, and with or without a Broker. */
const withEventing = (args, kinds = ["Broker"]) => {
  const { spec } = plan(args).parts.find(({ part }) => part === "eventing")!;
  const facts = cluster({});
  return {
    ...facts,
    resources: [...facts.resources, { part: "eventing", version: "1.23.0", spec }],
    dependents: kinds.map((kind) => ({ part: "eventing", kind, namespace: "a", name: "b" })),
  };
};
const served = (facts) => ({ ...facts, dependents: [{ part: "serving", kind: "Service" }] });
const kourier = (settings) => ({ serving: { kourier: settings } });
const DEFAULT = "knative-selfsigned-issuer";

// prettier-ignore
it.each<[string, object, object, RegExp[]]>([
  ["no issuer named", internal(), certManager(EMPTY), []],
  ["Eventing's issuer", encrypted("strict"), certManager(EMPTY), []],
  ["no issuer named, and no controller found", internal(), { ...certManager(EMPTY), certManagerNamespace: undefined }, [/^error .*"knative-selfsigned-issuer" must exist/]],
  ["an absent issuer", tls({ external: { issuer: "acme" } }), certManager(EMPTY), [/^error serving.tls.external: the ClusterIssuer "acme" is not on the cluster. \[prerequisite\]/]],
  ["an absent issuer named in config", { serving: { config: { network: { "auto-tls": "Enabled" }, certmanager: { issuerRef: "name: acme" } } } }, certManager(EMPTY), [/^error serving.config.network: .*"acme"/]],
  ["an issuer of another kind", { serving: { config: { network: { "auto-tls": "Enabled" }, certmanager: { issuerRef: "{ name: a, kind: Issuer }" } } } }, certManager(EMPTY), []],
  ["an issuer not known yet", internal(UNKNOWN), certManager(EMPTY), []],
  ["a CA", internal("ca"), certManager(EMPTY, issuer("ca", "ca")), []],
  ["a self-signed issuer for internal TLS", internal("plain"), certManager(EMPTY, issuer("plain", "selfSigned")), [/^error .*answer 502/]],
  ["the same under the default name", internal(), certManager(EMPTY, issuer(DEFAULT, "selfSigned")), [/^error .*or delete this one/]],
  ["a self-signed issuer for public names", tls({ external: { issuer: "plain" } }), certManager(EMPTY, issuer("plain", "selfSigned")), []],
  ["ACME inside the cluster", tls({ clusterLocal: { issuer: "acme" } }), certManager(EMPTY, issuer("acme", "acme")), [/^error .*ACME/]],
  ["turning it on", internal(), certManager(cluster({})), [/^warning .*turning this on .*\[tls-gap\]/]],
  ["turning it off", {}, certManager(cluster(internal())), [/^warning .*turning this off/]],
  ["another CA", internal("ca"), certManager(cluster(internal()), issuer("ca", "ca")), [/^warning .*with another CA/]],
  ["turning it on for Services", internal(), served(certManager(cluster({}))), [/^error .*\[tls-gap\] .*waive "tls-gap"/]],
  ["a self-signed issuer that Eventing would have to trust", tls({ clusterLocal: { issuer: "plain" } }), certManager(EMPTY, issuer("plain", "selfSigned")), [/^error .*\[unknown-ca\]/]],
  ["the same without Eventing", tls({ clusterLocal: { issuer: "plain" } }, { eventing: { enabled: false } }), certManager(EMPTY, issuer("plain", "selfSigned")), []],
  ["an issuer of another kind that it would have to trust", { serving: { config: { network: { "cluster-local-domain-tls": "Enabled" }, certmanager: { clusterLocalIssuerRef: "{ name: a, kind: Issuer }" } } } }, certManager(EMPTY), [/^error .*\[unknown-ca\]/]],
  ["another ingress for Services", { serving: { ingress: "contour" } }, served(cluster({})), [/^error .*\[address-change\]/]],
  ["another ingress for none", { serving: { ingress: "contour" } }, cluster({}), []],
  ["a second ingress beside the first", { serving: { spec: { ingress: { contour: { enabled: true } } } } }, served(cluster({})), []],
  ["no more load balancer", kourier({ serviceType: "NodePort" }), served(cluster({})), [/^error .*gives up its address/]],
  ["reserving an address", kourier({ loadBalancerIp: "203.0.113.1" }), served(cluster({})), []],
  ["turning OIDC on for a Broker", oidc(), withEventing({}), [/^error eventing.config.features.authentication-oidc: .*401.*\[auth-gap\]/]],
  ["turning OIDC on for nothing", oidc(), withEventing({}, []), []],
  ["leaving OIDC on", oidc(), withEventing(oidc()), []],
  ["turning OIDC off", {}, withEventing(oidc()), []],
  ["a stricter authorization", oidc("Deny-All"), withEventing(oidc()), [/^error .*default-authorization-mode: .*403 to every sender/]],
  ["a more open authorization", oidc("Allow-All"), withEventing(oidc()), []],
  ["leaving it on", internal(), certManager(cluster(internal())), []],
  ["turning it on under an old Operator", internal(undefined, { version: "1.19" }), certManager(cluster({ version: "1.19" })), [/\[tls-gap\]/]],
])("decides %s", (_, args, facts, expected) => {
  const clusterPlan = clusterPlanOf(plan(args), facts as any, WE);
  expect(lines(judge([...checkTls(clusterPlan), ...checkGaps(clusterPlan)], clusterPlan.plan))).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

it("refuses a first install with internal TLS under exactly the Operators on which it deadlocks", () => {
  const versions = ["1.16.3", "1.16.4", "1.16.6", "1.17.4", "1.17.5", "1.18.0", "1.19.6", "1.20.0"];
  const refused = versions.filter((version) =>
    [...checkTls(clusterPlanOf(plan(internal(undefined, { operator: { version } })), certManager(EMPTY), WE))].some(
      ({ id }) => id === "tls-first-install",
    ),
  );
  expect(refused).toEqual(["1.16.4", "1.16.6", "1.17.5", "1.18.0", "1.19.6"]);
});

it("makes the default issuer only where it is used, and is not someone else's", () => {
  const makes = (args, ...issuers) => makesDefaultIssuer(partOf(plan(args), "serving"), issuers);

  expect([
    makes(internal()),
    makes(tls({ clusterLocal: {} })),
    makes(internal(), issuer(DEFAULT, "ca", {} as any)),
  ]).toEqual([true, true, true]);
  expect([makes({}), makes(internal("ca")), makes(internal(), issuer(DEFAULT, "ca"))]).toEqual([false, false, false]);
});

describe("the steps to TLS", () => {
  const stepsOf = (from, to, part: "serving" | "eventing" = "serving") => {
    const { live, workloads } = installed(from, part);
    const component = partOf(plan(to), part);
    return planSteps(component, live, workloads).map((step) => ({
      purpose: step.purpose,
      spec: stepSpec(component, step) as any,
    }));
  };

  it("keep it off through an upgrade, and until the controller has issued the activator's certificate", () => {
    const steps = stepsOf({ version: "1.21" }, internal(undefined, { version: "1.23" }));

    expect(steps.map(({ purpose }) => purpose)).toEqual(["hop", "certificates"]);
    for (const { spec } of steps) {
      expect(spec.config.network["system-internal-tls"]).toBe("Disabled");
      expect(spec.workloads).toEqual([{ name: "controller", annotations: { "knative-stack/cert-manager": "on" } }]);
    }
  });

  it("take Eventing to strict through permissive", () => {
    expect(stepsOf({}, encrypted("strict"), "eventing").map(({ spec }) => spec.config.features)).toEqual([
      { "transport-encryption": "permissive" },
    ]);
    expect(stepsOf({}, encrypted("permissive"), "eventing")).toEqual([]);
    expect(stepsOf(encrypted("permissive"), encrypted("strict"), "eventing")).toEqual([]);
  });
});

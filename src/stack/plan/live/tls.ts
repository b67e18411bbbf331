// Whether TLS can work on this cluster, and what turning it on or off does to a running install.
import { satisfies } from "semver";
import { isExact } from "../../../catalog/releases";
import { ANNOTATIONS } from "../../../core/ownership";
import { type Problem, problem, type Problems } from "../../../core/problems";
import { quote } from "../../../core/text";
import {
  type CertificateUse,
  certificateUses,
  DEFAULT_ISSUERS,
  ENCRYPTION_PATH,
  hasInternalTls,
  type Purpose,
  useToTrust,
} from "../../model/certificates";
import type { ClusterFacts, LiveIssuer, LiveResource } from "../../model/facts";
import type { Plan } from "..";
import type { PartPlan } from "../part";
import { type ClusterPlan, scheduleOf } from "./cluster-plan";

/**
 * These Operators ask for the activator's certificate only once the activator is ready, and it cannot start without
 * that certificate.
 */
const DEADLOCKING_OPERATORS = ">=1.16.4 <1.17.0 || >=1.17.5 <1.20.0";

/** The kinds of issuer that cannot serve a purpose, and why. */
const UNFIT: Partial<Record<Purpose, Record<string, string>>> = {
  clusterLocal: { acme: "is an ACME issuer, which signs no name inside a cluster" },
  systemInternal: {
    acme: "is an ACME issuer, which signs no name inside a cluster",
    selfSigned: "signs each certificate with its own key, so the activator would trust no pod and answer 502",
  },
};

/** The ClusterIssuers that preflight needs to see. */
export function issuersOf({ parts }: Plan): string[] {
  const uses = parts.flatMap(({ part, spec }) => certificateUses(part, spec));
  return [...new Set(uses.flatMap(({ issuer }) => issuer ?? []))];
}

/**
 * Whether the component creates the default ClusterIssuer of Serving or Eventing. It does if that issuer is used, and
 * no one else has created it.
 */
export function makesDefaultIssuer({ part, spec }: PartPlan, issuers: LiveIssuer[]): boolean {
  const name = DEFAULT_ISSUERS[part];
  const foreign = issuers.some((live) => live.name === name && !(ANNOTATIONS.owner in live.annotations));
  return !foreign && certificateUses(part, spec).some(({ issuer }) => issuer === name);
}

export function* checkTls(clusterPlan: ClusterPlan): Problems {
  const { plan, facts } = clusterPlan;
  for (const planned of plan.parts) {
    // Without cert-manager every issuer is absent, and the missing prerequisite says enough.
    if (facts.apiGroups.includes("cert-manager.io"))
      for (const use of certificateUses(planned.part, planned.spec)) yield* checkIssuer(planned, use, facts);
    const live = scheduleOf(clusterPlan, planned.part)?.live;
    if (planned.part === "serving") yield* checkFirstInstall(planned, live);
  }
  const use = useToTrust(plan.parts);
  if (use && use.issuer === undefined) yield unknownCa("its issuer is no ClusterIssuer of cert-manager's own");
  if (facts.issuers.some(({ name, type }) => name === use?.issuer && type === "selfSigned"))
    yield unknownCa(`the ClusterIssuer ${use?.issuer} signs each certificate with its own key`);
}

export function unknownCa(why: string): Problem {
  const cause = `${why}, so Eventing cannot be made to trust the Services' https addresses, and would deliver no event to them`;
  const fix = `Name a ClusterIssuer that has a CA, or none. Or put the CA into a ConfigMap with the label networking.knative.dev/trust-bundle: "true" in Eventing's namespace, and waive "unknown-ca".`;
  return problem("unknown-ca", { path: "serving.tls.clusterLocal", cause, fix });
}

export function pathOf({ own }: PartPlan, purpose: Purpose): string {
  if (purpose === "transportEncryption") return ENCRYPTION_PATH;
  return own.tls?.[purpose] ? `serving.tls.${purpose}` : "serving.config.network";
}

function checkIssuer(planned: PartPlan, { purpose, issuer }: CertificateUse, facts: ClusterFacts): Problem[] {
  if (issuer === undefined) return [];
  const refuse = (cause: string, fix: string): Problem[] => {
    const ordering = "If this program sets that up, name the resource in the component's dependsOn.";
    return [
      problem("prerequisite", { path: pathOf(planned, purpose), cause, fix: `${fix} ${ordering}`, subject: issuer }),
    ];
  };
  if (issuer === DEFAULT_ISSUERS[planned.part] && makesDefaultIssuer(planned, facts.issuers)) {
    if (facts.certManagerNamespace !== undefined) return [];
    const cause = `the ClusterIssuer ${quote(issuer)} must exist, and cert-manager's controller was not found, in whose namespace its CA would be made`;
    return refuse(cause, "Install cert-manager, or create that issuer yourself.");
  }
  const live = facts.issuers.find(({ name }) => name === issuer);
  const orDefault = purpose === "external" ? "" : ", or name none to get a CA that this component makes";
  if (!live) return refuse(`the ClusterIssuer ${quote(issuer)} is not on the cluster`, `Create it first${orDefault}.`);
  const unfit = UNFIT[purpose]?.[live.type];
  if (!unfit) return [];
  const otherwise = issuer === DEFAULT_ISSUERS.serving ? ", or delete this one to get a CA in its place" : orDefault;
  return refuse(`the ClusterIssuer ${quote(issuer)} ${unfit}`, `Name an issuer that has a CA${otherwise}.`);
}

function checkFirstInstall(planned: PartPlan, live: LiveResource | undefined): Problem[] {
  const { operator = "", spec } = planned;
  const exact = isExact(operator) ? operator : `${operator}.99`;
  if (live?.version !== undefined || !hasInternalTls(spec) || !satisfies(exact, DEADLOCKING_OPERATORS)) return [];
  const cause = `Operator ${operator} asks for the activator's certificate only once the activator is ready, which needs it, so a first install never finishes`;
  const fix = 'Set operator.version to "1.20" or later, or install without this and add it in a second update.';
  return [problem("tls-first-install", { path: pathOf(planned, "systemInternal"), cause, fix })];
}

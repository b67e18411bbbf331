// A Service's further host names: a DomainMapping for each, after the claim that reserves the name for its namespace.
import { at } from "../../core/data";
import { refOf } from "../../core/objects";
import { invalid, isFaulty, type Problem, problem, type Problems } from "../../core/problems";
import { nearest, pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import type { Inspected, Inspection, ObjectType, PlannedObject } from "../shared/kind";
import { SERVING_FAULTS } from "../shared/readiness";
import type { ServiceSettings } from "./args";
import { httpProtocolIn } from "./render";
import { pendingRedirect } from "./route";

const CLAIM = { apiVersion: "networking.internal.knative.dev/v1alpha1", kind: "ClusterDomainClaim" };
const MAPPING = { apiVersion: "serving.knative.dev/v1beta1", kind: "DomainMapping" };

export const DOMAIN_TYPES: ObjectType[] = [
  { ...CLAIM, plural: "clusterdomainclaims", ifForeign: "To use that claim, set claimDomains to false." },
  { ...MAPPING, plural: "domainmappings", readiness: { faults: SERVING_FAULTS, beyondReady: pendingRedirect } },
];

export function renderDomains(
  { domains, claimDomains = true, certificates = {} }: ServiceSettings,
  service: PlannedObject,
): PlannedObject[] {
  const { namespace, ...ref } = refOf(service);
  // Serving reads from each mapping whether it redirects, and not from its Service.
  const [key, protocol] = httpProtocolIn(service.metadata.annotations);
  const redirect = protocol && { annotations: { [key]: protocol } };
  return [...new Set(domains)].flatMap((name) => {
    const claim = { ...CLAIM, suffix: `claim-${name}`, path: "domains", metadata: { name }, spec: { namespace } };
    const mapping = {
      ...MAPPING,
      suffix: `domain-${name}`,
      path: "domains",
      metadata: { name, namespace, ...redirect },
      spec: { ref, ...(certificates[name] && { tls: { secretName: certificates[name] } }) },
    };
    return claimDomains ? [claim, mapping] : [mapping];
  });
}

export function* checkDomains({ domains = [], certificates = {} }: ServiceSettings, found: Problem[]): Problems {
  for (const [index, name] of domains.entries()) {
    if (name.endsWith(".cluster.local"))
      yield invalid(
        pathTo("domains", index),
        "Serving maps no name under the cluster's own domain",
        "Use a name outside cluster.local.",
      );
  }
  if (isFaulty("domains", found)) return;
  for (const name of Object.keys(certificates).filter((each) => !domains.includes(each))) {
    const guess = nearest(name, domains);
    yield invalid(
      pathTo("certificates", name),
      "this is none of domains",
      guess ? `Did you mean "${guess}"?` : "Add it to domains.",
    );
  }
}

export function inspectDomains({ plan: { objects }, before, left }: Inspection): Required<Omit<Inspected, "context">> {
  const mappings = objects.filter(({ kind }) => kind === MAPPING.kind);
  const claimOf = (name: string): number =>
    objects.findIndex(({ kind, metadata }) => kind === CLAIM.kind && metadata.name === name);
  const dependencies = mappings
    .filter(({ metadata }) => claimOf(metadata.name) < 0)
    .map(({ metadata: { name } }) => ({
      ref: { ...CLAIM, name },
      path: "claimDomains",
      user: `the domain ${name}`,
      required: false,
    }));
  // Serving calls a mapping ready without its Secret, and an ingress may then drop the domain or all that it serves.
  const ofCertificates = mappings.flatMap(({ metadata: { name, namespace }, spec }) => {
    const secret = at(spec, "tls", "secretName");
    if (typeof secret !== "string" || isUnknown(secret)) return [];
    const ref = { apiVersion: "v1", kind: "Secret", name: secret, namespace };
    return {
      ref,
      path: pathTo("certificates", name),
      user: `the domain ${name}`,
      required: true,
      isSlow: true,
      of: `domain-${name}`,
    };
  });
  const moves = mappings.flatMap(({ suffix, metadata: { name, namespace } }) => {
    const from =
      before[claimOf(name)]?.spec?.namespace ??
      left.find((old) => old.kind === MAPPING.kind && old.name === name)?.namespace;
    if (!from || from === namespace) return [];
    const cause = `${name} can be served from only one namespace at a time, so its move from ${String(from)} to ${namespace} drops requests for a moment`;
    const fix = `Keep it in ${String(from)}, or choose a quiet time and waive "unsafe-move:${name}" for one update. The domain then moves once the new Service is ready.`;
    return { suffix, refusal: problem("unsafe-move", { path: "domains", cause, fix, subject: name }) };
  });
  return {
    dependencies: [...dependencies, ...ofCertificates],
    problems: moves.map(({ refusal }) => refusal),
    deleteFirst: moves.map(({ suffix }) => suffix),
  };
}

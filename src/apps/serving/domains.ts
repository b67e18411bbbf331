// A Service's further host names: a DomainMapping for each, after the claim that reserves the name for its namespace.
import { at } from "../../core/data";
import { refOf } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import { invalid, isFaulty, problem, type Problem, type Problems } from "../../core/problems";
import { nearest, pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import type { AppObject, Companion } from "../shared/app";
import type { AppOnCluster, ObjectType } from "../shared/kind";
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
  service: AppObject,
): Companion[] {
  const { namespace, ...ref } = refOf(service);
  return [...new Set(domains)].flatMap((name) => {
    const claim: Companion = {
      ...CLAIM,
      metadata: { name },
      spec: { namespace },
      child: { role: "domainClaim", subject: name },
      path: "domains",
    };
    const mapping: Companion = {
      ...MAPPING,
      metadata: { name, namespace },
      spec: { ref, ...(certificates[name] && { tls: { secretName: certificates[name] } }) },
      child: { role: "domain", subject: name },
      path: "domains",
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

function claimOf(domain: string, companions: Companion[]): Companion | undefined {
  return companions.find(({ kind, metadata }) => kind === CLAIM.kind && metadata.name === domain);
}

/** The ClusterDomainClaims that the Service does not make itself, and the Secrets of its certificates. */
export function dependenciesOfDomains({ companions }: AppOnCluster): Dependency[] {
  const mappings = companions.filter(({ kind }) => kind === MAPPING.kind);
  const claims = mappings
    .filter(({ metadata }) => !claimOf(metadata.name, companions))
    .map(({ metadata: { name } }) => ({
      ref: { ...CLAIM, name },
      path: "claimDomains",
      user: `the domain ${name}`,
      required: false,
    }));
  // Serving calls a DomainMapping ready without its Secret, and an ingress may then drop the domain or all that it serves.
  const certificates = mappings.flatMap(({ metadata: { name, namespace }, spec, child }) => {
    const secret = at(spec, "tls", "secretName");
    if (typeof secret !== "string" || isUnknown(secret)) return [];
    return {
      ref: { apiVersion: "v1", kind: "Secret", name: secret, namespace },
      path: pathTo("certificates", name),
      user: `the domain ${name}`,
      required: true,
      isSlow: true,
      neededBy: child,
    };
  });
  return [...claims, ...certificates];
}

/** `service` is the Service as it will be written. A move is noticed only where the cluster is read. */
export function planDomains(
  app: AppOnCluster,
  service: AppObject,
  isClusterRead: boolean,
): { companions: Companion[]; problems: Problem[] } {
  // Serving reads from each DomainMapping whether it redirects plain HTTP, and not from its Service.
  const [key, protocol] = httpProtocolIn(service.metadata.annotations);
  const problems: Problem[] = [];
  const companions = app.companions.map((companion) => {
    if (companion.kind !== MAPPING.kind) return companion;
    const { name, namespace } = companion.metadata;
    const from = namespaceSoFar(name, app);
    const moves = isClusterRead && Boolean(from) && from !== namespace;
    if (moves) problems.push(domainMove(name, String(from), String(namespace)));
    const metadata = { ...companion.metadata, ...(protocol && { annotations: { [key]: protocol } }) };
    return { ...companion, metadata, deleteBeforeReplace: moves };
  });
  return { companions, problems };
}

/** The namespace that serves a domain before this update. */
function namespaceSoFar(domain: string, { companions, previousObjects }: AppOnCluster): unknown {
  const previous = previousObjects.find(({ kind, name }) => kind === MAPPING.kind && name === domain);
  return claimOf(domain, companions)?.live?.spec?.namespace ?? previous?.namespace;
}

function domainMove(domain: string, from: string, to: string): Problem {
  const cause = `${domain} can be served from only one namespace at a time, so its move from ${from} to ${to} drops requests for a moment`;
  const fix = `Keep it in ${from}, or choose a quiet time and waive "unsafe-move:${domain}" for one update. The domain then moves once the new Service is ready.`;
  return problem("unsafe-move", { path: "domains", cause, fix, subject: domain });
}

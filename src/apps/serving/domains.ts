// A Service's further host names. Each gets a DomainMapping, and before that a ClusterDomainClaim, which reserves the name
// for the Service's namespace.
import { refOf } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import { invalid, isFaulty, problem, type Problem, type Problems } from "../../core/problems";
import { nearest, pathTo } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import type { Companion } from "../shared/app";
import type { ObjectType } from "../shared/kind";
import type { ServiceSettings } from "./args";
import { SERVING_FAULTS } from "./readiness";
import { httpProtocolIn } from "./render";
import { pendingRedirect } from "./route";
import type { ClusterDomainClaim, DomainMapping, Service, ServiceOnCluster } from "./types";

const CLAIM = { apiVersion: "networking.internal.knative.dev/v1alpha1", kind: "ClusterDomainClaim" };
const MAPPING = { apiVersion: "serving.knative.dev/v1beta1", kind: "DomainMapping" };

export const DOMAIN_TYPES: ObjectType[] = [
  { ...CLAIM, plural: "clusterdomainclaims", ifForeign: "To use that claim, set claimDomains to false." },
  { ...MAPPING, plural: "domainmappings", readiness: { faults: SERVING_FAULTS, beyondReady: pendingRedirect } },
];

export function renderDomains(
  { domains, claimDomains = true, certificates = {} }: ServiceSettings,
  service: Service,
): Companion[] {
  const { namespace, ...ref } = refOf(service);
  return [...new Set(domains)].flatMap((name) => {
    const claim: ClusterDomainClaim = {
      ...CLAIM,
      metadata: { name },
      spec: { namespace },
      child: { role: "domainClaim", subject: name },
      path: "domains",
    };
    const secretName = certificates[name];
    const mapping: DomainMapping = {
      ...MAPPING,
      metadata: { name, namespace },
      spec: { ref, ...(secretName && { tls: { secretName } }) },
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
  // A wrong entry is left out of `domains`, and its certificate would then seem to have no domain.
  if (isFaulty("domains", found)) return;
  for (const name of Object.keys(certificates).filter((each) => !domains.includes(each))) {
    const guess = nearest(name, domains);
    yield invalid(
      pathTo("certificates", name),
      "this host name is not in domains",
      guess ? `Did you mean "${guess}"?` : "Add it to domains.",
    );
  }
}

function isMapping(companion: Companion): companion is DomainMapping {
  return companion.kind === MAPPING.kind;
}

function isClaim(companion: Companion): companion is ClusterDomainClaim {
  return companion.kind === CLAIM.kind;
}

/** Undefined with `claimDomains: false`. */
function claimOf(domain: string, companions: Companion[]): ClusterDomainClaim | undefined {
  return companions.filter(isClaim).find(({ metadata }) => metadata.name === domain);
}

/** The ClusterDomainClaims that the Service does not make itself, and the Secrets of its certificates. */
export function dependenciesOfDomains({ companions }: ServiceOnCluster): Dependency[] {
  const mappings = companions.filter(isMapping);
  const claims = mappings
    .filter(({ metadata }) => !claimOf(metadata.name, companions))
    .map(({ metadata: { name } }) => ({
      ref: { ...CLAIM, name },
      path: "claimDomains",
      user: `the domain ${name}`,
      required: false,
    }));
  // Serving calls a DomainMapping ready even if its Secret is absent. The ingress may then stop serving that domain, or
  // every domain. So a DomainMapping is written only once its Secret exists.
  const certificates = mappings.flatMap(({ metadata: { name, namespace }, spec, child }) => {
    const secretName = spec.tls?.secretName;
    if (secretName === undefined || isUnknown(secretName)) return [];
    return {
      ref: { apiVersion: "v1", kind: "Secret", name: secretName, namespace },
      path: pathTo("certificates", name),
      user: `the domain ${name}`,
      required: true,
      isSlow: true,
      neededBy: child,
    };
  });
  return [...claims, ...certificates];
}

/**
 * Gives each DomainMapping the Service's setting for plain HTTP, and finds the domains that move to another namespace.
 * `service` is the Service as it will be written. A move is noticed only where the cluster is read.
 */
export function planDomains(
  app: ServiceOnCluster,
  service: Service,
  isClusterRead: boolean,
): { companions: Companion[]; problems: Problem[] } {
  // Whether a domain redirects plain HTTP, Serving reads from the DomainMapping and not from the Service.
  const [protocolKey, protocol] = httpProtocolIn(service.metadata.annotations);
  const problems: Problem[] = [];
  const companions = app.companions.map((companion) => {
    if (!isMapping(companion)) return companion;
    const { name, namespace } = companion.metadata;
    const previousNamespace = isClusterRead ? namespaceSoFar(name, app) : undefined;
    const moves = Boolean(previousNamespace) && previousNamespace !== namespace;
    if (moves) problems.push(domainMove(name, String(previousNamespace), String(namespace)));
    const metadata = { ...companion.metadata, ...(protocol && { annotations: { [protocolKey]: protocol } }) };
    return { ...companion, metadata, deleteBeforeReplace: moves };
  });
  return { companions, problems };
}

/** The namespace that serves a domain before this update: that in its ClusterDomainClaim, or that of its previous DomainMapping. */
function namespaceSoFar(domain: string, { companions, previousObjects }: ServiceOnCluster): string | undefined {
  const previousMapping = previousObjects.find(({ kind, name }) => kind === MAPPING.kind && name === domain);
  return claimOf(domain, companions)?.live?.spec?.namespace ?? previousMapping?.namespace;
}

function domainMove(domain: string, from: string, to: string): Problem {
  const cause = `${domain} can be served from only one namespace at a time, so its move from ${from} to ${to} drops requests for a moment`;
  const fix = `Keep it in ${from}, or choose a quiet time and waive "unsafe-move:${domain}" for one update. The domain then moves once the new Service is ready.`;
  return problem("unsafe-move", { path: "domains", cause, fix, subject: domain });
}

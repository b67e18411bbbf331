// A Service's further host names: a DomainMapping for each, after the claim that reserves the name for its namespace.
import { refOf } from "../../../core/objects";
import type { ObjectType, PlannedObject } from "../../kind";
import { SERVING_FAULTS } from "../../readiness";
import type { ServiceSettings } from "./args";

const CLAIM = { apiVersion: "networking.internal.knative.dev/v1alpha1", kind: "ClusterDomainClaim" };
const MAPPING = { apiVersion: "serving.knative.dev/v1beta1", kind: "DomainMapping" };

export const DOMAIN_TYPES: ObjectType[] = [
  { ...CLAIM, plural: "clusterdomainclaims", ifForeign: "To use that claim, set claimDomains to false." },
  { ...MAPPING, plural: "domainmappings", readiness: { faults: SERVING_FAULTS } },
];

export function renderDomains(
  { domains, claimDomains = true }: ServiceSettings,
  service: PlannedObject,
): PlannedObject[] {
  const { namespace, ...ref } = refOf(service);
  return [...new Set(domains)].flatMap((name) => {
    const claim = { ...CLAIM, suffix: `claim-${name}`, path: "domains", metadata: { name }, spec: { namespace } };
    const mapping = {
      ...MAPPING,
      suffix: `domain-${name}`,
      path: "domains",
      metadata: { name, namespace },
      spec: { ref },
    };
    return claimDomains ? [claim, mapping] : [mapping];
  });
}

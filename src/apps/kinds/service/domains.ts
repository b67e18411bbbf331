// A Service's further host names: a DomainMapping for each, after the claim that reserves the name for its namespace.
import { refOf } from "../../../core/objects";
import { problem } from "../../../core/problems";
import type { Inspected, Inspection, ObjectType, PlannedObject } from "../../kind";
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

export function inspectDomains({ plan: { objects }, before, left }: Inspection): Required<Omit<Inspected, "context">> {
  const mappings = objects.filter(({ kind }) => kind === MAPPING.kind);
  const claimOf = (name: string): number =>
    objects.findIndex(({ kind, metadata }) => kind === CLAIM.kind && metadata.name === name);
  const needs = mappings
    .filter(({ metadata }) => claimOf(metadata.name) < 0)
    .map(({ metadata: { name } }) => ({
      ref: { ...CLAIM, name },
      path: "claimDomains",
      user: `the domain ${name}`,
      required: false,
    }));
  const moves = mappings.flatMap(({ suffix, metadata: { name, namespace } }) => {
    const from =
      before[claimOf(name)]?.spec?.namespace ??
      left.find((old) => old.kind === MAPPING.kind && old.name === name)?.namespace;
    if (!from || from === namespace) return [];
    const cause = `${name} can be served from only one namespace at a time, so its move from ${String(from)} to ${namespace} drops requests for a moment`;
    const fix = `Keep it in ${String(from)}, or choose a quiet time and waive "unsafe-move:${name}" for one update. The domain then moves once the new Service is ready.`;
    return { suffix, refusal: problem("unsafe-move", { path: "domains", cause, fix, subject: name }) };
  });
  return { needs, problems: moves.map(({ refusal }) => refusal), deleteFirst: moves.map(({ suffix }) => suffix) };
}

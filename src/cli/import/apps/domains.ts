// Folds the DomainMappings of imported Services into their `domains`.
import { SERVICE } from "../../../apps/serving";
import { at, type Data, groupsOf, sameData, tidy } from "../../../core/data";
import type { Objects } from "../install";
import type { App } from "./read";
import { planOf } from "./typed";

export interface Imported {
  app: App;
  args: Data;
}

/** A mapping with anything that `domains` cannot say stays a resource of its own. */
export function withDomains(all: Imported[], objects: Objects): Imported[] {
  const candidates = mappingsByTarget(all);
  const mappingsOf = new Map<Imported, Imported[]>();
  for (const service of all.filter(({ app }) => app.kind === (SERVICE as unknown))) {
    const leadingHere = candidates.get(targetKey(service.app.namespace, service.app.name)) ?? [];
    const own = leadingHere.filter((mapping) => isDomainOf(service, mapping.app));
    if (own.length > 0) mappingsOf.set(service, own);
  }

  const folded = new Set([...mappingsOf.values()].flat());
  const domains = new Set([...folded].map(({ app }) => app.name));
  const claims = objects.take("ClusterDomainClaim", (name) => domains.has(name));
  const claimed = new Set(claims.map((claim) => String(claim.get("metadata", "name"))));
  return all
    .filter((each) => !folded.has(each))
    .map((each) => {
      const mappings = mappingsOf.get(each)?.map(({ app }) => app);
      if (!mappings) return each;
      // A ClusterDomainClaim that is not in the input is an administrator's, or Serving's.
      const claimDomains = mappings.some(({ name }) => claimed.has(name)) ? undefined : false;
      return { ...each, args: { ...each.args, ...domainArgs(mappings), claimDomains } };
    });
}

/** A manifest without a namespace usually goes into `default`. */
function targetKey(namespace: unknown, name: unknown): string {
  return `${String(namespace ?? "default")}/${String(name)}`;
}

/** The DomainMappings by the object in their own namespace that their `ref` names. */
function mappingsByTarget(all: Imported[]): Map<string, Imported[]> {
  const keyOf = ({ app }: Imported): string => targetKey(app.namespace, at(app.spec, "ref", "name"));
  const mappings = all.filter(
    ({ app }) => app.kind.kind === "DomainMapping" && app.kind.apiVersion.startsWith("serving."),
  );
  return new Map(groupsOf(mappings, keyOf).map((group) => [keyOf(group[0]), group]));
}

/** Whether the Service would render this very DomainMapping, if it had the name among its `domains`. */
function isDomainOf(service: Imported, mapping: App): boolean {
  const args = { ...service.args, ...domainArgs([mapping]), claimDomains: false };
  const [rendered] = planOf(service.app, args).companions;
  const { namespace = mapping.namespace, ...ref } = (mapping.spec.ref ?? {}) as Data;
  if (!rendered || (namespace ?? "default") !== (service.app.namespace ?? "default")) return false;
  const content = [{ ...mapping.spec, ref }, mapping.labels, mapping.annotations];
  return sameData(content, [rendered.spec, {}, rendered.metadata.annotations ?? {}]);
}

function domainArgs(mappings: App[]): Data {
  const certificates = mappings.map(({ name, spec }) => [name, at(spec, "tls", "secretName")]);
  return tidy({ domains: mappings.map(({ name }) => name), certificates: Object.fromEntries(certificates) });
}

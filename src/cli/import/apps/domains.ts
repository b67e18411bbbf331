// Folds the DomainMappings of imported Services into their `domains`.
import { SERVICE } from "../../../apps/serving";
import { type Data, sameData, tidy } from "../../../core/data";
import { at } from "../../summary/preview";
import type { Objects } from "../install";
import type { App } from "./read";
import { planOf } from "./typed";

export interface Imported {
  app: App;
  args: Data;
}

/** A mapping with anything that `domains` cannot say stays a resource of its own. */
export function withDomains(all: Imported[], objects: Objects): Imported[] {
  const folded = new Set<Imported>();
  const mappings = all.filter(
    ({ app }) => app.kind.kind === "DomainMapping" && app.kind.apiVersion.startsWith("serving."),
  );
  const result = all.map((service) => {
    if (service.app.kind !== (SERVICE as unknown)) return service;
    const own = mappings.filter(({ app }) => {
      const [, rendered] = planOf(service.app, { ...service.args, ...domainArgs([app]), claimDomains: false }).objects;
      const { namespace = app.namespace, ...ref } = (app.spec.ref ?? {}) as Data;
      const isBeside = [namespace, app.namespace].every(
        (each) => (each ?? "default") === (service.app.namespace ?? "default"),
      );
      const content = [{ ...app.spec, ref }, app.labels, app.annotations];
      return isBeside && rendered && sameData(content, [rendered.spec, {}, rendered.metadata.annotations ?? {}]);
    });
    if (own.length === 0) return service;
    for (const mapping of own) folded.add(mapping);
    // A claim that is not in the input is an administrator's, or Serving's.
    const claims = objects.take("ClusterDomainClaim", (name) => own.some(({ app }) => app.name === name));
    const claimDomains = claims.length > 0 ? undefined : false;
    return { ...service, args: { ...service.args, ...domainArgs(own.map(({ app }) => app)), claimDomains } };
  });
  return result.filter((each) => !folded.has(each));
}

function domainArgs(mappings: App[]): Data {
  const certificates = mappings.map(({ name, spec }) => [name, at(spec, "tls", "secretName")]);
  return tidy({ domains: mappings.map(({ name }) => name), certificates: Object.fromEntries(certificates) });
}

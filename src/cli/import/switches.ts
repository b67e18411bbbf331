// The args that choose the ingress and the sources, and the spec that is left without them.
import { ADDONS, effectiveIngressClass, enabledAddons } from "../../addons";
import { IMPLIED_INGRESS, SOURCES } from "../../addons/registry";
import type { Part } from "../../catalog/types";
import { type Data, mapValues, tidy } from "../../model/data";
import { ingressClassOf, type Spec, type Switches } from "../../model/spec";
import { listed, quote } from "../../model/text";

type Note = (path: string, text: string) => void;

export function withSwitches(part: Part, spec: Spec, note: Note): Data & { spec: Spec } {
  return part === "serving" ? withIngress(spec, note) : withSources(spec);
}

function withSources(spec: Spec): Data & { spec: Spec } {
  const enabled = enabledAddons("eventing", spec);
  const unknown = Object.entries(spec.source ?? {}).filter(([name]) => !(name in SOURCES));
  return {
    ...tidy({ sources: Object.fromEntries(enabled.map((name) => [name, true])) }),
    spec: tidy({ ...spec, source: Object.fromEntries(unknown) }),
  };
}

function withIngress(spec: Spec, note: Note): Data & { spec: Spec } {
  const enabled = enabledAddons("serving", spec);
  const { "ingress-class": modern, "ingress.class": legacy, ...network } = spec.config?.network ?? {};
  const inForce = effectiveIngressClass(spec);
  const answering = enabled.find((name) => ingressClassOf(name) === inForce);
  const ingress = answering ?? ((modern ?? legacy) === undefined ? enabled[0] : undefined) ?? "external";

  if (!spec.ingress)
    note("spec.ingress", `none is given, which to the Operator means ${ADDONS[IMPLIED_INGRESS].title}.`);
  if (ingress === "external") {
    const on = enabled.length > 0 ? `only ${listed(enabled)} is on` : "no ingress is on";
    note(
      "spec.ingress",
      `${on}, so the class ${quote(inForce)} is taken for that of an ingress that you run yourself.`,
    );
  } else if (!answering) {
    note(
      "spec.ingress",
      `${ingress} is on without its ingress class, which no route can do without. The program sets it.`,
    );
  }
  if (legacy === inForce) network["ingress.class"] = legacy;
  else if (legacy !== undefined) {
    note('spec.config.network["ingress.class"]', "ingress-class wins over this, so it never had an effect. Left out.");
  }

  // Only a second ingress needs its switch in the spec.
  const settings: Switches = mapValues(spec.ingress ?? { [IMPLIED_INGRESS]: { enabled: true } }, (fields, name) => ({
    ...fields,
    enabled: (name !== ingress && fields?.enabled) || undefined,
  }));
  const left = Object.keys(tidy(settings)).length > 0 ? settings : undefined;
  return {
    ingress,
    ingressClass: ingress === "external" ? inForce : undefined,
    spec: tidy({ ...spec, ingress: left, config: { ...spec.config, network } }),
  };
}

// The args that choose the ingress and the sources, and the spec that is left without them.
import type { Part } from "../../catalog/types";
import { type Data, mapValues, tidy } from "../../plan/data";
import { listed, quote } from "../../plan/problems";
import {
  effectiveIngressClass,
  enabledPlugins,
  ingressClassOf,
  PLUGINS,
  type Spec,
  type Switches,
} from "../../plan/spec";

type Note = (path: string, text: string) => void;

export function withSwitches(part: Part, spec: Spec, note: Note): Data & { spec: Spec } {
  return part === "serving" ? withIngress(spec, note) : withSources(spec);
}

function withSources(spec: Spec): Data & { spec: Spec } {
  const enabled = enabledPlugins("eventing", spec);
  const unknown = Object.entries(spec.source ?? {}).filter(([name]) => !PLUGINS.eventing.includes(name));
  return {
    ...tidy({ sources: Object.fromEntries(enabled.map((name) => [name, true])) }),
    spec: tidy({ ...spec, source: Object.fromEntries(unknown) }),
  };
}

function withIngress(spec: Spec, note: Note): Data & { spec: Spec } {
  const enabled = enabledPlugins("serving", spec);
  const { "ingress-class": modern, "ingress.class": legacy, ...network } = spec.config?.network ?? {};
  const inForce = effectiveIngressClass(spec);
  const answering = enabled.find((name) => ingressClassOf(name) === inForce);
  const ingress = answering ?? ((modern ?? legacy) === undefined ? enabled[0] : undefined) ?? "external";

  if (!spec.ingress) note("spec.ingress", "none is given, which to the Operator means Istio.");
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
  const settings: Switches = mapValues(spec.ingress ?? { istio: {} }, (fields, name) => ({
    ...fields,
    enabled: (name !== ingress && (enabled.includes(name) || fields?.enabled)) || undefined,
  }));
  const left = Object.keys(tidy(settings)).length > 0 ? settings : undefined;
  return {
    ingress,
    ingressClass: ingress === "external" ? inForce : undefined,
    spec: tidy({ ...spec, ingress: left, config: { ...spec.config, network } }),
  };
}

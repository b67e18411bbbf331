// The args that choose the ingress and the sources, and the rest of the spec.
import type { Part } from "../../catalog/types";
import { type Data, mapValues, tidy } from "../../core/data";
import { listed, quote } from "../../core/text";
import {
  ADDONS,
  dataPlaneAt,
  dataPlaneMountedAt,
  effectiveIngressClass,
  enabledAddons,
  switchPath,
} from "../../stack/addons";
import { DATA_PLANES, DATA_PLANES_SOURCE, IMPLIED_INGRESS, SOURCES } from "../../stack/addons/registry";
import { ingressClassOf, type Spec, type Switches } from "../../stack/model/spec";

type Note = (path: string, text: string) => void;

/**
 * `takeUrls` says whether the URL of a data plane's manifest may become the arg that turns that data plane on, which
 * mounts the file into the Operator's pod.
 */
export function withSwitches(part: Part, spec: Spec, takeUrls: boolean, note: Note): Data & { spec: Spec } {
  if (part === "serving") return withIngress(spec, note);
  const { switches, spec: rest } = withDataPlanes(spec, takeUrls, note);
  return { ...tidy({ [DATA_PLANES_SOURCE]: switches }), ...withSources(rest) };
}

function withDataPlanes(spec: Spec, takeUrls: boolean, note: Note): { switches: Data; spec: Spec } {
  const switches: Data = {};
  const hasController = enabledAddons("eventing", spec).includes(DATA_PLANES_SOURCE);
  const additionalManifests = spec.additionalManifests?.filter(({ URL }) => {
    const mounted = dataPlaneMountedAt(URL);
    const name = mounted ?? dataPlaneAt(URL);
    if (!name) return true;
    const { arg, file } = DATA_PLANES[name];
    const taken = mounted || (takeUrls && hasController && URL.startsWith(file.origin.baseUrl));
    if (taken) switches[arg] = true;
    const advice = taken
      ? `${file.name} is now ${switchPath(name)}, which follows the version of its controller.`
      : `${switchPath(name)} can replace the URL of ${file.name}, so that upgrades and scheduling reach it.`;
    if (!mounted) note("spec.additionalManifests", advice);
    return !taken;
  });
  return { switches, spec: { ...spec, additionalManifests } };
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

  // The arg `ingress` turns one ingress on, so only a second ingress needs `enabled` in the raw spec.
  const settings: Switches = mapValues(spec.ingress ?? { [IMPLIED_INGRESS]: { enabled: true } }, (fields, name) => ({
    ...fields,
    enabled: (name !== ingress && fields?.enabled) || undefined,
  }));
  const remaining = Object.keys(tidy(settings)).length > 0 ? settings : undefined;
  return {
    ingress,
    ingressClass: ingress === "external" ? inForce : undefined,
    spec: tidy({ ...spec, ingress: remaining, config: { ...spec.config, network } }),
  };
}

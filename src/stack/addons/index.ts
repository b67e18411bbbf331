// Which add-ons a spec or a program has on. The rest of the package reaches them through here.
import type { Section, Sections } from "../../catalog/config/section";
import { EVENTING_SECTIONS } from "../../catalog/config/tables/eventing";
import { SERVING_SECTIONS } from "../../catalog/config/tables/serving";
import type { Part } from "../../catalog/types";
import type { ObjectRef } from "../../core/objects";
import { keysOf } from "../../core/shapes";
import { isUnknown } from "../../core/unknown";
import type { DataPlaneName } from "../args/eventing";
import type { Ingress } from "../args/serving";
import type { PartSettings } from "../args/shape";
import { type DataPlaneFile, dataPlaneId, manifestIdsIn } from "../model/manifests";
import {
  ADDON_FIELD,
  type AddonName,
  canonicalConfig,
  ingressClassOf,
  type IngressName,
  type Spec,
} from "../model/spec";
import type { Target } from "../model/target";
import type { Addon, GatewayInUse, IngressAddon } from "./addon";
import { DATA_PLANES, DEFAULT_INGRESS, IMPLIED_INGRESS, INGRESSES, SOURCES } from "./registry";

export const ADDONS: Record<AddonName, Addon> = { ...INGRESSES, ...SOURCES, ...DATA_PLANES };
export const ALL_ADDONS = Object.values(ADDONS);
/** The add-ons that the Operator bundles, and so has a switch for. */
export const SWITCHED: Record<Part, AddonName[]> = { serving: keysOf(INGRESSES), eventing: keysOf(SOURCES) };
export const ADDON_NAMES = { ...SWITCHED, eventing: [...SWITCHED.eventing, ...keysOf(DATA_PLANES)] };

/** How each part and its add-ons read their config, by section. */
export const CONFIG_SECTIONS: Record<Part, Map<string, Section>> = {
  serving: sectionsOf(SERVING_SECTIONS, Object.values(INGRESSES)),
  eventing: sectionsOf(EVENTING_SECTIONS, Object.values({ ...SOURCES, ...DATA_PLANES })),
};

function sectionsOf(own: Sections, addons: Addon[]): Map<string, Section> {
  return new Map([own, ...addons.map(({ config = {} }) => config)].flatMap((sections) => Object.entries(sections)));
}

export function addonsOf({ addons }: Target): Addon[] {
  return addons.map((name) => ADDONS[name]);
}

export function enabledAddons(part: Part, spec: Spec): AddonName[] {
  const switches = spec[ADDON_FIELD[part]];
  if (!switches) return part === "serving" ? [IMPLIED_INGRESS] : [];
  // In a preview's JSON, a text can stand for the whole list.
  const mounted = [spec.additionalManifests ?? []].flat().map(({ URL }) => dataPlaneMountedAt(URL));
  return [
    ...SWITCHED[part].filter((name) => switches[name]?.enabled === true),
    ...keysOf(DATA_PLANES).filter((name) => mounted.includes(name)),
  ];
}

/** The data plane whose file is at a path in the Operator's pod. */
export function dataPlaneMountedAt(path: string): DataPlaneName | undefined {
  const [id = ""] = manifestIdsIn([path]);
  return keysOf(DATA_PLANES).find((name) => id.startsWith(`${name}-`));
}

export function chosenDataPlanes({ kafka }: PartSettings): DataPlaneName[] {
  if (!kafka) return [];
  const named = keysOf(DATA_PLANES).filter((name) => kafka[DATA_PLANES[name].arg] !== undefined);
  return named.length === 0 ? keysOf(DATA_PLANES) : named.filter((name) => kafka[DATA_PLANES[name].arg]);
}

/** The files that a target has the Operator apply for its data planes. */
export function dataPlaneFilesOf({ shipped, addons, own }: Target): DataPlaneFile[] {
  return keysOf(DATA_PLANES).flatMap((name) => {
    const release = shipped.addons[name]?.release;
    if (!release || !addons.includes(name)) return [];
    return [
      { ...DATA_PLANES[name].file, id: dataPlaneId(name, release), release, baseUrl: own.kafka?.release?.baseUrl },
    ];
  });
}

/** The data plane whose file a URL names. */
export function dataPlaneAt(url: string): DataPlaneName | undefined {
  return keysOf(DATA_PLANES).find((name) => url.endsWith(`/${DATA_PLANES[name].file.name}`));
}

/** The arg that turns an add-on on. */
export function switchPath(name: string): string {
  if (name in DATA_PLANES) return `eventing.kafka.${DATA_PLANES[name as DataPlaneName].arg}`;
  return name in SOURCES ? `eventing.sources.${name}` : "serving.ingress";
}

export function chosenIngress({ ingress = DEFAULT_INGRESS }: PartSettings): Ingress {
  return ingress;
}

/** Undefined for an ingress that the user runs. */
export function ingressNamed(name: string | undefined): IngressAddon | undefined {
  return INGRESSES[name as IngressName];
}

/** The class that Serving gives new routes. The legacy key still counts. */
export function effectiveIngressClass(spec: Spec): string {
  const network = canonicalConfig(spec.config).network;
  return network?.["ingress-class"] ?? network?.["ingress.class"] ?? ingressClassOf(IMPLIED_INGRESS);
}

/** Whether the class is the one that Serving assumes while only other ingresses are on, so that it was left out by mistake. */
export function hasForgottenClass(ingressClass: string, enabled: AddonName[]): boolean {
  return ingressClass === ingressClassOf(IMPLIED_INGRESS) && enabled.length > 0 && !enabled.includes(IMPLIED_INGRESS);
}

/** The enabled ingress that answers to the class, or else the first. */
export function servingIngress(spec: Spec): IngressAddon | undefined {
  const enabled = enabledAddons("serving", spec);
  return ingressNamed(enabled.find((name) => ingressClassOf(name) === effectiveIngressClass(spec)) ?? enabled[0]);
}

/** The object whose status holds the public address of a Serving install. Undefined for an external ingress. */
export function addressSource(spec: Spec, servingNamespace: string): ObjectRef | undefined {
  return servingIngress(spec)?.address(canonicalConfig(spec.config), servingNamespace);
}

export function gatewaysOf(spec: Spec): GatewayInUse[] {
  return isUnknown(spec) ? [] : (servingIngress(spec)?.gateways?.(canonicalConfig(spec.config)) ?? []);
}

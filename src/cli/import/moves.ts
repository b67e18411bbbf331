// The typed arg that might stand for each piece of a raw spec. Whether it does is settled by rendering.
import type { ComponentPlan } from "../../plan/component";
import { type Data, isData, sameData } from "../../plan/data";
import { specDifferences } from "../../plan/live/differences";
import { pathTo } from "../../plan/problems";
import { PING_ADAPTER_VARIABLE } from "../../plan/render";
import { EXTERNAL_GATEWAY, ISTIO_SERVICE, LOCAL_GATEWAY } from "../../plan/render/ingress";
import { registrySpec } from "../../plan/render/registry";
import { RESTART_ANNOTATIONS } from "../../plan/render/restarts";
import type { Spec } from "../../plan/spec";
import { bundlesOf, workloadsOf } from "../../plan/target";

export interface Move {
  /** The paths that it takes out of `spec`. */
  from: string[];
  /** The args that it sets, each by its keys. */
  to: [keys: string[], value: unknown][];
}

type Keys = string[];

const KOURIER_ARGS = {
  "service-type": "serviceType",
  "service-load-balancer-ip": "loadBalancerIp",
  "http-port": "httpNodePort",
  "https-port": "httpsNodePort",
};

const WORKLOAD_ARGS = [
  "replicas",
  "labels",
  "annotations",
  "nodeSelector",
  "tolerations",
  "affinity",
  "topologySpreadConstraints",
  "hostNetwork",
] as const;

/** Builds the moves of one part. A move of nothing is none. */
function moverFor({ part }: ComponentPlan): (from: Keys[], to: Keys, value: unknown) => Move[] {
  return (from, to, value) =>
    value === undefined
      ? []
      : [{ from: from.map((keys) => pathTo(part, "spec", ...keys)), to: [[[part, ...to], value]] }];
}

/** What the component may write by itself, so that no arg need say it. */
export function impliedMoves(spec: Spec, { part }: ComponentPlan): Move[] {
  const budgets = (spec.podDisruptionBudgets ?? []).filter(({ maxUnavailable }) => maxUnavailable === 1);
  const sections = ["kourier-bootstrap", "br-defaults"].filter((name) => spec.config?.[name]);
  return [
    ...budgets.map(({ name }) => pathTo(part, "spec", "podDisruptionBudgets", name)),
    ...sections.map((name) => pathTo(part, "spec", "config", name)),
    ...(spec.workloads ?? []).flatMap(({ name, annotations = {}, env = [] }) => [
      ...Object.values(RESTART_ANNOTATIONS)
        .filter((key) => key in annotations)
        .map((key) => pathTo(part, "spec", "workloads", name, "annotations", key)),
      ...env
        .filter(({ envVars = [] }) => envVars.some((variable) => variable.name === PING_ADAPTER_VARIABLE))
        .map(({ container }) => pathTo(part, "spec", "workloads", name, "env", container)),
    ]),
  ].map((path) => ({ from: [path], to: [] }));
}

/** Args that stand for one config key or field. */
export function shorthandMoves(spec: Spec, component: ComponentPlan): Move[] {
  const move = moverFor(component);
  if (component.part === "eventing") {
    return move([["defaultBrokerClass"]], ["defaultBrokerClass"], spec.defaultBrokerClass);
  }
  const { domain = {}, network = {} } = spec.config ?? {};
  const [fallback, another] = Object.keys(domain).filter((name) => domain[name] === "");
  const { type, name } = spec["controller-custom-certs"] ?? {};
  return [
    ...move([["config", "domain", String(fallback)]], ["domain"], another ? undefined : fallback),
    ...move([["config", "network", "domain-template"]], ["domainTemplate"], network["domain-template"]),
    ...move([["controller-custom-certs"]], ["registryCa", type === "Secret" ? "secret" : "configMap"], name),
    ...kourierMoves(spec, component),
    ...istioMoves(spec, component),
  ];
}

function kourierMoves(spec: Spec, component: ComponentPlan): Move[] {
  return Object.entries(KOURIER_ARGS).flatMap(([field, arg]) =>
    moverFor(component)([["ingress", "kourier", field]], ["kourier", arg], spec.ingress?.kourier?.[field]),
  );
}

function together(moves: Move[]): Move[] {
  return moves.length > 0 ? [{ from: moves.flatMap(({ from }) => from), to: moves.flatMap(({ to }) => to) }] : [];
}

function istioMoves(spec: Spec, component: ComponentPlan): Move[] {
  const move = moverFor(component);
  const config = Object.entries(spec.config?.istio ?? {});
  const gateways = [
    { arg: "externalGateway", prefix: "gateway.", name: EXTERNAL_GATEWAY, service: ISTIO_SERVICE },
    { arg: "localGateway", prefix: "local-gateway.", name: LOCAL_GATEWAY, service: LOCAL_GATEWAY },
  ].map((gateway) => {
    const fields = spec.ingress?.istio?.[gateway.name];
    const keyed = config.find(([key]) => key.startsWith(gateway.prefix));
    return { ...gateway, fields: isData(fields) ? fields : {}, keyed };
  });
  const istioNamespace = gateways[0]?.keyed?.[1].split(".")[1];
  const places = gateways.flatMap(({ arg, name, service, keyed }) => {
    if (!keyed) return [];
    const [key, host] = keyed;
    const [, namespace, gateway] = key.split(".");
    const unless = (standard: string, field: string, value?: string): Move[] =>
      move([], ["istio", arg, field], value === standard ? undefined : value);
    return [
      ...move([["config", "istio", key]], ["istio", "namespace"], istioNamespace),
      ...unless(name, "name", gateway),
      ...unless(component.namespace.name, "namespace", namespace),
      ...unless(service, "service", host.replace(`.${istioNamespace}.svc.cluster.local`, "")),
    ];
  });
  // The typed selectors also set that of the local gateway's Service.
  const selectors = gateways.flatMap(({ arg, name, fields }) =>
    move(
      [
        ["ingress", "istio", name, "selector"],
        ["services", LOCAL_GATEWAY, "selector"],
      ],
      ["istio", arg, "selector"],
      fields.selector,
    ),
  );
  const servers = gateways.flatMap(({ arg, name, fields }) =>
    move([["ingress", "istio", name, "servers"]], ["istio", arg, "servers"], fields.servers),
  );
  return [...together(places), ...together(selectors), ...servers];
}

/** Args that are a field of the spec under another name. */
export function plainMoves(spec: Spec, component: ComponentPlan): Move[] {
  const move = moverFor(component);
  const manifests = spec.additionalManifests?.map(({ URL }) => URL);
  return [
    ...move([["high-availability"]], ["replicas"], spec["high-availability"]?.replicas),
    ...move([["namespace", "labels"]], ["namespaceLabels"], spec.namespace?.labels),
    ...move([["namespace", "annotations"]], ["namespaceAnnotations"], spec.namespace?.annotations),
    ...Object.entries(spec.config ?? {}).flatMap(([name, keys]) => move([["config", name]], ["config", name], keys)),
    ...workloadMoves(spec, component),
    ...(spec.services ?? []).flatMap(({ name, ...fields }) => move([["services", name]], ["services", name], fields)),
    ...(spec.podDisruptionBudgets ?? []).flatMap(({ name, ...bound }) =>
      move([["podDisruptionBudgets", name]], ["disruptionBudgets", name], bound),
    ),
    ...move([["additionalManifests"]], ["additionalManifests"], manifests),
  ];
}

function workloadMoves(spec: Spec, component: ComponentPlan): Move[] {
  const move = moverFor(component);
  const shipped = new Map(workloadsOf(component.target).map(({ name, containers }) => [name, containers]));
  const containerArg = (workload: string, container: string, arg: string): Keys => {
    const only = sameData(
      shipped.get(workload)?.map(({ name }) => name),
      [container],
    );
    return ["workloads", workload, ...(only ? [] : ["containers", container]), arg];
  };
  const overrides = (spec.workloads ?? []).flatMap((override) => {
    const { name } = override;
    const each = (list: string, arg: string, entries: { container: string }[] = []): Move[] =>
      entries.flatMap(({ container, ...fields }) => {
        const value = arg === "env" ? ((fields as Data).envVars ?? []) : fields;
        return move([["workloads", name, list, container]], containerArg(name, container, arg), value);
      });
    return [
      ...WORKLOAD_ARGS.flatMap((arg) => move([["workloads", name, arg]], ["workloads", name, arg], override[arg])),
      ...each("resources", "resources", override.resources),
      ...each("env", "env", override.env),
      ...each("readinessProbes", "readinessProbe", override.readinessProbes),
      ...each("livenessProbes", "livenessProbe", override.livenessProbes),
    ];
  });
  const images = Object.entries(spec.registry?.override ?? {}).flatMap(([key, image]) => {
    const [workload = "", container] = key.split("/");
    return container && shipped.has(workload)
      ? move([["registry", "override", key]], containerArg(workload, container, "image"), image)
      : [];
  });
  return [...overrides, ...images];
}

/** `registry.pullSecrets` is for the whole stack, so every part must have the same. */
export function pullSecretMoves(components: ComponentPlan[]): Move[] {
  const [names, ...others] = components.map(({ spec }) => spec.registry?.imagePullSecrets?.map(({ name }) => name));
  if (!names || others.some((other) => !sameData(other, names))) return [];
  const from = components.map(({ part }) => `${part}.spec.registry.imagePullSecrets`);
  return [{ from, to: [[["registry", "pullSecrets"], names]] }];
}

/** `registry.mirror` stands for one override of every image, each with its path and digest. */
export function mirrorMoves(components: ComponentPlan[]): Move[] {
  const [first] = components;
  const [key = "", shipped = ""] = Object.entries(first?.target.facts.core.images.overrides ?? {})[0] ?? [];
  const path = shipped.slice(shipped.indexOf("/"));
  const image = first?.spec.registry?.override?.[key];
  if (!image?.endsWith(path)) return [];
  const mirror = image.slice(0, -path.length);
  const from = components.flatMap(({ part, target, spec }) => {
    const implied = registrySpec(bundlesOf(target), { mirror });
    const own = new Set(specDifferences(implied, spec).map((difference) => difference.path));
    return specDifferences({}, implied).flatMap((setting) => (own.has(setting.path) ? [] : `${part}.${setting.path}`));
  });
  return [{ from, to: [[["registry", "mirror"], mirror]] }];
}

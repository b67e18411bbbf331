// A move takes a piece of the raw spec, and sets the typed arg that might stand for it. typed.ts keeps a move only if the
// rendered spec stays the same.
import { type Data, sameData } from "../../core/data";
import { pathTo } from "../../core/text";
import { addonsOf } from "../../stack/addons";
import { OVERRIDE_FIELDS } from "../../stack/args/shape";
import { specDifferences } from "../../stack/model/differences";
import { type Move, moverFor } from "../../stack/model/moves";
import { CONTAINER_LISTS, type Spec } from "../../stack/model/spec";
import { bundlesOf, workloadsOf } from "../../stack/model/target";
import type { PartPlan } from "../../stack/plan/part";
import { defaultsSpec, PING_ADAPTER_VARIABLE, REQUEST_REPLY } from "../../stack/plan/render";
import { registrySpec } from "../../stack/plan/render/registry";
import { RESTART_ANNOTATIONS } from "../../stack/plan/render/restarts";

/** Moves that only remove a setting, because the component may write the same setting by itself. */
export function impliedMoves(spec: Spec, planned: PartPlan): Move[] {
  const { part } = planned;
  const budgets = (spec.podDisruptionBudgets ?? []).filter(({ maxUnavailable }) => maxUnavailable === 1);
  const sections = Object.keys(defaultsSpec(planned).config ?? {}).filter((name) => spec.config?.[name]);
  return [
    ...budgets.map(({ name }) => pathTo(part, "spec", "podDisruptionBudgets", name)),
    pathTo(part, "spec", "workloads", REQUEST_REPLY, "replicas"),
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
export function shorthandMoves(spec: Spec, planned: PartPlan): Move[] {
  const move = moverFor(planned);

  const { domain = {}, network = {} } = spec.config ?? {};
  const [fallback, another] = Object.keys(domain).filter((name) => domain[name] === "");
  const { type, name } = spec["controller-custom-certs"] ?? {};
  return [
    ...move([["config", "domain", String(fallback)]], ["domain"], another ? undefined : fallback),
    ...move([["config", "network", "domain-template"]], ["domainTemplate"], network["domain-template"]),
    ...move([["controller-custom-certs"]], ["registryCa", type === "Secret" ? "secret" : "configMap"], name),
    ...move([["defaultBrokerClass"]], ["defaultBrokerClass"], spec.defaultBrokerClass),
    ...addonsOf(planned).flatMap((addon) => addon.fromSpec?.(spec, planned) ?? []),
  ];
}

/** Args that are a field of the spec under another name. */
export function plainMoves(spec: Spec, planned: PartPlan): Move[] {
  const move = moverFor(planned);
  const manifests = spec.additionalManifests?.map(({ URL }) => URL);
  return [
    ...move([["high-availability"]], ["replicas"], spec["high-availability"]?.replicas),
    ...move([["namespace", "labels"]], ["namespaceLabels"], spec.namespace?.labels),
    ...move([["namespace", "annotations"]], ["namespaceAnnotations"], spec.namespace?.annotations),
    ...Object.entries(spec.config ?? {}).flatMap(([name, keys]) => move([["config", name]], ["config", name], keys)),
    ...workloadMoves(spec, planned),
    ...(spec.services ?? []).flatMap(({ name, ...fields }) => move([["services", name]], ["services", name], fields)),
    ...(spec.podDisruptionBudgets ?? []).flatMap(({ name, ...bound }) =>
      move([["podDisruptionBudgets", name]], ["disruptionBudgets", name], bound),
    ),
    ...move([["additionalManifests"]], ["additionalManifests"], manifests),
  ];
}

function workloadMoves(spec: Spec, planned: PartPlan): Move[] {
  const move = moverFor(planned);
  const shipped = new Map(workloadsOf(planned).map(({ name, containers }) => [name, containers]));
  const containerArg = (workload: string, container: string, arg: string): string[] => {
    const [first, second] = shipped.get(workload) ?? [];
    const only = first?.name === container && !second;
    return ["workloads", workload, ...(only ? [] : ["containers", container]), arg];
  };
  const overrides = (spec.workloads ?? []).flatMap((override) => {
    const { name } = override;
    const ofContainers = Object.entries(CONTAINER_LISTS).flatMap(([arg, list]) =>
      (override[list] ?? []).flatMap(({ container, ...fields }) => {
        const value = arg === "env" ? ((fields as Data).envVars ?? []) : fields;
        return move([["workloads", name, list, container]], containerArg(name, container, arg), value);
      }),
    );
    const own = OVERRIDE_FIELDS.flatMap((arg) =>
      move([["workloads", name, arg]], ["workloads", name, arg], override[arg]),
    );
    return [...own, ...ofContainers];
  });
  const images = Object.entries(spec.registry?.override ?? {}).flatMap(([key, image]) => {
    const [workload = "", container] = key.split("/");
    return container && shipped.has(workload)
      ? move([["registry", "override", key]], containerArg(workload, container, "image"), image)
      : [];
  });
  return [...overrides, ...images];
}

/** `registry.pullSecrets` is for the whole stack, so Serving and Eventing must have the same Secrets. */
export function pullSecretMoves(parts: PartPlan[]): Move[] {
  const [names, ...others] = parts.map(({ spec }) => spec.registry?.imagePullSecrets?.map(({ name }) => name));
  if (!names || others.some((other) => !sameData(other, names))) return [];
  const from = parts.map(({ part }) => `${part}.spec.registry.imagePullSecrets`);
  return [{ from, to: [[["registry", "pullSecrets"], names]] }];
}

/** `registry.mirror` stands for one override of every image, each with its path and digest. */
export function mirrorMoves(parts: PartPlan[]): Move[] {
  const [first] = parts;
  const [key = "", shipped = ""] = Object.entries(first?.shipped.core.images.overrides ?? {})[0] ?? [];
  const path = shipped.slice(shipped.indexOf("/"));
  const image = first?.spec.registry?.override?.[key];
  if (!image?.endsWith(path)) return [];
  const mirror = image.slice(0, -path.length);
  const from = parts.flatMap((planned) => {
    const { part, spec } = planned;
    const implied = registrySpec(bundlesOf(planned), { mirror });
    const own = new Set(specDifferences(implied, spec).map((difference) => difference.path));
    return specDifferences({}, implied).flatMap((setting) => (own.has(setting.path) ? [] : `${part}.${setting.path}`));
  });
  return [{ from, to: [[["registry", "mirror"], mirror]] }];
}

// Renders a custom resource's spec. Only its restart annotations depend on more than the args and the catalog.
import { ADDON_NAMES, ADDONS, addonsOf, chosenIngress } from "../../addons";
import { isUnknown, UNKNOWN, type Unknown } from "../../args/unknown";
import { toYaml } from "../../args/values";

import type { Labels } from "../../catalog/types";
import { merge, sortedEntries, tidy } from "../../model/data";
import { isUrl, manifestPath } from "../../model/manifests";
import { ADDON_FIELD, type BudgetOverride, canonicalConfig, ingressClassOf, type Spec } from "../../model/spec";

import { bundlesOf, type Target, workloadsOf } from "../../model/target";
import { hasOpenTelemetry, observabilitySpec } from "./observability";
import { registrySpec } from "./registry";
import { restartOverrides } from "./restarts";
import { tlsSpec } from "./tls";
import { imageOverrides, workloadOverrides } from "./workloads";

/** Later layers win. The last, `held`, is what a step must keep as it is on the cluster for now. */
export function renderSpec(target: Target, held: Spec = {}): Spec {
  const spec = merge<Spec>(
    { version: target.version },
    defaultsSpec(target),
    observabilitySpec(target),
    registrySpec(bundlesOf(target), target.settings.registry),
    shorthandSpec(target),
    typedSpec(target),
    target.raw,
    switches(target),
    held,
  );
  const budgets = { podDisruptionBudgets: drainableBudgets(target, spec) };
  return tidy(merge<Spec>(budgets, spec, { workloads: restartOverrides(target, spec) }));
}

/** What we write unasked, where the shipped manifests would not work as they are. */
export function defaultsSpec(target: Target): Spec {
  const ofAddons = addonsOf(target).map((addon) => addon.defaults?.(target));
  return merge<Spec>(brokerDefaults(target), pingAdapterFix(target), ...ofAddons);
}

/** The args that are shorthand for config keys and overrides. */
export function shorthandSpec(target: Target): Spec {
  const { domain, domainTemplate, registryCa: ca, defaultBrokerClass } = target.own;
  const ofAddons = addonsOf(target).map((addon) => addon.render?.(target));
  if (target.part === "eventing") return merge<Spec>({ defaultBrokerClass }, ...ofAddons);
  const ingress = chosenIngress(target.own);
  const ingressClass = target.own.ingressClass ?? (ingress === "external" ? undefined : ingressClassOf(ingress));
  const network = { "ingress-class": ingressClass, "domain-template": domainTemplate } as Labels;
  const caName = ca?.configMap ?? ca?.secret;
  return merge<Spec>(
    { config: { network, domain: domain === undefined ? {} : { [domain]: "" } } },
    ...ofAddons,
    tlsSpec(target),
    caName ? { "controller-custom-certs": { type: ca?.configMap ? "ConfigMap" : "Secret", name: caName } } : {},
  );
}

function typedSpec(target: Target): Spec {
  const { own, settings, localManifests } = target;
  const shipped = workloadsOf(target);
  const named = <T>(entries: Record<string, T> = {}): ({ name: string } & T)[] =>
    sortedEntries(entries).map(([name, entry]) => ({ name, ...entry }));
  return {
    config: canonicalConfig(own.config),
    "high-availability": { replicas: own.replicas ?? settings.replicas },
    namespace: { labels: own.namespaceLabels, annotations: own.namespaceAnnotations },
    registry: { override: imageOverrides(shipped, own.workloads) },
    workloads: workloadOverrides(shipped, own.workloads, settings),
    services: named(own.services),
    podDisruptionBudgets: named(own.disruptionBudgets),
    additionalManifests: own.additionalManifests?.flatMap((entry) => {
      const local = localManifests.find((manifest) => manifest.entry === entry);
      return local ? [{ URL: manifestPath(local.id) }] : isUrl(entry) ? [{ URL: entry }] : [];
    }),
  };
}

/** Add-ons that are off are written too, because the CRD of Operator 1.22 requires all six sources. */
function switches({ part, addons }: Target): Spec {
  const written = ADDON_NAMES[part].filter((name) => !ADDONS[name].omittedWhenOff || addons.includes(name));
  return { [ADDON_FIELD[part]]: Object.fromEntries(written.map((name) => [name, { enabled: addons.includes(name) }])) };
}

export const BUILT_IN_BROKER_CLASS = "MTChannelBasedBroker";

/** The shipped defaults of Brokers name `knative-eventing`, and the Operator does not rewrite that. */
function brokerDefaults({ part, namespace, own, raw }: Target): Spec {
  if (part !== "eventing" || namespace === "knative-eventing") return {};
  const clusterDefault = {
    brokerClass: raw.defaultBrokerClass ?? own.defaultBrokerClass ?? BUILT_IN_BROKER_CLASS,
    apiVersion: "v1",
    kind: "ConfigMap",
    name: "config-br-default-channel",
    namespace,
    delivery: { retry: 10, backoffPolicy: "exponential", backoffDelay: "PT0.2S" },
  };
  return { config: { "br-defaults": { "default-br-config": toYaml({ clusterDefault }) } } };
}

export const PING_ADAPTER_VARIABLE = "K_OBSERVABILITY_CONFIG";

/**
 * eventing-controller fills this variable in once a PingSource exists. The Operator would put the shipped `{}` back,
 * and the two would take turns for ever. Given a name and no value, the Operator leaves the value alone.
 */
function pingAdapterFix(target: Target): Spec {
  if (target.part !== "eventing" || !hasOpenTelemetry(target)) return {};
  const env = [{ container: "dispatcher", envVars: [{ name: PING_ADAPTER_VARIABLE }] }];
  return { workloads: [{ name: "pingsource-mt-adapter", env }] };
}

/** The fewest pods that a workload has under a spec. */
export function replicasOf(spec: Spec, workload: string): number | Unknown {
  return spec.workloads?.find(({ name }) => name === workload)?.replicas ?? spec["high-availability"]?.replicas ?? 1;
}

/** The shipped budgets keep 80% of the pods up, which blocks every node drain with four replicas or fewer. */
function drainableBudgets(target: Target, spec: Spec): BudgetOverride[] {
  return workloadsOf(target).flatMap(({ name, budget }): BudgetOverride[] => {
    const replicas = replicasOf(spec, name);
    if (!budget) return [];
    if (isUnknown(replicas)) return [{ name: budget, maxUnavailable: UNKNOWN }];
    return replicas >= 2 ? [{ name: budget, maxUnavailable: 1 }] : [];
  });
}

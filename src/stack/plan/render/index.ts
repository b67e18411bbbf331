// Renders a custom resource's spec. Only its restart annotations and its quick probes depend on more than the args and the catalog.
import { BUILT_IN_BROKER_CLASS, SHIPPED_RETRIES } from "../../../catalog/config/tables/brokers";
import { sortedEntries, tidy } from "../../../core/data";
import { merge } from "../../../core/merge";
import type { Labels } from "../../../core/objects";
import { ADDONS, addonsOf, chosenIngress, dataPlaneFilesOf, SWITCHED } from "../../addons";
import { toYaml } from "../../args/values";
import { isUrl, manifestPath } from "../../model/manifests";
import { ADDON_FIELD, canonicalConfig, ingressClassOf, type Spec, type WorkloadOverride } from "../../model/spec";
import { bundlesOf, type Target, workloadsOf } from "../../model/target";
import { autoscalersManifest } from "./autoscalers";
import { drainableBudgets, replicasOf } from "./budgets";
import { hasOpenTelemetry, observabilitySpec } from "./observability";
import { quickProbes } from "./probes";
import { registrySpec } from "./registry";
import { restartOverrides } from "./restarts";
import { tlsSpec } from "./tls";
import { imageOverrides, workloadOverrides } from "./workloads";

/** Later layers win. The last, `held`, is what a step must keep as it is on the cluster for now. */
export function renderSpec(target: Target, held: Spec = {}): Spec {
  const spec = merge<Spec>(
    { version: target.version },
    defaultsSpec(target),
    { workloads: quickProbes(target) },
    observabilitySpec(target),
    registrySpec(bundlesOf(target), target.settings.registry),
    shorthandSpec(target),
    typedSpec(target),
    target.raw,
    switches(target),
    held,
  );
  const budgets = { podDisruptionBudgets: drainableBudgets(target, spec) };
  const ids = [...dataPlaneFilesOf(target).map(({ id }) => id), autoscalersManifest(target, spec)?.id ?? []].flat();
  const manifests = { additionalManifests: ids.map((id) => ({ URL: manifestPath(id) })) };
  const statefulSets = { workloads: requestReplyReplicas(target, spec) };
  return tidy(merge<Spec>(budgets, manifests, spec, { workloads: restartOverrides(target, spec) }, statefulSets));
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
  const written = SWITCHED[part].filter((name) => !ADDONS[name].omittedWhenOff || addons.includes(name));
  return { [ADDON_FIELD[part]]: Object.fromEntries(written.map((name) => [name, { enabled: addons.includes(name) }])) };
}

/**
 * The shipped defaults of Brokers name the in-memory channel's ConfigMap in `knative-eventing`. The Operator rewrites
 * neither its name for another class, nor its namespace, and a Broker's config cannot be changed afterwards.
 */
function brokerDefaults(target: Target): Spec {
  const { part, namespace, own, raw } = target;
  const ofAddons = addonsOf(target).flatMap(({ brokerConfig = {} }) => Object.entries(brokerConfig));
  if (part !== "eventing" || (namespace === "knative-eventing" && ofAddons.length === 0)) return {};
  const brokerClass = raw.defaultBrokerClass ?? own.defaultBrokerClass ?? BUILT_IN_BROKER_CLASS;
  // The webhook gives a reference without a namespace that of the Broker.
  const entry = ({ name = "config-br-default-channel", inOwnNamespace = false }): object => {
    return {
      apiVersion: "v1",
      kind: "ConfigMap",
      name,
      ...(!inOwnNamespace && { namespace }),
      delivery: { ...SHIPPED_RETRIES },
    };
  };
  const configs = new Map<string, object>([[BUILT_IN_BROKER_CLASS, {}], ...ofAddons]);
  const others = [...configs].filter(([name]) => name !== brokerClass).map(([name, config]) => [name, entry(config)]);
  const brokerClasses = ofAddons.length > 0 && { brokerClasses: Object.fromEntries(others) };
  const clusterDefault = { brokerClass, ...entry(configs.get(brokerClass) ?? {}), ...brokerClasses };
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

export const REQUEST_REPLY = "request-reply";

/** The Operator gives `high-availability` to Deployments alone. This StatefulSet is made to run with several pods too. */
function requestReplyReplicas(target: Target, spec: Spec): WorkloadOverride[] {
  const name = REQUEST_REPLY;
  const shared = spec["high-availability"]?.replicas ?? 1;
  const isShipped = target.shipped.core.workloads.some((workload) => workload.name === name);
  return isShipped && shared !== 1 ? [{ name, replicas: replicasOf(spec, name) }] : [];
}

// Renders a custom resource's spec. Only its restart annotations depend on more than the args and the catalog.
import { isUnknown, UNKNOWN } from "../../args/unknown";
import { toYaml } from "../../args/values";
import { minorNumber } from "../../catalog/releases";
import { merge, tidy } from "../data";
import { isUrl, manifestPath } from "../manifests";
import { type BudgetOverride, canonicalConfig, PLUGIN_FIELD, PLUGINS, type Spec } from "../spec";
import { FIRST_WITH_OPENTELEMETRY } from "../start-settings";
import { bundlesOf, type Target, workloadsOf } from "../target";
import { envoyBootstrap } from "./envoy";
import { ingressSpec } from "./ingress";
import { registrySpec } from "./registry";
import { restartOverrides } from "./restarts";
import { tlsSpec } from "./tls";
import { imageOverrides, workloadOverrides } from "./workloads";

/**
 * Later layers win: what we fill in, the args that stand for config keys, the other args, the raw spec, and
 * what a step holds back.
 */
export function renderSpec(target: Target, held: Spec = {}): Spec {
  const spec = merge<Spec>(
    { version: target.version },
    namespaceFixes(target),
    pingAdapterFix(target),
    registrySpec(bundlesOf(target), target.settings.registry),
    featureSpec(target),
    typedSpec(target),
    target.raw,
    switches(target),
    held,
  );
  return tidy(
    merge<Spec>({ podDisruptionBudgets: drainableBudgets(target, spec) }, spec, {
      workloads: restartOverrides(target, spec),
    }),
  );
}

/** The args that are shorthand for config keys and overrides. */
export function featureSpec(target: Target): Spec {
  const { domain, domainTemplate, registryCa: ca, defaultBrokerClass } = target.own;
  if (target.part === "eventing") return { defaultBrokerClass };
  const caName = ca?.configMap ?? ca?.secret;
  return merge<Spec>(
    ingressSpec(target),
    tlsSpec(target),
    domain === undefined ? {} : { config: { domain: { [domain]: "" } } },
    domainTemplate === undefined ? {} : { config: { network: { "domain-template": domainTemplate } } },
    caName === undefined
      ? {}
      : { "controller-custom-certs": { type: ca?.configMap ? "ConfigMap" : "Secret", name: caName } },
  );
}

function typedSpec(target: Target): Spec {
  const { own, settings, localManifests } = target;
  const shipped = workloadsOf(target);
  const named = <T>(entries: Record<string, T> = {}): ({ name: string } & T)[] =>
    Object.entries(sortedByKey(entries)).map(([name, entry]) => ({ name, ...entry }));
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

function sortedByKey<T>(entries: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(entries).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The CRD of Operator 1.22 wants all six sources, and older ones do not know Gateway API. */
function switches({ part, plugins }: Target): Spec {
  const written = PLUGINS[part].filter((name) => name !== "gateway-api" || plugins.includes(name));
  return {
    [PLUGIN_FIELD[part]]: Object.fromEntries(written.map((name) => [name, { enabled: plugins.includes(name) }])),
  };
}

/** From this minor on, the Operator rewrites the bootstrap after our config, and would rewrite our namespace in it too. */
const FIRST_TO_MOVE_BOOTSTRAP = 24;

/** Two shipped ConfigMaps name the default namespaces, and the Operator does not rewrite them. */
function namespaceFixes({ part, namespace, operator, version, facts, plugins, own, raw }: Target): Spec {
  if (namespace === `knative-${part}`) return {};
  if (part === "eventing") {
    const clusterDefault = {
      brokerClass: raw.defaultBrokerClass ?? own.defaultBrokerClass ?? "MTChannelBasedBroker",
      apiVersion: "v1",
      kind: "ConfigMap",
      name: "config-br-default-channel",
      namespace,
      delivery: { retry: 10, backoffPolicy: "exponential", backoffDelay: "PT0.2S" },
    };
    return { config: { "br-defaults": { "default-br-config": toYaml({ clusterDefault }) } } };
  }
  if (minorNumber(operator ?? version ?? "") >= FIRST_TO_MOVE_BOOTSTRAP) return {};
  const envoy =
    plugins.includes("kourier") && !raw.ingress?.kourier?.["bootstrap-configmap"] && facts.plugins.kourier?.envoy;
  return envoy
    ? { config: { "kourier-bootstrap": { "envoy-bootstrap.yaml": toYaml(envoyBootstrap(namespace, envoy)) } } }
    : {};
}

export const PING_ADAPTER_VARIABLE = "K_OBSERVABILITY_CONFIG";

/**
 * eventing-controller fills this variable in once a PingSource exists. The Operator would put the shipped `{}` back,
 * and the two would take turns for ever. Given a name and no value, the Operator leaves the value alone.
 */
function pingAdapterFix({ part, version }: Target): Spec {
  if (part !== "eventing" || (version && minorNumber(version) < FIRST_WITH_OPENTELEMETRY)) return {};
  const env = [{ container: "dispatcher", envVars: [{ name: PING_ADAPTER_VARIABLE }] }];
  return { workloads: [{ name: "pingsource-mt-adapter", env }] };
}

/** The fewest pods that a workload has under a spec. */
export function replicasOf(spec: Spec, workload: string): number {
  return spec.workloads?.find(({ name }) => name === workload)?.replicas ?? spec["high-availability"]?.replicas ?? 1;
}

/** The shipped budgets ask for 80% of the pods, which is all of them up to four replicas. */
function drainableBudgets(target: Target, spec: Spec): BudgetOverride[] {
  return workloadsOf(target).flatMap(({ name, budget }): BudgetOverride[] => {
    const replicas = replicasOf(spec, name);
    if (budget && isUnknown(replicas)) return [{ name: budget, maxUnavailable: UNKNOWN }];
    return budget && replicas >= 2 ? [{ name: budget, maxUnavailable: 1 }] : [];
  });
}

// The `spec` of KnativeServing and KnativeEventing, and how the Operator reads it.
import { load } from "js-yaml";
import { SOURCES } from "../args/shape";
import { INGRESSES, type Labels, type Part } from "../catalog/types";
import { type Data, isData, knownEntries, merge, tidy } from "./data";

export const API_VERSION = "operator.knative.dev/v1beta1";
export const KINDS = { serving: "KnativeServing", eventing: "KnativeEventing" } as const;
export const TITLES = { serving: "Serving", eventing: "Eventing" } as const;

/** The ingresses or sources that a part can be installed with. */
export const PLUGINS: Record<Part, readonly string[]> = { serving: INGRESSES, eventing: SOURCES };

/** The field of the spec that switches them. */
export const PLUGIN_FIELD = { serving: "ingress", eventing: "source" } as const;

export type Config = Record<string, Labels>;

export interface EnvVar {
  name?: string;
  value?: string;
  valueFrom?: Data;
}

export interface ResourcesOverride {
  container: string;
  requests?: Labels;
  limits?: Labels;
}

export interface WorkloadOverride {
  name: string;
  replicas?: number;
  labels?: Labels;
  annotations?: Labels;
  nodeSelector?: Labels;
  tolerations?: Data[];
  affinity?: Data;
  topologySpreadConstraints?: Data[];
  hostNetwork?: boolean;
  resources?: ResourcesOverride[];
  env?: { container: string; envVars?: EnvVar[] }[];
  readinessProbes?: ({ container: string } & Data)[];
  livenessProbes?: ({ container: string } & Data)[];
}

export interface BudgetOverride {
  name: string;
  minAvailable?: number | string;
  maxUnavailable?: number | string;
}

export type Switches = Record<string, ({ enabled?: boolean } & Data) | undefined>;

export interface Spec {
  version?: string;
  config?: Config;
  registry?: { default?: string; override?: Labels; imagePullSecrets?: { name: string }[] };
  workloads?: WorkloadOverride[];
  deployments?: WorkloadOverride[];
  resources?: ResourcesOverride[];
  services?: { name: string; labels?: Labels; annotations?: Labels; selector?: Labels }[];
  podDisruptionBudgets?: BudgetOverride[];
  "high-availability"?: { replicas?: number };
  namespace?: { labels?: Labels; annotations?: Labels };
  manifests?: { URL: string }[];
  additionalManifests?: { URL: string }[];
  ingress?: Switches;
  security?: { securityGuard?: { enabled?: boolean } };
  "controller-custom-certs"?: { type?: string; name?: string };
  source?: Switches;
  defaultBrokerClass?: string;
  sinkBindingSelectionMode?: string;
}

export function ingressClassOf(ingress: string): string {
  return `${ingress}.ingress.networking.knative.dev`;
}

/** The ingresses or sources that a spec turns on. A Serving spec without `ingress` means Istio. */
export function enabledPlugins(part: Part, spec: Spec): string[] {
  const switches = spec[PLUGIN_FIELD[part]];
  if (!switches) return part === "serving" ? ["istio"] : [];
  return PLUGINS[part].filter((name) => switches[name]?.enabled === true);
}

/** The class that Serving gives new routes. The legacy key still counts. */
export function effectiveIngressClass(spec: Spec): string {
  const network = canonicalConfig(spec.config).network;
  return network?.["ingress-class"] ?? network?.["ingress.class"] ?? ingressClassOf("istio");
}

/** A config section's name without the optional prefix. */
export function sectionName(configMap: string): string {
  return configMap.replace(/^config-/, "");
}

/** Config under the short names. Where both spellings are given, the Operator reads only the full one. */
export function canonicalConfig(config: Config = {}): Config {
  const read = Object.entries(config).filter(([name]) => !(`config-${name}` in config));
  return Object.fromEntries(read.map(([name, keys]) => [sectionName(name), keys]));
}

/** One spelling for each meaning: short section names, and `deployments` folded into `workloads`. */
export function canonicalSpec({ deployments, workloads, config, ...rest }: Spec): Spec {
  return tidy({ ...rest, config: canonicalConfig(config), workloads: merge(deployments, workloads) });
}

/** Reads a config value that holds YAML. Undefined where it is absent or broken. */
export function configYaml(text: string | undefined): unknown {
  try {
    return load(text ?? "") ?? undefined;
  } catch {
    return undefined;
  }
}

/** The entries of a config value that holds a YAML list of objects. */
export function configList(text: string | undefined): Data[] {
  const value = configYaml(text);
  return Array.isArray(value) ? value.filter(isData) : [];
}

/** Whether a network setting is `Enabled`, in any case, as Serving reads it. */
export function networkFlags(spec: Spec, keys: readonly string[]): string[] {
  return knownEntries(canonicalConfig(spec.config).network)
    .filter(([key, value]) => keys.includes(key) && /^(enabled|true)$/i.test(value))
    .map(([key]) => key);
}

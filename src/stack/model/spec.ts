// The `spec` of KnativeServing and KnativeEventing, and how the Operator reads it.
import { load } from "js-yaml";
import { type Data, entriesOf, knownEntries, tidy } from "../../core/data";
import { merge } from "../../core/merge";
import type { Labels } from "../../core/objects";
import { isUnknown, type Unknown } from "../../core/unknown";
import type { DataPlaneName, SourcesArgs } from "../args/eventing";
import type { Ingress } from "../args/serving";
import type { ContainerSettings, OVERRIDE_FIELDS, WorkloadSettings } from "../args/shape";
import type { EnvVar, Probe } from "./pods";

export const API_VERSION = "operator.knative.dev/v1beta1";
export const KINDS = { serving: "KnativeServing", eventing: "KnativeEventing" } as const;
export const TITLES = { serving: "Serving", eventing: "Eventing" } as const;

/** The field of the spec that turns add-ons on and off. */
export const ADDON_FIELD = { serving: "ingress", eventing: "source" } as const;

export type IngressName = Exclude<Ingress, "external">;
export type SourceName = keyof SourcesArgs;
/** An add-on is an ingress of Serving, or a source or a data plane of Eventing. */
export type AddonName = IngressName | SourceName | DataPlaneName;

export type Config = Record<string, Labels>;

export interface ResourcesOverride {
  container: string;
  requests?: Labels;
  limits?: Labels;
}

export interface ProbeOverride extends Probe {
  container: string;
}

export interface WorkloadOverride extends Pick<WorkloadSettings, (typeof OVERRIDE_FIELDS)[number]> {
  name: string;
  resources?: ResourcesOverride[];
  env?: { container: string; envVars?: EnvVar[] }[];
  readinessProbes?: ProbeOverride[];
  livenessProbes?: ProbeOverride[];
}

/** For each arg of a container but its image, the list in a workload's override that has an entry for each container. */
export const CONTAINER_LISTS = {
  resources: "resources",
  env: "env",
  readinessProbe: "readinessProbes",
  livenessProbe: "livenessProbes",
} as const satisfies Record<Exclude<keyof ContainerSettings, "image">, keyof WorkloadOverride>;

export interface BudgetOverride {
  name: string;
  minAvailable?: number | string;
  maxUnavailable?: number | string;
}

/** By add-on, whether it is on. Its further fields are its own, and differ between releases. */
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
  "high-availability"?: { replicas?: number | Unknown };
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

/** A config section's name without the optional prefix. */
export function sectionName(configMap: string): string {
  return configMap.replace(/^config-/, "");
}

/**
 * Config with `network` for `config-network`, and so on. If both spellings are given, the Operator reads only the long
 * one.
 */
export function canonicalConfig(config: Config = {}): Config {
  const read = Object.entries(config).filter(([name]) => !(`config-${name}` in config));
  return Object.fromEntries(read.map(([name, keys]) => [sectionName(name), keys]));
}

/**
 * The spec in a form that can be compared: with short section names, and with `deployments` merged into `workloads`.
 */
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

/** The entries of a config value that holds a YAML list of objects. Their fields may hold anything. */
export function configList(text: string | undefined): Data[] {
  return entriesOf(configYaml(text));
}

/** Those of the `keys` of config-network that are on. Serving takes `enabled` and `true`, in any case. */
export function networkFlags(spec: Spec, keys: readonly string[]): string[] {
  return knownEntries(canonicalConfig(spec.config).network)
    .filter(([key, value]) => keys.includes(key) && /^(enabled|true)$/i.test(value))
    .map(([key]) => key);
}

/** Whether the network settings are hidden behind a value that is not known yet. */
export function hasUnknownNetwork(spec: Spec): boolean {
  return [spec, spec.config, spec.config?.network].some(isUnknown);
}

/** The name of the Operator's main Deployment, of its container, and of its usual namespace. */
export const OPERATOR = "knative-operator";

/** The Operator's second Deployment. */
export const OPERATOR_WEBHOOK = "operator-webhook";

// Reads a bundle, which is the names and images that planning needs, out of manifests.
import type { Labels, Manifest } from "../core/objects";
import type { AggregatedRole, Bundle, Images, ShippedAutoscaler, ShippedContainer, ShippedWorkload } from "./types";

interface Container {
  name: string;
  image?: string;
  ports?: { containerPort: number }[];
  env?: { name: string; value?: unknown }[];
  resources?: { requests?: Record<string, unknown>; limits?: Record<string, unknown> };
  readinessProbe?: unknown;
  livenessProbe?: unknown;
  securityContext?: Record<string, unknown>;
}

interface Selector {
  matchLabels?: Labels;
}

/** The fields that are read here, whichever kind has them. */
interface Fields extends Manifest {
  data?: Record<string, unknown>;
  aggregationRule?: { clusterRoleSelectors?: Selector[] };
  spec?: {
    image?: string;
    selector?: Selector;
    scaleTargetRef?: { name: string };
    metrics?: { resource?: { target?: { averageUtilization?: number } } }[];
    template?: {
      metadata?: { labels?: Labels };
      spec?: {
        serviceAccountName?: string;
        securityContext?: Record<string, unknown>;
        containers?: Container[];
        affinity?: {
          podAntiAffinity?: {
            preferredDuringSchedulingIgnoredDuringExecution?: {
              weight: number;
              podAffinityTerm: { labelSelector?: Selector; topologyKey: string };
            }[];
          };
        };
      };
    };
  };
}

export const WORKLOAD_KINDS = ["Deployment", "StatefulSet", "Job"];
const IMAGE = /^[\w.-]+\.[a-z]+(:\d+)?\/[\w./-]+(:[\w.-]+|(:[\w.-]+)?@sha256:[0-9a-f]{64})$/;

/** Used both for the releases in the catalog and for users' own manifests. */
export function extractBundle(manifests: Manifest[]): Bundle {
  const objects = manifests as Fields[];
  const ofKind = (kind: string): Fields[] => objects.filter((object) => object.kind === kind);
  const names = (kind: string): string[] => [...new Set(ofKind(kind).map((object) => object.metadata.name))];
  const workloads = objects.filter((object) => WORKLOAD_KINDS.includes(object.kind));

  return {
    workloads: workloads.map((workload) => shippedWorkload(workload, objects)),
    services: names("Service"),
    serviceAccounts: names("ServiceAccount"),
    configMaps: Object.fromEntries(ofKind("ConfigMap").map((map) => [map.metadata.name, documentedKeys(map)])),
    roles: ofKind("ClusterRole").flatMap(aggregatedRole),
    images: images(workloads, ofKind("Image"), ofKind("ConfigMap")),
  };
}

function workloadName({ metadata }: Fields): string {
  return metadata.generateName ?? metadata.name;
}

function shippedWorkload(workload: Fields, all: Fields[]): ShippedWorkload {
  const name = workloadName(workload);
  const pod = workload.spec?.template;
  const covers = ({ spec }: Fields): boolean =>
    Object.entries(spec?.selector?.matchLabels ?? {}).every(([key, value]) => pod?.metadata?.labels?.[key] === value);
  const apart = pod?.spec?.affinity?.podAntiAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
  return {
    kind: workload.kind as ShippedWorkload["kind"],
    name,
    containers: (pod?.spec?.containers ?? []).map(shippedContainer),
    ports: (pod?.spec?.containers ?? []).flatMap(({ ports }) => ports ?? []).map(({ containerPort }) => containerPort),
    selector: workload.spec?.selector?.matchLabels ?? {},
    serviceAccount: pod?.spec?.serviceAccountName ?? "default",
    keepApart: apart.map(({ weight, podAffinityTerm: { labelSelector, topologyKey } }) => ({
      labels: labelSelector?.matchLabels ?? {},
      topologyKey,
      weight,
    })),
    securityContext: pod?.spec?.securityContext,
    autoscaler: autoscalerOf(name, all),
    budget: all.find((object) => object.kind === "PodDisruptionBudget" && covers(object))?.metadata.name,
  };
}

function autoscalerOf(workload: string, all: Fields[]): ShippedAutoscaler | undefined {
  const found = all.find(
    ({ kind, spec }) => kind === "HorizontalPodAutoscaler" && spec?.scaleTargetRef?.name === workload,
  );
  const cpuPercent = found?.spec?.metrics?.[0]?.resource?.target?.averageUtilization;
  return found && { name: found.metadata.name, namespace: found.metadata.namespace, cpuPercent };
}

function shippedContainer(container: Container): ShippedContainer {
  const asText = (quantities: Record<string, unknown> = {}): Labels =>
    Object.fromEntries(Object.entries(quantities).map(([resource, amount]) => [resource, String(amount)]));
  return {
    name: container.name,
    requests: asText(container.resources?.requests),
    limits: asText(container.resources?.limits),
    probes: (["readinessProbe", "livenessProbe"] as const).filter((probe) => container[probe]),
    securityContext: container.securityContext,
  };
}

/** The keys that a ConfigMap ships, and those that its `_example` shows, commented out or not. */
function documentedKeys({ data }: Fields): string[] {
  const { _example: example = "", ...shipped } = data ?? {};
  const shown = String(example).matchAll(/^(?:([\w.-]+)|# ([a-z]+[.-][\w.-]+)):(?= |$)/gm);
  return [...new Set([...Object.keys(shipped), ...[...shown].map((match) => String(match[1] ?? match[2]))])].sort();
}

function aggregatedRole({ metadata, aggregationRule }: Fields): AggregatedRole[] {
  const selectors = aggregationRule?.clusterRoleSelectors?.map((selector) => selector.matchLabels ?? {});
  return selectors ? [{ name: metadata.name, selectors }] : [];
}

function images(workloads: Fields[], cached: Fields[], configMaps: Fields[]): Images {
  const found: Images = { overrides: {}, config: {} };
  for (const workload of workloads) {
    for (const { name, image, env } of workload.spec?.template?.spec?.containers ?? []) {
      if (image) found.overrides[`${workloadName(workload)}/${name}`] = image;
      for (const variable of env ?? []) {
        if (IMAGE.test(String(variable.value))) found.overrides[variable.name] = String(variable.value);
      }
    }
  }
  for (const { metadata, spec } of cached) {
    if (spec?.image) found.overrides[metadata.name] = spec.image;
  }
  for (const { metadata, data } of configMaps) {
    for (const [key, value] of Object.entries(data ?? {})) {
      if (IMAGE.test(String(value))) (found.config[metadata.name] ??= {})[key] = String(value);
    }
  }
  return found;
}

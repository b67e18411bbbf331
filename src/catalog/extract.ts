import { load } from "js-yaml";
import type {
  AggregatedRole,
  Bundle,
  ContainerFacts,
  EnvoyFacts,
  Images,
  Labels,
  Manifest,
  WorkloadFacts,
} from "./types";

interface Container {
  name: string;
  image?: string;
  env?: { name: string; value?: unknown }[];
  resources?: { requests?: Record<string, unknown>; limits?: Record<string, unknown> };
  readinessProbe?: unknown;
  livenessProbe?: unknown;
}

interface Selector {
  matchLabels?: Labels;
}

/** The fields that are read here, whichever kind has them. */
interface Shipped extends Manifest {
  data?: Record<string, unknown>;
  aggregationRule?: { clusterRoleSelectors?: Selector[] };
  spec?: {
    image?: string;
    selector?: Selector;
    scaleTargetRef?: { name: string };
    template?: {
      metadata?: { labels?: Labels };
      spec?: {
        serviceAccountName?: string;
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

const WORKLOAD_KINDS = ["Deployment", "StatefulSet", "Job"];
const IMAGE = /^[\w.-]+\.[a-z]+(:\d+)?\/[\w./-]+(:[\w.-]+|(:[\w.-]+)?@sha256:[0-9a-f]{64})$/;

/** Reduces manifests to the facts that planning needs. Serves the catalog and users' own manifests alike. */
export function extractBundle(manifests: Manifest[]): Bundle {
  const objects = manifests as Shipped[];
  const ofKind = (kind: string): Shipped[] => objects.filter((object) => object.kind === kind);
  const names = (kind: string): string[] => [...new Set(ofKind(kind).map((object) => object.metadata.name))];
  const workloads = objects.filter((object) => WORKLOAD_KINDS.includes(object.kind));
  const bootstrap = ofKind("ConfigMap").find((map) => map.metadata.name === "kourier-bootstrap");
  return {
    workloads: workloads.map((workload) => workloadFacts(workload, objects)),
    services: names("Service"),
    serviceAccounts: names("ServiceAccount"),
    configMaps: Object.fromEntries(ofKind("ConfigMap").map((map) => [map.metadata.name, documentedKeys(map)])),
    roles: ofKind("ClusterRole").flatMap(aggregatedRole),
    envoy: bootstrap && envoyFacts(String(bootstrap.data?.["envoy-bootstrap.yaml"])),
    images: images(workloads, ofKind("Image"), ofKind("ConfigMap")),
  };
}

function workloadName({ metadata }: Shipped): string {
  return metadata.generateName ?? metadata.name;
}

function workloadFacts(workload: Shipped, all: Shipped[]): WorkloadFacts {
  const name = workloadName(workload);
  const pod = workload.spec?.template;
  const covers = ({ spec }: Shipped): boolean =>
    Object.entries(spec?.selector?.matchLabels ?? {}).every(([key, value]) => pod?.metadata?.labels?.[key] === value);
  const apart = pod?.spec?.affinity?.podAntiAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
  return {
    kind: workload.kind as WorkloadFacts["kind"],
    name,
    containers: (pod?.spec?.containers ?? []).map(containerFacts),
    selector: workload.spec?.selector?.matchLabels ?? {},
    serviceAccount: pod?.spec?.serviceAccountName ?? "default",
    keepApart: apart.map(({ weight, podAffinityTerm: { labelSelector, topologyKey } }) => ({
      labels: labelSelector?.matchLabels ?? {},
      topologyKey,
      weight,
    })),
    autoscaled: all.some(({ kind, spec }) => kind === "HorizontalPodAutoscaler" && spec?.scaleTargetRef?.name === name),
    budget: all.find((object) => object.kind === "PodDisruptionBudget" && covers(object))?.metadata.name,
  };
}

function containerFacts(container: Container): ContainerFacts {
  const asText = (quantities: Record<string, unknown> = {}): Labels =>
    Object.fromEntries(Object.entries(quantities).map(([resource, amount]) => [resource, String(amount)]));
  return {
    name: container.name,
    requests: asText(container.resources?.requests),
    limits: asText(container.resources?.limits),
    probes: (["readinessProbe", "livenessProbe"] as const).filter((probe) => container[probe]),
  };
}

/** The keys that a ConfigMap ships, and those that its `_example` shows, commented out or not. */
function documentedKeys({ data }: Shipped): string[] {
  const { _example: example = "", ...shipped } = data ?? {};
  const shown = String(example).matchAll(/^(?:([\w.-]+)|# ([a-z]+[.-][\w.-]+)):(?= |$)/gm);
  return [...new Set([...Object.keys(shipped), ...[...shown].map((match) => String(match[1] ?? match[2]))])].sort();
}

function aggregatedRole({ metadata, aggregationRule }: Shipped): AggregatedRole[] {
  const selectors = aggregationRule?.clusterRoleSelectors?.map((selector) => selector.matchLabels ?? {});
  return selectors ? [{ name: metadata.name, selectors }] : [];
}

function envoyFacts(text: string): EnvoyFacts | undefined {
  interface Address {
    address?: { socket_address?: { address: string; port_value: number }; pipe?: { path: string } };
  }
  const bootstrap = load(text) as { admin?: Address; static_resources?: { listeners?: Address[] } };
  const statsAddress = bootstrap.static_resources?.listeners?.[0]?.address?.socket_address?.address;
  const admin = bootstrap.admin?.address?.socket_address?.port_value ?? bootstrap.admin?.address?.pipe?.path;
  return statsAddress && admin ? { statsAddress, admin } : undefined;
}

function images(workloads: Shipped[], cached: Shipped[], configMaps: Shipped[]): Images {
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

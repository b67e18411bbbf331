import type { Scalar } from "../core/conform";
import type { Labels } from "../core/objects";

/** What the Operator installs from one custom resource. */
export type Part = "serving" | "eventing";

export const PARTS: readonly Part[] = ["serving", "eventing"];

export interface ShippedContainer {
  name: string;
  requests: Labels;
  limits: Labels;
  probes: ("readinessProbe" | "livenessProbe")[];
  securityContext?: Record<string, unknown>;
}

/** A shipped preference to keep a workload's pods apart. */
export interface KeepApart {
  labels: Labels;
  topologyKey: string;
  weight: number;
}

/** A HorizontalPodAutoscaler. Each that Knative ships has a minimum of one pod, and goes by CPU alone. */
export interface ShippedAutoscaler {
  name: string;
  /** The namespace in its manifest, before the Operator moves it into the namespace of the install. */
  namespace?: string;
  cpuPercent?: number;
}

export interface ShippedWorkload {
  kind: "Deployment" | "StatefulSet" | "Job";
  /** The object's name; for most Jobs its `generateName`, which ends in a dash. */
  name: string;
  containers: ShippedContainer[];
  /** The ports that its containers declare. */
  ports: number[];
  selector: Labels;
  serviceAccount: string;
  keepApart: KeepApart[];
  /** The security context of the pod, not of a container. */
  securityContext?: Record<string, unknown>;
  /** The HorizontalPodAutoscaler that sets its replica count. */
  autoscaler?: ShippedAutoscaler;
  /** The name of the PodDisruptionBudget that covers it. */
  budget?: string;
}

export interface AggregatedRole {
  name: string;
  /** The labels of the ClusterRoles whose rules it gathers. */
  selectors: Labels[];
}

/** What differs between releases in Kourier's Envoy bootstrap. */
export interface EnvoyAddresses {
  statsAddress: string;
  /** A loopback port, or the path of a Unix socket. */
  admin: number | string;
}

/** The names in one set of manifests: Serving, Eventing, an ingress, a source or a user's file. */
export interface Shape {
  workloads: ShippedWorkload[];
  services: string[];
  serviceAccounts: string[];
  /** The shipped and documented keys of each ConfigMap. */
  configMaps: Record<string, string[]>;
  roles: AggregatedRole[];
  envoy?: EnvoyAddresses;
}

/** Every image in a set of manifests, by the place where the Operator lets it be replaced. */
export interface Images {
  /** By key of `spec.registry.override`: `workload/container`, an env var's name or a cached Image's name. */
  overrides: Labels;
  /** By ConfigMap, then key. */
  config: Record<string, Labels>;
}

export interface Bundle extends Shape {
  images: Images;
  /** For a data plane of Kafka: the release to download it from. Its images are known only from that file. */
  release?: string;
}

/** One release of the Operator, as stored. Ids point into the other data files. */
export interface ReleaseRecord {
  minKubernetes: string;
  fields: Record<Part, string>;
  /** The bundle id of the Operator's own Deployments. */
  operator: string;
  /** Bundle ids by exact version, oldest first. */
  serving: Labels;
  eventing: Labels;
  /** Bundle ids of the add-ons, by minor and then name. */
  addons: Record<string, Labels>;
}

/** An object in data/spec-fields.json. Each is stored once, and a field that holds one gives its name. */
export interface StoredObject {
  fields: Record<string, StoredType>;
  required?: string[];
}

export type StoredType = Scalar | { list: StoredType } | { map: StoredType } | { named: string };

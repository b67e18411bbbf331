// The facts about a live cluster. `cluster/` reads them, and `plan/live` decides by them.
import type { Labels, Part } from "../catalog/types";
import type { Data } from "./data";
import type { ObjectName } from "./objects";
import type { Spec } from "./spec";

export interface LiveObject extends ObjectName {
  labels: Labels;
  annotations: Labels;
  terminating: boolean;
  /** What keeps an object that is being deleted. */
  heldBy?: string[];
  generation?: number;
}

export interface LiveOperator extends LiveObject {
  version?: string;
  image?: string;
}

/** A KnativeServing or KnativeEventing. */
export interface LiveResource extends LiveObject {
  part: Part;
  namespace: string;
  uid: string;
  generation: number;
  spec: Spec;
  /** The last version that the Operator installed in full. */
  version?: string;
  /** Whether the Operator has made a pass over this generation. */
  observed: boolean;
  ready: boolean;
  /** The Operator's reason for not being ready. */
  message?: string;
  /** The paths and URLs that the Operator last applied. */
  manifests: string[];
  /** The whole status, as the Operator wrote it. */
  status?: object;
  /** The fields of the spec that a provider from 4.29 on wrote when it created the resource, as `fieldsV1` lists them. */
  createdFields?: Data;
}

export interface LiveIssuer extends LiveObject {
  /** The field of its spec that says how it signs, such as `ca`, `acme` or `selfSigned`. */
  type: string;
}

export interface LiveCertificate {
  name: string;
  ready: boolean;
  everIssued: boolean;
  message?: string;
}

export interface WorkloadHealth {
  kind: "Deployment" | "StatefulSet" | "Job";
  name: string;
  /** The name that `spec.workloads` and `spec.registry` know a Job by. */
  generateName?: string;
  /** Set for a Job. */
  uid?: string;
  /** Every pod runs the current template and is ready; for a Job, it has succeeded. */
  done: boolean;
  /** How far it is, such as `1/2 updated, 1 ready`. */
  progress: string;
  /** Why it cannot get further, where Kubernetes says. */
  stuck?: string;
  generation?: number;
  /** How many pods it is to have. */
  replicas?: number;
  /** Whether its current template did roll out once, however its pods are now. */
  rolledOut?: boolean;
  /** Whether Kubernetes has yet to look at its last change, so that its counts are those from before. */
  unobserved?: boolean;
  /** Whether the API server refuses its pods. */
  refused?: boolean;
  /** Whether it has a pod in which no container has run yet. */
  starting?: boolean;
  /** The most restarts of a container in a pod that is not ready. */
  restarts?: number;
  /** Whether a container is backing off after a crash. */
  crashing?: boolean;
}

/** A user's Knative object. */
export interface Dependent {
  part: Part;
  kind: string;
  namespace: string;
  name: string;
  /** A Broker's class. */
  brokerClass?: string;
  /** The name of a Trigger's Broker. */
  broker?: string;
}

export interface ClusterFacts {
  kubernetesVersion: string;
  apiGroups: string[];
  operators: LiveOperator[];
  /** In every namespace. */
  resources: LiveResource[];
  /** The workloads of each part's first custom resource. */
  workloads: Record<Part, WorkloadHealth[]>;
  /** Knative's controllers that no custom resource owns. */
  unmanaged: { part: Part; namespace: string; version?: string }[];
  /** Those that exist of the namespaces that the plan needs or that hold an install. */
  namespaces: LiveObject[];
  /** Those that exist of the Operator's objects. */
  operatorObjects: LiveObject[];
  /** Those that exist of Knative's aggregated roles. A ghost is one that Kubernetes wrote again, empty, as it was deleted. */
  roles: (LiveObject & { uid: string; ghost: boolean })[];
  /** The Operator's CRDs that still store v1alpha1. */
  alphaCrds: string[];
  /** Those that exist of the single objects that the plan needs, such as a PriorityClass. */
  needed: LiveObject[];
  /** Read only for what the plan turns off. */
  dependents: Dependent[];
  /** Those that exist of the ClusterIssuers that the plan uses. */
  issuers: LiveIssuer[];
  /** Where cert-manager keeps the Secrets of ClusterIssuers. Read only where the plan uses one. */
  certManagerNamespace?: string;
}

/** The Jobs that the Operator made for one version: it appends the part and the version to their names. */
export function jobsOf(workloads: WorkloadHealth[], part: Part, version: string | undefined): WorkloadHealth[] {
  return workloads.filter(({ kind, name }) => kind === "Job" && name.endsWith(`-${part}-${version}`));
}

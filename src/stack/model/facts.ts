// The facts about a live cluster. `cluster/` reads them, and `plan/live` decides by them.
import type { Part } from "../../catalog/types";
import type { LiveObject } from "../../core/objects";
import type { WorkloadHealth } from "../../kube/health";
import type { Spec } from "./spec";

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
  /** The workloads of the first KnativeServing and of the first KnativeEventing. */
  workloads: Record<Part, WorkloadHealth[]>;
  /** Knative's controllers that no custom resource owns. */
  unmanaged: { part: Part; namespace: string; version?: string }[];
  /** The namespaces that the plan creates or depends on, as far as they exist. */
  namespaces: LiveObject[];
  /** The Operator's objects, as far as they exist. */
  operatorObjects: LiveObject[];
  /**
   * Knative's aggregated ClusterRoles, as far as they exist. `ghost` marks a role that Kubernetes wrote again, empty,
   * while the role was being deleted.
   */
  roles: (LiveObject & { uid: string; ghost: boolean })[];
  /** The Operator's CRDs that still store v1alpha1. */
  alphaCrds: string[];
  /** The other objects that the plan depends on, such as a PriorityClass, as far as they exist. */
  needed: LiveObject[];
  /** Users' Knative objects. They are read only if the plan turns off or interrupts something that serves them. */
  dependents: Dependent[];
  /** The ClusterIssuers that the plan uses, as far as they exist. */
  issuers: LiveIssuer[];
  /** Where cert-manager keeps the Secrets of ClusterIssuers. Read only where the plan uses one. */
  certManagerNamespace?: string;
}

/** The Jobs that the Operator made for one version. It ends their names in, for example, `-serving-1.20.0`. */
export function jobsOf(workloads: WorkloadHealth[], part: Part, version: string | undefined): WorkloadHealth[] {
  return workloads.filter(({ kind, name }) => kind === "Job" && name.endsWith(`-${part}-${version}`));
}

// The types of Serving's objects. The type of a Service's spec is generated: see shared/specs.ts.
import type { ObjectRef } from "../../core/objects";
import type { KubeObject } from "../../kube/types";
import type { AppObject, Companion } from "../shared/app";
import type { AppOnCluster } from "../shared/kind";
import type { AppStatus, ReadinessPoll } from "../shared/readiness";
import type { Pod, ServiceSpec, TrafficTarget } from "../shared/specs";
import type { ServiceSettings } from "./args";

export interface ServiceStatus extends AppStatus {
  /** The newest revision, which may still be starting, or may have failed. */
  latestCreatedRevisionName?: string;
  /** The newest revision that has become ready. A target with `latestRevision: true` sends its requests there. */
  latestReadyRevisionName?: string;
  /** Where requests go now. It lags behind `spec.traffic` for as long as a revision in that list is not ready. */
  traffic?: ServedTarget[];
}

/** An entry of `status.traffic`. Unlike an entry of `spec.traffic`, it always has the name of its revision. */
export interface ServedTarget {
  revisionName: string;
  latestRevision?: boolean;
  percent?: number;
  tag?: string;
  url?: string;
}

/** A Service as it is on the cluster. */
export type LiveService = KubeObject<ServiceSpec, ServiceStatus>;

/** A Service that is to be written. */
export interface Service extends AppObject<ServiceSpec> {
  live?: LiveService;
}

/** A rendered KnativeService, with the objects that `observe` has found. */
export interface ServiceOnCluster extends AppOnCluster<ServiceSettings, ServiceSpec> {
  main: Service;
}

export interface ServicePoll extends ReadinessPoll<ServiceSpec> {
  live: LiveService;
  before?: LiveService;
}

/** A Revision as it is on the cluster. Its spec is the `spec.template.spec` that its Service had when it was made. */
export type Revision = KubeObject<Pod, RevisionStatus>;

interface RevisionStatus extends AppStatus {
  /** One for each container, with its image by digest. */
  containerStatuses?: { name?: string; imageDigest?: string }[];
  /** The pods that are ready. */
  actualReplicas?: number;
  /** The pods that the autoscaler wants. */
  desiredReplicas?: number;
}

/** Serves a host name, which is the object's own name, with the Service in `ref`. */
export interface DomainMapping extends Companion {
  spec: { ref: Omit<ObjectRef, "namespace">; tls?: { secretName: string } };
}

/** Reserves a host name, which is the object's own name, for the DomainMappings of one namespace. */
export interface ClusterDomainClaim extends Companion {
  spec: { namespace?: string };
  live?: KubeObject<{ namespace?: string }, AppStatus>;
}

/**
 * The entries of `spec.traffic`. Read them through this function: in a planned spec, the stand-in for an unknown value
 * may take the place of the whole list, and then there are no entries.
 */
export function targetsOf(spec: ServiceSpec | undefined): TrafficTarget[] {
  return Array.isArray(spec?.traffic) ? spec.traffic : [];
}

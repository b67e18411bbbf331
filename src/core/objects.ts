// Kubernetes objects that we write, references to objects, and their names in messages and in Pulumi. The types of the
// objects that we read are in kube/types.ts.
import { isUnknown } from "./unknown";

export type Labels = Record<string, string>;

/** A Kubernetes object to be written. Only the fields that all kinds share have types. */
export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name: string; generateName?: string; namespace?: string; labels?: Labels; annotations?: Labels };
  [field: string]: unknown;
}

export interface ObjectRef {
  apiVersion: string;
  kind: string;
  name: string;
  namespace?: string;
}

/** Fields that we add to an object which the Operator makes, as the Operator does not write them. */
export interface Patch extends ObjectRef {
  spec: Record<string, unknown>;
}

export const NAMESPACE = { apiVersion: "v1", kind: "Namespace" };

export const DEPLOYMENT = { apiVersion: "apps/v1", kind: "Deployment" };
export const CLUSTER_ROLE = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole" };

export function refOf({
  apiVersion,
  kind,
  metadata: { name, namespace },
}: Pick<Manifest, "apiVersion" | "kind" | "metadata">): ObjectRef {
  return { apiVersion, kind, name, namespace };
}

/** All that a message needs to name an object. */
export type ObjectName = Omit<ObjectRef, "apiVersion">;

export function describeObject(object: ObjectName): string {
  return `${object.kind} ${idOf(object)}`;
}

/** The id that Pulumi's provider gives the object. */
export function idOf({ namespace, name }: ObjectName): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** The Pulumi type of an object. */
export function resourceTypeOf({ apiVersion, kind }: Pick<ObjectRef, "apiVersion" | "kind">): string {
  return `kubernetes:${apiVersion.includes("/") ? "" : "core/"}${apiVersion}:${kind}`;
}

/** Empty for Kubernetes' core group. */
export function groupOf({ apiVersion }: Pick<ObjectRef, "apiVersion">): string {
  return apiVersion.replace(/\/?[^/]*$/, "");
}

/**
 * Whether two references name one object. The version is ignored, as an object is served in every version of its group.
 */
export function isSameObject(a: ObjectRef, b: ObjectRef): boolean {
  return describeObject(a) === describeObject(b) && groupOf(a) === groupOf(b);
}

/** Undefined where the namespace or the name is absent, or not known yet. */
export function serviceRef(namespace?: string, name?: string): ObjectRef | undefined {
  const known = namespace && name && !isUnknown(namespace + name);
  return known ? { apiVersion: "v1", kind: "Service", namespace, name } : undefined;
}

export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

export const VERSION_LABEL = "app.kubernetes.io/version";

/** The metadata that checks use of an object that was found on a cluster. */
export interface LiveObject extends ObjectRef {
  labels: Labels;
  annotations: Labels;
  terminating: boolean;
  /** For an object that is being deleted, what blocks the deletion, such as a finalizer. */
  heldBy?: string[];
  generation?: number;
  managedFields?: ManagedFields[];
}

/** An entry of `metadata.managedFields`: the fields that one field manager owns. */
export interface ManagedFields {
  manager: string;
  operation: string;
  subresource?: string;
  /** When the manager last changed the object. */
  time?: string;
  fieldsV1?: Record<string, unknown>;
}

// The names of Kubernetes objects, and the annotations that mark ours.
import { isUnknown } from "../args/unknown";
import type { Manifest } from "../catalog/types";

/** The annotations that we write. They are stored on clusters, so their names are fixed. */
export const STAMPS = {
  /** The URN of the component that manages the object. */
  owner: "knative-stack/owner",
  /** Present while Pulumi would leave the object in place if the program dropped it. */
  retained: "knative-stack/retained",
  /** The name of the step that last wrote a custom resource. The resource's own write removes it. */
  step: "knative-stack/step",
  /** The provider that wrote the object. It is on the custom resources and the Operator's Deployments. */
  provider: "knative-stack/provider",
  /** The paths in a custom resource's spec that the program gave as secrets, as a JSON list. */
  secret: "knative-stack/secret",
} as const;

export interface ObjectRef {
  apiVersion: string;
  kind: string;
  name: string;
  namespace?: string;
}

/** Fields that the Operator does not write, for an object that it makes. */
export interface Patch extends ObjectRef {
  spec: Record<string, unknown>;
}

export const NAMESPACE = { apiVersion: "v1", kind: "Namespace" };

export const DEPLOYMENT = { apiVersion: "apps/v1", kind: "Deployment" };
export const CLUSTER_ROLE = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole" };

export function refOf({ apiVersion, kind, metadata: { name, namespace } }: Manifest): ObjectRef {
  return { apiVersion, kind, name, namespace };
}

/** Enough to tell one of our objects from the others. */
export type ObjectName = Omit<ObjectRef, "apiVersion">;

export function describeObject({ kind, namespace, name }: ObjectName): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

export function isSameObject(a: ObjectName, b: ObjectName): boolean {
  return describeObject(a) === describeObject(b);
}

/** The name of the Operator's main Deployment, of its container, and of its usual namespace. */
export const OPERATOR = "knative-operator";

/** The Operator's second Deployment. */
export const OPERATOR_WEBHOOK = "operator-webhook";

/** Undefined where the namespace or the name is absent, or not known yet. */
export function serviceRef(namespace?: string, name?: string): ObjectRef | undefined {
  const known = namespace && name && !isUnknown(namespace + name);
  return known ? { apiVersion: "v1", kind: "Service", namespace, name } : undefined;
}

export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

export const VERSION_LABEL = "app.kubernetes.io/version";

/** `types` runs from the outermost parent's type to the resource's own, and `qualified` is all before the name. */
export function parseUrn(urn: string): { qualified: string; types: string[]; type: string; name: string } {
  const [stack, project, chain = "", ...name] = urn.split("::");
  const types = chain.split("$");
  return { qualified: [stack, project, chain].join("::"), types, type: String(types.at(-1)), name: name.join("::") };
}

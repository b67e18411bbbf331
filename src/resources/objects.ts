// The plain Kubernetes objects among the children.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Labels, Manifest } from "../catalog/types";
import type { Plan } from "../plan";
import type { NamespacePlan } from "../plan/namespace";
import { PULL_SECRET } from "../plan/render/registry";
import type { Cleared, Scope } from "./scope";

type ResourceClass = new (name: string, args: unknown, opts: pulumi.CustomResourceOptions) => pulumi.CustomResource;

/**
 * How the provider treats our objects. Forcing takes fields back from whoever edited or first made
 * them. Background deletion spares a wait for the garbage collector.
 */
export const MANAGED = {
  "pulumi.com/patchForce": "true",
  "pulumi.com/deletionPropagationPolicy": "background",
};

/** For what the provider need not wait for, or the rollout gate waits for in its place. */
export const NO_WAIT = { "pulumi.com/skipAwait": "true" };

/** Registers an object under its own typed class, so that transforms and policies see what they expect. */
export function registerObject(
  name: string,
  object: Manifest,
  opts: pulumi.CustomResourceOptions,
): pulumi.CustomResource {
  const [version = "", group = "core"] = object.apiVersion.split("/").reverse();
  const classes = k8s as unknown as Record<
    string,
    Record<string, Record<string, ResourceClass> | undefined> | undefined
  >;
  const Typed = classes[group.replace(/(\.authorization)?\.k8s\.io$/, "")]?.[version]?.[object.kind];
  return Typed ? new Typed(name, object, opts) : new k8s.apiextensions.CustomResource(name, object, opts);
}

export function annotated(object: Manifest, annotations: Labels): Manifest {
  return {
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, ...annotations } },
  };
}

export interface Namespace {
  /** Empty where the namespace is not ours to create. */
  resources: k8s.core.v1.Namespace[];
  /** Resolves as soon as the namespace exists, long before Knative is ready. */
  name: pulumi.Output<string>;
}

export function registerNamespace(scope: Scope, part: string, pick: (plan: Plan) => NamespacePlan): Namespace {
  const { name, create } = pick(scope.outline);
  if (!create) return { resources: [], name: pulumi.output(scope.cleared.then(() => name)) };
  const metadata = scope.cleared.then(({ input, stamp }) =>
    input((plan) => ({
      name,
      labels: pick(plan).labels,
      annotations: { ...pick(plan).annotations, ...MANAGED, ...stamp },
    })),
  );
  const namespace = new k8s.core.v1.Namespace(`${scope.name}-${part}-namespace`, { metadata }, scope.options());
  // From the URN, which is known in every preview.
  return { resources: [namespace], name: namespace.urn.apply(() => name) };
}

export function registerPullSecret(
  scope: Scope,
  { plan, input }: Cleared,
  part: string,
  name: string,
  namespace: Namespace,
): pulumi.Resource[] {
  if (plan.settings.registry?.dockerConfigJson === undefined) return [];
  const text = input(({ settings }) => String(settings.registry?.dockerConfigJson));
  const secret = new k8s.core.v1.Secret(
    `${scope.name}-${part}-pull-secret`,
    {
      metadata: { name: PULL_SECRET, namespace: name, annotations: MANAGED },
      type: "kubernetes.io/dockerconfigjson",
      stringData: { ".dockerconfigjson": pulumi.secret(text) },
    },
    // New credentials replace the Secret, which `protect` would prevent.
    { ...scope.options(namespace.resources), protect: false },
  );
  return [secret];
}

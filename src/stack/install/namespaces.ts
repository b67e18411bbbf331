// The namespaces come before every other child: where Pulumi refuses to replace one, nothing else is touched.
import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { sameData } from "../../core/data";
import { NAMESPACE } from "../../core/objects";
import { type KubernetesResource, MANAGED } from "../../engine/register";
import { urnOf } from "../../pulumi/resources";
import type { Plan } from "../plan";
import type { NamespacePlan } from "../plan/namespaces";
import { PULL_SECRET } from "../plan/render/registry";
import { registerObject } from "./objects";
import type { StackUpdate } from "./update";

export interface Namespace {
  name: string;
  /** Empty where the namespace is not ours to create. */
  resources: KubernetesResource[];
}

/** Has an entry for each of the Operator, Serving and Eventing that is installed. */
export type Namespaces = Record<NamespacePlan["part"], Namespace>;

export async function registerNamespaces(update: StackUpdate): Promise<Namespaces> {
  const entries = update.plan.namespaces.map(({ part, name, create }, index): [string, Namespace] => {
    const object = update.input(({ namespaces }) => {
      const { labels, annotations } = namespaces[index] as NamespacePlan;
      return {
        ...NAMESPACE,
        metadata: { name, labels, annotations: { ...annotations, ...MANAGED, ...update.ownerAnnotations } },
      };
    });
    // The Operator copies the labels and annotations that it writes into one more annotation, so a secret among
    // them makes all the metadata secret.
    const written = ({ parts }: Plan): unknown => parts.find((planned) => planned.part === part)?.spec.namespace;
    const options = sameData(written(update.plan), written(update.masked))
      ? undefined
      : { additionalSecretOutputs: ["metadata"] };
    const resources = create ? [registerObject(update, { child: { role: "namespace", part }, object, options })] : [];
    return [part, { name, resources }];
  });
  const resources = entries.flatMap(([, namespace]) => namespace.resources);
  await Promise.all(resources.map(urnOf));
  await update.children.verify(resources);
  return Object.fromEntries(entries) as Namespaces;
}

export function registerPullSecret(
  update: StackUpdate,
  part: keyof Namespaces,
  namespace: Namespace,
): pulumi.Resource[] {
  if (update.plan.settings.registry?.dockerConfigJson === undefined) return [];
  const text = update.input(({ settings }) => String(settings.registry?.dockerConfigJson));
  const object = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: PULL_SECRET, namespace: namespace.name, annotations: MANAGED },
    type: "kubernetes.io/dockerconfigjson",
    stringData: { ".dockerconfigjson": pulumi.secret(text) },
  } satisfies k8s.types.input.core.v1.Secret;
  const dependsOn = namespace.resources;
  return [registerObject(update, { child: { role: "pullSecret", part }, object, dependsOn, transient: true })];
}

// The namespaces come before every other child: where the engine refuses to replace one, nothing else is touched.
import { NAMESPACE } from "../model/objects";
import type { NamespacePlan } from "../plan/namespaces";
import type { Update } from "./context";
import { type KubernetesResource, MANAGED, registerObject } from "./objects";
import { urnOf } from "./runtime";

export interface Namespace {
  name: string;
  /** Empty where the namespace is not ours to create. */
  resources: KubernetesResource[];
}

/** Has an entry for each part that is installed. */
export type Namespaces = Record<NamespacePlan["part"], Namespace>;

export async function registerNamespaces(update: Update): Promise<Namespaces> {
  const entries = update.plan.namespaces.map(({ part, name, create }, index): [string, Namespace] => {
    const object = update.input(({ namespaces }) => {
      const { labels, annotations } = namespaces[index] as NamespacePlan;
      return { ...NAMESPACE, metadata: { name, labels, annotations: { ...annotations, ...MANAGED, ...update.stamp } } };
    });
    return [part, { name, resources: create ? [registerObject(update, { part, suffix: "namespace", object })] : [] }];
  });
  const resources = entries.flatMap(([, namespace]) => namespace.resources);
  await Promise.all(resources.map(urnOf));
  await update.children.verify(resources);
  return Object.fromEntries(entries) as Namespaces;
}

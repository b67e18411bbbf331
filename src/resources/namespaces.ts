// The namespaces come before every other child: where the engine refuses to replace one, nothing else is touched.
import type { Manifest } from "../catalog/types";
import type { PlannedPart } from "../plan";
import { NAMESPACE } from "../plan/live/facts";
import { type KubernetesResource, MANAGED, registerObject } from "./objects";
import { urnOf } from "./runtime";
import type { Cleared, Scope } from "./scope";

export interface Namespace {
  name: string;
  /** Empty where the namespace is not ours to create. */
  resources: KubernetesResource[];
}

/** Has an entry for each part that is installed. */
export type Namespaces = Record<PlannedPart["part"], Namespace>;

export async function registerNamespaces(scope: Scope): Promise<Namespaces> {
  const cleared = await scope.cleared;
  const entries = cleared.plan.parts.map(({ part, namespace: { name, create } }, index): [string, Namespace] => {
    if (!create) return [part, { name, resources: [] }];
    const object = namespaceObject(cleared, index);
    return [part, { name, resources: [registerObject(scope, cleared, { part, suffix: "namespace", object })] }];
  });
  const resources = entries.flatMap(([, namespace]) => namespace.resources);
  await Promise.all(resources.map(urnOf));
  await cleared.children.verify(resources);
  return Object.fromEntries(entries) as Namespaces;
}

function namespaceObject({ input, stamp }: Cleared, index: number): Manifest {
  return input(({ parts }) => {
    const { name, labels, annotations } = (parts[index] as PlannedPart).namespace;
    return { ...NAMESPACE, metadata: { name, labels, annotations: { ...annotations, ...MANAGED, ...stamp } } };
  });
}

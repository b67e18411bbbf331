// The objects that a pod needs in order to start, such as the Secret of a variable.
// We check these ourselves, as Knative goes on calling an application Ready after such an object is gone.
import { at, entriesOf } from "../../core/data";
import { isSameObject, type ObjectRef } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import { keysOf } from "../../core/shapes";
import { isUnknown } from "../../core/unknown";
import { objectsUsedBy } from "./used-objects";

/** The fields of a pod that name a cluster-scoped object, and the kind of that object. */
const CLASS_FIELDS = {
  priorityClassName: { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass" },
  runtimeClassName: { apiVersion: "node.k8s.io/v1", kind: "RuntimeClass" },
};

/** By kind, the name of the object that Kubernetes gives to every namespace. */
const IN_EVERY_NAMESPACE: Record<string, string> = { ServiceAccount: "default", ConfigMap: "kube-root-ca.crt" };

/**
 * Each object is listed once, and one whose name is not known yet is left out. A pull Secret is not required, as the
 * kubelet tries to pull without one that is missing. Deleting it may still stop the next pod, so it is listed.
 */
export function dependenciesOfPod(
  pod: unknown,
  namespace: string | undefined,
  where: Pick<Dependency, "path" | "user" | "ifAbsent">,
): Dependency[] {
  const inNamespace = (kind: string, name: unknown): ObjectRef => ({
    apiVersion: "v1",
    kind,
    name: String(name ?? ""),
    namespace,
  });
  const needed = [
    ...objectsUsedBy(pod).flatMap(({ kind, name, optional }) => (optional ? [] : inNamespace(kind, name))),
    ...keysOf(CLASS_FIELDS).map((field) => ({ ...CLASS_FIELDS[field], name: String(at(pod, field) ?? "") })),
  ];
  const pullSecrets = entriesOf(at(pod, "imagePullSecrets")).map(({ name }) => inNamespace("Secret", name));
  return [...needed, ...pullSecrets]
    .filter(({ name }) => name && !isUnknown(name))
    .filter((ref, index, all) => all.findIndex((other) => isSameObject(other, ref)) === index)
    .map((ref) => ({
      ref,
      required: needed.includes(ref) && IN_EVERY_NAMESPACE[ref.kind] !== ref.name,
      ifAbsent: "No new pod can start without it. Make it, correct its name, or stop using it.",
      ...where,
    }));
}

/** Whether Kubernetes refuses even to create a pod while this object is absent. */
export function isNeededForAdmission({ ref: { kind }, required }: Dependency): boolean {
  return required && (kind === "ServiceAccount" || Object.values(CLASS_FIELDS).some((type) => type.kind === kind));
}

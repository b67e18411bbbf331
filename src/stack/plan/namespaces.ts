import type { Part } from "../../catalog/types";
import { merge } from "../../core/merge";
import type { Labels } from "../../core/objects";
import { problem, type Problems } from "../../core/problems";
import type { Settings } from "../args/shape";
import { ENFORCE_LABEL } from "../model/pod-security";

/** The namespace of the Operator, of Serving or of Eventing. */
export interface NamespacePlan {
  part: Part | "operator";
  name: string;
  create: boolean;
  labels: Labels | undefined;
  annotations: Labels | undefined;
}

export function planNamespace(settings: Settings, part: NamespacePlan["part"]): NamespacePlan {
  const { namespace: name = `knative-${part}`, ...own } = settings[part] ?? {};
  const create = own.createNamespace !== false && name !== "default" && !name.startsWith("kube-");
  const enforced = create && settings.podSecurity ? { [ENFORCE_LABEL]: settings.podSecurity } : undefined;
  return {
    part,
    name,
    create,
    labels: merge<Labels>(enforced, own.namespaceLabels),
    annotations: own.namespaceAnnotations,
  };
}

export function* checkNamespaces(namespaces: NamespacePlan[]): Problems {
  for (const { part, name, create, labels, annotations } of namespaces) {
    const first = namespaces.find((other) => other.name === name)?.part;
    if (first !== part) {
      const cause = `${first}.namespace is "${name}" too, and the two would overwrite each other's ConfigMaps`;
      const fix = "Give each part a namespace of its own.";
      yield problem("shared-namespace", { path: `${part}.namespace`, cause, fix, subject: name });
    }
    if (part === "operator" && !create && (labels ?? annotations)) {
      const cause = "the Operator's namespace is not created here, so its labels and annotations are not written";
      yield problem("no-effect", {
        path: "operator.createNamespace",
        cause,
        fix: "Set them where the namespace is made.",
      });
    }
  }
}

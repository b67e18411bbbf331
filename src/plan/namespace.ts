import type { Labels } from "../catalog/types";

export interface NamespacePlan {
  name: string;
  create: boolean;
  labels: Labels | undefined;
  annotations: Labels | undefined;
}

interface NamespaceSettings {
  namespace?: string;
  createNamespace?: boolean;
  namespaceLabels?: Labels;
  namespaceAnnotations?: Labels;
}

export function planNamespace(settings: NamespaceSettings, standard: string): NamespacePlan {
  const name = settings.namespace ?? standard;
  const builtIn = name === "default" || name.startsWith("kube-");
  return {
    name,
    create: settings.createNamespace !== false && !builtIn,
    labels: settings.namespaceLabels,
    annotations: settings.namespaceAnnotations,
  };
}

// What `status` and `import` both read from a cluster.
import { isData } from "../core/data";
import { type Labels, LAST_APPLIED } from "../core/objects";
import { shellWord } from "../core/text";
import { apiPath, ClusterClient } from "../kube/client";
import type { KubeObject } from "../kube/objects";
import type { LiveResource } from "../stack/model/facts";
import { configYaml } from "../stack/model/spec";

export interface ClusterOptions {
  kubeconfig?: string;
  context?: string;
}

export type ConfigMap = KubeObject & { data?: Labels };

export function connect({ kubeconfig, context }: ClusterOptions): ClusterClient {
  return new ClusterClient({ file: kubeconfig, context });
}

/** A command line to print as advice, such as `knative-stack status -A --context prod`. It reaches the same cluster as this one. */
export function commandLine(words: string[], options: ClusterOptions): string {
  return [...words.map(shellWord), ...clusterFlags(options)].join(" ");
}

/** A command line of ours for one Service, such as `knative-stack resume shop -n prod`. */
export function serviceCommand(
  command: "status" | "resume",
  { name, namespace }: { name: string; namespace?: string },
  options: ClusterOptions,
): string {
  return commandLine(["knative-stack", command, name, "-n", String(namespace)], options);
}

/** The words with which a command that we print, ours or kubectl, reaches the same cluster as this one. */
export function clusterFlags({ kubeconfig, context }: ClusterOptions): string[] {
  const flags = [...(kubeconfig ? ["--kubeconfig", kubeconfig] : []), ...(context ? ["--context", context] : [])];
  return flags.map(shellWord);
}

/**
 * The keys that someone added to Knative's ConfigMaps directly, by ConfigMap. Such keys are in force, because
 * the Operator leaves alone any key that is not in its last-applied annotation.
 */
export async function readAddedKeys(client: ClusterClient, resource: LiveResource): Promise<Record<string, Labels>> {
  const configMaps = await client.list<ConfigMap>(apiPath("v1", "configmaps", resource.namespace));
  const added = configMaps.flatMap(({ metadata, data = {} }) => {
    if (!metadata.ownerReferences?.some(({ uid }) => uid === resource.uid)) return [];
    const applied = configYaml(metadata.annotations?.[LAST_APPLIED]);
    if (!isData(applied)) return [];
    const keys = Object.entries(data).filter(([key]) => key !== "_example" && !Object.hasOwn(applied.data ?? {}, key));
    return keys.length > 0 ? [[metadata.name, Object.fromEntries(keys)] as const] : [];
  });
  return Object.fromEntries(added);
}

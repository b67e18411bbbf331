// What the e2e files share.
import { dirname } from "node:path";
import type { Sandbox } from "../sandbox/base";
import { inOrderOn } from "../sandbox/in-order";
import { startSimulatedSandbox } from "../sandbox/simulated";
import { run } from "../sandbox/processes";
import { tool } from "../sandbox/tools";

export const useSandbox = (options?: { checkpoints: boolean }) => inOrderOn(startSimulatedSandbox, options);

export async function kubectl({ env, folder }: Sandbox, ...args: string[]): Promise<string> {
  const program = await tool("kubectl");
  return (await run(program, args, { env: { ...env, PATH: `${dirname(program)}:${env.PATH}` }, cwd: folder })).stdout;
}

/** The uid of each running Knative pod, by name. Jobs' pods come and go by themselves. */
export async function knativePods({ api }: Sandbox): Promise<Record<string, string>> {
  const pods = (await api.list("Pod")).filter(
    ({ metadata, spec }) =>
      spec.restartPolicy === "Always" && !/^(knative-operator|operator-webhook)-/.test(metadata.name),
  );
  return Object.fromEntries(pods.map(({ metadata }) => [metadata.name, metadata.uid]));
}

/** The uids of the custom resources. */
export async function resourceUids({ api }: Sandbox): Promise<string[]> {
  return [...(await api.list("KnativeServing")), ...(await api.list("KnativeEventing"))].map(
    ({ metadata }) => metadata.uid,
  );
}

/** A CRD that accepts anything, in place of a product that the sandbox does not run. */
export function minimalCrd(group: string, kind: string, plural: string, versions: string[]) {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: kind.startsWith("Cluster") ? "Cluster" : "Namespaced",
      names: { kind, plural },
      versions: versions.map((name, index) => ({ name, served: true, storage: index === 0, schema })),
    },
  };
}

export const clusterIssuer = (name: string) => ({
  apiVersion: "cert-manager.io/v1",
  kind: "ClusterIssuer",
  metadata: { name },
  spec: { acme: {} },
});

export const namespace = (name: string) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });

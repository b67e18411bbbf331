// What the e2e files share.
import { dirname } from "node:path";
import { afterAll, beforeAll } from "vitest";
import type { Sandbox } from "../sandbox/base";
import { type SimulatedSandbox, startSimulatedSandbox } from "../sandbox/simulated";
import { run } from "../sandbox/processes";
import { tool } from "../sandbox/tools";

/**
 * One cluster for a whole file. Its tests run in order, and each starts from what the one before left.
 * Pulumi saves its state only at the end of an update, which is much faster, unless `checkpoints` is set.
 */
export function useSandbox({ checkpoints = false } = {}): SimulatedSandbox {
  const sandbox = {} as SimulatedSandbox;
  beforeAll(async () => {
    Object.assign(sandbox, await startSimulatedSandbox());
    if (!checkpoints) Object.assign(sandbox.env, { PULUMI_EXPERIMENTAL: "true", PULUMI_SKIP_CHECKPOINTS: "true" });
  });
  afterAll(() => sandbox.stop?.());
  return sandbox;
}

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
      scope: "Namespaced",
      names: { kind, plural },
      versions: versions.map((name, index) => ({ name, served: true, storage: index === 0, schema })),
    },
  };
}

export const namespace = (name: string) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });

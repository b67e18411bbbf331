// What the e2e files share.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { load } from "js-yaml";
import { pathOf } from "../sandbox/api";
import type { Sandbox } from "../sandbox/base";
import { inOrderOn } from "../sandbox/in-order";
import { run } from "../sandbox/processes";
import type { Project } from "../sandbox/project";
import { startSimulatedSandbox } from "../sandbox/simulated";
import { tool } from "../sandbox/tools";

export const useSandbox = (options?: { checkpoints?: boolean; independent?: boolean }) =>
  inOrderOn(startSimulatedSandbox, options);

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

const KINDS = [
  "Namespace",
  "CustomResourceDefinition",
  "ClusterRole",
  "ClusterRoleBinding",
  "MutatingWebhookConfiguration",
  "ValidatingWebhookConfiguration",
  "Deployment",
  "Service",
  "ServiceAccount",
  "ConfigMap",
  "Secret",
  "Role",
  "RoleBinding",
];

/** Every object of those kinds, but for Knative's own CRDs, which the Operator never deletes. */
export async function inventory({ api }: Sandbox): Promise<string[]> {
  const lists = KINDS.map(async (kind) =>
    (await api.list(kind)).map(({ metadata }) => `${kind} ${metadata.namespace ?? ""}/${metadata.name}`),
  );
  const isKnativeCrd = (line) =>
    /^CustomResourceDefinition .*\.knative\.dev$/.test(line) && !line.includes(".operator.");
  return (await Promise.all(lists)).flat().filter((line) => !isKnativeCrd(line));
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

export const priorityClass = (name: string, value = 1000) => ({
  apiVersion: "scheduling.k8s.io/v1",
  kind: "PriorityClass",
  metadata: { name },
  value,
});

export async function installGatewayApi(sandbox: Sandbox) {
  await kubectl(sandbox, "apply", "--server-side", "-f", await tool("gateway-api-crds"));
  await kubectl(sandbox, "wait", "--for=condition=Established", "crd/gateways.gateway.networking.k8s.io");
}

const GATEWAY_API = "gateway.networking.k8s.io/v1";

/** A Gateway in the namespace `gateways`, with the address that an implementation would give it. */
export async function addGateway(sandbox: Sandbox, name: string, address?: string) {
  const spec = { gatewayClassName: "envoy", listeners: [{ name: "http", port: 80, protocol: "HTTP" }] };
  await sandbox.api.apply({
    apiVersion: GATEWAY_API,
    kind: "Gateway",
    metadata: { name, namespace: "gateways" },
    spec,
  });
  const path = pathOf("Gateway", `gateways/${name}`, GATEWAY_API);
  if (address) await sandbox.api.setStatusAt(path, { addresses: [{ value: address }] });
}

/** What keeps Serving from running, by the cluster's own word and with none of the product's code. */
export async function servingFaults({ api }: Sandbox): Promise<string[]> {
  const ids = ["activator", "controller", "webhook", "3scale-kourier-gateway"].map((name) => `knative-serving/${name}`);
  const resource = await api.get("KnativeServing", "knative-serving/knative-serving");
  const ready = resource?.status?.conditions?.find(({ type }) => type === "Ready");
  // A pass of the Operator that loses a write to another controller says so until its retry, while all runs on.
  const runs = ready?.status === "True" || ready?.message?.includes("the object has been modified");
  const faults = runs && !resource.metadata.deletionTimestamp ? [] : [`KnativeServing: ${ready?.message}`];
  for (const id of ["knative-operator/knative-operator", "knative-operator/operator-webhook", ...ids]) {
    const deployment = await api.get("Deployment", id);
    if (!deployment?.status.readyReplicas || deployment.metadata.deletionTimestamp) faults.push(id);
  }
  return faults;
}

/** Runs each line of a message that is a kubectl command, as a user would paste it. */
export async function followKubectl({ env, folder }: Sandbox, message: string): Promise<string[]> {
  const commands = [...new Set(message.match(/(?<=^\s+|Run: )kubectl .*$/gm) ?? [])];
  const PATH = `${dirname(await tool("kubectl"))}:${env.PATH}`;
  for (const command of commands) await run("sh", ["-c", command], { env: { ...env, PATH }, cwd: folder });
  return commands;
}

/**
 * The engine replaces what moves to another provider only where both have a kubeconfig, and the two differ in the cluster's
 * entry. This gives the default provider one, and returns the settings of a provider that adds a slash to its server.
 */
export async function respelledProvider({ api, kubeconfig }: Sandbox, project: Project): Promise<string> {
  await project.pulumi("config", "set", "--plaintext", "kubernetes:kubeconfig", kubeconfig);
  return JSON.stringify({ kubeconfig: api.kubeconfig().replace(api.server, `${api.server}/`) });
}

/** The file of a kubeconfig for the ServiceAccount `ci/preview`, which has this ClusterRole and no other. */
export async function readerKubeconfig({ api, folder }: Sandbox, roleYaml: string): Promise<string> {
  const role: any = load(roleYaml);
  await api.apply(role);
  await api.apply(namespace("ci"));
  await api.apply({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "preview", namespace: "ci" } });
  await api.apply({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRoleBinding",
    metadata: { name: "preview" },
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role.metadata.name },
    subjects: [{ kind: "ServiceAccount", name: "preview", namespace: "ci" }],
  });
  const file = join(folder, "reader-kubeconfig");
  writeFileSync(file, api.kubeconfig({ token: await api.serviceAccountToken("ci", "preview") }));
  return file;
}

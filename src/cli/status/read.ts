// Looks at a cluster once, and judges what it finds.
import { PARTS } from "../../catalog/types";
import { mayBeCredential } from "../../core/credentials";
import { merge } from "../../core/merge";
import { describeObject, LAST_APPLIED, type LiveObject, NAMESPACE } from "../../core/objects";
import { ANNOTATIONS } from "../../core/ownership";
import { listed } from "../../core/text";
import { apiPath, type ClusterClient } from "../../kube/client";
import { asForbidden, FORBIDDEN } from "../../kube/errors";
import { type KubeObject, liveObject } from "../../kube/objects";
import { readWorkloads } from "../../kube/workloads";
import {
  ADDON_NAMES,
  ADDONS,
  addressSource,
  effectiveIngressClass,
  enabledAddons,
  gatewaysOf,
  hasForgottenClass,
  ingressNamed,
} from "../../stack/addons";
import { IMPLIED_INGRESS } from "../../stack/addons/registry";
import { readAddress, readGatewayFaults } from "../../stack/cluster/address";
import {
  isLabelledAs,
  readOperators,
  readOwnedWorkloads,
  readResources,
  readUnmanaged,
} from "../../stack/cluster/installs";
import { readKubernetesVersion } from "../../stack/cluster/read-facts";
import { specDifferences } from "../../stack/model/differences";
import type { ClusterFacts, LiveOperator, LiveResource } from "../../stack/model/facts";
import {
  canonicalConfig,
  canonicalSpec,
  ingressClassOf,
  OPERATOR,
  OPERATOR_WEBHOOK,
  type Spec,
} from "../../stack/model/spec";
import { pendingFor } from "../../stack/plan/live/rollout";
import { describeTerminating, finalizingCommands } from "../../stack/plan/live/terminating";
import { isWithin, secretPathsOf } from "../flow/secrets";
import { type ClusterOptions, type ConfigMap, readAddedKeys } from "../live";
import type { ApplicationStatus } from "./applications";
import { judgeConfig } from "./config";
import type { PartStatus } from "./part";
import { withPodCommand } from "./pod-commands";
import { VITAL } from "./unattended";

export interface Status {
  state: "healthy" | "unhealthy" | "not-installed";
  /** Set where no application has the name that was asked for. */
  reason?: string;
  server: string;
  kubernetesVersion: string;
  /** Empty where applications were asked for by someone who may not read the install. */
  parts: PartStatus[];
  applications?: ApplicationStatus[];
}

type Findings = Omit<PartStatus, "ready">;

/** OpenShift Serverless runs the Operator's code under other names, and serves this API. */
const OPENSHIFT_SERVERLESS = "/apis/operator.serverless.openshift.io";

export async function readStatus(client: ClusterClient, options: ClusterOptions = {}): Promise<Status> {
  const kubernetesVersion = await readKubernetesVersion(client);
  const [operators, resources, unmanaged] = await Promise.all([
    readOperators(client),
    readResources(client),
    readUnmanaged(client),
  ]);
  const operated = operators.length > 0 || (await client.get(OPENSHIFT_SERVERLESS)) !== undefined;
  const findings = await Promise.all([
    ...operators.map((operator) => lookAtOperator(client, operator)),
    ...resources.map((resource) =>
      lookAtResource(client, resource, surroundingProblems(resource, resources, operated)),
    ),
    ...unmanaged.map((install) => lookAtUnmanaged(client, install)),
  ]);
  const parts = (await withLeavingNamespaces(client, findings)).map((found) => {
    const problems = [...found.problems, ...workloadProblems(found, options)];
    return { ...found, problems, ready: problems.length === 0 };
  });
  return { state: stateOfInstall(parts), server: client.server, kubernetesVersion, parts };
}

export function stateOfInstall(parts: PartStatus[]): Status["state"] {
  const installed = parts.some(({ part }) => part !== "operator");
  return parts.some(({ ready }) => !ready) ? "unhealthy" : installed ? "healthy" : "not-installed";
}

/**
 * Adds a problem for each of Knative's namespaces that is being deleted. For what is not installed, it looks at the
 * usual namespace.
 */
async function withLeavingNamespaces(client: ClusterClient, findings: Findings[]): Promise<Findings[]> {
  const absent = (["operator", ...PARTS] as const)
    .filter((part) => !findings.some((found) => found.part === part))
    .map((part) => ({ part, namespace: `knative-${part}`, managedBy: "", workloads: [], settings: [], problems: [] }));
  const reads = [...findings, ...absent].map(async (found) => {
    // Reading namespaces is a right that `status` can do without.
    const object = await client
      .get<KubeObject>(apiPath("v1", "namespaces", undefined, found.namespace))
      .catch(asForbidden);
    const namespace = object === FORBIDDEN ? undefined : object && liveObject(NAMESPACE, object);
    if (!namespace?.terminating) return findings.includes(found) ? [found] : [];
    const problems = [describeTerminating(namespace), ...found.problems];
    return [{ ...found, managedBy: found.managedBy || managerOf(namespace), problems }];
  });
  return (await Promise.all(reads)).flat();
}

function managerOf({ labels, annotations }: LiveObject): string {
  const [, stack, project] = /^urn:pulumi:(.*?)::(.*?)::/.exec(annotations[ANNOTATIONS.owner] ?? "") ?? [];
  const helm = annotations["meta.helm.sh/release-name"];
  const marked = (prefix: string): boolean =>
    Object.keys({ ...labels, ...annotations }).some((key) => key.startsWith(prefix));
  if (stack) return `Pulumi stack ${project}/${stack}`;
  if (helm) return `Helm release ${helm}`;
  if (marked("olm.owner")) return "OLM";
  if (marked("argocd.argoproj.io/tracking-id") || marked("argocd.argoproj.io/instance")) return "Argo CD";
  if (marked("kustomize.toolkit.fluxcd.io/")) return "Flux";
  return labels["app.kubernetes.io/managed-by"] ?? (marked(LAST_APPLIED) ? "kubectl" : "another tool");
}

/** A Job that is merely under way is no fault. */
function workloadProblems({ part, namespace, workloads }: Findings, options: ClusterOptions): string[] {
  const unready = workloads
    .filter(({ kind, done, stuck }) => !done && (kind !== "Job" || stuck))
    .map(({ kind, name, progress, stuck, crashing }) => ({
      what: `${kind} ${name}`,
      detail: stuck ?? progress,
      crashing,
    }))
    .map((found) => withPodCommand(found, namespace, options));
  const stopped = workloads
    .filter(({ name, replicas }) => replicas === 0 && (part === "operator" || VITAL[part].includes(name)))
    .map(({ kind, name }) => ({ what: `${kind} ${name}`, detail: "scaled to zero" }));
  return [...unready, ...stopped].map(({ what, detail }) => `${what}: ${detail}`);
}

async function lookAtOperator(client: ClusterClient, operator: LiveOperator): Promise<Findings> {
  const namespace = String(operator.namespace);
  const workloads = await readWorkloads(client, namespace, ({ metadata }) =>
    [OPERATOR, OPERATOR_WEBHOOK].includes(metadata.name),
  );
  return {
    part: "operator",
    namespace,
    version: operator.version,
    managedBy: managerOf(operator),
    workloads,
    settings: [],
    problems: [],
  };
}

function surroundingProblems(resource: LiveResource, all: LiveResource[], operated: boolean): string[] {
  const rivals = all.filter((other) => other !== resource && other.part === resource.part);
  return [
    ...(resource.terminating ? [describeTerminating(resource)] : []),
    ...(operated ? [] : [`no Operator runs: the cluster has no Deployment ${OPERATOR}`]),
    ...(resource.terminating && !operated
      ? finalizingCommands(resource).map((command) => `to finish its deletion, run: ${command}`)
      : []),
    ...rivals.map((rival) => `${describeObject(rival)} exists too, and the two fight over cluster-wide objects`),
  ];
}

async function lookAtResource(client: ClusterClient, resource: LiveResource, problems: string[]): Promise<Findings> {
  const { part, namespace, name, version } = resource;
  const [workloads, added] = await Promise.all([readOwnedWorkloads(client, resource), readAddedKeys(client, resource)]);
  const spec = merge<Spec>({ config: canonicalConfig(added) }, canonicalSpec(resource.spec));
  const ingress = part === "serving" ? await readIngress(client, spec, namespace) : undefined;
  const gateways = part === "serving" ? await readGatewayFaults(client, gatewaysOf(spec)) : [];
  const breaking = gateways.filter(({ gateway, missing }) => missing || gateway.needsAddress);
  const asked = /^1\.\d+(\.\d+)?$/.exec(spec.version ?? "")?.[0];
  const config = judgeConfig(resource, spec, isSecretIn(resource));
  // OpenShift and `manifests` may report a version in a scheme of their own.
  const goal = { version: spec.manifests ? undefined : asked };
  return {
    part,
    namespace,
    name,
    version,
    managedBy: managerOf(resource),
    ingress,
    sources: part === "eventing" ? enabledAddons(part, spec) : undefined,
    workloads,
    settings: settingsOf(spec, isSecretIn(resource)),
    problems: [
      ...problems,
      ...pendingFor({ resource, workloads: [] }, goal).map(({ what, detail }) => `${what}: ${detail}`),
      ...(ingress ? classProblems(ingress) : []),
      ...breaking.map(({ fault }) => fault),
      ...config.problems,
    ],
    warnings: [...config.warnings, ...gateways.filter((each) => !breaking.includes(each)).map(({ fault }) => fault)],
  };
}

/** Only the class that Serving assumes by default can be a fault. Any other class may belong to an ingress that was installed apart. */
function classProblems({ enabled, class: inForce }: NonNullable<PartStatus["ingress"]>): string[] {
  const cause = `the ingress class is ${ADDONS[IMPLIED_INGRESS].title}'s and only ${listed(enabled)} is on`;
  return hasForgottenClass(inForce, enabled) ? [`${cause}: set config.network.ingress-class`] : [];
}

async function readIngress(client: ClusterClient, spec: Spec, namespace: string): Promise<PartStatus["ingress"]> {
  const source = addressSource(spec, namespace);
  const address = source && (await readAddress(client, source));
  return {
    enabled: enabledAddons("serving", spec),
    class: effectiveIngressClass(spec),
    address: address?.ip ?? address?.hostname,
    addressPending: address?.awaited ?? false,
  };
}

/** Tells for a path in the spec whether the program gave its value as a secret. */
function isSecretIn({ annotations }: LiveResource): (path: string) => boolean {
  const secrets = secretPathsOf(annotations);
  return (path) => secrets.some((secret) => isWithin(path, secret));
}

function settingsOf(spec: Spec, isSecret: (path: string) => boolean): PartStatus["settings"] {
  return specDifferences({}, spec)
    .filter(({ path }) => !/^spec\.(version|(ingress|source)\.[\w-]+\.enabled)$/.test(path))
    .map(({ path, to }) => ({
      path: path.slice("spec.".length),
      value: isSecret(path) || mayBeCredential(path, to) ? undefined : to,
    }));
}

async function lookAtUnmanaged(client: ClusterClient, install: ClusterFacts["unmanaged"][number]): Promise<Findings> {
  const { part, namespace } = install;
  const workloads = await readWorkloads(client, namespace, isLabelledAs(part));
  const ingress = part === "serving" ? await readUnmanagedIngress(client, namespace) : undefined;
  const managedBy = "plain manifests, no Operator";
  return { ...install, managedBy, ingress, workloads, settings: [], problems: [] };
}

async function readUnmanagedIngress(client: ClusterClient, namespace: string): Promise<PartStatus["ingress"]> {
  const path = apiPath("v1", "configmaps", namespace, "config-network");
  const config = { network: (await client.get<ConfigMap>(path))?.data ?? {} };
  const name = ADDON_NAMES.serving.find((each) => ingressClassOf(each) === effectiveIngressClass({ config }));
  const ingress = name ? { [name]: { enabled: true } } : {};
  return readIngress(client, { config, ingress }, ingressNamed(name)?.standaloneNamespace ?? namespace);
}

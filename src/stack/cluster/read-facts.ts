// Reads from the cluster all the facts that preflight needs. It reads no Secret.
import type { Part } from "../../catalog/types";
import { judge } from "../../core/judge";
import { CLUSTER_ROLE, type LiveObject, type Manifest, NAMESPACE, type ObjectRef, refOf } from "../../core/objects";
import { apiPath, type ClusterClient } from "../../kube/client";
import { ClusterError } from "../../kube/errors";
import type { WorkloadHealth } from "../../kube/health";
import { liveObject } from "../../kube/objects";
import type { ClusterRole, CustomResourceDefinition, KubeObject } from "../../kube/types";
import type { ClusterFacts, Dependent } from "../model/facts";
import { bundlesOf } from "../model/target";
import type { Plan } from "../plan";
import { gapsOf } from "../plan/live/gaps";
import { namespacesOf, neededObjectsOf } from "../plan/live/prerequisites";
import { isServed, partsLosingControllers, SERVED_KINDS } from "../plan/live/removal";
import { issuersOf } from "../plan/live/tls";
import { readCertManagerNamespace, readIssuers } from "./certificates";
import { readOperators, readOwnedWorkloads, readResources, readUnmanaged } from "./installs";

interface ApiGroup {
  name: string;
  versions: { groupVersion: string }[];
}

const BROKER_CLASS = "eventing.knative.dev/broker.class";

/** Short enough that a preview warns of a silent cluster within ten seconds. */
const FIRST_CONTACT_MS = 5_000;

/** This is also the first request to the cluster, so it fails fast if the server is not a Kubernetes API server. */
export async function readKubernetesVersion(client: ClusterClient): Promise<string> {
  const version = await client.get<{ gitVersion?: string }>("/version", FIRST_CONTACT_MS);
  if (!version?.gitVersion) throw new ClusterError(`${client.server} is not a Kubernetes API server`);
  return version.gitVersion;
}

export async function readFacts(client: ClusterClient, plan: Plan, operatorObjects: Manifest[]): Promise<ClusterFacts> {
  const kubernetesVersion = await readKubernetesVersion(client);
  const namespaceRefs = namespacesOf(plan).map((name) => ({ ...NAMESPACE, name }));
  const roleRefs = plan.parts
    .flatMap(bundlesOf)
    .flatMap(({ roles }) => roles.map(({ name }) => ({ ...CLUSTER_ROLE, name })));
  const [groups, operators, resources, unmanaged, namespaces, objects, roles, needed] = await Promise.all([
    client.get<{ groups: ApiGroup[] }>("/apis").then((list) => list?.groups ?? []),
    readOperators(client),
    readResources(client),
    readUnmanaged(client),
    readExisting(client, namespaceRefs, "namespaces"),
    // The CRDs are the only objects among these of which more than the metadata is used.
    readExisting<CustomResourceDefinition>(client, operatorObjects.filter(({ kind }) => kind !== "Secret").map(refOf)),
    // Whoever only configures someone else's Operator may lack the right to read these.
    readExisting<ClusterRole>(client, roleRefs, "clusterroles").catch((error: unknown) =>
      !plan.operator && client.unlessForbidden("whether an earlier install has left ClusterRoles")(error)
        ? []
        : Promise.reject(error),
    ),
    readExisting(client, neededObjectsOf(plan)),
  ]);
  const workloadsOf = async (part: Part): Promise<WorkloadHealth[]> => {
    const resource = resources.find((live) => live.part === part);
    return resource && plan.parts.some((planned) => planned.part === part) ? readOwnedWorkloads(client, resource) : [];
  };
  const issuerNames = groups.some(({ name }) => name === "cert-manager.io") ? issuersOf(plan) : [];
  const affected = new Set(partsLosingControllers(plan, resources));
  for (const { part } of plan.parts) if (judge(gapsOf(plan, resources, part), plan).length > 0) affected.add(part);
  const [serving, eventing, dependents, issuers, certManagerNamespace] = await Promise.all([
    workloadsOf("serving"),
    workloadsOf("eventing"),
    Promise.all([...affected].map((part) => readDependents(client, part, groups))),
    readIssuers(client, issuerNames),
    issuerNames.length > 0 ? readCertManagerNamespace(client) : undefined,
  ]);
  return {
    kubernetesVersion,
    apiGroups: groups.map(({ name }) => name),
    operators,
    resources,
    workloads: { serving, eventing },
    unmanaged,
    namespaces,
    operatorObjects: objects,
    roles: roles.map(({ found, ...live }) => ({ ...live, uid: found.metadata.uid, ghost: !found.aggregationRule })),
    alphaCrds: objects
      .filter(({ found }) => found.status?.storedVersions?.includes("v1alpha1"))
      .map(({ name }) => name),
    needed,
    dependents: dependents.flat(),
    issuers,
    certManagerNamespace,
  };
}

/** The objects that exist, each with all that was `found`. `resource`, such as `namespaces`, saves the look-up of their kind. */
async function readExisting<Found extends KubeObject>(
  client: ClusterClient,
  refs: ObjectRef[],
  resource?: string,
): Promise<(LiveObject & { found: Found })[]> {
  const reads = refs.map(async (ref) => {
    const path = resource && apiPath(ref.apiVersion, resource, ref.namespace, ref.name);
    const found = await (path ? client.get<Found>(path) : client.find<Found>(ref));
    return found ? [{ ...liveObject(ref, found), found }] : [];
  });
  return (await Promise.all(reads)).flat();
}

/** How many objects of a kind to read. A few are enough for a refusal, but any Broker may have the class of an add-on that is turned off. */
function mostOf(kind: string): number {
  return kind === "Broker" ? Infinity : 100;
}

async function readDependents(client: ClusterClient, part: Part, groups: ApiGroup[]): Promise<Dependent[]> {
  const paths = new Map<string, string>();
  for (const { name: group, versions } of groups.filter(({ name }) => name in SERVED_KINDS[part])) {
    for (const { groupVersion } of versions) {
      for (const { name, kind } of await client.discover(groupVersion))
        if (isServed(part, group, kind) && !paths.has(kind)) paths.set(kind, apiPath(groupVersion, name));
    }
  }
  const lists = [...paths].map(async ([kind, path]) =>
    (await client.list<KubeObject<{ broker?: string }>>(path, mostOf(kind))).map(({ metadata, spec }) => ({
      part,
      kind,
      namespace: String(metadata.namespace),
      name: metadata.name,
      brokerClass: kind === "Broker" ? metadata.annotations?.[BROKER_CLASS] : undefined,
      broker: kind === "Trigger" ? spec?.broker : undefined,
      owned: Boolean(metadata.ownerReferences?.length),
    })),
  );
  // A message should name the user's own objects first, and then those that Knative made for them.
  return (await Promise.all(lists)).flat().sort((a, b) => Number(a.owned) - Number(b.owned));
}

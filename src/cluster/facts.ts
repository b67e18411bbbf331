// Gathers what preflight decides by. It never reads a Secret.
import type { Manifest, Part } from "../catalog/types";
import type { Plan } from "../plan";
import type { ClusterFacts, Dependent, LiveObject, ObjectRef, WorkloadHealth } from "../plan/live/facts";
import { namespacesOf } from "../plan/live/prerequisites";
import { partsLosingControllers } from "../plan/live/removal";
import { issuersOf } from "../plan/live/tls";
import { readCertManagerNamespace, readIssuers } from "./certificates";
import { type ClusterClient, type KubeObject, liveObject, objectPath } from "./client";
import { readOperators, readResources, readUnmanaged } from "./installs";
import { ClusterError } from "./kubeconfig";
import { readOwnedWorkloads } from "./workloads";

interface ApiGroup {
  name: string;
  versions: { groupVersion: string }[];
}

type Found = KubeObject<unknown, { storedVersions?: string[] }> & { aggregationRule?: unknown };

/** The API groups of users' objects, and the kinds in them that need a controller to be deleted. */
const USERS_KINDS: Record<Part, Record<string, RegExp>> = {
  serving: { "serving.knative.dev": /^(Service|Route|DomainMapping)$/ },
  eventing: {
    "eventing.knative.dev": /^(Broker|Trigger)$/,
    "messaging.knative.dev": /(Subscription|Channel)$/,
    "sources.knative.dev": /./,
  },
};

/** Short enough that a preview warns of a silent cluster within ten seconds. */
const FIRST_CONTACT_MS = 5_000;

/** Also the first contact: it fails fast where the server is no Kubernetes. */
export async function readKubernetesVersion(client: ClusterClient): Promise<string> {
  const version = await client.get<{ gitVersion?: string }>("/version", FIRST_CONTACT_MS);
  if (!version?.gitVersion) throw new ClusterError(`${client.server} is not a Kubernetes API server`);
  return version.gitVersion;
}

export async function readFacts(client: ClusterClient, plan: Plan, operatorObjects: Manifest[]): Promise<ClusterFacts> {
  const kubernetesVersion = await readKubernetesVersion(client);
  const existing = async (refs: ObjectRef[]): Promise<{ live: LiveObject; found: Found }[]> => {
    const reads = refs.map(async (ref) => {
      const found = await client.get<Found>(objectPath(ref));
      return found ? [{ live: liveObject(ref.kind, found), found }] : [];
    });
    return (await Promise.all(reads)).flat();
  };
  const roleNames = plan.components.flatMap(({ roles }) => roles.map(({ name }) => name));
  const [groups, operators, resources, unmanaged, namespaces, objects, roles] = await Promise.all([
    client.get<{ groups: ApiGroup[] }>("/apis").then((list) => list?.groups ?? []),
    readOperators(client),
    readResources(client),
    readUnmanaged(client),
    existing(namespacesOf(plan).map((name) => ({ apiVersion: "v1", kind: "Namespace", name }))),
    existing(
      operatorObjects
        .filter(({ kind }) => kind !== "Secret")
        .map(({ apiVersion, kind, metadata: { name, namespace } }) => ({ apiVersion, kind, name, namespace })),
    ),
    existing(roleNames.map((name) => ({ apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", name }))),
  ]);
  const workloadsOf = async (part: Part): Promise<WorkloadHealth[]> => {
    const resource = resources.find((live) => live.part === part);
    return resource && plan.components.some((component) => component.part === part)
      ? readOwnedWorkloads(client, resource)
      : [];
  };
  const issuerNames = groups.some(({ name }) => name === "cert-manager.io") ? issuersOf(plan) : [];
  const [serving, eventing, dependents, issuers, certManagerNamespace] = await Promise.all([
    workloadsOf("serving"),
    workloadsOf("eventing"),
    Promise.all(partsLosingControllers(plan, resources).map((part) => readDependents(client, part, groups))),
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
    namespaces: namespaces.map(({ live }) => live),
    operatorObjects: objects.map(({ live }) => live),
    roles: roles.map(({ live, found }) => ({ ...live, ghost: !found.aggregationRule })),
    alphaCrds: objects
      .filter(({ found }) => found.status?.storedVersions?.includes("v1alpha1"))
      .map(({ live }) => live.name),
    dependents: dependents.flat(),
    issuers,
    certManagerNamespace,
  };
}

async function readDependents(client: ClusterClient, part: Part, groups: ApiGroup[]): Promise<Dependent[]> {
  const paths = new Map<string, string>();
  for (const { name: group, versions } of groups.filter(({ name }) => name in USERS_KINDS[part])) {
    for (const { groupVersion } of versions) {
      const list = await client.get<{ resources: { name: string; kind: string }[] }>(`/apis/${groupVersion}`);
      for (const { name, kind } of list?.resources ?? []) {
        const counts = !name.includes("/") && USERS_KINDS[part][group]?.test(kind);
        if (counts && !paths.has(kind)) paths.set(kind, `/apis/${groupVersion}/${name}?limit=100`);
      }
    }
  }
  const lists = [...paths].map(async ([kind, path]) =>
    (await client.list<KubeObject>(path)).map(({ metadata }) => ({
      part,
      kind,
      namespace: String(metadata.namespace),
      name: metadata.name,
      owned: Boolean(metadata.ownerReferences?.length),
    })),
  );
  // What Knative made for a user's object is named last.
  return (await Promise.all(lists)).flat().sort((a, b) => Number(a.owned) - Number(b.owned));
}

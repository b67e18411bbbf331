// The account and the roles that an ApiServerSource brings, and whether the cluster has what it watches.
import { type Data, entriesOf, groupsOf } from "../../core/data";
import { groupOf, type ObjectRef } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import { invalid, problem, type Problem, type Problems } from "../../core/problems";
import { didYouMean } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import { ClusterClient } from "../../kube/client";
import type { AppObject, Companion } from "../shared/app";
import { known } from "../shared/field-checks";
import type { AppOnCluster, ObjectType } from "../shared/kind";
import { noEvents } from "./shared/filters";

const RBAC = "rbac.authorization.k8s.io";

export const ACCESS_TYPES: ObjectType[] = [
  { apiVersion: "v1", kind: "ServiceAccount", plural: "serviceaccounts" },
  ...["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"].map((kind) => ({
    apiVersion: `${RBAC}/v1`,
    kind,
    plural: `${kind.toLowerCase()}s`,
  })),
];

/** Kubernetes' own kinds whose objects are in no namespace. */
const CLUSTER_SCOPED =
  /^(Node|Namespace|PersistentVolume|Cluster(Role|RoleBinding)|CustomResourceDefinition|APIService|CSI(Driver|Node)|VolumeAttachment|CertificateSigningRequest|(Storage|Priority|Runtime|Ingress)Class|(Mutating|Validating)(WebhookConfiguration|AdmissionPolicy(Binding)?))$/;

interface Watched {
  apiVersion?: string;
  kind?: string;
  clusterScoped?: boolean;
}

export function accountName(source: string): string {
  return `${source}-apiserversource`;
}

/** Eventing does not ask the cluster for a kind's plural, but guesses it in this way. */
function guessedPlural(kind: string): string {
  const name = kind.toLowerCase();
  return name.endsWith("endpoints") ? name : name.endsWith("s") ? `${name}es` : name.replace(/y$/, "ie") + "s";
}

function isClusterScoped({ apiVersion = "", kind = "", clusterScoped }: Watched): boolean {
  return clusterScoped ?? (/^(v1|[\w.]*k8s\.io\/.*)$/.test(apiVersion) && CLUSTER_SCOPED.test(kind));
}

export function renderAccess({ metadata, spec }: AppObject, typed: Watched[] = []): Companion[] {
  const { namespace } = metadata;
  const name = accountName(metadata.name);
  const watched = (entriesOf(spec.resources) as Watched[])
    .filter(({ apiVersion, kind }) => apiVersion && kind)
    .map((each) => ({
      ...typed.find(({ apiVersion, kind }) => apiVersion === each.apiVersion && kind === each.kind),
      ...each,
    }));
  const companion = (kind: string, own: AppObject["metadata"], body: Data): Companion => ({
    apiVersion: kind === "ServiceAccount" ? "v1" : `${RBAC}/v1`,
    kind,
    metadata: own,
    spec: {},
    body,
    child: { role: "access", subject: kind.toLowerCase() },
    path: "serviceAccountName",
    comesFirst: true,
  });
  const grant = (kind: string, own: AppObject["metadata"], kinds: Watched[]): Companion[] => {
    const rules = groupsOf(kinds, (each) => groupOf(each as ObjectRef)).map((group) => ({
      apiGroups: [groupOf(group[0] as ObjectRef)],
      resources: [...new Set(group.map((each) => guessedPlural(String(each.kind))))],
      verbs: ["get", "list", "watch"],
    }));
    const binding = {
      roleRef: { apiGroup: RBAC, kind, name: own.name },
      subjects: [{ kind: "ServiceAccount", name, namespace }],
    };
    return kinds.length > 0 ? [companion(kind, own, { rules }), companion(`${kind}Binding`, own, binding)] : [];
  };
  const isWide = (each: Watched): boolean => spec.namespaceSelector !== undefined || isClusterScoped(each);
  return [
    companion("ServiceAccount", { name, namespace }, {}),
    ...grant(
      "Role",
      { name, namespace },
      watched.filter((each) => !isWide(each)),
    ),
    ...grant("ClusterRole", { name: `${namespace}:${name}` }, watched.filter(isWide)),
  ];
}

/** The kinds that the cluster serves, for each `apiVersion` that the source watches. */
export type ServedKinds = Map<string, Awaited<ReturnType<ClusterClient["discover"]>>>;

function watchedBy({ spec }: AppObject): [Watched, path: string][] {
  return known(spec.resources as Watched[] | undefined, "resources");
}

export async function observeWatched(
  { main, companions }: AppOnCluster<unknown>,
  client: ClusterClient,
): Promise<{ seen: ServedKinds; dependencies: Dependency[] }> {
  const reads = watchedBy(main).map(
    async ([{ apiVersion = "" }]) => [apiVersion, await client.discover(apiVersion)] as const,
  );
  const seen = new Map(await Promise.all(reads));
  const { serviceAccountName: name } = main.spec;
  const usesOthersAccount =
    companions.length === 0 && typeof name === "string" && !isUnknown(name) && name !== "default";
  if (!usesOthersAccount) return { seen, dependencies: [] };
  const ref = { apiVersion: "v1", kind: "ServiceAccount", name, namespace: main.metadata.namespace };
  return { seen, dependencies: [{ ref, path: "serviceAccountName", required: true }] };
}

/** A source that cannot watch a kind turns ready all the same. */
export function* checkWatched({ main, companions }: AppOnCluster<unknown>, servedKinds: ServedKinds): Problems {
  const rulesOfRole = entriesOf(companions.find(({ kind }) => kind === "Role")?.body?.rules);
  for (const [{ apiVersion = "", kind = "" }, path] of watchedBy(main)) {
    const all = servedKinds.get(apiVersion) ?? [];
    const served = all.find((each) => each.kind === kind);
    const plural = guessedPlural(kind);
    if (!served) {
      // The adapter finds a kind by its plural, so a kind that is written in another case is watched too.
      if (!all.some(({ name }) => name === plural))
        yield unservedKind(
          apiVersion,
          kind,
          path,
          all.map((each) => each.kind),
        );
    } else if (served.name !== plural) {
      const cause = `Eventing looks for ${plural}, and the cluster calls them ${served.name}`;
      yield noEvents(path, cause, "Watch this kind in another way.");
    } else if (!served.namespaced && rulesOfRole.some(({ resources }) => (resources as string[]).includes(plural))) {
      yield invalid(
        path,
        `a ${kind} is in no namespace, so the source's role would not reach it`,
        "Set clusterScoped to true.",
      );
    }
  }
}

/** Where the cluster has no kind at all in the `apiVersion`, a chart of the same program may still bring it. */
function unservedKind(apiVersion: string, kind: string, path: string, otherKinds: string[]): Problem {
  const hasVersion = otherKinds.length > 0;
  return problem("prerequisite", {
    path,
    cause: `the cluster has no kind ${kind} in ${apiVersion}`,
    fix: hasVersion ? didYouMean(kind, otherKinds).fix : "Correct its apiVersion, or install it first.",
    subject: kind,
    circumstances: hasVersion ? [] : ["unseen-maker"],
  });
}

// The ServiceAccount and the roles that are made for an ApiServerSource, and the check that it can watch the kinds that it names.
import { groupsOf } from "../../core/data";
import { groupOf } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import { invalid, problem, type Problem, type Problems } from "../../core/problems";
import { didYouMean } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import type { ClusterClient } from "../../kube/client";
import type { ClusterRole } from "../../kube/types";
import type { AppObject, Companion } from "../shared/app";
import { known } from "../shared/field-checks";
import type { AppOnCluster, ObjectType } from "../shared/kind";
import type { ApiServerSourceSpec } from "../shared/specs";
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
const CLUSTER_SCOPED_KINDS =
  /^(Node|Namespace|PersistentVolume|Cluster(Role|RoleBinding)|CustomResourceDefinition|APIService|CSI(Driver|Node)|VolumeAttachment|CertificateSigningRequest|(Storage|Priority|Runtime|Ingress)Class|(Mutating|Validating)(WebhookConfiguration|AdmissionPolicy(Binding)?))$/;

/** Matches the `apiVersion` of those kinds, so that a custom kind of the same name is not taken for one of them. */
const BUILT_IN_API = /^(v1|[\w.]*k8s\.io\/.*)$/;

type Source = AppObject<ApiServerSourceSpec>;
type SourceOnCluster = AppOnCluster<unknown, ApiServerSourceSpec>;

/** The body of a Role or of a ClusterRole. */
type RoleBody = Pick<ClusterRole, "rules">;

interface WatchedKind {
  apiVersion: string;
  kind: string;
  clusterScoped?: boolean;
}

export function accountName(sourceName: string): string {
  return `${sourceName}-apiserversource`;
}

/** Eventing does not ask the cluster for a kind's plural, but guesses it in this way. */
function guessedPlural(kind: string): string {
  const name = kind.toLowerCase();
  if (name.endsWith("endpoints")) return name;
  return name.endsWith("s") ? `${name}es` : `${name.replace(/y$/, "ie")}s`;
}

function isClusterScoped({ apiVersion, kind, clusterScoped }: WatchedKind): boolean {
  return clusterScoped ?? (BUILT_IN_API.test(apiVersion) && CLUSTER_SCOPED_KINDS.test(kind));
}

/**
 * A ServiceAccount that may read only what the source watches. The kinds come from the rendered spec, so that those of the raw
 * `spec` count too. `resourcesArg` adds `clusterScoped`, which the spec does not have.
 */
export function renderAccess({ metadata, spec }: Source, resourcesArg: Partial<WatchedKind>[] = []): Companion[] {
  const watched = (spec.resources ?? []).flatMap(({ apiVersion, kind }): WatchedKind[] => {
    if (!apiVersion || !kind) return [];
    const inArg = resourcesArg.find((each) => each.apiVersion === apiVersion && each.kind === kind);
    return [{ apiVersion, kind, clusterScoped: inArg?.clusterScoped }];
  });
  const needsClusterRole = (kind: WatchedKind): boolean =>
    spec.namespaceSelector !== undefined || isClusterScoped(kind);
  const inNamespace = watched.filter((kind) => !needsClusterRole(kind));
  const acrossCluster = watched.filter(needsClusterRole);

  const account = { name: accountName(metadata.name), namespace: metadata.namespace };
  return [
    accessObject("ServiceAccount", account, {}),
    ...roleWithBinding("Role", account, inNamespace, account),
    ...roleWithBinding("ClusterRole", { name: `${account.namespace}:${account.name}` }, acrossCluster, account),
  ];
}

/** Lets `account` read the `watched` kinds. The role and its binding both get `metadata`. */
function roleWithBinding(
  kind: "Role" | "ClusterRole",
  metadata: Companion["metadata"],
  watched: WatchedKind[],
  account: { name: string; namespace?: string },
): Companion[] {
  if (watched.length === 0) return [];
  const role: RoleBody = {
    rules: groupsOf(watched, groupOf).map((kindsOfGroup) => ({
      apiGroups: [groupOf(kindsOfGroup[0])],
      resources: [...new Set(kindsOfGroup.map((each) => guessedPlural(each.kind)))],
      verbs: ["get", "list", "watch"],
    })),
  };
  const binding = {
    roleRef: { apiGroup: RBAC, kind, name: metadata.name },
    subjects: [{ kind: "ServiceAccount", ...account }],
  };
  return [accessObject(kind, metadata, role), accessObject(`${kind}Binding`, metadata, binding)];
}

function accessObject(kind: string, metadata: Companion["metadata"], body: Companion["body"]): Companion {
  return {
    apiVersion: kind === "ServiceAccount" ? "v1" : `${RBAC}/v1`,
    kind,
    metadata,
    spec: {},
    body,
    child: { role: "access", subject: kind.toLowerCase() },
    path: "serviceAccountName",
    comesFirst: true,
  };
}

/** The kinds that the cluster serves, for each `apiVersion` that the source watches. */
export type ServedKinds = Map<string, Awaited<ReturnType<ClusterClient["discover"]>>>;

/** Reads the served kinds for `checkWatched`. A ServiceAccount that the user names is a dependency. */
export async function observeWatched(
  { main, companions }: SourceOnCluster,
  client: ClusterClient,
): Promise<{ seen: ServedKinds; dependencies: Dependency[] }> {
  const reads = known(main.spec.resources, "resources").map(
    async ([{ apiVersion = "" }]) => [apiVersion, await client.discover(apiVersion)] as const,
  );
  const seen = new Map(await Promise.all(reads));
  const name = main.spec.serviceAccountName;
  const namesAccount = companions.length === 0 && name !== undefined && !isUnknown(name) && name !== "default";
  if (!namesAccount) return { seen, dependencies: [] };
  const ref = { apiVersion: "v1", kind: "ServiceAccount", name, namespace: main.metadata.namespace };
  return { seen, dependencies: [{ ref, path: "serviceAccountName", required: true }] };
}

/** A source turns Ready even if it cannot watch one of its kinds, so the readiness wait would not find these mistakes. */
export function* checkWatched({ main, companions }: SourceOnCluster, servedKinds: ServedKinds): Problems {
  const role: RoleBody | undefined = companions.find(({ kind }) => kind === "Role")?.body;
  const pluralsInRole = role?.rules?.flatMap(({ resources = [] }) => resources) ?? [];
  for (const [{ apiVersion = "", kind = "" }, path] of known(main.spec.resources, "resources")) {
    const inApiVersion = servedKinds.get(apiVersion) ?? [];
    const served = inApiVersion.find((each) => each.kind === kind);
    const plural = guessedPlural(kind);
    if (!served) {
      // The source's pod finds a kind by its plural, so a kind that is written in another case is watched too.
      if (inApiVersion.some(({ name }) => name === plural)) continue;
      const otherKinds = inApiVersion.map((each) => each.kind);
      yield unservedKind(apiVersion, kind, path, otherKinds);
    } else if (served.name !== plural) {
      const cause = `Eventing looks for ${plural}, and the cluster calls them ${served.name}`;
      yield noEvents(path, cause, "Watch this kind in another way.");
    } else if (!served.namespaced && pluralsInRole.includes(plural)) {
      const cause = `a ${kind} is in no namespace, so the source's role would not reach it`;
      yield invalid(path, cause, "Set clusterScoped to true.");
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

// The account and the roles that an ApiServerSource brings, and whether the cluster has what it watches.
import { type Data, entriesOf, groupsOf } from "../../core/data";
import { groupOf, type ObjectRef } from "../../core/objects";
import { invalid, problem } from "../../core/problems";
import { didYouMean } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import { noEvents } from "./shared/filters";
import { known } from "../shared/field-checks";
import type { Inspected, Inspection, ObjectType, PlannedObject } from "../shared/kind";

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

export function renderAccess({ metadata, spec }: PlannedObject, typed: Watched[] = []): PlannedObject[] {
  const { namespace } = metadata;
  const name = accountName(metadata.name);
  const watched = (entriesOf(spec.resources) as Watched[])
    .filter(({ apiVersion, kind }) => apiVersion && kind)
    .map((each) => ({
      ...typed.find(({ apiVersion, kind }) => apiVersion === each.apiVersion && kind === each.kind),
      ...each,
    }));
  const companion = (kind: string, own: PlannedObject["metadata"], body: Data): PlannedObject => ({
    ...{
      apiVersion: kind === "ServiceAccount" ? "v1" : `${RBAC}/v1`,
      kind,
      suffix: kind.toLowerCase(),
      path: "serviceAccountName",
    },
    ...{ metadata: own, spec: {}, body, comesFirst: true },
  });
  const grant = (kind: string, own: PlannedObject["metadata"], kinds: Watched[]): PlannedObject[] => {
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

/** A source that cannot watch a kind turns ready all the same. */
export async function inspectWatched({ client, plan: { objects } }: Inspection): Promise<Inspected> {
  const [{ spec, metadata }, ...access] = objects;
  const roleOf = (kind: string): unknown => access.find((each) => each.kind === kind)?.body?.rules;
  const problems = known(spec.resources as Watched[] | undefined, "resources").map(
    async ([{ apiVersion = "", kind = "" }, path]) => {
      const all = await client.discover(apiVersion);
      const served = all.find((each) => each.kind === kind);
      const plural = guessedPlural(kind);
      // The adapter finds a kind by its plural, so a kind in another case is watched too.
      if (!served && all.some(({ name }) => name === plural)) return [];
      if (!served) {
        const fix =
          all.length > 0
            ? didYouMean(
                kind,
                all.map((each) => each.kind),
              ).fix
            : "Correct its apiVersion, or install it first.";
        return problem("prerequisite", {
          path,
          cause: `the cluster has no kind ${kind} in ${apiVersion}`,
          fix,
          subject: kind,
          circumstances: all.length > 0 ? [] : ["unseen-maker"],
        });
      }
      if (served.name !== plural)
        return noEvents(
          path,
          `Eventing looks for ${plural}, and the cluster calls them ${served.name}`,
          "Watch this kind in another way.",
        );
      const lacksRight =
        !served.namespaced &&
        entriesOf(roleOf("Role")).some(({ resources }) => (resources as string[]).includes(plural));
      return lacksRight
        ? invalid(
            path,
            `a ${kind} is in no namespace, so the source's role would not reach it`,
            "Set clusterScoped to true.",
          )
        : [];
    },
  );
  const { serviceAccountName: name } = spec;
  const isOwn = access.length > 0 || typeof name !== "string" || isUnknown(name) || name === "default";
  const dependencies = isOwn
    ? []
    : [
        {
          ref: { apiVersion: "v1", kind: "ServiceAccount", name, namespace: metadata.namespace },
          path: "serviceAccountName",
          required: true,
        },
      ];
  return { problems: (await Promise.all(problems)).flat(), dependencies };
}

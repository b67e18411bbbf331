// `role`: the ClusterRole that a preview needs. It allows no write, and no access to Secrets.
import { objectTypesOf } from "../apps/shared/kind";
import { APP_KINDS } from "../apps/kinds";
import { OTHER_KINDS } from "../apps/resource";
import { groupsOf } from "../core/data";
import { groupOf } from "../core/objects";

type Rule = [groups: string, resources: string, verbs: string];

const OF_INSTALL: Record<string, Rule[]> = {
  "What is installed, and at which version.": [
    ["operator.knative.dev", "knativeservings, knativeeventings", "get, list"],
    ["admissionregistration.k8s.io", "mutatingwebhookconfigurations", "get"],
  ],
  "Whose the namespaces and the Operator's objects are, and the address of the ingress.": [
    ['""', "namespaces, configmaps, serviceaccounts, services", "get"],
    ["rbac.authorization.k8s.io", "clusterroles, clusterrolebindings, roles, rolebindings", "get"],
    ["apiextensions.k8s.io", "customresourcedefinitions", "get"],
    ["gateway.networking.k8s.io", "gateways", "get"],
  ],
  "Whether the issuers that TLS names can do the job, and which CA Eventing must trust. A request holds no key.": [
    ["cert-manager.io", "clusterissuers, certificates", "get"],
    ["cert-manager.io", "certificaterequests", "list"],
  ],
  "Whether a PriorityClass, a RuntimeClass or a PersistentVolumeClaim exists, and whether a workload has a disruption budget of yours.":
    [
      ["scheduling.k8s.io", "priorityclasses", "get"],
      ["node.k8s.io", "runtimeclasses", "get"],
      ['""', "persistentvolumeclaims", "get"],
      ["policy", "poddisruptionbudgets", "get, list"],
    ],
  "How far the workloads have rolled out, and why one is stuck.": [
    ["apps", "deployments, statefulsets", "get, list"],
    ["batch", "jobs", "get, list"],
    ['""', "pods, events", "list"],
  ],
};

function ofApplications(): Record<string, Rule[]> {
  const types = APP_KINDS.flatMap(objectTypesOf);
  // A KnativeResource can be of any kind in these groups.
  const groups = [...new Set([...APP_KINDS.map(groupOf), ...Object.keys(OTHER_KINDS)])];
  const companions = groupsOf(
    types.filter((type) => !groups.includes(groupOf(type))),
    groupOf,
  );
  const derived = APP_KINDS.flatMap((kind) => kind.derived ?? []).flatMap((each) => each.foreignResources ?? []);
  return {
    "The applications: whose they are, their addresses, and which of them a change of the install or a deletion would strand.":
      [[groups.join(", "), '"*"', "get, list"]],
    "Whether an edit has reached the objects that do the work.": groupsOf(derived, ({ group }) => group).map(
      ([{ group, plurals }]) => [group, plurals.join(", "), "get, list"],
    ),
    "The objects that applications bring along.": companions.map((same) => [
      groupOf(same[0]) || '""',
      [...new Set(same.map(({ plural }) => plural))].join(", "),
      "get",
    ]),
  };
}

export function previewRole(): string {
  const rules = Object.entries({ ...OF_INSTALL, ...ofApplications() }).flatMap(([purpose, all]) => [
    `  # ${purpose}`,
    ...all.map(
      ([groups, resources, verbs]) =>
        `  - apiGroups: [${groups}]\n    resources: [${resources}]\n    verbs: [${verbs}]`,
    ),
  ]);
  return [
    "# What `pulumi preview` of a KnativeStack and its applications reads. `knative-stack role` prints it.",
    "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: knative-stack-preview\nrules:",
    ...rules,
    "",
  ].join("\n");
}

// What must be on the cluster before Knative, and is not ours to install.
import { coerce, lt } from "semver";
import { minimumKubernetes, minorNumber, minorOf, OPERATOR_VERSIONS } from "../../../catalog/releases";
import { isSameObject, type ObjectRef } from "../../../core/objects";
import { wouldBeDeleted } from "../../../core/ownership";
import { problem, type Problems } from "../../../core/problems";
import { pathTo } from "../../../core/text";
import { isUnknown } from "../../../core/unknown";
import { ADDONS, switchPath } from "../../addons";
import type { Prerequisite } from "../../addons/addon";
import { DEFAULT_INGRESS } from "../../addons/registry";
import { certificateUses, DEFAULT_ISSUERS, ENCRYPTION_PATH } from "../../model/certificates";
import type { Plan } from "..";
import type { ClusterPlan } from "./cluster-plan";

/** `subject` is what `prerequisite:<subject>` waives. */
function* prerequisitesOf(plan: Plan): Iterable<Prerequisite & { path: string; subject: string }> {
  for (const { part, name } of plan.namespaces.filter(({ create }) => !create)) {
    const otherwise = `set ${part}.createNamespace to true`;
    yield { path: `${part}.namespace`, subject: name, what: `the namespace ${name}`, namespace: name, otherwise };
  }
  for (const planned of plan.parts) {
    const { part, spec } = planned;
    const otherwise = part === "serving" ? `use "${DEFAULT_INGRESS}", which needs nothing` : "turn this source off";
    for (const subject of planned.addons)
      for (const prerequisite of ADDONS[subject].prerequisites?.(planned, spec) ?? [])
        yield { path: switchPath(subject), subject, otherwise, ...prerequisite };
    if (certificateUses(part, spec).length === 0) continue;
    const path = part === "serving" ? "serving.tls" : ENCRYPTION_PATH;
    const what = part === "serving" ? "cert-manager" : `cert-manager for the ClusterIssuer ${DEFAULT_ISSUERS[part]}`;
    yield { path, subject: "cert-manager", what, groups: ["cert-manager.io"], otherwise: "remove this setting" };
  }
  for (const [path, name] of priorityClassesOf(plan)) {
    const object = { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", name };
    yield { path, subject: name, what: `the PriorityClass ${name}`, object, otherwise: "remove this setting" };
  }
  if (!plan.operator && plan.parts.length > 0) {
    const prerequisite = { subject: "operator", what: "the Knative Operator", groups: ["operator.knative.dev"] };
    yield { ...prerequisite, path: "operator.enabled", otherwise: "set operator.enabled to true" };
  }
}

/** The PriorityClasses that the args name, each as the arg's path and the name. */
function priorityClassesOf({ settings, namespaces }: Plan): [string, string][] {
  const ofWorkloads = namespaces.flatMap(({ part }) =>
    Object.entries(settings[part]?.workloads ?? {}).map(
      ([name, own]) => [pathTo(part, "workloads", name), own] as const,
    ),
  );
  return [["scheduling", settings.scheduling ?? {}] as const, ...ofWorkloads].flatMap(
    ([path, { priorityClassName: name }]) =>
      name && !isUnknown(name) ? [[pathTo(path, "priorityClassName"), name] as [string, string]] : [],
  );
}

export function neededObjectsOf(plan: Plan): ObjectRef[] {
  return [...prerequisitesOf(plan)].flatMap(({ object }) => object ?? []);
}

/** The namespaces that the plan creates or depends on. */
export function namespacesOf(plan: Plan): string[] {
  const needed = [...prerequisitesOf(plan)].flatMap(({ namespace }) => namespace ?? []);
  return [...new Set([...plan.namespaces.map(({ name }) => name), ...needed])];
}

export function* checkPrerequisites(clusterPlan: ClusterPlan): Problems {
  for (const { path, subject, otherwise, ...prerequisite } of prerequisitesOf(clusterPlan.plan)) {
    const lack = lackOf(prerequisite, clusterPlan);
    const fix = `Set it up first, or ${otherwise}. If this program creates it, name that resource in the component's dependsOn.`;
    if (lack)
      yield problem("prerequisite", { path, cause: `this needs ${prerequisite.what}, which ${lack}`, fix, subject });
  }
}

function lackOf({ groups, namespace, object, part }: Prerequisite, clusterPlan: ClusterPlan): string | undefined {
  const { plan, facts } = clusterPlan;
  const group = groups?.find((name) => !facts.apiGroups.includes(name));
  if (group) return `is not on the cluster (no API group ${group})`;
  if (namespace && !facts.namespaces.some(({ name }) => name === namespace)) return "is not on the cluster";
  if (object && !facts.needed.some((live) => isSameObject(live, object))) return "is not on the cluster";
  // The API group does not tell whether Serving or Eventing is installed, because their CRDs stay after they are
  // removed.
  const installs = [
    ...plan.parts,
    ...facts.resources.filter((live) => !wouldBeDeleted(live, clusterPlan)),
    ...facts.unmanaged,
  ];
  return part && !installs.some((each) => each.part === part)
    ? "would not run on the cluster after this update"
    : undefined;
}

export function* checkKubernetesVersion({ plan, facts }: ClusterPlan): Problems {
  // The Operator is never older than what it installs. So if we install the Operator, its version sets the minimum.
  const versions = plan.operator ? [plan.operator.version] : plan.parts.flatMap(({ version }) => version ?? []);
  const [newest] = versions.sort((a, b) => minorNumber(b) - minorNumber(a));
  const minimum = newest && minimumKubernetes(newest);
  const actual = coerce(facts.kubernetesVersion);
  if (!newest || !minimum || !actual || !lt(actual, minimum)) return;
  const fitting = OPERATOR_VERSIONS.findLast((version) => !lt(actual, minimumKubernetes(version) ?? minimum));
  const cause = `Knative ${minorOf(newest)} needs Kubernetes ${minorOf(minimum)}, and its pods would exit on this cluster's ${actual.version}`;
  const older = fitting ? `, or use version "${minorOf(fitting)}"` : "";
  const fix = `Upgrade Kubernetes${older}. To run it unsupported, add "kubernetes-version" to skipChecks.`;
  yield problem("kubernetes-version", { path: "version", cause, fix });
}

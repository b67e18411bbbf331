// Refuses to write over an Operator, a Knative, a namespace or a role that exists and that someone else manages.
import type { Part } from "../../../catalog/types";
import { firstUnwaived } from "../../../core/judge";
import { describeObject, type LiveObject } from "../../../core/objects";
import { ownership, ANNOTATIONS } from "../../../core/ownership";
import { problem, type Problems } from "../../../core/problems";
import { listed } from "../../../core/text";
import type { LiveResource } from "../../model/facts";
import { TITLES } from "../../model/spec";
import { bundlesOf } from "../../model/target";
import type { OperatorPlan } from "../operator";
import type { PartPlan } from "../part";
import { type ClusterPlan, scheduleOf } from "./cluster-plan";

export function* checkOwnership(clusterPlan: ClusterPlan): Problems {
  const { plan } = clusterPlan;
  if (plan.operator)
    yield* firstUnwaived(plan, checkOperator(clusterPlan, plan.operator), checkOperatorIsOurs(clusterPlan));
  for (const planned of plan.parts) {
    const live = scheduleOf(clusterPlan, planned.part)?.live;
    const whose = live ? checkResourceIsOurs(clusterPlan, live) : checkPlainManifests(clusterPlan, planned.part);
    yield* firstUnwaived(plan, checkResourceElsewhere(clusterPlan, planned, live), whose);
  }
  yield* checkNamespaces(clusterPlan);
  yield* checkRoles(clusterPlan);
}

function madeBy({ annotations }: LiveObject): string {
  const helm = annotations["meta.helm.sh/release-name"];
  return annotations[ANNOTATIONS.owner] ?? (helm ? `the Helm release ${helm}` : "another tool");
}

function* checkOperator(clusterPlan: ClusterPlan, operator: OperatorPlan): Problems {
  const elsewhere = clusterPlan.facts.operators.find(({ namespace }) => namespace !== operator.namespace);
  if (!elsewhere) return;
  const cause = `an Operator already runs in ${elsewhere.namespace}`;
  const fix =
    ownership(elsewhere, clusterPlan) === "ours"
      ? `Set it back to "${elsewhere.namespace}". To move the Operator and delete its old namespace, add "installed-elsewhere:operator" to skipChecks.`
      : `To use that Operator, set operator.enabled to false. To take it over, set this to "${elsewhere.namespace}" and adopt to true.`;
  yield problem("installed-elsewhere", { path: "operator.namespace", cause, fix, subject: "operator" });
}

function* checkOperatorIsOurs(clusterPlan: ClusterPlan): Problems {
  const foreign = clusterPlan.facts.operatorObjects.filter((object) => ownership(object, clusterPlan) === "foreign");
  if (!foreign[0] || clusterPlan.plan.settings.adopt) return;
  const cause = `${listed(foreign.map(describeObject), 3)} ${foreign.length > 1 ? "exist" : "exists"} already, made by ${madeBy(foreign[0])}`;
  const fix = "To take over that Operator, set adopt to true. To use it as it is, set operator.enabled to false.";
  yield problem("already-installed", { path: "operator", cause, fix });
}

function* checkResourceElsewhere(
  clusterPlan: ClusterPlan,
  { part, namespace }: PartPlan,
  live?: LiveResource,
): Problems {
  const other = clusterPlan.facts.resources.find((resource) => resource.part === part && resource !== live);
  if (!other) return;
  const path = other.namespace === namespace ? `${part}.name` : `${part}.namespace`;
  const cause = `${describeObject(other)} exists, and a second one would fight it over cluster-wide objects`;
  const same = `Set ${part}.name to "${other.name}" and ${part}.namespace to "${other.namespace}"`;
  const fix = live
    ? "Delete the one that is not in use."
    : ownership(other, clusterPlan) === "foreign"
      ? `${same}, with adopt: true.`
      : `${same}. To move it, with an outage, run one update with ${part}.enabled false first.`;
  yield problem("installed-elsewhere", { path, cause, fix, subject: part });
}

function* checkResourceIsOurs(clusterPlan: ClusterPlan, live: LiveResource): Problems {
  if (ownership(live, clusterPlan) !== "foreign" || clusterPlan.plan.settings.adopt) return;
  const cause = `${describeObject(live)} exists already, made by ${madeBy(live)}`;
  const fix = `To take it over, set adopt to true; "knative-stack import" prints the program. To leave it, set ${live.part}.enabled to false.`;
  yield problem("already-installed", { path: live.part, cause, fix });
}

function* checkPlainManifests({ facts }: ClusterPlan, part: Part): Problems {
  const plain = facts.unmanaged.find((install) => install.part === part);
  if (!plain) return;
  const cause = `${TITLES[part]} runs in ${plain.namespace} without the Operator, which would overwrite its settings`;
  const fix = `Uninstall it first, keeping its CRDs, or set ${part}.enabled to false.`;
  yield problem("installed-without-operator", { path: part, cause, fix });
}

function* checkNamespaces(clusterPlan: ClusterPlan): Problems {
  const { plan, facts } = clusterPlan;
  for (const { part, name, create } of plan.namespaces) {
    const live = facts.namespaces.find((namespace) => namespace.name === name);
    if (!live || !create || plan.settings.adopt || ownership(live, clusterPlan) !== "foreign") continue;
    const cause = `the namespace ${name} exists already, and would be deleted with all in it on destroy`;
    const fix = `Set ${part}.createNamespace to false.`;
    yield problem("namespace-exists", { path: `${part}.namespace`, cause, fix, subject: name });
  }
}

function* checkRoles(clusterPlan: ClusterPlan): Problems {
  const { plan, facts, provider } = clusterPlan;
  // Within an install of ours, `restoreRoles` writes a ghost role again, so it need not be deleted.
  const restored =
    plan.operator &&
    provider.serverSideApply &&
    facts.operators.some((live) => ownership(live, clusterPlan) === "ours");
  for (const planned of plan.parts) {
    const { part } = planned;
    const roles = bundlesOf(planned).flatMap((bundle) => bundle.roles);
    // An intact role is a problem only if we are about to create that role, and no Serving or Eventing on the cluster
    // uses it.
    const unused =
      plan.operator &&
      !plan.settings.adopt &&
      ![...facts.resources, ...facts.unmanaged].some((each) => each.part === part);
    const leftOver = facts.roles
      .filter(({ name }) => roles.some((role) => role.name === name))
      .filter((role) => (role.ghost ? !restored : unused && ownership(role, clusterPlan) === "foreign"))
      .map(({ name }) => name);
    const cause = `an earlier uninstall left the ClusterRoles ${listed(leftOver)}, on which the install would hang`;
    const fix = `Run: kubectl delete clusterrole ${leftOver.join(" ")}`;
    if (leftOver.length > 0) yield problem("ghost-role", { path: part, cause, fix });
  }
}

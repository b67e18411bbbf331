// What exists already, and whose it is.
import type { Part } from "../../catalog/types";
import type { LiveObject, LiveResource } from "../../model/facts";
import { firstUnwaived } from "../../model/judge";
import { describeObject, STAMPS } from "../../model/objects";
import { problem, type Problems } from "../../model/problems";
import { TITLES } from "../../model/spec";
import { listed } from "../../model/text";
import type { OperatorPlan } from "../operator";
import type { PartPlan } from "../part";
import { ownership, scheduleOf, type Situation } from "./situation";

export function* checkOwnership(situation: Situation): Problems {
  const { plan } = situation;
  yield* checkRename(situation);
  if (plan.operator)
    yield* firstUnwaived(plan, checkOperator(situation, plan.operator), checkOperatorIsOurs(situation));
  for (const planned of plan.parts) {
    const live = scheduleOf(situation, planned.part)?.live;
    const whose = live ? checkResourceIsOurs(situation, live) : checkPlainManifests(situation, planned.part);
    yield* firstUnwaived(plan, checkResourceElsewhere(situation, planned, live), whose);
  }
  yield* checkNamespaces(situation);
  yield* checkRoles(situation);
}

function* checkRename(situation: Situation): Problems {
  const sibling = situation.claimed.find((object) => ownership(object, situation) === "sibling");
  if (!sibling) return;
  const old = JSON.stringify(sibling.annotations[STAMPS.owner]);
  const cause = `${describeObject(sibling)} belongs to ${old}, and Pulumi would delete Knative along with that old name`;
  const fix = `If you renamed or moved the component, add the resource option aliases: [${old}].`;
  yield problem("renamed", { path: "name", cause, fix });
}

function madeBy({ annotations }: LiveObject): string {
  const helm = annotations["meta.helm.sh/release-name"];
  return annotations[STAMPS.owner] ?? (helm ? `the Helm release ${helm}` : "another tool");
}

function* checkOperator(situation: Situation, operator: OperatorPlan): Problems {
  const elsewhere = situation.facts.operators.find(({ namespace }) => namespace !== operator.namespace);
  if (!elsewhere) return;
  const cause = `an Operator already runs in ${elsewhere.namespace}`;
  const fix =
    ownership(elsewhere, situation) === "ours"
      ? `Set it back to "${elsewhere.namespace}". To move the Operator and delete its old namespace, add "installed-elsewhere:operator" to skipChecks.`
      : `To use that Operator, set operator.enabled to false. To take it over, set this to "${elsewhere.namespace}" and adopt to true.`;
  yield problem("installed-elsewhere", { path: "operator.namespace", cause, fix, subject: "operator" });
}

function* checkOperatorIsOurs(situation: Situation): Problems {
  const foreign = situation.facts.operatorObjects.filter((object) => ownership(object, situation) === "foreign");
  if (!foreign[0] || situation.plan.settings.adopt) return;
  const cause = `${listed(foreign.map(describeObject), 3)} ${foreign.length > 1 ? "exist" : "exists"} already, made by ${madeBy(foreign[0])}`;
  const fix = "To take over that Operator, set adopt to true. To use it as it is, set operator.enabled to false.";
  yield problem("already-installed", { path: "operator", cause, fix });
}

function* checkResourceElsewhere(situation: Situation, { part, namespace }: PartPlan, live?: LiveResource): Problems {
  const other = situation.facts.resources.find((resource) => resource.part === part && resource !== live);
  if (!other) return;
  const path = other.namespace === namespace ? `${part}.name` : `${part}.namespace`;
  const cause = `${describeObject(other)} exists, and a second one would fight it over cluster-wide objects`;
  const same = `Set ${part}.name to "${other.name}" and ${part}.namespace to "${other.namespace}"`;
  const fix = live
    ? "Delete the one that is not in use."
    : ownership(other, situation) === "foreign"
      ? `${same}, with adopt: true.`
      : `${same}. To move it, with an outage, run one update with ${part}.enabled false first.`;
  yield problem("installed-elsewhere", { path, cause, fix, subject: part });
}

function* checkResourceIsOurs(situation: Situation, live: LiveResource): Problems {
  if (ownership(live, situation) !== "foreign" || situation.plan.settings.adopt) return;
  const cause = `${describeObject(live)} exists already, made by ${madeBy(live)}`;
  const fix = `To take it over, set adopt to true; "knative-stack import" prints the program. To leave it, set ${live.part}.enabled to false.`;
  yield problem("already-installed", { path: live.part, cause, fix });
}

function* checkPlainManifests({ facts }: Situation, part: Part): Problems {
  const plain = facts.unmanaged.find((install) => install.part === part);
  if (!plain) return;
  const cause = `${TITLES[part]} runs in ${plain.namespace} without the Operator, which would overwrite its settings`;
  const fix = `Uninstall it first, keeping its CRDs, or set ${part}.enabled to false.`;
  yield problem("installed-without-operator", { path: part, cause, fix });
}

function* checkNamespaces(situation: Situation): Problems {
  const { plan, facts } = situation;
  for (const { part, name, create } of plan.namespaces) {
    const live = facts.namespaces.find((namespace) => namespace.name === name);
    if (!live || !create || plan.settings.adopt || ownership(live, situation) !== "foreign") continue;
    const cause = `the namespace ${name} exists already, and would be deleted with all in it on destroy`;
    const fix = `Set ${part}.createNamespace to false.`;
    yield problem("namespace-exists", { path: `${part}.namespace`, cause, fix, subject: name });
  }
}

function* checkRoles(situation: Situation): Problems {
  const { plan, facts, provider } = situation;
  // Within an install of ours, `restoreRoles` writes a ghost role again, so it need not be deleted.
  const restored = provider.serverSideApply && facts.operators.some((live) => ownership(live, situation) === "ours");
  for (const { part, roles } of plan.parts) {
    // An intact role is a leftover only if no install of this part is there to use it.
    const unused = !plan.settings.adopt && ![...facts.resources, ...facts.unmanaged].some((each) => each.part === part);
    const left = facts.roles
      .filter(({ name }) => roles.some((role) => role.name === name))
      .filter((role) => (role.ghost ? !restored : unused && ownership(role, situation) === "foreign"))
      .map(({ name }) => name);
    const cause = `an earlier uninstall left the ClusterRoles ${listed(left)}, on which the install would hang`;
    const fix = `Run: kubectl delete clusterrole ${left.join(" ")}`;
    if (left.length > 0) yield problem("ghost-role", { path: part, cause, fix });
  }
}

// What exists already, and whose it is.
import type { Plan } from "..";
import type { Manifest } from "../../catalog/types";
import type { ComponentPlan } from "../component";
import { firstUnwaived, listed, problem, type Problem } from "../problems";
import { TITLES } from "../spec";
import { CLUSTER_ROLE, describeObject, NAMESPACE, refOf, type LiveObject, type ObjectRef, STAMPS } from "./facts";
import { liveResource, ownership, resourceRef, type Situation } from "./situation";

export function checkOwnership(situation: Situation): Problem[] {
  return [
    ...checkRename(situation),
    ...checkOperator(situation),
    ...checkResources(situation),
    ...checkNamespaces(situation),
    ...checkRoles(situation),
  ];
}

/** The objects that the plan would write to, but for Secrets and the small ones that only serve these. */
export function claimedRefs(plan: Plan, operatorObjects: Manifest[]): ObjectRef[] {
  return [
    ...plan.parts.flatMap(({ namespace: { name, create } }) => (create ? [{ ...NAMESPACE, name }] : [])),
    ...operatorObjects.filter(({ kind }) => kind !== "Secret").map(refOf),
    ...plan.components.flatMap(({ roles }) => roles.map(({ name }) => ({ ...CLUSTER_ROLE, name }))),
    ...plan.components.map(resourceRef),
  ];
}

/** Those of them that exist. */
export function claimedObjects({ plan, facts }: Situation): LiveObject[] {
  const created = plan.parts.flatMap(({ namespace }) => (namespace.create ? [namespace.name] : []));
  return [
    ...facts.namespaces.filter(({ name }) => created.includes(name)),
    ...facts.operatorObjects,
    ...facts.roles,
    ...plan.components.flatMap((component) => liveResource(facts, component) ?? []),
  ];
}

function checkRename(situation: Situation): Problem[] {
  const sibling = claimedObjects(situation).find((object) => ownership(object, situation) === "sibling");
  if (!sibling) return [];
  const old = JSON.stringify(sibling.annotations[STAMPS.owner]);
  const cause = `${describeObject(sibling)} belongs to ${old}, and Pulumi would delete Knative along with that old name`;
  return [
    problem(
      "renamed",
      "name",
      cause,
      `If you renamed or moved the component, add the resource option aliases: [${old}].`,
    ),
  ];
}

function madeBy({ annotations }: LiveObject): string {
  const helm = annotations["meta.helm.sh/release-name"];
  return annotations[STAMPS.owner] ?? (helm ? `the Helm release ${helm}` : "another tool");
}

function checkOperator(situation: Situation): Problem[] {
  const { operator, skipChecks } = situation.plan;
  if (!operator) return [];
  return firstUnwaived(
    skipChecks,
    checkOperatorElsewhere(situation, operator.namespace.name),
    checkOperatorIsOurs(situation),
  );
}

function checkOperatorElsewhere(situation: Situation, wanted: string): Problem[] {
  const elsewhere = situation.facts.operators.find(({ namespace }) => namespace !== wanted);
  if (!elsewhere) return [];
  const fix =
    ownership(elsewhere, situation) === "ours"
      ? `Set it back to "${elsewhere.namespace}". To move the Operator and delete its old namespace, add "installed-elsewhere:operator" to skipChecks.`
      : `To use that Operator, set operator.enabled to false. To take it over, set this to "${elsewhere.namespace}" and adopt to true.`;
  const cause = `an Operator already runs in ${elsewhere.namespace}`;
  return [problem("installed-elsewhere", "operator.namespace", cause, fix, "operator")];
}

function checkOperatorIsOurs(situation: Situation): Problem[] {
  const foreign = situation.facts.operatorObjects.filter((object) => ownership(object, situation) === "foreign");
  if (!foreign[0] || situation.plan.settings.adopt) return [];
  const cause = `${listed(foreign.map(describeObject), 3)} ${foreign.length > 1 ? "exist" : "exists"} already, made by ${madeBy(foreign[0])}`;
  const fix = "To take over that Operator, set adopt to true. To use it as it is, set operator.enabled to false.";
  return [problem("already-installed", "operator", cause, fix)];
}

function checkResources(situation: Situation): Problem[] {
  const { plan } = situation;
  return plan.components.flatMap((component) =>
    firstUnwaived(
      plan.skipChecks,
      checkResourceElsewhere(situation, component),
      checkResourceIsOurs(situation, component),
      checkPlainManifests(situation, component),
    ),
  );
}

function checkResourceElsewhere(situation: Situation, component: ComponentPlan): Problem[] {
  const { part } = component;
  const live = liveResource(situation.facts, component);
  const other = situation.facts.resources.find((resource) => resource.part === part && resource !== live);
  if (!other) return [];
  const path = other.namespace === component.namespace.name ? `${part}.name` : `${part}.namespace`;
  const same = `Set ${part}.name to "${other.name}" and ${part}.namespace to "${other.namespace}"`;
  const fix = live
    ? "Delete the one that is not in use."
    : ownership(other, situation) === "foreign"
      ? `${same}, with adopt: true.`
      : `${same}. To move it, with an outage, run one update with ${part}.enabled false first.`;
  const cause = `${describeObject(other)} exists, and a second one would fight it over cluster-wide objects`;
  return [problem("installed-elsewhere", path, cause, fix, part)];
}

function checkResourceIsOurs(situation: Situation, component: ComponentPlan): Problem[] {
  const { part } = component;
  const live = liveResource(situation.facts, component);
  if (!live || ownership(live, situation) !== "foreign" || situation.plan.settings.adopt) return [];
  const fix = `To take it over, set adopt to true; "knative-stack import" prints the program. To leave it, set ${part}.enabled to false.`;
  return [problem("already-installed", part, `${describeObject(live)} exists already, made by ${madeBy(live)}`, fix)];
}

function checkPlainManifests({ facts }: Situation, component: ComponentPlan): Problem[] {
  const { part } = component;
  const plain = facts.unmanaged.find((install) => install.part === part);
  if (!plain || liveResource(facts, component)) return [];
  const cause = `${TITLES[part]} runs in ${plain.namespace} without the Operator, which would overwrite its settings`;
  const fix = `Uninstall it first, keeping its CRDs, or set ${part}.enabled to false.`;
  return [problem("installed-without-operator", part, cause, fix)];
}

function checkNamespaces(situation: Situation): Problem[] {
  const { plan, facts } = situation;
  return plan.parts.flatMap(({ part, namespace: { name, create } }) => {
    const live = facts.namespaces.find((namespace) => namespace.name === name);
    if (!live || !create || plan.settings.adopt || ownership(live, situation) !== "foreign") return [];
    const cause = `the namespace ${name} exists already, and would be deleted with all in it on destroy`;
    return [problem("namespace-exists", `${part}.namespace`, cause, `Set ${part}.createNamespace to false.`, name)];
  });
}

function checkRoles(situation: Situation): Problem[] {
  const { plan, facts } = situation;
  return plan.components.flatMap((component) => {
    // Beside a custom resource, a whole role is that resource's own.
    const orphaned = !plan.settings.adopt && !facts.resources.some(({ part }) => part === component.part);
    const running = facts.unmanaged.some(({ part }) => part === component.part);
    // Within an install of ours, `restoreRoles` mends a ghost.
    const mended =
      situation.provider.serverSideApply && facts.operators.some((live) => ownership(live, situation) === "ours");
    const left = facts.roles
      .filter(({ name }) => component.roles.some((role) => role.name === name))
      .filter((role) => (role.ghost ? !mended : orphaned && !running && ownership(role, situation) === "foreign"))
      .map(({ name }) => name);
    if (left.length === 0) return [];
    const cause = `an earlier uninstall left the ClusterRoles ${listed(left)}, on which the install would hang`;
    return [problem("ghost-role", component.part, cause, `Run: kubectl delete clusterrole ${left.join(" ")}`)];
  });
}

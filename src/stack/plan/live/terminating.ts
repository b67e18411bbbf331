// Objects that are being deleted: what blocks the deletion, and what to do if it will never finish.
import { describeObject, type LiveObject } from "../../../core/objects";
import { problem, type Problems } from "../../../core/problems";
import { shellWord } from "../../../core/text";
import type { LiveResource } from "../../model/facts";
import type { ClusterPlan } from "./cluster-plan";

const CLUSTER_WIDE_KINDS = "mutatingwebhookconfiguration,validatingwebhookconfiguration,clusterrolebinding,clusterrole";

const AFTERWARDS = 'Then run "pulumi destroy" again to finish a removal, or "pulumi up --refresh" to install again.';

export function describeTerminating(object: LiveObject): string {
  const { heldBy = [] } = object;
  return `${describeObject(object)} is being deleted${heldBy.length > 0 ? `, and is held by: ${heldBy.join("; ")}` : ""}`;
}

/**
 * The commands that do by hand what the Operator does when a KnativeServing or KnativeEventing is deleted. Kubernetes
 * then removes the objects that the resource owns.
 */
export function finalizingCommands({ part, kind, namespace, name }: LiveResource): string[] {
  return [
    `kubectl delete ${CLUSTER_WIDE_KINDS} -l app.kubernetes.io/name=knative-${part}`,
    `kubectl patch ${kind.toLowerCase()} -n ${namespace} ${shellWord(name)} --type=merge -p '{"metadata":{"finalizers":null}}'`,
  ];
}

export function* checkTerminating({ plan, facts }: ClusterPlan): Problems {
  for (const live of facts.resources) {
    if (!live.terminating || !plan.parts.some(({ part }) => part === live.part)) continue;
    const fix = facts.operators.some(({ terminating }) => !terminating)
      ? ['Wait until it is gone. If it stays, "knative-stack status" says whether the Operator runs.', AFTERWARDS]
      : ["No Operator is there to clear its finalizer. Do its work by hand:", ...finalizingCommands(live), AFTERWARDS];
    yield problem("terminating", { path: live.part, cause: describeTerminating(live), fix: fix.join("\n") });
  }
  const fix = `Wait until it is gone. If it stays, remove what holds it. ${AFTERWARDS}`;
  const leaving = facts.namespaces.filter(({ terminating }) => terminating);
  for (const { part, name: subject } of plan.namespaces)
    for (const live of leaving.filter(({ name }) => name === subject))
      yield problem("terminating", { path: `${part}.namespace`, cause: describeTerminating(live), fix, subject });
  // An object in a namespace that is being deleted is covered by that namespace's problem.
  for (const live of facts.operatorObjects)
    if (live.terminating && !leaving.some(({ name }) => name === live.namespace))
      yield problem("terminating", { path: "operator", cause: describeTerminating(live), fix, subject: live.name });
}

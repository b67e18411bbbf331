// Objects that are being deleted: what holds them, and the way out where nothing will ever let go.
import { problem, type Problem } from "../problems";
import { describeObject, type LiveObject, type LiveResource } from "./facts";
import { shellWord, type Situation } from "./situation";

const CLUSTER_WIDE_KINDS = "mutatingwebhookconfiguration,validatingwebhookconfiguration,clusterrolebinding,clusterrole";

const AFTERWARDS = 'Then run "pulumi destroy" again to finish a removal, or "pulumi up --refresh" to install again.';

export function describeTerminating(object: LiveObject): string {
  const { heldBy = [] } = object;
  return `${describeObject(object)} is being deleted${heldBy.length > 0 ? `, and is held by: ${heldBy.join("; ")}` : ""}`;
}

/** What the Operator does when a custom resource is deleted. Kubernetes removes the rest, which the resource owns. */
export function finalizingCommands({ part, kind, namespace, name }: LiveResource): string[] {
  return [
    `kubectl delete ${CLUSTER_WIDE_KINDS} -l app.kubernetes.io/name=knative-${part}`,
    `kubectl patch ${kind.toLowerCase()} -n ${namespace} ${shellWord(name)} --type=merge -p '{"metadata":{"finalizers":null}}'`,
  ];
}

export function checkTerminating({ plan, facts }: Situation): Problem[] {
  const operated = facts.operators.some(({ terminating }) => !terminating);
  const resources = facts.resources.filter(
    ({ part, terminating }) => terminating && plan.components.some((component) => component.part === part),
  );
  const ofResources = resources.map((resource) => {
    const commands = finalizingCommands(resource);
    const fix = operated
      ? ['Wait until it is gone. If it stays, "knative-stack status" says whether the Operator runs.', AFTERWARDS]
      : ["No Operator is there to clear its finalizer. Do its work by hand:", ...commands, AFTERWARDS];
    return problem("terminating", resource.part, describeTerminating(resource), fix.join("\n"));
  });

  const wait = `Wait until it is gone. If it stays, remove what holds it. ${AFTERWARDS}`;
  const ofNamespaces = plan.parts.flatMap(({ part, namespace: { name } }) => {
    const live = facts.namespaces.find((namespace) => namespace.name === name);
    return live?.terminating
      ? [problem("terminating", `${part}.namespace`, describeTerminating(live), wait, name)]
      : [];
  });
  // What a namespace holds goes with it, and needs no line of its own.
  const ofOperator = facts.operatorObjects
    .filter(({ terminating, namespace }) => terminating && !ofNamespaces.some(({ subject }) => subject === namespace))
    .map((live) => problem("terminating", "operator", describeTerminating(live), wait, live.name));
  return [...ofResources, ...ofNamespaces, ...ofOperator];
}

// The objects that a stack writes to, each with its policy for the engine's guards.
import type { CheckId } from "../../../core/checks";
import type { OwnedObject, ExclusiveKey, GuardPolicy } from "../../../core/owned-objects";
import {
  CLUSTER_ROLE,
  DEPLOYMENT,
  describeObject,
  isSameObject,
  type Manifest,
  NAMESPACE,
  type ObjectRef,
  refOf,
} from "../../../core/objects";
import { type Problem, problem } from "../../../core/problems";
import type { Plan } from "..";
import { type ClusterPlan, resourceRef } from "./cluster-plan";

/**
 * Secrets are left out, as a preview may lack the right to read them. So are the small objects that come and go with a
 * setting.
 */
export function ownedObjectsOf(
  { plan, facts, existingObjects }: ClusterPlan,
  operatorObjects: Manifest[],
): OwnedObject[] {
  const owned = (path: string, ref: ObjectRef, policy?: GuardPolicy): OwnedObject => {
    return { ...ref, ...policy, path, live: existingObjects.find((live) => isSameObject(live, ref)) };
  };
  const namespaces = plan.namespaces
    .filter(({ create }) => create)
    .map(({ part, name }) => {
      const ref = { ...NAMESPACE, name };
      return owned(part, ref, {
        ifReplaced: replacing("namespace-removal", part, ref),
        blockReplacement: { ifLost: lost(part, name) },
      });
    });
  const ofOperator = operatorObjects
    .filter(({ kind }) => kind !== "Secret")
    .map(refOf)
    .map((ref) => {
      const ifReplaced =
        ref.kind === "CustomResourceDefinition" ? replacing("operator-removal", "operator", ref) : undefined;
      return owned("operator", ref, { ifReplaced, runs: ref.kind === DEPLOYMENT.kind });
    });
  const isGhost = (name: string): boolean => facts.roles.some((role) => role.ghost && role.name === name);
  const ofParts = plan.parts.flatMap((planned) => [
    ...planned.roles.map(({ name }) => owned(planned.part, { ...CLUSTER_ROLE, name }, { leftOver: isGhost(name) })),
    owned(planned.part, resourceRef(planned), { runs: true }),
  ]);
  return [...namespaces, ...ofOperator, ...ofParts];
}

/** Deleting a namespace or a CRD deletes other objects too, which Pulumi would not create again. */
function replacing(id: CheckId, path: string, ref: ObjectRef): Problem {
  const cause = `replacing ${describeObject(ref)} deletes all that it holds, and Knative with that`;
  const fix =
    "Leave it out of --replace. To install Serving or Eventing afresh, replace its KnativeServing or KnativeEventing.";
  return problem(id, { path, cause, fix, subject: ref.name });
}

function lost(part: string, name: string): Problem {
  const cause = `the namespace ${name} is this component's, and the stack's state has lost it`;
  const fix = `To take it back as it is, waive "namespace-exists:${name}" for one update.`;
  return problem("namespace-exists", { path: `${part}.namespace`, cause, fix, subject: name });
}

/** Two stacks of one program would both find the cluster empty, and then overwrite each other. */
export function exclusiveKeysOf({ namespaces }: Plan): ExclusiveKey[] {
  return namespaces.map(({ part }) => ({
    key: part,
    ifTaken(owner, server) {
      const fix = `Give one of the two another provider, or set its ${part}.enabled to false.`;
      return problem("duplicate-stack", { path: part, cause: `${owner} installs this on ${server} too`, fix });
    },
  }));
}

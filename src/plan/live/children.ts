// Compares what Pulumi has recorded of the children with the cluster. Pulumi itself compares only with its state.
import type { CheckId } from "../../model/checks";
import type { LiveObject } from "../../model/facts";
import { firstUnwaived, isWaived } from "../../model/judge";
import { describeObject, isSameObject, NAMESPACE, type ObjectName, type ObjectRef, STAMPS } from "../../model/objects";
import { problem, type Problems } from "../../model/problems";
import { API_VERSION } from "../../model/spec";
import { listed } from "../../model/text";
import { hasRunningInstall, providerChange, runsUnderThisProvider } from "./provider";
import { ownership, type Situation, wouldBeDeleted } from "./situation";

const MOST_NAMED = 5;

/** Deleting an object of these kinds deletes others too, which Pulumi would not create again. */
const CONTAINERS: Record<string, CheckId> = {
  Namespace: "namespace-removal",
  CustomResourceDefinition: "operator-removal",
};

/** A child after the engine has dealt with it. */
export interface Child extends ObjectRef {
  /** The arg that it belongs to: `operator`, `serving` or `eventing`. */
  part: string;
  /** Whether it has an id. It has none where a preview would create or replace it, or `--target` left it out. */
  hasId: boolean;
  live: LiveObject | undefined;
}

function named(objects: ObjectName[], is: string, are: string): string {
  return `${listed(objects.map(describeObject), MOST_NAMED)} ${objects.length > 1 ? are : is}`;
}

export function* checkMissing(children: Child[]): Problems {
  const missing = children.filter(({ hasId, live }) => hasId && (!live || live.terminating));
  for (const path of new Set(missing.map(({ part }) => part))) {
    const objects = missing.filter(({ part }) => part === path);
    const cause = `${named(objects, "is", "are")} in the stack's state, and gone from the cluster or being deleted`;
    yield problem("missing", { path, cause, fix: "To create what is gone again, run: pulumi up --refresh" });
  }
}

/** Two stacks that start together both find the cluster empty. Each then finds the other's stamps. */
export function* checkRivals(situation: Situation, objects: LiveObject[]): Problems {
  const ownerOf = ({ annotations }: LiveObject): string | undefined => annotations[STAMPS.owner];
  const expected = [undefined, ...situation.claimed.map(ownerOf)];
  const taken = objects.find((live) => ownership(live, situation) === "foreign" && !expected.includes(ownerOf(live)));
  if (!taken) return;
  const cause = `${ownerOf(taken)} wrote ${describeObject(taken)} during this update, so two stacks install Knative on this cluster`;
  const fix = [
    "Choose the one that stays, and run one update of it with adopt: true.",
    "Do not destroy the other, which would delete the same objects. Take the component out of its program, and out of its state with: pulumi state delete --target-dependents <the component's URN>",
  ];
  yield problem("concurrent-install", { path: "provider", cause, fix: fix.join("\n") });
}

/**
 * Whether a namespace is registered with the option `import`. In `up`, a program learns of a replacement only after
 * the deletion. But the engine refuses to replace a resource with that option, and otherwise ignores it once in state.
 */
export function isPinned(live: LiveObject, situation: Situation): boolean {
  const { waivers } = situation.plan;
  const waived =
    isWaived(waivers, "provider-change", "provider") ||
    isWaived(waivers, "namespace-removal", live.name) ||
    isWaived(waivers, "namespace-exists", live.name);
  return live.kind === NAMESPACE.kind && wouldBeDeleted(live, situation) && hasRunningInstall(situation) && !waived;
}

/** Whether a preview proves that the state holds some child. A pinned one proves nothing, as an import has an id too. */
export function showsState(children: Child[], situation: Situation): boolean {
  return children.some(({ hasId, live }) => hasId && !(live && isPinned(live, situation)));
}

/** The children that a preview would create although they exist: they are replaced, or the state lacks them. */
export function createdAgain(children: Child[], situation: Situation): Child[] {
  const isGhost = (live: LiveObject): boolean =>
    situation.facts.roles.some((role) => role.ghost && isSameObject(role, live));
  return children.filter(
    ({ hasId, live }) => !hasId && live && (ownership(live, situation) === "ours" || isGhost(live)),
  );
}

/** Without `isInState` no child has an id, so either every child is replaced or the state has lost them all. */
export function* checkCreatedAgain(
  children: Child[],
  situation: Situation,
  isInState?: (object: ObjectName) => boolean,
): Problems {
  const again = createdAgain(children, situation);
  const deletable = hasRunningInstall(situation) ? again.filter(({ live }) => !live?.annotations[STAMPS.retained]) : [];
  if (!isInState) {
    // Only a change of provider replaces every child, unless the custom resources are the only children.
    if (runsUnderThisProvider(situation) && children.every(({ apiVersion }) => apiVersion === API_VERSION)) return;
    const change = deletable.length > 0 ? [providerChange(situation)] : [];
    return yield* firstUnwaived(situation.plan, change, checkOverwritten(again, situation));
  }
  const replaced = deletable.filter(isInState);
  for (const child of replaced) {
    const id = CONTAINERS[child.kind];
    const cause = `replacing ${describeObject(child)} deletes all that it holds, and Knative with that`;
    const fix = "Leave it out of --replace. To install a part afresh, replace its KnativeServing or KnativeEventing.";
    if (id) yield problem(id, { path: child.part, cause, fix, subject: child.name });
  }
  // The engine would import such a namespace, which fails on labels that others added. The waiver removes the option.
  for (const { name, part } of children.filter(
    (each) => each.live && isPinned(each.live, situation) && !isInState(each),
  )) {
    const cause = `the namespace ${name} is this component's, and the stack's state has lost it`;
    const fix = `To take it back as it is, waive "namespace-exists:${name}" for one update.`;
    yield problem("namespace-exists", { path: `${part}.namespace`, cause, fix, subject: name });
  }
  const lost = again.filter((child) => !replaced.includes(child));
  yield* checkOverwritten(lost, situation);
}

function* checkOverwritten(objects: Child[], { provider }: Situation): Problems {
  if (objects.length === 0 || provider.upserts) return;
  const cause = `${named(objects, "exists", "exist")} from an earlier update, and this provider refuses to create an object that exists`;
  const fix =
    "To take them back as they are, run one update with PULUMI_K8S_UPSERT_EXISTING_OBJECTS=true, or with upsertExistingObjects on the provider.";
  yield problem("adopt-provider", { path: "provider", cause, fix });
}

// Holds what Pulumi has recorded of the children against the cluster. Pulumi itself compares only with its state.
import { firstUnwaived, isWaived, listed, problem, type Problem } from "../problems";
import {
  describeObject,
  isSameObject,
  type LiveObject,
  NAMESPACE,
  type ObjectName,
  type ObjectRef,
  STAMPS,
} from "./facts";
import { claimedObjects } from "./ownership";
import { hasRunningInstall, providerChange, runsUnderThisProvider } from "./provider";
import { wouldBeDeleted } from "./removal";
import { ownership, type Situation } from "./situation";

const MOST_NAMED = 5;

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

export function checkMissing(children: Child[]): Problem[] {
  const missing = children.filter(({ hasId, live }) => hasId && (!live || live.terminating));
  return [...new Set(missing.map(({ part }) => part))].map((part) => {
    const objects = missing.filter((child) => child.part === part);
    const cause = `${named(objects, "is", "are")} in the stack's state, and gone from the cluster or being deleted`;
    return problem("missing", part, cause, "To create what is gone again, run: pulumi up --refresh");
  });
}

/** Two stacks that start together both find the cluster empty. Each then finds the other's stamps. */
export function checkRivals(situation: Situation, objects: LiveObject[]): Problem[] {
  const ownerOf = ({ annotations }: LiveObject): string | undefined => annotations[STAMPS.owner];
  const expected = [undefined, ...claimedObjects(situation).map(ownerOf)];
  const taken = objects.find(
    (object) => ownership(object, situation) === "foreign" && !expected.includes(ownerOf(object)),
  );
  if (!taken) return [];
  const cause = `${ownerOf(taken)} wrote ${describeObject(taken)} during this update, so two stacks install Knative on this cluster`;
  const fix = [
    "Choose the one that stays, and run one update of it with adopt: true.",
    "Do not destroy the other, which would delete the same objects. Take the component out of its program, and out of its state with: pulumi state delete --target-dependents <the component's URN>",
  ];
  return [problem("concurrent-install", "provider", cause, fix.join("\n"))];
}

/**
 * Whether an object gets the option `import`. A preview shows that a namespace would be replaced, and `up` does not until
 * it is too late. But the engine refuses to replace a resource with that option, and ignores it on one that it knows.
 */
export function isPinned(live: LiveObject, situation: Situation): boolean {
  const { skipChecks } = situation.plan;
  const waived =
    isWaived(skipChecks, "provider-change", "provider") ||
    isWaived(skipChecks, "namespace-removal", live.name) ||
    isWaived(skipChecks, "namespace-exists", live.name);
  return live.kind === NAMESPACE.kind && wouldBeDeleted(live, situation) && hasRunningInstall(situation) && !waived;
}

/** Whether a preview shows that the state holds some child. A pinned one has an id either way. */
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

/** `isInState` is undefined unless `showsState`: the state then holds all of the children or none. */
export function checkCreatedAgain(
  children: Child[],
  situation: Situation,
  isInState: ((object: ObjectName) => boolean) | undefined,
): Problem[] {
  const again = createdAgain(children, situation);
  const deletable = hasRunningInstall(situation) ? again.filter(({ live }) => !live?.annotations[STAMPS.retained]) : [];
  if (!isInState) {
    // Only a change of provider replaces every child, unless the custom resources are all that there is.
    if (runsUnderThisProvider(situation) && children.every(isCustomResource)) return [];
    const change = deletable.length > 0 ? [providerChange(situation)] : [];
    return firstUnwaived(situation.plan.skipChecks, change, checkOverwritten(again, situation));
  }
  const replaced = deletable.filter(isInState);
  const isKept = (child: Child): boolean => !replaced.includes(child);
  return [
    ...replaced.flatMap(checkReplaced),
    ...children
      .filter((child) => child.live && isPinned(child.live, situation) && !isInState(child))
      .map(lostNamespace),
    ...checkOverwritten(again.filter(isKept), situation),
  ];
}

/** The kinds whose deletion takes other objects along, which Pulumi would not create again. */
const CONTAINERS = {
  Namespace: "namespace-removal",
  CustomResourceDefinition: "operator-removal",
} as const;

function checkReplaced(child: Child): Problem[] {
  const id = CONTAINERS[child.kind as keyof typeof CONTAINERS];
  const cause = `replacing ${describeObject(child)} deletes all that it holds, and Knative with that`;
  const fix = "Leave it out of --replace. To install a part afresh, replace its KnativeServing or KnativeEventing.";
  return id ? [problem(id, child.part, cause, fix, child.name)] : [];
}

/** The engine would import it, which fails on the labels that others have added. The waiver takes the pin off. */
function lostNamespace({ name, part }: Child): Problem {
  const cause = `the namespace ${name} is this component's, and the stack's state has lost it`;
  const fix = `To take it back as it is, waive "namespace-exists:${name}" for one update.`;
  return problem("namespace-exists", `${part}.namespace`, cause, fix, name);
}

function isCustomResource({ apiVersion }: ObjectRef): boolean {
  return apiVersion.startsWith("operator.knative.dev/");
}

function checkOverwritten(objects: Child[], { provider }: Situation): Problem[] {
  if (objects.length === 0 || provider.upserts) return [];
  const cause = `${named(objects, "exists", "exist")} from an earlier update, and this provider refuses to create an object that exists`;
  const fix =
    "To take them back as they are, run one update with PULUMI_K8S_UPSERT_EXISTING_OBJECTS=true, or with upsertExistingObjects on the provider.";
  return [problem("adopt-provider", "provider", cause, fix)];
}

// Compares what Pulumi has recorded of the children with the cluster. Pulumi itself compares only with its state.
import type { OwnedObject } from "../../core/owned-objects";
import { groupsOf } from "../../core/data";
import { firstUnwaived } from "../../core/judge";
import { describeObject, type LiveObject, type ObjectName } from "../../core/objects";
import { ownership, ANNOTATIONS } from "../../core/ownership";
import { problem, type Problems } from "../../core/problems";
import { listed } from "../../core/text";
import { providerChange } from "./before-writes";
import { type Owner, blocksReplacement, isRunning, liveObjects } from "./owner";

const MOST_NAMED = 5;

/** A child after Pulumi has dealt with it. Its `live` is the object as it is now. */
export interface Child extends OwnedObject {
  /** A child has no id where a preview would create or replace it, or `--target` left it out. */
  hasId: boolean;
}

/** The start of a sentence, such as `Namespace a and Namespace b are`. */
function named(objects: ObjectName[], singular: string, plural: string): string {
  return `${listed(objects.map(describeObject), MOST_NAMED)} ${objects.length > 1 ? plural : singular}`;
}

export function* checkMissing(children: Child[]): Problems {
  const missing = children.filter(({ hasId, live }) => hasId && (!live || live.terminating));
  for (const objects of groupsOf(missing, ({ path }) => path)) {
    const cause = `${named(objects, "is", "are")} in the stack's state, and gone from the cluster or being deleted`;
    const fix = "To create what is gone again, run: pulumi up --refresh";
    yield problem("missing", { path: objects[0].path, cause, fix });
  }
}

/**
 * Two stacks that start together both find the cluster empty. After its writes, each finds the other's owner
 * annotation.
 */
export function* checkRivals(owner: Owner, objects: LiveObject[]): Problems {
  const ownerOf = ({ annotations }: LiveObject): string | undefined => annotations[ANNOTATIONS.owner];
  const expected = [undefined, ...liveObjects(owner).map(ownerOf)];
  const taken = objects.find((live) => ownership(live, owner) === "foreign" && !expected.includes(ownerOf(live)));
  if (!taken) return;
  const { runs, takeOver } = owner.type;
  const cause = `${ownerOf(taken)} wrote ${describeObject(taken)} during this update, so two stacks install ${runs} on this cluster`;
  const fix = [
    `Choose the one that stays, and run one update of it with ${takeOver}.`,
    "Do not destroy the other, which would delete the same objects. Take the component out of its program, and out of its state with: pulumi state delete --target-dependents <the component's URN>",
  ];
  yield problem("concurrent-install", { path: "provider", cause, fix: fix.join("\n") });
}

/**
 * Whether a preview proves that the state holds some child. A child that has an id is in the state, unless its
 * replacement is blocked: that child has the option `import`, which gives it an id even where the state lacks it.
 */
export function provesStateIsFilled(children: Child[], owner: Owner): boolean {
  return children.some((child) => child.hasId && !blocksReplacement(child, owner));
}

/** The children that a preview would create although they exist: they are replaced, or the state lacks them. */
export function createdAgain(children: Child[], owner: Owner): Child[] {
  return children.filter(
    ({ hasId, live, leftOver, replaceable }) =>
      !hasId && !replaceable && live && (ownership(live, owner) === "ours" || leftOver),
  );
}

/**
 * Refuses a preview that creates an object which exists. `isInState` tells a replacement from an object that the state
 * has lost. It is left out where no child has an id: then either every child is replaced, or the state has lost them
 * all.
 */
export function* checkCreatedAgain(children: Child[], owner: Owner, isInState?: (child: Child) => boolean): Problems {
  const again = createdAgain(children, owner);
  const deletable = isRunning(owner) ? again.filter(({ live }) => !live?.annotations[ANNOTATIONS.retained]) : [];
  if (!isInState) {
    // Only a change of provider replaces every child, unless there are so few that `--replace` may have named them all.
    const sameProvider = liveObjects(owner).some(
      ({ annotations }) => annotations[ANNOTATIONS.provider] === owner.provider.reference,
    );
    if (sameProvider && children.every(({ runs }) => runs)) return;
    const change = deletable.length > 0 ? [providerChange(owner)] : [];
    const context = { waivers: owner.waivers, circumstances: [] };
    return yield* firstUnwaived(context, change, checkOverwritten(again, owner));
  }
  const replaced = deletable.filter(isInState);
  yield* replaced.flatMap(({ ifReplaced }) => ifReplaced ?? []);
  // Where the state lacks an object whose replacement is blocked, Pulumi imports it. That fails on labels that others
  // added.
  const imported = children.filter((child) => blocksReplacement(child, owner) && !isInState(child));
  yield* imported.flatMap(({ blockReplacement }) => blockReplacement?.ifLost ?? []);
  const lost = again.filter((child) => !replaced.includes(child));
  yield* checkOverwritten(lost, owner);
}

function* checkOverwritten(objects: Child[], { provider }: Owner): Problems {
  if (objects.length === 0 || provider.upserts) return;
  const cause = `${named(objects, "exists", "exist")} from an earlier update, and this provider refuses to create an object that exists`;
  const fix =
    "To take them back as they are, run one update with PULUMI_K8S_UPSERT_EXISTING_OBJECTS=true, or with upsertExistingObjects on the provider.";
  yield problem("adopt-provider", { path: "provider", cause, fix });
}

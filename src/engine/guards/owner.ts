// What every guard is given, and the questions that several of them ask.
import type { OwnedObject } from "../../core/owned-objects";
import { isWaived } from "../../core/judge";
import type { LiveObject } from "../../core/objects";
import { type Identity, wouldBeDeleted } from "../../core/ownership";
import type { ComponentType } from "../component-type";

/** A component, and the objects that it claims. */
export interface Owner extends Identity {
  type: ComponentType;
  waivers: readonly string[];
  ownedObjects: OwnedObject[];
}

/** The claimed objects that exist. */
export function liveObjects({ ownedObjects }: Owner): LiveObject[] {
  return ownedObjects.flatMap(({ live }) => live ?? []);
}

export function isRunning({ ownedObjects }: Owner): boolean {
  return ownedObjects.some(({ runs, live }) => runs && live);
}

/**
 * Whether an object is registered with the option `import`. In `up`, a program learns of a replacement only after
 * the deletion. But the engine refuses to replace a resource with that option, and otherwise ignores it once in state.
 */
export function blocksReplacement(
  { live, blockReplacement, ifReplaced }: Pick<OwnedObject, "live" | "blockReplacement" | "ifReplaced">,
  owner: Owner,
): boolean {
  if (!blockReplacement || !live) return false;
  const { waivers } = owner;
  const waived =
    isWaived(waivers, "provider-change", "provider") ||
    [blockReplacement.ifLost, ifReplaced].some(
      (refusal) => refusal && isWaived(waivers, refusal.id, refusal.path, refusal.subject),
    );
  return wouldBeDeleted(live, owner) && isRunning(owner) && !waived;
}

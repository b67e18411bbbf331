// What every guard is given, and the questions that several of them ask.
import { isWaived } from "../../core/judge";
import type { LiveObject } from "../../core/objects";
import type { OwnedObject } from "../../core/owned-objects";
import { type Identity, wouldBeDeleted } from "../../core/ownership";
import type { ComponentType } from "../component-type";

/** A component, and the objects that it writes. */
export interface Owner extends Identity {
  type: ComponentType;
  waivers: readonly string[];
  ownedObjects: OwnedObject[];
}

/** The owned objects that exist on the cluster. */
export function liveObjects({ ownedObjects }: Owner): LiveObject[] {
  return ownedObjects.flatMap(({ live }) => live ?? []);
}

/** Whether one of the objects that are marked `runs`, such as a KnativeServing, is on the cluster. Until then a replacement harms nothing. */
export function isRunning({ ownedObjects }: Owner): boolean {
  return ownedObjects.some(({ runs, live }) => runs && live);
}

/**
 * Whether an object is registered with the option `import`, to keep Pulumi from replacing it. In `up`, a program learns
 * of a replacement only after the deletion, which is too late for a guard. But Pulumi refuses to replace a resource
 * that has this option, and otherwise ignores the option once the resource is in the state.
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

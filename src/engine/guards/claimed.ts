// What every guard is given, and the questions that several of them ask.
import type { Claim } from "../../core/claims";
import { isWaived } from "../../core/judge";
import type { LiveObject } from "../../core/objects";
import { type Identity, wouldBeDeleted } from "../../core/ownership";
import type { ComponentType } from "../component-type";

/** A component, and the objects that it claims. */
export interface Claimant extends Identity {
  type: ComponentType;
  waivers: readonly string[];
  claims: Claim[];
}

/** The claimed objects that exist. */
export function liveObjects({ claims }: Claimant): LiveObject[] {
  return claims.flatMap(({ live }) => live ?? []);
}

export function isRunning({ claims }: Claimant): boolean {
  return claims.some(({ runs, live }) => runs && live);
}

/**
 * Whether an object is registered with the option `import`. In `up`, a program learns of a replacement only after
 * the deletion. But the engine refuses to replace a resource with that option, and otherwise ignores it once in state.
 */
export function isPinned(
  { live, pin, ifReplaced }: Pick<Claim, "live" | "pin" | "ifReplaced">,
  claimant: Claimant,
): boolean {
  if (!pin || !live) return false;
  const { waivers } = claimant;
  const waived =
    isWaived(waivers, "provider-change", "provider") ||
    [pin.ifLost, ifReplaced].some((refusal) => refusal && isWaived(waivers, refusal.id, refusal.path, refusal.subject));
  return wouldBeDeleted(live, claimant) && isRunning(claimant) && !waived;
}

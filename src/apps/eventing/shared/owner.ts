// Checks for objects that must share a namespace, such as a Trigger and its Broker.
import { invalid, type Problems } from "../../../core/problems";
import { quote } from "../../../core/text";
import { isUnknown } from "../../../core/unknown";
import { isSet } from "../../shared/field-checks";

/**
 * Refuses a `namespace` arg that differs from the namespace of the component that the object belongs to. For a Trigger, `kind` is
 * "Trigger", `owner` is "Broker", and `theirs` is the namespace of its KnativeBroker.
 */
export function* checkOwnerNamespace(
  own: string | undefined,
  theirs: string | undefined,
  owner: string,
  kind: string,
): Problems {
  if (!own || !theirs || own === theirs || isUnknown(own + theirs)) return;
  yield invalid(
    "namespace",
    `the ${owner} is in ${theirs}, and a ${kind} must be in its ${owner}'s namespace`,
    "Remove it. Its destinations can be in any namespace.",
  );
}

/**
 * Refuses a reference at `path` that leads into another namespace than `own`, which is the namespace of the object that `what` names.
 * `own` may come from the provider, and nothing is refused until it is known.
 */
export function* checkSameNamespace(
  theirs: string | undefined,
  own: string | undefined,
  path: string,
  what: string,
): Problems {
  if (isSet(theirs) && isSet(own) && theirs !== own)
    yield invalid(
      path,
      `this is in ${theirs}, and the ${what} in ${own}`,
      `Set the ${what}'s namespace to ${quote(theirs)}.`,
    );
}

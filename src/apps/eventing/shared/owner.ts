// What must be in the namespace of the object that it belongs to.
import { invalid, type Problems } from "../../../core/problems";
import { quote } from "../../../core/text";
import { isUnknown } from "../../../core/unknown";
import { isSet } from "../../shared/field-checks";

/** `theirs` is the namespace of the component that an arg gives, such as a Trigger's KnativeBroker. */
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

/** The same for a reference at `path`. The namespace of `what` is unknown until the provider has told it. */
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

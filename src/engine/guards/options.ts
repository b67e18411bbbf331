// The resource options that Pulumi accepts on a component and does not pass on to its children.
import type * as pulumi from "@pulumi/pulumi";
import { at, isData } from "../../core/data";
import { type Problem, problem } from "../../core/problems";
import type { ComponentType } from "../component-type";

const BY_TRANSFORM = "Remove it. To set it on one of the component's objects, use transforms.";
const NOT_REPLACED = "Remove it. The component replaces an object only where that cannot be updated.";

export function checkOptions(opts: pulumi.ComponentResourceOptions, type: ComponentType): Problem[] {
  const fixes = {
    ignoreChanges: "Remove it. The manual's page guides/hand-edits.md shows what to do in its place.",
    additionalSecretOutputs: BY_TRANSFORM,
    hideDiffs: BY_TRANSFORM,
    import: `Remove it. To take over what exists, set ${type.takeOver}.`,
    customTimeouts: `Remove it, and set ${type.timeoutArg}.`,
    deleteBeforeReplace: NOT_REPLACED,
    replaceOnChanges: NOT_REPLACED,
    replacementTrigger: NOT_REPLACED,
    replaceWith: NOT_REPLACED,
  };
  return Object.entries(fixes)
    .filter(([option]) => isSet(at(opts, option)))
    .map(([option, fix]) => {
      const cause = `this resource option would have no effect on what the ${type.className} deploys`;
      return problem("unsupported-option", { path: option, cause, fix });
    });
}

/** A plugin is given an empty value for each option that its caller left out. */
function isSet(value: unknown): boolean {
  return isData(value) || Array.isArray(value) ? Object.values(value).some(Boolean) : Boolean(value);
}

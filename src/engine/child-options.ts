// The resource options that all children of a component have.
import * as pulumi from "@pulumi/pulumi";
import { aliasesOf, inheritedAliases } from "../pulumi/resources";
import type { Parent } from "./register";

interface Common {
  /** Resolves once the component has passed every check. No child is written before. */
  checked(): Promise<unknown>;
  /** The Outputs among the component's args. Each child depends on the resources behind them. */
  outputs: pulumi.Output<unknown>[];
  retainOnDelete: boolean | undefined;
  timeoutSeconds: number;
}

export function childOptions(
  component: pulumi.Resource,
  { checked, outputs, retainOnDelete, timeoutSeconds }: Common,
): Parent["options"] {
  // This list is empty, and still makes a child depend on all that its Output depends on.
  const behindArgs = outputs.length > 0 ? pulumi.all(outputs).apply((): pulumi.Resource[] => []) : [];
  const timeout = `${timeoutSeconds}s`;
  // Pulumi passes an alias on to the children only while the state lacks the component's new URN. A rename that we
  // have refused has put that URN there, so the children get their aliases from us.
  const passAliasesOn: pulumi.ResourceTransformation = (child) => ({
    props: child.props,
    opts: { ...child.opts, aliases: [...(child.opts.aliases ?? []), ...inheritedAliases(component, child)] },
  });
  return (dependsOn = []) => ({
    parent: component,
    ...(aliasesOf(component).length > 0 && { transformations: [passAliasesOn] }),
    // The SDK flattens nested lists here, which its types do not say.
    dependsOn: checked().then(() => [behindArgs, dependsOn]) as never,
    retainOnDelete,
    // Names are fixed, so a replacement that was created first would be the old object, which Pulumi then deletes.
    deleteBeforeReplace: true,
    customTimeouts: { create: timeout, update: timeout, delete: timeout },
  });
}

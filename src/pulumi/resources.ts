// What the SDK knows of a resource: its URN, whether it exists, its aliases, and the program's other resources.
import * as pulumi from "@pulumi/pulumi";
import { parseUrn } from "../core/ownership";
import { awaitOutput } from "./await-output";
import { hiddenOutput, hiddenResource, runState } from "./hidden";

/**
 * Resolves with a resource's URN once the engine has dealt with the resource. It is a plain promise, because an Output
 * made from a component's URN depends on all the component's children: two children that used it would await each
 * other.
 */
export function urnOf(resource: pulumi.Resource): Promise<string> {
  return hiddenOutput(resource.urn).promise(true).then(String);
}

/** Waits for the engine. A resource has no id where a preview would create or replace it, or `--target` left it out. */
export async function hasId(resource: pulumi.CustomResource): Promise<boolean> {
  const { known, value } = await awaitOutput(resource.id);
  return known && Boolean(value);
}

/**
 * An output that the resource's class does not declare, such as the `spec` of a custom resource. The caller knows that
 * it is there.
 */
export function outputNamed<T = unknown>(resource: pulumi.Resource, name: string): pulumi.Output<T> {
  return Reflect.get(resource, name) as pulumi.Output<T>;
}

/**
 * The URNs that a resource was known by, through its own aliases and those of its ancestors. Their number is known at
 * once.
 */
export function aliasesOf(resource: pulumi.Resource): Promise<string>[] {
  const { __aliases = [], __parentResource: parent } = hiddenResource(resource);
  const own = __aliases.map(async (alias) => String((await awaitOutput(pulumi.output(alias))).value));
  if (!parent) return own;
  const current = { name: pulumi.resourceName(resource), type: pulumi.resourceType(resource) };
  const former = own.map((alias) => alias.then(parseUrn));
  return [...own, ...[current, ...former].flatMap((identity) => inheritedAliases(parent, identity))];
}

interface NameAndType {
  name: string;
  type: string;
}

/**
 * The URNs that a child had under each of its parent's aliases. A name that starts with the parent's changes with it:
 * where `shop` was called `store`, its child `shop-files` was called `store-files`.
 */
export function inheritedAliases(
  parent: pulumi.Resource,
  child: NameAndType | Promise<NameAndType>,
): Promise<string>[] {
  return aliasesOf(parent).map(async (alias) => {
    // The name is asked for only here, because in a plugin a parent is a bare URN, with no name and no alias.
    const parentName = pulumi.resourceName(parent);
    const formerParent = parseUrn(await alias);
    const { name, type } = await child;
    const formerName = name.startsWith(parentName) ? formerParent.name + name.slice(parentName.length) : name;
    return `${formerParent.qualified}$${type}::${formerName}`;
  });
}

/** Whether a plugin constructs the component, so that the program does not see its children. */
export function isRemote(resource: pulumi.Resource): boolean {
  return hiddenResource(resource).__remote === true;
}

/** Every resource that the program has constructed so far. Undefined in a plugin, which sees no program. */
export function programResources(): pulumi.Resource[] | undefined {
  const root = runState.getStackResource();
  return root && descendantsOf(root);
}

function descendantsOf(parent: pulumi.Resource): pulumi.Resource[] {
  const children = [...(hiddenResource(parent).__childResources ?? [])];
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

/**
 * For a resource that must be constructed before its options are known. The SDK copies the options at once, but looks
 * into the list of transforms only after `dependsOn`. So give the resource `transforms`, and a `dependsOn` that
 * resolves after the call of `set`.
 */
export function lateOptions(): {
  transforms: pulumi.ResourceTransform[];
  set(options?: pulumi.CustomResourceOptions): void;
} {
  const transforms: pulumi.ResourceTransform[] = [];
  return {
    transforms,
    set(options) {
      if (!options) return;
      const { supportsSecrets } = runState.getStore();
      transforms.push(({ props, opts }) => {
        // In a plugin, a transform runs with a store that never asked the engine, and would send secrets back as plain
        // text.
        runState.getStore().supportsSecrets ||= supportsSecrets;
        return { props, opts: pulumi.mergeOptions(opts, options) };
      });
    },
  };
}

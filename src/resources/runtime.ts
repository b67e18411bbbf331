// Everything that leans on parts of Pulumi's SDK that its typings hide. The e2e suite exercises each.
import * as pulumi from "@pulumi/pulumi";

interface OutputInternals {
  promise(withUnknowns: boolean): Promise<unknown>;
  isKnown: Promise<boolean>;
}

interface ResourceInternals {
  __name: string;
  __pulumiType: string;
  __aliases?: pulumi.Input<string>[];
  __parentResource?: pulumi.Resource;
}

const sdk = pulumi as unknown as { unknown: unknown };

export interface Settled {
  value: unknown;
  known: boolean;
  secret: boolean;
}

/** Waits for an Output, which `apply` cannot do where it is unknown. */
export async function settle(output: pulumi.Output<unknown>): Promise<Settled> {
  const internals = output as unknown as OutputInternals;
  const [value, known, secret] = await Promise.all([
    internals.promise(true),
    internals.isKnown,
    pulumi.isSecret(output),
  ]);
  return { value, known: known && !pulumi.containsUnknowns(value), secret };
}

/** The same for a provider's setting. In a preview one that is not set counts as unknown too, but holds no marker. */
export async function settleSetting(output: pulumi.Output<unknown> | undefined): Promise<Settled> {
  const settled = await settle(output ?? pulumi.output(undefined));
  return { ...settled, known: !pulumi.containsUnknowns(settled.value) };
}

export function unknownOutput<T>(): pulumi.Output<T> {
  return pulumi.output(sdk.unknown) as pulumi.Output<T>;
}

/**
 * A resource's URN, once the engine has dealt with it. As a plain promise: an Output made from a
 * component's URN depends on all its children, so two children that used it would await each other.
 */
export async function urnOf(resource: pulumi.Resource): Promise<string> {
  return String((await settle(resource.urn)).value);
}

/** The engine's address, or undefined under `setMocks`, where no cluster may be read. */
export function engineAddress(): string | undefined {
  const monitor = pulumi.runtime.getMonitor() as { getChannel?: () => { getTarget(): string } } | undefined;
  return monitor?.getChannel?.().getTarget();
}

/** The URNs that a resource was known by, through its own aliases and those of its ancestors. */
export async function aliasesOf(resource: pulumi.Resource): Promise<string[]> {
  const {
    __name: name,
    __pulumiType: type,
    __aliases: own = [],
    __parentResource: parent,
  } = resource as unknown as ResourceInternals;
  const aliases = await Promise.all(own.map(async (alias) => String((await settle(pulumi.output(alias))).value)));
  if (!parent) return aliases;
  const parentName = (parent as unknown as ResourceInternals).__name;
  const forms = [{ name, type }, ...aliases.map(parseUrn)];
  const inherited = (await aliasesOf(parent)).flatMap((alias) => {
    const old = parseUrn(alias);
    return forms.map((form) => {
      const renamed = form.name.startsWith(parentName) ? old.name + form.name.slice(parentName.length) : form.name;
      return `${old.qualified}$${form.type}::${renamed}`;
    });
  });
  return [...aliases, ...inherited];
}

function parseUrn(urn: string): { qualified: string; type: string; name: string } {
  const [stack, project, types = "", ...name] = urn.split("::");
  return {
    qualified: [stack, project, types].join("::"),
    type: String(types.split("$").at(-1)),
    name: name.join("::"),
  };
}

export function isSecretConfig(key: string): boolean {
  return (pulumi.runtime as unknown as { isConfigSecret(key: string): boolean }).isConfigSecret(key);
}

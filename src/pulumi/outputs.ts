// A component's outputs. Each resolves when what it names can be used, and depends on the resources behind it.
import * as pulumi from "@pulumi/pulumi";
import { dependentOutput, urnOf } from "./sdk";

export interface OutputSource {
  resources: pulumi.Resource[];
  /** An Output, or plain data. A stand-in for an unknown text makes the output unknown. */
  value: unknown;
}

/** A value that depends on resources, and is known in a preview all the same. Without a source it is undefined. */
export function outputOf<T = string>(source: Promise<OutputSource> | undefined): pulumi.Output<T> {
  if (!source) return pulumi.output(undefined) as unknown as pulumi.Output<T>;
  const registered = source.then(async ({ resources, value }) => {
    await Promise.all(resources.map(urnOf));
    return value;
  });
  return dependentOutput(
    registered,
    source.then(({ resources }) => resources),
  );
}

/**
 * The status that Pulumi has stored of a custom resource. Where the gate waits and the provider does not, it is from
 * before the object was ready.
 */
export function storedStatus<Status>(resource: pulumi.Resource): pulumi.Output<Status | undefined> {
  return (resource as unknown as { status: pulumi.Output<Status | undefined> }).status;
}

/** A custom resource as programs get it: its outputs and a `dependsOn` wait for `status`, which takes the stored one's place. */
export function onceReady<Resource extends pulumi.Resource>(resource: Resource, status: Promise<unknown>): Resource {
  const outcome = pulumi.output(status.then(() => undefined));
  const latest = status.then((seen) => seen ?? storedStatus(resource));
  const outputs = Object.entries({ ...resource, status: resource.urn.apply(() => latest) })
    .filter(([, value]) => pulumi.Output.isInstance(value))
    .map(([name, value]) => [name, pulumi.all([value, outcome]).apply(([own]) => own)]);
  return Object.assign(Object.create(resource), Object.fromEntries(outputs));
}

// A component's outputs. Each resolves when what it names can be used, and depends on the resources behind it.
import * as pulumi from "@pulumi/pulumi";
import { isUnknown } from "../core/unknown";
import { unknownOutput } from "./sdk";

export interface OutputSource {
  resources: pulumi.Resource[];
  /** An Output, or plain data. That is unknown where it is a stand-in. */
  value: unknown;
}

/** A value that depends on resources, and is known in a preview all the same. Without a source it is undefined. */
export function outputOf<T = string>(source: Promise<OutputSource> | undefined): pulumi.Output<T> {
  const output = source?.then(({ resources, value }) => {
    const own = isUnknown(value) && !pulumi.Output.isInstance(value) ? unknownOutput() : value;
    return pulumi.all([own, ...resources.map(({ urn }) => urn)]).apply(([first]) => first);
  });
  return pulumi.output(output) as pulumi.Output<T>;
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

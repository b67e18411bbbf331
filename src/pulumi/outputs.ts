// A component's outputs. Each resolves when what it names can be used, and depends on the resources behind it.
import * as pulumi from "@pulumi/pulumi";
import { mapValues } from "../core/data";
import { isUnknown } from "../core/unknown";
import { hiddenResource, sdk } from "./hidden";
import { outputNamed, urnOf } from "./resources";
import { underMocks } from "./run";
import { dependentOutput, withShortStackTraces } from "./speed";

export interface OutputSource {
  resources: pulumi.Resource[];
  /** An Output, or plain data. A text with the stand-in for an unknown value makes the output unknown. */
  value: unknown;
}

/** A value that depends on resources, and is known in a preview all the same. Without a source it is undefined. */
export function outputOf<T = string>(source: Promise<OutputSource> | undefined): pulumi.Output<T> {
  if (!source) return pulumi.output(undefined) as unknown as pulumi.Output<T>;
  const valueOnceRegistered = source.then(async ({ resources, value }) => {
    await Promise.all(resources.map(urnOf));
    return withUnknownMarked(value);
  });
  const resources = source.then((each) => each.resources);
  return dependentOutput(valueOnceRegistered, resources);
}

function withUnknownMarked(value: unknown): unknown {
  return typeof value === "string" && isUnknown(value) ? sdk.unknown : value;
}

/** Calls the component's method of this name, which is protected. Each value is as in an `OutputSource`. */
export function registerOutputs(component: pulumi.ComponentResource, values: Promise<Record<string, unknown>>): void {
  // Mocks have no use for the outputs, and fail on them where the next test has already called `setMocks` again.
  if (underMocks()) return keepPreviousOutputs(component);
  const marked = values.then((each) => mapValues(each, withUnknownMarked));
  withShortStackTraces(() => hiddenResource(component).registerOutputs(marked));
}

/**
 * After `initialize` the SDK registers empty outputs for a component that has none yet. This keeps it from doing so.
 */
export function keepPreviousOutputs(component: pulumi.Resource): void {
  Object.defineProperty(component, "registerOutputs", { value: () => undefined });
}

/**
 * The status that Pulumi has stored of a custom resource. Where our readiness wait runs in place of the provider's,
 * this status is from before the object was ready.
 */
export function storedStatus<Status>(resource: pulumi.Resource): pulumi.Output<Status | undefined> {
  return outputNamed<Status | undefined>(resource, "status");
}

/**
 * A view of a custom resource to hand to programs. Its outputs, and a `dependsOn` that names it, wait for `status`.
 * Unless that resolves to undefined, it also takes the place of the stored status.
 */
export function onceReady<Resource extends pulumi.Resource>(resource: Resource, status: Promise<unknown>): Resource {
  const ready = pulumi.output(status.then(() => undefined));
  const latestStatus = status.then((seen) => seen ?? storedStatus(resource));
  const outputs = Object.entries({ ...resource, status: resource.urn.apply(() => latestStatus) })
    .filter(([, output]) => pulumi.Output.isInstance(output))
    .map(([name, output]) => [name, pulumi.all([output, ready]).apply(([value]) => value)]);
  return Object.assign(Object.create(resource), Object.fromEntries(outputs));
}

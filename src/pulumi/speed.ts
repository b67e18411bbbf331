// The ways around the SDK that only buy speed. Each names its plain form, which can take its place.
import * as pulumi from "@pulumi/pulumi";
import { awaitOutput } from "./await-output";
import { sdk } from "./hidden";

/**
 * The SDK records a stack trace for each of a resource's promises, and maps every frame to its source. That is a
 * twentieth of a preview. One frame is kept, so that an error in a user's transformation still says where it is from.
 *
 * Plain form: `call()`.
 */
export function withShortStackTraces<T>(call: () => T): T {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 1;
  try {
    return call();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/**
 * The SDK records where each resource was constructed, and the engine copies that position at each of its steps. For a
 * child of ours it would only lead into this package, while the component has the position in the user's program.
 *
 * Plain form: `withShortStackTraces(construct)`.
 */
export function withoutSourcePosition<T>(construct: () => T): T {
  const { callsites } = sdk.Resource;
  sdk.Resource.callsites = () => [];
  try {
    return withShortStackTraces(construct);
  } finally {
    sdk.Resource.callsites = callsites;
  }
}

/**
 * An Output that depends on resources, built by hand. The plain form takes several Outputs and their promises, which a
 * program of many applications feels. The value may be an Output itself, or an object that holds Outputs.
 *
 * Plain form: `pulumi.output(resources).apply((all) => pulumi.all(all.map(({ urn }) => urn))).apply(() => value)`.
 */
export function dependentOutput<T>(value: Promise<unknown>, resources: Promise<pulumi.Resource[]>): pulumi.Output<T> {
  const lifted = value.then((each) => (typeof each === "object" ? pulumi.output(each) : each));
  const isKnown = Promise.resolve(true);
  const isSecret = Promise.resolve(false);
  return new sdk.Output([], lifted, isKnown, isSecret, resources) as pulumi.Output<T>;
}

/**
 * A component's outputs as plain values, except for the secret ones. The SDK records a stack trace for each Output that
 * it serialises.
 *
 * Plain form: `outputs`.
 */
export async function plainValuesOf(outputs: Record<string, pulumi.Output<unknown>>): Promise<Record<string, unknown>> {
  const entries = Object.entries(outputs).map(async ([name, output]) => {
    const { value, known, secret } = await awaitOutput(output);
    if (secret) return [name, output];
    return [name, known ? value : sdk.unknown];
  });
  return Object.fromEntries(await Promise.all(entries));
}

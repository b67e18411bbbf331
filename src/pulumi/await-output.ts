// Reads an Output as a promise. `apply` cannot do that, as a preview never calls back for an unknown value.
import * as pulumi from "@pulumi/pulumi";
import { hiddenOutput } from "./hidden";

export interface AwaitedOutput {
  /** Unless it is `known`, it may be or hold the SDK's marker for an unknown value. */
  value: unknown;
  known: boolean;
  secret: boolean;
}

export async function awaitOutput(output: pulumi.Output<unknown>): Promise<AwaitedOutput> {
  const hidden = hiddenOutput(output);
  const [value, known, secret] = await Promise.all([hidden.promise(true), hidden.isKnown, pulumi.isSecret(output)]);
  return { value, known: known && !pulumi.containsUnknowns(value), secret };
}

/**
 * A preview marks a provider's setting as unknown also where it is merely not set. Only a really unknown value holds
 * the marker.
 */
export async function awaitProviderSetting(output: pulumi.Output<unknown>): Promise<AwaitedOutput> {
  const awaited = await awaitOutput(output);
  return { ...awaited, known: !pulumi.containsUnknowns(awaited.value) };
}

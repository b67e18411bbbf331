// Turns args with Outputs into the plain data that planning works on, and planned data back into Inputs.
import * as pulumi from "@pulumi/pulumi";
import { isData, mapValues } from "../core/data";
import type { WithMasked } from "../core/masked";
import { builtInClassOf } from "../core/not-data";
import { pathTo } from "../core/text";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { type AwaitedOutput, awaitOutput } from "./await-output";
import { sdk } from "./hidden";

export interface ResolvedArgs {
  /** The args with each Output replaced by its value, or by the stand-in for an unknown value. */
  values: unknown;
  /**
   * The same with every secret unknown. Whatever is planned differently from `values` and from `masked` holds a secret.
   */
  masked: unknown;
  secretPaths: string[];
  secretTexts: string[];
  /** Whether a preview has a secret whose value it does not know. */
  hasUnknownSecret: boolean;
}

/** Takes the place of a resource or another class's instance, which no arg accepts and which may refer to itself. */
const NOT_DATA = (): void => undefined;

function mapOutputs(
  value: unknown,
  replace: (output: pulumi.Output<unknown>, path: string) => unknown,
  path = "",
): unknown {
  if (pulumi.Output.isInstance(value) || value instanceof Promise) return replace(pulumi.output(value), path);
  if (Array.isArray(value)) return value.map((item, index) => mapOutputs(item, replace, pathTo(path, index)));
  if (pulumi.Resource.isInstance(value)) return NOT_DATA;
  if (builtInClassOf(value)) return value;
  return isData(value) ? mapValues(value, (inner, key) => mapOutputs(inner, replace, pathTo(path, key))) : value;
}

/** The args with each Output replaced by the stand-in for an unknown value, and those Outputs. */
export function splitArgs(args: unknown): { plain: unknown; outputs: pulumi.Output<unknown>[] } {
  const outputs: pulumi.Output<unknown>[] = [];
  const plain = mapOutputs(args, (output) => {
    outputs.push(output);
    return UNKNOWN;
  });
  return { plain, outputs };
}

/** Waits for each Output by itself, so that one unknown value hides only its own checks. */
export async function resolveArgs(args: unknown): Promise<ResolvedArgs> {
  const awaiting: Promise<AwaitedOutput & { path: string }>[] = [];
  // Copied before the first wait: the caller may change its object for the next component.
  const snapshot = mapOutputs(args, (output, path) => {
    awaiting.push(awaitOutput(output).then((found) => ({ ...found, path })));
    return output;
  });
  const awaited = await Promise.all(awaiting);
  const fill = (usable: (found: AwaitedOutput) => boolean): unknown => {
    // An Output is found again by its position. Its path is shortened for messages, so two Outputs may share one.
    let position = 0;
    return mapOutputs(snapshot, () => {
      const found = awaited[position++];
      return found && usable(found) ? mapOutputs(found.value, () => UNKNOWN) : UNKNOWN;
    });
  };
  const secrets = awaited.filter(({ known, secret }) => known && secret);
  return {
    values: fill(({ known }) => known),
    masked: fill(({ known, secret }) => known && !secret),
    secretPaths: secrets.map(({ path }) => path),
    secretTexts: secrets.flatMap(({ value }) => textsIn(value)),
    hasUnknownSecret: awaited.some(({ known, secret }) => secret && !known),
  };
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null && !pulumi.Resource.isInstance(value)
    ? Object.values(value).flatMap(textsIn)
    : [];
}

export function unknownOutput<T>(): pulumi.Output<T> {
  return pulumi.output(sdk.unknown) as pulumi.Output<T>;
}

/**
 * Turns planned data into an Input. A field in which the real and the masked data differ becomes a secret. A field with the
 * stand-in for an unknown value becomes an unknown Output. The result is typed as the data, which it can take the place of.
 */
export function inputOf<T>({ real, masked }: WithMasked<T>): T {
  return toInput(real, masked) as T;
}

function toInput(value: unknown, masked: unknown): unknown {
  if (isUnknown(value)) return unknownOutput();
  if (Array.isArray(value) && Array.isArray(masked) && value.length === masked.length) {
    return value.map((item, index) => toInput(item, masked[index]));
  }
  if (isData(value) && isData(masked) && !isUnknown(masked)) {
    if (Object.keys(value).some(isUnknown)) return unknownOutput();
    const hasSecretKey = Object.keys(masked).some(isUnknown);
    if (!hasSecretKey) return mapValues(value, (inner, key) => toInput(inner, masked[key]));
  }
  return value === masked ? value : pulumi.secret(toInput(value, value));
}

// The way between Pulumi's Outputs and the plain data that planning works on.
import * as pulumi from "@pulumi/pulumi";
import { isData, mapValues } from "../core/data";
import { builtInClassOf } from "../core/not-data";
import { pathTo } from "../core/text";
import { isUnknown, UNKNOWN } from "../core/unknown";
import { awaitOutput, type AwaitedOutput, unknownOutput } from "./sdk";

export interface ResolvedArgs {
  values: unknown;
  /** The same with each secret unknown. Whatever comes out differently from the two holds a secret. */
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

/** The args as far as they are known now, and their Outputs. */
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
  const settling: Promise<AwaitedOutput & { path: string }>[] = [];
  // Copied before the first wait: the caller may change its object for the next component.
  const snapshot = mapOutputs(args, (output, path) => {
    settling.push(awaitOutput(output).then((found) => ({ ...found, path })));
    return output;
  });
  const settled = await Promise.all(settling);
  const fill = (usable: (found: AwaitedOutput) => boolean): unknown => {
    // An Output is found again by its position. Its path is shortened for messages, so two Outputs may share one.
    let position = 0;
    return mapOutputs(snapshot, () => {
      const found = settled[position++];
      return found && usable(found) ? mapOutputs(found.value, () => UNKNOWN) : UNKNOWN;
    });
  };
  const secrets = settled.filter(({ known, secret }) => known && secret);
  return {
    values: fill(({ known }) => known),
    masked: fill(({ known, secret }) => known && !secret),
    secretPaths: secrets.map(({ path }) => path),
    secretTexts: secrets.flatMap(({ value }) => textsIn(value)),
    hasUnknownSecret: settled.some(({ known, secret }) => secret && !known),
  };
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null && !pulumi.Resource.isInstance(value)
    ? Object.values(value).flatMap(textsIn)
    : [];
}

/** Turns planned data into an Input: unknown where it is a stand-in, and secret where it differs from its masked twin. */
export function toInput(value: unknown, masked: unknown): unknown {
  if (isUnknown(value)) return unknownOutput();
  if (Array.isArray(value) && Array.isArray(masked) && value.length === masked.length) {
    return value.map((item, index) => toInput(item, masked[index]));
  }
  if (isData(value) && isData(masked) && !isUnknown(masked)) {
    const hidesKey = Object.keys(masked).some(isUnknown);
    if (Object.keys(value).some(isUnknown)) return unknownOutput();
    if (!hidesKey) return mapValues(value, (inner, key) => toInput(inner, masked[key]));
  }
  return value === masked ? value : pulumi.secret(toInput(value, value));
}

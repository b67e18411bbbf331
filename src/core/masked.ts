// How we find out which parts of a result hold a secret, without marking any value.
import { isData } from "./data";
import { pathTo } from "./text";
import { isUnknown } from "./unknown";

/**
 * The same thing made twice: from the real args, and from args in which every secret is unknown. Whatever differs between
 * the two was made from a secret. Where the args hold no secret, both are the same object.
 */
export interface WithMasked<T> {
  real: T;
  masked: T;
}

export function withoutSecrets<T>(value: T): WithMasked<T> {
  return { real: value, masked: value };
}

/** Runs a pure step on both. Without secrets, the step runs only once. */
export function mapBoth<From, To>(
  { real, masked }: WithMasked<From>,
  step: (value: From, isMasked: boolean) => To,
): WithMasked<To> {
  const result = step(real, false);
  return { real: result, masked: masked === real ? result : step(masked, true) };
}

/** The paths of the secrets, such as `spec.filter.attributes.tenant`. A map that has a secret key is one secret. */
export function secretPathsIn({ real, masked }: WithMasked<unknown>, path: string): string[] {
  if (real === masked || real === undefined || isUnknown(real)) return [];
  if (Array.isArray(real) && Array.isArray(masked) && real.length === masked.length)
    return real.flatMap((item, index) => secretPathsIn({ real: item, masked: masked[index] }, pathTo(path, index)));
  if (!isData(real) || !isData(masked) || Object.keys(masked).some(isUnknown)) return [path];
  return Object.keys(real).flatMap((key) => secretPathsIn({ real: real[key], masked: masked[key] }, pathTo(path, key)));
}

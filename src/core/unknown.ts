/**
 * Stands for a value that is not known yet, so that planning can work on plain data. It is text that survives
 * concatenation and YAML, so whatever is made from it is unknown too. A number that may be one is `number | Unknown`.
 */
export const UNKNOWN = "unknown-6f1d2c9e-4b7a-49d3-a8e5-0c3b7f21d694";

export type Unknown = typeof UNKNOWN;

/** Stands for an object that is not known yet. Whatever it is spread into becomes unknown too. */
export const UNKNOWN_OBJECT: Readonly<Record<string, string>> = Object.freeze({ [UNKNOWN]: UNKNOWN });

export function isUnknown(value: unknown): value is Unknown {
  if (typeof value === "string") return value.includes(UNKNOWN);
  return typeof value === "object" && value !== null && UNKNOWN in value;
}

export function hasUnknown(value: unknown): boolean {
  return JSON.stringify(value ?? null).includes(UNKNOWN);
}

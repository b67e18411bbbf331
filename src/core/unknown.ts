/**
 * The stand-in for a value that is not known yet, such as an Output in a preview. It lets planning work on plain data.
 *
 * It is text that survives concatenation and YAML, so whatever is built from it is unknown too:
 * `https://${UNKNOWN}/path` is still recognised. A number that may be unknown has the type `number | Unknown`.
 */
export const UNKNOWN = "unknown-6f1d2c9e-4b7a-49d3-a8e5-0c3b7f21d694";

export type Unknown = typeof UNKNOWN;

/** The stand-in for an object that is not known yet. An object into which it is spread becomes unknown too. */
export const UNKNOWN_OBJECT: Readonly<Record<string, string>> = Object.freeze({ [UNKNOWN]: UNKNOWN });

/** Whether this text or this object itself is unknown. The values inside an object are not looked at. */
export function isUnknown(value: unknown): value is Unknown {
  if (typeof value === "string") return value.includes(UNKNOWN);
  return typeof value === "object" && value !== null && UNKNOWN in value;
}

/** Whether anything in the value is unknown, at any depth. */
export function hasUnknown(value: unknown): boolean {
  return JSON.stringify(value ?? null).includes(UNKNOWN);
}

// The type of `skipChecks`, which the stack and the applications share.
import type { CheckId } from "./checks";

/**
 * A list of any texts, in which an editor completes the ids of the checks.
 *
 * Completion needs a union of the ids and `string`, and Pulumi's schema inference refuses such a union. But it takes
 * any type named `Array` for a list of its type argument, so other languages get a plain list of strings from this one.
 * The empty record keeps TypeScript from reducing the union to `string`.
 */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type -- An alias would not have the name that Pulumi looks for.
interface Array<Text> extends globalThis.Array<CheckId | (Text & Record<never, never>)> {}

/** Checks to waive, each as `id` or `id:subject`. Any `string[]` will do. */
export type SkipChecks = Array<string>;

// The zod shapes that args are built from. A shape's error text says what it expects, such as `a list`, and
// read-args.ts puts that text into the sentence `Use a list.`
import { z } from "zod";
import { type Unknown, UNKNOWN, UNKNOWN_OBJECT } from "./unknown";

export const LABEL = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";
const SUBDOMAIN = `${LABEL}(\\.${LABEL})*`;
export const NAME_PART = "[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?";

/** The shape of an arg that takes an Output. */
export type InputShape<T = unknown> = z.ZodType<T> & { takesOutput: true; whenKnown: z.ZodType };

/** Lets an object or a list come from an Output. While it is unknown, `standIn` takes its place and is not checked. */
export function inputObject<T>(shape: z.ZodType<T>, standIn: unknown = UNKNOWN_OBJECT): InputShape<T> {
  const wrapped = z.unknown().transform((value, context) => {
    if (value === UNKNOWN) return standIn as T;
    const result = shape.safeParse(value, { reportInput: true });
    context.issues.push(...((result.error?.issues ?? []) as z.core.$ZodRawIssue[]));
    return result.data as T;
  });
  return Object.assign(wrapped, { takesOutput: true as const, whenKnown: shape });
}

/** Lets a text, a number or a boolean come from an Output, and so be unknown. */
export function input<T>(shape: z.ZodType<T>): InputShape<T | Unknown> {
  return inputObject(shape, UNKNOWN);
}

type Optional<Shape extends z.ZodRawShape> = { [Key in keyof Shape]: z.ZodOptional<Shape[Key]> };

/** An object of optional fields. The error for an unknown field lists the known ones. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Optional<Shape>, z.core.$strict> {
  const error = (issue: { code?: string }): string =>
    issue.code === "unrecognized_keys" ? Object.keys(shape).join(" ") : "an object";
  return z.strictObject(shape, { error }).partial() as z.ZodObject<Optional<Shape>, z.core.$strict>;
}

export function byName<T>(shape: z.ZodType<T>): z.ZodType<Record<string, T>> {
  return z.record(z.string(), shape, { error: "an object, with names as its keys" });
}

export function mapOf<T>(shape: z.ZodType<T>, key: z.ZodString = z.string()): InputShape<Record<string, T>> {
  return inputObject(z.record(key, shape, { error: "an object" }));
}

export function listOf<T>(shape: z.ZodType<T>, standIn: unknown = UNKNOWN_OBJECT): InputShape<T[]> {
  return inputObject(z.array(shape, { error: "a list" }), [standIn]);
}

/** Text that is known. The stand-in for an unknown value is text too, and only a shape inside `input` may accept it. */
export function plainString(expected: string): z.ZodString {
  return z.string({ error: expected }).refine((value) => value !== UNKNOWN, { abort: true });
}

export function matching(pattern: string, expected: string): z.ZodString {
  return plainString(expected).regex(new RegExp(`^(${pattern})$`), { error: expected });
}

export function whole(min: number, max = 2 ** 31 - 1): z.ZodType<number> {
  const error = max === 2 ** 31 - 1 ? `a whole number of ${min} or more` : `a whole number from ${min} to ${max}`;
  return z.number({ error }).refine((value) => Number.isInteger(value) && value >= min && value <= max, { error });
}

/** Stack config and YAML turn `"true"` and `"3"` into a boolean and a number; Kubernetes wants them as text. */
export function scalarText(shape: z.ZodString): InputShape<string> {
  return input(z.preprocess((value) => (["number", "boolean"].includes(typeof value) ? String(value) : value), shape));
}

export const flag = z.boolean({ error: "true or false" });
export const share = z.number({ error: "a number from 0 to 1" }).min(0).max(1);
export const plainText = plainString("text").min(1, { error: "text that is not empty" });
export const plainTexts = z.array(plainText, { error: "a list" });
export const text = input(plainText);
export const anyText = scalarText(z.string({ error: "text" }));
export const namespaceName = matching(LABEL, "a name of at most 63 lower-case letters, digits and dashes");
export const objectName = matching(SUBDOMAIN, "a name of lower-case letters, digits, dashes and dots");
export const domainName = matching(
  SUBDOMAIN,
  "a lower-case domain such as apps.example.com, with no scheme and no wildcard",
);
export const secretName = matching(`(${LABEL}/)?${SUBDOMAIN}`, "the name of a Secret, or namespace/name");
export const serviceName = matching(`(${LABEL}/)?${LABEL}`, "the name of a Service, or namespace/name");

const metadataKey = matching(`(${SUBDOMAIN}/)?${NAME_PART}`, "a key such as team or example.com/team");
export const annotations = mapOf(anyText, metadataKey);
export const labels = mapOf(
  scalarText(matching(`(${NAME_PART})?`, "a label value of at most 63 letters, digits, dashes, dots and underscores")),
  metadataKey,
);

/** An object whose fields a CRD defines. They differ between releases, so conform.ts checks them later. */
export const crdObject = mapOf(z.unknown());
export const crdObjects = listOf(crdObject);

export function keysOf<Key extends string>(object: Record<Key, unknown>): Key[] {
  return Object.keys(object) as Key[];
}

/**
 * Makes the compiler insist that a shape has exactly the fields of its public interface, and that it takes an Output
 * for exactly those that are typed as `Input`.
 */
export type Of<Args> = {
  [Key in keyof Args]-?: [Extract<Args[Key], Promise<unknown>>] extends [never] ? PlainShape : InputShape;
};

type PlainShape = z.ZodType & { takesOutput?: never };

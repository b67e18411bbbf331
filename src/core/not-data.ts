// Objects whose content is not in their fields, such as a Buffer, a Date or a Map. No arg accepts one.

/**
 * The name of such an object's class, or undefined for any other value. It does not use `instanceof`, which under Jest
 * misses the objects that Node itself made.
 */
export function builtInClassOf(value: unknown): string | undefined {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
  if (Buffer.isBuffer(value)) return "Buffer";
  const tag = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return ["Object", "Module"].includes(tag) ? undefined : tag;
}

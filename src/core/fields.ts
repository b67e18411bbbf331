// Finds the single values in which two Kubernetes objects differ, and the ways to them.
import { at, entriesOf, isData } from "./data";
import { isUnknown, UNKNOWN } from "./unknown";

/** A key of a map, a place in a list, or the entry of a list that has a name. */
export type Step = string | number | { name: string };

/** The way to a value, such as `["spec", "template", "spec", "containers", 0, "env", { name: "DEBUG" }, "value"]`. */
export type Field = Step[];

/** The lists whose entries are told apart by their names, so that one more entry does not shift the others. */
const NAMED_LISTS: Step[] = ["env", "volumes", "containers", "initContainers", "imagePullSecrets"];

/** Unknown where the way leads through a value that is not known yet. */
export function valueAt(value: unknown, field: Field): unknown {
  return field.reduce((inner, step) => {
    if (isUnknown(inner) || (Array.isArray(inner) && inner.some(isUnknown))) return UNKNOWN;
    if (typeof step === "string") return at(inner, step);
    return typeof step === "number" ? entriesOf(inner)[step] : entriesOf(inner).find(({ name }) => name === step.name);
  }, value);
}

/** Every field at which the two differ, down to texts, numbers, booleans and lists of those. */
export function differingFields(a: unknown, b: unknown, field: Field = []): Field[] {
  if (JSON.stringify(a) === JSON.stringify(b)) return [];
  const steps = new Map([a, b].flatMap((each) => stepsInto(each, field.at(-1))).map((s) => [JSON.stringify(s), s]));
  if (steps.size === 0) return [field];
  return [...steps.values()].flatMap((step) =>
    differingFields(valueAt(a, [step]), valueAt(b, [step]), [...field, step]),
  );
}

function stepsInto(value: unknown, key: Step = ""): Step[] {
  if (isData(value)) return Object.keys(value);
  return entriesOf(value).map(({ name }, index) => {
    // The app's own container comes first, and has a name only once Knative has given it one.
    const isNamed = NAMED_LISTS.includes(key) && typeof name === "string" && !(key === "containers" && index === 0);
    return isNamed ? { name } : index;
  });
}

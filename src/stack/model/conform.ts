// Checks free-form args against the fields of the Operator's CRD, which the API server would prune or refuse later.
import type { FieldType } from "../../catalog/types";
import { isData, mapValues } from "../../core/data";
import { type Problem, problem } from "../../core/problems";
import { didYouMean, pathTo } from "../../core/text";
import { isUnknown, UNKNOWN_OBJECT } from "../../core/unknown";
import {
  type ContainerSettings,
  SCHEDULING_FIELDS,
  type SchedulingSettings,
  type WorkloadSettings,
} from "../args/shape";

const EXPECTED = {
  string: "text",
  integer: "a whole number",
  boolean: "true or false",
  "int-or-string": "a number or text",
  list: "a list",
  object: "an object",
};

/** The type of a nested field; lists are stepped through. */
export function fieldAt(type: FieldType, ...keys: string[]): FieldType {
  const [key, ...rest] = keys;
  if (key === undefined) return type;
  if (typeof type === "string" || "map" in type) return "any";
  return "list" in type ? fieldAt(type.list, ...keys) : fieldAt(type.fields[key] ?? "any", ...rest);
}

/** Returns the value without its parts of a wrong type, and adds a problem for each mistake. */
export function conform<T>(value: T, type: FieldType, path: string, problems: Problem[]): T {
  const wrong = (expected: keyof typeof EXPECTED): T => {
    const [cause, fix] = ["the value has the wrong type", `Use ${EXPECTED[expected]}.`];
    problems.push(problem("invalid-value", { path, cause, fix, expected }));
    return undefined as T;
  };
  if (value === undefined || type === "any") return value;
  if (typeof type === "string") {
    if (isUnknown(value)) return value;
    const actual = Number.isInteger(value) ? "integer" : typeof value;
    if (actual === type || (type === "int-or-string" && actual === "integer")) return value;
    const textual = type === "string" || type === "int-or-string";
    return textual && typeof value !== "object" ? (String(value) as T) : wrong(type);
  }
  if (typeof value === "string" && isUnknown(value)) return ("list" in type ? [UNKNOWN_OBJECT] : UNKNOWN_OBJECT) as T;
  if ("list" in type) {
    if (!Array.isArray(value)) return wrong("list");
    const entries = value.map((entry, index) => conform<unknown>(entry, type.list, pathTo(path, index), problems));
    return entries.filter((entry) => entry !== undefined) as T;
  }
  if (!isData(value)) return wrong("object");
  if (isUnknown(value)) return value;
  if ("map" in type)
    return mapValues(value, (inner, key) => conform(inner, type.map, pathTo(path, key), problems)) as T;

  // An entry's name is required even where an older CRD forgets that. No `enabled` is, as we write each ourselves.
  const naming = ["name", "container", "URL"].filter((key) => path.endsWith("]") && Object.hasOwn(type.fields, key));
  const required = type.required ?? (path.includes(".servers[") ? [] : naming);
  const checked = mapValues(value, (inner, key) => {
    if (Object.hasOwn(type.fields, key)) return conform(inner, type.fields[key] ?? "any", pathTo(path, key), problems);
    const fields = { path: pathTo(path, key), subject: key, ...didYouMean(key, Object.keys(type.fields)) };
    problems.push(problem("unknown-field", { ...fields, cause: "this Operator's CRD has no such field" }));
    return inner;
  });
  const missing = path.endsWith(".source")
    ? []
    : required.filter((key) => key !== "enabled" && checked[key] === undefined);
  for (const key of missing.filter((name) => value[name] === undefined)) {
    problems.push(
      problem("invalid-value", { path: pathTo(path, key), cause: "this field is required", fix: "Add it." }),
    );
  }
  return (missing.length > 0 ? undefined : checked) as T;
}

export function conformScheduling<T extends SchedulingSettings>(
  settings: T,
  spec: FieldType,
  path: string,
  problems: Problem[],
): T {
  const checked = SCHEDULING_FIELDS.map((key) => [
    key,
    conform(settings[key], fieldAt(spec, "workloads", key), pathTo(path, key), problems),
  ]);
  return { ...settings, ...Object.fromEntries(checked) } as T;
}

export function conformWorkloads(
  workloads: Record<string, WorkloadSettings> | undefined,
  spec: FieldType,
  path: string,
  problems: Problem[],
): Record<string, WorkloadSettings> {
  const container = <T extends ContainerSettings>(settings: T, at: string): T => {
    const env = conform(settings.env, fieldAt(spec, "workloads", "env", "envVars"), pathTo(at, "env"), problems);
    const resources = mapValues(settings.resources, (amounts, key) =>
      conform(amounts, fieldAt(spec, "workloads", "resources", key), pathTo(at, "resources", key), problems),
    );
    return { ...settings, env, resources: settings.resources && resources };
  };
  return mapValues(workloads, (workload, name) => {
    const at = pathTo(path, name);
    return {
      ...container(conformScheduling(workload, spec, at, problems), at),
      containers: mapValues(workload.containers, (settings, key) => container(settings, pathTo(at, "containers", key))),
    };
  });
}

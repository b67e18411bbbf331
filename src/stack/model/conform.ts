// Checks free-form args against the fields of the Operator's CRD.
import { conformer, fieldAt, type FieldType } from "../../core/conform";
import { mapValues } from "../../core/data";
import type { Problem } from "../../core/problems";
import { pathTo } from "../../core/text";
import {
  type ContainerSettings,
  SCHEDULING_FIELDS,
  type SchedulingSettings,
  type WorkloadSettings,
} from "../args/shape";

export const conform = conformer({
  ifUnknown: () => ({ cause: "this Operator's CRD has no such field" }),
  // A list entry's name is required even where an older CRD does not say so. `enabled` is never required, as we write
  // it ourselves.
  requiredAt({ fields, required }, path) {
    if (path.endsWith(".source")) return [];
    const naming = ["name", "container", "URL"].filter((key) => path.endsWith("]") && Object.hasOwn(fields, key));
    return (required ?? (path.includes(".servers[") ? [] : naming)).filter((key) => key !== "enabled");
  },
});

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

// Workload overrides: the stack's scheduling, under each workload's own settings.
import type { ShippedWorkload } from "../../../catalog/types";
import { pick, sortedEntries, tidy } from "../../../core/data";
import { isWaived } from "../../../core/judge";
import { merge } from "../../../core/merge";
import type { Labels } from "../../../core/objects";
import { keysOf } from "../../../core/shapes";
import { isUnknown, UNKNOWN_OBJECT } from "../../../core/unknown";
import {
  CONTAINER_FIELDS,
  type ContainerSettings,
  OVERRIDE_FIELDS,
  SCHEDULING_FIELDS,
  type SchedulingSettings,
  type Settings,
  type WorkloadSettings,
} from "../../args/shape";
import type { Affinity } from "../../model/pods";
import { CONTAINER_LISTS, type WorkloadOverride } from "../../model/spec";
import { overrideName, setsMainContainer } from "../../model/target";

/** Knative's programs exit on a Kubernetes below their minimum, so a waiver of that check must lower it too. */
const ANY_KUBERNETES = { name: "KUBERNETES_MIN_VERSION", value: "1.0.0" };

export function workloadOverrides(
  shipped: ShippedWorkload[],
  own: Record<string, WorkloadSettings> = {},
  { scheduling = {}, skipChecks = [] }: Settings,
): WorkloadOverride[] {
  const byName = new Map(shipped.map((workload) => [overrideName(workload), workload]));
  const overrides = [...new Set([...byName.keys(), ...Object.keys(own)])].sort().map((name) => ({
    ...ownOverride(name, own[name] ?? {}, shipped),
    ...placement(scheduling, own[name] ?? {}, byName.get(name)),
  }));
  const waived = isWaived(skipChecks, "kubernetes-version");
  const minimum = (waived ? shipped : []).map((workload) => ({
    name: overrideName(workload),
    env: workload.containers.map(({ name }) => ({ container: name, envVars: [ANY_KUBERNETES] })),
  }));
  // An entry that sets nothing stays where the user wrote it, so that its name is checked.
  return merge<WorkloadOverride[]>(minimum, overrides)
    .map(tidy)
    .filter((override) => Object.keys(override).length > 1 || override.name in own);
}

/** The keys of `spec.registry.override` for the images that workloads set. */
export function imageOverrides(shipped: ShippedWorkload[], own: Record<string, WorkloadSettings> = {}): Labels {
  const pairs = Object.entries(own).flatMap(([name, workload]) =>
    containersOf(name, workload, shipped).flatMap(([container, { image }]) =>
      image ? [[`${name}/${container}`, image] as const] : [],
    ),
  );
  return Object.fromEntries(pairs);
}

/** A workload's own `image`, `env`, `resources` and probes are those of its first container. */
function containersOf(name: string, own: WorkloadSettings, shipped: ShippedWorkload[]): [string, ContainerSettings][] {
  const first = shipped.find((workload) => workload.name === name)?.containers[0]?.name ?? name;
  const main = setsMainContainer(own) ? { [first]: pick(own, CONTAINER_FIELDS) } : {};
  return sortedEntries(merge<Record<string, ContainerSettings>>(main, own.containers));
}

function ownOverride(name: string, workload: WorkloadSettings, shipped: ShippedWorkload[]): WorkloadOverride {
  const lists = keysOf(CONTAINER_LISTS).map((arg) => {
    const entries = containersOf(name, workload, shipped).flatMap(([container, { [arg]: value }]) =>
      value ? [{ container, ...(arg === "env" ? { envVars: value } : value) }] : [],
    );
    return [CONTAINER_LISTS[arg], entries];
  });
  return { name, ...pick(workload, OVERRIDE_FIELDS), ...Object.fromEntries(lists) } as WorkloadOverride;
}

function placement(
  shared: SchedulingSettings,
  own: SchedulingSettings,
  workload?: ShippedWorkload,
): SchedulingSettings {
  // A Job has only one pod, so the stack's spread constraints are not given to it.
  const spread = own.topologySpreadConstraints ?? (workload?.kind === "Job" ? [] : shared.topologySpreadConstraints);
  const labelSelector = workload && workload.kind !== "Job" ? { matchLabels: workload.selector } : undefined;
  return {
    ...Object.fromEntries(SCHEDULING_FIELDS.map((field) => [field, own[field] ?? shared[field]])),
    affinity: own.affinity ?? (shared.affinity && withShippedAntiAffinity(shared.affinity, workload)),
    topologySpreadConstraints: spread?.map((constraint) => ({ labelSelector, ...constraint })),
  };
}

/** The Operator replaces a workload's affinity whole, so the shipped terms are written again. */
function withShippedAntiAffinity(affinity: Affinity, workload?: ShippedWorkload): Affinity {
  const anti = affinity.podAntiAffinity;
  const given = anti?.preferredDuringSchedulingIgnoredDuringExecution;
  if (isUnknown(anti) || isUnknown(given)) return UNKNOWN_OBJECT;
  const shipped = (workload?.keepApart ?? []).map(({ labels, topologyKey, weight }) => ({
    weight,
    podAffinityTerm: { labelSelector: { matchLabels: labels }, topologyKey },
  }));
  const terms = [...shipped, ...(Array.isArray(given) ? given : [])];
  return merge<Affinity>(affinity, { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: terms } });
}

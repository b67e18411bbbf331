// Mistakes inside a workload's settings, for Knative's workloads and the Operator's alike.
import type { ShippedContainer, ShippedWorkload } from "../../../catalog/types";
import { checkResources } from "../../../core/container";
import { problem, type Problems } from "../../../core/problems";
import { didYouMean, listed, pathTo, quote } from "../../../core/text";
import { isUnknown } from "../../../core/unknown";
import { ALL_ADDONS } from "../../addons";
import type { WorkloadSettings } from "../../args/shape";
import { CONTAINER_LISTS, type WorkloadOverride } from "../../model/spec";
import { setsMainContainer } from "../../model/target";

export interface WorkloadInUse {
  override: WorkloadOverride;
  /** Undefined for a workload that the catalog does not have. */
  shipped: ShippedWorkload | undefined;
  /** Undefined for a workload that only the raw spec sets. */
  typed: WorkloadSettings | undefined;
  path: string;
}

export function* checkWorkload(workload: WorkloadInUse): Problems {
  const { override, shipped, typed } = workload;
  const shippedContainer = (name: string): ShippedContainer | undefined =>
    shipped?.containers.find((container) => container.name === name);
  yield* checkContainers(workload);
  for (const entry of override.resources ?? [])
    yield* checkResources(
      entry,
      shippedContainer(entry.container),
      containerPath(workload, entry.container, "resources"),
    );
  for (const probe of ["readinessProbe", "livenessProbe"] as const) {
    for (const { container, ...timing } of override[CONTAINER_LISTS[probe]] ?? []) {
      const path = containerPath(workload, container, probe);
      if (!Object.values(timing).some(Boolean)) {
        // In the raw spec this is upstream's way to delete a probe, so only the typed arg is refused.
        const cause = "with no timing above zero the Operator deletes the probe";
        if (typed) yield problem("probe-override", { path, cause, fix: "Set a timing, or remove this." });
      } else if (shippedContainer(container)?.probes.includes(probe) === false) {
        const cause = `the container has no ${probe} to change`;
        yield problem("probe-override", { path, cause, fix: "Remove this: the Operator cannot add one." });
      }
    }
  }
  for (const { container, envVars = [] } of override.env ?? []) {
    const path = containerPath(workload, container, "env");
    for (const { name } of envVars.filter(({ value, valueFrom }) => value && valueFrom))
      yield problem("invalid-value", { path, cause: `${quote(name)} has both value and valueFrom`, fix: "Keep one." });
  }
  yield* checkLabels(workload);
  yield* checkReplicas(workload);
  yield* checkUnread(override, ["version", "volumeMounts"], workload.path);
}

function containerPath({ typed, path }: WorkloadInUse, name: string, ...keys: string[]): string {
  return pathTo(path, ...(typed?.containers?.[name] ? ["containers", name] : []), ...keys);
}

/** For fields that the CRD has and the Operator's code does not use. */
export function* checkUnread(entry: object, fields: string[], path: string): Problems {
  const cause = "the Operator never reads this field";
  const fix = "Remove it.";
  for (const field of fields) if (field in entry) yield problem("no-effect", { path: pathTo(path, field), cause, fix });
}

function* checkContainers(workload: WorkloadInUse): Problems {
  const { override, shipped, typed, path } = workload;
  if (!shipped || override.name === "") return;
  const known = shipped.containers.map(({ name }) => name);
  if (typed && setsMainContainer(typed) && known.length > 1) {
    const fix = `Put its container settings under containers, by name: ${listed(known)}.`;
    yield problem("unknown-container", { path, cause: "this workload has several containers", fix });
    return;
  }
  const used = Object.values(CONTAINER_LISTS).flatMap(
    (list) => override[list]?.map(({ container }) => container) ?? [],
  );
  for (const subject of new Set([...Object.keys(typed?.containers ?? {}), ...used])) {
    if (subject === undefined || known.includes(subject) || isUnknown(subject)) continue;
    const at = containerPath(workload, subject);
    const cause = `${shipped.name} has no container ${quote(subject)}`;
    yield problem("unknown-container", { path: at, cause, subject, ...didYouMean(subject, known) });
  }
}

function* checkLabels({ override, shipped, path }: WorkloadInUse): Problems {
  for (const [subject, selected] of Object.entries(shipped?.selector ?? {})) {
    const value = override.labels?.[subject] ?? selected;
    if (value === selected || isUnknown(value)) continue;
    const cause = `${override.name} selects its pods by this label, so Kubernetes refuses another value than "${selected}"`;
    yield problem("selector-label", { path: pathTo(path, "labels", subject), cause, fix: "Use another key.", subject });
  }
}

function checkReplicas({ override: { name, replicas }, shipped, typed, path: base }: WorkloadInUse): Problems {
  if (replicas === undefined || !shipped) return [];
  const path = pathTo(base, "replicas");
  const warn = (cause: string, fix = "Remove it."): Problems => [
    problem("autoscaled-replicas", { path, cause, fix, subject: name }),
  ];
  const scaler = ALL_ADDONS.find(({ scales }) => scales?.test(name));
  if (shipped.kind === "Job")
    return [problem("no-effect", { path, cause: "a Job has no replicas", fix: "Remove it." })];
  if (scaler) return warn(`${scaler.title}'s controller scales ${name}, so this has no effect`);
  if (name === "pingsource-mt-adapter")
    return warn(`Eventing scales ${name}, so this counts only when it is first created`);
  if (!shipped.autoscaler || typed?.maxReplicas !== undefined) return [];
  if (!isUnknown(replicas) && replicas <= 1)
    return warn(`${name} has an autoscaler, whose minimum of 1 cannot be lowered`);
  const fix = `Set its maxReplicas too, or add "autoscaled-replicas:${name}" to skipChecks.`;
  return warn(`${name} has an autoscaler, so this only raises its minimum, and its maximum by as much`, fix);
}

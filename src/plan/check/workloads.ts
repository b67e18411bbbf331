// Mistakes inside a workload's settings, for Knative's workloads and the Operator's alike.
import { ALL_ADDONS } from "../../addons";
import type { WorkloadSettings } from "../../args/shape";
import { isUnknown } from "../../args/unknown";
import type { ShippedContainer, ShippedWorkload } from "../../catalog/types";
import { parseQuantity } from "../../config/go-values";
import { knownEntries } from "../../model/data";
import { problem, type Problems } from "../../model/problems";
import { CONTAINER_LISTS, type ResourcesOverride, type WorkloadOverride } from "../../model/spec";
import { setsMainContainer } from "../../model/target";
import { didYouMean, listed, pathTo, quote } from "../../model/text";

const RESOURCES = ["cpu", "memory", "ephemeral-storage"];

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
  const [cause, fix] = ["the Operator never reads this field", "Remove it."];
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
    const [at, cause] = [containerPath(workload, subject), `${shipped.name} has no container ${quote(subject)}`];
    yield problem("unknown-container", { path: at, cause, subject, ...didYouMean(subject, known) });
  }
}

/** Kubernetes also parses a quantity below zero or without digits, but no container is meant to have one. */
function amountOf(quantity: string | undefined): number | undefined {
  return /^\+?\.?\d/.test(String(quantity)) ? parseQuantity(String(quantity)) : undefined;
}

export function* checkResources(
  override: ResourcesOverride,
  shipped: ShippedContainer | undefined,
  base: string,
): Problems {
  for (const side of ["requests", "limits"] as const) {
    for (const [resource, value] of knownEntries(override[side])) {
      const path = pathTo(base, side, resource);
      if (!RESOURCES.includes(resource) && !/^hugepages-|\//.test(resource)) {
        yield problem("invalid-value", {
          path,
          cause: "there is no such resource",
          ...didYouMean(resource, RESOURCES),
        });
      } else if (!isUnknown(value) && amountOf(value) === undefined) {
        const fix = resource === "cpu" ? 'Write it like "500m" or "2".' : 'Write it like "256Mi" or "1Gi".';
        yield problem("invalid-quantity", { path, cause: `${quote(value)} is not a quantity`, fix, value });
      }
    }
  }
  if ([override, override.requests, override.limits].some(isUnknown)) return;
  const limits = { ...shipped?.limits, ...override.limits };
  for (const [resource, request] of Object.entries({ ...shipped?.requests, ...override.requests })) {
    if (!(Number(amountOf(request)) > Number(amountOf(limits[resource])))) continue;
    const whose = (side: "requests" | "limits"): string => (override[side]?.[resource] ? "" : "shipped ");
    const path = pathTo(base, override.requests?.[resource] ? "requests" : "limits", resource);
    const cause = `the ${whose("requests")}${resource} request ${request} is above the ${whose("limits")}limit ${limits[resource]}`;
    const fix = `Set both requests.${resource} and limits.${resource}, with the limit no lower.`;
    yield problem("request-above-limit", { path, cause, fix });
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

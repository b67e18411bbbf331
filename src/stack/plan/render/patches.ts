// The fields that the Operator's spec has no place for. It keeps a field that its manifests do not mention, so these
// are patched into the objects that it makes. Another field of a pod needs only its arg and a line in `podPatch`.
import type { Part, ShippedContainer, ShippedWorkload } from "../../../catalog/types";
import { tidy } from "../../../core/data";
import { merge } from "../../../core/merge";
import type { Patch } from "../../../core/objects";
import { addonsOf } from "../../addons";
import type { Settings, WorkloadSettings } from "../../args/shape";
import { isRestricted, RESTRICTED_CONTEXT } from "../../model/pod-security";
import type { PodSpec, SecurityContext } from "../../model/pods";
import { type Target, workloadsOf } from "../../model/target";

/** One for each object that can have such fields. Most are empty. */
export function patchesOf(target: Target): Patch[] {
  const { settings, part, namespace } = target;
  const ofWorkloads = workloadsOf(target)
    .filter(({ kind }) => kind !== "Job")
    .map((workload) => {
      const spec = tidy({ template: { spec: podPatch(settings, part, workload) } });
      return { apiVersion: "apps/v1", kind: workload.kind, namespace, name: workload.name, spec };
    });
  return [...ofWorkloads, ...addonsOf(target).flatMap((addon) => addon.patches?.(target) ?? [])];
}

export function addsFields({ spec }: Patch): boolean {
  return Object.keys(spec).length > 0;
}

/** What is added to the spec of a workload's pods. */
export function podPatch(settings: Settings, part: Part | "operator", workload: ShippedWorkload): PodSpec {
  const own: WorkloadSettings = settings[part]?.workloads?.[workload.name] ?? {};
  const { fsGroup, supplementalGroups, ...forContainers } = own.securityContext ?? {};
  const containers = workload.containers.map((container) => {
    const lacking = isRestricted(settings, part) ? lackedForRestricted(workload, container) : {};
    return tidy({ name: container.name, securityContext: merge<SecurityContext>(lacking, forContainers) });
  });
  return tidy<PodSpec>({
    priorityClassName: own.priorityClassName ?? settings.scheduling?.priorityClassName,
    securityContext: { fsGroup, supplementalGroups },
    // All or none are listed, because the provider compares lists by position.
    containers: containers.some(({ securityContext }) => securityContext) ? containers : undefined,
  });
}

export function lackedForRestricted(workload: ShippedWorkload, container: ShippedContainer): SecurityContext {
  const shipped = { ...workload.securityContext, ...container.securityContext };
  return Object.fromEntries(Object.entries(RESTRICTED_CONTEXT).filter(([field]) => shipped[field] === undefined));
}

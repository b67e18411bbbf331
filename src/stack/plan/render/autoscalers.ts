// `maxReplicas` cannot be a patch, because the Operator puts back each field that its manifests mention. An additional
// manifest replaces a bundled object, so the Operator is given autoscalers of ours in place of those.
import type { types } from "@pulumi/kubernetes";
import type { ShippedWorkload } from "../../../catalog/types";
import type { Given } from "../../../core/conform";
import { hasUnknown, isUnknown, type Unknown, UNKNOWN } from "../../../core/unknown";
import { contentId, manifestText, type MountedManifest } from "../../model/manifests";
import type { Spec } from "../../model/spec";
import { type Target, workloadsOf } from "../../model/target";

/** The minimum that the Operator gives a workload's autoscaler. */
export function minReplicasOf(spec: Spec, { name, autoscaler }: ShippedWorkload): number | Unknown {
  const own = spec.workloads?.find((override) => override.name === name)?.replicas;
  // The Operator lets a workload's own count win only over an autoscaler of the same name.
  const shared = own !== undefined && autoscaler?.name === name ? undefined : spec["high-availability"]?.replicas;
  return hasUnknown([own, shared]) || isUnknown(spec) ? UNKNOWN : Math.max(1, Number(own ?? 1), Number(shared ?? 1));
}

/** Undefined where no workload has a maximum. Its id is unknown while a count is. */
export function autoscalersManifest(target: Target, spec: Spec): MountedManifest | undefined {
  const objects = workloadsOf(target).flatMap((workload) => {
    const maxReplicas = target.own.workloads?.[workload.name]?.maxReplicas;
    if (maxReplicas === undefined || !workload.autoscaler) return [];
    const { name, namespace, cpuPercent: averageUtilization } = workload.autoscaler;
    return {
      apiVersion: "autoscaling/v2",
      kind: "HorizontalPodAutoscaler",
      metadata: { name, namespace },
      spec: {
        scaleTargetRef: { apiVersion: "apps/v1", kind: workload.kind, name: workload.name },
        // Where the Operator has to raise the minimum, it raises the maximum by as much.
        minReplicas: minReplicasOf(spec, workload),
        maxReplicas,
        metrics: [{ type: "Resource", resource: { name: "cpu", target: { type: "Utilization", averageUtilization } } }],
      },
    } satisfies Given<types.output.autoscaling.v2.HorizontalPodAutoscaler>;
  });
  if (objects.length === 0) return undefined;
  const text = manifestText(objects);
  return { id: isUnknown(text) ? UNKNOWN : `autoscalers-${contentId(text)}`, text };
}

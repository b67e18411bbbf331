// The settings that the Operator's spec has no place for, where they cannot be added or would not hold.
import type { Part, ShippedWorkload } from "../../../catalog/types";
import { isData, sameData } from "../../../core/data";
import { merge } from "../../../core/merge";
import { problem, type Problems } from "../../../core/problems";
import { listed, pathTo, quote } from "../../../core/text";
import { hasUnknown, isUnknown } from "../../../core/unknown";
import type { Settings } from "../../args/shape";
import { ENFORCE_LABEL, isRestricted } from "../../model/pod-security";
import type { SecurityContext } from "../../model/pods";
import type { Spec, WorkloadOverride } from "../../model/spec";
import { overrideName, type Target, workloadsOf } from "../../model/target";
import { minReplicasOf } from "../render/autoscalers";
import { lackedForRestricted } from "../render/patches";

interface Patched {
  settings: Settings;
  part: Part | "operator";
  workloads: ShippedWorkload[];
  overrides: WorkloadOverride[];
}

/** By field of a security context, whether the restricted level allows the value that the context has there. */
const RESTRICTED_ALLOWS: Record<string, (context: SecurityContext) => boolean> = {
  privileged: ({ privileged }) => !privileged,
  allowPrivilegeEscalation: ({ allowPrivilegeEscalation }) => !allowPrivilegeEscalation,
  runAsNonRoot: ({ runAsNonRoot }) => runAsNonRoot !== false,
  runAsUser: ({ runAsUser }) => runAsUser !== 0,
  seccompProfile: ({ seccompProfile }) => seccompProfile?.type !== "Unconfined",
  appArmorProfile: ({ appArmorProfile }) => appArmorProfile?.type !== "Unconfined",
  capabilities: ({ capabilities: { add = [], drop = [] } = {} }) =>
    drop.includes("ALL") && add.every((name) => name === "NET_BIND_SERVICE"),
};

export function* checkPatches(patched: Patched): Problems {
  const { settings, part, workloads } = patched;
  for (const workload of workloads) {
    const own = settings[part]?.workloads?.[overrideName(workload)] ?? {};
    const path = pathTo(part, "workloads", overrideName(workload));
    if (own.maxReplicas !== undefined && !workload.autoscaler) {
      const cause = `${workload.name} has no autoscaler`;
      const fix = "Remove this, and set its replicas.";
      yield problem("invalid-value", { path: pathTo(path, "maxReplicas"), cause, fix });
    }
    if (workload.kind === "Job") {
      const cause = "the Operator has no field for this, and a Job cannot be changed once it exists";
      for (const arg of ["priorityClassName", "securityContext"] as const)
        if (own[arg]) yield problem("invalid-value", { path: pathTo(path, arg), cause, fix: "Remove it." });
    } else if (part !== "operator") {
      const { fsGroup, supplementalGroups, ...forContainers } = own.securityContext ?? {};
      const at = pathTo(path, "securityContext");
      yield* checkShippedFields({ fsGroup, supplementalGroups }, workload.securityContext, at);
      for (const { securityContext } of workload.containers)
        yield* checkShippedFields(forContainers, securityContext, at);
    }
    if (isRestricted(settings, part)) yield* checkRestricted(patched, workload, own.securityContext);
  }
}

function* checkShippedFields(wanted: unknown, shipped: unknown, path: string): Problems {
  if (wanted === undefined || shipped === undefined || isUnknown(wanted)) return;
  if (isData(wanted) && isData(shipped)) {
    for (const [field, value] of Object.entries(wanted))
      yield* checkShippedFields(value, shipped[field], pathTo(path, field));
  } else if (!sameData(wanted, shipped) && !hasUnknown(wanted)) {
    const cause = `Knative ships this as ${quote(shipped)}, and the Operator would put that back`;
    const fix = "Remove it. Only a whole workload in additionalManifests can replace a shipped field.";
    yield problem("shipped-field", { path, cause, fix });
  }
}

function* checkRestricted(
  { settings, part, overrides }: Patched,
  workload: ShippedWorkload,
  own?: SecurityContext,
): Problems {
  const refused = workload.containers.flatMap((container) => {
    const lacking = lackedForRestricted(workload, container);
    const context = merge<SecurityContext>(lacking, workload.securityContext, container.securityContext, own);
    const forbidden = Object.entries(context)
      .filter(([field, value]) => !hasUnknown(value) && RESTRICTED_ALLOWS[field]?.(context) === false)
      .map(([field]) => field);
    return workload.kind === "Job" ? [...forbidden, ...Object.keys(lacking)] : forbidden;
  });
  if (overrides.some(({ name, hostNetwork }) => name === overrideName(workload) && hostNetwork === true))
    refused.push("hostNetwork");
  if (refused.length === 0) return;
  const label = pathTo(part, "namespaceLabels", ENFORCE_LABEL);
  yield problem("pod-security", {
    path: settings[part]?.namespaceLabels?.[ENFORCE_LABEL] ? label : "podSecurity",
    cause: `restricted Pod Security would refuse the pods of ${workload.name}, for their ${listed([...new Set(refused)])}`,
    fix: `Remove the setting or the source that brings this, or give this part another level with ${label}.`,
    subject: workload.name,
  });
}

export function* checkMaxReplicas(target: Target, spec: Spec): Problems {
  for (const workload of workloadsOf(target).filter(({ autoscaler }) => autoscaler)) {
    const least = minReplicasOf(spec, workload);
    const most = target.own.workloads?.[workload.name]?.maxReplicas;
    const path = pathTo(target.part, "workloads", workload.name, "maxReplicas");
    if (most === undefined) continue;
    if (target.settings.operator?.enabled === false) {
      const cause = "this needs a manifest of ours, which cannot reach an Operator that someone else runs";
      const fix = `Serve a whole HorizontalPodAutoscaler, and add its URL to ${target.part}.additionalManifests.`;
      yield problem("additional-manifest", { path, cause, fix });
    } else if (target.localManifests.some(({ bundle }) => bundle.workloads.includes(workload))) {
      const cause = `${workload.name} and its autoscaler are from a manifest of yours`;
      yield problem("invalid-value", { path, cause, fix: "Set the maximum in that file." });
    } else if (Number(most) < Number(least)) {
      const cause = `${most} is below the ${least} replicas that ${workload.name} has at least`;
      yield problem("invalid-value", { path, cause, fix: "Raise it, or lower replicas." });
    }
  }
}

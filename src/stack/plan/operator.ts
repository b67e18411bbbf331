// Plans the Operator: its version, its namespace and the settings of its two Deployments.
import { operatorBundle, specFields } from "../../catalog/bundles";
import { nearestPatch } from "../../catalog/releases";
import { merge } from "../../core/merge";
import type { Labels } from "../../core/objects";
import { type Problem, problem } from "../../core/problems";
import { didYouMean, pathTo, quote } from "../../core/text";
import { isUnknown } from "../../core/unknown";
import { addonsOf } from "../addons";
import type { ReleaseSettings, Settings } from "../args/shape";
import { conformWorkloads } from "../model/conform";
import type { MountedManifest } from "../model/manifests";
import type { PodSpec } from "../model/pods";
import { OPERATOR, type WorkloadOverride } from "../model/spec";
import { checkPatches } from "./check/patches";
import { checkWorkload } from "./check/workloads";
import { planNamespace } from "./namespaces";
import type { PartPlan } from "./part";
import { autoscalersManifest } from "./render/autoscalers";
import { podPatch } from "./render/patches";
import { mirrors } from "./render/registry";
import { imageOverrides, workloadOverrides } from "./render/workloads";
import type { Pinned } from "./versions";

export interface OperatorPlan {
  version: string;
  /** Whether no arg names the version. */
  implicitVersion: boolean;
  namespace: string;
  release: ReleaseSettings;
  overrides: WorkloadOverride[];
  /** Images that the user set, by `workload/container`. */
  images: Labels;
  /** What is added to the pods of each Deployment, beside its override. */
  podPatches: Record<string, PodSpec>;
  /** The files to mount into its pod, beside those of data planes. */
  manifests: MountedManifest[];
}

/** Adds what it finds to `problems`. */
export function planOperator(settings: Settings, pinned: Pinned, parts: PartPlan[], problems: Problem[]): OperatorPlan {
  const { release = {}, ...own } = settings.operator ?? {};
  const version = String(pinned.version);
  const bundled = operatorBundle(version).workloads;
  const names = bundled.map(({ name }) => name);
  // These become plain Deployments, so the CRD of an older Operator does not limit them.
  const workloads = conformWorkloads(own.workloads, specFields(undefined, "serving"), "operator.workloads", problems);
  const overrides = merge<WorkloadOverride[]>(
    names.map((name) => ({ name, replicas: settings.replicas })),
    [{ name: OPERATOR, env: [{ container: OPERATOR, envVars: clientLimit(parts) }] }],
    workloadOverrides(bundled, workloads, settings),
  );

  for (const override of overrides) {
    const subject = override.name;
    const path = pathTo("operator.workloads", subject);
    const cause = `the Operator has no workload ${quote(subject)}`;
    const shipped = bundled.find(({ name }) => name === subject);
    if (shipped) problems.push(...checkWorkload({ override, shipped, typed: workloads[subject], path }));
    else problems.push(problem("unknown-workload", { path, cause, subject, ...didYouMean(subject, names) }));
  }
  if (release.file !== undefined && release.baseUrl !== undefined) {
    const cause = "this has both file and baseUrl";
    problems.push(problem("invalid-value", { path: "operator.release", cause, fix: "Keep one of the two." }));
  }
  if (mirrors(settings.registry) && !nearestPatch(version) && parts.length === 0) {
    const cause = `the catalog lacks Operator ${version}, so the images that it installs are not known`;
    const fix = "Use a version that the catalog has, or update knative-stack.";
    problems.push(problem("mirror-incomplete", { path: "registry", cause, fix }));
  }

  problems.push(...checkPatches({ settings, part: "operator", workloads: bundled, overrides }));

  const files = parts.flatMap((part) => [...part.localManifests, autoscalersManifest(part, part.spec) ?? []].flat());
  return {
    version,
    implicitVersion: pinned.implicit,
    namespace: planNamespace(settings, "operator").name,
    release,
    overrides,
    images: imageOverrides(bundled, workloads),
    podPatches: Object.fromEntries(bundled.map((each) => [each.name, podPatch(settings, "operator", each)])),
    manifests: [...new Map(files.map((file) => [file.id, file])).values()].filter(({ id }) => !isUnknown(id)),
  };
}

/**
 * At its stock limit of 10 requests a second, one pass of the Operator takes ten seconds. Where it will
 * reconcile without end, only the burst is raised, so that the steady load stays the stock one.
 */
function clientLimit(parts: PartPlan[]): { name: string; value: string }[] {
  const endless = parts.some(
    (planned) =>
      planned.spec.security?.securityGuard?.enabled || addonsOf(planned).some((addon) => addon.reconcilesForEver),
  );
  return [
    { name: "KUBE_API_QPS", value: endless ? "10" : "200" },
    { name: "KUBE_API_BURST", value: "400" },
  ];
}

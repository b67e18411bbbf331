// Plans the Operator: its version, its namespace and the settings of its two Deployments.
import type { ReleaseSettings, Settings } from "../args/shape";
import { operatorBundle, specFields } from "../catalog/bundles";
import { nearestPatch } from "../catalog/releases";
import type { Labels } from "../catalog/types";
import { RESTLESS_SOURCES } from "./check";
import { conformWorkloads } from "./check/fields";
import { checkWorkload } from "./check/workloads";
import type { ComponentPlan } from "./component";
import { merge } from "./data";
import type { LocalManifest } from "./manifests";
import { type NamespacePlan, planNamespace } from "./namespace";
import { didYouMean, pathTo, problem, type Problem, quote } from "./problems";
import { mirrors } from "./render/registry";
import { imageOverrides, workloadOverrides } from "./render/workloads";
import type { WorkloadOverride } from "./spec";

/** The name of the Operator's main Deployment, of its container, and of its usual namespace. */
export const OPERATOR = "knative-operator";

/** The Operator's second Deployment. */
export const OPERATOR_WEBHOOK = "operator-webhook";

export interface OperatorPlan {
  version: string;
  /** Whether no arg names the version. */
  implicitVersion: boolean;
  namespace: NamespacePlan;
  release: ReleaseSettings;
  overrides: WorkloadOverride[];
  /** Images that the user set, by `workload/container`. */
  images: Labels;
  /** The files to mount into its pod. */
  localManifests: LocalManifest[];
}

export function planOperator(
  settings: Settings,
  { version, implicit }: { version: string; implicit: boolean },
  components: ComponentPlan[],
): { plan: OperatorPlan; problems: Problem[] } {
  const own = settings.operator ?? {};
  const problems: Problem[] = [];
  const shipped = operatorBundle(version).workloads;
  const names = shipped.map(({ name }) => name);
  // These become plain Deployments, so the CRD of an older Operator does not limit them.
  const workloads = conformWorkloads(own.workloads, specFields(undefined, "serving"), "operator.workloads", problems);
  const overrides = merge<WorkloadOverride[]>(
    names.map((name) => ({ name, replicas: settings.replicas })),
    [{ name: OPERATOR, env: [{ container: OPERATOR, envVars: clientLimit(components) }] }],
    workloadOverrides(shipped, workloads, settings),
  );
  for (const override of overrides) {
    const { name } = override;
    const path = pathTo("operator.workloads", name);
    const facts = shipped.find((workload) => workload.name === name);
    if (facts) problems.push(...checkWorkload({ override, facts, typed: workloads[name], path }));
    else
      problems.push(
        problem("unknown-workload", path, `the Operator has no workload ${quote(name)}`, didYouMean(name, names), name),
      );
  }
  if (own.release?.file !== undefined && own.release.baseUrl !== undefined) {
    problems.push(
      problem("invalid-value", "operator.release", "this has both file and baseUrl", "Keep one of the two."),
    );
  }
  const namespace = planNamespace(own, OPERATOR);
  if (!namespace.create && (namespace.labels ?? namespace.annotations)) {
    const cause = "the Operator's namespace is not created here, so its labels and annotations are not written";
    problems.push(problem("no-effect", "operator.createNamespace", cause, "Set them where the namespace is made."));
  }
  if (mirrors(settings.registry) && !nearestPatch(version) && components.length === 0) {
    const cause = `the catalog lacks Operator ${version}, so the images that it installs are not known`;
    problems.push(
      problem("mirror-incomplete", "registry", cause, "Use a version that the catalog has, or update knative-stack."),
    );
  }
  const files = components.flatMap(({ target }) => target.localManifests);
  const plan = {
    version,
    implicitVersion: implicit,
    namespace,
    release: own.release ?? {},
    overrides,
    images: imageOverrides(shipped, workloads),
    localManifests: [...new Map(files.map((file) => [file.id, file])).values()],
  };
  return { plan, problems };
}

/**
 * At its stock limit of 10 requests a second, one pass of the Operator takes ten seconds. Where it will
 * reconcile without end, only the burst is raised, so that the steady load stays the stock one.
 */
function clientLimit(components: ComponentPlan[]): { name: string; value: string }[] {
  const restless = components.some(
    ({ target, spec }) =>
      spec.security?.securityGuard?.enabled || target.plugins.some((name) => RESTLESS_SOURCES.includes(name)),
  );
  return [
    { name: "KUBE_API_QPS", value: restless ? "10" : "200" },
    { name: "KUBE_API_BURST", value: "400" },
  ];
}

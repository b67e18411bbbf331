// What every child needs to know: its parent, its options, and the plan once it is final.
import * as pulumi from "@pulumi/pulumi";
import type { Labels, Manifest } from "../catalog/types";
import { type Plan, plan as planFrom } from "../plan";
import { STAMPS } from "../plan/live/facts";
import { onCluster } from "../plan/live/situation";
import { isError, isWaived, UserError } from "../plan/problems";
import { loadRelease } from "../release";
import { readManifestFile } from "../release/files";
import { relocate } from "../release/relocate";
import { Children } from "./children";
import { resolveArgs, splitArgs, toInput } from "./inputs";
import { type LiveCluster, runPreflight, UNCHECKED_PREVIEW, unreadable } from "./preflight";
import { providerStamp, providerTarget } from "./provider";
import { Reporter } from "./report";
import { urnOf } from "./runtime";

/** The state of an update once every check has passed. */
export interface Cleared {
  plan: Plan;
  /** The Operator's objects, in its namespace. */
  operatorObjects: Manifest[];
  cluster: LiveCluster | undefined;
  /**
   * Whether `up` is sure to read the cluster, and so to wait in the rollout gate. The provider then need not wait,
   * and must not: nothing ends its wait before the timeout. It is the same in the preview, as inputs depend on it.
   */
  gated: boolean;
  /** The annotations that say whose an object is. */
  stamp: Labels;
  /** The annotation that names the provider. It may be unknown, so it must pass through `input`. */
  providerStamp: Labels;
  children: Children;
  /** The plan with every secret unknown. */
  masked: Plan;
  /** Derives an Input from the plan, with its unknown and its secret parts marked. */
  input<T>(derive: (plan: Plan, masking: boolean) => T): T;
}

export interface Scope {
  name: string;
  /** The plan with every Output unknown. It decides which children exist. */
  outline: Plan;
  report: Reporter;
  /** Rejects with the one error that holds every refusal. */
  cleared: Promise<Cleared>;
  /** A child's options. It waits for `cleared`, and depends on the resources behind the args. */
  options(dependsOn?: pulumi.Input<pulumi.Resource[]>): pulumi.CustomResourceOptions;
}

/** Checks the plain args at once, and starts the checks that have to wait. */
export function openScope(
  component: pulumi.Resource,
  name: string,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
): Scope {
  const surroundings = {
    readFile: readManifestFile,
    skipChecks: (process.env.KNATIVE_STACK_SKIP_CHECKS ?? "").split(/[\s,]+/).filter(Boolean),
  };
  const { plain, outputs } = splitArgs(args);
  const outline = planFrom(plain, surroundings);
  const report = new Reporter(component, name, outline.skipChecks);
  report.problems(outline.problems.filter(isError));
  const retainOnDelete = outline.settings.adopt ? true : opts.retainOnDelete;

  const checkArgs = async (): Promise<{ plan: Plan; masked: Plan }> => {
    const resolved = await resolveArgs(args, outputs);
    report.keepSecret(resolved);
    const plan = outputs.size > 0 ? planFrom(resolved.values, surroundings) : outline;
    const masked = resolved.secretPaths.length > 0 ? planFrom(resolved.masked, surroundings) : plan;
    report.problems(plan.problems, masked.problems);
    return { plan, masked };
  };
  const fetchOperator = async ({ operator }: Plan): Promise<Manifest[]> =>
    operator ? relocate(await loadRelease(operator.version, operator.release), operator.namespace.name) : [];
  const clear = async (): Promise<Cleared> => {
    // The URN is known only after the component's own `dependsOn`, so preflight sees what that made.
    const [checked, operatorObjects, urn, target] = await Promise.all([
      checkArgs(),
      fetchOperator(outline),
      urnOf(component),
      providerTarget(component),
    ]);
    const hasDependsOn = Array.isArray(opts.dependsOn) ? opts.dependsOn.length > 0 : opts.dependsOn !== undefined;
    const request = { ...checked, component, urn, hasDependsOn, operatorObjects, report };
    const cluster = typeof target === "string" ? undefined : await runPreflight({ ...request, target });
    if (target === "later") {
      const fix = `${UNCHECKED_PREVIEW} The update runs those checks before it writes anything.`;
      report.problems([unreadable("its kubeconfig is not known yet, so the cluster's checks were skipped", fix)]);
    }
    const plan = cluster?.situation.plan ?? checked.plan;
    const masked = cluster ? onCluster(checked.masked, cluster.situation.facts) : checked.masked;
    return {
      plan,
      masked,
      operatorObjects,
      cluster,
      children: new Children(report, cluster, target === "later"),
      providerStamp: target === "never" ? {} : { [STAMPS.provider]: await providerStamp(component) },
      gated: target !== "never" && !isWaived(plan.skipChecks, "cluster-unreadable", "provider"),
      stamp: { [STAMPS.owner]: urn, ...(retainOnDelete ? { [STAMPS.retained]: "true" } : {}) },
      input: <T>(derive: (plan: Plan, masking: boolean) => T) =>
        toInput(derive(plan, false), derive(masked, true)) as T,
    };
  };
  const cleared = clear().catch((error: unknown) => {
    throw error instanceof UserError ? report.error(error.message) : error;
  });

  const sources = pulumi.all([...outputs.values()]).apply((): pulumi.Resource[] => []);
  const patience = `${outline.timeoutSeconds}s`;
  return {
    name,
    outline,
    report,
    cleared,
    options: (dependsOn = []) => ({
      parent: component,
      dependsOn: cleared.then(() => [sources, dependsOn]) as never,
      retainOnDelete,
      // Under a fixed name, a replacement that is created first is the old object, which Pulumi then deletes.
      deleteBeforeReplace: true,
      customTimeouts: { create: patience, update: patience, delete: patience },
    }),
  };
}

// The checks that come before any write, and what every child is then registered with.
import * as pulumi from "@pulumi/pulumi";
import { dataPlaneFilesOf } from "../addons";
import type { Labels, Manifest } from "../catalog/types";
import { isError, isWaived } from "../model/judge";
import type { MountedManifest } from "../model/manifests";
import { STAMPS } from "../model/objects";
import { UserError } from "../model/problems";
import { plan, type Plan } from "../plan";
import { stepTargets } from "../plan/live/steps";
import { choosesRelease, loadRelease } from "../release";
import { readManifestFile } from "../release/files";
import { choosesSource, DataPlaneFiles } from "../release/data-planes";
import { relocate } from "../release/relocate";
import { Children } from "./children";
import { resolveArgs, splitArgs, toInput } from "./inputs";
import { loadChildClasses, mockOperator, pastRefusal } from "./mocks";
import { type LiveCluster, runPreflight } from "./preflight";
import { providerStamp, type ProviderTarget, providerTarget } from "./provider";
import { Reporter } from "./report";
import { underMocks, urnOf } from "./runtime";

interface Common {
  /** The component's name, with which each child's name starts. */
  name: string;
  report: Reporter;
  /** A child's options. It waits for preflight, and depends on the resources behind the args. */
  options(dependsOn?: pulumi.Input<pulumi.Resource[]>): pulumi.CustomResourceOptions;
}

/** What is known at once, in the component's constructor. */
export interface Context extends Common {
  /** The plan of the plain args, with every Output unknown. It decides which children exist. */
  plainPlan: Plan;
  /** Rejects with the one error that holds every refusal. */
  checked: Promise<void>;
  /** Rejects with the same error, except under mocks. */
  update: Promise<Update>;
}

/** A preview or an update that has passed every check. */
export interface Update extends Common {
  plan: Plan;
  /** The plan with every secret unknown. */
  masked: Plan;
  /** The Operator's objects, in its namespace. */
  operatorObjects: Manifest[];
  /** The files of the data planes, for the planned version and for each step. */
  dataPlaneManifests: MountedManifest[];
  /** Undefined where the cluster is not read. */
  cluster: LiveCluster | undefined;
  /**
   * Whether `up` will wait in the rollout gate. The provider must then not wait too, because nothing ends its wait
   * before the timeout. The value is the same in a preview, as the children's inputs depend on it.
   */
  gated: boolean;
  /** The annotations that say whose an object is. */
  stamp: Labels;
  /** The annotation that names the provider. It may be unknown, so it must pass through `input`. */
  providerStamp: Labels;
  children: Children;
  /** Derives an Input from the plan, with its unknown and its secret parts marked. */
  input<T>(derive: (plan: Plan, masking: boolean) => T): T;
}

type Plans = Pick<Update, "plan" | "masked">;

/** Each KnativeStack's update, for the applications that depend on it. */
export const stackUpdates = new WeakMap<pulumi.Resource, Promise<Update>>();

export function waiversFromEnvironment(): string[] {
  return (process.env.KNATIVE_STACK_SKIP_CHECKS ?? "").split(/[\s,]+/).filter(Boolean);
}

/** Checks the plain args at once. Then it resolves the Outputs, loads the release and runs preflight. */
export function startUpdate(
  component: pulumi.Resource,
  name: string,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
): Context {
  const skipChecks = waiversFromEnvironment();
  const dataPlanes = new DataPlaneFiles();
  const planOf = (values: unknown): Plan =>
    plan(values, { readFile: readManifestFile, imagesIn: dataPlanes.imagesIn, skipChecks });
  const { plain, outputs } = splitArgs(args);
  const plainPlan = planOf(plain);
  const report = new Reporter(component, name, plainPlan);
  report.problems(plainPlan.problems.filter(isError));

  const retainOnDelete = plainPlan.settings.adopt ? true : opts.retainOnDelete;
  const sources = pulumi.all([...outputs.values()]).apply((): pulumi.Resource[] => []);
  const timeout = `${plainPlan.timeoutSeconds}s`;
  const options: Common["options"] = (dependsOn = []) => ({
    parent: component,
    dependsOn: update.then(() => [sources, dependsOn]) as never,
    retainOnDelete,
    // Names are fixed, so a replacement that was created first would be the old object, which Pulumi then deletes.
    deleteBeforeReplace: true,
    customTimeouts: { create: timeout, update: timeout, delete: timeout },
  });

  // A unit test downloads nothing, unless it says from where.
  const mocked = underMocks();
  if (mocked) loadChildClasses();

  const checkArgs = async (): Promise<Plans> => {
    const files = plainPlan.parts.flatMap(dataPlaneFilesOf).filter((file) => !mocked || choosesSource(file));
    const [resolved] = await Promise.all([resolveArgs(args, outputs), dataPlanes.load(files)]);
    report.keepSecret(resolved);
    const full = outputs.size + dataPlanes.manifests.length > 0 ? planOf(resolved.values) : plainPlan;
    const masked = resolved.secretPaths.length > 0 ? planOf(resolved.masked) : full;
    report.problems(full.problems, masked === full ? undefined : masked.problems);
    return { plan: full, masked };
  };

  const loadOperator = async ({ operator }: Plan): Promise<Manifest[]> => {
    if (!operator) return [];
    if (mocked && !choosesRelease(operator.release)) return mockOperator(operator);
    return relocate(await loadRelease(operator.version, operator.release), operator.namespace);
  };

  const check = async (): Promise<Update> => {
    // The URN is known only after the component's own `dependsOn`, so preflight sees what that made.
    const [checked, operatorObjects, urn, target] = await Promise.all([
      checkArgs(),
      loadOperator(plainPlan),
      urnOf(component),
      providerTarget(component),
    ]);
    const hasDependsOn = Array.isArray(opts.dependsOn) ? opts.dependsOn.length > 0 : opts.dependsOn !== undefined;
    const cluster = await runPreflight({ ...checked, component, urn, hasDependsOn, operatorObjects, report, target });
    await dataPlanes.load(cluster?.schedules.flatMap(stepTargets).flatMap(dataPlaneFilesOf) ?? []);
    const plans = cluster ? { plan: cluster.plan, masked: cluster.masked } : checked;
    return updateOf(plans, operatorObjects, target, cluster);
  };

  const updateOf = async (
    plans: Plans,
    operatorObjects: Manifest[],
    target: ProviderTarget | "never" | "later",
    cluster?: LiveCluster,
  ): Promise<Update> => {
    const urn = await urnOf(component);
    return {
      ...{ name, report, options, operatorObjects, cluster, ...plans },
      dataPlaneManifests: dataPlanes.manifests,
      gated: target !== "never" && !isWaived(plainPlan.waivers, "cluster-unreadable", "provider"),
      stamp: { [STAMPS.owner]: urn, ...(retainOnDelete ? { [STAMPS.retained]: "true" } : {}) },
      providerStamp: target === "never" ? {} : { [STAMPS.provider]: await providerStamp(component) },
      children: new Children(report, cluster, target === "later"),
      input: <T>(derive: (plan: Plan, masking: boolean) => T) =>
        toInput(derive(plans.plan, false), derive(plans.masked, true)) as T,
    };
  };

  const passed = check().catch((error: unknown) => {
    throw error instanceof UserError ? report.error(error.message) : error;
  });
  const update = pastRefusal(passed, () => updateOf({ plan: plainPlan, masked: plainPlan }, [], "never"));
  stackUpdates.set(component, update);
  return { name, report, options, plainPlan, update, checked: passed.then(() => undefined) };
}

// The start of every component's life: it resolves the args, plans with and without secrets, and runs preflight.
import * as pulumi from "@pulumi/pulumi";
import { type ComponentPlan, gainedProblems, OLDEST_CLI } from "../core/component";
import type { Data } from "../core/data";
import { fromEnvironment } from "../core/environment";
import { isError, isWaived, judge } from "../core/judge";
import type { Labels } from "../core/objects";
import { ANNOTATIONS } from "../core/ownership";
import { problem, UserError } from "../core/problems";
import { Children } from "./children";
import type { ComponentType } from "./component-type";
import { checkOptions } from "./guards/options";
import { resolveArgs, splitArgs, toInput } from "../pulumi/inputs";
import { continueUnderMocks, loadChildClasses } from "../pulumi/mocks";
import { type ObservedCluster, type Findings, type Preflight, runPreflight } from "./preflight";
import { isRetained } from "../pulumi/program-notes";
import { providerReference, type ProviderTarget, providerTarget } from "./provider";
import { Reporter } from "./report";
import { aliasesOf, inheritedAliases, urnOf } from "../pulumi/resources";
import { isCliTooOld, underMocks } from "../pulumi/run";
import { checkSdk } from "../pulumi/sdk-contract";
import { previousOutputs } from "./state";

/** What one class brings to the engine. */
export interface Definition<Plan, Loaded, Facts, Found extends Findings<Plan>> {
  type: ComponentType;
  /** Outputs beside the args that planning needs. The children depend on the resources behind them. */
  links?: object;
  /** Fetches what else planning needs. It starts at once, with the plan of the plain args and the component's last outputs. */
  load(plainPlan: Plan, earlier: Promise<Data | undefined>): Promise<Loaded>;
  /** It is pure, and is called with the plain args first, and then with their values and all that was waited for. */
  plan(args: unknown, environmentWaivers: string[], resolved?: { links: unknown; loaded: Loaded }): Plan;
  /** Where there are secrets, how both plans change once it is known what they hold. */
  reviseForSecrets?(plan: Plan, masked: Plan, hasUnknownSecret: boolean): ((each: Plan) => Plan) | undefined;
  preflight(loaded: Loaded): Preflight<Plan, Facts, Found>;
  /** Fetches what only preflight has shown to be needed. */
  loadAfterPreflight?(found: Found): Promise<void>;
  /** Whether its objects stay on the cluster when Pulumi deletes them, whatever the options say. */
  retains?(plainPlan: Plan): boolean;
}

interface Common {
  /** The component's name, with which each child's name starts. */
  name: string;
  report: Reporter;
  /** A child's options. It waits for preflight, and depends on the resources behind the args. */
  options(dependsOn?: pulumi.Input<pulumi.Resource[]>): pulumi.CustomResourceOptions;
}

/** What is known at once, in the component's constructor. */
export interface Started<Plan, Loaded, Found> extends Common {
  component: pulumi.ComponentResource;
  /** The plan of the plain args, with every Output unknown. It decides which children exist. */
  plainPlan: Plan;
  /** Rejects with the one error that holds every refusal. */
  checked: Promise<void>;
  /** Rejects with the same error, except under mocks. */
  update: Promise<Update<Plan, Loaded, Found>>;
}

/** A preview or an update that has passed every check. */
export interface Update<Plan = ComponentPlan, Loaded = unknown, Found = unknown> extends Common {
  type: ComponentType;
  plan: Plan;
  /** The plan with every secret unknown. */
  masked: Plan;
  /** Undefined only where a unit test goes on after a refusal. */
  loaded: Loaded | undefined;
  /** Undefined where the cluster is not read. */
  cluster: (Found & ObservedCluster) | undefined;
  /**
   * Whether `up` will wait in the rollout gate. The provider must then not wait too, because nothing ends its wait
   * before the timeout. The value is the same in a preview, as the children's inputs depend on it.
   */
  waitsForReadiness: boolean;
  /** Whether the provider writes each object to a file, where a patch would take the place of the object that it patches. */
  rendersToFiles: boolean;
  /** The annotations that say whose an object is, and whether it is retained. */
  ownerAnnotations: Labels;
  /** The annotation that names the provider. It may be unknown, so it must pass through `input`. */
  providerAnnotation: Labels;
  children: Children;
  /** Derives an Input from the plan, with its unknown and its secret parts marked. */
  input<T>(derive: (plan: Plan, masking: boolean) => T): T;
  /** The update with its plans revised by what was learnt since. It reports the problems that they gain. */
  revised(revise: (plan: Plan) => Plan): Update<Plan, Loaded, Found>;
}

const OLD_CLI = problem("old-pulumi", {
  path: "pulumi",
  cause: `this Pulumi CLI is older than ${OLDEST_CLI}, and could delete what runs when a provider or an option changes`,
  fix: "Upgrade it: https://www.pulumi.com/docs/install/. Nothing was changed, and the stack's state needs no step.",
});

/** Checks the plain args at once, and throws for their mistakes. All else happens behind the promises that it gives. */
export function startUpdate<Plan extends ComponentPlan, Loaded, Facts, Found extends Findings<Plan>>(
  component: pulumi.ComponentResource,
  name: string,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
  definition: Definition<Plan, Loaded, Facts, Found>,
): Started<Plan, Loaded, Found> {
  checkSdk(component);
  const { type } = definition;
  const environmentWaivers = (fromEnvironment("KNATIVE_STACK_SKIP_CHECKS") ?? "").split(/[\s,]+/).filter(Boolean);
  const [given, links] = [splitArgs(args), splitArgs(definition.links)];
  const plainPlan = definition.plan(given.plain, environmentWaivers);
  const report = new Reporter(component, name, plainPlan, type.className);
  const mistakes = judge(plainPlan.problems, plainPlan).filter(isError);
  report.problems([...(isCliTooOld() ? [OLD_CLI] : []), ...checkOptions(opts, type), ...mistakes]);
  if (underMocks()) loadChildClasses();

  const retainOnDelete = definition.retains?.(plainPlan) || isRetained(component) || opts.retainOnDelete;
  const outputs = [...given.outputs, ...links.outputs];
  const sources = outputs.length > 0 ? pulumi.all(outputs).apply((): pulumi.Resource[] => []) : [];
  const timeout = `${plainPlan.timeoutSeconds}s`;
  // The engine passes an alias on to children only while the state lacks the new URN, which a refused rename has put there.
  const passAliasesOn: pulumi.ResourceTransformation = (child) => ({
    props: child.props,
    opts: { ...child.opts, aliases: [...(child.opts.aliases ?? []), ...inheritedAliases(component, child)] },
  });
  const options: Common["options"] = (dependsOn = []) => ({
    parent: component,
    ...(aliasesOf(component).length > 0 && { transformations: [passAliasesOn] }),
    dependsOn: update.then(() => [sources, dependsOn]) as never,
    retainOnDelete,
    // Names are fixed, so a replacement that was created first would be the old object, which Pulumi then deletes.
    deleteBeforeReplace: true,
    customTimeouts: { create: timeout, update: timeout, delete: timeout },
  });

  const planResolved = async (): Promise<{ plan: Plan; masked: Plan; loaded: Loaded }> => {
    const earlier = previousOutputs(component, report);
    const [own, linked, loaded] = await Promise.all([
      resolveArgs(args),
      resolveArgs(definition.links),
      definition.load(plainPlan, earlier),
      earlier,
    ]);
    report.keepSecret({ secretPaths: own.secretPaths, secretTexts: [...own.secretTexts, ...linked.secretTexts] });
    const planOf = (view: "values" | "masked"): Plan =>
      definition.plan(own[view], environmentWaivers, { links: linked[view], loaded });
    const first = planOf("values");
    const both = {
      plan: first,
      masked: own.secretPaths.length + linked.secretPaths.length > 0 ? planOf("masked") : first,
    };
    const hasSecrets = both.masked !== first || own.hasUnknownSecret;
    const revise = hasSecrets ? definition.reviseForSecrets?.(first, both.masked, own.hasUnknownSecret) : undefined;
    const { plan, masked } = revise ? reviseBoth(both, revise) : both;
    report.problems(plan.problems, masked === plan ? undefined : masked.problems);
    return { plan, masked, loaded };
  };

  type Result = Update<Plan, Loaded, Found>;
  const updateOf = async (
    { plan, masked, loaded, cluster }: Pick<Result, "plan" | "masked"> & Partial<Result>,
    target: ProviderTarget,
  ): Promise<Result> => {
    const readable = target.is === "known" || target.is === "not-known-yet";
    const rest: Omit<Result, keyof Plans<Plan> | "input" | "revised"> = {
      ...{ name, type, report, options, loaded, cluster },
      waitsForReadiness: readable && !isWaived(plainPlan.waivers, "cluster-unreadable", "provider"),
      rendersToFiles: target.is === "files",
      ownerAnnotations: {
        [ANNOTATIONS.owner]: await urnOf(component),
        ...(retainOnDelete ? { [ANNOTATIONS.retained]: "true" } : {}),
      },
      providerAnnotation: readable ? { [ANNOTATIONS.provider]: await providerReference(component) } : {},
      children: new Children(report, cluster, target.is === "not-known-yet"),
    };
    const withPlans = (plans: Plans<Plan>): Result => ({
      ...rest,
      ...plans,
      input: <T>(derive: (plan: Plan, masking: boolean) => T) =>
        toInput(derive(plans.plan, false), derive(plans.masked, true)) as T,
      revised(revise) {
        const next = reviseBoth(plans, revise);
        report.problems(
          gainedProblems(plans.plan, next.plan),
          next.masked === next.plan ? undefined : next.masked.problems,
        );
        return withPlans(next);
      },
    });
    return withPlans({ plan, masked });
  };

  const check = async (): Promise<Result> => {
    const hasDependsOn = Array.isArray(opts.dependsOn) ? opts.dependsOn.length > 0 : opts.dependsOn !== undefined;
    // The URN is known only after the component's own `dependsOn` and its parent's, so preflight sees what those made.
    const [planned, target] = await Promise.all([planResolved(), providerTarget(component), urnOf(component)]);
    const request = { ...planned, component, type, target, hasDependsOn, report };
    const preflight = definition.preflight(planned.loaded);
    const passed = await runPreflight(preflight, request);
    if (passed) await definition.loadAfterPreflight?.(passed.cluster);
    else report.problems(preflight.checkUnread?.(planned.plan) ?? []);
    return updateOf({ ...planned, ...passed }, target);
  };

  const passed = check().catch((error: unknown) => {
    throw error instanceof UserError ? report.error(error.message) : error;
  });
  const update = continueUnderMocks(passed, () => updateOf({ plan: plainPlan, masked: plainPlan }, { is: "absent" }));
  return { component, name, report, options, plainPlan, update, checked: passed.then(() => undefined) };
}

type Plans<Plan> = Pick<Update<Plan>, "plan" | "masked">;

function reviseBoth<Plan>({ plan, masked }: Plans<Plan>, revise: (plan: Plan) => Plan): Plans<Plan> {
  const revised = revise(plan);
  return { plan: revised, masked: masked === plan ? revised : revise(masked) };
}

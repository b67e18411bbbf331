// Runs a component's steps up to its first write: renders the plain args at once, renders again when the Outputs have
// resolved, and runs preflight.
import * as pulumi from "@pulumi/pulumi";
import { type ComponentPlan, OLDEST_CLI } from "../core/component";
import { waiversFromEnvironment } from "../core/environment";
import { isError, isWaived, judge } from "../core/judge";
import { mapBoth, type WithMasked, withoutSecrets } from "../core/masked";
import type { Labels } from "../core/objects";
import { ANNOTATIONS } from "../core/ownership";
import { problem, UserError } from "../core/problems";
import { inputOf, resolveArgs, type ResolvedArgs, splitArgs } from "../pulumi/inputs";
import { continueUnderMocks, loadChildClasses } from "../pulumi/mocks";
import { isRetained } from "../pulumi/program-notes";
import { countRegistrations } from "../pulumi/registrations";
import { urnOf } from "../pulumi/resources";
import { isCliTooOld, underMocks } from "../pulumi/run";
import { checkSdk } from "../pulumi/sdk-contract";
import { batchDebugLines } from "../pulumi/speed";
import { childOptions } from "./child-options";
import { Children } from "./children";
import type { ComponentType } from "./component-type";
import type { Definition, Findings } from "./definition";
import { checkOptions } from "./guards/options";
import { type ObservedCluster, runPreflight, urnsOf } from "./preflight";
import { providerReference, providerTarget, type ProviderTarget } from "./provider";
import type { Parent } from "./register";
import { Reporter } from "./report";
import { previousOutputs } from "./state";

interface Common extends Parent {
  component: pulumi.ComponentResource;
  report: Reporter;
}

/** What is known at once, in the component's constructor. */
export interface Started<Rendered, Passed = Update> extends Common {
  /** What the constructor has rendered, with every Output unknown. */
  renderedPlain: Rendered;
  /** Rejects with one error that holds every refusal. */
  checked: Promise<void>;
  /** Rejects with the same error, except under mocks. */
  update: Promise<Passed>;
}

/** A preview or an update that has passed every check, and may now write. */
export interface Update<Plan = ComponentPlan, Loaded = unknown, Found = unknown> extends Common {
  type: ComponentType;
  plan: Plan;
  /** The plan of the args in which every secret is unknown. */
  masked: Plan;
  /** Undefined only where a unit test goes on after a refusal. */
  loaded: Loaded | undefined;
  /** Undefined where the cluster is not read. */
  cluster: (Found & ObservedCluster) | undefined;
  /**
   * Whether `up` has our own readiness wait. The provider must then not wait too, because nothing ends the provider's wait
   * before its timeout. A preview has the same value, as the children's inputs depend on it.
   */
  waitsForReadiness: boolean;
  /** Whether the provider writes each object to a file, where a patch would overwrite the object that it patches. */
  rendersToFiles: boolean;
  /** The annotations that say whose an object is, and whether it is retained. */
  ownerAnnotations: Labels;
  /** The annotation that names the provider. Its value may be unknown, so it must pass through `input`. */
  providerAnnotation: Labels;
  children: Children;
  /** Derives an Input from the plan. Its unknown parts become unknown Outputs, and its secret parts secret ones. */
  input<T>(derive: (plan: Plan, masking: boolean) => T): T;
}

const OLD_CLI = problem("old-pulumi", {
  path: "pulumi",
  cause: `this Pulumi CLI is older than ${OLDEST_CLI}, and could delete what runs when a provider or an option changes`,
  fix: "Upgrade it: https://www.pulumi.com/docs/install/. Nothing was changed, and the stack's state needs no step.",
});

/** Checks the plain args at once, and throws for their mistakes. All else happens behind the promises that it gives. */
export function startUpdate<
  Rendered extends ComponentPlan,
  Loaded,
  Observed,
  Plan extends ComponentPlan,
  Found extends Findings<Plan>,
>(
  component: pulumi.ComponentResource,
  name: string,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
  definition: Definition<Rendered, Loaded, Observed, Plan, Found>,
): Started<Rendered, Update<Plan, Loaded, Found>> {
  type Result = Update<Plan, Loaded, Found>;
  checkSdk(component);
  batchDebugLines();
  countRegistrations();
  const { type, preflight } = definition;
  const environmentWaivers = waiversFromEnvironment();
  const given = splitArgs(args);
  const links = splitArgs(definition.links);
  const renderedPlain = definition.renderPlain(given.plain, environmentWaivers);
  const report = new Reporter(component, name, renderedPlain, type.className);
  const mistakes = judge(renderedPlain.problems, renderedPlain).filter(isError);
  report.problems([...(isCliTooOld() ? [OLD_CLI] : []), ...checkOptions(opts, type), ...mistakes]);
  if (underMocks()) loadChildClasses();

  const retainOnDelete = definition.retains?.(renderedPlain) || isRetained(component) || opts.retainOnDelete;
  const options = childOptions(component, {
    checked: () => update,
    outputs: [...given.outputs, ...links.outputs],
    retainOnDelete,
    timeoutSeconds: renderedPlain.timeoutSeconds,
  });

  const renderResolved = async (): Promise<{ rendered: WithMasked<Rendered>; loaded: Loaded }> => {
    const previous = previousOutputs(component, report);
    const [own, linked, loaded] = await Promise.all([
      given.outputs.length > 0 ? resolveArgs(args) : withoutOutputs(given.plain),
      links.outputs.length > 0 ? resolveArgs(definition.links) : withoutOutputs(links.plain),
      definition.load(renderedPlain, previous),
      previous,
    ]);
    report.keepSecret({ secretPaths: own.secretPaths, secretTexts: [...own.secretTexts, ...linked.secretTexts] });
    const real = { args: own.values, links: linked.values };
    const hasSecrets = own.secretPaths.length + linked.secretPaths.length > 0;
    const inputs = { real, masked: hasSecrets ? { args: own.masked, links: linked.masked } : real };
    const rendered = definition.render({ inputs, loaded, environmentWaivers, hasUnknownSecret: own.hasUnknownSecret });
    report.problemsWithMasked(mapBoth(rendered, ({ problems }) => problems));
    return { rendered, loaded };
  };

  const updateOf = async (
    plans: WithMasked<Plan>,
    target: ProviderTarget,
    loaded?: Loaded,
    cluster?: Result["cluster"],
  ): Promise<Result> => {
    const isReadable = target.is === "known" || target.is === "not-known-yet";
    return {
      component,
      name,
      type,
      report,
      options,
      plan: plans.real,
      masked: plans.masked,
      loaded,
      cluster,
      waitsForReadiness: isReadable && !isWaived(renderedPlain.waivers, "cluster-unreadable", "provider"),
      rendersToFiles: target.is === "files",
      ownerAnnotations: {
        [ANNOTATIONS.owner]: await urnOf(component),
        ...(retainOnDelete && { [ANNOTATIONS.retained]: "true" }),
      },
      providerAnnotation: isReadable ? { [ANNOTATIONS.provider]: await providerReference(component) } : {},
      children: new Children(report, cluster, target.is === "not-known-yet"),
      input: (derive) => inputOf({ real: derive(plans.real, false), masked: derive(plans.masked, true) }),
    };
  };

  const check = async (): Promise<Result> => {
    const hasDependsOn = Array.isArray(opts.dependsOn) ? opts.dependsOn.length > 0 : opts.dependsOn !== undefined;
    // The URN is known only after the component's own `dependsOn` and its parent's, so preflight sees what those have made.
    const [{ rendered, loaded }, target] = await Promise.all([
      renderResolved(),
      providerTarget(component),
      urnOf(component),
    ]);
    const found = await runPreflight(preflight, { component, type, target, rendered, loaded, hasDependsOn, report });
    if (found) {
      await definition.loadAfterPreflight?.(found.real);
      return updateOf(
        mapBoth(found, ({ plan }) => plan),
        target,
        loaded,
        found.real,
      );
    }
    const { plans, problems } = await preflight.planWithoutCluster(rendered, await urnsOf(component), report);
    report.problemsWithMasked(problems);
    return updateOf(plans, target, loaded);
  };

  const passed = check().catch((error: unknown) => {
    throw error instanceof UserError ? report.error(error.message) : error;
  });
  const update = continueUnderMocks(passed, async () => {
    const { plans } = await preflight.planWithoutCluster(
      withoutSecrets(renderedPlain),
      await urnsOf(component),
      report,
    );
    return updateOf(plans, { is: "absent" });
  });
  return { component, name, report, options, renderedPlain, update, checked: passed.then(() => undefined) };
}

function withoutOutputs(plain: unknown): ResolvedArgs {
  return { values: plain, masked: plain, secretPaths: [], secretTexts: [], hasUnknownSecret: false };
}

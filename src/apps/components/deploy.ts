// The pipeline that every application goes through: parse, render, observe, plan and apply.
// This file only hands each step to the engine, which runs it when its inputs are there, and reports its problems.
import type * as pulumi from "@pulumi/pulumi";
import type { Data } from "../../core/data";
import { isWaived } from "../../core/judge";
import { mapBoth } from "../../core/masked";
import { refOf } from "../../core/objects";
import { hasUnknown, UNKNOWN } from "../../core/unknown";
import { complete } from "../../engine/completion";
import type { Definition } from "../../engine/definition";
import { checkDependencies, checkDependenciesAtEnd, type Dependent } from "../../engine/guards/program-end";
import { providerNamespaces, providerOf } from "../../engine/provider";
import { startUpdate, type Update } from "../../engine/update";
import { outputOf } from "../../pulumi/outputs";
import { urnOf } from "../../pulumi/resources";
import { engineAddress, hasProgram, perRun, underMocks } from "../../pulumi/run";
import { guardDeletions, guardMove } from "../deletions";
import { Circles } from "../eventing/shared/circles";
import { type Applied, apply } from "../pipeline/apply";
import { outputNamesOf, outputValuesOf, referenceOf } from "../pipeline/apply/outputs";
import { untilVersionIsKnown } from "../pipeline/newer-knative";
import { observe, observeState } from "../pipeline/observe";
import { declareChildren } from "../pipeline/observe/owners";
import type { Observed } from "../pipeline/observed";
import { parse } from "../pipeline/parse";
import { type AppPlan, plan } from "../pipeline/plan";
import { exclusiveKeysOf } from "../pipeline/refusals";
import { render, renderWithSecrets } from "../pipeline/render";
import type { AppFacts, ParsedApp, PreviousOutputs, RenderedApp } from "../shared/app";
import type { AppSettings } from "../shared/args";
import type { Reference } from "../shared/destination";
import type { Kind } from "../shared/kind";
import { type Links, linksOf, offerToOthers } from "./links";

/** The outputs that every kind has. They come from the args, so a first preview knows them too. */
interface Names {
  name: pulumi.Output<string>;
  namespace: pulumi.Output<string>;
  ref: pulumi.Output<Reference>;
}

export type AppOutputs<Outputs> = Names & { [Name in keyof Outputs]: pulumi.Output<Outputs[Name]> };

/** All that a class does after `super`. It throws for each mistake that shows in the plain args. */
export function deploy<Settings extends AppSettings, Outputs, Spec, Seen>(
  component: pulumi.ComponentResource,
  record: Kind<Settings, Outputs, Spec, Seen>,
  name: string,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
): AppOutputs<Outputs> {
  const kind = record as Kind;
  const links = linksOf(component, kind, args, opts);
  const started = startUpdate(component, name, links.args, opts, stepsOf(component, kind, name, links));
  const applied = applyGuarded(started.update);
  const values = Promise.all([started.update, applied]).then(([update, main]) => outputValuesOf(kind, update, main));
  // Each output depends on the main object's resource, and in `up` resolves once that object and its companions are ready.
  const output = <T>(value: Promise<unknown>): pulumi.Output<T> =>
    outputOf(Promise.all([applied, value]).then(([{ resource }, each]) => ({ resources: [resource], value: each })));

  declareChildren(started.renderedPlain);
  offerToOthers(component, {
    reference: () => output(applied.then(referenceOf)),
    stack: links.stack,
    passedOn: started.update.then((update) => update.plan.passesOn),
  });

  const outputs = Object.fromEntries(outputNamesOf(kind).map((key) => [key, output(values.then((all) => all[key]))]));
  complete(started, applied, outputs, values);
  return outputs as AppOutputs<Outputs>;
}

/**
 * Some guards run at the program's end. A plugin does not see that end, and Pulumi goes on to delete once the plugin has
 * given a component's outputs. So there, the outputs wait for those guards.
 */
async function applyGuarded(pending: Promise<Update<AppPlan>>): Promise<Applied> {
  if (!engineAddress()) return apply(await pending);
  if (hasProgram()) {
    checkDependenciesAtEnd(pending.then(dependentOf));
    guardDeletions(pending);
    return apply(await pending);
  }
  const update = await pending;
  await guardMove(update);
  const applied = await apply(update);
  const dependent = dependentOf(update);
  if (dependent) await checkDependencies(dependent);
  return applied;
}

function dependentOf({ component, report, cluster, plan }: Update<AppPlan>): Dependent | undefined {
  return cluster && { component, report, cluster, dependencies: plan.dependencies, previous: plan.facts.previous };
}

function stepsOf(
  component: pulumi.Resource,
  kind: Kind,
  resourceName: string,
  links: Links,
): Definition<RenderedApp, AppFacts, Observed, AppPlan> {
  let plain: { args: unknown; parsed: ParsedApp } | undefined;
  return {
    type: { className: kind.className, runs: "it", timeoutArg: "readyTimeoutSeconds", takeOver: "adopt: true" },
    links: { inheritedNamespace: links.owner?.namespace, sinkUrl: links.sinkUrl },

    renderPlain(args, environmentWaivers) {
      plain = { args, parsed: parse(kind, args, environmentWaivers) };
      const rendered = render(kind, plain.parsed, { resourceName, defaultNamespace: UNKNOWN });
      // A unit test has no cluster, so there only a stack could tell of a newer Knative.
      return underMocks() && !links.mayHearOfStack ? rendered : untilVersionIsKnown(kind, rendered);
    },
    load: (_, previous) => loadFacts(component, resourceName, links, previous),
    render({ inputs, loaded, environmentWaivers, hasUnknownSecret }) {
      const parsedInputs = mapBoth(inputs, ({ args, links: resolved }, isMasked) => ({
        // Args that hold no Output are those that the constructor has parsed already.
        parsed: plain && args === plain.args ? plain.parsed : parse(kind, args, environmentWaivers),
        facts: { ...loaded, ...(resolved as Pick<AppFacts, "inheritedNamespace" | "sinkUrl">), isMasked },
      }));
      const rendered = renderWithSecrets(kind, parsedInputs, hasUnknownSecret);
      const circles = rendered.masked.origins.inArgs(circlesOn(providerOf(component)).add(rendered.masked.main));
      return mapBoth(rendered, (each) =>
        untilVersionIsKnown(kind, { ...each, problems: [...each.problems, ...circles] }),
      );
    },
    preflight: {
      awaits: ({ main, companions }) => (hasUnknown([main, ...companions].map(refOf)) ? "the namespace" : undefined),
      exclusiveKeys: exclusiveKeysOf,
      observe: (rendered, { client, identity, report }) => observe(kind, rendered, client, identity, report),
      plan(rendered, observed) {
        const planned = plan(kind, rendered, observed);
        return { plan: planned, problems: planned.problems, ownedObjects: planned.ownedObjects };
      },
      async planWithoutCluster(rendered, identity, report) {
        const observed = await observeState(rendered.real, identity, report);
        const plans = mapBoth(rendered, (each) => plan(kind, each, observed));
        return { plans, problems: mapBoth(plans, ({ problems }) => problems) };
      },
    },
    retains: takesOver,
  };
}

const circlesByProvider = perRun(() => new Map<unknown, Circles>());

function circlesOn(provider: unknown): Circles {
  const circles = circlesByProvider().get(provider) ?? new Circles();
  circlesByProvider().set(provider, circles);
  return circles;
}

/** What the provider, the KnativeStack, the application that this one belongs to, and the previous update have to tell. */
async function loadFacts(
  component: pulumi.Resource,
  resourceName: string,
  links: Links,
  previousOutputs: Promise<Data | undefined>,
): Promise<AppFacts> {
  const [namespaces, stack, passedOn, previous] = await Promise.all([
    // A resource in `dependsOn` may write the kubeconfig, and the component gets its URN only after that resource.
    urnOf(component).then(() => providerNamespaces(component)),
    links.stack,
    links.passedOn,
    previousOutputs,
  ]);
  return {
    ...stack,
    ...passedOn,
    resourceName,
    providerNamespace: namespaces.own,
    defaultNamespace: namespaces.usual ?? "default",
    previous: isPreviousOutputs(previous) ? previous : undefined,
    hasHeardFromStack: true,
    isMocked: underMocks(),
  };
}

function isPreviousOutputs(outputs: Data | undefined): outputs is Data & PreviousOutputs {
  return typeof outputs?.name === "string" && typeof outputs.namespace === "string";
}

/** Such an application retains its objects, so that reverting a failed takeover does not delete what was taken over. */
function takesOver({ settings, waivers, main, companions }: RenderedApp): boolean {
  return (
    settings.adopt === true ||
    [main, ...companions].some(({ path, metadata }) => isWaived(waivers, "already-installed", path, metadata.name))
  );
}

// What an application brings to the engine: its kind's planner, and what it learns from its provider, its state and the stack.
import type * as pulumi from "@pulumi/pulumi";
import type { Data } from "../../core/data";
import { isWaived } from "../../core/judge";
import { UNKNOWN } from "../../core/unknown";
import { checkDependenciesAtEnd } from "../../engine/guards/program-end";
import { providerNamespaces } from "../../engine/provider";
import { urnOf } from "../../pulumi/resources";
import { engineAddress } from "../../pulumi/run";
import { type Started, startUpdate, type Update } from "../../engine/update";
import type { AppContext, AppPlan, PreviousOutputs, Kind } from "../shared/kind";
import { planApp, secretsAmong } from "./render";
import { ownerIn, passedOn, stackFor, stackOf, withReferences } from "./links";
import { declaredChildren, type Facts, type Found, preflightOf } from "./observe";

type Loaded = Partial<AppContext>;

export type StartedApp = Started<AppPlan, Loaded, Found>;
export type AppUpdate = Update<AppPlan, Loaded, Found>;

const DEFAULT_NAMESPACE = "default";

export function startApp(
  component: pulumi.ComponentResource,
  kind: Kind,
  name: string,
  args: unknown,
  opts: pulumi.ComponentResourceOptions,
): StartedApp {
  const owner = ownerIn(kind, args);
  const { linked, resources } = withReferences(kind, args);
  const stack = stackFor(component, opts, resources);
  // The stack reports its own failure, with which this component then fails in `load`.
  stackOf.set(
    component,
    stack.catch(() => ({})),
  );
  const started = startUpdate<AppPlan, Loaded, Facts, Found>(component, name, linked, opts, {
    type: { className: kind.className, runs: "it", timeoutArg: "readyTimeoutSeconds", takeOver: "adopt: true" },
    links: { inheritedNamespace: owner?.namespace },
    async load(_, previousOutputs) {
      const [{ own, usual }, published, inherited, earlier] = await Promise.all([
        // A resource in `dependsOn` may write the kubeconfig.
        urnOf(component).then(() => providerNamespaces(component)),
        stack,
        owner && passedOn.get(owner),
        previousOutputs,
      ]);
      const namespaces = { providerNamespace: own, namespace: usual ?? DEFAULT_NAMESPACE };
      return { ...published, ...inherited, ...namespaces, earlier: asEarlierApp(earlier), isLoaded: true };
    },
    plan(values, environmentWaivers, resolved) {
      const context = { name, namespace: UNKNOWN, ...resolved?.loaded, ...(resolved?.links as Loaded) };
      return planApp(kind, values, context, environmentWaivers);
    },
    reviseForSecrets(plan, masked, hasUnknownSecret) {
      const secrets = secretsAmong(plan, masked, hasUnknownSecret);
      return secrets.length > 0 ? (each) => each.withContext({ secrets }) : undefined;
    },
    preflight: () => preflightOf(component, kind),
    // A failed takeover that is then reverted must not delete what was taken over.
    retains: ({ adopt, waivers, objects }) =>
      adopt || objects.some(({ path, metadata }) => isWaived(waivers, "already-installed", path, metadata.name)),
  });

  for (const { suffix } of started.plainPlan.objects) declaredChildren().add(`${name}-${suffix}`);
  // The component reports its own failure, and those that belong to it then fail with the same error.
  if (kind.passesOn)
    passedOn.set(
      component,
      started.update.then(
        ({ plan }) => kind.passesOn?.(plan),
        () => undefined,
      ),
    );
  if (engineAddress()) {
    const dependent = started.update.then(
      ({ report, cluster, plan }) =>
        cluster && { component, report, cluster, dependencies: cluster.dependencies, previous: plan.context.earlier },
    );
    checkDependenciesAtEnd(dependent);
  }
  return started;
}

function asEarlierApp(outputs: Data = {}): PreviousOutputs | undefined {
  const { name, namespace } = outputs;
  return typeof name === "string" && typeof namespace === "string" ? { ...outputs, name, namespace } : undefined;
}

// What an application brings to the engine: its kind's planner, what it learns from the stack, and its checks of the cluster.
import * as pulumi from "@pulumi/pulumi";
import { refOf } from "../../core/objects";
import { hasUnknown, UNKNOWN } from "../../core/unknown";
import type { Findings } from "../../engine/preflight";
import { providerSetting } from "../../engine/provider";
import { publishedFor } from "../../engine/published";
import { type Started, startUpdate, type Update } from "../../engine/update";
import type { AppContext, Kind } from "../kind";
import { type AppPlan, planApp } from "../plan";
import { type AppFacts, checkForeign, checkInstalled, claimsOfApp, exclusiveClaimsOfApp, readApp } from "../preflight";
import { namespacesIn, withReferences } from "./links";

type Loaded = Omit<AppContext, "name" | "namespaces">;
type Found = AppFacts & Findings<AppPlan>;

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
  return startUpdate<AppPlan, Loaded, AppFacts, Found>(component, name, withReferences(kind, args), opts, {
    type: {
      className: kind.className,
      runs: "it",
      timeoutArg: "readyTimeoutSeconds",
      takeOver: '"already-installed" in skipChecks',
    },
    links: namespacesIn(kind, args),
    async load() {
      const [{ known, value }, serving] = await Promise.all([
        providerSetting(component, "namespace"),
        publishedFor(component, opts),
      ]);
      return { ...serving, namespace: known ? String(value || DEFAULT_NAMESPACE) : UNKNOWN };
    },
    plan(values, environmentWaivers, resolved) {
      const namespaces = resolved?.links as AppContext["namespaces"];
      const context = { name, namespace: DEFAULT_NAMESPACE, ...resolved?.loaded, namespaces };
      return planApp(kind, values, context, environmentWaivers);
    },
    preflight: () => ({
      awaits: ({ objects }) => (hasUnknown(objects.map(refOf)) ? "the namespace" : undefined),
      exclusiveClaims: exclusiveClaimsOfApp,
      read: readApp,
      check(plan, facts, identity) {
        const claims = claimsOfApp(plan, facts);
        // A preview may be the one that installs Knative.
        const absent = pulumi.runtime.isDryRun() ? [] : checkInstalled(kind, facts);
        return { ...facts, plan, claims, problems: [...absent, ...checkForeign(kind, claims, identity)] };
      },
    }),
  });
}

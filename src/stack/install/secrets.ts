// The Secrets that the ingress cannot do without. A program often makes them in Serving's namespace, and so after
// preflight.
import * as pulumi from "@pulumi/pulumi";
import type { Dependency } from "../../core/owned-objects";
import { hasUnknown } from "../../core/unknown";
import { waitForDependencies, readDependencies } from "../../engine/guards/dependencies";
import { checkDependenciesAtEnd } from "../../engine/guards/program-end";
import { engineAddress } from "../../pulumi/run";
import { servingIngress } from "../addons";
import { partOf } from "../plan";
import { scheduleOf } from "../plan/live/cluster-plan";
import type { StartedStack } from "./update";

/**
 * Call it in the constructor. Where Serving already runs, the function that this gives waits until the Secrets exist,
 * so that no write breaks the routes.
 */
export function guardSecrets({ component, update: started }: StartedStack): () => Promise<void> {
  const dependent = started.then(async ({ plan, cluster, report }) => {
    const planned = partOf(plan, "serving");
    const dependencies = (servingIngress(planned.spec)?.secrets?.(planned, planned.spec) ?? [])
      .filter((secret) => !hasUnknown(secret))
      .map(({ path, ...name }): Dependency => ({
        ref: { apiVersion: "v1", kind: "Secret", ...name },
        path,
        user: "every route",
        required: true,
      }));
    const found = cluster && (await readDependencies(cluster.client, dependencies).catch(report.unreadable));
    if (!cluster || !found) return undefined;
    // A stack's previous outputs say nothing of its dependencies. It only matters whether Serving is installed.
    const previous = scheduleOf(cluster, "serving") ? {} : undefined;
    return { component, report, cluster, dependencies: found, previous };
  });
  if (engineAddress()) checkDependenciesAtEnd(dependent);
  return async () => {
    const found = await dependent;
    if (found?.previous && !pulumi.runtime.isDryRun())
      await waitForDependencies(await started, "Serving", found.cluster.client, found.dependencies);
  };
}

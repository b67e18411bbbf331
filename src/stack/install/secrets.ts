// The Secrets that the ingress cannot do without. A program often makes them in Serving's namespace, which is after preflight.
import * as pulumi from "@pulumi/pulumi";
import type { Need } from "../../core/claims";
import { hasUnknown } from "../../core/unknown";
import { awaitNeeds, readNeeds } from "../../engine/guards/needs";
import { checkNeedsAtEnd } from "../../engine/guards/program-end";
import { engineAddress } from "../../engine/sdk";
import { servingIngress } from "../addons";
import { partOf } from "../plan";
import { scheduleOf } from "../plan/live/cluster-plan";
import type { StartedStack } from "./update";

/** Call it in the constructor. The function that it gives holds back a write to a Serving that runs, until they exist. */
export function guardSecrets({ component, update: started }: StartedStack): () => Promise<void> {
  const needy = started.then(async ({ plan, cluster, report }) => {
    const planned = partOf(plan, "serving");
    const needs = (servingIngress(planned.spec)?.secrets?.(planned, planned.spec) ?? [])
      .filter((secret) => !hasUnknown(secret))
      .map(({ path, ...name }): Need => ({
        ref: { apiVersion: "v1", kind: "Secret", ...name },
        path,
        user: "every route",
        required: true,
      }));
    const found = cluster && (await readNeeds(cluster.client, needs).catch(report.unreadable));
    return cluster && found
      ? { component, report, cluster, needs: found, earlier: scheduleOf(cluster, "serving") && {} }
      : undefined;
  });
  if (engineAddress()) checkNeedsAtEnd(needy);
  return async () => {
    const found = await needy;
    if (found?.earlier && !pulumi.runtime.isDryRun())
      await awaitNeeds(await started, "Serving", found.cluster.client, found.needs);
  };
}

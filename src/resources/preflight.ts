// Reads the cluster and refuses what would harm it, before any child is written.
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import type { Manifest } from "../catalog/types";
import { ClusterClient } from "../cluster/client";
import { readFacts } from "../cluster/facts";
import { ClusterError } from "../cluster/kubeconfig";
import type { Plan } from "../plan";
import { isSameObject, type ObjectRef } from "../plan/live/facts";
import { claimedObjects, claimedRefs } from "../plan/live/ownership";
import { preflight } from "../plan/live/preflight";
import { onCluster, type Situation } from "../plan/live/situation";
import { asWarning, isError, problem, type Problem } from "../plan/problems";
import type { ProviderTarget } from "./provider";
import type { Reporter } from "./report";
import { aliasesOf, engineAddress } from "./runtime";

/** How long `up` gives a prerequisite to appear after the resource that makes it is done. */
const PREREQUISITE_SECONDS = 30;
const UP_RETRIES = 3;

export const UNCHECKED_PREVIEW = "This preview is not checked against the cluster, and shows no upgrade steps.";
export const CHECK_ACCESS = "Check the provider's kubeconfig and its rights.";

export interface LiveCluster {
  client: ClusterClient;
  /** With the facts as they were before this update wrote anything. */
  situation: Situation;
  /** The objects that preflight looked for, as the plan would write to them, and did not find. */
  absent: ObjectRef[];
}

export interface PreflightRequest {
  component: pulumi.Resource;
  target: ProviderTarget;
  urn: string;
  hasDependsOn: boolean;
  plan: Plan;
  masked: Plan;
  operatorObjects: Manifest[];
  report: Reporter;
}

/** The URN that installs each part, by engine, API server and part. An engine's address tells one run from the next. */
const claims = new Map<string, string>();

/** Undefined where the cluster cannot be read. */
export async function runPreflight(request: PreflightRequest): Promise<LiveCluster | undefined> {
  const { component, target, urn, plan, masked, report } = request;
  const preview = pulumi.runtime.isDryRun();
  try {
    if (target.mappedVariable) {
      const cause = `its envVarMappings set ${target.mappedVariable}, so its cluster is not known to the component`;
      throw new ClusterError(`${cause}: pass the provider that kubeconfig as an arg`);
    }
    const client = new ClusterClient(target.choice, preview ? 0 : UP_RETRIES);
    report.problems(claim(client.server, plan, urn));
    const who = { urn, aliases: await aliasesOf(component), provider: target.facts };
    const deadline = Date.now() + 1000 * Math.min(PREREQUISITE_SECONDS, plan.timeoutSeconds);
    for (;;) {
      const facts = await readFacts(client, plan, request.operatorObjects);
      const situationOf = (each: Plan): Situation => ({ ...who, plan: onCluster(each, facts), facts });
      const situation = situationOf(plan);
      const found = preflight(situation);
      const errors = found.filter(isError);
      const expected = (each: Problem): boolean => request.hasDependsOn && each.id === "prerequisite";
      if (!preview && errors.length > 0 && errors.every(expected) && Date.now() < deadline) {
        report.progress(`Waiting: ${errors[0]?.cause}`);
        await sleep(1000);
        continue;
      }
      const softened = found.map((each) => (preview && expected(each) ? asWarning(each) : each));
      report.problems(softened, masked === plan ? softened : preflight(situationOf(masked)));
      const present = claimedObjects(situation);
      const isAbsent = (ref: ObjectRef): boolean => !present.some((live) => isSameObject(live, ref));
      return { client, situation, absent: claimedRefs(plan, request.operatorObjects).filter(isAbsent) };
    }
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    const consequence = preview ? UNCHECKED_PREVIEW : "Nothing was changed.";
    report.problems([unreadable(error.message, `${consequence} ${CHECK_ACCESS}`)]);
    return undefined;
  }
}

/** A failed read warns in a preview, and fails `up`. */
export function unreadable(cause: string, fix: string): Problem {
  const found = problem("cluster-unreadable", "provider", cause, fix);
  return pulumi.runtime.isDryRun() ? asWarning(found) : found;
}

function claim(server: string, plan: Plan, urn: string): Problem[] {
  return plan.parts.flatMap(({ part }) => {
    const key = `${engineAddress()} ${server} ${part}`;
    const holder = claims.get(key) ?? urn;
    claims.set(key, holder);
    if (holder === urn) return [];
    const fix = `Give one of the two another provider, or set its ${part}.enabled to false.`;
    return [problem("duplicate-stack", part, `${holder} installs this on ${server} too`, fix)];
  });
}

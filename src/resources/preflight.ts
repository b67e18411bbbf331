// Reads the cluster and refuses what would harm it, before any child is written.
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { ClusterClient } from "../cluster/client";
import { asClusterError, ClusterError } from "../cluster/kubeconfig";
import { readFacts } from "../cluster/read-facts";
import { isError, judge, under } from "../model/judge";
import { isSameObject, type ObjectRef } from "../model/objects";
import { problem, type Problem } from "../model/problems";
import type { Plan } from "../plan";
import { preflight } from "../plan/live/preflight";
import { claimedRefs, type Situation } from "../plan/live/situation";
import type { Update } from "./context";
import type { ProviderTarget } from "./provider";
import { aliasesOf, engineAddress } from "./runtime";

/** How long `up` gives a prerequisite to appear after the resource that makes it is done. */
const PREREQUISITE_SECONDS = 30;
const UP_RETRIES = 3;

const UNCHECKED_PREVIEW = "This preview is not checked against the cluster, and shows no upgrade steps.";

/** The cluster as it was before this update wrote anything, with the schedule of each part. */
export interface LiveCluster extends Situation {
  client: ClusterClient;
  masked: Plan;
  /** The objects that the plan writes to and that preflight did not find. */
  absent: ObjectRef[];
}

interface PreflightRequest extends Pick<Update, "plan" | "masked" | "operatorObjects" | "report"> {
  component: pulumi.Resource;
  target: ProviderTarget | "never" | "later";
  urn: string;
  hasDependsOn: boolean;
}

/** The URN that installs each part, by engine, API server and part. An engine's address tells one run from the next. */
const claims = new Map<string, string>();

/** Undefined where the cluster cannot be read. */
export async function runPreflight(request: PreflightRequest): Promise<LiveCluster | undefined> {
  const { component, target, urn, plan, operatorObjects, hasDependsOn, report } = request;
  const preview = pulumi.runtime.isDryRun();
  if (target === "later") {
    const cause = "its kubeconfig is not known yet, so the cluster's checks were skipped";
    const fix = `${UNCHECKED_PREVIEW} The update runs those checks before it writes anything.`;
    report.problems([problem("cluster-unreadable", { path: "provider", cause, fix })]);
  }
  if (typeof target === "string") return undefined;
  try {
    const client = clientFor(target);
    report.problems(claim(client.server, plan, urn));
    const identity = { urn, aliases: await aliasesOf(component), provider: target.traits };
    const deadline = Date.now() + 1000 * Math.min(PREREQUISITE_SECONDS, plan.timeoutSeconds);
    for (; ; await sleep(1000)) {
      const facts = await readFacts(client, plan, operatorObjects);
      const { problems, ...situation } = preflight(plan, facts, identity);
      // What `dependsOn` may still bring is a warning in a preview. `up` gives it some time, and then refuses.
      const lenient = judge(under("depends-on", hasDependsOn, problems), plan);
      const refusal = problems.find(isError);
      if (!preview && refusal && !lenient.some(isError) && Date.now() < deadline) {
        report.progress(`Waiting: ${refusal.cause}`);
        continue;
      }
      const masked = request.masked === plan ? undefined : preflight(request.masked, facts, identity);
      report.problems(preview ? lenient : problems, masked?.problems);
      const isAbsent = (ref: ObjectRef): boolean => !situation.claimed.some((live) => isSameObject(live, ref));
      const absent = claimedRefs(plan, operatorObjects).filter(isAbsent);
      return { ...situation, client, masked: (masked ?? situation).plan, absent };
    }
  } catch (error) {
    report.problems([unreadable(asClusterError(error), preview ? UNCHECKED_PREVIEW : "Nothing was changed.")]);
    return undefined;
  }
}

/** Throws a `ClusterError` where the provider's cluster cannot be told. */
export function clientFor({ choice, mappedVariable }: ProviderTarget): ClusterClient {
  if (mappedVariable) {
    const cause = `its envVarMappings set ${mappedVariable}, so its cluster is not known to the component`;
    throw new ClusterError(`${cause}: pass the provider that kubeconfig as an arg`);
  }
  return new ClusterClient(choice, pulumi.runtime.isDryRun() ? 0 : UP_RETRIES);
}

export function unreadable({ message: cause }: ClusterError, consequence: string): Problem {
  const fix = `${consequence} Check the provider's kubeconfig and its rights.`;
  return problem("cluster-unreadable", { path: "provider", cause, fix });
}

/** For a read after preflight. If it fails, a preview warns and `up` fails. */
export function reportUnreadable({ report }: Pick<Update, "report">): (error: unknown) => void {
  return (error) => report.problems([unreadable(asClusterError(error), "What depends on this read is left out.")]);
}

function claim(server: string, plan: Plan, urn: string): Problem[] {
  return plan.namespaces.flatMap(({ part }) => {
    const key = `${engineAddress()} ${server} ${part}`;
    const holder = claims.get(key) ?? urn;
    claims.set(key, holder);
    const cause = `${holder} installs this on ${server} too`;
    const fix = `Give one of the two another provider, or set its ${part}.enabled to false.`;
    return holder === urn ? [] : problem("duplicate-stack", { path: part, cause, fix });
  });
}

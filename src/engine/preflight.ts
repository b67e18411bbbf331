// Reads the cluster and refuses what would harm it, before any child is written.
import * as pulumi from "@pulumi/pulumi";
import type { OwnedObject, ExclusiveKey } from "../core/owned-objects";
import type { ComponentPlan } from "../core/component";
import { isError, judge, under } from "../core/judge";
import type { Identity } from "../core/ownership";
import { poll } from "../core/poll";
import { type Problem, problem } from "../core/problems";
import { ClusterClient } from "../kube/client";
import { asClusterError, ClusterError } from "../kube/errors";
import type { ComponentType } from "./component-type";
import { guardOwnedObjects } from "./guards/before-writes";
import type { Owner } from "./guards/owner";
import type { KnownCluster, ProviderTarget } from "./provider";
import { noteUnchecked, type Reporter, unreadable } from "./report";
import { aliasesOf, urnOf } from "../pulumi/resources";
import { perRun } from "../pulumi/run";

/** How long `up` gives a prerequisite to appear after the resource that makes it is done. */
const PREREQUISITE_SECONDS = 30;

const UNCHECKED_PREVIEW =
  "This preview is not checked against the cluster, and may lack changes that the update makes.";

/** What a component makes of its plan and of what was read from the cluster. */
export interface Findings<Plan> {
  /** The plan as it applies to what runs on the cluster. */
  plan: Plan;
  problems: Problem[];
  ownedObjects: OwnedObject[];
}

/** A component's own part in preflight. */
export interface Preflight<Plan, Facts, Found extends Findings<Plan>> {
  /** In a preview, what is not known yet and must be known before the cluster can be read, such as `its namespace`. */
  awaits?(plan: Plan): string | undefined;
  exclusiveKeys?(plan: Plan): ExclusiveKey[];
  /** What is refused where the cluster is not read, and that it would otherwise decide. */
  checkUnread?(plan: Plan): Problem[];
  read(client: ClusterClient, plan: Plan, identity: Identity, report: Reporter): Promise<Facts>;
  /** It is pure. Where there are secrets, it is called once more with the plan in which they are unknown. */
  check(plan: Plan, facts: Facts, identity: Identity): Found;
}

/** The cluster as it was before this update wrote anything. */
export interface ObservedCluster extends Owner {
  client: ClusterClient;
}

export interface Passed<Plan, Found> {
  cluster: Found & ObservedCluster;
  plan: Plan;
  masked: Plan;
}

interface Request<Plan> {
  component: pulumi.Resource;
  type: ComponentType;
  target: ProviderTarget;
  plan: Plan;
  masked: Plan;
  hasDependsOn: boolean;
  report: Reporter;
}

const clients = perRun(() => new Map<string, ClusterClient>());

/** The URN that holds each exclusive claim, by API server and key. */
const holders = perRun(() => new Map<string, string>());

/** Undefined where the cluster is not read. Unless there is none to read, that is always reported. */
export async function runPreflight<Plan extends ComponentPlan, Facts, Found extends Findings<Plan>>(
  preflight: Preflight<Plan, Facts, Found>,
  { component, type, target, plan, masked, hasDependsOn, report }: Request<Plan>,
): Promise<Passed<Plan, Found> | undefined> {
  if (target.is === "absent" || target.is === "files") return undefined;
  const preview = pulumi.runtime.isDryRun();
  const awaited = target.is === "not-known-yet" ? "its kubeconfig" : preflight.awaits?.(plan);
  if (target.is !== "known" || awaited) {
    report.problems([awaited ? skipped(awaited) : HIDDEN_CLUSTER]);
    return undefined;
  }
  try {
    const client = clientFor(target);
    const identity = {
      urn: await urnOf(component),
      aliases: await Promise.all(aliasesOf(component)),
      provider: target.traits,
    };
    report.problems(takeExclusiveKeys(preflight.exclusiveKeys?.(plan) ?? [], client.server, identity.urn));

    const decide = (each: Plan, facts: Facts): Found & ObservedCluster => {
      const found = { ...preflight.check(each, facts, identity), ...identity, type, waivers: each.waivers, client };
      return { ...found, problems: [...guardOwnedObjects(found), ...found.problems] };
    };
    const refusalsIn = (problems: Problem[]): Problem[] => judge(problems, plan).filter(isError);
    // What `dependsOn` may still bring is a warning in a preview. `up` gives it some time, and then refuses.
    const lenient = (problems: Problem[]): Problem[] => under("depends-on", hasDependsOn, problems);
    const read = async (): Promise<{ facts: Facts; cluster: Found & ObservedCluster }> => {
      const facts = await preflight.read(client, plan, identity, report);
      return { facts, cluster: decide(plan, facts) };
    };
    const { facts, cluster } = await poll(read, {
      until: ({ cluster: { problems } }) =>
        refusalsIn(problems).length === 0 || refusalsIn(lenient(problems)).length > 0,
      timeoutMs: preview ? 0 : 1000 * Math.min(PREREQUISITE_SECONDS, plan.timeoutSeconds),
      meanwhile: ({ cluster: { problems } }) => report.progress(`Waiting: ${refusalsIn(problems)[0]?.cause}`),
    });

    const withoutSecrets = masked === plan ? undefined : decide(masked, facts);
    report.problems(preview ? lenient(cluster.problems) : cluster.problems, withoutSecrets?.problems);
    return { cluster, plan: cluster.plan, masked: (withoutSecrets ?? cluster).plan };
  } catch (error) {
    report.problems([unreadable(asClusterError(error).message, preview ? UNCHECKED_PREVIEW : "Nothing was changed.")]);
    return undefined;
  }
}

function skipped(awaited: string): Problem {
  const cause = `${awaited} is not known yet, so the cluster's checks were skipped`;
  const fix = `${UNCHECKED_PREVIEW} The update runs those checks before it writes anything.`;
  return problem("cluster-unreadable", { path: "provider", cause, fix, circumstances: ["nothing-to-read"] });
}

const HIDDEN_CLUSTER = problem("cluster-unreadable", {
  path: "provider",
  cause: "the component was given only a reference to it, so its cluster is not known and no check against that runs",
  fix: "Pass the provider itself, or waive this check.",
  circumstances: ["nothing-to-read"],
});

/** All components that reach one cluster as one user share a client, and so one login and one discovery. */
function clientFor({ choice, mappedVariable }: KnownCluster): ClusterClient {
  if (mappedVariable) {
    const cause = `its envVarMappings set ${mappedVariable}, so its cluster is not known to the component`;
    throw new ClusterError(`${cause}: pass the provider that kubeconfig as an arg`);
  }
  // The kubeconfig is read again for each component, as a resource that it depends on may have written the file.
  const preview = pulumi.runtime.isDryRun();
  const fresh = new ClusterClient(choice, {
    keepsAnswers: preview,
    retriesSilence: !preview,
    onForbidden: noteUnchecked,
  });
  const client = clients().get(fresh.key) ?? fresh;
  clients().set(client.key, client);
  return client;
}

function takeExclusiveKeys(ownedObjects: ExclusiveKey[], server: string, urn: string): Problem[] {
  return ownedObjects.flatMap((owned) => {
    const key = `${server} ${owned.key}`;
    const holder = holders().get(key) ?? urn;
    holders().set(key, holder);
    return holder === urn ? [] : owned.ifTaken(holder, server);
  });
}

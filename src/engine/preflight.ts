// Preflight: has a component observe the cluster and plan its writes, and refuses what would do harm, before any child is written.
import * as pulumi from "@pulumi/pulumi";
import type { ComponentPlan } from "../core/component";
import { isError, judge, under } from "../core/judge";
import { mapBoth, type WithMasked } from "../core/masked";
import type { ExclusiveKey } from "../core/owned-objects";
import type { Identity } from "../core/ownership";
import { poll } from "../core/poll";
import { problem, type Problem } from "../core/problems";
import { ClusterClient } from "../kube/client";
import { asClusterError, ClusterError } from "../kube/errors";
import { aliasesOf, urnOf } from "../pulumi/resources";
import { perRun } from "../pulumi/run";
import type { ComponentType } from "./component-type";
import type { Findings, Preflight } from "./definition";
import { guardOwnedObjects } from "./guards/before-writes";
import type { Owner } from "./guards/owner";
import { asWork } from "./others";
import type { KnownCluster, ProviderTarget } from "./provider";
import { noteUnchecked, type Reporter, unreadable } from "./report";

/** How long `up` gives a prerequisite to appear after the resource that makes it is done. */
const PREREQUISITE_SECONDS = 30;

const UNCHECKED_PREVIEW =
  "This preview is not checked against the cluster, and may lack changes that the update makes.";

/** The cluster as it was before this update wrote anything. */
export interface ObservedCluster extends Owner {
  client: ClusterClient;
}

interface Request<Rendered, Loaded> {
  component: pulumi.Resource;
  type: ComponentType;
  target: ProviderTarget;
  rendered: WithMasked<Rendered>;
  loaded: Loaded;
  hasDependsOn: boolean;
  report: Reporter;
}

const clients = perRun(() => new Map<string, ClusterClient>());

/** By API server and exclusive key, the URN of the component that came first. */
const firstUrns = perRun(() => new Map<string, string>());

/** Gives undefined where the cluster is not read. Unless there is no cluster to read, that is always reported. */
export async function runPreflight<
  Rendered extends ComponentPlan,
  Loaded,
  Observed,
  Plan,
  Found extends Findings<Plan>,
>(
  preflight: Preflight<Rendered, Loaded, Observed, Plan, Found>,
  { component, type, target, rendered, loaded, hasDependsOn, report }: Request<Rendered, Loaded>,
): Promise<WithMasked<Found & ObservedCluster> | undefined> {
  if (target.is === "absent" || target.is === "files") return undefined;
  const isPreview = pulumi.runtime.isDryRun();
  const awaited = target.is === "not-known-yet" ? "its kubeconfig" : preflight.awaits?.(rendered.real);
  if (target.is !== "known" || awaited) {
    report.problems([awaited ? skipped(awaited) : HIDDEN_CLUSTER]);
    return undefined;
  }
  try {
    const client = clientFor(target);
    const identity = { ...(await urnsOf(component)), provider: target.traits };
    report.problems(takeExclusiveKeys(preflight.exclusiveKeys?.(rendered.real) ?? [], client.server, identity.urn));

    const observeAndPlan = async (): Promise<WithMasked<Found & ObservedCluster>> => {
      const observed = await asWork(preflight.observe(rendered.real, { client, identity, loaded, report }));
      return mapBoth(rendered, (each) => {
        const planned = preflight.plan(each, observed, { identity, loaded });
        const found = { ...planned, ...identity, type, waivers: each.waivers, client };
        return { ...found, problems: [...guardOwnedObjects(found), ...found.problems] };
      });
    };
    const refusalsIn = (problems: Problem[]): Problem[] => judge(problems, rendered.real).filter(isError);
    // A resource in `dependsOn` may still bring what is missing. A preview only warns of that. `up` waits, and then refuses.
    const lenient = (problems: Problem[]): Problem[] => under("depends-on", hasDependsOn, problems);
    const found = await poll(observeAndPlan, {
      until: ({ real: { problems } }) => refusalsIn(problems).length === 0 || refusalsIn(lenient(problems)).length > 0,
      timeoutMs: isPreview ? 0 : 1000 * Math.min(PREREQUISITE_SECONDS, rendered.real.timeoutSeconds),
      meanwhile: ({ real: { problems } }) => report.progress(`Waiting: ${refusalsIn(problems)[0]?.cause}`),
    });
    report.problemsWithMasked(mapBoth(found, ({ problems }) => (isPreview ? lenient(problems) : problems)));
    return found;
  } catch (error) {
    const consequence = isPreview ? UNCHECKED_PREVIEW : "Nothing was changed.";
    report.problems([unreadable(asClusterError(error).message, consequence)]);
    return undefined;
  }
}

/** The component's URN, and the URNs that it was known by. */
export async function urnsOf(component: pulumi.Resource): Promise<Pick<Identity, "urn" | "aliases">> {
  return { urn: await urnOf(component), aliases: await Promise.all(aliasesOf(component)) };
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
export function clientFor({ choice, mappedVariable }: Pick<KnownCluster, "choice" | "mappedVariable">): ClusterClient {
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

/** The clients that this run's components have used. */
export function clientsOfRun(): ClusterClient[] {
  return [...clients().values()];
}

function takeExclusiveKeys(exclusiveKeys: ExclusiveKey[], server: string, urn: string): Problem[] {
  return exclusiveKeys.flatMap((exclusive) => {
    const key = `${server} ${exclusive.key}`;
    const firstUrn = firstUrns().get(key) ?? urn;
    firstUrns().set(key, firstUrn);
    return firstUrn === urn ? [] : exclusive.ifTaken(firstUrn, server);
  });
}

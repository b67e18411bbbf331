// The children that are whole objects, and the check that each is on the cluster once Pulumi says so.
import * as pulumi from "@pulumi/pulumi";
import { ClusterError } from "../cluster/kubeconfig";
import { checkCreatedAgain, checkMissing, checkRivals, type Child, createdAgain } from "../plan/live/children";
import { isSameObject, type LiveObject, type ObjectRef, STAMPS } from "../plan/live/facts";
import { claimedObjects } from "../plan/live/ownership";
import { hasRunningInstall } from "../plan/live/provider";
import { ownership, resourceRef, type Situation } from "../plan/live/situation";
import { OPERATOR } from "../plan/operator";
import { isWaived } from "../plan/problems";
import { CHECK_ACCESS, type LiveCluster, unreadable } from "./preflight";
import type { Reporter } from "./report";
import { settle } from "./runtime";
import { readState } from "./state";

type Tracked = ObjectRef & { part: string; resource: pulumi.CustomResource };

/** All that an edit can change in one of our objects, short of making it another object. */
const CONTENT = [
  ...["spec", "data", "rules", "aggregationRule", "subjects", "roleRef"],
  ...["metadata.labels", "metadata.annotations"],
];

export class Children {
  private readonly tracked: Tracked[] = [];

  /** Without a cluster, nothing is known of the objects and nothing is checked. */
  constructor(
    private readonly report: Reporter,
    private readonly cluster: LiveCluster | undefined,
  ) {}

  /** What an object needs beside the options of every child, if anything. */
  options(ref: ObjectRef): pulumi.CustomResourceOptions | undefined {
    if (!this.cluster) return undefined;
    const { situation, absent } = this.cluster;
    const present = claimedObjects(situation);
    // This may be a move, and the install on the old cluster must run until the one on this cluster does.
    if (present.length === 0) return { deleteBeforeReplace: false };
    // The provider would fail to update a missing object and not name the cure, so an edit is held back for `verify` to
    // speak. An object that is created, or moved here, is written whole all the same.
    if (absent.some((object) => isSameObject(object, ref)))
      return { deleteBeforeReplace: false, ignoreChanges: CONTENT };
    const live = present.find((object) => isSameObject(object, ref));
    return live && isPinned(live, situation) ? { import: live.name } : undefined;
  }

  track(part: string, ref: ObjectRef, resource: pulumi.CustomResource): void {
    this.tracked.push({ ...ref, part, resource });
  }

  /** Waits for these resources, and fails where one is missing or another stack has written it. */
  async verify(resources: pulumi.Resource[]): Promise<void> {
    const tracked = this.tracked.filter(({ resource }) => resources.includes(resource));
    // A preview changes nothing, so what preflight found is still there.
    const inDoubt = pulumi.runtime.isDryRun()
      ? tracked.filter((ref) => this.cluster?.absent.some((object) => isSameObject(object, ref)))
      : tracked;
    if (inDoubt.length > 0 || !pulumi.runtime.isDryRun()) await this.check(inDoubt);
  }

  /** The last word of a preview and of an update. */
  verifyAll(): Promise<void> {
    return this.check(this.tracked);
  }

  private async check(tracked: Tracked[]): Promise<void> {
    if (!this.cluster) return;
    const { client, situation } = this.cluster;
    const read = (ref: ObjectRef): Promise<LiveObject | undefined> => client.getMetadata(ref);
    const look = async ({ resource, ...ref }: Tracked): Promise<Child> => {
      const { known, value } = await settle(resource.id);
      return { ...ref, hasId: known && Boolean(value), live: await read(ref) };
    };
    try {
      // Reading a Secret would take a right that a preview should not have.
      const children = await Promise.all(tracked.filter(({ kind }) => kind !== "Secret").map(look));
      const objects = [...children.map(({ live }) => live), ...(await Promise.all(writtenLast(situation).map(read)))];
      const again = pulumi.runtime.isDryRun() && createdAgain(children, situation).length > 0;
      const isInState = again && children.some(({ hasId }) => hasId) ? await readState() : undefined;
      this.report.problems([
        ...checkRivals(
          situation,
          objects.flatMap((live) => live ?? []),
        ),
        ...checkMissing(children),
        ...(again ? checkCreatedAgain(children, situation, isInState) : []),
      ]);
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      this.report.problems([
        unreadable(error.message, `Whether Knative's objects exist is not known. ${CHECK_ACCESS}`),
      ]);
    }
  }
}

/**
 * A preview shows whether a namespace would be replaced, and `up` does not until it is too late. But the engine refuses
 * to replace a resource that has the option `import`, which does nothing else to one that is in the state.
 */
function isPinned(live: LiveObject, situation: Situation): boolean {
  const { skipChecks } = situation.plan;
  const waived =
    isWaived(skipChecks, "provider-change", "provider") ||
    isWaived(skipChecks, "namespace-removal", live.name) ||
    isWaived(skipChecks, "namespace-exists", live.name);
  const deletable = ownership(live, situation) === "ours" && !live.annotations[STAMPS.retained];
  return (
    live.kind === "Namespace" && deletable && hasRunningInstall(situation) && !waived && !pulumi.runtime.isDryRun()
  );
}

/** A stack that has got ahead of this one shows on these, before this one writes over its stamps. */
function writtenLast({ plan }: Situation): ObjectRef[] {
  const namespace = plan.operator?.namespace.name;
  const operator = namespace ? [{ apiVersion: "apps/v1", kind: "Deployment", name: OPERATOR, namespace }] : [];
  return [...operator, ...plan.components.map(resourceRef)];
}

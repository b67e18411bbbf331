// The children that are whole objects, and the check that each is on the cluster once Pulumi says so.
import * as pulumi from "@pulumi/pulumi";
import { ClusterError } from "../cluster/kubeconfig";
import {
  checkCreatedAgain,
  checkMissing,
  checkRivals,
  type Child,
  createdAgain,
  isPinned,
  showsState,
} from "../plan/live/children";
import { isSameObject, type LiveObject, type ObjectRef } from "../plan/live/facts";
import { claimedObjects } from "../plan/live/ownership";
import { resourceRef, type Situation } from "../plan/live/situation";
import { OPERATOR } from "../plan/operator";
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

/** For what this cluster lacks. If it comes from another cluster, it must run there until it runs here. */
const MAY_BE_MOVING = { deleteBeforeReplace: false };

export class Children {
  private readonly tracked: Tracked[] = [];

  /** Without a cluster nothing is checked. `clusterToCome` is for a preview in which the kubeconfig is not known yet. */
  constructor(
    private readonly report: Reporter,
    private readonly cluster: LiveCluster | undefined,
    private readonly clusterToCome: boolean,
  ) {}

  /** What an object needs beside the options of every child, if anything. An update plan holds a preview and its update to the same. */
  options(ref: ObjectRef): pulumi.CustomResourceOptions | undefined {
    if (!this.cluster) return this.clusterToCome ? MAY_BE_MOVING : undefined;
    const { situation, absent } = this.cluster;
    const present = claimedObjects(situation);
    if (present.length === 0) return MAY_BE_MOVING;
    // The provider would fail to update a missing object and not name the cure, so an edit is held back for `verify` to
    // speak. An object that is created, or moved here, is written whole all the same.
    if (absent.some((object) => isSameObject(object, ref))) return { ...MAY_BE_MOVING, ignoreChanges: CONTENT };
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
      const isInState = again && showsState(children, situation) ? await readState() : undefined;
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

/** A stack that has got ahead of this one shows on these, before this one writes over its stamps. */
function writtenLast({ plan }: Situation): ObjectRef[] {
  const namespace = plan.operator?.namespace.name;
  const operator = namespace ? [{ apiVersion: "apps/v1", kind: "Deployment", name: OPERATOR, namespace }] : [];
  return [...operator, ...plan.components.map(resourceRef)];
}

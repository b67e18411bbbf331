// The children that are whole objects, and the check that each is on the cluster once Pulumi says so.
import * as pulumi from "@pulumi/pulumi";
import { liveObject } from "../cluster/client";
import { asClusterError } from "../cluster/kubeconfig";
import type { LiveObject } from "../model/facts";
import { DEPLOYMENT, isSameObject, type ObjectName, type ObjectRef, OPERATOR } from "../model/objects";
import {
  checkCreatedAgain,
  checkMissing,
  checkRivals,
  type Child,
  createdAgain,
  isPinned,
  showsState,
} from "../plan/live/children";
import { resourceRef, type Situation } from "../plan/live/situation";
import { type LiveCluster, unreadable } from "./preflight";
import type { Reporter } from "./report";
import { settle } from "./runtime";
import { readState } from "./state";

type Tracked = ObjectRef & { part: string; resource: pulumi.CustomResource };

/** All that an edit can change in one of our objects, short of making it another object. */
const CONTENT = [
  ...["spec", "data", "rules", "aggregationRule", "subjects", "roleRef"],
  ...["metadata.labels", "metadata.annotations"],
];

/** For an object that this cluster lacks. It may be moving from another cluster, where it must run until it runs here. */
const MAY_BE_MOVING = { deleteBeforeReplace: false };

export class Children {
  private readonly tracked: Tracked[] = [];

  /** Without a cluster nothing is checked. `clusterToCome` is for a preview in which the kubeconfig is not known yet. */
  constructor(
    private readonly report: Reporter,
    private readonly cluster: LiveCluster | undefined,
    private readonly clusterToCome: boolean,
  ) {}

  /** An object's options beside the common ones. They are the same in a preview, as an update plan requires. */
  options(ref: ObjectRef): pulumi.CustomResourceOptions | undefined {
    if (!this.cluster) return this.clusterToCome ? MAY_BE_MOVING : undefined;
    const { claimed, absent } = this.cluster;
    if (claimed.length === 0) return MAY_BE_MOVING;
    // The provider fails on an update of a missing object without naming the fix. So the edit is ignored, and `verify`
    // reports the object. A create still writes the whole object.
    if (absent.some((object) => isSameObject(object, ref))) return { ...MAY_BE_MOVING, ignoreChanges: CONTENT };
    const live = claimed.find((object) => isSameObject(object, ref));
    return live && isPinned(live, this.cluster) ? { import: live.name } : undefined;
  }

  track(part: string, ref: ObjectRef, resource: pulumi.CustomResource): void {
    this.tracked.push({ ...ref, part, resource });
  }

  /** Waits for these resources, and fails where one is missing or another stack has written it. */
  async verify(resources: pulumi.Resource[]): Promise<void> {
    const tracked = this.tracked.filter(({ resource }) => resources.includes(resource));
    // In a preview, only an object that preflight did not find can be missing.
    const inDoubt = pulumi.runtime.isDryRun()
      ? tracked.filter((ref) => this.cluster?.absent.some((object) => isSameObject(object, ref)))
      : tracked;
    if (inDoubt.length > 0 || !pulumi.runtime.isDryRun()) await this.check(inDoubt);
  }

  /** Checks every child once more, at the end of a preview or an update. */
  verifyAll(): Promise<void> {
    return this.check(this.tracked);
  }

  private async check(tracked: Tracked[]): Promise<void> {
    if (!this.cluster) return;
    const { cluster } = this;
    const read = async (ref: ObjectRef): Promise<LiveObject | undefined> => {
      // A preview changes nothing, so it does not ask again for what preflight has asked for.
      const isIt = (object: ObjectName): boolean => isSameObject(object, ref);
      if (pulumi.runtime.isDryRun() && [...cluster.claimed, ...cluster.absent].some(isIt))
        return cluster.claimed.find(isIt);
      const found = await cluster.client.find(ref, true);
      return found && liveObject(ref.kind, found);
    };
    const look = async ({ resource, ...ref }: Tracked): Promise<Child> => {
      const { known, value } = await settle(resource.id);
      return { ...ref, hasId: known && Boolean(value), live: await read(ref) };
    };
    try {
      // Reading a Secret would take a right that a preview should not have.
      const children = await Promise.all(tracked.filter(({ kind }) => kind !== "Secret").map(look));
      const objects = [...children.map(({ live }) => live), ...(await Promise.all(writtenLast(cluster).map(read)))];
      const again = pulumi.runtime.isDryRun() && createdAgain(children, cluster).length > 0;
      const isInState = again && showsState(children, cluster) ? await readState() : undefined;
      this.report.problems([
        ...checkRivals(
          cluster,
          objects.filter((live) => live !== undefined),
        ),
        ...checkMissing(children),
        ...(again ? checkCreatedAgain(children, cluster, isInState) : []),
      ]);
    } catch (error) {
      this.report.problems([unreadable(asClusterError(error), "Whether Knative's objects exist is not known.")]);
    }
  }
}

/** The objects that an install writes last. Another stack that is further along has its stamps on them already. */
function writtenLast({ plan }: Situation): ObjectRef[] {
  const namespace = plan.operator?.namespace;
  const operator = namespace ? [{ ...DEPLOYMENT, name: OPERATOR, namespace }] : [];
  return [...operator, ...plan.parts.map(resourceRef)];
}

// Tracks a component's children that are whole objects, and checks that each is on the cluster once Pulumi says so.
import * as pulumi from "@pulumi/pulumi";
import type { OwnedObject } from "../core/owned-objects";
import { idOf, isSameObject, type LiveObject, type ObjectRef } from "../core/objects";
import { asClusterError, FORBIDDEN } from "../kube/errors";
import { liveObject } from "../kube/objects";
import {
  checkCreatedAgain,
  checkMissing,
  checkRivals,
  type Child,
  createdAgain,
  provesStateIsFilled,
} from "./guards/after-writes";
import { blocksReplacement, liveObjects } from "./guards/owner";
import type { ObservedCluster } from "./preflight";
import { type Reporter, unreadable } from "./report";
import { hasId, urnOf } from "../pulumi/resources";
import { readState } from "./state";

interface Tracked {
  path: string;
  ref: ObjectRef;
  resource: pulumi.CustomResource;
}

/** The fields that an edit can change in one of our objects, without making it another object. */
const CONTENT = [
  "spec",
  "data",
  "rules",
  "aggregationRule",
  "subjects",
  "roleRef",
  "metadata.labels",
  "metadata.annotations",
];

/**
 * For an object that this cluster lacks. It may be moving from another cluster, where it must run until it runs here.
 */
const MAY_BE_MOVING = { deleteBeforeReplace: false };

export class Children {
  private readonly tracked: Tracked[] = [];

  /**
   * Without a cluster nothing is checked. `clusterToCome` is for a preview in which the kubeconfig is not known yet.
   */
  constructor(
    private readonly report: Reporter,
    private readonly cluster: ObservedCluster | undefined,
    private readonly clusterToCome: boolean,
  ) {}

  /**
   * The options that the guards add for an object. They are the same in a preview and its update, as an update plan
   * requires.
   */
  options(ref: ObjectRef): pulumi.CustomResourceOptions | undefined {
    if (!this.cluster) return this.clusterToCome ? MAY_BE_MOVING : undefined;
    const owned = this.ownedObject(ref);
    // Say someone deleted the object by hand, and the program edits it. The provider would fail without naming the fix.
    // So Pulumi is told to ignore the edit, and `verify` reports the object. A create still writes the whole object.
    if (owned && !owned.live) return { ...MAY_BE_MOVING, ignoreChanges: CONTENT };
    if (liveObjects(this.cluster).length === 0) return MAY_BE_MOVING;
    return owned && blocksReplacement(owned, this.cluster) ? { import: idOf(owned) } : undefined;
  }

  /** `path` is the arg that a problem with the object is reported at. */
  track(path: string, ref: ObjectRef, resource: pulumi.CustomResource): void {
    this.tracked.push({ path, ref, resource });
  }

  /** Resolves when Pulumi has dealt with every child that is tracked so far. */
  async registered(): Promise<void> {
    await Promise.all(this.tracked.map(({ resource }) => urnOf(resource)));
  }

  /** Waits for these resources. Fails where an object is missing, or another Pulumi stack has written it. */
  async verify(resources: pulumi.Resource[]): Promise<void> {
    const tracked = this.tracked.filter(({ resource }) => resources.includes(resource));
    if (!pulumi.runtime.isDryRun()) return this.check(tracked);
    // In a preview, only an object that preflight did not find can be missing.
    const inDoubt = tracked.filter(({ ref }) => this.ownedObject(ref) && !this.ownedObject(ref)?.live);
    if (inDoubt.length > 0) await this.check(inDoubt);
  }

  /** Checks every child once more, at the end of a preview or an update. */
  verifyAll(): Promise<void> {
    return this.check(this.tracked);
  }

  /** Undefined for a child that preflight has not looked for. */
  ownedObject(ref: ObjectRef): OwnedObject | undefined {
    return this.cluster?.ownedObjects.find((owned) => isSameObject(owned, ref));
  }

  private async check(tracked: Tracked[]): Promise<void> {
    if (!this.cluster) return;
    const { cluster } = this;
    const preview = pulumi.runtime.isDryRun();
    const read = async (ref: ObjectRef): Promise<LiveObject | undefined> => {
      // A preview changes nothing, so it does not ask again for what preflight has asked for.
      if (preview && this.ownedObject(ref)) return this.ownedObject(ref)?.live;
      const found = await cluster.client.find(ref, true);
      return found && liveObject(ref, found);
    };
    const childOf = async ({ path, ref, resource }: Tracked): Promise<Child[]> => {
      const exists = await hasId(resource);
      // To ask for a Secret's metadata takes a right that a preview should not have.
      const live = await (ref.kind === "Secret"
        ? read(ref).catch(cluster.client.unlessForbidden("whether the components' own Secrets exist"))
        : read(ref));
      return live === FORBIDDEN ? [] : [{ ...this.ownedObject(ref), ...ref, path, hasId: exists, live }];
    };
    try {
      const children = (await Promise.all(tracked.map(childOf))).flat();
      // The objects that run are written last. A rival stack that is further along has put its owner annotation on
      // them.
      const unwritten = cluster.ownedObjects.filter(
        (owned) => owned.runs && !children.some((child) => isSameObject(child, owned)),
      );
      const found = [...children.map(({ live }) => live), ...(await Promise.all(unwritten.map(read)))];
      const existing = found.filter((live) => live !== undefined);
      const createsAgain = preview && createdAgain(children, cluster).length > 0;
      const isInState = createsAgain ? await stateOf(children, cluster, this.report) : undefined;
      this.report.problems([
        ...checkRivals(cluster, existing),
        ...checkMissing(children),
        ...(createsAgain ? checkCreatedAgain(children, cluster, isInState) : []),
      ]);
    } catch (error) {
      const consequence = "Whether the component's objects exist is not known.";
      this.report.problems([unreadable(asClusterError(error).message, consequence)]);
    }
  }
}

/**
 * Gives a test of whether the state holds a child. Undefined where the state may be empty, as a read of it would then
 * crash Pulumi.
 */
async function stateOf(
  children: Child[],
  cluster: ObservedCluster,
  report: Reporter,
): Promise<((child: Child) => boolean) | undefined> {
  if (createdAgain(children, cluster).every(({ inState }) => inState !== undefined))
    return ({ inState }) => inState === true;
  if (!provesStateIsFilled(children, cluster)) return undefined;
  const stored = await readState(report, true);
  // Where the state cannot be read, the safe answer is that it holds every child.
  return (child) => stored?.some((each) => isSameObject(each, child)) ?? true;
}

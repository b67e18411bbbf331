// Patches the fields that the Operator's spec lacks into its objects, each as soon as the Operator has made it.
import * as pulumi from "@pulumi/pulumi";
import type { Part } from "../../catalog/types";
import { isSameObject, LAST_APPLIED, type Patch } from "../../core/objects";
import { UNKNOWN } from "../../core/unknown";
import { FORCED, FOREIGN_OBJECT, NO_WAIT, registerPatch } from "../../engine/register";
import { urnOf } from "../../pulumi/resources";
import type { Pending } from "../../kube/health";
import type { KubeObject } from "../../kube/objects";
import { partOf } from "../plan";
import { addsFields, patchesOf } from "../plan/render/patches";
import type { StackUpdate } from "./update";

/** The field manager of these patches, and of nothing else. Its name is stored on users' clusters. */
const MANAGER = "pulumi-knative-stack-fields";

/** With this in its inputs, a patch is written again once its object was deleted and made anew. */
const UID_LABEL = "knative-stack/uid";

/**
 * The Operator's next pass usually follows at once, but a pass takes ten seconds or more at its stock rate limit. The
 * wait has an end because nothing starts another pass after the Operator has made only a Service anew.
 */
const SECOND_WRITE_MS = 60_000;

/**
 * The readiness wait calls `catchUp` in each poll, also in those of an upgrade's steps, as a pod may not start without
 * its patch. Pulumi would delete a patch only after that wait. So where the user has removed a setting, an empty patch
 * takes its fields back.
 */
export class Patches {
  /** Whether a patch of this update has changed a workload. */
  written = false;
  /** The patches that are still to be written. */
  private readonly waiting: Set<Patch>;
  /** By uid, when each object was first seen waiting for the Operator's second write. */
  private readonly firstSeen = new Map<string, number>();

  constructor(
    private readonly update: StackUpdate,
    private readonly part: Part,
  ) {
    // Only an install that exists can have fields to take back.
    const exists = update.cluster?.schedules.some(({ live }) => live.part === part);
    this.waiting = new Set(patchesOf(partOf(update.plan, part)).filter((patch) => exists || addsFields(patch)));
  }

  /** Writes the patches whose objects exist by now. Gives the patches that wait for the Operator's second write. */
  async catchUp(): Promise<Pending[]> {
    const client = this.update.cluster?.client;
    if (!client) return [];
    const reads = [...this.waiting].map(async (patch): Promise<Pending[]> => {
      const live = await client.find(patch, true);
      const isEmpty = !addsFields(patch);
      if (live && !isEmpty && this.awaitsSecondWrite(live)) return [notPatchedYet(patch)];
      if (live || isEmpty) this.waiting.delete(patch);
      if (!live || (isEmpty && !hasOurFields(live))) return [];
      await urnOf(this.register(patch, live.metadata.uid));
      this.written ||= (await client.find(patch, true))?.metadata.generation !== live.metadata.generation;
      return [];
    });
    return (await Promise.all(reads)).flat();
  }

  /**
   * The Operator's second write to an object drops every annotation, our `pulumi.com/` ones too, and a refresh would
   * report that. Until that write, the object's last-applied annotation holds the Operator's mark of a new object.
   */
  private awaitsSecondWrite({ metadata: { uid, annotations } }: KubeObject): boolean {
    if (pulumi.runtime.isDryRun() || !annotations?.[LAST_APPLIED]?.includes('"manifestival":"new"')) return false;
    const since = this.firstSeen.get(uid) ?? Date.now();
    this.firstSeen.set(uid, since);
    // A short timeout keeps half of its time for the rollout.
    return Date.now() - since < Math.min(SECOND_WRITE_MS, (1000 * this.update.plan.timeoutSeconds) / 2);
  }

  /** For a run without the readiness wait: a preview, or an update that may not read the cluster. */
  async registerAll(resource: pulumi.Resource): Promise<void> {
    await this.catchUp();
    // The unknown uid keeps a preview from trying the patch on an object that is still to come.
    const uid = this.update.waitsForReadiness ? UNKNOWN : undefined;
    for (const patch of this.waiting) this.register(patch, uid, [resource]);
  }

  private register(patch: Patch, uid: string | undefined, dependsOn?: pulumi.Resource[]): pulumi.Resource {
    const { update, part } = this;
    const { apiVersion, kind, name, namespace } = patch;
    const annotations = { ...FORCED, ...NO_WAIT, "pulumi.com/patchFieldManager": MANAGER };
    const fields = update.input((plan) => {
      const { spec } = patchesOf(partOf(plan, part)).find((each) => isSameObject(each, patch)) ?? patch;
      const metadata = { name, namespace, annotations };
      return addsFields(patch)
        ? { metadata: { ...metadata, labels: uid && { [UID_LABEL]: uid } }, spec }
        : { metadata };
    });
    // The patch is retained, because undoing it in a `destroy` would restart the pods just before they go.
    const options = { ...FOREIGN_OBJECT, retainOnDelete: update.waitsForReadiness };
    return registerPatch(update, {
      child: { role: "fields", part, subject: name },
      patch: { apiVersion, kind, ...fields },
      dependsOn,
      options,
    });
  }
}

function notPatchedYet({ kind, name }: Patch): Pending {
  return { what: `${kind} ${name}`, detail: "not patched yet", stuck: false, neverRolledOut: true, starting: true };
}

function hasOurFields({ metadata }: KubeObject): boolean {
  return metadata.managedFields?.some(({ manager, fieldsV1 }) => manager === MANAGER && fieldsV1?.["f:spec"]) ?? false;
}

// Which Pulumi resource holds an application's own object.
//
// A new name or namespace gets a resource of its own, and Pulumi deletes the old one at the end of a successful update. A
// replacement would do the same, but after a failure it keeps the old object marked for deletion, and a revert would then
// write that object again and delete it.
import type * as pulumi from "@pulumi/pulumi";
import { idOf, isSameObject, type Labels, type ObjectRef, refOf } from "../../core/objects";
import { ownership, STAMPS } from "../../core/ownership";
import { isUnknown } from "../../core/unknown";
import { aliasesOf, urnOf } from "../../engine/sdk";
import { readState } from "../../engine/state";
import type { AppPlan } from "../kind";
import type { LiveApp } from "../readiness";

export interface Placement {
  /** The end of the resource's name. It has the object's id in it once the application has moved. */
  suffix: string;
  moved: boolean;
  /** Whether the state is known to hold the object. */
  inState: boolean;
  /** Where this update begins a move, the component's objects in the state. */
  left: ObjectRef[];
}

export async function placeApp(component: pulumi.Resource, plan: AppPlan, live?: LiveApp): Promise<Placement> {
  const [own] = plan.objects;
  const { earlier } = plan.context;
  const planned = refOf(own);
  const was = earlier && { ...planned, name: earlier.name, namespace: earlier.namespace };
  // Until a preview knows the namespace, it shows the object as replaced where it is.
  const ref = was && isUnknown(planned.namespace) ? was : planned;
  const placed = (moved: unknown, inState: boolean, left: ObjectRef[] = []): Placement => {
    return { suffix: moved ? `${own.suffix}-${idOf(ref)}` : own.suffix, moved: Boolean(moved), inState, left };
  };
  const identity = { urn: await urnOf(component), aliases: await aliasesOf(component) };
  const { annotations = {} } = live?.metadata ?? {};
  const isOurs = ownership({ annotations }, identity) === "ours";
  if (!was || (isOurs && isSameObject(was, ref))) return placed(isOurs && annotations[STAMPS.moved], was !== undefined);

  const stored = (await readState())?.filter((object) => ownership(object, identity) === "ours");
  const objects = stored ?? [{ ...was, annotations: {} as Labels }, ...(isOurs ? [{ ...ref, annotations }] : [])];
  const held = objects.find((object) => isSameObject(object, ref));
  if (held) return placed(held.annotations[STAMPS.moved], true);
  return placed(
    objects.some(({ kind }) => kind === own.kind),
    false,
    objects,
  );
}

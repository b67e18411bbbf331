// Which Pulumi resource holds an application's own object.
//
// A new name or namespace gets a resource of its own, and Pulumi deletes the old one at the end of a successful update. A
// replacement would do the same, but after a failure it keeps the old object marked for deletion, and a revert would then
// write that object again and delete it.
import type * as pulumi from "@pulumi/pulumi";
import { idOf, isSameObject, type Labels, type ObjectRef, refOf, resourceTypeOf } from "../../core/objects";
import { type Identity, ownership, parseUrn, ANNOTATIONS } from "../../core/ownership";
import { isUnknown } from "../../core/unknown";
import type { Reporter } from "../../engine/report";
import { aliasesOf, urnOf } from "../../pulumi/resources";
import { readState, type StoredObject } from "../../engine/state";
import type { AppPlan } from "../shared/kind";
import type { LiveApp } from "../shared/readiness";

export interface Placement {
  /** The end of the resource's name. It has the object's id in it once the application has moved. */
  suffix: string;
  moved: boolean;
  /** Whether the state is known to hold the object. */
  inState: boolean;
  /** Where this update begins a move, the component's objects in the state. */
  left: ObjectRef[];
}

/** The stamp tells so for a resource that has an alias, and the URN after `pulumi stack rename`. */
export function isOwnChild(
  stored: StoredObject,
  { objects }: AppPlan,
  identity: Pick<Identity, "urn" | "aliases">,
): boolean {
  const suffixes = [...objects.map(({ suffix }) => suffix), `${objects[0].suffix}-${idOf(stored)}`];
  return (
    ownership(stored, identity) === "ours" ||
    suffixes.some((suffix) => stored.urn === childUrn(identity.urn, stored, suffix))
  );
}

export function childUrn(component: string, object: Pick<ObjectRef, "apiVersion" | "kind">, suffix: string): string {
  const { qualified, name } = parseUrn(component);
  return `${qualified}$${resourceTypeOf(object)}::${name}-${suffix}`;
}

/** Without `before`, the cluster was not read. */
export async function placeApp(
  component: pulumi.Resource,
  plan: AppPlan,
  report: Reporter,
  before?: (LiveApp | undefined)[],
): Promise<Placement> {
  const [own] = plan.objects;
  const { earlier } = plan.context;
  const planned = refOf(own);
  const was = earlier && { ...planned, name: earlier.name, namespace: earlier.namespace };
  // Until a preview knows the namespace, it shows the object as replaced where it is.
  const ref = was && isUnknown(planned.namespace) ? was : planned;
  const placed = (moved: unknown, inState: boolean, left: ObjectRef[] = []): Placement => {
    return { suffix: moved ? `${own.suffix}-${idOf(ref)}` : own.suffix, moved: Boolean(moved), inState, left };
  };
  const identity = { urn: await urnOf(component), aliases: await Promise.all(aliasesOf(component)) };
  const { annotations = {} } = before?.[0]?.metadata ?? {};
  const isOurs = ownership({ annotations }, identity) === "ours";
  if (!was || (isOurs && isSameObject(was, ref)))
    return placed(isOurs && annotations[ANNOTATIONS.moved], was !== undefined);

  const stored = (await readState(report))?.filter((object) => isOwnChild(object, plan, identity));
  const objects = stored ?? [{ ...was, annotations: {} as Labels }, ...(isOurs ? [{ ...ref, annotations }] : [])];
  // Where no check has seen the cluster, a transform may have given the object another name than the plan has.
  const isUnchanged = !before && isSameObject(was, ref);
  const held =
    objects.find((object) => isSameObject(object, ref)) ?? objects.find(({ kind }) => isUnchanged && kind === own.kind);
  if (held) return placed(held.annotations[ANNOTATIONS.moved], true);
  return placed(
    objects.some(({ kind }) => kind === own.kind),
    false,
    objects,
  );
}

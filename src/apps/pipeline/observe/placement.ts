// Finds which Pulumi resource holds an application's main object.
//
// An application that gets a new name or namespace gets a new resource too, and Pulumi deletes the old resource at the end of
// a successful update. Replacing the resource would do the same. But after a failure, a replacement leaves the old object
// marked for deletion, and reverting the program would then write that object again and delete it.
import { idOf, isSameObject, type Labels, type ObjectRef, refOf, resourceTypeOf } from "../../../core/objects";
import { ANNOTATIONS, type Identity, ownership, parseUrn } from "../../../core/ownership";
import { type ChildId, childName } from "../../../core/roles";
import { isUnknown } from "../../../core/unknown";
import type { Reporter } from "../../../engine/report";
import { readState, type StoredObject } from "../../../engine/state";
import type { RenderedApp } from "../../shared/app";
import type { LiveApp } from "../../shared/readiness";
import { movedChild, type Placement } from "../observed";

type Urns = Pick<Identity, "urn" | "aliases">;

/** `cluster` has the main object as it was found. It is left out where the cluster is not read. */
export async function observePlacement(
  app: RenderedApp,
  identity: Urns,
  report: Reporter,
  cluster?: { live: LiveApp | undefined },
): Promise<Placement> {
  const { previous } = app.facts;
  const rendered = refOf(app.main);
  const previousRef = previous && { ...rendered, name: previous.name, namespace: previous.namespace };
  // Until a preview knows the namespace, it shows the object as replaced where it is.
  const ref = previousRef && isUnknown(rendered.namespace) ? previousRef : rendered;
  const movedTo = (annotations: Labels): string | undefined => (annotations[ANNOTATIONS.moved] ? idOf(ref) : undefined);

  // The two usual cases need no look into the state: a new application, and one that runs where it ran before.
  const annotations = cluster?.live?.metadata.annotations ?? {};
  const isOurs = ownership({ annotations }, identity) === "ours";
  if (!previousRef) return { movedTo: isOurs ? movedTo(annotations) : undefined, inState: false, previousObjects: [] };
  const staysInPlace = isSameObject(previousRef, ref);
  if (isOurs && staysInPlace) return { movedTo: movedTo(annotations), inState: true, previousObjects: [] };

  const stored = (await readState(report))?.filter((object) => isOwnChild(object, app, identity));
  // Where the state cannot be read, the previous outputs and the cluster tell what it most likely has.
  const children: (ObjectRef & { annotations: Labels })[] = stored ?? [
    { ...previousRef, annotations: {} },
    ...(isOurs ? [{ ...ref, annotations }] : []),
  ];
  const ofMainKind = children.find(({ kind }) => kind === ref.kind);
  // Where the cluster is not read, nothing refuses a transform that gives the object another name than we have rendered.
  const child = children.find((each) => isSameObject(each, ref)) ?? (!cluster && staysInPlace ? ofMainKind : undefined);
  if (child) return { movedTo: movedTo(child.annotations), inState: true, previousObjects: [] };
  return { movedTo: ofMainKind ? idOf(ref) : undefined, inState: false, previousObjects: children };
}

/**
 * Whether this component manages an object of the state. An alias changes the URN, and `pulumi stack rename` outdates the
 * owner annotation, so either of the two may match.
 */
export function isOwnChild(stored: StoredObject, { main, companions }: RenderedApp, identity: Urns): boolean {
  const children = [main.child, movedChild(main.child, idOf(stored)), ...companions.map(({ child }) => child)];
  return (
    ownership(stored, identity) === "ours" ||
    children.some((child) => stored.urn === childUrn(identity.urn, stored, child))
  );
}

export function childUrn(componentUrn: string, object: Pick<ObjectRef, "apiVersion" | "kind">, child: ChildId): string {
  const { qualified, name } = parseUrn(componentUrn);
  return `${qualified}$${resourceTypeOf(object)}::${childName(name, child)}`;
}

// What `plan` refuses for every kind, because of what is on the cluster or in the state.
import { checkAdopt } from "../../core/adoption";
import { describeObject, groupOf, type LiveObject, type ObjectRef, refOf } from "../../core/objects";
import type { ExclusiveKey, GuardPolicy, OwnedObject } from "../../core/owned-objects";
import { ANNOTATIONS, type Identity, ownership, waysToChangeProvider } from "../../core/ownership";
import { problem, type Problem, type Problems } from "../../core/problems";
import { shellWord } from "../../core/text";
import { liveObject } from "../../kube/objects";
import type { AppObject, RenderedApp } from "../shared/app";
import { type Kind, objectTypeOf } from "../shared/kind";
import { partOf, titleOf } from "../shared/knative-config";
import { SECOND_SINK } from "../shared/stored";
import { keyOf, type Observed, type ObservedOnCluster, type Placement } from "./observed";

/** An object with its policy, by which the engine's guards refuse a rename or a replacement that would delete it. */
export function ownedObjectOf(
  object: AppObject & { replacingPaths: string[] },
  { inState }: Placement,
  identity: Identity,
): OwnedObject {
  const { path, live, child, replacingPaths } = object;
  const ref = refOf(object);
  // A companion keeps nothing that its replacement would lose, and it serves whichever component lists it.
  const isCompanion = child.role !== "object";
  const policy: GuardPolicy =
    isCompanion || replacingPaths.length > 0
      ? { replaceable: true, transferable: isCompanion }
      : { runs: true, inState, ifReplaced: replacing(ref, identity), blockReplacement: inState ? {} : undefined };
  return { ...ref, ...policy, path, namedBy: path, live: live && liveObject(ref, live) };
}

function replacing(ref: ObjectRef, { provider }: Identity): Problem {
  const cause = `another provider for the same cluster, or --replace, has Pulumi delete ${describeObject(ref)} and create it again, which loses its revisions or its events`;
  const fix = [
    "To change the provider and keep it running, take three updates:",
    ...waysToChangeProvider(provider),
    'To replace it all the same, waive "provider-change" for one update.',
  ];
  return problem("provider-change", { path: "provider", cause, fix: fix.join("\n"), subject: ref.name });
}

/** No two components may have the same object: both would write it, and removing either would delete it. */
export function exclusiveKeysOf({ main, companions }: RenderedApp): ExclusiveKey[] {
  return [main, ...companions].map((object) => ({
    key: `${groupOf(object)} ${describeObject(refOf(object))}`,
    ifTaken: (otherComponent) => duplicate(object, otherComponent),
  }));
}

function duplicate(object: AppObject, otherComponent: string): Problem {
  const cause = `${otherComponent} has ${describeObject(refOf(object))} too`;
  const fix = [
    "Keep it in one of the two, or give the other another name.",
    'If an earlier update has deployed both, first run "pulumi state delete" on the resource that goes, as Pulumi would delete the object with it.',
  ];
  return problem("duplicate-object", { path: object.path, cause, fix: fix.join("\n"), subject: object.metadata.name });
}

/** What a KnativeStack does not install may have been installed in another way, so the cluster has the last word. */
export function* checkInstalled(kind: Kind, { facts, main }: RenderedApp, observed: Observed): Problems {
  const { cluster } = observed;
  const { parts, lacks = {} } = facts;
  const part = partOf(kind);
  const stackHasPart = parts?.[part] !== undefined;
  const stackLacksPart = parts !== undefined && !stackHasPart && !facts.isIndirect;
  const argForKind = Object.hasOwn(lacks, kind.kind) ? lacks[kind.kind] : undefined;
  const argToSet = stackLacksPart ? `${part}.enabled` : argForKind;
  if (argToSet && (!cluster?.servesKind || stackHasPart)) {
    const cause = `the KnativeStack does not install ${stackHasPart ? `what a ${kind.kind} needs` : titleOf(part)}`;
    const fix = `Set its ${argToSet} to true. If you install it in another way, waive this check.`;
    const mayBeThere = cluster?.servesKind || (facts.mayBringMore && stackHasPart);
    const circumstances = mayBeThere ? ["unseen-maker" as const] : [];
    yield problem("not-installed", { path: "dependsOn", cause, fix, subject: kind.kind, circumstances });
  }
  if (!cluster || cluster.servesKind) return;
  // The update that is being previewed may install Knative, unless the application has outlived its Knative.
  const mayBeToCome = parts !== undefined || !(cluster.hasPart || main.live);
  if (observed.writesNothing && mayBeToCome) return;
  const missing = cluster.hasPart ? `kind ${kind.kind} in ${kind.apiVersion}` : `Knative ${titleOf(part)}`;
  const fix = "Install it. Where a KnativeStack of this program does, add that to dependsOn, and use its provider.";
  yield problem("prerequisite", { path: "provider", cause: `the cluster has no ${missing}`, fix });
}

/** Refuses an update that would take an object from its owner, or lose the events in one that it moves away from. */
export function* checkOwners(kind: Kind, app: RenderedApp, cluster: ObservedOnCluster): Problems {
  const objects = [app.main, ...app.companions];
  yield* checkForeign(kind, objects, app.settings.adopt === true, cluster.identity);
  for (const object of objects) {
    const { formerOwner, otherResource } = cluster.objects.get(keyOf(object)) ?? {};
    if (formerOwner?.stillDeclaresIt) yield duplicate(object, formerOwner.urn);
    if (otherResource) yield underOtherResource(refOf(object), otherResource);
  }
  for (const previous of cluster.doomedWithEvents) yield lostEvents(previous, app.main);
}

/** Unless the args say `adopt`, the provider must not write onto an object of someone else's, who would later delete it. */
function* checkForeign(kind: Kind, objects: AppObject[], adopts: boolean, identity: Identity): Problems {
  const foreign = objects.filter(
    ({ live }) => live && ownership({ annotations: live.metadata.annotations ?? {} }, identity) === "foreign",
  );
  if (adopts) return yield* checkAdopt(foreign.length, identity.provider);
  for (const object of foreign) {
    const owner = object.live?.metadata.annotations?.[ANNOTATIONS.owner] ?? "another tool or resource";
    const cause = `${describeObject(refOf(object))} exists already, made by ${owner}`;
    const fix = [
      objectTypeOf(kind, object).ifForeign ?? "Use another name.",
      'To take it over, first make its owner let go of it, as with "pulumi state delete". Then set adopt to true for one update.',
    ];
    yield problem("already-installed", {
      path: object.path,
      cause,
      fix: fix.join("\n"),
      subject: object.metadata.name,
    });
  }
}

/** `urn` is that of another resource of this stack, such as the hand-written one that the component takes the place of. */
function underOtherResource(ref: ObjectRef, urn: string): Problem {
  const cause = `the stack's state has ${describeObject(ref)} under another resource, with which Pulumi would delete it`;
  const fix = `Take that resource out of the program, and run: pulumi state delete ${shellWord(urn)}`;
  return problem("renamed", { path: "name", cause, fix, subject: ref.name });
}

function lostEvents(previous: LiveObject, main: AppObject): Problem {
  const cause = `moving ${describeObject(previous)} deletes it with the events that it holds, and its senders lose their address`;
  const fix = [
    previous.kind === "KafkaSink"
      ? `Leave it as it is. ${SECOND_SINK}`
      : `Leave it as it is, and add the new ${previous.kind} as a second component with its own subscribers. Point the senders at that one. Remove the old one once it has delivered its events.`,
    `To move it all the same, waive "unsafe-move:${previous.name}" for one update.`,
  ];
  const path = previous.name === main.metadata.name ? "namespace" : "name";
  return problem("unsafe-move", { path, cause, fix: fix.join("\n"), subject: previous.name });
}

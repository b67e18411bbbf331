// What is refused by the state of an application's objects before they are written, and their policies for the guards.
import { checkAdopt } from "../../core/adoption";
import type { OwnedObject, ExclusiveKey, GuardPolicy } from "../../core/owned-objects";
import { sameData } from "../../core/data";
import { describeObject, groupOf, type LiveObject, type ObjectRef, refOf } from "../../core/objects";
import { type Identity, ownership, ANNOTATIONS, waysToChangeProvider } from "../../core/ownership";
import { type Problem, problem, type Problems } from "../../core/problems";
import { pathTo, shellWord } from "../../core/text";
import { liveObject } from "../../kube/objects";
import { type AppContext, type AppPlan, type Kind, objectTypeOf, type PlannedObject } from "../shared/kind";
import type { LiveApp } from "../shared/readiness";
import { partServing, titleOf } from "../shared/knative-config";
import { changedImmutables, wasNeverReady } from "../shared/stored";

export interface AppFacts {
  /** Each of the plan's objects as it was before this update, or undefined where it did not exist. */
  before: (LiveApp | undefined)[];
  /** Whether the cluster has the kind of the component's own object, and not only its CRD. */
  served: boolean;
  /** Whether it has Serving or Eventing, whichever the kind belongs to. */
  hasPart: boolean;
  /** Whether the state holds the component's own object. */
  inState: boolean;
}

/** The paths of the edits that Knative does not allow, and that lose nothing if the object is deleted and made again. */
export function replacingPaths(
  kind: Kind,
  planned: PlannedObject,
  live: LiveApp | undefined,
  context: AppContext,
): string[] {
  if (!live) return [];
  const type = objectTypeOf(kind, planned);
  const { replaceOnChange: field } = type;
  const fixed = type === kind && wasNeverReady(live, context) ? changedImmutables(type, planned, context, live) : [];
  return [
    ...(field && !sameData(live.spec?.[field], planned.spec[field]) ? [`spec.${field}`] : []),
    ...fixed.map(({ keys }) => pathTo("", ...keys)),
  ];
}

export function ownedObjectsOfApp(
  kind: Kind,
  { objects, context }: AppPlan,
  facts: AppFacts,
  identity: Identity,
): OwnedObject[] {
  return objects.map((object, index) => {
    const [ref, found, { path }] = [refOf(object), facts.before[index], object];
    // A companion keeps nothing that its replacement would lose, and it serves whichever component lists it.
    const policy: GuardPolicy =
      index > 0 || replacingPaths(kind, object, found, context).length > 0
        ? { replaceable: true, transferable: index > 0 }
        : {
            runs: true,
            inState: facts.inState,
            ifReplaced: replacing(ref, identity),
            blockReplacement: facts.inState ? {} : undefined,
          };
    return { ...ref, ...policy, path, namedBy: path, live: found && liveObject(object, found) };
  });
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

/** Both components would write the object, and the removal of either would delete it. */
export function exclusiveKeysOfApp({ objects }: AppPlan): ExclusiveKey[] {
  return objects.map((object) => ({
    key: `${groupOf(object)} ${describeObject(refOf(object))}`,
    ifTaken: (holder) => duplicate(object, holder),
  }));
}

export function duplicate(object: PlannedObject, holder: string): Problem {
  const cause = `${holder} has ${describeObject(refOf(object))} too`;
  const fix = [
    "Keep it in one of the two, or give the other another name.",
    'If an earlier update has deployed both, first run "pulumi state delete" on the resource that goes, as Pulumi would delete the object with it.',
  ];
  return problem("duplicate-object", { path: object.path, cause, fix: fix.join("\n"), subject: object.metadata.name });
}

/** Without `facts` the cluster was not read. What a stack lacks may have been installed apart, so the cluster has the last word. */
export function* checkInstalled(
  type: Kind,
  { context }: AppPlan,
  facts?: Pick<AppFacts, "served" | "hasPart" | "before">,
  preview = true,
): Problems {
  const { kind, apiVersion } = type;
  const [part, { parts, lacks = {}, mayBringMore }] = [partServing(type), context];
  const toSet =
    parts && !parts[part] && !context.isIndirect
      ? `${part}.enabled`
      : Object.hasOwn(lacks, kind)
        ? lacks[kind]
        : undefined;
  if (toSet && (!facts?.served || parts?.[part])) {
    const cause = `the KnativeStack does not install ${parts?.[part] ? `what a ${kind} needs` : titleOf(part)}`;
    const fix = `Set its ${toSet} to true. If you install that apart, waive this check.`;
    const circumstances = facts?.served || (mayBringMore && parts?.[part]) ? ["unseen-maker" as const] : [];
    yield problem("not-installed", { path: "dependsOn", cause, fix, subject: kind, circumstances });
  }
  if (!facts || facts.served) return;
  // A preview may be that of the update which installs Knative, unless the application has outlived its Knative.
  if (preview && (parts || !(facts.hasPart || facts.before[0]))) return;
  const cause = `the cluster has no ${facts.hasPart ? `kind ${kind} in ${apiVersion}` : `Knative ${titleOf(part)}`}`;
  const fix = "Install it. Where a KnativeStack of this program does, add that to dependsOn, and use its provider.";
  yield problem("prerequisite", { path: "provider", cause, fix });
}

/** Unless it is adopted, the provider would write onto an object of someone else's, who would later delete it. */
export function* checkForeign(
  kind: Kind,
  { adopt }: AppPlan,
  ownedObjects: OwnedObject[],
  identity: Identity,
): Problems {
  const foreign = ownedObjects.filter(({ live }) => live && ownership(live, identity) === "foreign");
  if (adopt) return yield* checkAdopt(foreign.length, identity.provider);
  for (const { live, path, ...ref } of foreign) {
    const cause = `${describeObject(ref)} exists already, made by ${live?.annotations[ANNOTATIONS.owner] ?? "another tool or resource"}`;
    const fix = [
      objectTypeOf(kind, ref).ifForeign ?? "Use another name.",
      'To take it over, first make its owner let go of it, as with "pulumi state delete". Then set adopt to true for one update.',
    ];
    yield problem("already-installed", { path, cause, fix: fix.join("\n"), subject: ref.name });
  }
}

/** `holder` is another resource of this stack, such as the hand-written one that the component takes the place of. */
export function stillHeld(ref: ObjectRef, holder: string): Problem {
  const cause = `the stack's state has ${describeObject(ref)} under another resource, with which Pulumi would delete it`;
  const fix = `Take that resource out of the program, and run: pulumi state delete ${shellWord(holder)}`;
  return problem("renamed", { path: "name", cause, fix, subject: ref.name });
}

/** `old` is the object that the component moves away from, and that Pulumi would delete. */
export function lostEvents(old: LiveObject, own: PlannedObject): Problem {
  const { kind } = old;
  const cause = `moving ${describeObject(old)} deletes it with the events that it holds, and its senders lose their address`;
  const fix = [
    `Leave it as it is, and add the new ${kind} as a second component with its own subscribers. Point the senders at that one. Remove the old one once it has delivered its events.`,
    `To move it all the same, waive "unsafe-move:${old.name}" for one update.`,
  ];
  const path = old.name === own.metadata.name ? "namespace" : "name";
  return problem("unsafe-move", { path, cause, fix: fix.join("\n"), subject: old.name });
}

// Step 4: from the rendered objects and what was observed to the writes, in their order, and to the refusals. It is pure.
import type { ComponentPlan } from "../../core/component";
import { isPartOf } from "../../core/data";
import type { Dependency, OwnedObject } from "../../core/owned-objects";
import type { Problem } from "../../core/problems";
import { isUnknown, UNKNOWN } from "../../core/unknown";
import type { ObservedDependency } from "../../engine/guards/dependencies";
import type { OwnerReference } from "../../kube/types";
import { nameOfTemplate, withContentNames } from "../pod/contents";
import { type DestinationUrl, destinationUrlsIn } from "../shared/addresses";
import type { AppFacts, AppObject, Companion, ContentNames, Contents, PassedOn, RenderedApp } from "../shared/app";
import { isSet } from "../shared/field-checks";
import { type Kind, type KindPlan, type ObjectType, objectTypeOf } from "../shared/kind";
import { isStoredIn, replacingPaths } from "../shared/stored";
import type { Temporary, Transition } from "../shared/transition";
import { type Adapted, adaptToCluster } from "./adapt";
import { findHandEdits, type HandEdit } from "./hand-edits";
import type { LastWrite } from "./last-write";
import { decideByVersion } from "./newer-knative";
import { keyOf, movedChild, type Observed, onCluster } from "./observed";
import { checkInstalled, checkOwners, ownedObjectOf } from "./refusals";

/** Its `problems` are those that `render` has not found already. */
export interface AppPlan extends ComponentPlan {
  /** In their order. Each is written once the one before it is ready. */
  writes: Write[];
  /** The one of the writes that has the main object. */
  main: Write;
  /** The same objects, each with its policy for the engine's guards. Empty where the cluster is not read. */
  ownedObjects: OwnedObject[];
  /** The objects that the application uses and does not write. */
  dependencies: ObservedDependency[];
  /** The destinations that are given as URLs, each with the path of its arg. */
  destinationUrls: DestinationUrl[];
  facts: AppFacts;
  namedNamespace: string;
  passesOn?: PassedOn;
}

/** One object with what is on the cluster under its name, and with all that `apply` must know in order to write it. */
export interface Write
  extends
    AppObject,
    Pick<KindPlan, "transition" | "expectedSpec" | "readRevisions" | "checkReady">,
    Pick<Kind, "derived"> {
  type: ObjectType;
  /** In `up`, the objects that must be there and ready before this write. */
  waitsFor: ObservedDependency[];
  /** The paths of the edited fields that Knative does not let change. With any, the object is deleted and made again. */
  replacingPaths: string[];
  deleteBeforeReplace?: boolean;
  /** The URN of the resource that has the object so far, where the object passes to this component from another. */
  takenFrom?: string;
  /** Whether the application has moved to another name or namespace, in this update or an earlier one. */
  hasMoved: boolean;
  /** Whether only a dry run can tell a misspelt field, as we have no validation for the kind or for this Knative. */
  mayHaveUnknownFields: boolean;
  lacksPodObject?: boolean;
  /** The temporary objects that an earlier update has left. */
  temporaries?: Temporary[];
  /** What others have edited on the cluster, and this write overwrites if Pulumi makes it. */
  handEdits?: HandEdit[];
  lastWrite?: LastWrite;
  /** Written just before the object, which has placeholders for their names. */
  contents?: ContentsWrite;
}

export interface ContentsWrite extends Pick<KindPlan, "contentsChoice" | "readNewestRevision"> {
  data: Contents;
  /**
   * Whether `up` first sends the object as a dry run. Contents are cleaned up through their owner, so they would stay for
   * good if the API server refused that owner after they were written.
   */
  needsDryRunFirst: boolean;
}

export function plan(kind: Kind, rendered: RenderedApp, observed: Observed): AppPlan {
  const { cluster, placement } = observed;
  const newer = decideByVersion(kind, rendered, cluster?.version);
  const isRefusedSoFar = newer.awaitsUpgrade && observed.writesNothing && !isUnknown(rendered.main.spec);
  const app = onCluster(
    isRefusedSoFar ? { ...rendered, fieldsRefusedByOldConfig: Object.keys(rendered.main.spec) } : rendered,
    cluster?.objects,
    observed,
  );
  const adapted = adaptToCluster(kind, app, cluster);
  const { main, companions } = adapted;

  const neededBy = (object?: Companion): ObservedDependency[] =>
    cluster?.dependencies.filter((dependency) => isNeededBy(dependency, object)) ?? [];
  const hasRunBefore = app.facts.previous !== undefined;
  const hasMoved = placement.movedTo !== undefined;
  const mainWrite: Write = {
    ...withRefusedFieldsUnknown(main, app),
    child: placement.movedTo ? movedChild(main.child, placement.movedTo) : main.child,
    type: kind,
    // A first deploy has nothing to harm, so there Knative itself says what is missing.
    waitsFor: hasRunBefore ? neededBy() : [],
    replacingPaths: adapted.replacingPaths,
    // The guards have Pulumi create first where an object may be moving here from another cluster. An application that has
    // never finished an update is not moving, and must not be left marked for deletion.
    deleteBeforeReplace: !hasRunBefore,
    hasMoved,
    mayHaveUnknownFields: (!kind.validate || newer.passesOn) && !main.live,
    lacksPodObject: cluster?.lacksPodObject,
    contents: contentsWriteOf(adapted, app),
    readRevisions: adapted.readRevisions,
    checkReady: adapted.checkReady,
    derived: kind.derived,
    expectedSpec: adapted.expectedSpec,
    transition: transitionOf(adapted, neededBy(), cluster?.formerSource),
    temporaries: cluster?.temporaries,
    lastWrite: cluster?.lastWrite,
    handEdits: findHandEdits(main, {
      kind,
      origins: app.origins,
      lastWrite: cluster?.lastWrite,
      isReplaced: adapted.replacingPaths.length > 0,
    }),
  };
  const companionWrite = (companion: Companion): Write => ({
    ...companion,
    type: objectTypeOf(kind, companion),
    waitsFor: neededBy(companion),
    replacingPaths: replacingPaths(objectTypeOf(kind, companion), companion),
    takenFrom: cluster?.objects.get(keyOf(companion))?.formerOwner?.childUrn,
    hasMoved,
    mayHaveUnknownFields: false,
    handEdits: findHandEdits(companion, {}),
  });
  const before = companions.filter(({ comesFirst }) => comesFirst).map(companionWrite);
  const after = companions.filter(({ comesFirst }) => !comesFirst).map(companionWrite);

  const ownedObjects = cluster
    ? [mainWrite, ...before, ...after].map((write) => ownedObjectOf(write, placement, cluster.identity))
    : [];
  return {
    writes: [...before, mainWrite, ...after],
    main: mainWrite,
    ownedObjects,
    dependencies: cluster?.dependencies ?? [],
    destinationUrls: [
      ...destinationUrlsIn(app.main.spec, "spec").map(({ url, path }) => ({ url, path: app.origins.argAt(path) })),
      ...(adapted.keptUrls ?? []),
    ],
    facts: app.facts,
    namedNamespace: app.namedNamespace,
    passesOn: adapted.passesOn,
    problems: [
      ...newer.problems,
      ...checkInstalled(kind, app, observed),
      ...(cluster ? checkOwners(kind, app, cluster) : []),
      ...adapted.problems,
      ...(cluster?.problems ?? []),
    ],
    waivers: app.waivers,
    circumstances: app.circumstances,
    timeoutSeconds: app.timeoutSeconds,
  };
}

/** The kind's own transition, with what holds for every kind that sends events or subscribes to them. */
function transitionOf(
  { main: { live }, transition }: Adapted,
  dependencies: Dependency[],
  formerSource: OwnerReference | undefined,
): Transition | undefined {
  if (formerSource) return { temporary: { spec: live?.spec ?? {}, owner: formerSource } };
  return live && dependencies.some(isNewOutlet) ? { ...transition, waitsForOthers: true } : transition;
}

/**
 * Whether the edit makes the application send its events to this Broker or channel. Either accepts an event that nobody
 * subscribes to, so the edit waits for the Triggers and Subscriptions that the same update brings.
 */
function isNewOutlet({ ref, path, required }: Dependency): boolean {
  return required && /^(Broker|\w*Channel)$/.test(ref.kind) && !["broker", "channel"].includes(path);
}

/** Whether this companion waits for the dependency. Given no companion, it tells whether the main object does. */
function isNeededBy({ neededBy }: Dependency, companion?: Companion): boolean {
  return neededBy && companion ? keyOf({ child: neededBy }) === keyOf(companion) : !neededBy && !companion;
}

/** The provider makes no dry run of an object with an unknown field, so the preview does not fail on the config from before. */
function withRefusedFieldsUnknown(main: AppObject, { fieldsRefusedByOldConfig }: RenderedApp): AppObject {
  const unknownFields = Object.fromEntries(fieldsRefusedByOldConfig.map((field) => [field, UNKNOWN]));
  return { ...main, spec: { ...main.spec, ...unknownFields } };
}

function contentsWriteOf(
  { contents: data, main, contentsChoice: choice, readNewestRevision }: Adapted,
  app: RenderedApp,
): ContentsWrite | undefined {
  if (Object.keys(data).length === 0) return undefined;
  const { spec, live } = choice?.mainIfKept ?? main;
  // The dry run has other names for the contents, which Serving would refuse in a revision that keeps its name.
  const needsDryRunFirst = !live || (isStoredIn(spec, live.spec) === false && !isSet(nameOfTemplate(spec)));
  const contentsChoice = choice && {
    keptNames: choice.keptNames,
    mainIfKept: withRefusedFieldsUnknown(choice.mainIfKept, app),
    problemsIfKept: app.origins.inArgs(choice.problemsIfKept),
    problemsIfNew: app.origins.inArgs(choice.problemsIfNew),
  };
  return { data, needsDryRunFirst, contentsChoice, readNewestRevision };
}

/** For `apply`, once the contents have their names: the version of the write that fits them, with no placeholder left. */
export function versionFor(write: Write, names: ContentNames): { write: Write; problems: Problem[] } {
  const choice = write.contents?.contentsChoice;
  const areKept = choice && isPartOf(choice.keptNames, names);
  const { metadata, spec, ignoreChanges, release } = areKept ? choice.mainIfKept : write;
  const problems = areKept ? choice.problemsIfKept : (choice?.problemsIfNew ?? []);
  return { write: { ...write, metadata, spec: withContentNames(spec, names), ignoreChanges, release }, problems };
}

// The record that describes a kind of application. The pipeline is the same for every kind, and asks the record for what differs.
import type { z } from "zod";
import type { StackChange } from "../../core/component";
import type { Data } from "../../core/data";
import type { Field } from "../../core/fields";
import type { Labels, ObjectRef } from "../../core/objects";
import type { Dependency } from "../../core/owned-objects";
import type { Problem, Problems } from "../../core/problems";
import type { ClusterClient } from "../../kube/client";
import type { FORBIDDEN } from "../../kube/errors";
import type { OwnerReference } from "../../kube/types";
import type { DestinationUrl } from "./addresses";
import type { AppFacts, AppObject, Companion, ContentNames, Contents, PassedOn, RenderedApp } from "./app";
import type { AppSettings } from "./args";
import type { DerivedObjects } from "./derived";
import type { KnativeConfig } from "./knative-config";
import type { Origins } from "./origins";
import type { AppStatus, LiveApp, Readiness } from "./readiness";
import type { Transition } from "./transition";

/** A kind of Kubernetes object that applications write, as their main object or as a companion. */
export interface ObjectType {
  apiVersion: string;
  kind: string;
  /** The kind's name in API paths and in roles, such as `services`. */
  plural: string;
  /** Left out for a kind that has no status to wait for. */
  readiness?: Readiness;
  /** A field of the spec that Knative does not let change, in an object whose replacement loses nothing. */
  replaceOnChange?: string;
  /** The other fields that cannot change. An edit of one is refused. */
  immutable?: Immutable[];
  /** The advice where such an object exists and is someone else's. Left out, the advice is to use another name. */
  ifForeign?: string;
  /** Whether the kind takes events, so that its class has a `ref` and can be a destination. */
  addressable?: boolean;
  /** Whether such an object keeps events that are still to be delivered, so that no other object can take its place. */
  holdsEvents?: boolean;
  /**
   * The annotations to leave on an object that an update gives up on, where Knative could otherwise never delete that object.
   * The next update removes them.
   */
  annotationsAfterFailure?(live: LiveApp): Labels | undefined;
}

export interface Immutable {
  /** The way to the field from the top of the object, such as `["spec", "config"]`. */
  keys: string[];
  /** For a field that Knative fills in from its config: whether leaving the field out may give it its stored value. */
  mayBeDefault?(stored: unknown, stack: StackChange): boolean;
  /** Why the field must not change, where Knative does not refuse the change itself. */
  reason?: string;
}

/**
 * The members follow the order of the pipeline. `Spec` is the type of the main object's spec, and `Seen` is whatever the
 * kind's own `observe` hands to its `plan`.
 */
export interface Kind<
  Settings extends AppSettings = AppSettings,
  Outputs = Data,
  Spec = Data,
  Seen = unknown,
> extends ObjectType {
  /** The name of the kind's class, such as `KnativeService`. */
  className: string;

  shape: z.ZodType<Settings>;
  /** The shape of its objects' names, where that is stricter than Kubernetes' usual one. */
  names?: z.ZodType<string>;
  /**
   * A Trigger belongs to the KnativeBroker in its arg `broker`, and gets that Broker's namespace and provider unless it names
   * its own. This names such an arg and its class. A destination is never one, so that editing a destination moves nothing.
   */
  belongsTo?: { arg: string; className: string };

  /** The args that only `plan` writes into the spec, each with its path there. The command hides that path for a secret arg. */
  plannedPaths?: Record<string, string>;

  /** Whether the kind writes the address of its `sink` into its object, and so needs the fact `sinkUrl`. */
  resolvesSink?: boolean;

  /** Notes in `origins` which arg each part came from, so that `validate` and `check` can use the paths of the object. */
  render(settings: Settings, facts: AppFacts, origins: Origins): Draft;
  /** What Knative's webhook would refuse. It is given the rendered object, so that the raw `spec` is checked too. */
  validate?(main: AppObject<Spec>, config: KnativeConfig): Problem[];
  /** The mistakes that the webhook admits, and that show only beside Knative's config. */
  checkUnderConfig?(app: AppToValidate<Settings, Spec>, config: KnativeConfig): Problems;
  /** The checks that need the args or the facts. `found` holds the problems so far. */
  check?(settings: Settings, main: AppObject<Spec>, facts: AppFacts, found: Problem[]): Problems;
  companions?: {
    types: ObjectType[];
    /** In the order in which they are written. */
    render(settings: Settings, main: AppObject<Spec>, facts: AppFacts): Companion[];
  };
  /** For a kind that runs a pod: the keys that lead from the spec to the object that has the pod's `template`. */
  podAt?: string[];

  /** Reads what the kind needs to know beside its own objects, its namespace and its destinations. */
  observe?(
    app: AppOnCluster<Settings, Spec>,
    client: ClusterClient,
  ): Promise<{ seen?: Seen; dependencies?: Dependency[] }>;
  /** The checks that need other objects of the cluster, and whose findings change no write. */
  inspect?(app: AppOnCluster<Settings, Spec>, client: ClusterClient): Promise<Inspection>;
  /**
   * Puts into the main object what only the cluster can tell, such as the address of a Service's sink. It is pure, and runs
   * before the secret variables leave the pod, as such a value may be part of one.
   */
  fillIn?(app: AppOnCluster<Settings, Spec>, seen: Seen | undefined): { main: AppObject<Spec>; problems: Problem[] };
  /** Adapts the objects to what runs. It is pure. `seen` is undefined where the cluster is not read. */
  plan?(app: AppOnCluster<Settings, Spec>, seen: Seen | undefined): KindPlan<Spec>;
  /**
   * The Broker or channel in the object's namespace that it takes events from. Where the object is replaced, a temporary one
   * takes those events meanwhile.
   */
  subscribesTo?(spec: Spec): ObjectRef | undefined;
  /** Whether one of the kind's transitions has a temporary object, so that an earlier update may have left one. */
  hasTemporaries?: boolean;
  /** The objects that Knative derives from the main one, where Knative cannot be trusted to keep them up to date. */
  derived?: DerivedObjects<Spec>[];
  /** For the warning about fields that someone has edited on the cluster. */
  handEdits?: {
    /** Whether this difference between the live object and the one that we wrote is not worth a warning. */
    ignores(field: Field, live: object, asWritten: unknown): boolean;
    /** The arg that sets a field, where only the kind knows that. */
    argOf(field: Field): string | undefined;
  };

  outputs: { [Name in keyof Outputs]: StatusOutput<Outputs[Name], Spec> };

  /** For `import`: the ways in which typed args may stand for parts of an object. */
  moves?(object: StoredApp<Spec>): ArgMove[];
  /** For `import`, and to find hand edits: the object without what Knative adds by itself. */
  withoutDefaults?(object: StoredApp<Spec>, wasGiven: (...keys: string[]) => boolean): StoredApp<Spec>;
  /** The fields that `withoutDefaults` removes, and whose default Knative's config can change. `import` keeps a given value. */
  configurableFields?: Field[];
}

export type AppToValidate<Settings = AppSettings, Spec = Data> = Pick<
  RenderedApp<Settings, Spec>,
  "settings" | "main" | "facts"
>;

/** What a kind renders. The pipeline adds the name, the namespace, and the user's labels and annotations. */
export interface Draft {
  /** With the raw `spec` merged in. */
  spec: Data;
  labels?: Labels;
  annotations?: Labels;
  contents?: Contents;
  problems?: Problem[];
  /** How long Knative is asked to spread a rollout over. It is added to the timeout of the readiness wait. */
  rolloutSeconds?: number;
}

/** A rendered application in which each object has what was found on the cluster as its `live`. */
export interface AppOnCluster<Settings = AppSettings, Spec = Data> extends RenderedApp<Settings, Spec> {
  /** Where this update gives the application another name or namespace, the objects that it had before. */
  previousObjects: ObjectRef[];
  /** Whether this is `up` against a real cluster that is not read, as when `cluster-unreadable` is waived. */
  isUpWithoutCluster: boolean;
  /** Whether this is a preview, or a unit test under mocks. */
  writesNothing: boolean;
}

/** What a kind's `inspect` finds. The paths are those of the args. */
export interface Inspection {
  problems?: Problem[];
  /** The objects that the update must not delete. */
  dependencies?: Dependency[];
  /** What the user should know, and no check can find out. */
  note?: string;
}

/** What a kind plans. A member that is left out stays as it was rendered. */
export interface KindPlan<Spec = Data> {
  main?: AppObject<Spec>;
  companions?: Companion[];
  problems?: Problem[];
  /** Where `main` is right only if its contents get new names. */
  contentsChoice?: ContentsChoice<Spec>;
  /** In `up`, what is wrong with the main object although it has become ready. */
  checkReady?(ready: LiveApp<Spec>): Problem[];
  /** For a kind that makes revisions: reads the one that uses the new contents, and so comes to own them. */
  readNewestRevision?: RevisionReader;
  /** For the same kind: reads all its revisions, which come to own the contents that the main object stops using. */
  readRevisions?: (client: ClusterClient) => Promise<{ asOwner: OwnerReference; pod: unknown }[] | typeof FORBIDDEN>;
  /** The writes that come before the main object's, for an edit that would lose events in one write. */
  transition?: Transition<Spec>;
  /** The spec that the main object will have, where Knative adds to the planned one in a way that derived objects show. */
  expectedSpec?: Spec;
  /** The paths of edited fields that Knative admits, and can carry out only in a new object. */
  replacingPaths?: string[];
  /** The URLs that the application goes on sending to, although its spec no longer has them. */
  keptUrls?: DestinationUrl[];
  passesOn?: PassedOn;
  /** What a KnativeStack would have told and the kind has read from the cluster instead, such as the defaults for Brokers. */
  factsFromCluster?: StackChange;
}

/**
 * Only Pulumi can tell whether a Secret's data have changed, as we never read them. So the plan has the main object for
 * both cases, and `apply` chooses once the contents are registered and their names are known.
 */
export interface ContentsChoice<Spec = Data> {
  /** The names that the running object uses. */
  keptNames: ContentNames;
  mainIfKept: AppObject<Spec>;
  problemsIfKept: Problem[];
  problemsIfNew: Problem[];
}

/** Gives undefined where the revision cannot be read, or has not appeared within the time. */
export type RevisionReader = (
  client: ClusterClient,
  timeoutMs: number,
) => Promise<{ apiVersion: string; kind: string; name: string; uid: string } | undefined>;

/** An output that follows from the main object's status. It has either `read` or `lookUp`. */
export interface StatusOutput<Value = unknown, Spec = Data> {
  read?(status: AppStatus): Value | undefined;
  /** For a value that is in another object, which the status names. Undefined says that there is no such value. */
  lookUp?(client: ClusterClient, ref: ObjectRef, status: AppStatus): Promise<Value | undefined | typeof FORBIDDEN>;
  /** The part of the object that the value gives away. Where that part is a secret, so is the output. */
  reveals?(object: AppObject<Spec>): unknown;
  /** In a preview, whether the update leaves the output as it is. Left out, every update does. */
  stays?(change: PreviewedChange<Spec>): boolean;
  /** For a unit test whose mock returns no status: what a Knative without a domain would report. */
  mock(object: AppObject<Spec>): Value;
}

export interface PreviewedChange<Spec = Data> extends Pick<StackChange, "movesUrls"> {
  planned: AppObject<Spec>;
  live: LiveApp<Spec>;
  /** Whether the update changes the spec, or may do so. */
  changesSpec: boolean;
  /** Whether the update changes the template, or may do so. */
  changesTemplate: boolean;
}

/** An object as `import` has read it. */
export interface StoredApp<Spec = Data> {
  name: string;
  namespace?: string;
  labels: Labels;
  annotations: Labels;
  spec: Spec;
}

/** Typed args that may take the place of some raw fields. `import` takes them only if they render the same object. */
export interface ArgMove {
  /** The raw fields, each as its keys in the args. The first key is `spec`, `labels` or `annotations`. */
  from: (string | number)[][];
  args: Data;
  /** Whether this move is taken before all others and with no comparison, as the program is wrong without these args. */
  always?: boolean;
}

/** Does nothing but let the compiler infer the record's types. */
export function defineKind<Settings extends AppSettings, Outputs, Spec = Data, Seen = undefined>(
  kind: Kind<Settings, Outputs, Spec, Seen>,
): Kind<Settings, Outputs, Spec, Seen> {
  return kind;
}

export function objectTypesOf(kind: Kind): ObjectType[] {
  return [kind, ...(kind.companions?.types ?? [])];
}

export function objectTypeOf(kind: Kind, object: Pick<ObjectType, "kind">): ObjectType {
  return objectTypesOf(kind).find((type) => type.kind === object.kind) ?? kind;
}

// The record that describes a kind of application. All that is the same for every kind works from it.
import type { z } from "zod";
import type { Retries } from "../../catalog/config/tables/brokers";
import type { Dependency } from "../../core/owned-objects";
import type { ComponentPlan, PartConfig, StackChange } from "../../core/component";
import type { Data } from "../../core/data";
import type { Labels, ObjectRef, Patch } from "../../core/objects";
import type { Problem, Problems } from "../../core/problems";
import type { ClusterClient } from "../../kube/client";
import type { AppSettings } from "./args";
import type { Origins } from "./origins";
import type { AppStatus, LiveApp, Readiness, ReadinessPoll } from "./readiness";
import type { KnativeConfig } from "./knative-config";

/** A kind of Kubernetes object that applications write. */
export interface ObjectType {
  apiVersion: string;
  kind: string;
  /** Its name in API paths and in roles. */
  plural: string;
  /** Left out for an object that has no status to wait for. */
  readiness?: Readiness;
  /** A field of the spec that Knative does not let change, in an object whose replacement loses nothing. */
  replaceOnChange?: string;
  /** The other fields that cannot change, each as its keys from the top of the object. */
  immutable?: Immutable[];
  /** What to do where such an object exists and is someone else's, if not to use another name. */
  ifForeign?: string;
  /** Whether it keeps events that are still to be delivered, so that no other object can take its place. */
  holdsEvents?: boolean;
}

export interface Immutable {
  keys: string[];
  /** For a field that Knative fills in from its config: whether leaving it out may give it the value that it has. */
  mayBeDefault?(stored: unknown, context: AppContext): boolean;
  /** Why it must not change, where Knative does not refuse that itself. */
  reason?: string;
}

export interface PlannedObject extends Pick<ObjectType, "apiVersion" | "kind"> {
  /** The end of the resource's name, after the component's. */
  suffix: string;
  /** The arg that names it. */
  path: string;
  metadata: { name: string; namespace?: string; labels?: Labels; annotations?: Labels };
  spec: Data;
  contents?: Contents;
  /** For a companion of a kind that has no spec, what it has in that one's place, such as a role's `rules`. */
  body?: Data;
  /** Whether it is a companion that the component's own object needs, and so is written before that. */
  comesFirst?: boolean;
}

export const CONTENT_KINDS = ["ConfigMap", "Secret"] as const;
export type ContentKind = (typeof CONTENT_KINDS)[number];

/** The data that an object's revisions have beside their spec. It goes into objects that are new with each change. */
export type Contents = Partial<Record<ContentKind, Labels>>;

/** An object's content, with the raw `spec` merged in. The user's labels and annotations are added to it. */
export interface Rendered extends Pick<PlannedObject, "spec" | "contents"> {
  labels?: Labels;
  annotations?: Labels;
  problems?: Problem[];
}

/** What planning knows beside the args. */
export interface AppContext extends StackChange {
  /** The resource's name. */
  name: string;
  /** The namespace of a new application that names none: the provider's, or that of its kubeconfig's context. */
  namespace: string;
  /** The provider's own `namespace`, where it has one. */
  providerNamespace?: string;
  earlier?: PreviousOutputs;
  /** The retries that the object would have without a `delivery`, where another object decides them. */
  retries?: Retries;
  /** The namespace of the application that this one belongs to. */
  inheritedNamespace?: string;
  /** The component's own object as preflight found it, which is null where there is none. */
  live?: LiveApp | null;
  /** Whether this is an update that goes on without having read the cluster. */
  unread?: boolean;
  /** The config of the kind's part as it was read from the cluster, where no stack has told it. */
  clusterConfig?: PartConfig;
  /** Whether the args take over what runs. */
  adopts?: boolean;
  /** Whether what a stack tells has arrived, which in a constructor it has not. */
  isLoaded?: boolean;
  /** Those of the plan's `texts` that are secrets. */
  secrets?: string[];
  /** The names of the objects that hold the contents, once those are registered. */
  contentNames?: Partial<Record<ContentKind, string>>;
}

/** The outputs of the last update that the component finished. */
export interface PreviousOutputs {
  name: string;
  namespace: string;
  /** The namespace that the program named then, which is empty for none. A state of format 2 lacks it. */
  namedNamespace?: string;
  /** Only what is addressable has it. */
  ref?: ObjectRef;
  /** The auto-named objects that it used, and that Pulumi would have deleted. */
  unretained?: string[];
}

/** What a kind is given when preflight reads the cluster. */
export interface Inspection {
  client: ClusterClient;
  plan: AppPlan;
  /** Each of the plan's objects as it is now. */
  before: (LiveApp | undefined)[];
  /** The component's objects of earlier updates that this one moves away from. */
  left: ObjectRef[];
}

/** What a kind has found on the cluster. */
export interface Inspected {
  dependencies?: Dependency[];
  problems?: Problem[];
  /** What to plan again with. */
  context?: Partial<AppContext>;
  /** The suffixes of the companions that cannot run beside the object that they replace. */
  deleteFirst?: string[];
}

/** An output that is read from the object's status. */
export interface StatusOutput<Value = unknown> {
  read(status: AppStatus): Value | undefined;
  /** In a preview, whether the update leaves it as it is. Left out, it always does. */
  stays?(change: PreviewedChange): boolean;
  /** For a unit test whose mock returns no status: what a Knative without a domain would report. */
  mock(object: PlannedObject): Value;
}

export interface PreviewedChange extends StackChange {
  planned: PlannedObject;
  live: LiveApp;
  /** Whether the update changes the spec, or may do so. */
  changesSpec: boolean;
  /** Whether it changes the template, or may do so. */
  changesTemplate: boolean;
}

export interface Repair extends Patch {
  /** That of the patched object, which is repaired once. */
  uid: string;
}

export interface AppPlan extends ComponentPlan {
  /** The component's own object, and then its companions. */
  objects: [PlannedObject, ...PlannedObject[]];
  /** The args, without those that are wrong. */
  settings: AppSettings;
  context: AppContext;
  adopt: boolean;
  /** The namespace that the args or the provider name, which is empty for none. */
  namedNamespace: string;
  /** The arg that a path in the component's own object came from. */
  argAt(path: string): string;
  /** Whether the verdict would turn on Knative's config, which is not known. */
  wantsConfig: boolean;
  /** The texts that go into a Secret where they are secrets, each by an id. */
  texts(): Map<string, string>;
  /** The plan of the same args with more context. */
  withContext(more: Partial<AppContext>): AppPlan;
}

/** Args that may take the place of some raw fields. `import` takes them only if they render the same. */
export interface ArgMove {
  /** Each as its keys in the args, which start with `spec`, `labels` or `annotations`. */
  from: (string | number)[][];
  args: Data;
  /** Whether it is taken before all others and with no comparison, as the program is wrong without these args. */
  always?: boolean;
}

/** An object as `import` has read it. */
export interface StoredApp {
  name: string;
  namespace?: string;
  labels: Labels;
  annotations: Labels;
  spec: Data;
}

export interface Kind<Settings extends AppSettings = AppSettings, Outputs = Data> extends ObjectType {
  /** The name of its class, such as `KnativeService`. */
  className: string;
  shape: z.ZodType<Settings>;
  /** The shape of its objects' names, where that is stricter than Kubernetes' usual one. */
  names?: z.ZodType<string>;
  /**
   * The arg that takes the application which this one belongs to, in place of its name, and that one's class. It passes on its
   * namespace and its provider, unless this one names its own. A destination never does, so that its edit moves nothing.
   */
  belongsTo?: { arg: string; className: string };

  /** Where it notes the origins of what it renders, the problems of the two checks can have the object's paths. */
  render(settings: Settings, context: AppContext, origins: Origins): Rendered;
  /** What Knative would refuse of the rendered object, so that the raw `spec` is checked too. */
  validate?(own: PlannedObject, rules: KnativeConfig): Problem[];
  /** The object with what follows from the context, such as those of Knative's defaults that its other fields would turn off. */
  complete?(own: PlannedObject, context: AppContext, settings: Settings): PlannedObject;
  /** The checks that need the args, or the completed object. `found` holds the problems so far. */
  check?(settings: Settings, own: PlannedObject, context: AppContext, found: Problem[]): Problems;
  /** For a kind that has contents, the texts that go there if they are secrets. */
  texts?(settings: Settings, spec: Data): Map<string, string>;
  /** How long Knative itself is asked to take over a change, which is added to the wait. */
  rolloutSeconds?(own: PlannedObject): number;
  /** What the applications that belong to this one plan with. */
  passesOn?(plan: AppPlan): Partial<AppContext>;
  /** What it reads in preflight beside its own objects. Its namespace and its destinations are needs without this. */
  inspect?(inspection: Inspection): Promise<Inspected>;
  /** Patches that make Knative act on a change that it overlooks. A preview gives the object as it is now, and the plan. */
  repairs?(reading: ReadinessPoll, preview?: AppPlan): Promise<Repair[]>;
  /** Whether it makes revisions, which become the owners of its contents. */
  hasRevisions?: boolean;
  /** The further objects that serve the kind's own. Each is written after the one before it. */
  companions?: {
    types: ObjectType[];
    render(settings: Settings, own: PlannedObject, context: AppContext): PlannedObject[];
  };
  /** Whether it takes events, so that its class has a `ref` and can be a destination. */
  addressable?: boolean;
  /** For `import`: the ways in which typed args may stand for parts of an object. */
  moves?(object: StoredApp): ArgMove[];
  /** For `import`: the object without what Knative adds to it by itself. */
  withoutDefaults?(object: StoredApp, wasGiven: (...keys: string[]) => boolean): StoredApp;
  outputs: { [Name in keyof Outputs]: StatusOutput<Outputs[Name]> };
}

/** It only has the compiler infer the settings from the shape, and the outputs' types. */
export function defineKind<Settings extends AppSettings, Outputs>(
  kind: Kind<Settings, Outputs>,
): Kind<Settings, Outputs> {
  return kind;
}

export function objectTypesOf(kind: Kind): ObjectType[] {
  return [kind, ...(kind.companions?.types ?? [])];
}

export function objectTypeOf(kind: Kind, object: Pick<ObjectType, "kind">): ObjectType {
  return objectTypesOf(kind).find((type) => type.kind === object.kind) as ObjectType;
}

// What a component tells the engine's guards: the objects that it writes, each with a policy, and those that it only uses.
import type { LiveObject, ObjectRef } from "./objects";
import type { Problem } from "./problems";
import type { ChildId } from "./roles";

/** An object that a component writes. */
export interface OwnedObject extends ObjectRef, GuardPolicy {
  /** The arg that problems with the object are reported on. */
  path: string;
  /** The object as preflight found it, or undefined where it does not exist. */
  live: LiveObject | undefined;
}

/** How the guards treat one object. */
export interface GuardPolicy {
  /** The arg that gives the object its name. Without one, a change of owner is reported on the component's own name. */
  namedBy?: string;
  /**
   * Whether this object is what runs, as a KnativeServing or a Service is. Such objects are written last, so replacing the
   * component's other objects harms nothing until one of these exists.
   */
  runs?: boolean;
  /** Whether Pulumi may delete the object and create it again, so that no guard objects. */
  replaceable?: boolean;
  /** The refusal of a preview that replaces the object, where deleting it takes other objects along. */
  ifReplaced?: Problem;
  /**
   * Has the engine itself refuse to replace the object, even in an update without a preview. The price is that an object
   * which the state has lost cannot simply be written again. `ifLost` is the refusal that says so.
   */
  blockReplacement?: { ifLost?: Problem };
  /** Whether the stack's state holds the object, where the component knows that. */
  inState?: boolean;
  /** Whether the object may pass to this component from another of the program. Its resource then gets an alias. */
  transferable?: boolean;
  /** Whether the object is the component's although it lacks the owner annotation, as Kubernetes wrote it again during its deletion. */
  leftOver?: boolean;
}

/** Something that only one component of a program may manage on a cluster, such as Serving, or one domain. */
export interface ExclusiveKey {
  key: string;
  /** The refusal for the second component. `firstUrn` is the URN of the first, and `server` the cluster's address. */
  ifTaken(firstUrn: string, server: string): Problem;
}

/** An object that a component uses and does not write, such as a Trigger's subscriber. No update may delete it. */
export interface Dependency {
  ref: ObjectRef;
  /** The arg that names the object. */
  path: string;
  /** What uses the object, such as `the revision hello-00001`, where that is not the component's main object. */
  user?: string;
  /** Whether the object must be there before the component writes. Otherwise the readiness wait shows its absence. */
  required: boolean;
  /** The child that waits for the object, where that is not the component's main one. */
  neededBy?: ChildId;
  /** Whether the object may take minutes to appear after the program has asked for it, as a certificate's Secret does. */
  isSlow?: boolean;
  /** Whether a controller may make the object, so that a preview cannot count on its absence. */
  mayAppear?: boolean;
  /** Whether Kubernetes refuses a new pod without the object, as it does without a ServiceAccount. */
  admitsPod?: boolean;
  /** The type of the condition that says that the object can be used, if that is not `Ready`. */
  usableWhen?: string;
  /** What keeps an object with this spec from serving its purpose, although the object exists. */
  flawIn?(spec: unknown): Problem | undefined;
  /** The advice where the object is absent. Left out, the advice is to correct its name. */
  ifAbsent?: string;
  /** The refusal of an update that deletes the object, where the usual `in-use` would not tell the harm. */
  ifDeleted?: Problem;
  /** Whether `ifDeleted` also refuses a replacement, in which Pulumi deletes the object and makes it again. */
  isIrreplaceable?: boolean;
}

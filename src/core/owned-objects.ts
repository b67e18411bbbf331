// What a component tells the engine's guards: the objects that it writes to, and a policy for each.
import type { LiveObject, ObjectRef } from "./objects";
import type { Problem } from "./problems";

/** An object that a component's plan writes to. */
export interface OwnedObject extends ObjectRef, GuardPolicy {
  /** The arg that problems with it are reported on. */
  path: string;
  /** The object as preflight found it, or undefined where it does not exist. */
  live: LiveObject | undefined;
}

/** How the guards treat one object. */
export interface GuardPolicy {
  /** The arg that gives the object its name. Without one, a change of owner is put down to the component's own name. */
  namedBy?: string;
  /** Whether it is what runs. Such objects are written last, so until one exists a replacement harms nothing. */
  runs?: boolean;
  /** Whether Pulumi may delete it and create it again, so that no guard objects. */
  replaceable?: boolean;
  /** The refusal of a preview that replaces it, for an object whose deletion takes others along. */
  ifReplaced?: Problem;
  /**
   * Has the engine itself refuse to replace the object, in an update without a preview too. The price is that an object
   * which the state has lost cannot simply be written again, and `ifLost` is the refusal that says so.
   */
  blockReplacement?: { ifLost?: Problem };
  /** Whether the stack's state holds it, where the component knows that. */
  inState?: boolean;
  /** Whether it may pass from another component of the program to this one, whose child then has an alias for that. */
  transferable?: boolean;
  /** Whether it is the component's although it bears no stamp, as when Kubernetes wrote it again during its deletion. */
  leftOver?: boolean;
}

/** Something that only one component of a program may manage on a cluster. */
export interface ExclusiveKey {
  key: string;
  /** `holder` is the URN of the component that came first. */
  ifTaken(holder: string, server: string): Problem;
}

/** An object that a component uses and does not write. No update may delete it. */
export interface Dependency {
  ref: ObjectRef;
  /** The arg that names it. */
  path: string;
  /** What uses it, where that is not the component's own object, such as `the revision hello-00001`. */
  user?: string;
  /** Whether it must be there before the component writes. Otherwise its absence is left to the gate. */
  required: boolean;
  /** The end of the resource's name of the child that waits for it, where that is not the first. */
  of?: string;
  /** Whether what the program does to make it may take minutes, as with a certificate. */
  isSlow?: boolean;
  /** Whether a controller may make it, so that a preview cannot count on its absence. */
  mayAppear?: boolean;
  /** Whether Kubernetes refuses a new pod without it, as without a ServiceAccount. */
  admitsPod?: boolean;
  /** The type of the condition that says that it can be used, if that is not `Ready`. */
  usableWhen?: string;
  /** What to do where it is absent, if not to correct its name. */
  ifAbsent?: string;
}

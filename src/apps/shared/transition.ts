// Some edits lose events if they are made in one write. A kind plans a transition for those: the writes that come first.
import type { Data } from "../../core/data";
import type { ObjectRef } from "../../core/objects";
import type { OwnerReference } from "../../kube/types";
import type { AppObject } from "./app";
import type { LiveApp } from "./readiness";

/** The members are in the order in which they take place. The object's own write follows them. */
export interface Transition<Spec = Data> {
  /** A second object of the same kind, which carries the events meanwhile. It is removed at the end of the update. */
  temporary?: {
    spec: Spec;
    /**
     * The object with which Kubernetes deletes the temporary one. Where the update deletes this owner, the temporary
     * object stays until then. Left out, the owner is the application's own object.
     */
    owner?: OwnerReference;
  };
  steps?: Step<Spec>[];
  /**
   * Whether the object's own write waits until the rest of the update has come as far as it can. A Trigger that stops
   * taking some events must wait for the Trigger that takes them from now on.
   */
  waitsForOthers?: boolean;
}

/** A write of the application's object before its final one. The next write waits until the object is ready again. */
export interface Step<Spec = Data> {
  /** The fields of the spec that differ from those that the program had so far. */
  fields: Spec;
  /** Whether the next write also waits for the events that were on their way before this one. */
  drains?: boolean;
}

/** The label of every temporary object. Its annotation of the same name has the name of the application's object. */
export const TEMPORARY = "knative-stack/temporary";

/** The name is short, as Eventing makes longer names from it, and no other edit of any object gets the same. */
export function temporaryRefOf({ apiVersion, kind, metadata }: AppObject<unknown>, live: LiveApp<unknown>): ObjectRef {
  const { uid, generation } = live.metadata;
  return { apiVersion, kind, name: `temporary-${uid.slice(0, 8)}-${generation}`, namespace: metadata.namespace };
}

export function isTemporary({ name }: ObjectRef): boolean {
  return /^temporary-[\da-f]{8}-\d+$/.test(name);
}

/** A temporary object that is on the cluster. */
export interface Temporary {
  ref: ObjectRef;
  spec: Data;
  owner: OwnerReference;
  /** The name of the application's object. */
  standsInFor: string;
}

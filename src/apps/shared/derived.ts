// Knative derives further objects from an application's, and those do the work: a Trigger has a Subscription, and a
// ContainerSource has a Deployment. Eventing's controllers often fail to carry an edit over to them. Most compare only the
// fields that are still set, and so overlook a removal while everything stays Ready:
//
//   The Broker before the edit       delivery: { retry: 3, deadLetterSink: { uri: "http://lost" } }
//   The Broker after the edit        delivery: { retry: 3 }
//   Its channel, still               delivery: { retry: 3, deadLetterSink: { uri: "http://lost" } }
//
// So a kind's record lists its derived objects. The pipeline repairs each that is out of date, and waits until none is.
import { at, type Data, isData, mapValues, pick, sameData } from "../../core/data";
import type { Labels, ObjectRef } from "../../core/objects";
import type { OwnerReference } from "../../kube/types";
import type { LiveApp, ReadinessPoll } from "./readiness";

/** The derived objects of one sort that a kind has, such as the Subscriptions of a Broker's Triggers. */
export interface DerivedObjects<Spec = Data> {
  /**
   * Reads the objects, and compares each with `spec`. Before the write and in a preview, that is the spec that the
   * application's object will have. After the write, it is the spec that the object has.
   */
  read(poll: ReadinessPoll<Spec>, spec: Spec): Promise<Derived[]>;
  /** Whether Knative may get this edit wrong. Such an edit is not made where the objects may not be read. */
  isAtRisk(before: Spec, after: Spec): boolean;
}

export interface Derived {
  /** The object's API version and kind, which the items of a list lack. */
  type: Pick<ObjectRef, "apiVersion" | "kind">;
  live: LiveApp;
  /** What the object has from before an edit, such as `delivery`. Undefined where the object is up to date. */
  outdated?: string;
  /** For an outdated object: the patch to write before the application's object, to keep the controller from doing harm. */
  hold?: PatchFields;
  /** For an outdated object: the patches to write afterwards, in this order. Empty where the controller needs no help. */
  repair?: PatchFields[];
}

/**
 * The fields of a server-side apply. All patches of derived objects have one field manager. So a patch that leaves a field
 * out removes the field, if an earlier patch has made that manager its only owner.
 */
export interface PatchFields {
  metadata?: { labels?: Labels; annotations?: Labels; ownerReferences?: OwnerReference[]; finalizers?: string[] };
  spec?: Data;
}

/** Whether `actual` has a field, or an entry of a list, that `wanted` lacks. */
export function hasMoreThan(actual: unknown, wanted: unknown): boolean {
  if (typeof actual !== "object" || actual === null) return actual !== undefined && wanted === undefined;
  return Object.entries(actual).some(([key, inner]) => hasMoreThan(inner, (wanted as Data | undefined)?.[key]));
}

/**
 * The specs of the patches that give a spec exactly the `wanted` fields. A key of `wanted` whose value is undefined is removed.
 *
 * A patch cannot remove a field that a controller owns. But a patch that changes a field's value becomes the field's only
 * owner. So where fields must go, a first patch gives each of them `otherValue`, and the second patch leaves them out.
 */
export function rewriting(spec: Data, wanted: Data, otherValue: (key: string, value: unknown) => unknown): Data[] {
  const withDroppedChanged = (actual: unknown, kept: unknown, key: string): unknown => {
    if (isData(actual)) return mapValues(actual, (inner, each) => withDroppedChanged(inner, at(kept, each), each));
    return kept === undefined ? otherValue(key, actual) : actual;
  };
  const actual = pick(spec, Object.keys(wanted));
  const first = withDroppedChanged(actual, wanted, "spec") as Data;
  return sameData(first, actual) ? [wanted] : [first, wanted];
}

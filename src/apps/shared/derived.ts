// Knative derives further objects from an application's, and those do the work: a Trigger has a Subscription, and a
// ContainerSource has a Deployment. Eventing's controllers often fail to carry an edit over to them. Most compare only the
// fields that are still set, and so overlook a removal while everything stays Ready:
//
//   The Broker before the edit       delivery: { retry: 3, deadLetterSink: { uri: "http://lost" } }
//   The Broker after the edit        delivery: { retry: 3 }
//   Its channel, still               delivery: { retry: 3, deadLetterSink: { uri: "http://lost" } }
//
// So a kind's record lists its derived objects. The pipeline repairs each that is out of date, and waits until none is.
import { at, type Data, isData, mapValues, pick } from "../../core/data";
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
  /** For the preview role: the resources that `read` needs from an API group that has no kind of application. */
  foreignResources?: { group: string; plurals: string[] };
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
 * Whether Eventing takes `actual` for `wanted`, although `actual` has more. To Eventing an absent field matches anything, and
 * so does the absent end of a list.
 */
export function isOverlooked(wanted: unknown, actual: unknown): boolean {
  const matches = (part: unknown, whole: unknown): boolean =>
    typeof part === "object" && part !== null
      ? Object.entries(part).every(([key, inner]) => matches(inner, (whole as Data | undefined)?.[key]))
      : part === undefined || part === null || part === "" || part === whole;
  return hasMoreThan(actual, wanted) && matches(wanted, actual);
}

/** What `rewriting` may write for a moment, on the way to a removal. The webhook must admit it, and it must do no harm. */
export interface Interim {
  /** Another value for a field. */
  otherValue(field: string, value: unknown): unknown;
  /** Plain fields for an object such as `deadLetterSink`, with which that object is valid once it has lost its inner objects. */
  plainFieldsOf(field: string): Data;
}

/**
 * The specs of the patches that give a spec exactly the `wanted` fields. A key of `wanted` whose value is undefined is removed.
 *
 * A patch cannot remove a field that a controller owns. But a patch that changes a field's value becomes the field's only
 * owner, so the first patch changes each field that must go. An object goes when it loses its last field, but that leaves the
 * object around it empty. So each further patch removes one level:
 *
 *   As it is       deadLetterSink: { ref: { name: "lost" } }
 *   1.             deadLetterSink: { ref: { name: "lostx" } }
 *   2.             deadLetterSink: { uri: "http://lost" }
 *   3.             no deadLetterSink
 */
export function rewriting(spec: Data, wanted: Data, interim: Interim): Data[] {
  const withDroppedChanged = (actual: unknown, kept: unknown, field: string): unknown => {
    if (isData(actual)) return mapValues(actual, (inner, each) => withDroppedChanged(inner, at(kept, each), each));
    return kept === undefined ? interim.otherValue(field, actual) : actual;
  };
  const withOneLevelLess = (actual: Data, kept: Data): Data => {
    const inner = Object.entries(actual).flatMap(([field, value]): [string, Data][] => {
      if (!isData(value)) return [];
      const stays = kept[field];
      if (isData(stays)) return [[field, withOneLevelLess(value, stays)]];
      return Object.values(value).some(isData) ? [[field, withOneLevelLess(value, interim.plainFieldsOf(field))]] : [];
    });
    return { ...kept, ...Object.fromEntries(inner) };
  };

  const actual = pick(spec, Object.keys(wanted));
  if (!hasMoreThan(actual, wanted)) return [wanted];
  const specs = [withDroppedChanged(actual, wanted, "spec") as Data];
  while (hasMoreThan(specs.at(-1), wanted)) specs.push(withOneLevelLess(specs.at(-1) as Data, wanted));
  return specs;
}

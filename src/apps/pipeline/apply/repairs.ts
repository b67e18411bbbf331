// Makes the objects that Knative derives from an application's object follow an edit. shared/derived.ts says why they may not.
import type { Data } from "../../../core/data";
import { describeObject, type ObjectRef, refOf } from "../../../core/objects";
import { hasUnknown } from "../../../core/unknown";
import type { Reporter } from "../../../engine/report";
import { FORBIDDEN } from "../../../kube/errors";
import type { Pending } from "../../../kube/health";
import type { Derived, DerivedObjects } from "../../shared/derived";
import { describeCondition, doubtful, type ReadinessPoll, readyOf } from "../../shared/readiness";
import type { Patcher } from "./patches";

const WHAT_IS_CHECKED = "whether an edit has reached the objects that Knative derives";

/** The derived objects as they stand to `spec`, which the polled object is about to get. */
export async function readBeforeWrite(
  sorts: DerivedObjects[],
  poll: ReadinessPoll,
  spec: Data,
  report: Reporter,
): Promise<Derived[]> {
  if (hasUnknown(spec)) return [];
  const reads = sorts.map(async (sort) => {
    const reading = sort.isAtRisk(poll.live.spec ?? {}, spec) ? sort.read(poll, spec) : readIfAllowed(sort, poll, spec);
    return (await reading.catch(report.unreadable)) ?? [];
  });
  return (await Promise.all(reads)).flat();
}

async function readIfAllowed(sort: DerivedObjects, poll: ReadinessPoll, spec: Data): Promise<Derived[]> {
  const found = await sort.read(poll, spec).catch(poll.client.unlessForbidden(WHAT_IS_CHECKED));
  return found === FORBIDDEN ? [] : found;
}

export async function hold(patch: Patcher, derived: Derived[]): Promise<void> {
  await Promise.all(derived.map((each) => each.outdated && each.hold && patch(refTo(each), each.hold)));
}

export async function repair(patch: Patcher, derived: Derived[]): Promise<void> {
  const repairs = derived.map(async (each) => {
    for (const fields of (each.outdated && each.repair) || []) await patch(refTo(each), fields);
  });
  await Promise.all(repairs);
}

/**
 * Gives a function for each poll of one readiness wait. That function repairs each outdated object once, and gives the first
 * object that is still outdated, or not ready again. Call it once the controller has seen the write: until then the
 * controller would act on the application's object as it was.
 */
export function repairer(sorts: DerivedObjects[], patch: Patcher): (poll: ReadinessPoll) => Promise<Pending[]> {
  const repaired = new Set<string>();
  return async (poll) => {
    const { live, before } = poll;
    const derived = (await Promise.all(sorts.map((sort) => readIfAllowed(sort, poll, live.spec ?? {})))).flat();
    const due = derived.filter((each) => each.outdated && each.repair?.length && !repaired.has(each.live.metadata.uid));
    for (const each of due) repaired.add(each.live.metadata.uid);
    await repair(patch, due);
    const isEdited = live.metadata.generation !== before?.metadata.generation || repaired.size > 0;
    return derived.flatMap((each) => pendingDerived(each, isEdited)).slice(0, 1);
  };
}

function pendingDerived(derived: Derived, isEdited: boolean): Pending[] {
  const { live, outdated } = derived;
  const what = describeObject(refTo(derived));
  if (outdated) return [doubtful(what, `it still has the old ${outdated}`)];
  const ready = readyOf(live);
  if (!isEdited || !ready) return [];
  if (live.status?.observedGeneration !== live.metadata.generation)
    return [doubtful(what, "no controller has seen its change yet")];
  return ready.status === "True" ? [] : [doubtful(what, describeCondition(ready))];
}

function refTo({ type, live }: Derived): ObjectRef {
  return refOf({ ...type, metadata: live.metadata });
}

// Rearranges the steps of a Sequence, or the branches of a Parallel, with no event lost.
//
// Eventing keeps a channel and a Subscription for each position, and edits them one by one. An event that is on its way
// meanwhile would skip a step or miss a branch. So the events take a detour through a temporary flow, which has the new
// arrangement. For a Sequence that goes from [a, b] to [a, x, b]:
//
//   1. The temporary Sequence is made            [a, x, b]
//   2. The first step leads to it                [temporary, b]       It answers with no event, so b gets no more.
//   3. Once b has had the last event             [temporary, x, b]
//   4. The Sequence's own write                  [a, x, b]
import { type Data, entriesOf, sameData } from "../../../core/data";
import { problem } from "../../../core/problems";
import { hasUnknown } from "../../../core/unknown";
import type { AppObject } from "../../shared/app";
import type { KindPlan } from "../../shared/kind";
import { readyOf } from "../../shared/readiness";
import { referencesIn } from "../../shared/references";
import type { ChannelTemplate, Destination } from "../../shared/specs";
import { withNamespaces } from "../../shared/stored";
import { isTemporary, temporaryRefOf } from "../../shared/transition";
import { IN_MEMORY_TEMPLATE } from "./channels";

type FlowSpec = Data & { channelTemplate?: ChannelTemplate };

/** What is particular to a Sequence or a Parallel. Each function gets the spec that runs, and the planned one. */
export interface Flow<Spec> {
  /** The arg, and the field of the spec, that has the list. */
  list: "steps" | "branches";
  /** Whether events may be lost unless they take the detour. */
  isRearranged(before: Spec, after: Spec): boolean;
  /** The spec of the temporary flow. */
  detour(before: Spec, after: Spec): Spec;
  /** The old list and the new one, in each of which the events go to `detour`. */
  diverted(before: Spec, after: Spec, detour: Destination): [Spec, Spec];
}

export function planDetour<Spec extends FlowSpec>(flow: Flow<Spec>, main: AppObject<Spec>): KindPlan<Spec> {
  const { live, kind, metadata } = main;
  if (!live?.spec || hasUnknown(main.spec)) return {};
  const before = withNamespaces(live.spec, String(metadata.namespace)) as Spec;
  const after = withNamespaces(main.spec, String(metadata.namespace)) as Spec;
  const wasStopped = referencesIn(before, "", "").some(({ ref }) => ref.kind === kind && isTemporary(ref));
  // A flow that is not ready could never be awaited on its detour, and the edit may well be what mends it.
  if (!wasStopped && (readyOf(live)?.status !== "True" || !flow.isRearranged(before, after))) return {};

  const { channelTemplate = IN_MEMORY_TEMPLATE } = before;
  if (channelTemplate.kind !== IN_MEMORY_TEMPLATE.kind) {
    const cause = `events wait in a ${channelTemplate.kind} for a position in this list, and nothing tells when the last has gone. After this edit they would reach another destination, or none`;
    const fix = [
      `Leave it as it is, and add a second ${kind} with the new ${flow.list}. Point the senders at that one. Remove the old one once it has delivered its events.`,
      `If no event waits and none is sent, waive "unsafe-move:${metadata.name}" for one update.`,
    ];
    return {
      problems: [problem("unsafe-move", { path: flow.list, cause, fix: fix.join("\n"), subject: metadata.name })],
    };
  }
  const temporary = { spec: { ...flow.detour(before, after), channelTemplate } };
  // After a stopped update, the program may lack all that the detour had.
  if (entriesOf(temporary.spec[flow.list]).length === 0) return {};
  const [oldList, newList] = flow.diverted(before, after, { ref: temporaryRefOf(main, live) });
  return { transition: { temporary, steps: [{ fields: oldList, drains: true }, { fields: newList }] } };
}

export function isSameDestination(one: Destination | undefined, other: Destination | undefined): boolean {
  return sameData({ ref: one?.ref, uri: one?.uri }, { ref: other?.ref, uri: other?.uri });
}

/** Whether some destination leaves its position in the list, and gets another. */
export function hasMoved(before: (Destination | undefined)[], after: (Destination | undefined)[]): boolean {
  const left = before.filter((each, index) => each && !isSameDestination(each, after[index]));
  const come = after.filter((each, index) => !isSameDestination(each, before[index]));
  return come.some((each) => left.some((other) => isSameDestination(each, other)));
}

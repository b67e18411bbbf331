// Edits a Trigger's filter with no event lost. Say that two Triggers swap their filters:
//
//                    Before     After its step      After its own write
//   Trigger a        type x     type x or y         type y
//   Trigger b        type y     type x or y         type x
//
// Each own write waits for the rest of the update, and so for the other Trigger's step. At every moment, some Trigger takes
// each of the two types.
import { sameData } from "../../core/data";
import { hasUnknown } from "../../core/unknown";
import type { AppObject } from "../shared/app";
import { readyOf } from "../shared/readiness";
import type { Filter, TriggerSpec } from "../shared/specs";
import { withNamespaces } from "../shared/stored";
import type { Transition } from "../shared/transition";

/** Undefined unless the edit may make the Trigger stop taking some events. */
export function planFilterEdit({ spec, live, metadata }: AppObject<TriggerSpec>): Transition<TriggerSpec> | undefined {
  if (!live?.spec || hasUnknown(spec) || live.spec.broker !== spec.broker) return undefined;
  const before = conditionsOf(live.spec);
  const after = conditionsOf(spec);
  const isSubsetOf = (some: Filter[], all: Filter[]): boolean =>
    some.every((condition) => all.some((other) => sameData(condition, other)));
  if (isSubsetOf(after, before)) return undefined;

  const subscriberOf = ({ subscriber }: TriggerSpec): unknown => withNamespaces(subscriber, String(metadata.namespace));
  // With another subscriber, the step would send the new events to the old one.
  const keepsSubscriber = sameData(subscriberOf(live.spec), subscriberOf(spec));
  const needsStep = keepsSubscriber && !isSubsetOf(before, after) && readyOf(live)?.status === "True";
  const fields = { filters: [{ any: [{ all: before }, { all: after }] }] };
  return { steps: needsStep ? [{ fields }] : [], waitsForOthers: true };
}

/** What an event must all meet. An attribute with an empty value in `filter` need only be there. */
function conditionsOf({ filters = [], filter }: TriggerSpec): Filter[] {
  if (filters.length > 0) return filters;
  return Object.entries(filter?.attributes ?? {}).map(([name, value]) =>
    value === "" ? { cesql: `EXISTS ${name}` } : { exact: { [name]: value } },
  );
}

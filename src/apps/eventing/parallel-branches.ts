// How an edit of a Parallel's branches takes effect. Eventing derives two Subscriptions from each branch:
//
//   the Parallel's channel  →  <name>-kn-parallel-filter-0  →  the branch's channel  →  <name>-kn-parallel-0  →  the subscriber
//
// Its controller can create and delete them. But its update lacks a `resourceVersion`, so the API server refuses every one.
import { sameData } from "../../core/data";
import { mapAt } from "../../core/marks";
import type { ObjectRef } from "../../core/objects";
import { isOwnedBy } from "../../kube/objects";
import type { AppObject } from "../shared/app";
import type { DerivedObjects } from "../shared/derived";
import type { Branch, ChannelTemplate, ParallelSpec, SubscriptionSpec } from "../shared/specs";
import { withNamespaces } from "../shared/stored";
import { type Flow, hasMoved, isSameDestination } from "./shared/detour";
import { compareSubscription, listSubscriptions } from "./shared/subscriptions";

export const BRANCH_SUBSCRIPTIONS: DerivedObjects<ParallelSpec> = {
  isAtRisk: (before, after) => !sameData([before.branches, before.reply], [after.branches, after.reply]),
  async read({ client, ref, live }, spec) {
    const owned = (await listSubscriptions(client, ref.namespace)).filter(isOwnedBy(live.metadata));
    const wanted = subscriptionsOf(ref, spec, live.spec?.channelTemplate);
    return owned.flatMap((subscription) => {
      const fields = wanted.get(subscription.metadata.name);
      return fields ? compareSubscription(subscription, fields) : [];
    });
  },
};

/** By its name, the fields that each Subscription of a Parallel should have. */
function subscriptionsOf(
  { name, namespace }: ObjectRef,
  { branches = [], reply: usualReply }: ParallelSpec,
  { apiVersion, kind }: ChannelTemplate = {},
): Map<string, SubscriptionSpec> {
  const entries = branches.flatMap(({ filter, subscriber, reply = usualReply, delivery }, index) => {
    const channel = { ref: { apiVersion, kind, name: `${name}-kn-parallel-${index}`, namespace } };
    return Object.entries<SubscriptionSpec>({
      [`${name}-kn-parallel-filter-${index}`]: { subscriber: filter ?? channel, reply: filter && channel },
      [`${name}-kn-parallel-${index}`]: { subscriber, reply, delivery },
    });
  });
  return new Map(entries);
}

function isSameBranch(one: Branch | undefined, other: Branch | undefined): boolean {
  return isSameDestination(one?.filter, other?.filter) && isSameDestination(one?.subscriber, other?.subscriber);
}

/**
 * On the detour, the temporary Parallel is the filter of each branch that changes. It answers with no event, and so keeps
 * the branch closed. It gets each event once from each such branch, so its subscribers get duplicates.
 */
export const BRANCHES: Flow<ParallelSpec> = {
  list: "branches",
  isRearranged({ branches: before = [] }, { branches: after = [] }) {
    const fields = ["filter", "subscriber"] as const;
    // For a moment, the old filter would let events through to the new subscriber.
    const replacesBoth = (branch: Branch, index: number): boolean =>
      index < before.length && fields.every((field) => !isSameDestination(branch[field], before[index]?.[field]));
    return (
      after.some(replacesBoth) ||
      fields.some((field) =>
        hasMoved(
          before.map((each) => each[field]),
          after.map((each) => each[field]),
        ),
      )
    );
  },
  detour: ({ branches: before = [] }, { branches: after = [], reply }) => ({
    branches: after.filter((branch, index) => !isSameBranch(branch, before[index])),
    reply,
  }),
  diverted({ branches: before = [] }, { branches: after = [] }, filter) {
    const closeChanged = (branches: Branch[], others: Branch[]): ParallelSpec => ({
      branches: branches.map((branch, index) => (isSameBranch(branch, others[index]) ? branch : { ...branch, filter })),
    });
    return [closeChanged(before, after), closeChanged(after, before)];
  },
};

/**
 * Eventing fills in the namespace of a dead-letter sink's reference in a Subscription, and not in a branch. It would then try
 * for ever to update the Subscription, and the Parallel would never be ready.
 */
export function withDeadLetterNamespaces(parallel: AppObject<ParallelSpec>): AppObject<ParallelSpec> {
  const { spec, metadata } = parallel;
  const inNamespace = (delivery: unknown): unknown => withNamespaces(delivery, String(metadata.namespace));
  return { ...parallel, spec: mapAt(spec, ["branches", "[]", "delivery"], inNamespace) as ParallelSpec };
}

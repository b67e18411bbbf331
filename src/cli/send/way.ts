// Works out an event's way from the objects on the cluster, as a tree of hops.
import type { Attributes } from "../../apps/eventing/shared/cesql-evaluate";
import { mayAnswer } from "../../apps/eventing/shared/dead-ends";
import { arrivedAtBroker, type Filters, matchEvent } from "../../apps/eventing/shared/match";
import type { ListedApp } from "../../apps/shared/listing";
import { at, type Data, entriesOf, isData, mapValues } from "../../core/data";
import { describeObject, groupOf } from "../../core/objects";
import { destinationOf, type Place } from "../flow/routes";
import { SECRET, touchesSecret, withSecretsHidden } from "../flow/secrets";
import type { Objects } from "./objects";

export interface Hop extends Place {
  /** What it is to the hop before, such as `step 2` or `dead letters`. */
  role?: string;
  /**
   * Worked out. A Trigger `matches`, `does-not-match`, or `may-match` an event that a subscriber has yet to make, and its
   * filter `crashes` on some expressions. Any other hop `gets` an event, or `may-get` one.
   */
  outcome: "gets" | "may-get" | "matches" | "may-match" | "does-not-match" | "crashes";
  /** Worked out: what decides a Trigger's match, or when a hop gets an event. */
  reason?: string;
  /** Seen: why it is not ready. */
  problems: string[];
  /** Seen: why the way from this hop is not known. */
  unread?: string;
  /** Worked out: what else happens at this hop. */
  notes: string[];
  next: Hop[];
}

/** What comes along a part of the way. */
interface Traveller {
  /** Undefined for an event that a subscriber or Eventing makes, whose attributes cannot be known. */
  event?: Attributes;
  isCertain: boolean;
}

interface Leg extends Traveller {
  role?: string;
  reason?: string;
}

const UNKNOWN_EVENT: Traveller = { event: undefined, isCertain: false };
const SECRET_PLACE: Place = { kind: "", name: "a secret destination" };
const REVISITS = {
  open: "The way has passed there before, so events can go round in a circle.",
  done: "The way from there is shown above.",
};
const CHANNEL_BASED = "MTChannelBasedBroker";

export function isChannel(live: ListedApp): boolean {
  return groupOf(live) === "messaging.knative.dev" && live.kind.endsWith("Channel");
}

export function placeOf({ kind, metadata: { namespace, name } }: ListedApp): Place {
  return { kind, namespace, name };
}

export class Way {
  /** The objects that the walk has come to, and whether it is still below each. */
  private readonly visited = new Map<string, "open" | "done">();

  constructor(private readonly objects: Objects) {}

  async from(live: ListedApp, { role, reason, ...traveller }: Leg): Promise<Hop> {
    const outcome = traveller.isCertain ? "gets" : "may-get";
    const problems = await this.objects.problemsOf(live);
    const hop: Hop = { ...placeOf(live), role, outcome, reason, problems, notes: [], next: [] };
    const follow = this.followerOf(live);
    const key = `${describeObject(hop)} ${traveller.event !== undefined}`;
    const visit = follow && this.visited.get(key);
    if (visit) return { ...hop, notes: [REVISITS[visit]] };
    this.visited.set(key, "open");
    await follow?.(hop, live, traveller);
    this.visited.set(key, "done");
    const policies = entriesOf(at(live, "status", "policies")).map(({ name }) => String(name));
    if (policies.length > 0) hop.notes.push(`It takes only what an EventPolicy allows: ${policies.join(", ")}.`);
    return hop;
  }

  private followerOf(live: ListedApp): Way["broker"] | undefined {
    const method = isChannel(live)
      ? "channel"
      : (["broker", "sequence", "parallel"] as const).find((kind) => kind === live.kind.toLowerCase());
    return method && this[method].bind(this);
  }

  private async broker(hop: Hop, broker: ListedApp, { event, isCertain }: Traveller): Promise<void> {
    const brokerClass = broker.metadata.annotations?.["eventing.knative.dev/broker.class"];
    const arrived = event && brokerClass === CHANNEL_BASED ? arrivedAtBroker(event, new Date()) : event;
    const triggers = await this.listeners(hop, "Trigger", (spec) => spec.broker === hop.name);
    for (const trigger of triggers) {
      const spec = shownSpec(trigger);
      const match = matchOf(trigger, arrived);
      const next: Hop = { ...placeOf(trigger), ...match, problems: [], notes: [], next: [] };
      hop.next.push(next);
      if (match.outcome === "does-not-match") continue;
      next.problems = await this.objects.problemsOf(trigger);
      const onward = { event: arrived, isCertain: isCertain && match.outcome === "matches" };
      if (match.outcome !== "crashes") await this.add(next, spec.subscriber, onward);
      await this.addDeadLetters(next, next, spec.delivery ?? shownSpec(broker).delivery);
    }
    if (hop.next.some(({ next }) => next.some((each) => !each.role && mayAnswer(each.kind))))
      hop.notes.push(`If a subscriber answers with an event, that event goes to ${hop.kind} ${hop.name} too.`);
    if (brokerClass !== CHANNEL_BASED && triggers.length > 0)
      hop.notes.push(`A Broker of the class ${brokerClass} has its own filter code, which may differ in rare cases.`);
  }

  private async channel(hop: Hop, channel: ListedApp, traveller: Traveller): Promise<void> {
    // A Subscription may name a Channel, or the channel of the same name that stands behind it.
    for (const live of await this.listeners(hop, "Subscription", (spec) => at(spec, "channel", "name") === hop.name)) {
      const { subscriber, reply, delivery = shownSpec(channel).delivery } = shownSpec(live);
      const problems = await this.objects.problemsOf(live);
      const next: Hop = { ...placeOf(live), outcome: hop.outcome, problems, notes: [], next: [] };
      hop.next.push(next);
      const first = await this.add(next, subscriber, traveller);
      await this.addAfter(first, next, reply, { ...traveller, role: "reply" });
      await this.addDeadLetters(next, next, delivery);
    }
  }

  private async sequence(hop: Hop, flow: ListedApp, traveller: Traveller): Promise<void> {
    const spec = shownSpec(flow);
    let last: Hop | undefined;
    for (const [index, step] of entriesOf(spec.steps).entries()) {
      last = await this.addAfter(last, hop, step, { ...traveller, role: `step ${index + 1}` });
      if (!last) return;
      await this.addDeadLetters(last, hop, step.delivery);
    }
    await this.addAfter(last, hop, spec.reply, { ...traveller, role: "reply" });
  }

  private async parallel(hop: Hop, flow: ListedApp, traveller: Traveller): Promise<void> {
    const spec = shownSpec(flow);
    for (const [index, branch] of entriesOf(spec.branches).entries()) {
      const role = `branch ${index + 1}`;
      const filter = await this.add(hop, branch.filter, { ...traveller, role: `${role} filter` });
      const subscriber = await this.addAfter(filter, hop, branch.subscriber, { ...traveller, role });
      if (!subscriber) continue;
      await this.addAfter(subscriber, hop, branch.reply ?? spec.reply, { ...traveller, role: `${role} reply` });
      await this.addDeadLetters(subscriber, hop, branch.delivery);
    }
  }

  private async listeners(hop: Hop, kind: string, listens: (spec: Data) => boolean): Promise<ListedApp[]> {
    const { objects, forbidden } = await this.objects.of(String(hop.namespace));
    const unread = forbidden.find((resource) => resource.startsWith(`${kind.toLowerCase()}s.`));
    const found = objects.filter((each) => each.kind === kind && listens(each.spec ?? {}));
    if (unread) hop.unread = `you may not list ${unread}`;
    else if (found.length === 0) hop.notes.push(`It has no ${kind}.`);
    return found;
  }

  /** Adds the hop to a destination of `owner`, if there is such a destination. */
  private async add(owner: Hop, destination: unknown, leg: Leg, parent = owner): Promise<Hop | undefined> {
    if (!isData(destination)) return undefined;
    const isSecret = JSON.stringify([destination.ref, destination.ref ? "" : destination.uri]).includes(SECRET);
    const place = isSecret ? SECRET_PLACE : destinationOf(destination, owner.namespace, () => undefined);
    if (!place) return undefined;
    const found = isSecret ? "other" : await this.objects.find(destination, String(owner.namespace));
    const hop: Hop =
      typeof found === "object"
        ? await this.from(found, leg)
        : {
            ...place,
            role: leg.role,
            outcome: leg.isCertain ? "gets" : "may-get",
            reason: leg.reason,
            problems: found === "missing" ? [`${place.kind === "URL" ? "its Service" : "it"} does not exist`] : [],
            unread: found === "forbidden" ? "you may not read it" : undefined,
            notes: [],
            next: [],
          };
    parent.next.push(hop);
    return hop;
  }

  /** Adds a destination that gets the answer of `before`. Without `before`, the destination gets the event itself. */
  private async addAfter(
    before: Hop | undefined,
    owner: Hop,
    destination: unknown,
    leg: Leg,
  ): Promise<Hop | undefined> {
    if (!before || !destination) return this.add(owner, destination, leg);
    if (mayAnswer(before.kind))
      return this.add(owner, destination, { ...leg, ...UNKNOWN_EVENT, reason: `if ${before.name} answers with one` });
    before.notes.push(`A ${before.kind} never answers with an event, so nothing goes on to ${leg.role}.`);
    return undefined;
  }

  private async addDeadLetters(parent: Hop, owner: Hop, delivery: unknown): Promise<void> {
    const retries = Number(at(delivery, "retry"));
    const reason = `if the delivery fails${retries > 0 ? ` ${retries + 1} times` : ""}`;
    const leg = { ...UNKNOWN_EVENT, role: "dead letters", reason };
    await this.add(owner, at(delivery, "deadLetterSink"), leg, parent);
  }
}

/** The spec in its own shape, with `SECRET` for each single value of a secret. So a secret list of steps keeps its length. */
function shownSpec(live: ListedApp): Data {
  const masked = (value: unknown, shown: unknown): unknown => {
    const inner = (key: string | number): unknown => (shown === SECRET ? SECRET : (shown as Data)[key]);
    if (Array.isArray(value)) return value.map((item, index) => masked(item, inner(index)));
    return isData(value) ? mapValues(value, (item, key) => masked(item, inner(key))) : shown;
  };
  return masked(live.spec ?? {}, withSecretsHidden(live).spec) as Data;
}

const OUTCOMES = { passes: "matches", fails: "does-not-match", panics: "crashes" } as const;

function matchOf(trigger: ListedApp, event: Attributes | undefined): Pick<Hop, "outcome" | "reason"> {
  const filters = (trigger.spec ?? {}) as Filters;
  const hasFilter = Boolean(filters.filters?.length) || Object.keys(filters.filter?.attributes ?? {}).length > 0;
  if (!event && hasFilter) return { outcome: "may-match", reason: "that depends on the event's attributes" };
  const { verdict, reason } = matchEvent(filters, event ?? new Map());
  const isSecret = hasFilter && ["spec.filter", "spec.filters"].some((path) => touchesSecret(trigger, path));
  return { outcome: OUTCOMES[verdict], reason: isSecret ? "its filter is a secret" : reason };
}

/**
 * The first hop that is not ready. A Trigger, a Subscription or a flow is not ready while one of its destinations is not,
 * and that destination has the cause.
 */
export function firstNotReady(hop: Hop): Hop | undefined {
  const below = hop.next.map(firstNotReady).find(Boolean);
  if (hop.problems.length === 0 && hop.outcome !== "crashes") return below;
  const followsDestinations = /^(Trigger|Subscription|Sequence|Parallel)$/.test(hop.kind);
  return (followsDestinations && hop.outcome !== "crashes" && below) || hop;
}

/** Whether the event may reach anything but Eventing's own Brokers, channels and flows. */
export function reachesAnyone({ kind, role, outcome, unread, next }: Hop): boolean {
  if (outcome === "does-not-match" || role === "dead letters") return false;
  const onlyPassesOn = /^(Broker|\w*Channel|Sequence|Parallel|Trigger|Subscription)$/.test(kind) && !unread;
  return !onlyPassesOn || next.some(reachesAnyone);
}

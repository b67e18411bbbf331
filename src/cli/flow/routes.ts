// The routes along which an object sends events, read from the destinations in its spec.
// The spec has no type: it may be of a kind without a class, or from a preview, where a text may replace any value.
import { ownSinkOf, variableOf } from "../../apps/pod/binding";
import { at, type Data, entriesOf, isData, sortedEntries } from "../../core/data";
import { idOf, type ObjectName } from "../../core/objects";
import { ANNOTATIONS } from "../../core/ownership";
import { quote } from "../../core/text";

/** One end of a route: an object, a URL's host, or a value that may not be shown. */
export interface Place {
  kind: string;
  name: string;
  namespace?: string;
}

export interface Route {
  from: Place;
  to: Place;
  /** The object that has the destination. */
  via: ObjectName;
  /** What the destination is to that object, such as `subscriber` or `step 2`. */
  role: string;
  /** The condition that an event must meet, where there is one. */
  filter?: string;
}

/**
 * Gives the words, such as "a secret", for a text that stands for a secret or an unknown value. Undefined for any other
 * text.
 */
export type Hidden = (text: string) => string | undefined;

/** The fields that hold a destination, with what a route to it is called. */
const ROLES: Record<string, string> = {
  sink: "sink",
  subscriber: "subscriber",
  reply: "reply",
  filter: "filter",
  deadLetterSink: "dead letters",
};

export function routesOf(via: ObjectName, spec: unknown, hidden: Hidden = () => undefined): Route[] {
  if (!isData(spec)) return [];
  const placeOf = (value: unknown): Place | undefined => destinationOf(value, via.namespace, hidden);
  const broker = typeof spec.broker === "string" ? { kind: "Broker", name: spec.broker } : spec.brokerRef;
  const from = placeOf({ ref: broker ?? spec.channel ?? spec.subject }) ?? via;
  const filter = filterOf(spec, hidden);

  const within = (section: Data, prefix: string): Route[] =>
    Object.entries({ ...section, deadLetterSink: at(section, "delivery", "deadLetterSink") }).flatMap(
      ([field, value]) => {
        const to = Object.hasOwn(ROLES, field) ? placeOf(value) : undefined;
        if (!to) return [];
        // An answer comes from whoever got the event.
        const start = (field === "reply" && placeOf(section.subscriber ?? [section.steps].flat().at(-1))) || from;
        return {
          from: start,
          to,
          via,
          role: prefix + ROLES[field],
          ...(field === "subscriber" && filter && { filter }),
        };
      },
    );
  const steps = Array.isArray(spec.steps) ? spec.steps : [];
  const ofSteps = steps.flatMap((step, index) => {
    const to = placeOf(step);
    const role = `step ${index + 1}`;
    const own = to ? [{ from: placeOf(steps[index - 1]) ?? from, to, via, role }] : [];
    return [...own, ...(isData(step) ? within(step, `${role} `) : [])];
  });
  const ofBranches = entriesOf(spec.branches).flatMap((branch, index) => within(branch, `branch ${index + 1} `));
  return [...ofSteps, ...ofBranches, ...within({ sink: sinkOfService(spec.template), ...spec }, "")];
}

/** The arg `sink` of a Service, as a destination. A SinkBinding has a route of its own. */
function sinkOfService(template: unknown): unknown {
  const ref = ownSinkOf(template);
  if (!ref) return undefined;
  // A text in place of the annotation stands for a secret or an unknown value.
  const noted = String(at(template, "metadata", "annotations", ANNOTATIONS.sink));
  if (ref.name || noted !== "{}") return ref.name ? { ref } : noted;
  const variable = variableOf(template, "K_SINK");
  return variable?.value ?? { ref: { kind: "", name: "a secret URL" } };
}

/** Of a URL only the host is kept, as its login, its path and its query may each be a credential. */
export function destinationOf(value: unknown, namespace: string | undefined, hidden: Hidden): Place | undefined {
  const { ref, uri } = isData(value) ? value : { ref: undefined, uri: value };
  const target = ref ?? uri;
  if (typeof target === "string") {
    const host = URL.canParse(target) ? new URL(target).host : "";
    return { kind: hidden(target) ? "" : "URL", name: hidden(target) ?? host };
  }
  if (!isData(target)) return undefined;
  const text = (part: unknown): string => hidden(String(part)) ?? String(part);
  const matchLabels = at(target, "selector", "matchLabels");
  const labels = isData(matchLabels) ? sortedEntries(matchLabels) : [];
  const name = target.name ? text(target.name) : labels.map(([key, label]) => `${key}=${text(label)}`).join(",");
  // Both Kubernetes and Knative have a kind that is called Service.
  const kind = target.apiVersion === "v1" ? `Kubernetes ${text(target.kind)}` : text(target.kind);
  return { kind, name: name || "(selected)", namespace: target.namespace ? text(target.namespace) : namespace };
}

const MATCHES = { exact: "=", prefix: "starts with", suffix: "ends in" };

/** A spec's filter in words. Eventing takes no notice of `filter` beside `filters`, so neither does this. */
export function filterOf({ filter, filters }: Data, hidden: Hidden): string | undefined {
  const joined = (conditions: string[], word: string, isInner: boolean): string =>
    isInner && conditions.length > 1 ? `(${conditions.join(word)})` : conditions.join(word);
  const text = (condition: unknown, isInner = true): string => {
    if (!isData(condition)) return hidden(String(condition)) ?? String(condition);
    const parts = Object.entries(condition).flatMap(([key, inner]): string[] => {
      if (key === "not") return [`not ${text(inner)}`];
      if (Array.isArray(inner))
        return [
          joined(
            inner.map((each) => text(each)),
            key === "any" ? " or " : " and ",
            isInner,
          ),
        ];
      if (!isData(inner)) return [isInner && key === "cesql" ? `(${text(inner)})` : text(inner)];
      const match = MATCHES[key as keyof typeof MATCHES];
      return sortedEntries(inner).map(([name, value]) => `${name} ${match} ${hidden(String(value)) ?? quote(value)}`);
    });
    return joined(parts, " and ", isInner);
  };
  const given =
    filters === undefined || (Array.isArray(filters) && filters.length === 0) ? undefined : [filters].flat();
  const [only, ...more] = given ?? [isData(filter) ? { exact: filter.attributes ?? {} } : (filter ?? {})];
  return text(more.length > 0 ? { all: given } : only, false) || undefined;
}

/** Such as `Broker shop/events`. The namespace is left out where it is `usual`. */
export function describePlace(place: Place, usual?: string): string {
  return `${place.kind} ${place.namespace === usual ? place.name : idOf(place)}`.trim();
}

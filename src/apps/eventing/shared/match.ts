// Whether an event matches a Trigger's filter, and what decides. test/tools/matching.test.ts compares this with Eventing's code.
import type { Labels } from "../../../core/objects";
import { quote } from "../../../core/text";
import type { Filter } from "../../shared/specs";
import { readExpression } from "./cesql";
import { type Attributes, attributesIn, decidingPart, evaluate } from "./cesql-evaluate";
import { show, SqlError, SqlPanic } from "./cesql-values";

export interface Filters {
  filter?: { attributes?: Labels };
  filters?: Filter[];
}

export interface Match {
  /** With `panics`, the Broker aborts the delivery, which then counts as failed. */
  verdict: "passes" | "fails" | "panics";
  /** Such as `type is "order.made", not "order.paid"`. It quotes the filter. */
  reason: string;
}

/** Eventing has a third result, for a filter without a condition. That lets an event through, and so does its `not`. */
interface Result {
  passes?: boolean;
  reason: string;
}

const NO_CONDITION: Result = { reason: "it takes every event" };

const MATCHERS = {
  exact: { test: (value: string, wanted: string) => value === wanted, yes: "", no: "not" },
  prefix: {
    test: (value: string, wanted: string) => value.startsWith(wanted),
    yes: "which starts with",
    no: "which does not start with",
  },
  suffix: {
    test: (value: string, wanted: string) => value.endsWith(wanted),
    yes: "which ends in",
    no: "which does not end in",
  },
};

type Matcher = keyof typeof MATCHERS;

/** The attributes of an event as a channel-based Broker's filters see them. */
export function arrivedAtBroker(event: Attributes, time: Date): Attributes {
  const arrived = new Map(event).set("knativearrivaltime", timestampOf(time));
  arrived.delete("knativebrokerttl");
  return arrived;
}

/** As Go writes a time, with no zeros at the end of its fraction. */
export function timestampOf(time: Date): string {
  return time.toISOString().replace(/\.?0*Z$/, "Z");
}

export function matchEvent({ filter, filters = [] }: Filters, event: Attributes): Match {
  try {
    const { passes = true, reason } =
      filters.length > 0
        ? combined(filters, false, event)
        : firstThat(false, Object.entries(filter?.attributes ?? {}), ([name, wanted]) =>
            wanted === "" ? isPresent(name, event) : compare("exact", name, wanted, event),
          );
    return { verdict: passes ? "passes" : "fails", reason };
  } catch (error) {
    if (error instanceof SqlPanic) return { verdict: "panics", reason: error.message };
    throw error;
  }
}

/** Undefined for a filter that Eventing drops. */
function resultOf(filter: Filter, event: Attributes): Result | undefined {
  for (const matcher of Object.keys(MATCHERS) as Matcher[]) {
    const entries = Object.entries(filter[matcher] ?? {});
    if (entries.flat().includes("")) return undefined;
    if (entries.length > 0) return firstThat(false, entries, ([name, wanted]) => compare(matcher, name, wanted, event));
  }
  if (filter.all?.length) return combined(filter.all, false, event);
  if (filter.any?.length) return combined(filter.any, true, event);
  if (!filter.not) return filter.cesql ? resultOfSql(filter.cesql, event) : undefined;
  const { passes, reason } = resultOf(filter.not, event) ?? NO_CONDITION;
  if (passes === undefined) return NO_CONDITION;
  return { passes: !passes, reason: passes ? `${reason}, and the filter excludes that` : reason };
}

function combined(filters: Filter[], decisive: boolean, event: Attributes): Result {
  return firstThat(decisive, filters, (each) => resultOf(each, event));
}

/** The first result that is `decisive`. Without one, the last result counts, for the reasons of them all. */
function firstThat<T>(decisive: boolean, items: T[], judge: (item: T) => Result | undefined): Result {
  const results: Result[] = [];
  for (const item of items) {
    const result = judge(item);
    if (result?.passes === decisive) return result;
    if (result) results.push(result);
  }
  const passes = results.at(-1)?.passes;
  const reasons = results.flatMap((each) => (each.passes === undefined ? [] : each.reason));
  if (reasons.length === 0 || (passes === undefined && decisive)) return NO_CONDITION;
  return { passes, reason: [...new Set(reasons)].join("; ") };
}

/** Outside CloudEvents SQL, an optional attribute that is not set reads as an empty text, and three more names are known. */
function lookUp(name: string, event: Attributes): string | undefined {
  if (name === "datacontentencoding") return "";
  if (name === "schemaurl") return lookUp("dataschema", event);
  if (name === "datamediatype") return event.get("datacontenttype")?.replace(/\s*;.*/, "") ?? "";
  return event.get(name) ?? (name === "time" ? "0001-01-01T00:00:00Z" : undefined);
}

function describeAttribute(name: string, value: string | undefined): string {
  return value === undefined ? `the event has no attribute ${name}` : `${name} is ${quote(value)}`;
}

function isPresent(name: string, event: Attributes): Result {
  const value = lookUp(name, event);
  return { passes: Boolean(value), reason: describeAttribute(name, value) };
}

function compare(matcher: Matcher, name: string, wanted: string, event: Attributes): Result {
  const value = lookUp(name, event);
  const fact = describeAttribute(name, value);
  if (value === undefined) return { passes: false, reason: fact };
  const { test, yes, no } = MATCHERS[matcher];
  const passes = test(value, wanted);
  const words = passes ? yes : no;
  return { passes, reason: words ? `${fact}, ${words} ${quote(wanted)}` : fact };
}

function resultOfSql(text: string, event: Attributes): Result | undefined {
  const { tree } = readExpression(text);
  if (!tree) return undefined;
  try {
    const value = evaluate(tree, event);
    if (typeof value !== "boolean") throw new SqlPanic(`its value is ${show(value)}, and must be true or false`);
    const part = decidingPart(tree, event);
    const facts = attributesIn(part).map((name) => describeAttribute(name, event.get(name)));
    return {
      passes: value,
      reason: `${part.text} is ${value}${facts.length > 0 ? `, as ${facts.join(" and ")}` : ""}`,
    };
  } catch (error) {
    if (error instanceof SqlError) return { passes: false, reason: `${text} cannot be evaluated, as ${error.message}` };
    if (error instanceof SqlPanic) throw new SqlPanic(`${text} crashes Eventing's filter, as ${error.message}`);
    throw error;
  }
}

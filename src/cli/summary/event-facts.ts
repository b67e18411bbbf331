// What a reviewer should know of a change to any object but a Service: where events and requests go, and which of them.
import { isData, sameData } from "../../core/data";
import type { ObjectName } from "../../core/objects";
import { describePlace, type Route, routesOf } from "../flow/routes";
import { type Fact, fromTo, hiddenName, otherFacts, shown } from "./facts";
import { code } from "./markdown";
import { at, type Change } from "./preview";

/** The fields that routes are read from. */
const ROUTED = [
  "sink",
  "subscriber",
  "reply",
  "steps",
  "branches",
  "filter",
  "filters",
  "broker",
  "channel",
  "subject",
];

/** The fields that hold no credential, so that their values are shown. */
const PLAIN = [["schedule"], ["timezone"], ["topics"], ["consumers"], ["delivery", "retry"]];

export function eventFacts(change: Change, object: ObjectName): Fact[] {
  const { before, after, action } = change;
  const isNew = action === "create" || action === "import";
  if (object.kind === "DomainMapping" && !sameData(at(before, "spec", "ref"), at(after, "spec", "ref"))) {
    const from = shown(at(before, "spec", "ref", "name"));
    const to = shown(at(after, "spec", "ref", "name"));
    return [
      { risk: "exposed", text: isNew ? `**a public domain** for ${to}` : `**leads to ${to}**, in place of ${from}` },
    ];
  }
  const ofRoutes = pairedRoutes(change, object).flatMap(([from, to]) => routeFacts(from, to, isNew));
  if (isNew) return ofRoutes;
  const ofFields = PLAIN.flatMap((keys) =>
    isData(after.spec) && isData(before.spec)
      ? fromTo("other", keys.join("."), at(before.spec, ...keys), at(after.spec, ...keys))
      : [],
  );
  const hasOwnFact = (field: string): boolean => PLAIN.some(([only, more]) => only === field && !more);
  const told = [
    ...[before.spec, after.spec].filter(isData).flatMap(Object.keys).filter(hasOwnFact),
    ...(ofRoutes.length > 0 ? ROUTED : []),
  ];
  return [...ofRoutes, ...ofFields, ...otherFacts(change, told)];
}

/**
 * Each of an object's routes as a pair: before the update and after it. A side is undefined where the route is absent.
 */
export function pairedRoutes(
  { before, after }: Pick<Change, "before" | "after">,
  object: ObjectName,
): [Route | undefined, Route | undefined][] {
  const old = routesOf(object, before.spec, hiddenName);
  const planned = routesOf(object, after.spec, hiddenName);
  const withRole = (routes: Route[], role: string): Route | undefined => routes.find((route) => route.role === role);
  return [...new Set([...old, ...planned].map(({ role }) => role))].map((role) => [
    withRole(old, role),
    withRole(planned, role),
  ]);
}

function routeFacts(before: Route | undefined, after: Route | undefined, isNew: boolean): Fact[] {
  const { role, via } = (after ?? before) as Route;
  const place = (route: Route | undefined, end: "from" | "to"): string => {
    if (!route) return "none";
    return route[end].kind ? code(describePlace(route[end], via.namespace)) : route[end].name;
  };
  const filter = (route: Route | undefined): string => (route?.filter ? code(route.filter) : "every event");
  // A Sequence's later step gets its events from the step before it, and that step has a fact of its own.
  const hasOwnStart = ["sink", "subscriber"].includes(role) && !sameData(after?.from, via);
  if (isNew) {
    const start = hasOwnStart ? `${filter(after)} of ${place(after, "from")} to its ` : "";
    return [{ risk: "new", text: `${start}${role} ${place(after, "to")}` }];
  }
  const differing = (what: string, from: string, to: string): Fact[] =>
    from === to ? [] : [{ risk: "rerouted", text: `${what} ${from} → ${to}` }];
  return [
    ...differing(role, place(before, "to"), place(after, "to")),
    ...(before && after && hasOwnStart
      ? differing("takes its events from", place(before, "from"), place(after, "from"))
      : []),
    ...(before && after ? differing("filter", filter(before), filter(after)) : []),
  ];
}

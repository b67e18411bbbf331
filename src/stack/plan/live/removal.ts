// Edits that delete more than they seem to.
import { type Part, PARTS } from "../../../catalog/types";
import { isWaived } from "../../../core/judge";
import { describeObject } from "../../../core/objects";
import { ANNOTATIONS, wouldBeDeleted } from "../../../core/ownership";
import { problem, type Problems } from "../../../core/problems";
import { listed } from "../../../core/text";
import { ADDONS, ALL_ADDONS, enabledAddons, switchPath } from "../../addons";
import type { Addon } from "../../addons/addon";
import { SOURCES } from "../../addons/registry";
import type { Dependent, LiveResource } from "../../model/facts";
import { type AddonName, TITLES } from "../../model/spec";
import type { Plan } from "..";
import type { ClusterPlan } from "./cluster-plan";

const LET_GO =
  "To let go of it and keep it running, first run one update with the resource option retainOnDelete: true (or with adopt: true), then make this edit.";

/**
 * The kinds of users' objects that Serving and Eventing serve, by API group. `isServed` adds the kinds of the add-ons.
 */
export const SERVED_KINDS: Record<Part, Record<string, RegExp>> = {
  serving: { "serving.knative.dev": /^(Service|Route|Configuration|DomainMapping)$/ },
  eventing: {
    "eventing.knative.dev": /^(Broker|Trigger|EventTransform|EventPolicy|RequestReply)$/,
    "messaging.knative.dev": /(Subscription|Channel)$/,
    "sources.knative.dev": /./,
    "bindings.knative.dev": /./,
    "flows.knative.dev": /./,
    "sinks.knative.dev": /./,
  },
};

export function isServed(part: Part, group: string, kind: string): boolean {
  return SERVED_KINDS[part][group]?.test(kind) || ALL_ADDONS.some(({ userKinds }) => userKinds?.includes(kind));
}

function servedBy({ userKinds, brokerClasses }: Addon, objects: Dependent[]): Dependent[] {
  const brokers = objects.filter(({ brokerClass = "" }) => brokerClasses?.includes(brokerClass));
  const isTheirTrigger = ({ broker, namespace }: Dependent): boolean =>
    brokers.some((each) => each.name === broker && each.namespace === namespace);
  return objects.filter((each) => userKinds?.includes(each.kind) || brokers.includes(each) || isTheirTrigger(each));
}

/** The sources and data planes of a live Eventing that the plan turns off. */
function droppedSources(plan: Plan, live: LiveResource): AddonName[] {
  const planned = plan.parts.find(({ part }) => part === live.part);
  if (live.part !== "eventing" || !planned) return [];
  return enabledAddons(live.part, live.spec).filter((name) => !planned.addons.includes(name));
}

/**
 * Which of Serving and Eventing the plan removes, or takes an add-on from. Preflight must see the users' objects of
 * those.
 */
export function partsLosingControllers(plan: Plan, resources: LiveResource[]): Part[] {
  if (isWaived(plan.waivers, "in-use")) return [];
  const losing = (live: LiveResource): boolean =>
    droppedSources(plan, live).length > 0 ||
    (ANNOTATIONS.owner in live.annotations && !plan.parts.some(({ part }) => part === live.part));
  return PARTS.filter((part) => resources.some((live) => live.part === part && losing(live)));
}

export function* checkRemovals(clusterPlan: ClusterPlan): Problems {
  const { plan, facts } = clusterPlan;
  const isPlanned = (live: LiveResource): boolean => plan.parts.some(({ part }) => part === live.part);
  const leaving = facts.resources.filter((live) => !isPlanned(live) && wouldBeDeleted(live, clusterPlan));
  const staying = facts.resources.filter((live) => !leaving.includes(live));
  if (
    !plan.operator &&
    staying.length > 0 &&
    facts.operators.some((operator) => wouldBeDeleted(operator, clusterPlan))
  ) {
    const cause = `this deletes the Operator's CRDs, and with them ${listed(staying.map(describeObject))}`;
    yield problem("operator-removal", { path: "operator.enabled", cause, fix: LET_GO });
  }
  for (const { part, name, create } of plan.namespaces) {
    if (create || !facts.namespaces.some((live) => live.name === name && wouldBeDeleted(live, clusterPlan))) continue;
    const cause = `this deletes the namespace ${name}, which this component created, and all that runs in it`;
    yield problem("namespace-removal", { path: `${part}.createNamespace`, cause, fix: LET_GO, subject: name });
  }
  for (const { part } of leaving) {
    const objects = facts.dependents.filter((object) => object.part === part);
    yield* checkUnused(`${part}.enabled`, TITLES[part], part, objects);
  }
  for (const name of staying.flatMap((live) => droppedSources(plan, live))) {
    const what = name in SOURCES ? `the ${name} source` : ADDONS[name].title;
    yield* checkUnused(switchPath(name), what, name, servedBy(ADDONS[name], facts.dependents));
  }
}

function* checkUnused(path: string, what: string, subject: string, objects: Dependent[]): Problems {
  const cause = `${what} is still needed by ${listed(objects.map(describeObject), 10)}`;
  const fix = "Delete those first: without their controller, their finalizers never clear.";
  if (objects.length > 0) yield problem("in-use", { path, cause, fix, subject });
}

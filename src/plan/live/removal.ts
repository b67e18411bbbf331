// Edits that delete more than they seem to.
import type { Plan } from "..";
import { PARTS, type Part } from "../../catalog/types";
import { listed, problem, type Problem } from "../problems";
import { enabledPlugins, TITLES } from "../spec";
import { servedBySource } from "./dependents";
import { type Dependent, describeObject, type LiveObject, type LiveResource, STAMPS } from "./facts";
import { ownership, type Situation } from "./situation";

const LET_GO =
  "To let go of it and keep it running, first run one update with the resource option retainOnDelete: true (or with adopt: true), then make this edit.";

/** Whether Pulumi deletes the object when the program drops it. */
export function wouldBeDeleted(object: LiveObject, situation: Situation): boolean {
  return ownership(object, situation) === "ours" && !object.annotations[STAMPS.retained];
}

/** The sources of a live Eventing that the plan turns off. */
function droppedSources(plan: Plan, live: LiveResource): string[] {
  const planned = plan.components.find(({ part }) => part === live.part);
  return live.part === "eventing" && planned
    ? enabledPlugins(live.part, live.spec).filter((name) => !planned.target.plugins.includes(name))
    : [];
}

/** The parts whose users' objects preflight needs to see. */
export function partsLosingControllers(plan: Plan, resources: LiveResource[]): Part[] {
  if (plan.skipChecks.includes("in-use")) return [];
  const losing = (live: LiveResource): boolean =>
    droppedSources(plan, live).length > 0 ||
    (STAMPS.owner in live.annotations && !plan.components.some(({ part }) => part === live.part));
  return PARTS.filter((part) => resources.some((live) => live.part === part && losing(live)));
}

export function checkRemovals(situation: Situation): Problem[] {
  const { plan, facts } = situation;
  const planned = (part: Part): boolean => plan.components.some((component) => component.part === part);
  const leaving = facts.resources.filter((live) => !planned(live.part) && wouldBeDeleted(live, situation));
  const staying = facts.resources.filter((live) => !leaving.includes(live));
  const problems: Problem[] = [];

  if (!plan.operator && staying.length > 0 && facts.operators.some((operator) => wouldBeDeleted(operator, situation))) {
    const cause = `this deletes the Operator's CRDs, and with them ${listed(staying.map(describeObject))}`;
    problems.push(problem("operator-removal", "operator.enabled", cause, LET_GO));
  }

  for (const { part, namespace } of plan.parts) {
    const live = facts.namespaces.find(({ name }) => name === namespace.name);
    if (namespace.create || !live || !wouldBeDeleted(live, situation)) continue;
    const cause = `this deletes the namespace ${live.name}, which this component created, and all that runs in it`;
    problems.push(problem("namespace-removal", `${part}.createNamespace`, cause, LET_GO, live.name));
  }

  const inUse = (path: string, what: string, subject: string, objects: Dependent[]): void => {
    if (objects.length === 0) return;
    const cause = `${what} is still needed by ${listed(objects.map(describeObject), 10)}`;
    problems.push(
      problem(
        "in-use",
        path,
        cause,
        "Delete those first: without their controller, their finalizers never clear.",
        subject,
      ),
    );
  };
  for (const { part } of leaving) {
    inUse(
      `${part}.enabled`,
      TITLES[part],
      part,
      facts.dependents.filter((object) => object.part === part),
    );
  }
  for (const source of staying.flatMap((live) => droppedSources(plan, live))) {
    const objects = servedBySource(source, facts.dependents);
    inUse(`eventing.sources.${source}`, `the ${source} source`, source, objects);
  }
  return problems;
}

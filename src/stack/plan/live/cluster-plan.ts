// The plan and the live cluster side by side, with the writes that lead from the one to the other.
import type { Part } from "../../../catalog/types";
import { isSameObject, type LiveObject, type ObjectRef } from "../../../core/objects";
import type { Identity } from "../../../core/ownership";
import type { ClusterFacts } from "../../model/facts";
import { API_VERSION, KINDS } from "../../model/spec";
import type { Plan } from "..";
import { asNew, onRunning, type PartPlan } from "../part";
import { type Schedule, scheduleFor } from "./steps";

/** Everything that preflight decides by. */
export interface ClusterPlan extends Identity {
  /** The plan as it applies to what runs on the cluster. */
  plan: Plan;
  facts: ClusterFacts;
  /** The objects that the plan writes to, as far as they exist. Secrets and small supporting objects are left out. */
  existingObjects: LiveObject[];
  /** One for each planned KnativeServing or KnativeEventing that already exists. */
  schedules: Schedule[];
}

export function clusterPlanOf(given: Plan, facts: ClusterFacts, identity: Identity): ClusterPlan {
  const schedules = given.parts.flatMap((planned) => {
    const live = facts.resources.find((resource) => isSameObject(resource, resourceRef(planned)));
    return live ? scheduleFor(onRunning(planned, live.spec), live, facts.workloads[planned.part]) : [];
  });
  const parts = given.parts.map((planned) => scheduleOf({ schedules }, planned.part)?.planned ?? asNew(planned));
  const namespaces = facts.namespaces.filter((live) =>
    given.namespaces.some(({ name, create }) => create && name === live.name),
  );
  const existingObjects = [
    ...namespaces,
    ...facts.operatorObjects,
    ...facts.roles,
    ...schedules.map(({ live }) => live),
  ];
  return { ...identity, plan: { ...given, parts }, facts, existingObjects, schedules };
}

export function scheduleOf({ schedules }: Pick<ClusterPlan, "schedules">, part: Part): Schedule | undefined {
  return schedules.find(({ live }) => live.part === part);
}

export function resourceRef({ part, name, namespace }: PartPlan): ObjectRef {
  return { apiVersion: API_VERSION, kind: KINDS[part], name, namespace };
}

// The plan and the live cluster side by side, with the writes that lead from the one to the other.
import type { Plan } from "..";
import type { Manifest, Part } from "../../catalog/types";
import type { ClusterFacts, LiveObject } from "../../model/facts";
import { CLUSTER_ROLE, isSameObject, NAMESPACE, type ObjectRef, refOf, STAMPS } from "../../model/objects";
import { API_VERSION, KINDS } from "../../model/spec";
import { onRunning, type PartPlan } from "../part";
import type { ProviderTraits } from "./provider";
import { type Schedule, scheduleFor } from "./steps";

/** Who runs the update. */
export interface Identity {
  /** The component's URN. */
  urn: string;
  /** The URNs that it was known by. */
  aliases: string[];
  provider: ProviderTraits;
}

/** Everything that preflight decides by. */
export interface Situation extends Identity {
  /** The plan as it applies to what runs on the cluster. */
  plan: Plan;
  facts: ClusterFacts;
  /** Those that exist of the objects that the plan writes to, without Secrets and small supporting objects. */
  claimed: LiveObject[];
  /** One for each part of the plan whose custom resource exists. */
  schedules: Schedule[];
}

export function situationOf(given: Plan, facts: ClusterFacts, identity: Identity): Situation {
  const schedules = given.parts.flatMap((planned) => {
    const live = facts.resources.find((resource) => isSameObject(resource, resourceRef(planned)));
    return live ? scheduleFor(onRunning(planned, live.spec), live, facts.workloads[planned.part]) : [];
  });
  const parts = given.parts.map((planned) => scheduleOf({ schedules }, planned.part)?.planned ?? planned);
  const namespaces = facts.namespaces.filter((live) =>
    given.namespaces.some(({ name, create }) => create && name === live.name),
  );
  const claimed = [...namespaces, ...facts.operatorObjects, ...facts.roles, ...schedules.map(({ live }) => live)];
  return { ...identity, plan: { ...given, parts }, facts, claimed, schedules };
}

export function scheduleOf({ schedules }: Pick<Situation, "schedules">, part: Part): Schedule | undefined {
  return schedules.find(({ live }) => live.part === part);
}

export function resourceRef({ part, name, namespace }: PartPlan): ObjectRef {
  return { apiVersion: API_VERSION, kind: KINDS[part], name, namespace };
}

/** The objects that `claimed` is about, whether they exist or not. */
export function claimedRefs(plan: Plan, operatorObjects: Manifest[]): ObjectRef[] {
  return [
    ...plan.namespaces.flatMap(({ name, create }) => (create ? [{ ...NAMESPACE, name }] : [])),
    ...operatorObjects.filter(({ kind }) => kind !== "Secret").map(refOf),
    ...plan.parts.flatMap(({ roles }) => roles.map(({ name }) => ({ ...CLUSTER_ROLE, name }))),
    ...plan.parts.map(resourceRef),
  ];
}

/** `sibling` is another URN in the same Pulumi stack, and `foreign` is another stack or another tool. */
export function ownership(
  { annotations }: LiveObject,
  { urn, aliases }: Pick<Identity, "urn" | "aliases">,
): "ours" | "sibling" | "foreign" {
  const owner = annotations[STAMPS.owner];
  if (owner === undefined) return "foreign";
  if (owner === urn || aliases.includes(owner)) return "ours";
  const stackOf = (text: string): string => text.split("::", 2).join("::");
  return stackOf(owner) === stackOf(urn) ? "sibling" : "foreign";
}

/** Whether Pulumi deletes the object when the program drops it. */
export function wouldBeDeleted(object: LiveObject, identity: Identity): boolean {
  return ownership(object, identity) === "ours" && !object.annotations[STAMPS.retained];
}

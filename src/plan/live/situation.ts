import type { Plan } from "..";
import { type ComponentPlan, onRunning } from "../component";
import { API_VERSION, KINDS } from "../spec";
import { type ClusterFacts, type LiveObject, type LiveResource, type ObjectRef, STAMPS } from "./facts";
import type { ProviderFacts } from "./provider";

/** Everything that preflight decides by. */
export interface Situation {
  plan: Plan;
  facts: ClusterFacts;
  /** The component's URN. */
  urn: string;
  /** The URNs that it was known by. */
  aliases: string[];
  provider: ProviderFacts;
}

/** `sibling` is another URN in the same Pulumi stack; `foreign` is another stack or another tool. */
export type Ownership = "ours" | "sibling" | "foreign";

export function ownership(
  { annotations }: LiveObject,
  { urn, aliases }: Pick<Situation, "urn" | "aliases">,
): Ownership {
  const owner = annotations[STAMPS.owner];
  if (owner === undefined) return "foreign";
  if (owner === urn || aliases.includes(owner)) return "ours";
  const stackOf = (text: string): string => text.split("::", 2).join("::");
  return stackOf(owner) === stackOf(urn) ? "sibling" : "foreign";
}

export function resourceRef({ part, name, namespace }: ComponentPlan): ObjectRef {
  return { apiVersion: API_VERSION, kind: KINDS[part], name, namespace: namespace.name };
}

/** The custom resource that a component's plan would write to, if it exists. */
export function liveResource(facts: ClusterFacts, { part, name, namespace }: ComponentPlan): LiveResource | undefined {
  return facts.resources.find((live) => live.part === part && live.name === name && live.namespace === namespace.name);
}

/** The plan as it applies to what runs on a cluster. */
export function onCluster(plan: Plan, facts: ClusterFacts): Plan {
  const components = plan.components.map((component) => {
    const live = liveResource(facts, component);
    return live ? onRunning(component, live.spec) : component;
  });
  return { ...plan, components };
}

/** Quotes a word for a shell command that we print. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

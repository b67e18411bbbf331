// What the pure halves of all components have in common, and what the stack tells the applications on it.
import type { JudgeContext } from "./judge";
import type { Labels } from "./objects";
import type { Problem } from "./problems";

export const DEFAULT_TIMEOUT_SECONDS = 600;

/** What the engine needs of any component's plan. */
export interface ComponentPlan extends JudgeContext {
  problems: Problem[];
  /** How long each wait may take. */
  timeoutSeconds: number;
}

/** The keys that are set in Serving's ConfigMaps, by their names without `config-`. */
export type ServingConfig = Record<string, Labels | undefined>;

/** What a KnativeStack does to Knative in this update. It is plain data, which the stack publishes through the engine. */
export interface StackChange {
  /** The config that the stack gives Serving. */
  servingConfig?: ServingConfig;
  /** In a preview, what it has set on the cluster so far. */
  liveServingConfig?: ServingConfig;
  /** Whether it changes a setting that URLs are made from. */
  movesUrls?: boolean;
  /** Where it installs Eventing, the `default-br-config` that it sets. That is empty where the shipped one stays. */
  brokerDefaults?: string;
}

export const STACK_CLASS = "KnativeStack";

/** The Pulumi type of one of our classes. Users' state holds it. */
export function typeToken(className: string): string {
  return `knative-stack:index:${className}`;
}

/** The problems of a revised plan that the one before it did not have, and that were therefore not reported yet. */
export function gainedProblems(before: ComponentPlan, after: ComponentPlan): Problem[] {
  const keyOf = ({ id, path, subject }: Problem): string => [id, path, subject].join(" ");
  const known = before.problems.map(keyOf);
  return after.problems.filter((found) => !known.includes(keyOf(found)));
}

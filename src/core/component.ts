// What the pure halves of all components have in common, and what the stack tells the applications on it.
import type { JudgeContext } from "./judge";
import type { Labels } from "./objects";
import type { Problem } from "./problems";

export const DEFAULT_TIMEOUT_SECONDS = 600;

/** The oldest Pulumi CLI that the components run on, which is the first with resource hooks. */
export const OLDEST_CLI = "3.182.0";

/** What the engine needs of any component's plan. */
export interface ComponentPlan extends JudgeContext {
  problems: Problem[];
  /** How long each wait may take. */
  timeoutSeconds: number;
}

/** The keys that are set in the ConfigMaps of Serving or of Eventing, by their names without `config-`. */
export type PartConfig = Record<string, Labels | undefined>;

/** What a KnativeStack does to Knative in this update. It is plain data, which the stack publishes through the engine. */
export interface StackChange {
  /** For each part that it installs, the config that it sets. In a preview, `live` is what it has set on the cluster so far. */
  parts?: Partial<Record<"serving" | "eventing", { version?: string; config: PartConfig; live?: PartConfig }>>;
  /** Where it installs Eventing, the kinds and the classes of Brokers that it could bring and does not, each with its switch. */
  lacks?: Record<string, string>;
  /** Whether it has further manifests for Eventing, which may bring anything. */
  mayBringMore?: boolean;
  /** Whether the application knows the stack only through another, so that a second stack may install the rest. */
  isIndirect?: boolean;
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

/** Those of `found` that are not among the `known` problems, and so have not been reported yet. */
export function newProblems(known: Problem[], found: Problem[]): Problem[] {
  const keyOf = ({ id, path, subject }: Problem): string => [id, path, subject].join(" ");
  const knownKeys = known.map(keyOf);
  return found.filter((each) => !knownKeys.includes(keyOf(each)));
}

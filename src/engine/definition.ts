// What a class of ours hands to the engine: its steps. The engine runs each when its inputs are there, and reports its problems.
import type { Data } from "../core/data";
import type { WithMasked } from "../core/masked";
import type { ExclusiveKey, OwnedObject } from "../core/owned-objects";
import type { Identity } from "../core/ownership";
import type { Problem } from "../core/problems";
import type { ClusterClient } from "../kube/client";
import type { ComponentType } from "./component-type";
import type { Reporter } from "./report";

/**
 * The members follow the order in which they run. `Rendered` is what the args become, `Loaded` what else rendering needs,
 * `Observed` what is read from the cluster, and `Plan` what the component then writes.
 */
export interface Definition<Rendered, Loaded, Observed, Plan, Found extends Findings<Plan> = Findings<Plan>> {
  type: ComponentType;
  /** Outputs beside the args that rendering needs. The children depend on the resources behind these too. */
  links?: object;
  /** Runs in the constructor, on args in which every Output is unknown. It is pure. */
  renderPlain(args: unknown, environmentWaivers: string[]): Rendered;
  /** Whether the component's objects stay on the cluster when Pulumi deletes them, whatever the options say. */
  retains?(plain: Rendered): boolean;
  /** Fetches what else rendering needs, such as a release. It starts at once. */
  load(plain: Rendered, previousOutputs: Promise<Data | undefined>): Promise<Loaded>;
  /** Runs once the Outputs have resolved and `load` is done. It is pure. */
  render(resolved: Resolved<Loaded>): WithMasked<Rendered>;
  preflight: Preflight<Rendered, Loaded, Observed, Plan, Found>;
  /** Fetches what only preflight has shown to be needed. */
  loadAfterPreflight?(found: Found): Promise<void>;
}

export interface Resolved<Loaded> {
  /** Where the args hold no Output, `args` is the very object that `renderPlain` was given. */
  inputs: WithMasked<{ args: unknown; links: unknown }>;
  loaded: Loaded;
  environmentWaivers: string[];
  /** Whether a preview has a secret whose value it does not know. */
  hasUnknownSecret: boolean;
}

/** The steps between rendering and the first write. */
export interface Preflight<Rendered, Loaded, Observed, Plan, Found> {
  /** In a preview, what must be known before the cluster can be read and is not known yet, such as `the namespace`. */
  awaits?(rendered: Rendered): string | undefined;
  exclusiveKeys?(rendered: Rendered): ExclusiveKey[];
  observe(rendered: Rendered, context: ObserveContext<Loaded>): Promise<Observed>;
  /** It is pure. Where there are secrets, it runs a second time on what was rendered from the masked args. */
  plan(rendered: Rendered, observed: Observed, context: { identity: Identity; loaded: Loaded }): Found;
  /** Takes the place of `observe` and `plan` where the cluster is not read. */
  planWithoutCluster(
    rendered: WithMasked<Rendered>,
    identity: Pick<Identity, "urn" | "aliases">,
    report: Reporter,
  ): Promise<{ plans: WithMasked<Plan>; problems: WithMasked<Problem[]> }>;
}

export interface ObserveContext<Loaded> {
  client: ClusterClient;
  identity: Identity;
  loaded: Loaded;
  report: Reporter;
}

/** What a component makes of its rendered objects and of what it has observed. */
export interface Findings<Plan> {
  plan: Plan;
  /** Those that rendering has not found already. */
  problems: Problem[];
  ownedObjects: OwnedObject[];
}

import type { ComponentSettings, Settings, WorkloadSettings } from "../args/shape";
import type { Facts } from "../catalog/bundles";
import type { Bundle, Part, WorkloadFacts } from "../catalog/types";
import type { LocalManifest } from "./manifests";
import type { Spec } from "./spec";

/** All that a spec is made from: one part, at one version, with one set of ingresses or sources. */
export interface Target {
  part: Part;
  settings: Settings;
  own: ComponentSettings;
  /** The checked `spec` arg. */
  raw: Spec;
  namespace: string;
  /** The Operator's version, where it is known. */
  operator: string | undefined;
  version: string | undefined;
  facts: Facts;
  /** The ingresses or sources that are on. */
  plugins: string[];
  localManifests: LocalManifest[];
  /** The spec on the cluster, where it has been read. */
  running?: Spec;
}

/** Everything that the Operator will apply for a target, as far as it can be seen. */
export function bundlesOf({ facts, plugins, localManifests }: Target): Bundle[] {
  const enabled = plugins.flatMap((name) => facts.plugins[name] ?? []);
  return [facts.core, ...enabled, ...localManifests.map(({ bundle }) => bundle)];
}

export function workloadsOf(target: Target): WorkloadFacts[] {
  const all = bundlesOf(target).flatMap(({ workloads }) => workloads);
  // A user's manifest replaces a bundled object of the same name.
  return [...new Map(all.map((workload) => [workload.name, workload])).values()];
}

/**
 * The name by which `spec.workloads` reaches a workload. The Operator matches Jobs on `generateName`,
 * so the empty name reaches every Job that has a fixed name, such as Kafka's two.
 */
export function overrideName({ kind, name }: WorkloadFacts): string {
  return kind === "Job" && !name.endsWith("-") ? "" : name;
}

/** The container that a workload's own `image`, `env`, `resources` and probes apply to. */
export function mainContainer(name: string, workloads: WorkloadFacts[]): string {
  return workloads.find((workload) => workload.name === name)?.containers[0]?.name ?? name;
}

export function setsMainContainer(workload: WorkloadSettings): boolean {
  const { image, resources, env, readinessProbe, livenessProbe } = workload;
  return [image, resources, env, readinessProbe, livenessProbe].some((value) => value !== undefined);
}

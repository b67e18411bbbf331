import type { Shipped } from "../../catalog/bundles";
import { minorOf } from "../../catalog/releases";
import type { Bundle, Part, ShippedWorkload } from "../../catalog/types";
import { pathTo } from "../../core/text";
import { CONTAINER_FIELDS, type PartSettings, type Settings, type WorkloadSettings } from "../args/shape";
import { dataPlaneId, type LocalManifest } from "./manifests";
import { type AddonName, type Spec, TITLES } from "./spec";

/** All that a spec is rendered from: Serving or Eventing, at one version, with one set of add-ons. */
export interface Target {
  part: Part;
  settings: Settings;
  /** The args under `serving`, or under `eventing`. */
  own: PartSettings;
  /** The checked `spec` arg. */
  raw: Spec;
  namespace: string;
  /** The Operator's version, where it is known. */
  operator: string | undefined;
  version: string | undefined;
  shipped: Shipped;
  /** The add-ons that are on. */
  addons: AddonName[];
  localManifests: LocalManifest[];
  /** What the data plane's file with this id holds, once the file has been loaded. */
  bundleIn?: (id: string) => Bundle | undefined;
  /** The spec on the cluster, where it has been read. */
  running?: Spec;
  /** Whether the cluster has been read, and has no such KnativeServing or KnativeEventing yet. */
  isNew?: boolean;
}

/** Everything that the Operator will apply for a target, as far as it can be seen. */
export function bundlesOf(target: Pick<Target, "shipped" | "addons"> & Partial<Target>): Bundle[] {
  const { shipped, addons, bundleIn, localManifests = [] } = target;
  const enabled = addons.flatMap((addon) => {
    const bundle = shipped.addons[addon];
    const loaded = bundle?.release && bundleIn?.(dataPlaneId(addon, bundle.release));
    return loaded ? { ...bundle, images: loaded.images, workloads: loaded.workloads } : (bundle ?? []);
  });
  return [shipped.core, ...enabled, ...localManifests.map(({ bundle }) => bundle)];
}

export function workloadsOf(target: Target): ShippedWorkload[] {
  const all = bundlesOf(target).flatMap(({ workloads }) => workloads);
  // A user's manifest replaces a bundled object of the same name.
  return [...new Map(all.map((workload) => [workload.name, workload])).values()];
}

/**
 * The name by which `spec.workloads` reaches a workload. The Operator matches Jobs on `generateName`,
 * so the empty name reaches every Job that has a fixed name.
 */
export function overrideName({ kind, name }: ShippedWorkload): string {
  return kind === "Job" && !name.endsWith("-") ? "" : name;
}

export function setsMainContainer(workload: WorkloadSettings): boolean {
  return CONTAINER_FIELDS.some((field) => workload[field] !== undefined);
}

export type Listed = "workloads" | "services" | "disruptionBudgets" | "serviceAccounts" | "config";

const RAW_FIELDS: Partial<Record<Listed, string>> = { disruptionBudgets: "podDisruptionBudgets" };

/**
 * The path at which the user configured the workload, Service or the like of this name: in the typed arg, or else in
 * the raw spec.
 */
export function whereSet({ part, own }: Target, arg: Listed, name: string): string {
  const spellings = arg === "config" ? [`config-${name}`, name] : [name];
  const typed = spellings.find((spelling) => Object.hasOwn(own[arg] ?? {}, spelling));
  return typed === undefined ? pathTo(part, "spec", RAW_FIELDS[arg] ?? arg, name) : pathTo(part, arg, typed);
}

export function productName({ part, version }: Pick<Target, "part" | "version">): string {
  return version ? `${TITLES[part]} ${minorOf(version)}` : TITLES[part];
}

// The writes that must come before a custom resource's own, each finished before the next.
import { isUnknown, UNKNOWN_OBJECT } from "../../args/unknown";
import { factsFor } from "../../catalog/bundles";
import { bundledVersions, minorNumber, minorOf, newestMatch } from "../../catalog/releases";
import { untilCertified } from "../certificates";
import { type ComponentPlan, retarget } from "../component";
import { mapValues, merge, sameData, tidy } from "../data";
import { renderSpec } from "../render";
import { versionsBetween } from "../route";
import {
  canonicalConfig,
  canonicalSpec,
  effectiveIngressClass,
  enabledPlugins,
  PLUGIN_FIELD,
  sectionName,
  type Spec,
} from "../spec";
import { overrideName, workloadsOf } from "../target";
import { jobsOf, type LiveResource, STAMPS, type WorkloadHealth } from "./facts";
import { changesJob } from "./jobs";
import type { Goal } from "./rollout";

export interface Step {
  /**
   * - `jobs`: new settings for the Jobs, written before the Operator restarts, which would make them
   *   again from the old ones. Nothing is awaited, as the Operator may be down.
   * - `drop`: turns off a broken ingress or source, which would keep every later step from being ready.
   * - `hop`: one minor on the way.
   * - `overlap`: old and new ingress or source together. The Operator removes the old one only in a
   *   pass that finds every Deployment available.
   * - `prune`: Istio off, with its config still there. The Operator learns only from that config in
   *   which namespace it has a Service to remove.
   * - `certificates`: has the certificates of the part's own pods issued, while traffic does not yet need them.
   */
  purpose: "jobs" | "drop" | "hop" | "overlap" | "prune" | "certificates";
  version: string | undefined;
  plugins: string[];
  /** The live settings of what is on its way out, which the program no longer has. */
  carried: Spec;
  /** The settings that must not yet be as the program says. */
  held: Spec;
}

export function planSteps(component: ComponentPlan, live: LiveResource, workloads: WorkloadHealth[]): Step[] {
  const { part, target, spec } = component;
  const running = enabledPlugins(part, live.spec);
  const incoming = target.plugins.filter((name) => !running.includes(name));
  const { plugins: shipped } = factsFor(component.operator, part, live.version);
  const broken = (name: string): boolean =>
    (shipped[name]?.workloads ?? []).some(
      (facts) => facts.kind !== "Job" && !workloads.some((health) => health.name === facts.name && health.done),
    );
  const dropped = running.filter((name) => !target.plugins.includes(name));
  const outgoing = dropped.filter((name) => !broken(name));
  const liveClass = effectiveIngressClass(live.spec);
  // Routes stay with the old ingress until the new one is up.
  const keepClass =
    part === "serving" &&
    outgoing.length === dropped.length &&
    incoming.length > 0 &&
    liveClass !== effectiveIngressClass(spec);
  const istio = dropped.includes("istio") ? canonicalConfig(live.spec.config).istio : undefined;
  const istioPlace: Spec = istio ? { config: { istio } } : {};
  const carried = merge<Spec>(istioPlace, settingsOf(outgoing, component, live));
  const uncertified = live.version === undefined ? undefined : untilCertified(part, live.spec, spec);
  const held = merge<Spec>(keepClass ? { config: { network: { "ingress-class": liveClass } } } : {}, uncertified);
  const step = (
    purpose: Step["purpose"],
    version: string | undefined,
    plugins = [...outgoing, ...target.plugins],
  ): Step => ({
    purpose,
    version,
    plugins,
    carried,
    held,
  });

  const steps: Step[] = [];
  const staying = running.filter((name) => !dropped.includes(name) || outgoing.includes(name));
  const jobs = workloadsOf(retarget(component, target.version, staying)).filter(({ kind }) => kind === "Job");
  const jobsChange = jobs.some((job) =>
    changesJob({ name: `${job.name}-`, generateName: overrideName(job) }, live.spec, spec),
  );
  if (jobsChange && target.settings.operator?.enabled !== false && live.spec.version === spec.version) {
    steps.push(step("jobs", spec.version, staying));
  }
  if (live.version === undefined || isUnknown(spec)) return steps;

  const hops = target.version ? hopVersions(component, live, live.version, target.version, workloads) : [];
  if (outgoing.length < dropped.length && incoming.length > 0) {
    steps.push(step("drop", target.version && newestOf(component, live.version), staying));
  }
  steps.push(...hops.map((version) => step("hop", version)));
  if (outgoing.length > 0 || keepClass) steps.push(step("overlap", target.version));
  const afterSwap = { version: target.version, plugins: target.plugins, held: uncertified ?? {} };
  if (istio) steps.push({ ...afterSwap, purpose: "prune", carried: istioPlace });
  if (uncertified) steps.push({ ...afterSwap, purpose: "certificates", carried: {} });
  return steps;
}

/** The same patch where this Operator has it, else the newest of that minor. */
function newestOf({ operator = "", part }: ComponentPlan, version: string): string {
  const bundled = bundledVersions(operator, part);
  return newestMatch(bundled, version) ?? newestMatch(bundled, minorOf(version)) ?? minorOf(version);
}

function hopVersions(
  component: ComponentPlan,
  live: LiveResource,
  from: string,
  to: string,
  workloads: WorkloadHealth[],
): string[] {
  const direction = Math.sign(minorNumber(to) - minorNumber(from));
  const through = (start: string): string[] => versionsBetween(component.operator, component.part, start, to);
  const asked = live.spec.version ?? from;
  const underway = minorNumber(asked) - minorNumber(from);
  // An interrupted write may still finish at any moment. Settle on one side of it before going on.
  if (Math.abs(underway) === 1) {
    const start = underway === direction ? asked : from;
    return minorOf(start) === minorOf(to) ? [] : [newestOf(component, start), ...through(start)];
  }
  const rolling = STAMPS.step in live.annotations && workloads.some(({ kind, done }) => kind !== "Job" && !done);
  const migrating = jobsOf(workloads, live.part, from).some(({ done }) => !done);
  // A rollback does not wait for the version that it flees.
  return direction > 0 && (rolling || migrating) ? [newestOf(component, from), ...through(from)] : through(from);
}

/** The part of the live spec that concerns some ingresses or sources. */
function settingsOf(plugins: string[], { operator, part }: ComponentPlan, live: LiveResource): Spec {
  const facts = factsFor(operator, part, live.version);
  const bundles = plugins.flatMap((name) => facts.plugins[name] ?? []);
  const workloads = bundles.flatMap((bundle) => bundle.workloads);
  const spec = canonicalSpec(live.spec);
  const only = <T>(keys: string[], map: Record<string, T> = {}): Record<string, T> =>
    Object.fromEntries(Object.entries(map).filter(([key]) => keys.includes(key)));
  const sections = bundles
    .flatMap(({ configMaps }) => Object.keys(configMaps))
    .filter((name) => !(name in facts.core.configMaps));
  return tidy({
    [PLUGIN_FIELD[part]]: only(plugins, spec[PLUGIN_FIELD[part]]),
    config: only(sections.map(sectionName), spec.config),
    registry: {
      override: only(
        bundles.flatMap(({ images }) => Object.keys(images.overrides)),
        spec.registry?.override,
      ),
    },
    workloads: spec.workloads?.filter(({ name }) => workloads.some((workload) => workload.name === name)),
    services: spec.services?.filter(({ name }) => bundles.some(({ services }) => services.includes(name))),
    podDisruptionBudgets: spec.podDisruptionBudgets?.filter(({ name }) =>
      workloads.some(({ budget }) => budget === name),
    ),
  });
}

/** What must be so before the next write. */
export function goalOf({ purpose, version }: Step): Goal {
  return { version, jobs: purpose === "hop", readyForTls: purpose === "certificates" };
}

/** The whole spec that a step writes: the program's settings, at the step's version and with its ingresses or sources. */
export function stepSpec(component: ComponentPlan, { version, plugins, carried, held }: Step): Spec {
  return tidy(merge<Spec>(carried, renderSpec(retarget(component, version, plugins), held)));
}

/** Carried values were read from the cluster, and may once have been secrets. This hides them as unknown. */
export function withCarriedHidden(step: Step): Step {
  const { config, workloads, services, ...rest } = step.carried;
  const hidden = [UNKNOWN_OBJECT] as never[];
  const sections = mapValues(config, () => UNKNOWN_OBJECT);
  return {
    ...step,
    carried: { ...rest, config: sections, workloads: workloads && hidden, services: services && hidden },
  };
}

/**
 * Whether the cluster would be left somewhere else than the plan says, if Pulumi saw no difference in
 * the custom resource: as after an interrupted upgrade whose edit was then reverted.
 */
export function isOffCourse({ part, target, spec }: ComponentPlan, live: LiveResource): boolean {
  if (isUnknown(spec)) return false;
  const moved = spec.version !== undefined && live.spec.version !== spec.version;
  return moved || STAMPS.step in live.annotations || !sameData(enabledPlugins(part, live.spec), target.plugins);
}

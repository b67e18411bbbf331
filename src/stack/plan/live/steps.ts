// Schedules the steps of an update. A step is a write of a KnativeServing or KnativeEventing before its final write,
// such as one for each minor on the way of an upgrade. Each step finishes before the next starts.
import { shippedFor } from "../../../catalog/bundles";
import { bundledVersions, minorNumber, minorOf, newestMatch } from "../../../catalog/releases";
import { versionsBetween } from "../../../catalog/route";
import { mapValues, pick, sameData, tidy } from "../../../core/data";
import { merge } from "../../../core/merge";
import { ANNOTATIONS } from "../../../core/ownership";
import { isUnknown, UNKNOWN_OBJECT } from "../../../core/unknown";
import type { WorkloadHealth } from "../../../kube/health";
import { ADDONS, effectiveIngressClass, enabledAddons } from "../../addons";
import { untilCertified } from "../../model/certificates";
import { jobsOf, type LiveResource } from "../../model/facts";
import { ADDON_FIELD, type AddonName, canonicalConfig, canonicalSpec, sectionName, type Spec } from "../../model/spec";
import { overrideName, type Target, workloadsOf } from "../../model/target";
import { type PartPlan, retarget } from "../part";
import { renderSpec } from "../render";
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
   * - `prune`: the old ingress off, with its config still there. The Operator learns only from that config in
   *   which namespace it has objects to remove.
   * - `certificates`: gets the certificates of Knative's own pods issued, while traffic does not yet need them.
   */
  purpose: "jobs" | "drop" | "hop" | "overlap" | "prune" | "certificates";
  version: string | undefined;
  addons: AddonName[];
  /** The live settings of the add-ons that are being turned off. The program no longer has them. */
  carried: Spec;
  /** Settings that override the program's during this step, because it is too early for the program's values. */
  held: Spec;
}

/** How a custom resource that exists gets to its planned spec. */
export interface Schedule {
  planned: PartPlan;
  live: LiveResource;
  /** The steps that are written before the Operator is updated. */
  beforeOperator: Step[];
  /** The steps that are written after that, in order. */
  steps: Step[];
  /**
   * The existing migration Jobs that a write would change. Kubernetes refuses to change a Job, so each is removed after
   * that write. `after` is the step, or undefined for the final write.
   */
  jobsInTheWay: { job: WorkloadHealth; after: Step | undefined }[];
  /** Whether the cluster is not where Pulumi's state may say, as after an interrupted upgrade that was then reverted. */
  mayDifferFromState: boolean;
}

export function scheduleFor(planned: PartPlan, live: LiveResource, workloads: WorkloadHealth[]): Schedule {
  const { part, spec, addons } = planned;
  const all = planSteps(planned, live, workloads);
  const beforeOperator = all.filter(({ purpose }) => purpose === "jobs");
  const moved =
    (spec.version !== undefined && live.spec.version !== spec.version) ||
    !sameData(enabledAddons(part, live.spec), addons);
  const mayDifferFromState = !isUnknown(spec) && (moved || ANNOTATIONS.step in live.annotations);
  const steps = all.slice(beforeOperator.length);
  return {
    planned,
    live,
    beforeOperator,
    steps,
    mayDifferFromState,
    jobsInTheWay: jobsInTheWay(planned, live, steps, workloads),
  };
}

function jobsInTheWay(
  planned: PartPlan,
  live: LiveResource,
  steps: Step[],
  workloads: WorkloadHealth[],
): Schedule["jobsInTheWay"] {
  const versions = [...bundledVersions(planned.operator ?? "", live.part), live.version ?? ""];
  const blocked = [...steps, undefined].flatMap((after) => {
    const spec = after ? stepSpec(planned, after) : planned.spec;
    const wanted = spec.version ?? live.version ?? "";
    // After an interrupted update the change is in the live spec already, and only the Operator's error shows it.
    return jobsOf(workloads, live.part, newestMatch(versions, wanted) ?? wanted)
      .filter((job) => changesJob(job, live.spec, spec) || live.message?.includes("Job.batch"))
      .map((job) => ({ job, after }));
  });
  return blocked.filter(({ job }, index) => blocked.findIndex((other) => other.job === job) === index);
}

export function planSteps(planned: PartPlan, live: LiveResource, workloads: WorkloadHealth[]): Step[] {
  const { part, spec } = planned;
  const running = enabledAddons(part, live.spec);
  const incoming = planned.addons.filter((name) => !running.includes(name));
  const { addons: shipped } = shippedFor(planned.operator, part, live.version);
  const broken = (name: string): boolean =>
    (shipped[name]?.workloads ?? []).some(
      (each) => each.kind !== "Job" && !workloads.some((health) => health.name === each.name && health.done),
    );
  const dropped = running.filter((name) => !planned.addons.includes(name));
  const outgoing = dropped.filter((name) => !broken(name));
  const liveClass = effectiveIngressClass(live.spec);
  // Routes stay with the old ingress until the new one is up.
  const keepClass =
    part === "serving" &&
    outgoing.length === dropped.length &&
    incoming.length > 0 &&
    liveClass !== effectiveIngressClass(spec);
  const toPrune = pick(
    canonicalConfig(live.spec.config),
    dropped.filter((name) => ADDONS[name].removedByConfig),
  );
  const pruneConfig: Spec = { config: toPrune };
  const carried = merge<Spec>(pruneConfig, settingsOf(outgoing, planned, live));
  const uncertified = live.version === undefined ? undefined : untilCertified(part, live.spec, spec);
  const held = merge<Spec>(keepClass ? { config: { network: { "ingress-class": liveClass } } } : {}, uncertified);
  const overlapping = [...outgoing, ...planned.addons];
  const step = (purpose: Step["purpose"], version: string | undefined, addons = overlapping): Step => {
    return { purpose, version, addons, carried, held };
  };

  const steps: Step[] = [];
  const staying = running.filter((name) => !dropped.includes(name) || outgoing.includes(name));
  const jobs = workloadsOf(retarget(planned, planned.version, staying)).filter(({ kind }) => kind === "Job");
  const jobsChange = jobs.some((job) =>
    changesJob({ name: `${job.name}-`, generateName: overrideName(job) }, live.spec, spec),
  );
  if (jobsChange && planned.settings.operator?.enabled !== false && live.spec.version === spec.version) {
    steps.push(step("jobs", spec.version, staying));
  }
  if (live.version === undefined || isUnknown(spec)) return steps;

  if (outgoing.length < dropped.length && incoming.length > 0) {
    steps.push(step("drop", planned.version && newestOf(planned, live.version), staying));
  }
  steps.push(...hopVersions(planned, live, workloads).map((version) => step("hop", version)));
  if (outgoing.length > 0 || keepClass) steps.push(step("overlap", planned.version));
  const afterSwap = { version: planned.version, addons: planned.addons, held: uncertified ?? {} };
  if (Object.keys(toPrune).length > 0) steps.push({ ...afterSwap, purpose: "prune", carried: pruneConfig });
  if (uncertified) steps.push({ ...afterSwap, purpose: "certificates", carried: {} });
  return steps;
}

/** `version` if this Operator bundles that patch, or else the newest patch of its minor. */
function newestOf({ operator = "", part }: PartPlan, version: string): string {
  const bundled = bundledVersions(operator, part);
  return newestMatch(bundled, version) ?? newestMatch(bundled, minorOf(version)) ?? minorOf(version);
}

function hopVersions(planned: PartPlan, live: LiveResource, workloads: WorkloadHealth[]): string[] {
  const from = live.version;
  const to = planned.version;
  if (!from || !to) return [];
  const direction = Math.sign(minorNumber(to) - minorNumber(from));
  const through = (start: string): string[] => versionsBetween(planned.operator, planned.part, start, to);
  const asked = live.spec.version ?? from;
  const underway = minorNumber(asked) - minorNumber(from);
  // The Operator may still finish an interrupted write at any moment. So the first step settles on one of the two
  // versions: the one that was installed, or the one that the write asked for.
  if (Math.abs(underway) === 1) {
    const start = underway === direction ? asked : from;
    return minorOf(start) === minorOf(to) ? [] : [newestOf(planned, start), ...through(start)];
  }
  const rolling = ANNOTATIONS.step in live.annotations && workloads.some(({ kind, done }) => kind !== "Job" && !done);
  const migrating = jobsOf(workloads, live.part, from).some(({ done }) => !done);
  // An upgrade first lets the installed version finish. A rollback does not, because that version may be what is broken.
  return direction > 0 && (rolling || migrating) ? [newestOf(planned, from), ...through(from)] : through(from);
}

/** The part of the live spec that concerns some ingresses or sources. */
function settingsOf(addons: AddonName[], { operator, part }: PartPlan, live: LiveResource): Spec {
  const shipped = shippedFor(operator, part, live.version);
  const bundles = addons.flatMap((name) => shipped.addons[name] ?? []);
  const workloads = bundles.flatMap((bundle) => bundle.workloads);
  const spec = canonicalSpec(live.spec);
  const images = bundles.flatMap((bundle) => Object.keys(bundle.images.overrides));
  const sections = bundles
    .flatMap(({ configMaps }) => Object.keys(configMaps))
    .filter((name) => !(name in shipped.core.configMaps));
  return tidy({
    [ADDON_FIELD[part]]: pick(spec[ADDON_FIELD[part]] ?? {}, addons),
    config: pick(spec.config ?? {}, sections.map(sectionName)),
    registry: { override: pick(spec.registry?.override ?? {}, images) },
    workloads: spec.workloads?.filter(({ name }) => workloads.some((workload) => workload.name === name)),
    services: spec.services?.filter(({ name }) => bundles.some(({ services }) => services.includes(name))),
    podDisruptionBudgets: spec.podDisruptionBudgets?.filter(({ name }) =>
      workloads.some(({ budget }) => budget === name),
    ),
  });
}

export function stepTargets({ planned, beforeOperator, steps }: Schedule): Target[] {
  return [...beforeOperator, ...steps].map(({ version, addons }) => retarget(planned, version, addons));
}

/** What the readiness wait after a step waits for. */
export function goalOf({ purpose, version }: Step): Goal {
  return { version, jobs: purpose === "hop", readyForTls: purpose === "certificates" };
}

/** The whole spec that a step writes: the program's settings, at the step's version and with its ingresses or sources. */
export function stepSpec(planned: PartPlan, { version, addons, carried, held }: Step): Spec {
  return tidy(merge<Spec>(carried, renderSpec(retarget(planned, version, addons), held)));
}

/**
 * The step with its `carried` settings masked. They were read from the cluster and may have been secrets. A value that
 * differs between the masked spec and the real one is marked as secret.
 */
export function withCarriedHidden(step: Step): Step {
  const { config, workloads, services, ...rest } = step.carried;
  const hidden = [UNKNOWN_OBJECT] as never[];
  const sections = mapValues(config, () => UNKNOWN_OBJECT);
  const carried = { ...rest, config: sections, workloads: workloads && hidden, services: services && hidden };
  return { ...step, carried };
}

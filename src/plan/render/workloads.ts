// Workload overrides: the stack's scheduling, under each workload's own settings.
import type { ContainerSettings, SchedulingSettings, Settings, WorkloadSettings } from "../../args/shape";
import { isUnknown, UNKNOWN_OBJECT } from "../../args/unknown";
import type { Labels, WorkloadFacts } from "../../catalog/types";
import { type Data, isData, merge, tidy } from "../data";
import type { WorkloadOverride } from "../spec";
import { mainContainer, overrideName, setsMainContainer } from "../target";

/** Low enough for every cluster. Knative's processes exit at start on a Kubernetes below their minimum. */
const ANY_KUBERNETES = { name: "KUBERNETES_MIN_VERSION", value: "1.0.0" };

export function workloadOverrides(
  shipped: WorkloadFacts[],
  own: Record<string, WorkloadSettings> = {},
  { scheduling = {}, skipChecks = [] }: Settings,
): WorkloadOverride[] {
  const byName = new Map(shipped.map((workload) => [overrideName(workload), workload]));
  const overrides = [...new Set([...byName.keys(), ...Object.keys(own)])].sort().map((name) => ({
    ...placement(scheduling, own[name] ?? {}, byName.get(name)),
    ...ownOverride(name, own[name] ?? {}, shipped),
  }));
  const waived = skipChecks.some((waiver) => waiver.split(":")[0] === "kubernetes-version");
  const minimum = (waived ? shipped : []).map((workload) => ({
    name: overrideName(workload),
    env: workload.containers.map(({ name }) => ({ container: name, envVars: [ANY_KUBERNETES] })),
  }));
  // An entry that sets nothing stays where the user wrote it, so that its name is checked.
  return merge<WorkloadOverride[]>(minimum, overrides)
    .map(tidy)
    .filter((override) => Object.keys(override).length > 1 || override.name in own);
}

/** The keys of `spec.registry.override` for the images that workloads set. */
export function imageOverrides(shipped: WorkloadFacts[], own: Record<string, WorkloadSettings> = {}): Labels {
  const pairs = Object.entries(own).flatMap(([name, workload]) =>
    containersOf(name, workload, shipped).flatMap(([container, { image }]) =>
      image ? [[`${name}/${container}`, image]] : [],
    ),
  );
  return Object.fromEntries(pairs) as Labels;
}

function containersOf(
  name: string,
  workload: WorkloadSettings,
  shipped: WorkloadFacts[],
): [string, ContainerSettings][] {
  const { image, resources, env, readinessProbe, livenessProbe, containers } = workload;
  const main = { [mainContainer(name, shipped)]: { image, resources, env, readinessProbe, livenessProbe } };
  const all = merge<Record<string, ContainerSettings>>({}, setsMainContainer(workload) ? main : {}, containers);
  return Object.entries(all).sort(([a], [b]) => (a < b ? -1 : 1));
}

function ownOverride(name: string, workload: WorkloadSettings, shipped: WorkloadFacts[]): WorkloadOverride {
  const { replicas, labels, annotations, hostNetwork } = workload;
  const containers = containersOf(name, workload, shipped);
  const each = <T>(pick: (container: ContainerSettings) => T | undefined): ({ container: string } & T)[] =>
    containers.flatMap(([container, settings]) => {
      const value = pick(settings);
      return value ? [{ container, ...value }] : [];
    });
  return {
    name,
    replicas,
    labels,
    annotations,
    hostNetwork,
    resources: each(({ resources }) => resources),
    env: each(({ env }) => env && { envVars: env }),
    readinessProbes: each(({ readinessProbe }) => readinessProbe),
    livenessProbes: each(({ livenessProbe }) => livenessProbe),
  };
}

function placement(shared: SchedulingSettings, own: SchedulingSettings, facts?: WorkloadFacts): SchedulingSettings {
  // A Job's one pod has nothing to be spread from.
  const spread = own.topologySpreadConstraints ?? (facts?.kind === "Job" ? [] : shared.topologySpreadConstraints);
  const labelSelector = facts && facts.kind !== "Job" ? { matchLabels: facts.selector } : undefined;
  return {
    nodeSelector: own.nodeSelector ?? shared.nodeSelector,
    tolerations: own.tolerations ?? shared.tolerations,
    affinity: own.affinity ?? (shared.affinity && withShippedAntiAffinity(shared.affinity, facts)),
    topologySpreadConstraints: spread?.map((constraint) => ({ labelSelector, ...constraint })),
  };
}

/** The Operator replaces a workload's affinity whole, so the shipped terms are written again. */
function withShippedAntiAffinity(affinity: Data, facts?: WorkloadFacts): Data {
  const anti = affinity.podAntiAffinity;
  const given = isData(anti) ? anti.preferredDuringSchedulingIgnoredDuringExecution : undefined;
  if (isUnknown(anti) || isUnknown(given)) return UNKNOWN_OBJECT;
  const shipped = (facts?.keepApart ?? []).map(({ labels, topologyKey, weight }) => ({
    weight,
    podAffinityTerm: { labelSelector: { matchLabels: labels }, topologyKey },
  }));
  const terms = [...shipped, ...(Array.isArray(given) ? given : [])];
  return merge(affinity, { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: terms } });
}

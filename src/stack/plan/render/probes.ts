// Three of Eventing's pods wait 20 s before their first probe, which is half of a first install. They are ready within two.
import { sameData } from "../../../core/data";
import { canonicalSpec, type WorkloadOverride } from "../../model/spec";
import type { Target } from "../../model/target";

const SLOW_CONTAINERS = {
  "eventing-controller": "eventing-controller",
  "mt-broker-controller": "mt-broker-controller",
  "pingsource-mt-adapter": "dispatcher",
};

/** As shipped, a pod turns unready after 30 s of failures. */
const QUICK_PROBE = { initialDelaySeconds: 2, periodSeconds: 2, failureThreshold: 15 };

/** An install that runs keeps what it has, as adding or removing these would restart its controllers. */
export function quickProbes({ part, settings, own, raw, isNew, running, shipped }: Target): WorkloadOverride[] {
  if (part !== "eventing") return [];
  // Someone else's Operator or manifests may have other pods.
  const getsThem = isNew && settings.operator?.enabled !== false && !raw.manifests;
  const named = (workloads: WorkloadOverride[] | undefined, name: string): WorkloadOverride | undefined =>
    workloads?.find((each) => each.name === name);
  return Object.entries(SLOW_CONTAINERS).flatMap(([name, container]) => {
    const readinessProbes = [{ container, ...QUICK_PROBE }];
    const isShipped = shipped.core.workloads.some(
      (each) => each.name === name && each.containers[0]?.name === container,
    );
    const isUsers = /readinessProbe/.test(JSON.stringify([own.workloads?.[name], named(raw.workloads, name)]));
    const isRunning =
      running && sameData(named(canonicalSpec(running).workloads, name)?.readinessProbes, readinessProbes);
    return isShipped && !isUsers && (getsThem || isRunning) ? { name, readinessProbes } : [];
  });
}

/** For `summary`: whether a difference in a spec is one of these. */
export function isQuickProbe(path: string, value: unknown): boolean {
  const [, name = "", field = ""] = /^workloads\.([\w-]+)\.readinessProbes\.[\w-]+\.(\w+)$/.exec(path) ?? [];
  return name in SLOW_CONTAINERS && QUICK_PROBE[field as keyof typeof QUICK_PROBE] === value;
}
